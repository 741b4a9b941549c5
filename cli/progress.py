"""Progress and notes, on standard error."""

import sys
import threading
from typing import TYPE_CHECKING, Any, Self

from seewhy.core.request import Progress
from seewhy.reports.trace import printable

if TYPE_CHECKING:
    import rich.progress

_QUIET_SECONDS = 0.6
"""Work that ends sooner shows no spinner, and does not pay for importing one."""


def note(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


class Reporter:
    def __init__(self) -> None:
        self._display: rich.progress.Progress | None = None
        self._status, self._rows = Progress("Working"), (0, 0)
        self._tasks: dict[str, Any] = {}
        self._noted: set[str] = set()
        self._lock = threading.Lock()
        self._timer = threading.Timer(_QUIET_SECONDS, self._start)

    def __enter__(self) -> Self:
        if sys.stderr.isatty():
            self._timer.daemon = True
            self._timer.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._timer.cancel()
        if self._timer.is_alive():
            self._timer.join()
        if self._display:
            self._display.stop()

    def __call__(self, progress: Progress) -> None:
        # What is wrong for one row of a batch, such as a full disk, is wrong for each.
        if progress.note and progress.message not in self._noted:
            self._noted.add(progress.message)
            note(progress.message)
        self._status = progress
        self._refresh()

    def rows(self, done: int, total: int) -> None:
        self._rows = (done, total)
        self._refresh()

    def _start(self) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, SpinnerColumn, TextColumn, TimeRemainingColumn
        from rich.progress import Progress as Display

        columns = (
            SpinnerColumn(),
            TextColumn("{task.description}", markup=False),
            BarColumn(20),
            TimeRemainingColumn(),
        )
        display = Display(*columns, console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty())
        display.start()
        self._display = display
        self._refresh()

    def _bar(self, display: "rich.progress.Progress") -> tuple[str, str, int, int]:
        """The name, text, count and total of what to show: a download or a video, else the rows, else a spinner."""
        status, (done, total) = self._status, self._rows
        if status.total:
            scale, unit = (1e6, "MB") if status.unit == "bytes" else (1, status.unit)
            size = f"{(status.done or 0) / scale:,.0f} of {status.total / scale:,.0f} {unit}"
            return status.message, f"{printable(status.message)} {size}", status.done or 0, status.total
        if total:
            speed = next((task.speed for task in display.tasks if task.id == self._tasks.get("rows")), None)
            rate = f", {speed:.1f} a second" if speed else ""
            return "rows", f"{done:,} of {total:,}{rate}", done, total
        return "", printable(status.message), 0, 0

    def _refresh(self) -> None:
        with self._lock:
            if not self._display:
                return
            name, text, completed, whole = self._bar(self._display)
            if name not in self._tasks:
                self._tasks[name] = self._display.add_task(text, total=whole or None, completed=completed)
            for other, task in self._tasks.items():
                self._display.update(task, visible=other == name)
            self._display.update(self._tasks[name], description=text, completed=completed)
