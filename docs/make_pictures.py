"""Make the README's terminal capture and report screenshot: python docs/make_pictures.py. Needs tmux and Chromium."""

import io
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright
from rich.console import Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

DOCS = Path(__file__).parent
COMMAND = str(Path(sys.executable).with_name("seewhy"))
ARGUMENTS = ["ask", "sample_images/coffee.jpg", "Is the spoon to the right of the cup?", "--explain"]
_PAGE = (
    "<pre style='display:inline-block;margin:0;padding:16px;font:15px/18px DejaVu Sans "
    "Mono,monospace;background:{background};color:{foreground}'>{code}</pre>"
)


def terminal_capture(scratch: Path) -> str:
    """What a real 80-column terminal shows after the command, as HTML."""
    tmux = ["tmux", "-u", "-S", str(scratch / "tmux")]
    script = f"COLORTERM=truecolor {shlex.join([COMMAND, *ARGUMENTS])}; {shlex.join(tmux)} wait-for -S done; sleep 60"
    subprocess.run([*tmux, "new-session", "-d", "-x", "80", "-y", "60", "-c", DOCS.parent, script], check=True)
    subprocess.run([*tmux, "wait-for", "done"], check=True)
    screen = subprocess.run(
        [*tmux, "capture-pane", "-e", "-p", "-N"], check=True, capture_output=True, text=True
    ).stdout
    subprocess.run([*tmux, "kill-server"], check=True)
    console = Console(record=True, width=100, file=io.StringIO(), color_system="truecolor")
    console.print(Text(f"$ seewhy {shlex.join(ARGUMENTS)}"), Text.from_ansi(screen.rstrip()), sep="\n")
    return console.export_html(theme=MONOKAI, inline_styles=True, code_format=_PAGE)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(
            viewport={"width": 1100, "height": 640}
        )
        page.set_content(terminal_capture(Path(scratch)))
        page.locator("pre").screenshot(path=DOCS / "terminal.png")
        report = Path(scratch, "report.html")
        subprocess.run([COMMAND, "show", "--html", report], check=True)
        page.goto(report.as_uri())
        page.click(".line[data-line='3']")
        page.screenshot(path=DOCS / "report.jpg", quality=85)


if __name__ == "__main__":
    main()
