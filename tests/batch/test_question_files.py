import csv
import json
import unicodedata

import openpyxl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from seewhy import InputError
from seewhy.batch.questions import read_questions
from seewhy.batch.tables import read_matrix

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


def test_any_table_survives_any_dialect(tmp_path):
    letters = st.characters(codec="utf-8", exclude_categories=["Cc"], include_characters='\n\t",;|')
    cells = st.text(letters, min_size=1, max_size=12).filter(str.strip)

    @given(
        st.lists(st.fixed_dictionaries({"question": cells, "answer": cells, "id": cells}), min_size=1, max_size=3),
        st.permutations(["image", "question", "answer", "id"]),
        st.fixed_dictionaries(
            {
                "delimiter": st.sampled_from(",;\t|"),
                "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
                "lineterminator": st.sampled_from(["\n", "\r\n"]),
            }
        ),
        st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    )
    def survives(records, columns, dialect, encoding):
        with (tmp_path / "q.csv").open("w", encoding=encoding, newline="") as file:
            writer = csv.DictWriter(file, columns, restval="a.jpg", **dialect)
            writer.writeheader()
            writer.writerows(records)
        assert [(row.id, row.question, row.answers) for row in read_questions(tmp_path / "q.csv")] == [
            (record["id"].strip(), unicodedata.normalize("NFC", record["question"].strip()), [record["answer"].strip()])
            for record in records
        ]

    survives()


def test_any_record_is_a_usable_row_or_names_its_line(tmp_path):
    odd = st.sampled_from(["", "~\0", "\ud800", "[]", "a|", "locate", "nan,1,2,3", 10**400, [1, 2, 3, 10**400]])
    values = odd | st.recursive(st.none() | st.booleans() | st.floats() | st.text(max_size=4), st.lists, max_leaves=4)
    good = {"image": "a.jpg", "question": "Red?"}

    @settings(max_examples=200)
    @given(st.dictionaries(st.sampled_from(["image", "Image", "question", "task", "answer", "box", "kind"]), values))
    @example({"image": "~\0"})
    @example({"box": [1, 2, 3, 10**400]})
    @example({"id": float("nan")})
    def reads(changes):
        (tmp_path / "q.jsonl").write_text("\n".join(map(json.dumps, [good, good | changes, good])))
        first, row, last = read_questions(tmp_path / "q.jsonl")
        assert first.question == last.question == "Red?"
        assert row.problem.startswith("q.jsonl, line 2: ") if row.problem else row.question and all(row.images)
        assert json.dumps(vars(row), allow_nan=False)

    reads()


def test_any_damage_gives_rows_or_an_input_error_that_names_the_file(tmp_path):
    book = openpyxl.Workbook()
    for cells in csv.reader(CLEAN.splitlines()):
        book.active.append(cells)
    book.save(tmp_path / "q.xlsx")
    files = {
        "q.csv": CLEAN.encode(),
        "q.json": json.dumps(RECORDS).encode(),
        "q.jsonl": "\n".join(map(json.dumps, RECORDS)).encode(),
        "q.xlsx": (tmp_path / "q.xlsx").read_bytes(),
    }

    @settings(max_examples=200)
    @given(st.sampled_from(list(files)), st.floats(0, 1), st.binary(max_size=4), st.sampled_from([0, 1, 9, 10**6]))
    def reads(name, share, inserted, removed):
        place = int(share * len(files[name]))
        (tmp_path / name).write_bytes(files[name][:place] + inserted + files[name][place + removed :])
        try:
            rows = read_questions(tmp_path / name)
        except InputError as error:
            assert name in str(error)
        else:
            assert any(row.question for row in rows)

    reads()


def test_null_in_a_table_means_that_nothing_matches(tmp_path):
    (tmp_path / "q.csv").write_text("image,question,task,box\na.jpg,the cat,locate,null\na.jpg,the dog,locate,\n")
    assert [row.has_label for row in read_questions(tmp_path / "q.csv")] == [True, False]


def test_a_blank_column_does_not_shift_a_games_table(tmp_path):
    (tmp_path / "game.csv").write_text(",A,,B\nblue,1,,1\ncyan,1\n")
    assert read_matrix(tmp_path / "game.csv")["fit"] == [[1, 1], [1, 0]]


