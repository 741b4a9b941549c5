"""The tools. Each one's docstring and its parameters' descriptions are what the assistant reads."""

from collections.abc import Sequence
from typing import Annotated, Any

from mcp.types import CallToolResult, TextContent
from pydantic import Field

from seewhy.api.reference import VIDEO_ENTRIES, as_stub
from seewhy.core.request import Request
from seewhy.execution.operation import api_entries
from seewhy.mcp_server.folders import Folders
from seewhy.mcp_server.replies import answer_reply, reply
from seewhy.settings import Settings
from seewhy.shortcuts import requests
from seewhy.shortcuts.folders import Walk, search_in
from seewhy.shortcuts.inputs import request_about
from seewhy.shortcuts.questions import attempt
from seewhy.shortcuts.sessions import session_for

_MOST_FILES = 200
File = Annotated[str, Field(description="The path of an image, a PDF or a video.")]
Scene = Annotated[
    str | list[str], Field(description="The path of an image, a PDF or a video; several images are one scene.")
]
Folder = Annotated[str | None, Field(description="Look only here; by default, in all the server's folders.")]
Picture = Annotated[bool, Field(description="Also return the image with the evidence drawn on it.")]


def whole_api() -> str:
    return as_stub([*api_entries(), *VIDEO_ENTRIES])


class Tools:
    def __init__(self, folders: Folders, settings: Settings) -> None:
        self._folders, self._settings = folders, vars(settings)

    def _reply(self, request: Request, picture: bool, *, with_steps: bool = False) -> CallToolResult:
        return answer_reply(attempt(request, self._settings), with_steps=with_steps, with_picture=picture)

    def _walk(self, folder: str | None) -> Walk:
        return Walk(self._folders.places(folder), within=self._folders.roots)

    def ask(
        self,
        image: Scene,
        question: Annotated[str, Field(description="One question; a statement gets yes or no.")],
        choices: Annotated[list[str] | None, Field(description="Answer with one of these.")] = None,
        steps: Annotated[bool, Field(description="Also return what each call of the program found.")] = False,
        picture: Picture = False,
    ) -> CallToolResult:
        """Answer a question about a local image, PDF or video: count, compare, read a value, or ask what is where.

        A small planner writes the program that comes back. If that is not what you meant, write your own for `run`.
        """
        request = request_about(self._folders.files(image), question, options=requests.offering(choices))
        return self._reply(request, picture, with_steps=steps)

    def locate(
        self,
        image: File,
        expression: Annotated[str, Field(description='Such as "the leftmost cup" or, with `all`, "the chairs".')],
        all: Annotated[bool, Field(description="Give every match, not only the best.")] = False,
        picture: Picture = False,
    ) -> CallToolResult:
        """Find the box of the object that an expression means, or of every match."""
        task = "locate_all" if all else "locate"
        return self._reply(request_about(self._folders.files(image), expression, task=task), picture)

    def run(
        self,
        program: Annotated[str, Field(description="Python that defines execute_command(image).")],
        image: Scene,
        picture: Picture = False,
    ) -> CallToolResult:
        return self._reply(request_about(self._folders.files(image), program=program), picture, with_steps=True)

    def program_api(self) -> CallToolResult:
        """Give the API of the programs that `run` takes."""
        return CallToolResult(content=[TextContent(text=whole_api())])

    def describe(self, image: File, picture: Picture = False) -> CallToolResult:
        """Describe an image in a few sentences: what it shows, its main objects and any text."""
        fields = requests.describe(None, False, "alt", "")
        return self._reply(request_about(self._folders.files(image), **fields), picture)

    def classify(self, image: File, labels: list[str]) -> CallToolResult:
        """Choose the label that fits an image best, with the probability of each."""
        return self._reply(request_about(self._folders.files(image), **requests.classify(labels)), False)

    def search(
        self,
        query: Annotated[str, Field(description='Such as "a beach with three people and no dog".')] = "",
        folder: Folder = None,
        top: Annotated[int, Field(ge=1, le=_MOST_FILES, description="How many to return.")] = 10,
        like: Annotated[str | None, Field(description="The path of an image; find ones like it.")] = None,
        text: Annotated[bool, Field(description="Find images in which the query is written.")] = False,
    ) -> CallToolResult:
        """Find the local images that fit words or an example best. Counts, negation and layout are checked.

        The first search of a folder indexes it, which takes minutes for thousands of photos, and resumes if cut short.
        """
        example = self._folders.files(like or [])
        found = search_in(self._walk(folder), query, session_for(self._settings), top, example, text)
        matches = [{"path": path, "score": score} for path, score in zip(found, found.scores, strict=True)]
        return reply({"matches": matches, **_noted(found.notes)})

    def list_files(
        self, folder: Folder = None, skip: Annotated[int, Field(ge=0, description="Start after this many.")] = 0
    ) -> CallToolResult:
        """List the images, PDFs and videos under a folder in name order, 200 at a time, and count them all."""
        walk = self._walk(folder)
        names = walk.found.files
        return reply({"files": names[skip : skip + _MOST_FILES], "total": len(names), **_noted(walk.finish())})


def _noted(notes: Sequence[str]) -> dict[str, Any]:
    """Keeps the last notes, which sum up the rest."""
    return {"notes": list(notes[-10:])}
