"""The state of one request, and the three things that tasks do with it: plan, run a program and ask the VLM."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from seewhy.core.errors import InputError, StorageError
from seewhy.core.question import Question
from seewhy.core.request import Progress, Request
from seewhy.core.result import Result
from seewhy.execution.looks import Looks
from seewhy.execution.outcome import Outcome, execute
from seewhy.execution.reel import Reel
from seewhy.execution.sandbox.runner import Sandbox
from seewhy.media.images import Picture
from seewhy.models.roles import LLM, VLM
from seewhy.planning.lifting import is_for_video, lifted
from seewhy.planning.plan import PLANNER, Plan
from seewhy.planning.prompted import plan_with
from seewhy.scene.asking import VlmAnswer, ask_vlm
from seewhy.scene.consulting import consult
from seewhy.scene.footage import Footage, Frame, Still
from seewhy.scene.highlights import stills_for_vlm
from seewhy.scene.page_hints import page_about
from seewhy.scene.perception import Perception
from seewhy.settings import Settings
from seewhy.store.runs import RunStore

_FRAMES_OPENING = "These are frames of one video, in order. "


@dataclass(frozen=True)
class RunContext:
    request: Request
    pictures: list[Picture]
    perception: Perception
    sandbox: Sandbox
    settings: Settings
    runs: RunStore
    footage: Footage | None = None
    """If the scene is a video."""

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
        if task not in ("ask", "locate", "video"):
            raise InputError(f"the task must be ask, locate or video, not {task!r}")
        if task == "locate" and image_count != 1:
            raise InputError("locate takes one image")
        kept = self.kept_correction(question.text, "locate" if task == "locate" else "ask", image_count)
        if not (self.footage or task == "video"):
            return Plan(kept) if kept and not is_for_video(kept) else self._planned(question, task, image_count)
        plan = Plan(kept) if kept else self._planned(question, "locate" if task == "locate" else "video", 1)
        return replace(plan, program=lifted(plan.program), readings=[])

    def _planned(self, question: Question, task: str, image_count: int) -> Plan:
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
        if not self.footage:
            looks = Looks(self.perception, self.pictures, is_referring, grants_premises, options)
            return execute(self.sandbox, program, looks)
        # No premise is granted, since among many frames one always has some faint box.
        reel = Reel(self.footage, self.request.question, [*self.pictures])
        options = options or tuple(self.request.options.get("choices") or ())
        looks = Looks(self.perception, reel.pictures, is_referring, options=options, reel=reel)
        return execute(self.sandbox, lifted(program), looks)

    def on_stills(self, stills: list[Still]) -> "RunContext":
        """Gives the context in which those stills of the video are the scene."""
        assert self.footage
        self.footage.chosen = stills
        return replace(self, pictures=[self.footage.frame(still, closely=True) for still in stills], footage=None)

    def shown_to_vlm(self, question: Question) -> "RunContext":
        """Gives this context, or for a video, that of the frames which the VLM gets."""
        if not self.footage:
            return self
        return self.on_stills(stills_for_vlm(self.footage, question, may_detect=self.request.mode != "vlm"))

    def ask_vlm(self, question: Question) -> VlmAnswer:
        """Asks about the whole scene. The answerer takes part where it can help, unless the mode is `vlm`."""
        shown = self.shown_to_vlm(question).pictures
        are_frames = len(shown) > 1 and isinstance(shown[0], Frame)
        if are_frames and not self.perception.model(VLM).capabilities.is_suggestible:
            question = replace(question, stem=_FRAMES_OPENING + question.stem)
        pages = [page_about(self.perception, picture, question) for picture in shown]
        self.perception.listener(Progress("Asking the VLM"))
        ask = ask_vlm if self.request.mode == "vlm" else consult
        return ask(self.perception, [(page, page.box) for page in pages], question)


@dataclass(frozen=True)
class Task:
    name: str
    """A request's `task`."""
    perform: Callable[[RunContext, Result], None]
    """Fills in the result, or raises a `SeewhyError`."""
