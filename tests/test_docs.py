import re
from pathlib import Path

from docs.make_api_page import PAGE, page
from seewhy.cli.main import build_app

ROOT = Path(__file__).parents[1]


def test_the_api_page_is_current():
    assert PAGE.read_text("utf-8") == page()


def test_every_command_has_an_example_and_is_documented():
    manual = " ".join(file.read_text("utf-8") for file in ROOT.glob("docs/*.md"))
    for command in build_app().registered_commands:
        assert f"Example: seewhy {command.name}" in command.callback.__doc__
        assert f"seewhy {command.name}" in manual


def test_links_lead_somewhere():
    for file in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for target in re.findall(r"\]\((?!http)([^)#]+)", file.read_text("utf-8")):
            assert (file.parent / target).exists(), f"{file.name} links to {target}"
