"""The record of which model fills each role, so that answers do not change with the network."""

import json
from pathlib import Path
from typing import Any

from seewhy.store.database import private_folder
from seewhy.store.files import as_storage_error, replacing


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

        with as_storage_error(self.path), FileLock(private_folder(self.path.parent) / "models.lock"):
            content = {name: self.read(name) for name in ("roles", "files")}
            content[section][key] = value
            with replacing(self.path) as file:
                file.write(json.dumps(content, indent=2).encode())
