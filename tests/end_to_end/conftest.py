"""The installed command on the real default models, which are fetched and prepared once for all these tests."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from seewhy.models.choices import Choices

COMMAND = str(Path(sys.executable).with_name("seewhy"))
SMALLER_SIBLINGS = {"llm": "HuggingFaceTB/SmolLM2-135M-Instruct", "comprehender": "google/flan-t5-base"}
"""The first choices are 6.5 GB, and would add ten minutes."""


@pytest.fixture(scope="session")
def shared_home(tmp_path_factory):
    """Set SEEWHY_TEST_HOME to keep the prepared models between test runs, and to test the largest ones too."""
    if not (home := os.environ.get("SEEWHY_TEST_HOME")):
        home = str(tmp_path_factory.mktemp("home"))
        for role, name in SMALLER_SIBLINGS.items():
            Choices(Path(home)).record("roles", role, name)
    yield home
    subprocess.run([COMMAND, "worker", "stop"], env=os.environ | {"SEEWHY_HOME": home}, capture_output=True)


@pytest.fixture(autouse=True)
def in_an_empty_folder(isolated_settings, shared_home, monkeypatch, tmp_path):
    monkeypatch.setenv("SEEWHY_HOME", shared_home)
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")


class Command:
    def start(self, *arguments):
        return subprocess.Popen(
            [COMMAND, *map(str, arguments)], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )

    def __call__(self, *arguments, status=0, **options):
        done = subprocess.run([COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=900, **options)
        assert "Traceback" not in done.stderr
        assert done.returncode == status, done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout)


@pytest.fixture
def seewhy():
    return Command()
