"""The commands in this process, on the fake models, in a folder that holds one photo."""

import sys
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest
from album import make_album

from seewhy import Engine
from seewhy.cli.main import main


@pytest.fixture
def seewhy(models, photo, tmp_path, monkeypatch, capsys):
    models.plans = {
        "How many dogs?": 'scene.count("dogs")',
        "Is there a dog?": 'scene.exists("dog")',
        "the cup": 'scene.the("cup")',
    }
    monkeypatch.setattr("seewhy.engine.Engine", partial(Engine, models=models))
    monkeypatch.setenv("SEEWHY_WORKER", "0")
    monkeypatch.chdir(tmp_path)
    Path("q.csv").write_text("image,question,answer\n" + "photo.png,How many dogs?,2\n" * 6)

    def run(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["seewhy", *arguments])
        with pytest.raises(SystemExit) as ending:
            main()
        out, err = capsys.readouterr()
        assert ending.value.code == status, err
        return SimpleNamespace(out=out, err=err)

    return run


@pytest.fixture
def looks(seewhy, models):
    return make_album(models)
