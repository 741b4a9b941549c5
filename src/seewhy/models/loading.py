"""Gives each role's model the adapter that suits its files."""

import json
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from seewhy import fitted
from seewhy.core.errors import ModelError
from seewhy.core.request import Listener, Progress
from seewhy.models.catalog import ROLES
from seewhy.models.download import Files
from seewhy.perception import protocols
from seewhy.perception.adapters import depth, detectors, endpoint, local, ocr, siglip, smol
from seewhy.planning.plan import Planner
from seewhy.runtime.bundle import Bundle, TorchBundle, choose_device
from seewhy.runtime.exports import GRAPH_VERSION, exported_bundle
from seewhy.settings import Settings
from seewhy.store.cache import Cache

_FITTED_FILES = {"planner": "planner.safetensors", "depth": "depth_head.json"}


@cache
def _fitted_checksum(role: str) -> int:
    return zlib.crc32((fitted.FOLDER / _FITTED_FILES[role]).read_bytes()) if role in _FITTED_FILES else 0


@dataclass(frozen=True)
class Source:
    """A model that has been found for a role, with all that loading it takes."""

    role: str
    name: str
    files: Files
    settings: Settings
    cache: Cache
    listener: Listener

    @property
    def identity(self) -> str:
        return (
            f"{self.role} {self.name} {self.files.revision} {_fitted_checksum(self.role)} "
            f"{GRAPH_VERSION} {self.settings.device}"
        )

    @property
    def is_listed(self) -> bool:
        """Whether it is one of the role's own candidates, for which seewhy may have weights or a faster runtime."""
        return self.name in ROLES[self.role].candidates

    def architecture(self) -> str:
        if self.files.path.suffix == ".pt":
            return "yolo"
        try:
            return json.loads((self.files.path / "config.json").read_text("utf-8")).get("model_type", "")
        except (OSError, ValueError):
            raise ModelError(f"{self.files.path} holds no readable config.json") from None

    def bundle(self, recipe: str, adapter_checksum: int | str = "") -> Bundle:
        device = choose_device(self.settings.device)
        if device != "cpu":
            return TorchBundle(recipe, self.files.path, device)
        notice = Progress(f"Preparing {self.name} for this CPU (once; up to a minute)", note=True)
        return exported_bundle(
            self.settings.home / "exports",
            recipe,
            self.name,
            self.files.path,
            f"{self.files.revision}/{adapter_checksum}",
            lambda: self.listener(notice),
        )


def _planner(source: Source) -> Planner:
    from seewhy.planning.bundled import BundledPlanner

    return BundledPlanner(source.bundle("planner", _fitted_checksum("planner")), source.files.path)


def _detector(source: Source) -> protocols.Detector:
    architecture = source.architecture()
    if architecture == "owlv2":
        raise ModelError(f"{source.name} has no fixed classes; name it as the finder (SEEWHY_FINDER) instead")
    return detectors.FixedClassDetector(source.bundle("yolo" if architecture == "yolo" else "detector"))


def _finder(source: Source) -> protocols.Finder:
    return detectors.Owlv2Finder(source.bundle("owlv2"))


def _matcher(source: Source) -> protocols.Matcher:
    return siglip.SiglipMatcher(source.bundle("siglip"), source.files.path)


def _depth(source: Source) -> protocols.DepthEstimator:
    if source.architecture() == "dinov2" and source.is_listed:
        return depth.Dinov2Depth(source.bundle("dinov2"))
    return depth.TransformersDepth(source.bundle("depth"))


def _text(source: Source) -> protocols.TextReader:
    return ocr.RapidReader()


def _vlm(source: Source) -> protocols.VisionLanguageModel:
    if source.is_listed:
        return smol.SmolVlm(source.bundle("smolvlm"), source.files.path, source.cache, source.identity)
    return _any_chat_model(source, sees=True)


def _llm(source: Source) -> protocols.LanguageModel:
    if source.settings.llm:
        return _any_chat_model(source, sees=False)
    return smol.SmolLm(source.bundle("base_language_model"), source.files.path)


def _any_chat_model(source: Source, *, sees: bool) -> endpoint.Endpoint | local.TransformersModel:
    if source.name.startswith(endpoint.PREFIX):
        return endpoint.Endpoint(source.name)
    source.architecture()  # Names a folder that holds no model before transformers spends seconds on importing.
    return local.TransformersModel(source.files.path, source.name, choose_device(source.settings.device), sees=sees)


_LOADERS: dict[str, Callable[[Source], object]] = {
    "planner": _planner,
    "detector": _detector,
    "finder": _finder,
    "matcher": _matcher,
    "depth": _depth,
    "text": _text,
    "vlm": _vlm,
    "llm": _llm,
}


def load(source: Source) -> object:
    if source.name.startswith(endpoint.PREFIX) and source.role not in ("llm", "vlm"):
        raise ModelError(f"an endpoint cannot be the {source.role}")
    return _LOADERS[source.role](source)
