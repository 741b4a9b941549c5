"""How the question's wording and the VLM settle what the detector leaves open."""

import pytest

from seewhy import Request

COUNT = "How many dogs are there?"
THIRD_DOG = (0.35, 0.5, 0.5, 0.9)
FAR_DOG = ("dog", (0.45, 0.05, 0.52, 0.17), 0.99)


@pytest.fixture
def ask(engine, models, photo):
    def ask(question, expression, mode="auto"):
        models.plans[question] = expression
        return engine.ask(photo, question, mode=mode)

    return ask


def counting(number, rival=None):
    chances = dict.fromkeys(map(str, range(20)), 0.0) | {str(number): 0.9} | ({str(rival): 0.1} if rival else {})
    return f"{number}.", 0.9, chances


@pytest.mark.parametrize(("score", "exists", "count"), [(0.3, "yes", "1"), (0.14, "no", "1"), (0.05, "no", "0")])
def test_naming_a_thing_makes_a_doubtful_one_likelier_and_counting_it_more_so(ask, models, score, exists, count):
    models.objects = [("dog", THIRD_DOG, score)]
    assert ask("Any dog?", 'scene.exists("dog")', "program").answer == exists
    assert ask(COUNT, 'scene.count("dogs")', "program").answer == count


@pytest.mark.parametrize(("vlm_sees_it", "source"), [("yes", "program"), ("no", "vlm")])
def test_the_cat_is_the_faintest_box_unless_the_vlm_denies_it_too(ask, models, vlm_sees_it, source):
    models.objects.append(("cat", (0.0, 0.0, 0.2, 0.3), 0.06))
    models.vlm_answer = (vlm_sees_it, 0.95)
    result = ask("Is the cat left of the cup?", 'scene.the("cat").is_related("left of", scene.the("cup"))')
    assert (result.answer, result.source) == (vlm_sees_it, source)


@pytest.mark.parametrize(("score", "answer"), [(0.31, "yes"), (0.1, "no")])
def test_a_claimed_number_gets_the_benefit_of_real_doubt_only(ask, models, score, answer):
    models.objects.append(("dog", THIRD_DOG, score))
    assert ask(COUNT, 'scene.count("dogs")', "program").answer == "2"
    assert ask("There are exactly three dogs.", 'scene.count("dogs") == 3', "program").answer == answer


@pytest.mark.parametrize(("score", "answer"), [(0.4, "1"), (0.99, "0")])
def test_how_many_more_presupposes_more_but_a_sure_tie_stands(ask, models, score, answer):
    models.objects.append(("cup", (0.7, 0.1, 0.8, 0.3), score))
    question = "How many more dogs than cups are there?"
    assert ask(question, 'scene.count("dogs") - scene.count("cups")', "program").answer == answer


@pytest.mark.parametrize("seen", [2, 3])
def test_the_vlm_picks_among_the_programs_counts_and_the_steps_show_that_count(ask, models, seen):
    models.objects.append(("dog", THIRD_DOG, 0.33))
    models.vlm_answer = counting(seen)
    result = ask(COUNT, 'scene.count("dogs")')
    assert (result.answer, result.source, result.details["vlm_answer"]) == (str(seen), "program", str(seen))
    assert sum(box["kept"] for box in result.steps[0]["boxes"]) == seen


def test_a_count_that_no_reading_gives_is_the_vlms(ask, models):
    models.objects.append(("dog", THIRD_DOG, 0.33))
    models.vlm_answer = counting(5)
    result = ask(COUNT, 'scene.count("dogs")')
    assert (result.answer, result.source, result.details["program_answer"]) == ("5", "vlm", "2")


def test_a_count_that_leaves_out_the_background_says_so(ask, models):
    models.objects.append(FAR_DOG)
    models.vlm_answer = counting(2, rival=3)
    result = ask(COUNT, 'scene.count("dogs")')
    assert (result.answer, result.steps[0]["result"]) == ("2", "2 found, without 1 in the background")
    assert result.details["alternatives"][0]["answer"] == "3"


def test_the_background_counts_if_the_vlm_counts_it_or_is_not_asked(ask, models):
    models.objects.append(FAR_DOG)
    models.vlm_answer = counting(3, rival=2)
    assert [ask(COUNT, 'scene.count("dogs")', mode).answer for mode in ("auto", "program")] == ["3", "3"]


def test_a_vlm_that_gives_no_odds_leaves_a_sure_count_alone(ask, models):
    models.objects.append(FAR_DOG)
    models.vlm_answer = ("9", None)
    assert ask(COUNT, 'scene.count("dogs")').answer == "3"


def test_locate_prefers_the_prominent_one_of_crops_that_match_alike(engine, models, photo):
    models.objects = [("cup", (0.1, 0.1, 0.15, 0.2), 0.99), ("dog", (0.1, 0.3, 0.45, 0.9), 0.98)]
    assert engine.perform(Request("the red one", [photo], "locate")).boxes[0] == [20, 30, 90, 90]


def test_locate_does_not_take_the_faintest_box_on_trust(engine, models, photo):
    models.objects.append(("cat", (0.0, 0.0, 0.2, 0.3), 0.06))
    models.plans["the cat"] = 'scene.the("cat")'
    assert engine.perform(Request("the cat", [photo], "locate")).error_kind == "not_found"
