"""The record of which model fills each role, so that answers do not change with the network."""

import json
from pathlib import Path
from typing import Any

from seewhy.errors import StorageError
from seewhy.store.database import private_folder


class Choices:
    """`roles` maps a role to a model's name (null for none); `files` maps a name to its path and revision."""

    def __init__(self, home: Path) -> None:
        self.path = home / "models.json"

    def read(self, section: str) -> dict[str, Any]:
        try:
            return dict(json.loads(self.path.read_text("utf-8"))[section])
        except (OSError, ValueError, LookupError, TypeError):
            return {}

    def record(self, section: str, key: str, value: Any) -> None:
        from filelock import FileLock

        try:
            with FileLock(private_folder(self.path.parent) / "models.lock"):
                content = {name: self.read(name) for name in ("roles", "files")}
                content[section][key] = value
                draft = self.path.with_suffix(".tmp")
                draft.write_text(json.dumps(content, indent=2), "utf-8")
                draft.replace(self.path)
        except OSError as error:
            raise StorageError(f"cannot write {self.path}: {error.strerror}") from None
