"""The worker command."""

from typing import Annotated, Literal

import typer

from seewhy.settings import default_home
from seewhy.worker.residents import residents, stop_workers


def worker(action: Annotated[Literal["status", "stop"], typer.Argument()] = "status") -> None:
    """Show or stop the processes that keep the models loaded.

    Example: seewhy worker stop
    """
    if action == "stop":
        print("stopped" if stop_workers(default_home()) else "not running")
    else:
        lines = [f"running as process {resident.pid}" for resident in residents(default_home())]
        print("\n".join(lines) or "not running")
