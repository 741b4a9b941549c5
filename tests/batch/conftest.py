import pytest
from PIL import Image

from seewhy.batch.running import one_by_one, run_batch


@pytest.fixture
def questions(tmp_path, photo, models):
    models.plans = {"How many dogs?": 'scene.count("dogs")', "Is there a cat?": 'scene.exists("cat")'}
    Image.open(photo).rotate(180).save(tmp_path / "other.png")
    rows = [
        "1,photo.png,How many dogs?,two",
        "1,other.png,Is there a cat?,no",
        "2,gone.png,Is there a cat?,no",
        "3,photo.png,=1+1,2",
    ]
    (tmp_path / "q.csv").write_text("\n".join(["id,image,question,answer", *rows]))
    return tmp_path / "q.csv"


@pytest.fixture
def requests():
    return []


@pytest.fixture
def batch(engine, questions, requests):
    def run(output, mode="auto", on_progress=lambda *_: None, perform=engine.perform, source=questions):
        answer_rows = one_by_one(lambda request: requests.append(request) or perform(request))
        return run_batch(source, output, mode, engine.settings, answer_rows, on_progress)

    return run
