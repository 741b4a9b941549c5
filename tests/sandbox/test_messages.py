"""Whatever a child sends, the parent ends with a well-formed answer or a program error."""

import json
from typing import Literal, get_args, get_origin

import pytest
from fakes import program
from hypothesis import example, given, settings
from hypothesis import strategies as st

from seewhy.core.boxes import Region
from seewhy.core.errors import ProgramError
from seewhy.execution.operation import Regions, operations
from seewhy.execution.sandbox import limits, runner
from seewhy.execution.sandbox.process import parse_message

WHOLE = {"image": 0, "box": [0, 0, 200, 100], "name": "", "score": 1}
TEXT = st.text(st.characters(), max_size=4) | st.sampled_from(["\ud800", "x" * 20_000])
JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.just(10**400) | st.floats() | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["box", "1", ""]), inner, max_size=2),
    max_leaves=4,
)
EDGES = st.lists(st.integers(-1, 100), min_size=4, max_size=4)
REGION = st.fixed_dictionaries(
    {"image": st.integers(-1, 1), "box": EDGES.map(sorted) | EDGES | JUNK, "name": TEXT, "score": st.just(1) | JUNK}
)
CALL = st.fixed_dictionaries(
    {
        "type": st.just("call"),
        "operation": st.sampled_from(["find", "exists", "__init__"]) | JUNK,
        "given": st.tuples(st.just(WHOLE) | REGION, st.just("dog") | JUNK) | JUNK,
        "named": st.just({}) | JUNK,
        "line": JUNK,
    }
)
ENDING = st.fixed_dictionaries(
    {"type": st.sampled_from(["returned", "returned", "failed", "ready"])},
    optional={"value": REGION | JUNK, "kind": st.sampled_from(["input", "setting", "limit"]) | JUNK}
    | dict.fromkeys(["values", "printed", "message", "line"], JUNK),
)


def encoded(message):
    return json.dumps(message).encode()


@pytest.fixture
def told(run, monkeypatch):
    """Runs a program in a child that sends these lines, and then the last for ever."""
    script = []

    class ScriptedChild:
        is_alive, seconds_waited = True, 0.0
        guards = close = staticmethod(list)

        def exchange(self, message, seconds):
            return parse_message(script.pop(0) if len(script) > 1 else script[0])

    def tell(*lines):
        script[:] = lines
        return run(program("return 1"))

    monkeypatch.setattr(runner, "ChildProcess", ScriptedChild)
    return tell


def test_any_conversation_gives_an_answer_or_a_program_error(told):
    outcomes = set()

    @settings(max_examples=200)
    @given(st.lists(CALL.map(encoded), max_size=2), ENDING.map(encoded) | st.binary(max_size=20))
    @example([], b'{"type": "returned", "value": 1e999}')
    @example([], encoded({"type": "returned", "value": ["long"] * 5000}))
    @example([], b'{"type": "returned", "value": 2, "printed": "\\ud800"}')
    @example([], b'{"type": "failed", "line": -5, "message": ' + b"[" * 900 + b"]" * 900 + b"}")
    def converses(calls, ending):
        result = told(*calls, ending)
        outcomes.add(result.error_kind)
        assert (result.answer is None) == bool(result.error)
        assert result.error_kind in (None, "program", "limit", "refused", "not_found", "out_of_reach")
        assert result.answer not in ("inf", "nan")
        assert len(json.dumps(result.to_dict(), allow_nan=False)) < 100_000
        assert len(result.details.get("printed", "").encode()) <= 4 * limits.PRINTED_CHARACTERS
        for line in [result.details.get("failed_line"), *(step["line"] for step in result.steps)]:
            assert line is None or 0 < line <= limits.PROGRAM_CHARACTERS
        assert all(0 <= x0 <= x1 <= 200 and 0 <= y0 <= y1 <= 100 for x0, y0, x1, y1 in result.boxes)

    converses()
    assert outcomes >= {None, "program", "limit"}


@pytest.mark.parametrize("operation", operations())
def test_any_arguments_are_served_or_a_program_error(told, operation):
    def likely(wanted):
        if get_origin(wanted) is Literal:
            return st.sampled_from(get_args(wanted))
        if get_origin(wanted) is list:
            return st.lists(likely(str), max_size=2)
        if get_args(wanted):
            return st.one_of(*map(likely, get_args(wanted)))
        patch = st.just(WHOLE) | REGION
        kinds = {Region: patch, Regions: st.lists(patch, max_size=2), str: st.sampled_from(["dog", "red"])}
        return kinds.get(wanted, st.integers(-1, 3))

    parameters = operations()[operation].signature.parameters.values()

    @settings(max_examples=25)
    @given(
        st.tuples(*(likely(parameter.annotation) for parameter in parameters)),
        st.dictionaries(st.integers(0, len(parameters)), JUNK, max_size=1),
    )
    def calls(arguments, spoilt):
        given = list((dict(enumerate(arguments)) | spoilt).values())
        call = {"type": "call", "operation": operation, "given": given, "named": {}, "line": 1}
        result = told(encoded(call), encoded({"type": "returned", "value": 1}))
        assert result.answer == "1" or result.error_kind in ("program", "not_found", "out_of_reach")
        assert " failed: " not in (result.error or {}).get("message", "")
        assert json.dumps(result.steps, allow_nan=False)

    calls()


def test_a_child_that_never_stops_calling_is_stopped(told):
    call = {"type": "call", "operation": "find", "given": [WHOLE, "dog"], "named": {}}
    assert "more than 500 perception calls" in told(encoded(call)).error["message"]


@pytest.mark.parametrize(
    "line",
    [b"", b"\xff", b"[]", b"{}", b'{"type": 1}', b'{"type": "call", "line": NaN}', b"[" * 100_000, b"9" * 5000],
    ids=lambda line: repr(line[:30]),
)
def test_a_malformed_line_is_a_program_error(line):
    with pytest.raises(ProgramError, match="malformed"):
        parse_message(line)
