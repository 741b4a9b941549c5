"""The record of which model fills each role, so that answers do not change with the network."""

import json
from pathlib import Path
from typing import Any

from seewhy.core.errors import StorageError
from seewhy.store.database import private_folder
from seewhy.store.files import DamagedError, as_storage_error, replacing


class Choices:
    """Reads and writes `models.json`.

    `roles` maps a role to a model's name (null for none); `files` maps a name to its path and revision.
    """

    def __init__(self, home: Path) -> None:
        self.path = home / "models.json"

    def read(self, section: str) -> dict[str, Any]:
        return self._content().get(section, {})

    def record(self, section: str, key: str, value: Any) -> None:
        from filelock import FileLock

        with as_storage_error(self.path), FileLock(private_folder(self.path.parent) / "models.lock"):
            content: dict[str, dict[str, Any]] = {"roles": {}, "files": {}, **self._content()}
            content.setdefault(section, {})[key] = value
            with replacing(self.path) as file:
                file.write(json.dumps(content, indent=2).encode())

    def _content(self) -> dict[str, dict[str, Any]]:
        """Reads the record. Raises `DamagedError` rather than start afresh, which could change the models unnoticed."""
        try:
            content = json.loads(self.path.read_bytes())
        except (FileNotFoundError, NotADirectoryError):
            return {}
        except OSError as error:
            raise StorageError(f"cannot read {self.path}: {error.strerror}") from None
        except (ValueError, RecursionError) as error:
            raise DamagedError(self.path, f"not JSON: {error}") from None
        if not _is_sound(content):
            raise DamagedError(self.path, "it is not a record of roles and files")
        return content


def _is_sound(content: Any) -> bool:
    if not isinstance(content, dict) or not all(isinstance(section, dict) for section in content.values()):
        return False
    return all(isinstance(name, str | None) for name in content.get("roles", {}).values()) and all(
        isinstance(files, dict) and isinstance(files.get("path"), str) and "revision" in files
        for files in content.get("files", {}).values()
    )
