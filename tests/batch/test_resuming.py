import csv
import json
import tempfile

import pytest
from PIL import Image

from seewhy import InputError, Result
from seewhy.batch.evaluation import evaluate
from seewhy.batch.questions import Row
from seewhy.batch.running import one_by_one, run_batch
from seewhy.batch.scoring import is_right
from seewhy.core.errors import ModelSettingError


def test_rows_come_out_in_order_and_a_bad_one_stops_nothing(batch, tmp_path):
    summary = batch(tmp_path / "out.jsonl")
    results = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert [(result["id"], result["answer"]) for result in results] == [
        ("1", "2"),
        ("1", "no"),
        ("2", None),
        ("3", "maybe"),
    ]
    assert (dict(summary.paths), summary.right, summary.labelled) == ({"program": 2, "vlm": 1, "error": 1}, 2, 4)


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv"])
def test_a_file_cut_anywhere_resumes_to_every_row_once(batch, tmp_path, name):
    output = tmp_path / name
    batch(output)
    whole = output.read_bytes()
    for cut in range(0, len(whole), len(whole) // 23):
        output.write_bytes(whole[:cut])
        summary = batch(output)
        assert [result.details["row"]["position"] for result in summary.file.results()] == [1, 2, 3, 4]
        kept = whole[: whole.rfind(b"}\n" if name == "out.jsonl" else b"\r\n", 0, cut) + 1]
        assert output.read_bytes().startswith(kept)
    assert summary.kept == 2


def test_changed_rows_images_and_settings_are_redone(batch, questions, tmp_path):
    output = tmp_path / "out.jsonl"
    batch(output)
    assert batch(output).kept == 3
    questions.write_text(questions.read_text().replace("=1+1", "Why?"))
    Image.new("RGB", (9, 9)).save(tmp_path / "other.png")
    assert batch(output).kept == 1
    assert batch(output, "vlm").kept == 0
    assert len(output.read_text().splitlines()) == 4


def test_formulas_stay_text_in_csv(batch, tmp_path):
    batch(tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.DictReader(file))[3]["question"] == "'=1+1"


@pytest.mark.parametrize("ending", ["", "\n"])
@pytest.mark.parametrize(
    "content",
    [
        "my notes",
        "{",
        '{"run": 5',
        '{"run": "morning"}',
        '{"run": 5, "id": "1", "km": 12}',
        '{"run": 5, "id": "1", "question": "Unfinished',
        '{"name": 1}',
        json.dumps(Result(5, "1", "How many dogs?", ["photo.png"]).to_dict()),
    ],
)
def test_an_unrelated_file_is_never_overwritten(batch, tmp_path, content, ending):
    content += ending
    (tmp_path / "out.jsonl").write_text(content)
    with pytest.raises(InputError, match="not a result file"):
        batch(tmp_path / "out.jsonl")
    assert (tmp_path / "out.jsonl").read_text() == content


def test_another_question_files_results_are_never_overwritten(batch, engine, tmp_path):
    batch(tmp_path / "out.jsonl")
    (tmp_path / "new.csv").write_text("image,question\nphoto.png,Why?")
    with pytest.raises(InputError, match="not a result file"):
        run_batch(
            tmp_path / "new.csv", tmp_path / "out.jsonl", "auto", engine.settings, one_by_one(engine.perform), print
        )


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv"])
@pytest.mark.parametrize("note", [b"checked on Monday", b'the 5" photo\nis blurred\n'])
def test_a_note_added_to_the_results_is_never_dropped(batch, tmp_path, name, note):
    batch(tmp_path / name)
    content = (tmp_path / name).read_bytes() + note
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match="not a result file"):
        batch(tmp_path / name)
    assert (tmp_path / name).read_bytes() == content


@pytest.mark.parametrize("name", ["new.csv", "elsewhere/q.csv"])
def test_other_results_among_ours_are_never_dropped(batch, engine, tmp_path, name):
    output, other = tmp_path / "out.jsonl", tmp_path / name
    other.parent.mkdir(exist_ok=True)
    other.write_text("image,question\nphoto.png,Why?")
    run_batch(other, output, "auto", engine.settings, one_by_one(engine.perform), print)
    batch(tmp_path / "ours.jsonl")
    output.write_bytes(output.read_bytes() + (tmp_path / "ours.jsonl").read_bytes())
    with pytest.raises(InputError, match="not a result file"):
        batch(output)


