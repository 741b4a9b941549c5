"""Runs programs in child processes, serving their perception calls."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from seewhy.core.errors import LimitError, NotFoundError, ProgramError, RefusedError
from seewhy.execution.sandbox import limits
from seewhy.execution.sandbox.process import ChildProcess

Handler = Callable[[dict[str, Any], int | None], dict[str, Any]]
"""Takes a call, which is unchecked, and the program's line, and gives the reply."""
_FAILURES = {error.kind: error for error in (RefusedError, LimitError, NotFoundError)}


@dataclass(frozen=True)
class Returned:
    value: Any
    line_values: dict[str, str]
    printed: str
    seconds: float
    is_a_time: bool = False


class Sandbox:
    """Runs each program in a process of its own, which it keeps for its variations and further scenes."""

    def __init__(self) -> None:
        self._spare: ChildProcess | None = None
        self._child: ChildProcess | None = None
        self._source = ""

    def prepare(self) -> None:
        """Starts the process for the next new program, without waiting for it."""
        if self._spare and not self._spare.is_alive:
            self._spare.close()
            self._spare = None
        self._spare = self._spare or ChildProcess()

    def guards(self) -> list[str]:
        return self._child_for("").guards()

    def _child_for(self, source: str) -> ChildProcess:
        if self._child is None or source != self._source or not self._child.is_alive:
            self._discard()
            self.prepare()
            self._child, self._spare, self._source = self._spare, None, source
        assert self._child
        return self._child

    def _discard(self) -> None:
        if self._child:
            self._child.close()
        self._child = None

    def run(
        self,
        source: str,
        sizes: Sequence[tuple[int, int]],
        stubs: Sequence[tuple[str, str]],
        handle: Handler,
        video: dict[str, Any] | None = None,
    ) -> Returned:
        child = self._child_for(source)
        try:
            outcome = _converse(child, {"source": source, "sizes": sizes, "stubs": stubs, "video": video}, handle)
        except BaseException:
            self._discard()
            raise
        if isinstance(outcome, LimitError) or child.seconds_waited > limits.PROCESS_SECONDS / 2:
            self._discard()
        if isinstance(outcome, Returned):
            return outcome
        raise outcome

    def close(self) -> None:
        self._discard()
        if self._spare:
            self._spare.close()
        self._spare = None


def _converse(child: ChildProcess, outgoing: dict[str, Any], handle: Handler) -> Returned | ProgramError:
    """Returns how the program ended; raises if the child is left in the middle of it."""
    child.guards()
    before = child.seconds_waited
    failed_call: ProgramError | None = None
    frames = outgoing["video"]["frames"] if outgoing["video"] else 0
    calls, seconds = (
        limits.PERCEPTION_CALLS + limits.CALLS_A_FRAME * frames,
        limits.SECONDS + limits.SECONDS_A_FRAME * frames,
    )
    for _ in range(calls + 1):
        message = child.exchange(outgoing, seconds - (child.seconds_waited - before))
        line = _line_of(message)
        if message["type"] != "call":
            # A failed look stands even if the program caught it: it must not turn into "no".
            return failed_call or _ending(message, line, child.seconds_waited - before)
        try:
            outgoing = handle(message, line)
        except NotFoundError as error:
            outgoing = {"missing": error.reason}
        except ProgramError as error:
            error.line = line
            failed_call = failed_call or error
            outgoing = {"error": error.reason}
    raise failed_call or LimitError(f"the program made more than {calls} perception calls")


def _line_of(message: dict[str, Any]) -> int | None:
    line = message.get("line")
    return line if type(line) is int and 0 < line <= limits.PROGRAM_CHARACTERS else None


def _text(value: Any, longest: int) -> str:
    return value[:longest].encode("utf-8", "replace").decode() if isinstance(value, str) else ""


def _ending(message: dict[str, Any], line: int | None, seconds: float) -> Returned | ProgramError:
    if message["type"] != "returned":
        failure = _FAILURES.get(_text(message.get("kind"), 40), ProgramError)
        return failure(" ".join(_text(message.get("message"), 300).split()) or "the program failed", line)
    values = message.get("values")
    shown = {at: _text(text, 200) for at, text in values.items() if at.isdecimal()} if isinstance(values, dict) else {}
    printed = _text(message.get("printed"), limits.PRINTED_CHARACTERS)
    return Returned(message.get("value"), shown, printed, seconds, message.get("is_a_time") is True)
