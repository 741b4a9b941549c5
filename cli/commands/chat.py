"""The chat command."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Annotated

import typer

from seewhy.core.errors import InputError, StorageError
from seewhy.core.request import Request
from seewhy.core.result import Result
from seewhy.reports.trace import caveats, printable
from seewhy.settings import Settings
from seewhy.shortcuts import requests
from seewhy.worker.client import Session

from ..history_store import open_history
from ..options import Mode, with_settings
from ..progress import Reporter, note
from ..session import request_with

_LONGEST_LINE_BYTES = 1 << 20
_COMMANDS = {
    "/program": "the last answer's program",
    "/why": "each of its lines beside what it found",
    "/vlm": "the VLM's own answer to the last question",
    "/help": "this list",
    "/quit": "leave, as does Ctrl-D",
}


def _typed_lines(settings: Settings) -> Iterator[str]:
    if not sys.stdin.isatty():
        while line := sys.stdin.buffer.readline(_LONGEST_LINE_BYTES):
            if len(line) == _LONGEST_LINE_BYTES:
                raise InputError("standard input holds a line of over a megabyte; give one question a line")
            yield line.decode(sys.stdin.encoding, "surrogateescape")
        return
    from prompt_toolkit import PromptSession
    from prompt_toolkit.completion import WordCompleter
    from prompt_toolkit.history import InMemoryHistory

    # Earlier questions come from the stored runs, so deleting a run forgets its question here too.
    earlier = []
    with contextlib.suppress(StorageError):
        earlier = [run.result.question for run in reversed(open_history(settings).entries(limit=200))]
    history = InMemoryHistory([question for question in dict.fromkeys(earlier) if question and question.isprintable()])
    prompt: PromptSession[str] = PromptSession(
        "? ", history=history, completer=WordCompleter(list(_COMMANDS), sentence=True)
    )
    print("Ask about the scene. /help lists commands.")
    while True:
        try:
            yield prompt.prompt()
        except KeyboardInterrupt:
            continue
        except EOFError:
            return


def _obey(command: str, scene: Request, last: Result | None, answer: Callable[[Request], Result]) -> None:
    from seewhy.reports.photos import page_of, request_photos

    from .. import rendering

    if command == "/help" or command not in _COMMANDS:
        rendering.console().print(rendering.table(["", ""], list(_COMMANDS.items())))
    elif last is None:
        print("Ask a question first.")
    elif command == "/program":
        rendering.console().print(rendering.highlighted(last.program or "# There was no program."))
    elif command == "/why":
        rendering.show_result(last, request_photos(scene, page=page_of(last)), explain=True)
    else:
        answer(replace(scene, question=last.asked, mode="vlm"))


@with_settings()
def chat(
    images: Annotated[list[str], typer.Argument(metavar="IMAGE...")], settings: Settings, mode: Mode = "auto"
) -> None:
    """Ask many questions about one scene. Ctrl-C stops a question, not the chat.

    Example: seewhy chat kitchen.jpg
    """
    from seewhy.reports.photos import request_photos

    from .. import rendering

    scene = request_with(images, mode=mode)
    request_photos(scene)

    def answer(request: Request) -> Result:
        with Reporter() as session.listener:
            result = session.perform(request)
        if result.error:
            note(f"seewhy: {result.error['message']}")
        elif sys.stdout.isatty():
            rendering.show_result(result, with_program=False)
        else:
            print(printable(result.answer), flush=True)
            for caveat in caveats(result):
                note(caveat)
        return result

    last = None
    with Session(settings) as session:
        for line in filter(None, map(str.strip, _typed_lines(settings))):
            try:
                if line == "/quit":
                    return
                if line.startswith("/"):
                    _obey(line, scene, last, answer)
                else:
                    last = answer(replace(scene, question=line, options=requests.follow_up(last)))
            except KeyboardInterrupt:
                note("Stopped.")
