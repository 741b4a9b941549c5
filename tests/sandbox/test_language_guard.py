import time

import pytest
from fakes import program

from seewhy.core.errors import RefusedError
from seewhy.execution.validation import check_program

ORDINARY = '''
import math
import numpy as np
from typing import List

def _middle(patch: ImagePatch) -> float:
    return patch.horizontal_center

def execute_command(image) -> str:
    """A docstring."""
    patches: List[ImagePatch] = ImagePatch(image).find("object")
    patches.sort(key=lambda patch: -_middle(patch))
    counts = {}
    for _, patch in enumerate(patches):
        counts[patch.name] = counts.get(patch.name, 0)
        counts[patch.name] += 1
    first, *rest = sorted(counts.items())
    total = 0
    def add(amount):
        nonlocal total
        total += amount
    for a, b in zip([1, 2], (3, 4)):
        add(a * b)
    print("total", total)
    widths = [patch.width for patch in patches if (area := patch.area) > 0]
    text = "{} {name[0]} {p.left}".format(total, name=first, p=patches[0])
    return text + f" {np.mean(widths):.0f} {np.argmin(widths)} {math.floor(max(*widths))} {len(rest)}"
'''


def test_ordinary_python_is_accepted(run):
    result = run(ORDINARY)
    assert (result.error, result.answer) == (None, "11 cup 120 40 1 60 1")
    assert result.details["printed"] == "total 11\n"


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("import os", "importing os is not allowed"),
        ("from . import x", "not allowed"),
        ("return open('notes.txt').read()", "'open' is not available"),
        ("return scene.__class__", "invalid attribute name"),
        ("return scene._image", "invalid attribute name"),
        ("_getattr_ = 1", "invalid variable name"),
        ("return eval('1')", "not allowed"),
        ("return (x for x in []).gi_frame", "restricted name"),
        ("class A: pass", "classes"),
        ("return scene.fnd('dog')", "did you mean 'find'"),
        ("return np.load('x')", "np.load is not available"),
        ("return scene.find('dog').pick('left')", "did you mean 'leftmost'"),
        ("return (", "syntax error"),
    ],
)
def test_check_refuses_with_the_line_and_reason(line, reason):
    with pytest.raises(RefusedError, match=f"^line 3: .*{reason}"):
        check_program(program(line))


@pytest.mark.parametrize(
    "source", ["x = 1", "#" * 30_000, program("return " + "-" * 5000 + "1"), "\0"], ids=["entry", "long", "deep", "nul"]
)
def test_check_refuses_what_is_no_program(source):
    with pytest.raises(RefusedError):
        check_program(source)


@pytest.mark.parametrize(
    ("lines", "reason"),
    [
        (["return '{0.__class__}'.format(scene)"], "invalid attribute"),
        (["return str.format('{0._image}', scene)"], "invalid attribute"),
        (["return '{a:{a._image}}'.format_map({'a': scene})"], "invalid attribute"),
        (["return getattr(scene, '_' + 'image', 0)"], "invalid attribute"),
        (["ImagePatch.find = len"], "cannot change"),
        (["math.pi += 1"], "cannot change"),
        (["while True: pass"], "more than 3 seconds"),
        (
            ["while True:", "    try:", "        while True: pass", "    except BaseException: pass"],
            "more than 3 seconds",
        ),
        (["return len('x' * 10**10)"], "memory"),
        (["return execute_command(image)"], "recursed too deeply"),
        (["return 'x' * 10**6"], "more data than the limit"),
        (["return 'x' * 20000"], "longer than the limit"),
        (["while True: scene.exists('dog')"], "perception calls"),
        (["scene.left = -5", "return scene.find('dog')"], "inside its image"),
        (["return scene.find(3)"], "must be a string"),
    ],
)
def test_a_misbehaving_program_ends_with_one_line_and_the_next_runs(run, lines, reason):
    started = time.monotonic()
    message = run(program(*lines)).error["message"]
    assert reason in message
    assert "\n" not in message
    assert time.monotonic() - started < 15
    assert run(program("return scene.count('dog')")).answer == "2"


def test_waiting_for_a_model_is_not_the_programs_time(run, models, monkeypatch):
    monkeypatch.setattr("seewhy.execution.sandbox.limits.SECONDS", 0.5)
    monkeypatch.setattr(models, "reply", lambda *_: time.sleep(1) or ("slow", 1.0))
    assert run(program("return scene.simple_query()")).answer == "slow"


def test_no_state_passes_between_runs(run):
    source = "seen = []\n" + program("seen.append(1)", "return len(seen)")
    assert [run(source).answer for _ in range(2)] == ["1", "1"]
