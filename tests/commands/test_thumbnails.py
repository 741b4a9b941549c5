"""A search's thumbnails, on a pseudo-terminal that answers as a real one would."""

import base64
import contextlib
import io
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from album import paint
from PIL import Image

termios = pytest.importorskip("termios")
SHOW = "import sys; from seewhy.cli.thumbnail import show_contact_sheet; show_contact_sheet(sys.argv[1:])"
ATTRIBUTES, KITTY_QUERY = b"\x1b[c", b"a=q"
TERMINALS = {
    "sixel": {ATTRIBUTES: b"\x1b[?62;4c"},
    "kitty": {ATTRIBUTES: b"\x1b[?62c", KITTY_QUERY: b"\x1b_Gi=1;OK\x1b\\"},
    "plain": {ATTRIBUTES: b"\x1b[?62c"},
}


def shown_on(terminal, *files):
    import fcntl
    import struct

    ours, theirs = os.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 40, 120, 1200, 800))
    # The library waits only a tenth of a second for a reply, which a busy machine may miss.
    patient = "import select; wait = select.select; select.select = lambda *given: wait(*given[:3], 1); "
    command, variables = [sys.executable, "-c", patient + SHOW, *files], os.environ | {"TERM": "xterm-256color"}
    written, replies = b"", dict(TERMINALS[terminal])
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=variables) as process:
        os.close(theirs)
        with contextlib.suppress(OSError), open(ours, "r+b", buffering=0) as screen:
            while chunk := screen.read(65536):
                written += chunk
                for query in [query for query in replies if query in written]:
                    screen.write(replies.pop(query))
    assert process.returncode == 0, written[-500:]
    return written


@pytest.fixture
def files(tmp_path):
    paint(tmp_path / "red.png", (250, 0, 0))
    paint(tmp_path / "blue.png", (0, 0, 250))
    Path(tmp_path / "broken.png").write_text("no image")
    return [str(tmp_path / f"{name}.png") for name in ("red", "broken", "blue")]


def test_kitty_gets_the_files_in_order_with_a_gap_for_a_broken_one(files):
    chunks = re.findall(rb"\x1b_G([^;\x1b]*);([^\x1b]*)", shown_on("kitty", *files))
    data = b"".join(base64.b64decode(chunk) for keys, chunk in chunks if KITTY_QUERY not in keys)
    sheet = Image.open(io.BytesIO(data)).convert("RGB")
    first, last = (sheet.getpixel((round(share * sheet.width), sheet.height // 2)) for share in (0.1, 0.8))
    assert first[0] > 200 > first[2] and last[2] > 200 > last[0]


def test_sixel_is_sent_only_where_it_is_understood(files):
    assert re.search(rb"\x1bP[\d;]*q.{500}", shown_on("sixel", *files), re.DOTALL)
    assert len(shown_on("plain", *files)) < 100
