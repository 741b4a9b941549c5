"""Opens the history for the commands that read it."""

from typing import TYPE_CHECKING

from seewhy.settings import Settings

if TYPE_CHECKING:
    from seewhy.store.runs import RunStore


def open_history(settings: Settings | None = None) -> "RunStore":
    """Opens the stored runs. Reading and deleting them need no settings, so they work when those are broken."""
    from seewhy.store.runs import RunStore

    settings = settings or Settings()
    return RunStore(settings.home, settings.history_mb)
