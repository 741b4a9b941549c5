"""What the command does before any work: its imports, and its help."""

import json
import subprocess
import sys

import pytest

from seewhy.cli.main import build_app

PLAIN_ASK = """
import atexit, json, sys
import typer
allowed = set(sys.modules)
from seewhy.cli.main import main
from seewhy.core.result import Result
from seewhy.worker.client import Session
Session._through_worker = lambda *_: Result(answer="2", value=2, confidence=0.9)
atexit.register(lambda: print(json.dumps(sorted(set(sys.modules) - allowed))))
main()
"""
THIN_PACKAGES = ("cli", "core", "worker", "settings", "installation")
THIN_MODULES = (
    "batch", "batch.folders", "media", "media.formats", "media.walking", "reports", "reports.timeline", "reports.trace",
    "shortcuts", "shortcuts.requests",
)  # fmt: skip


def test_a_plain_ask_imports_only_the_client(photo):
    command = [sys.executable, "-c", PLAIN_ASK, "ask", photo, "How many dogs?"]
    answer, listing = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    modules = json.loads(listing)
    ours = {name.removeprefix("seewhy.") for name in modules if name.startswith("seewhy.")}
    assert answer == "2"
    assert {name.partition(".")[0] for name in modules} - sys.stdlib_module_names <= {"seewhy", "typer"}
    assert "sqlite3" not in modules
    assert {name for name in ours if name.partition(".")[0] not in THIN_PACKAGES} <= set(THIN_MODULES)
    assert {name for name in ours if name.startswith("cli.commands.")} == {"cli.commands.ask"}


def test_a_second_question_is_not_taken_for_a_file(seewhy, photo):
    assert "only one question" in seewhy("ask", photo, "How many dogs?", "Is there a dog?", status=2).err
    assert "no such file" in seewhy("ask", "my old dog.jpg", "Is there a dog?", status=2).err


def test_numbers_paths_and_choices_are_still_checked(seewhy, photo):
    assert "sometimes" in seewhy("ask", photo, "How many dogs?", "--mode", "sometimes", status=2).err
    assert "--top" in seewhy("search", "dogs", ".", "--top", "0", status=2).err
    assert "--llm" in seewhy("ask", photo, "How many dogs?", "--samples", "3", status=2).err


def test_a_misspelt_command_gets_a_suggestion(seewhy):
    assert "'search'" in seewhy("serch", status=2).err


@pytest.mark.parametrize("command", [[], *([command.name] for command in build_app().registered_commands)], ids=str)
def test_help_shows_no_python_types(seewhy, command):
    shown = seewhy(*command, "--help").out
    assert "Usage: " in shown
    assert not any(sign in shown for sign in ("<bool>", "<str>", "<int", "<list", "<path>", "{", "x>=", "<=x"))


def test_usage_names_the_arguments_as_they_are_typed(seewhy):
    assert "ask [OPTIONS] IMAGE... QUESTION " in seewhy("ask", "--help").out