def test_a_renamed_question_file_resumes(batch, engine, questions, tmp_path):
    batch(tmp_path / "out.jsonl")
    (tmp_path / "new.csv").write_text(questions.read_text().replace("=1+1", "Why?"))
    answer_rows = one_by_one(engine.perform)
    assert (
        run_batch(tmp_path / "new.csv", tmp_path / "out.jsonl", "auto", engine.settings, answer_rows, print).kept == 2
    )


def test_results_that_name_no_folder_resume(batch, tmp_path):
    output = tmp_path / "out.jsonl"
    batch(output)
    output.write_text(output.read_text().replace('"folder": ".", ', ""))
    assert batch(output).kept == 3
    assert batch(output, "vlm").file.replaced == 4


def test_a_mistyped_model_costs_no_earlier_result(batch, models, tmp_path, monkeypatch):
    def refuse(*_):
        raise ModelSettingError("no such model")

    batch(tmp_path / "out.jsonl")
    before = (tmp_path / "out.jsonl").read_bytes()
    monkeypatch.setattr(models, "assigned", refuse)
    with pytest.raises(ModelSettingError):
        batch(tmp_path / "out.jsonl", "vlm")
    assert (tmp_path / "out.jsonl").read_bytes() == before


def test_rows_that_fell_back_for_want_of_a_planner_are_redone(batch, models, tmp_path):
    models.broken = {"planner"}
    assert batch(tmp_path / "out.csv").paths["vlm"] == 3
    models.broken = set()
    assert batch(tmp_path / "out.csv").paths["program"] == 2


def test_the_input_is_never_overwritten(batch, questions, tmp_path):
    (tmp_path / "link.csv").symlink_to(questions)
    with pytest.raises(InputError, match="question file itself"):
        batch(tmp_path / "link.csv")


def test_a_second_run_on_the_same_output_is_refused_whatever_its_temporary_folder(batch, tmp_path, monkeypatch):
    def second(*_):
        (tmp_path / "other").mkdir()
        monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "other"))
        (tmp_path / "other/link.jsonl").symlink_to(tmp_path / "out.jsonl")
        batch(tmp_path / "other/link.jsonl")

    with pytest.raises(InputError, match="another run"):
        batch(tmp_path / "out.jsonl", on_progress=second)
    batch(tmp_path / "out.jsonl")
    assert not list(tmp_path.glob(".*"))


def test_a_batchs_requests_share_a_group_of_their_own(batch, requests, tmp_path):
    batch(tmp_path / "one.jsonl")
    batch(tmp_path / "two.jsonl")
    first, second = ({request.group for request in half} for half in (requests[:4], requests[4:]))
    assert len(first) == len(second) == 1
    assert len(first | second | {""}) == 3


@pytest.mark.parametrize(
    ("expected", "given", "tolerance", "right"),
    [
        ("100", "105", 0.05, True),
        ("100", "94", 0.05, False),
        ("100", "105", 0, False),
        ("0.3", "0.315", 0.05, True),
        ("-20", "-21", 0.05, True),
        ("20", "-20", 0.05, False),
        ("1,200", "$1190.", 0.05, True),
        ("0", "0.01", 0.5, False),
        ("red", "Red", 0.05, True),
        ("100", "100 or 7", 0.05, False),
    ],
)
def test_a_number_is_right_within_the_tolerance(expected, given, tolerance, right):
    assert is_right(Row(1, "", answers=[expected], tolerance=tolerance), Result(answer=given)) is right


def test_eval_compares_modes_on_the_same_rows(engine, questions):
    [suite] = evaluate([questions], ["auto", "vlm"], engine.perform, lambda *_: None)
    scores = suite.scores()["modes"]
    assert (scores["auto"]["accuracy"]["value"], scores["vlm"]["accuracy"]["value"]) == (0.5, 0)
    assert (scores["auto"]["gain_over_vlm"]["wins"], scores["auto"]["errors"]) == (2, 1)


def test_boxes_count_at_half_overlap_and_errors_are_wrong():
    row = Row(1, "", task="locate", box=[0, 0, 10, 10])
    assert is_right(row, Result(boxes=[[0, 0, 10, 6]]))
    assert not is_right(row, Result(boxes=[[0, 0, 10, 4], [0, 0, 10, 10]]))
    assert is_right(Row(1, "", task="locate"), Result(error={"kind": "not_found"}))
    assert not is_right(Row(1, "", answers=["no"]), Result(error={"kind": "not_found"}))
