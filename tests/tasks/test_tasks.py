import pytest

from seewhy import Request

BLUES = {"utterances": ["blue", "cyan"], "referents": ["A", "B"], "fit": [[1, 1], [1, 0]]}


@pytest.fixture
def do(engine, photo):
    def do(task, question="", images=(photo,), **options):
        return engine.perform(Request(question, list(images), task, options=options))

    return do


def test_locate_says_when_several_match_or_none(do, models):
    models.plans = {"the dog": 'scene.the("dog")', "the cat": 'scene.the("cat")', "the cup": 'scene.the("cup")'}
    several, one = do("locate", "the dog"), do("locate", "the cup")
    assert (len(several.boxes), several.details["ambiguous"]) == (2, True)
    assert (one.boxes, one.details.get("ambiguous")) == ([[80, 10, 100, 30]], None)
    assert do("locate", "the cat").error["kind"] == "not_found"


def test_describe_says_no_more_than_it_must(do):
    assert do("describe", box=[80, 10, 100, 30]).answer == "the cup"
    assert do("describe", box=[20, 50, 60, 90]).answer in ("the leftmost dog", "the red dog")
    assert len({entry["phrase"] for entry in do("describe").details["descriptions"]}) == 3
    assert do("describe", box=[0, 0, 900, 10]).error["kind"] == "input"


def test_what_the_detector_does_not_know_is_named_by_the_answerer(do, models):
    models.quick_answers = [("wall", 0.4), ("lamp", 0.3)]
    models.others = [("lamp", (0.0, 0.0, 0.2, 0.3), 0.9), ("lamp", (0.8, 0.0, 1.0, 0.3), 0.9)]
    assert do("describe", box=[0, 0, 40, 30]).answer in ("the leftmost lamp", "the red lamp")


def test_a_caption_follows_its_context(do, models):
    models.objects = [("banana", (0.1, 0.1, 0.4, 0.9), 0.99)]
    assert do("caption", purpose="caption", context="Fruit is good for you.").answer == "A banana."
    assert do("caption", purpose="caption", context="Why the colour red excites us.").answer == "A red banana."


def test_classify_gives_probabilities(do):
    probabilities = do("classify", labels=["green", "red"]).details["probabilities"]
    assert (list(probabilities), round(sum(probabilities.values()), 3)) == (["red", "green"], 1)


def test_colors_are_named_and_heard(do):
    assert do("color", images=[], color="#ff0000").answer == "red"
    assert "blue" in do("color", box=[120, 0, 200, 100]).answer
    assert do("color", images=[], color="#87ceeb", against=["#00008b"], hear="the darker blue").answer == "#00008b"
    assert do("color", images=[], color="#12").error["kind"] == "input"


def test_a_matrix_game_as_listener_and_speaker(do):
    heard = do("game", images=[], matrix=BLUES, hear="blue")
    assert (heard.answer, heard.confidence, heard.details["literal"][0]) == ("B", 0.75, [0.5, 0.5])
    assert do("game", images=[], matrix=BLUES, say="A").answer == "cyan"
    assert do("game", images=[], matrix=BLUES, say="C").error["kind"] == "input"


def test_a_game_among_objects(do, models):
    models.plans["the blue one"] = 'scene.find("dog").where("blue").one()'
    assert do("game", among="dogs", hear="the blue one").answer == "dog 2"


def test_filter_takes_only_what_can_be_true(do):
    assert do("filter", "How many dogs?").error["kind"] == "input"