def one_row(tmp_path, **cells):
    with (tmp_path / "q.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(zip(*({"image": "a.jpg", "question": "Red?"} | cells).items(), strict=True))
    return read_questions(tmp_path / "q.csv")[0]


@pytest.mark.parametrize(
    "header", ["filename,prompt", "File name,Questions", "file,query", "path,Question", "photo,prompt"]
)
def test_other_usual_headings(tmp_path, header):
    (tmp_path / "q.csv").write_text(f"{header}\na.jpg,Red?")
    assert essentials(tmp_path / "q.csv") == [(["a.jpg"], "Red?", [])]


def test_a_looser_heading_beside_a_surer_one_is_an_extra_column(tmp_path):
    (tmp_path / "q.csv").write_text("file,prompt,image_path,query,path\nx,y,a.jpg,Red?,z")
    [row] = read_questions(tmp_path / "q.csv")
    assert (row.images, row.question, row.columns) == (["a.jpg"], "Red?", {"file": "x", "prompt": "y", "path": "z"})


@pytest.mark.parametrize(
    ("name", "text"), [("q.csv", "Survey\nBild;Frage\na.jpg;Rot?"), ("q.json", '[{"Bild": 1, "Frage": 2}]')]
)
def test_unknown_headings_are_shown(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match="found 'Bild', 'Frage'"):
        read_questions(tmp_path / name)


@pytest.mark.parametrize(
    ("cell", "images"),
    [
        ('["mum\'s cat.jpg", "b, c.jpg"]', ["mum's cat.jpg", "b, c.jpg"]),
        (r'["photos/caf\u00e9.jpg"]', ["photos/café.jpg"]),
        (str(["mum's cat.jpg", "a\\b.jpg"]), ["mum's cat.jpg", "a/b.jpg"]),
        (r'["photos\new.jpg"]', ["photos/new.jpg"]),
        ("[a.jpg, b.jpg]", ["a.jpg", "b.jpg"]),
        ("\"my photo.jpg\" | 'b.jpg'", ["my photo.jpg", "b.jpg"]),
        (r'"C:\My photos\a.jpg"', ["C:/My photos/a.jpg"]),
        ("file:///photos/caf%C3%A9%20#1.jpg", ["/photos/café #1.jpg"]),
        ("file://localhost/a.jpg|file:///C:/a.jpg", ["/a.jpg", "C:/a.jpg"]),
        ("'tis 100%20.jpg", ["'tis 100%20.jpg"]),
    ],
)
def test_images_as_people_paste_them(tmp_path, cell, images):
    assert one_row(tmp_path, image=cell).images == images


def test_a_list_of_answers_in_a_cell(tmp_path):
    assert one_row(tmp_path, answer='["mum\'s", "her"]').answers == ["mum's", "her"]
    assert one_row(tmp_path, answer="[1, 2]").answers == ["[1, 2]"]


def test_a_tolerance_is_a_share(tmp_path):
    for cell, share in {"": 0, "NaN": 0, "n/a": 0, "0.05": 0.05, "0,05": 0.05, "5 %": 0.05, "５％": 0.05}.items():
        assert one_row(tmp_path, answer="3", tolerance=cell).tolerance == share
    for cell in ("5", "-0.1", "inf", "some"):
        with pytest.raises(InputError, match="line 2: the tolerance must be"):
            one_row(tmp_path, answer="3", tolerance=cell)


@pytest.mark.parametrize("separator", "\t,")
def test_quotes_that_are_part_of_the_text(tmp_path, separator):
    typed = ['"STOP" is written on the sign.', '"GO" or "STOP"', '"Is it\n""red""?"', '"Why?" ', ""]
    lines = [f"image{separator}question", *(f"a.jpg{separator}{text}" for text in typed)]
    (tmp_path / "q.tsv").write_text("\n".join(lines))
    *rows, last = read_questions(tmp_path / "q.tsv")
    assert [row.question for row in rows] == [*typed[:2], 'Is it\n"red"?', "Why?"]
    assert "line 7" in last.problem


def test_merged_cells_belong_to_each_of_their_rows(tmp_path):
    book = openpyxl.Workbook()
    for cells in (["Survey"], ["image", "question"], ["a.jpg", "Red?"], [None, "Blue?"], [], ["b.jpg", "Why?"]):
        book.active.append(cells)
    for merged in ("A1:B1", "A3:A5", "A6:A9"):
        book.active.merge_cells(merged)
    book.save(tmp_path / "q.xlsx")
    assert essentials(tmp_path / "q.xlsx") == [
        (["a.jpg"], "Red?", []),
        (["a.jpg"], "Blue?", []),
        (["b.jpg"], "Why?", []),
    ]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8"])
@pytest.mark.parametrize("text", ["Köln?", "Steht da „Fuß“?", "«\xa0café\xa0» ou CAFÉ\xa0?", "It’s 5°C ±2, or €3…"])
def test_each_promised_encoding_is_read_rightly(tmp_path, encoding, text):
    (tmp_path / "q.tsv").write_bytes(f"image\tquestion\na.jpg\t{text}".encode(encoding))
    assert read_questions(tmp_path / "q.tsv")[0].question == text


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("text", ["Köln", "Wrocław", "Ávila", "Москва", "it’s"])
@pytest.mark.parametrize("stray", [b"\x92", b"\xe9", b"\x81"])
def test_a_stray_byte_is_named_and_garbles_nothing(tmp_path, mark, text, stray):
    (tmp_path / "q.csv").write_bytes(f"{mark}image,question\r\na.jpg,{text}?\r\n".encode() + stray + b".jpg,Red?")
    with pytest.raises(InputError, match=r"q\.csv, line 3: a byte"):
        read_questions(tmp_path / "q.csv")
