"""What reaches each output format, as other programs read it."""

import csv
import json

import openpyxl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from seewhy import InputError, Result


def sheet_rows(path):
    header, *rows = openpyxl.load_workbook(path).worksheets[0].values
    return [dict(zip(header, cells, strict=True)) for cells in rows]


def carried(path):
    if path.suffix == ".jsonl":
        return [json.loads(line)["details"].get("columns", {}) for line in path.read_text().splitlines()]
    if path.suffix == ".csv":
        rows = list(csv.DictReader(path.read_text("utf-8-sig").splitlines(keepends=True)))
    else:
        rows = sheet_rows(path)
    return [dict(list(row.items())[list(row).index("row") + 1 :]) for row in rows]


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.xlsx"])
def test_columns_are_carried_and_follow_edits_with_no_new_answers(batch, questions, tmp_path, name):
    questions.write_text("image,question,kind,Shelf\nphoto.png,Why?,open,007\nphoto.png,,blank,8")
    batch(tmp_path / name)
    assert carried(tmp_path / name) == [{"kind": "open", "Shelf": "007"}, {"kind": "blank", "Shelf": "8"}]
    for heading, cell, expected in [
        (",kind,Shelf", ",shut,9", {"kind": "shut", "Shelf": "9"}),
        (",Aisle", ",B", {"Aisle": "B"}),
        ("", "", {}),
    ]:
        questions.write_text(f"image,question{heading}\nphoto.png,Why?{cell}")
        assert batch(tmp_path / name).kept == 1
        assert carried(tmp_path / name) == [expected]


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_no_column_hides_another(batch, questions, tmp_path, name):
    questions.write_text("image,question,answer,Source,input_answer,row,note,note,,\nphoto.png,Why?,a,b,c,d,e,f,g,")
    batch(tmp_path / name)
    names = ["input_answer", "input_Source", "input_answer_2", "input_row", "note", "note_2", "column_9"]
    assert carried(tmp_path / name) == [dict(zip(names, "abcdefg", strict=True))]
    assert [result.answer for result in batch(tmp_path / name, perform=None).file.results()] == ["maybe"]


def test_a_workbook_holds_text_as_text_and_numbers_as_numbers(batch, tmp_path):
    texts = ["=1+1", "{=A1}", "https://example.org", "007", "#N/A", "<r><t>x</t></r>", "'quoted"]
    book = openpyxl.Workbook()
    book.active.append(["image", "question", "price", "sold", *map(str, range(len(texts)))])
    book.active.append(["photo.png", "How many dogs?", 2.5, False, *texts])
    for cell in book.active[2][4:]:
        cell.data_type = "s"
    book.save(tmp_path / "q.xlsx")
    batch(tmp_path / "out.xlsx", source=tmp_path / "q.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active[2]
    assert [(cell.value, cell.data_type) for cell in cells[14:]] == [(2.5, "n"), (False, "b")] + [
        (text, "s") for text in texts
    ]
    assert not any(cell.hyperlink for cell in cells)
    assert isinstance(sheet_rows(tmp_path / "out.xlsx")[0]["confidence"], float)


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.xlsx"])
def test_any_text_survives_and_a_finished_file_is_left_alone(batch, tmp_path, name):
    texts = st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1).filter(str.strip)
    values = texts | st.none() | st.booleans() | st.integers() | st.floats() | st.lists(st.integers())
    output, source = tmp_path / name, tmp_path / "q.json"

    @settings(max_examples=30)
    @given(texts, values, st.dictionaries(texts.map("x{}".format), values, max_size=3))
    @example("😀" * 70_000, 2**60, {"'=": "a\r\n_x0041_\x1b ", "long": "y" * 140_000, "odd": "\ud800"})
    def survives(answer, row_id, columns):
        output.unlink(missing_ok=True)
        source.write_text(json.dumps([columns | {"id": row_id, "image": "photo.png", "question": "Why?"}]))
        result = Result(question="Why?", images=["photo.png"], answer=answer, boxes=[[1, 2, 3, 4.5]] * 3000)
        batch(output, perform=lambda _: result, source=source)
        written = output.stat()
        [kept] = batch(output, perform=None, source=source).file.results()
        assert (kept.answer, kept.boxes) == (answer, result.boxes)
        assert output.stat().st_mtime_ns == written.st_mtime_ns

    survives()


@pytest.mark.parametrize(
    "edit",
    [
        lambda book: book.create_sheet("Mine").append(["notes"]),
        lambda book: book.active.cell(1, 16, "checked"),
        lambda book: book.active.cell(3, 16, "fine"),
        lambda book: book.active.append(["total"]),
        lambda book: book.active.delete_rows(1),
    ],
)
def test_what_a_user_added_to_a_workbook_is_never_dropped(batch, tmp_path, edit):
    batch(tmp_path / "out.xlsx")
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    edit(book)
    book.save(tmp_path / "out.xlsx")
    before = (tmp_path / "out.xlsx").read_bytes()
    with pytest.raises(InputError, match="not a result file"):
        batch(tmp_path / "out.xlsx", "vlm")
    assert (tmp_path / "out.xlsx").read_bytes() == before


def test_a_workbook_that_was_saved_again_resumes(batch, tmp_path):
    batch(tmp_path / "out.xlsx")
    openpyxl.load_workbook(tmp_path / "out.xlsx").save(tmp_path / "out.xlsx")
    assert batch(tmp_path / "out.xlsx").kept == 3
