"""Failures that users are told about. `kind` is the `error.kind` of a result."""

from collections.abc import Iterator
from contextlib import contextmanager


class SeewhyError(Exception):
    kind = "error"


class InputError(SeewhyError):
    """A bad file, question or setting."""

    kind = "input"


class ModelError(SeewhyError):
    """A model cannot be fetched, loaded or reached. Another path may still answer."""

    kind = "model"


class ModelSettingError(SeewhyError):
    """The model that the user named, or its key, is wrong. It is no `ModelError`, so that no fallback hides it."""

    kind = "setting"


def one_line(error: Exception, longest: int) -> str:
    return " ".join(str(error).split())[:longest] or type(error).__name__


@contextmanager
def as_model_error(what: str) -> Iterator[None]:
    """Turns any exception into a one-line `ModelError`.

    Model libraries raise any type for damaged files or exhausted memory.
    """
    try:
        yield
    except SeewhyError:
        raise
    except Exception as error:
        raise ModelError(f"{what}: {one_line(error, 300)}") from error


class UnreadableError(SeewhyError):
    """A script that no model at hand reads, or a lost part of a video. It ends the request, so that none guesses."""

    kind = "unreadable"


class WorkerError(SeewhyError):
    kind = "worker"


class StorageError(SeewhyError):
    kind = "storage"


class ProgramError(SeewhyError):
    """A program stopped without an answer."""

    kind = "program"

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.reason, self.line = message, line

    def __str__(self) -> str:
        return f"line {self.line}: {self.reason}" if self.line else self.reason


class SandboxLostError(ProgramError):
    """The sandbox's process was killed, which says nothing about the program."""


class RefusedError(ProgramError):
    """The sandbox does not accept the program."""

    kind = "refused"


class LimitError(ProgramError):
    kind = "limit"


class NotFoundError(ProgramError):
    """The program presupposes an object, and there is none."""

    kind = "not_found"


class OutOfReachError(ProgramError):
    """No model at hand can look for what the program asks."""

    kind = "out_of_reach"
