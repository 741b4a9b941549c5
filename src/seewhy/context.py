"""The state of one request, and the three things that tasks do with it: plan, run a program and ask the VLM."""

from collections.abc import Callable
from dataclasses import dataclass

from seewhy.core.errors import InputError, StorageError
from seewhy.core.question import Question
from seewhy.core.request import Progress, Request
from seewhy.core.result import Result
from seewhy.execution.looks import Looks
from seewhy.execution.outcome import Outcome, execute
from seewhy.execution.sandbox.runner import Sandbox
from seewhy.media.images import Picture
from seewhy.models.roles import LLM
from seewhy.planning.plan import PLANNER, Plan
from seewhy.planning.prompted import plan_with
from seewhy.scene.asking import VlmAnswer, ask_vlm
from seewhy.scene.consulting import consult
from seewhy.scene.page_hints import page_about
from seewhy.scene.perception import Perception
from seewhy.settings import Settings
from seewhy.store.runs import RunStore


@dataclass(frozen=True)
class RunContext:
    request: Request
    pictures: list[Picture]
    perception: Perception
    sandbox: Sandbox
    settings: Settings
    runs: RunStore

    @property
    def picture(self) -> Picture:
        """The image of a task that takes one."""
        if len(self.pictures) != 1:
            raise InputError(f"{self.request.task} takes one image, not {len(self.pictures)}")
        return self.pictures[0]

    def note(self, message: str) -> None:
        self.perception.listener(Progress(message, note=True))

    def plan(self, question: Question, task: str, image_count: int) -> Plan:
        """Gives the program that the user kept for the question, or else a planner's."""
        if not question.text:
            raise InputError("the question is empty")
        if task not in ("ask", "locate"):
            raise InputError(f"the task must be ask or locate, not {task!r}")
        if task == "locate" and image_count != 1:
            raise InputError("locate takes one image")
        if kept := self.kept_correction(question.text, task, image_count):
            return Plan(kept)
        self.perception.listener(Progress("Planning"))
        key, once = ("plan", question.text, task, image_count), self.perception.once
        if self.settings.llm:
            return Plan(**once(LLM, key, lambda llm: vars(plan_with(llm, question, task, image_count))))
        return Plan(**once(PLANNER, key, lambda planner: vars(planner.plan(question.stem, task, image_count))))

    def kept_correction(self, question: str, task: str, image_count: int) -> str | None:
        try:
            return self.runs.correction_for(question, task, image_count)
        except StorageError as error:
            self.note(f"Kept corrections were not consulted: {error}")
            return None

    def execute(
        self, program: str, *, is_referring: bool = False, grants_premises: bool = False, options: tuple[str, ...] = ()
    ) -> Outcome:
        return execute(
            self.sandbox, program, Looks(self.perception, self.pictures, is_referring, grants_premises, options)
        )

    def ask_vlm(self, question: Question) -> VlmAnswer:
        """Asks about the whole scene. The answerer takes part where it can help, unless the mode is `vlm`."""
        pages = [page_about(self.perception, picture, question) for picture in self.pictures]
        self.perception.listener(Progress("Asking the VLM"))
        ask = ask_vlm if self.request.mode == "vlm" else consult
        return ask(self.perception, [(page, page.box) for page in pages], question)


@dataclass(frozen=True)
class Task:
    name: str
    """A request's `task`."""
    perform: Callable[[RunContext, Result], None]
    """Fills in the result, or raises a `SeewhyError`."""
