"""Progress and notes, on standard error."""

import sys
import threading
from typing import TYPE_CHECKING, Any, Self

from seewhy.records import Progress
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
        if progress.note:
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

    def _refresh(self) -> None:
        with self._lock:
            if not self._display:
                return
            status, (done, total) = self._status, self._rows
            size = f" {(status.done or 0) / 1e6:,.0f} of {status.total / 1e6:,.0f} MB" if status.total else ""
            if total and not status.total:
                speed = next((task.speed for task in self._display.tasks if task.id == self._tasks.get("rows")), None)
                name, text, completed, whole = (
                    "rows",
                    f"{done:,} of {total:,}" + (f", {speed:.1f} a second" if speed else ""),
                    done,
                    total,
                )
            else:
                name, text, completed, whole = (
                    status.message if status.total else "",
                    printable(status.message) + size,
                    status.done or 0,
                    status.total or 0,
                )
            if name not in self._tasks:
                self._tasks[name] = self._display.add_task(text, total=whole or None, completed=completed)
            for other, task in self._tasks.items():
                self._display.update(task, visible=other == name)
            self._display.update(self._tasks[name], description=text, completed=completed)
