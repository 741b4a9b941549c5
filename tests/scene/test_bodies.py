"""Poses, facings and viewpoints, as programs see them."""

from dataclasses import replace

import numpy as np
import pytest
from fakes import program
from hypothesis import given
from hypothesis import strategies as st

from seewhy import Request
from seewhy.core.poses import KEYPOINT_NAMES, MIRRORED_KEYPOINTS, POSTURES, Pose, around, eighths, mirrored
from seewhy.language.bodies import DIRECTIONS, FACINGS, Claim, claim_in, has_front, options_among
from seewhy.reports.trace import step_notes
from seewhy.scene import skeleton

# Someone who stands facing the camera, so that their left is on the picture's right, with their right hand up.
WAVING = {
    "nose": (100, 15), "left_eye": (102, 13), "right_eye": (98, 13), "left_ear": (105, 14), "right_ear": (95, 14),
    "left_shoulder": (110, 27), "right_shoulder": (90, 27), "left_elbow": (113, 44), "right_elbow": (78, 20),
    "left_wrist": (116, 58), "right_wrist": (78, 5), "left_hip": (106, 55), "right_hip": (94, 55),
    "left_knee": (106, 77), "right_knee": (94, 77),
}  # fmt: skip


def pose_of(points):
    return Pose(np.array([(*points[name], 1) if name in points else (0, 0, 0) for name in KEYPOINT_NAMES], float))


@pytest.fixture
def ask(run, models):
    """Evaluates an expression on a scene whose depth is even, with a cup by the person's left hand."""
    models.objects = [
        ("person", (0.38, 0.02, 0.62, 0.98), 0.99),
        ("cup", (0.57, 0.55, 0.63, 0.7), 0.99),
        ("dog", (0.05, 0.6, 0.2, 0.95), 0.99),
    ]
    models.pose, models.estimate = pose_of(WAVING), lambda image: np.ones((4, 4))
    names = 'person, cup, dog = (scene.the(noun) for noun in ("person", "cup", "dog"))'
    return lambda expression: run(program(names, f"return {expression}"))


def test_keypoints_have_y_upward_and_leave_out_what_is_not_seen(ask):
    points = ask("person.keypoints()").value
    assert points["right_wrist"] == [78, 95]
    assert points.keys() == WAVING.keys()
    assert ask("scene.keypoints()").value == points
    assert "only a person's joints" in ask("dog.keypoints()").error["message"]


def test_hands_are_the_persons_own(ask):
    assert ask("[person.raised_hands(), person.hand_holding(cup)]").value == [["right"], "left"]
    assert ask("person.hand_holding(dog)").error_kind == "not_found"
    truths = {
        "raising her right hand": True, "raising her left hand": False, "with a hand above her head": True,
        "raising both arms": False, "with her right hand higher than her left": True,
    }  # fmt: skip
    assert {words: ask(f"person.matches({words!r})").value for words in truths} == truths


@pytest.mark.parametrize("posture", POSTURES)
def test_descriptions_and_posture_hold_one_belief(ask, models, posture):
    models.pose = replace(models.pose, body=around(0, 9), postures=np.eye(4)[POSTURES.index(posture)])
    assert ask("person.posture()").value == posture == ask(f"person.best_text_match({list(POSTURES)})").value
    assert ask(f"[word for word in {POSTURES} if person.matches(word)]").value == [posture]


@pytest.mark.parametrize("eighth", range(8))
def test_the_words_for_a_facing_agree(ask, models, eighth):
    models.pose = replace(models.pose, body=around(eighth * np.pi / 4, 30))
    assert ask("[dog.facing(), dog.heading()]").value == [FACINGS[eighth], DIRECTIONS[eighth]]
    ways = ask('[way for way in ("toward", "away", "left", "right") if dog.matches("facing " + way)]').value
    assert ways == FACINGS[eighth].split("-")
    # The dog is on the viewer's left, which is two eighths of a turn short of straight away.
    direction = DIRECTIONS[(-2 - eighth) % 8]
    assert ask("dog.direction_from(person)").value == direction
    assert ask(f"dog.is_on_side_of(person, {direction.split('-')[-1]!r})").value is True


def test_plain_relations_stay_the_viewers_and_the_trace_names_the_frame(ask):
    result = ask('[dog.is_related("left of", person), dog.is_on_side_of(person, "right")]')
    assert result.value == [True, True]
    viewers, own = result.steps[-2:]
    assert "as the viewer sees it" in step_notes(viewers)
    assert "in the person's own frame" in step_notes(own)
    assert abs(own["origin"]["facing_degrees"] - 180) < 15


