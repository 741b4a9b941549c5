import contextlib
import csv
import json
import unicodedata

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seewhy import InputError
from seewhy.batch.questions import read_questions

CLEAN = 'image,question,answer\nphotos/café.jpg,"Is it red, or not?",yes\nb.jpg,How many?,3\n'
EXPECTED = [(["photos/café.jpg"], "Is it red, or not?", ["yes"]), (["b.jpg"], "How many?", ["3"])]
RECORDS = [{"Image": images[0], "Question": question, "answer": answer} for images, question, [answer] in EXPECTED]


def essentials(path):
    return [(row.images, row.question, row.answers) for row in read_questions(path)]


@pytest.fixture(autouse=True)
def accented_photo(tmp_path):
    (tmp_path / "photos").mkdir()
    (tmp_path / "photos/café.jpg").touch()


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r").encode("cp1252"),
        CLEAN.replace(",", "\t").replace("red\t", "red,").encode("utf-16"),
        ("sep=;\n" + CLEAN.replace(",", ";").replace("red;", "red,")).encode(),
        (
            "My questions\n\n" + CLEAN.replace("image,question", " Image , QUESTION ").replace("\nb.", "\n,,\n\nb.")
        ).encode(),
        unicodedata.normalize("NFD", CLEAN.replace("/", "\\")).encode(),
    ],
    ids=["clean", "bom", "windows-1252", "utf-16 tabs", "semicolons", "title and blanks", "backslash and accents"],
)
def test_a_table_as_people_save_it(tmp_path, data):
    (tmp_path / "q.csv").write_bytes(data)
    assert essentials(tmp_path / "q.csv") == EXPECTED


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(RECORDS, indent=1),
        json.dumps({"questions": RECORDS}),
        "\ufeff" + "\r\n\r\n".join(map(json.dumps, RECORDS)),
    ],
)
def test_json_in_each_shape(tmp_path, text):
    (tmp_path / "q.json").write_text(text, "utf-8")
    assert essentials(tmp_path / "q.json") == EXPECTED


def test_a_spreadsheet_with_a_title_and_numbers(tmp_path):
    book = openpyxl.Workbook()
    sheet = book.create_sheet("Questions")
    for cells in (
        ["Survey"],
        [],
        ["Image", "Question", "Answer"],
        ["photos/café.jpg", "Is it red, or not?", True],
        ["b.jpg", "How many?", 3],
    ):
        sheet.append(cells)
    book.save(tmp_path / "q.xlsx")
    assert essentials(tmp_path / "q.xlsx") == EXPECTED


def test_vipergpt_queries(tmp_path):
    (tmp_path / "queries.csv").write_text(
        "index,sample_id,possible_answers,query_type,query,answer,image_name\n0,0,,,Red?,yes,a.jpg\n1,0,,,Blue?,,a.jpg\n"
    )
    assert [(row.id, row.images, row.has_label) for row in read_questions(tmp_path / "queries.csv")] == [
        ("0", ["images/a.jpg"], True),
        ("0", ["images/a.jpg"], False),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n1,2", "no header row"),
        ("image,question,Question\na,b,c", "two columns"),
        ('image,question\na,b\nc,"open\nd,e', "line 3: a quoted value"),
        ("image,question\n", "no questions"),
    ],
)
def test_an_ambiguous_file_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "q.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_questions(tmp_path / "q.csv")


def test_a_bad_row_is_named_and_the_rest_are_read(tmp_path):
    (tmp_path / "q.csv").write_text("image,question\na.jpg,Red, or blue?\na.jpg,\na.jpg,Fine?\n")
    problems = [row.problem for row in read_questions(tmp_path / "q.csv")]
    assert "line 2: 3 cells" in problems[0]
    assert "line 3: the question is missing" in problems[1]
    assert problems[2] is None


def test_any_question_survives_any_delimiter(tmp_path):
    @given(
        st.text(st.characters(codec="utf-8", exclude_categories=["Cc"], include_characters='\n",;'), min_size=1).filter(
            str.strip
        ),
        st.sampled_from(",;\t"),
    )
    def survives(question, delimiter):
        with (tmp_path / "q.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter=delimiter).writerows([["image", "question"], ["a.jpg", question]])
        assert read_questions(tmp_path / "q.csv")[0].question == unicodedata.normalize("NFC", question.strip())

    survives()


def test_any_bytes_give_rows_or_an_input_error(tmp_path):
    @given(
        st.sampled_from([b"", b"image,question\n", b'{"image": ']),
        st.binary(max_size=40),
        st.sampled_from(["q.csv", "q.jsonl", "q.json", "q.xlsx"]),
    )
    def reads(start, rest, name):
        (tmp_path / name).write_bytes(start + rest)
        with contextlib.suppress(InputError):
            assert read_questions(tmp_path / name)

    reads()
