"""The functions of `import seewhy`, on the fake models."""

import io
import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from fakes import program
from PIL import Image

import seewhy as sw
from seewhy.cli.main import _COMMANDS
from seewhy.core.errors import InputError, SeewhyError

FUNCTIONS = {
    "chat": "Chat", "batch": "run_batch", "eval": "evaluate", "models": "list_models", "doctor": "diagnose",
    "worker": "unload", "route": "follow_route",
}  # fmt: skip


@pytest.fixture(autouse=True)
def on_fakes(seewhy, models):
    models.plans |= {"Is there a cat?": 'scene.exists("cat")', "How many cats?": 'scene.count("cat")'}


def test_every_command_has_a_function_and_every_function_is_documented():
    manual = (Path(__file__).parents[2] / "docs/python.md").read_text("utf-8")
    assert all(callable(getattr(sw, FUNCTIONS.get(command, command))) for command in _COMMANDS.keys() - {"mcp"})
    ours = [name for name in dir(sw) if getattr(getattr(sw, name), "__module__", "").startswith("seewhy.shortcuts")]
    assert [name for name in ours if f"`{name}" not in manual] == []
    assert set(dir(sw)) - set(sw.__all__) == {"filter", "__version__"}


@pytest.mark.parametrize(
    ("question", "value"),
    [("Is there a dog?", True), ("Is there a cat?", False), ("How many dogs?", 2), ("How many cats?", 0)],
)
def test_an_answer_stands_for_its_value(photo, engine, question, value):
    for answer in (sw.ask(photo, question), engine.ask(photo, question), sw.show()):
        assert (answer.value, type(answer.value), int(answer)) == (value, type(value), value)
        assert bool(answer) is bool(answer.answer) is bool(value)
        assert str(answer) == answer.answer == {True: "yes", False: "no"}.get(value) or str(answer) == str(value)


def test_an_answer_survives_json_and_pickle(photo, seewhy):
    answer = sw.ask(Path(photo), "Is there a cat?")
    assert answer.to_dict().keys() == json.loads(seewhy("ask", photo, "Is there a cat?", "--json").out).keys()
    assert type(answer.to_dict()["answer"]) is str and isinstance(answer, sw.Result)
    copy = pickle.loads(pickle.dumps(answer))
    assert (copy, bool(copy.answer), copy.picture().size) == (answer, False, answer.picture().size)


def test_words_are_no_number(photo):
    with pytest.raises(ValueError, match="not a number"):
        float(sw.run(program('return "two-ish"'), photo))


RED = np.zeros((30, 40, 3), np.uint8) + np.array([255, 0, 0], np.uint8)


@pytest.mark.parametrize(
    "array",
    [
        RED,
        RED / 255,
        RED.astype(np.float32),
        RED.astype(np.int64),
        RED.astype(np.uint16) * 257,
        RED > 0,
        RED.transpose(2, 0, 1),
        RED[..., ::-1].copy()[..., ::-1],
        np.dstack([RED, np.full((30, 40), 255, np.uint8)]),
    ],
)
def test_an_array_of_any_usual_layout_is_an_image(array):
    answer = sw.color(array)
    assert (answer.details["color"], answer.boxes) == ("#ff0000", [[0, 0, 40, 30]])


