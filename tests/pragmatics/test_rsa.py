import ast
import math
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seewhy.pragmatics import rsa

A, B = 0, 1
BLUE, CYAN = 0, 1
BLUE_CYAN = [[1, 1], [1, 0]]
FACES = [[1, 1, 0], [0, 1, 1], [0, 0, 1]]  # moustache, glasses, hat

quick = settings(max_examples=40, derandomize=True, deadline=None, database=None)
cells = st.one_of(st.just(0.0), st.floats(1e-6, 1))
fits = st.integers(1, 4).flatmap(lambda n: st.lists(st.lists(cells, min_size=n, max_size=n), min_size=1, max_size=4))
depths = st.integers(0, 5)


def close(table, **tolerance):
    return [pytest.approx(row, **tolerance) for row in table]


def test_known_values_from_the_literal_listener():
    assert rsa.listener(BLUE_CYAN, 0) == close([[1 / 2, 1 / 2], [1, 0]])
    assert rsa.speaker(BLUE_CYAN, 1)[A][BLUE] == pytest.approx(1 / 3)
    assert rsa.listener(BLUE_CYAN, 2)[BLUE][B] == pytest.approx(3 / 4)


def test_known_values_from_the_literal_speaker():
    assert rsa.speaker(BLUE_CYAN, 0) == close([[1 / 2, 1 / 2], [1, 0]])
    assert rsa.listener(BLUE_CYAN, 1)[BLUE][B] == pytest.approx(2 / 3)
    assert rsa.speaker(BLUE_CYAN, 2)[A][BLUE] == pytest.approx(1 / 4)


@pytest.mark.parametrize("agent", [rsa.listener, rsa.speaker])
@pytest.mark.parametrize("start", [None, "listener", "speaker"])
def test_convergence_maps_words_to_faces_one_to_one(agent, start):
    assert agent(FACES, None, start=start) == close([[1, 0, 0], [0, 1, 0], [0, 0, 1]], abs=0.01)


def test_the_prior_weighs_referents():
    assert rsa.listener(BLUE_CYAN, 0, prior=[3, 1])[BLUE] == pytest.approx([3 / 4, 1 / 4])
    assert rsa.listener(BLUE_CYAN, 2, prior=[3, 1])[BLUE] == pytest.approx([9 / 16, 7 / 16])


def test_a_cost_puts_the_speaker_off():
    assert rsa.speaker(BLUE_CYAN, costs=[0, math.log(2)])[A] == pytest.approx([1 / 2, 1 / 2])


@pytest.mark.parametrize(("rationality", "blue"), [(0, 1 / 2), (2, 1 / 5), (5000, 0)])
def test_rationality_sharpens_the_speaker_but_never_makes_it_lie(rationality, blue):
    assert rsa.speaker(BLUE_CYAN, rationality=rationality) == close([[blue, 1 - blue], [1, 0]])


@pytest.mark.parametrize("depth", [0, 1, 2, 3, None])
def test_all_zero_rows_stay_zero(depth):
    fit = [[1, 0], [0, 0]]
    assert rsa.listener(fit, depth) == rsa.speaker(fit, depth) == fit
    assert rsa.listener([[0, 0]], depth) == [[0, 0]]


def test_deep_reasoning_keeps_a_symmetry():
    fit = [[0.3, 0.7, 0.9], [0.9, 0.7, 0.3], [0.1, 0.2, 0.1]]
    row = rsa.listener(fit, None, rationality=6)[2]
    assert row[0] == row[2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"fit": []}, "at least one"),
        ({"fit": [[]]}, "at least one"),
        ({"fit": None}, "list of rows"),
        ({"fit": [1, 2]}, r"fit\[0\] must be a list"),
        ({"fit": [[1, 1], [1]]}, "equally long"),
        ({"fit": [[1, -1]]}, r"fit\[0\]\[1\]"),
        ({"fit": [[math.nan]]}, "finite"),
        ({"fit": [["1"]]}, "finite"),
        ({"prior": [1]}, "each referent"),
        ({"prior": [0, 0]}, "all zeros"),
        ({"costs": [1]}, "each utterance"),
        ({"rationality": -1}, "rationality"),
        ({"depth": -1}, "depth"),
        ({"depth": 1.5}, "depth"),
        ({"start": "me"}, "start"),
        ({"depth": 2, "start": "speaker"}, "use depth 3"),
    ],
)
def test_bad_input_is_explained(arguments, message):
    with pytest.raises(ValueError, match=message):
        rsa.listener(**{"fit": BLUE_CYAN, **arguments})


@quick
@given(fits, depths, st.floats(0, 50))
def test_rows_are_distributions_over_what_fits(fit, depth, rationality):
    by_referent = list(zip(*fit, strict=True))
    for agent, allowed in ((rsa.listener, fit), (rsa.speaker, by_referent)):
        for row, fitting in zip(agent(fit, depth, rationality=rationality), allowed, strict=True):
            assert sum(row) == pytest.approx(1 if any(fitting) else 0)
            assert all(value == 0 for value, fits_it in zip(row, fitting, strict=True) if not fits_it)


@quick
@given(fits, depths)
def test_order_and_scale_do_not_matter(fit, depth):
    flipped = [[7 * value for value in row[::-1]] for row in fit[::-1]]
    assert [row[::-1] for row in rsa.listener(flipped, depth)[::-1]] == close(rsa.listener(fit, depth))


def test_only_math_is_imported_at_run_time():
    module = ast.parse(Path(rsa.__file__).read_text(encoding="utf-8"))
    imports = [ast.unparse(node) for node in module.body if isinstance(node, ast.Import | ast.ImportFrom)]
    assert imports == ["import math"]
