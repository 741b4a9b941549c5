import drawn_clips
import pytest

from seewhy import Request
from seewhy.planning.formatting import as_program


@pytest.fixture(autouse=True)
def detector_of_blocks(models):
    models.detect = drawn_clips.detect


@pytest.fixture
def on(engine):
    """Runs a planner's expression, or a whole program, on a video."""

    def run(path, written, **fields):
        program = written if written.startswith("def ") else as_program(written, 1)
        return engine.perform(Request(images=[path], program=program, **fields))

    return run


def _visits(time):
    dog = [("dog", 20 + 20 * (time - 3.3), 20)] * (3.3 <= time < 8.6) + [("dog", 100, 20)] * (14.2 <= time < 15.2)
    return dog + [("cat", 150, 70)] * (6 <= time < 12) + [("cat", 20, 70)] * (9 <= time < 11)


@pytest.fixture(scope="session")
def visits(tmp_path_factory):
    """20 s. A dog walks right from 3.3 to 8.6 s, and is back from 14.2 to 15.2. Cats sit from 6 to 12 and 9 to 11."""
    return drawn_clips.clip(tmp_path_factory.mktemp("clips") / "visits.mp4", 20, _visits, movflags="faststart")
