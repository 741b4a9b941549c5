"""The plug-in of docs/extending.md, installed with pip and used through the command."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from fakes import program

PLUGIN = Path(__file__).with_name("plugin")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugin")
    install = [sys.executable, "-m", "pip", "install", "-q", "--no-index", "--no-deps", "--no-build-isolation"]
    subprocess.run([*install, "--target", folder / "site", shutil.copytree(PLUGIN, folder / "source")], check=True)
    return folder / "site"


@pytest.fixture
def python(site, tmp_path):
    def run(code, *arguments):
        variables = os.environ | {"PYTHONPATH": os.pathsep.join([str(site), *sys.path])}
        command = [sys.executable, "-c", code, *map(str, arguments)]
        return subprocess.run(command, env=variables, capture_output=True, text=True, cwd=tmp_path).stdout

    return run


@pytest.fixture
def run(python, samples, tmp_path):
    def run(line):
        (tmp_path / "program.py").write_text(program(line))
        arguments = ("run", "program.py", samples / "shapes.png", "--detector", "ink", "--no-worker", "--json")
        return json.loads(python("from seewhy.cli.main import main; main()", *arguments))

    return run


def test_a_plug_in_adds_a_detector_and_a_method(run):
    result = run('return [scene.the("blot").left, scene.the("blot").brightness(percent=True)]')
    assert (result["value"], result["models"]) == ([450, 0], {"detector": "ink"})
    assert result["steps"][-1]["operation"] == "brightness"
    assert result["confidence"] <= 0.6


def test_its_arguments_are_checked(run):
    assert "too many positional arguments" in run("return scene.brightness(1, 2)")["error"]["message"]


def test_a_prompted_planner_is_told_of_it(python):
    prompt = python("from seewhy.planning.prompted import messages_for; print(messages_for('Is it dark?', 'ask', 1))")
    assert " brightness(percent: bool = False) -> float" in prompt


def test_the_manual_shows_this_plug_in():
    manual = (PLUGIN.parents[1] / "docs/extending.md").read_text("utf-8")
    assert (PLUGIN / "seewhy_ink/__init__.py").read_text("utf-8") in manual
