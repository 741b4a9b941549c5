"""How a family of models is declared, and what its loader is given."""

import json
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Generic

from seewhy.core.errors import ModelError
from seewhy.core.request import Listener, Progress
from seewhy.models.download import Files
from seewhy.models.roles import Model, Role
from seewhy.runtime.bundle import Bundle, PlacedBundle, TorchBundle
from seewhy.runtime.devices import Placed, float32_bytes
from seewhy.runtime.exports import GRAPH_VERSION, exported_bundle
from seewhy.runtime.graphs import Recipe
from seewhy.settings import Settings
from seewhy.store.cache import Cache

_TEXT_ONLY_ROLES = ("planner", "llm", "translator")


@dataclass(frozen=True)
class Capabilities:
    """What a model can do, so that a small one's workarounds do not bind a stronger one."""

    reliability: float = 0.7
    """The chance that its answer is right, where nothing was fitted on the model."""
    languages: frozenset[str] | None = None
    """The ISO 639-1 codes of those that it reads; None for any."""
    is_suggestible: bool = False
    """Whether it describes what a question merely takes for granted."""
    scores_answers: bool = False
    """Whether a VLM can tell how likely it is to give an answer, and so can be weighed with the answerer."""
    even_score: float = 0.35
    """The raw score from which a detector's makers keep a box. It serves where nothing was fitted on the model."""

    def reads(self, language: str) -> bool:
        return self.languages is None or language in self.languages


@dataclass(frozen=True)
class Source:
    """A model that has been found for a role, with all that loading it takes."""

    name: str
    files: Files
    identity: str
    settings: Settings
    cache: Cache
    listener: Listener
    fitted_checksum: str = ""
    is_text_only: bool = False

    def note(self, message: str) -> None:
        self.listener(Progress(message, note=True))

    def bundle(self, recipe: Recipe) -> Bundle:
        """Gives the recipe's networks, exported for the CPU or in torch on a GPU."""
        path, wanted = self.files.path, self.settings.device
        # A small model that reads a few tokens at a time gains less on a GPU than importing torch costs.
        if wanted == "cpu" or (wanted == "auto" and self.is_text_only):
            return self._exported(recipe)

        def load(device: str) -> Bundle:
            return self._exported(recipe) if device == "cpu" else TorchBundle(recipe, path, device)

        return PlacedBundle(Placed(self.name, wanted, lambda: float32_bytes(path), load, self.note))

    def _exported(self, recipe: Recipe) -> Bundle:
        return exported_bundle(
            self.settings.home / "exports",
            recipe,
            self.name,
            self.files.path,
            f"{self.files.revision}/{self.fitted_checksum}",
            lambda: self.note(f"Preparing {self.name} for this CPU (once; it may take minutes)"),
        )


@dataclass(frozen=True)
class Backend(Generic[Model]):
    role: Role[Model]
    load: Callable[[Source], Model]
    check: Callable[[Model], bool] | None = None
    """A known-answer check, which a default must pass before it is chosen."""
    defaults: dict[str, int] = field(default_factory=dict)
    """The models that it offers as the role's default, each with its rank; the lowest that can be had is taken."""
    accepts: Callable[[str, Files], bool] = lambda name, files: False
    """Whether it can load another model that the user names."""
    locate: Callable[[str], Files | None] = lambda name: None
    """Recognises a name that is neither a path nor on the hub, and gives its revision."""
    capabilities: Capabilities = Capabilities()
    exported_with: tuple[Path, ...] = ()
    """Fitted files that its recipe reads, so that the export is made again when they change."""
    export_version: int = 0
    """Raised when its recipe changes, to the same end."""
    is_large: bool = False
    """Whether it takes so much memory that the least recently used models must make room for it."""

    @property
    def fitted_checksum(self) -> str:
        return "".join(map(_checksum, self.exported_with)) + "+" * self.export_version

    @property
    def is_text_only(self) -> bool:
        return self.role.name in _TEXT_ONLY_ROLES

    def identity(self, name: str, files: Files, device: str) -> str:
        """Gives the model's key in the cache, which changes whenever its answers may."""
        return f"{self.role.name} {name} {files.revision} {self.fitted_checksum or 0} {GRAPH_VERSION} {device}"


@cache
def _checksum(path: Path) -> str:
    return str(zlib.crc32(path.read_bytes()))


def architecture(files: Files) -> str:
    """Reads the `model_type` of a transformers model. Empty for a single file, such as a checkpoint."""
    if files.path.is_file():
        return ""
    try:
        config: dict[str, Any] = json.loads((files.path / "config.json").read_text("utf-8"))
    except (OSError, ValueError):
        raise ModelError(f"{files.path} holds no readable config.json") from None
    return config.get("model_type", "")