def test_grey_arrays_open_files_and_mixed_scenes_are_images(photo):
    assert sw.color(np.ones((5, 6, 1))).details["color"] == "#ffffff"
    widths = "def execute_command(images):\n    return [ImagePatch(image).width for image in images]"
    scene = [RED[..., 0], io.BytesIO(Path(photo).read_bytes()), Image.new("RGB", (7, 7)), photo]
    assert sw.run(widths, scene).value == [40, 200, 7, 200]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sw.ask(np.zeros((2, 9, 9, 3)), "Why?"), r"pass list\(array\)"),
        (lambda: sw.ask(np.zeros((0, 9)), "Why?"), "shape"),
        (lambda: sw.ask(np.full((9, 9), np.nan), "Why?"), "must run from 0"),
        (lambda: sw.ask(RED / 100 - 2, "Why?"), "must run from 0"),
        (lambda: sw.ask(np.array([["a"]]), "Why?"), "must hold numbers"),
        (lambda: sw.ask(None, "Why?"), "not NoneType"),
        (lambda: sw.ask("Why?", RED), "must be a string"),
        (lambda: sw.ask(RED, "Why?", devise="cpu"), "unknown setting 'devise'"),
        (lambda: sw.ask(RED, "Why?", samples=99), "limit of samples"),
        (lambda: sw.describe(RED, box=(1, 2)), "takes 4 numbers"),
        (lambda: sw.describe(RED, purpose="poem"), "alt or caption"),
        (lambda: sw.search("red", "nowhere"), "no such file"),
        (lambda: sw.search("red", ".", top=0), "positive whole number"),
        (lambda: sw.table(".", ["How many dogs?"]), "a dict"),
        (lambda: sw.forget([]), "give the folders"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_a_notebook_shows_the_picture_and_the_program_with_text_as_text(photo, models):
    models.plans["How many <b>dogs</b>?"] = program('return scene.count("dog")  # <script>')
    answer = sw.ask(photo, "How many <b>dogs</b>?")
    shown = answer._repr_html_()
    assert "data:image/jpeg" in shown and "scene.count(&quot;dog&quot;)" in shown and "→ 2" in shown
    assert "<b>" not in shown and "<script>" not in shown
    Path(photo).unlink()
    assert "scene.count" in answer._repr_html_() and "data:image/jpeg" in sw.show(answer.run)._repr_html_()


def test_an_answer_is_saved_as_a_picture_or_a_page_but_never_over_its_image(photo):
    answer = sw.locate(photo, "the cup")
    answer.save("why.png")
    answer.save("why.html")
    assert Image.open("why.png").size == answer.picture().size and "the cup" in Path("why.html").read_text("utf-8")
    with pytest.raises(InputError):
        answer.save(photo)


def test_single_answers_are_those_of_the_commands(seewhy, photo):
    pairs = [
        (sw.classify(photo, ["red", "green"]), ("classify", photo, "--labels", "red,green")),
        (sw.describe(photo, box=(80, 10, 100, 30)), ("describe", photo, "--box", "80,10,100,30")),
        (sw.ask(photo, "How many dogs?", choices=[1, 3, 2]), ("ask", photo, "How many dogs?", "--choices", "1,3,2")),
        (sw.color("#87ceeb", against=["#00008b"]), ("color", "#87ceeb", "--against", "#00008b")),
        (sw.game(["#00008b", "#87ceeb"], say=2), ("game", "#00008b", "#87ceeb", "--say", "2")),
        (sw.plan("How many dogs?").rstrip(), ("plan", "How many dogs?")),
    ]
    assert [f"{answer}\n" for answer, _ in pairs] == [seewhy(*arguments).out for _, arguments in pairs]
    assert len(sw.locate(photo, "dog", all=True).boxes) == 2


def test_a_failure_raises_with_its_kind(photo):
    with pytest.raises(SeewhyError, match="did you mean 'count'"):
        sw.check(program('return scene.cuont("dog")'))
    with pytest.raises(SeewhyError) as failure:
        sw.run(program('return scene.the("cat")'), photo)
    assert failure.value.kind == "not_found" and not sw.show()


def test_a_chat_understands_a_follow_up(photo, models):
    models.follow_ups["and cats?", "How many dogs?", "2"] = "How many cats?"
    chat = sw.Chat(photo)
    assert [chat.ask("How many dogs?").value, chat.ask("and cats?").value] == [2, 0]


def test_an_edit_is_kept_listed_and_dropped(photo):
    run = sw.ask(photo, "How many dogs?").run
    assert sw.edit(run, program("return 7"), keep=True).value == sw.ask(photo, "how many dogs").value == 7
    assert sw.corrections(drop=sw.corrections()[0].id) == []
    assert sw.delete_runs([run]) == 1 and [answer.value for answer in sw.history("dogs")] == [7, 7]


def test_folders_are_searched_filtered_indexed_and_forgotten(looks, caplog):
    Path("p/broken.png").write_text("no image")
    assert sw.index("p") == {"files": 5, "updated": 5, "failed": 1} and "broken.png" in caplog.text
    matches = sw.filter("exactly one dog", Path("p"))
    assert matches == ["p/blue1.png", "p/red1.png"] and "1 with no answer" in matches.notes[-1]
    assert sw.filter("exactly one dog", "p", invert=True) == ["p/red0.png", "p/red2.png", "p/red3.png"]
    found = sw.search("a red scene with at least two dogs", ["p"])
    assert sorted(found) == ["p/red2.png", "p/red3.png"] and found.scores == sorted(found.scores, reverse=True)
    assert "data:image/jpeg" in found._repr_html_()
    assert sw.search("", "p", like=RED[..., ::-1], top=1) == ["p/blue1.png"]
    assert (len(sw.files("p")), sw.forget("p") > 0, sw.index_status()["files"]) == (6, True, 0)


def test_a_table_is_a_list_of_rows_with_real_values(looks):
    rows = sw.table("p", {"dogs": "How many dogs?", "any": "Is there a dog?"})
    assert [(row["dogs"], row["any"]) for row in rows] == [(1, True), (0, False), (1, True), (2, True), (3, True)]
    written = sw.table("p", program=program('return {"wide": scene.width}'), output="t.jsonl")
    assert written == [json.loads(line) for line in Path("t.jsonl").read_text().splitlines()]
    assert written[0]["wide"] == 200


def test_directions_that_are_given_can_be_followed(samples):
    office = samples / "office.txt"
    given = sw.give_route(office, (0, 4, "north"), (6, 4))
    assert sw.follow_route(office, given.directions, np.array([0, 4, 0])).end.place == (6, 4)
    with pytest.raises(InputError, match="the start is"):
        sw.follow_route(office, "Go on.", "0,4,0")


def test_every_match_is_exported(looks):
    assert sw.export("p", "dog", "dogs.json") == len(json.loads(Path("dogs.json").read_text())["annotations"]) == 7


def test_a_file_of_questions_is_answered_and_scored():
    answers = sw.run_batch("q.csv")
    assert [int(answer) for answer in answers] == [2] * 6 and "data:image/jpeg" in answers[0]._repr_html_()
    assert sw.evaluate("q.csv", mode="program")["suites"][0]["modes"]["program"]["accuracy"]["value"] == 1