def test_what_has_no_front_faces_no_way_and_takes_the_viewers_sides(ask):
    assert "the cup has no front" in ask("cup.facing()").error["message"]
    result = ask('dog.is_on_side_of(cup, "left")')
    assert (result.value, result.steps[-1]["frame"]) == (True, "viewer")


def test_facing_is_a_relation(ask, models):
    models.pose = replace(models.pose, body=around(-np.pi / 2, 30))
    assert ask('[person.is_related(way, dog) for way in ("facing", "facing away from")]').value == [True, False]


def test_the_answer_is_the_likeliest_of_the_options(ask, engine, models, photo):
    models.pose = replace(models.pose, body=around(np.pi / 2, 6))
    models.plans["Which way is the dog facing?"] = 'the("dog").heading()'
    models.plan = lambda question, *rest, plan=models.plan: plan(question.partition(" Options")[0], *rest)
    result = engine.perform(Request("Which way is the dog facing? Options: left, back-right, back, front.", [photo]))
    assert (result.answer, result.source) == ("back-right", "program")


def test_a_way_is_given_for_whoever_fits_the_words_best(ask, engine, models, photo):
    models.yes_chances["hat"] = 0.5
    models.plans["Which way does the person in a hat face?"] = 'find("person").where("in a hat").one().facing()'
    assert ask('person.matches("in a hat")').value is False
    result = engine.perform(Request("Which way does the person in a hat face?", [photo]))
    assert (result.answer, result.source) == ("toward", "program")
    assert result.confidence <= 0.5


def test_descriptions_do_without_a_pose_model_that_cannot_be_had(ask, models):
    models.broken.add("pose")
    assert isinstance(ask('person.matches("sitting")').value, bool)
    assert "the pose is missing" in ask("person.posture()").error["message"]


def test_other_questions_load_neither_model(ask, models):
    ask('[person.matches("smiling"), dog.matches("sitting"), cup.color(), dog.is_related("touching", cup)]')
    assert not {"pose", "segmenter"} & set(models.calls)


def test_keypoints_alone_tell_a_facing_and_a_posture():
    front = pose_of(WAVING)
    back = pose_of({name: (200 - x, y) for name, (x, y) in WAVING.items() if not name.endswith(("nose", "eye"))})
    assert [FACINGS[eighths(skeleton.bearings(pose)[0]).argmax()] for pose in (front, back)] == ["toward", "away"]
    seated = pose_of(WAVING | {"left_knee": (128, 57), "right_knee": (116, 57)})
    assert [POSTURES[skeleton.postures(pose).argmax()] for pose in (front, seated)] == ["standing", "sitting"]


@given(st.lists(st.tuples(st.integers(0, 99), st.integers(0, 99), st.booleans()), min_size=17, max_size=17))
def test_a_mirrored_body_has_the_mirrored_bearing(points):
    keypoints = np.array(points, float)
    reflection = Pose(keypoints[MIRRORED_KEYPOINTS] * (-1, 1, 1))
    for ours, theirs in zip(skeleton.bearings(Pose(keypoints)), skeleton.bearings(reflection), strict=True):
        assert ours.sum() == pytest.approx(1)
        assert mirrored(ours) == pytest.approx(theirs, abs=1e-6)


@pytest.mark.parametrize(
    ("words", "claim"),
    [
        ("Seated", Claim("posture", "sitting")),
        ("with both arms above his head", Claim("raised", "both", True)),
        ("with their hand up", Claim("raised", "any")),
        ("looking at the camera", Claim("facing", "toward", True)),
        ("with his back to us", Claim("facing", "away")),
        ("sitting on a bench", None),
        ("holding hands", None),
        ("looking at his phone", None),
        ("turned on", None),
    ],
)
def test_only_descriptions_wholly_of_a_pose_are_claims(words, claim):
    assert claim_in(words) == claim


def test_nouns_with_a_front():
    assert [noun for noun in ("girl", "taxi", "deer", "mugs", "table", "football") if has_front(noun)] == [
        "girl", "taxi", "deer",
    ]  # fmt: skip


def test_options_are_matched_by_meaning_or_not_at_all():
    assert options_among(DIRECTIONS, ["behind him", "Front Left"]) == {4: "behind him", 7: "Front Left"}
    assert options_among(DIRECTIONS, ["left", "upstairs"]) == {}
