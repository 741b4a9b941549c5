"""Whatever happens between or during runs, in each format, a finished answer is not lost or asked for again."""

import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seewhy import InputError, Result
from seewhy.batch import running
from seewhy.core.errors import LimitError, ModelError, NotFoundError, WorkerError


@pytest.fixture(params=["jsonl", "csv", "xlsx"])
def output(request, tmp_path):
    return tmp_path / f"out.{request.param}"


def answers(summary):
    return [result.answer for result in summary.file.results()]


def failing(error):
    return lambda request: Result.for_request(request).fail(error)


def echo(request):
    result = Result.for_request(request)
    result.answer, result.source = f"to {request.question}", "vlm"
    return result


def write(questions, texts):
    rows = (f"{number},photo.png,{text}" for number, text in enumerate(texts))
    questions.write_text("\n".join(["id,image,question", *rows]))


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_text("no image")])
def test_photos_out_of_reach_cost_no_answer(batch, output, tmp_path, damage):
    batch(output)
    before, photo = output.read_bytes(), (tmp_path / "photo.png").read_bytes()
    damage(tmp_path / "photo.png")
    assert sorted(batch(output).file.unrenewed) == [1, 4]
    assert output.read_bytes() == before
    (tmp_path / "photo.png").write_bytes(photo)
    assert batch(output).kept == 3


@pytest.mark.parametrize(
    ("heading", "typed", "name"), [("image", "café.png", "cafe\u0301.png"), ("image_name", "a.png", "a.png")]
)
def test_nor_do_photos_whose_path_is_spelled_by_the_disk(batch, questions, output, photo, heading, typed, name):
    questions.write_text(f"{heading},question\n{typed},How many dogs?", "utf-8")
    shutil.copy(photo, questions.with_name(name))
    batch(output)
    questions.with_name(name).unlink()
    assert answers(batch(output)) == ["2"]


@pytest.mark.parametrize("error", [ModelError("no model"), WorkerError("it died"), LimitError("too slow")])
def test_errors_after_an_upgrade_cost_no_answer(batch, questions, output, monkeypatch, error):
    write(questions, "ABC")
    batch(output, perform=echo)
    monkeypatch.setattr(running, "__version__", "next")
    write(questions, "DCAB")
    assert answers(batch(output, perform=failing(error))) == [None, "to C", "to A", "to B"]
    assert answers(batch(output))[1:] == ["maybe"] * 3


@pytest.mark.parametrize("is_killed", [False, True])
def test_a_run_cut_off_after_a_change_keeps_new_and_old_answers(batch, questions, output, tmp_path, is_killed):
    left = {}

    def stop(done, _):
        if done == 2:
            left.update({path: path.read_bytes() for path in tmp_path.glob("out.*")})
            raise KeyboardInterrupt

    write(questions, "ABCD")
    batch(output, perform=echo)
    with pytest.raises(KeyboardInterrupt):
        batch(output, "vlm", stop)
    for path, data in left.items() if is_killed else ():
        path.write_bytes(data + b'{"ru' * (path.suffix == ".journal"))
    summary = batch(output, "vlm", perform=failing(WorkerError("it died")))
    assert (summary.kept, answers(summary)) == (2, ["maybe", "maybe", "to C", "to D"])
    assert list(tmp_path.glob("out.*")) == [output]


def test_only_new_rows_are_answered_however_rows_are_moved_and_renumbered(batch, questions, output, requests):
    @settings(max_examples=15)
    @given(st.lists(st.lists(st.sampled_from("ABCDE"), min_size=1, max_size=6), min_size=2, max_size=4))
    def resumes(versions):
        for path in output.parent.glob("out.*"):
            path.unlink()
        requests.clear()
        for texts in versions:
            write(questions, texts)
            batch(output, perform=echo)
            found = [(result.id, result.answer) for result in batch(output, perform=None).file.results()]
            assert found == [(str(number), f"to {text}") for number, text in enumerate(texts)]
        assert len(requests) == sum(max(texts.count(text) for texts in versions) for text in "ABCDE")

    resumes()


