import os
from pathlib import Path

import pytest
from fakes import FakeModels
from hypothesis import settings
from PIL import Image

from seewhy import Engine, Request
from seewhy.shortcuts import sessions

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated_settings(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("SEEWHY_", "OPENAI_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("SEEWHY_HOME", str(tmp_path / "home"))
    yield
    sessions.release()


@pytest.fixture(scope="session")
def samples():
    return Path(__file__).parents[1] / "sample_images"


@pytest.fixture
def photo(tmp_path):
    """200 by 100, red on the left and blue on the right, with enough grain not to pass for a drawing."""
    image = Image.new("RGB", (200, 100), "red")
    image.paste("blue", (100, 0, 200, 100))
    Image.blend(image, Image.effect_noise(image.size, 60).convert("RGB"), 0.15).save(tmp_path / "photo.png")
    return str(tmp_path / "photo.png")


@pytest.fixture
def models():
    return FakeModels()


@pytest.fixture
def engine(models):
    with Engine(models=models) as engine:
        yield engine


@pytest.fixture
def run(engine, photo):
    """Runs a program on the photo, as `seewhy run` does."""
    return lambda source, count=1: engine.perform(Request(images=[photo] * count, program=source))