@pytest.mark.parametrize("slip", ["", "1,photo.png,B, or not", "1,phoot.png,B"])
def test_the_answer_of_a_removed_or_broken_row_waits_beside_the_output(batch, questions, output, slip):
    write(questions, "AB")
    batch(output, perform=echo)
    questions.write_text(questions.read_text().replace("1,photo.png,B", slip))
    file = batch(output).file
    assert (file.set_aside, json.loads(file.aside.read_text())["answer"]) == (1, "to B")
    write(questions, "AB")
    assert answers(batch(output)) == ["to A", "to B"]
    assert not file.aside.exists()


def test_finding_nothing_outdates_an_answer_and_is_itself_kept(batch, questions, output):
    write(questions, "A")
    batch(output, perform=echo)
    file = batch(output, "program", perform=failing(NotFoundError("no dog"))).file
    assert json.loads(file.aside.read_text())["answer"] == "to A"
    [result] = batch(output, "vlm", perform=failing(ModelError("no model"))).file.results()
    assert result.error_kind == "not_found"


def test_a_photo_that_vanished_during_a_run_is_tried_again(batch, questions, output):
    write(questions, "A")
    batch(output, perform=failing(InputError("photo.png: no such file")))
    assert answers(batch(output)) == ["maybe"]


def test_a_row_whose_sandbox_was_killed_is_answered_again(batch, questions, output):
    write(questions, "A")
    batch(output, perform=lambda _: Result(None, "0", "A", ["photo.png"], "x", details={"failed_roles": ["sandbox"]}))
    assert answers(batch(output)) == ["maybe"]


def test_one_shared_row_does_not_make_another_files_results_ours(batch, questions, output):
    write(questions, "ABC")
    batch(output, perform=echo)
    write(questions.with_name("new.csv"), "AZ")
    with pytest.raises(InputError, match="not a result file"):
        batch(output, source=questions.with_name("new.csv"))


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv"])
@pytest.mark.parametrize("version", ["0.3.0", "next"])
@pytest.mark.parametrize("cut", [0, 40])
def test_results_of_release_0_3_0_resume(batch, tmp_path, monkeypatch, name, version, cut):
    monkeypatch.setattr(running, "__version__", version)
    monkeypatch.setattr(running, "MODEL_SETTINGS", ("llm", "vlm", "detector", "finder", "depth"))
    shutil.copytree(Path(__file__).with_name("release_0_3_0"), tmp_path, dirs_exist_ok=True)
    (tmp_path / "photo.ppm").write_bytes(b"P6 200 100 255\n" + bytes(n * n % 251 for n in range(60000)))
    output, questions = tmp_path / name, tmp_path / "q.csv"
    output.write_bytes(output.read_bytes()[: -cut or None])
    questions.write_bytes(questions.read_bytes().replace(b"kind\n", b"kind\n0,photo.ppm,New?,,\n"))
    summary = batch(output, perform=failing(ModelError("no model")))
    assert summary.kept == (version == "0.3.0") * (2 if cut else 3)
    assert answers(summary) == [None, "2", "maybe", None, None if cut else "no"]
    result = list(batch(output, perform=failing(ModelError("no model"))).file.results())[1]
    assert (result.confidence, result.details["columns"]["kind"]) == (0.906, "count")
    assert 'scene.count("dogs")' in result.program


def test_records_may_lack_keys_or_have_more(batch, questions, tmp_path):
    record = json.loads(Path(__file__).with_name("format_1.jsonl").read_text()) | {"later": [1]}
    del record["boxes"]
    (tmp_path / "out.jsonl").write_text(json.dumps(record) + "\n")
    batch(tmp_path / "out.jsonl", perform=failing(ModelError("no model")))
    first = json.loads((tmp_path / "out.jsonl").read_text().splitlines()[0])
    assert (first["answer"], first["later"], first["boxes"]) == ("2", [1], [])
