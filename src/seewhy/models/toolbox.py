"""Settles which model fills each role, and loads it when it is first needed."""

import json
import os
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from seewhy import fitted
from seewhy.errors import ModelError, ModelSettingError, as_model_error
from seewhy.models.catalog import ROLES, TEXT_READER
from seewhy.models.checks import KNOWN_ANSWERS
from seewhy.models.choices import Choices
from seewhy.models.download import Files, UnreachableError, fetch, local_files
from seewhy.perception.adapters import depth, detectors, endpoint, local, ocr, siglip, smol
from seewhy.records import Listener, Progress, ignore_progress
from seewhy.runtime.bundle import Bundle, TorchBundle, choose_device
from seewhy.runtime.exports import GRAPH_VERSION, exported_bundle
from seewhy.settings import Settings
from seewhy.store.cache import Cache

_FITTED_FILES = {"planner": "planner.safetensors", "depth": "depth_head.json"}


@cache
def _fitted_checksum(role: str) -> int:
    return zlib.crc32((fitted.FOLDER / _FITTED_FILES[role]).read_bytes()) if role in _FITTED_FILES else 0


@dataclass
class _Model:
    name: str
    files: Files
    loaded: Any = None


class ModelToolbox:
    def __init__(self, settings: Settings, cache: Cache) -> None:
        self._settings, self._cache = settings, cache
        self._choices = Choices(settings.home)
        self._models: dict[str, _Model | None] = {}
        self.listener: Listener = ignore_progress

    def name(self, role: str) -> str | None:
        model = self._settled(role)
        return model.name if model else None

    def identity(self, role: str) -> str:
        model = self._settled(role)
        assert model
        return self._identity(role, model)

    def _identity(self, role: str, model: _Model) -> str:
        return (
            f"{role} {model.name} {model.files.revision} {_fitted_checksum(role)} "
            f"{GRAPH_VERSION} {self._settings.device}"
        )

    def load(self, role: str) -> Any:
        model = self._settled(role)
        assert model
        if model.loaded is None:
            self.listener(Progress(f"Loading {model.name}"))
            model.loaded = self._guarded(role, lambda: self._adapter(role, model))
        return model.loaded

    def named_by_user(self, role: str) -> str:
        return getattr(self._settings, role, "")

    def _guarded(self, role: str, action: Callable[[], Any]) -> Any:
        """A model that the user named is never substituted, so its failure is final."""
        try:
            with as_model_error(f"cannot load the {role}"):
                return action()
        except ModelError as error:
            if self.named_by_user(role):
                raise ModelSettingError(str(error)) from None
            raise

    def _settled(self, role: str) -> _Model | None:
        if role not in self._models:
            recorded = self._choices.read("roles")
            if name := self.named_by_user(role) or recorded.get(role):
                self._models[role] = self._guarded(role, lambda: _Model(name, self._files(name)))
            elif role in recorded:
                self._models[role] = None
            else:
                self.choose(role)
        return self._models[role]

    def choose(self, role: str) -> None:
        """Takes the best candidate that can be downloaded and passes its check, and records it."""
        failures: list[ModelError] = []
        chosen = None
        for name in ROLES[role].candidates:
            try:
                candidate = _Model(name, self._files(name))
                with as_model_error(f"cannot load {name}"):
                    candidate.loaded = self._adapter(role, candidate)
                    if not KNOWN_ANSWERS[role](candidate.loaded):
                        raise ModelError(f"{name} failed its known-answer check")
            except ModelSettingError:
                raise
            except ModelError as error:
                failures.append(error)
            else:
                chosen = candidate
                break
        if not chosen and not ROLES[role].without:
            raise failures[-1]
        self._models[role] = chosen
        # With no network and nothing on disk, nothing has been learnt about the role.
        if chosen or not isinstance(failures[-1], UnreachableError):
            self._choices.record("roles", role, chosen and chosen.name)
        passed_over = f" ({failures[0]})" if failures else ""
        self.listener(
            Progress(
                f"Using {chosen.name if chosen else ROLES[role].without} as the {role} model{passed_over}", note=True
            )
        )

    def _files(self, name: str) -> Files:
        if name == TEXT_READER:
            from importlib.metadata import version

            return Files(Path(), version("rapidocr"))
        if name.startswith(endpoint.PREFIX):
            return Files(Path(), str(zlib.crc32(os.environ.get("OPENAI_BASE_URL", "").encode())))
        if os.path.isabs(name) and os.path.exists(name):
            return local_files(Path(name))
        known = self._choices.read("files").get(name)
        if known and all(Path(known["path"], part).exists() for part in known.get("parts", [""])):
            return Files(Path(known["path"]), known["revision"])
        files = fetch(name, self.listener, known and known["revision"])
        parts = sorted(part.name for part in files.path.glob("*")) or [""]
        self._choices.record("files", name, {"path": str(files.path), "revision": files.revision, "parts": parts})
        return files

    def _bundle(self, recipe: str, model: _Model) -> Bundle:
        device = choose_device(self._settings.device)
        if device != "cpu":
            return TorchBundle(recipe, model.files.path, device)
        revision = f"{model.files.revision}/{_fitted_checksum('planner') if recipe == 'planner' else ''}"
        notice = Progress(f"Preparing {model.name} for this CPU (once; up to a minute)", note=True)
        return exported_bundle(
            self._settings.home / "exports",
            recipe,
            model.name,
            model.files.path,
            revision,
            lambda: self.listener(notice),
        )

    def _adapter(self, role: str, model: _Model) -> Any:
        source = model.files.path
        if model.name.startswith(endpoint.PREFIX):
            if role not in ("llm", "vlm"):
                raise ModelError(f"an endpoint cannot be the {role}")
            return endpoint.Endpoint(model.name)
        match role, _model_type(source) if role != "text" else "":
            case "text", _:
                return ocr.RapidReader()
            case "planner", _:
                from seewhy.planning.bundled import BundledPlanner

                return BundledPlanner(self._bundle("planner", model), source)
            case "detector", "owlv2":
                raise ModelError(f"{model.name} has no fixed classes; name it as the finder (SEEWHY_FINDER) instead")
            case "detector", kind:
                return detectors.FixedClassDetector(self._bundle("yolo" if kind == "yolo" else "detector", model))
            case "finder", _:
                return detectors.Owlv2Finder(self._bundle("owlv2", model))
            case "matcher", _:
                return siglip.SiglipMatcher(self._bundle("siglip", model), source)
            case "depth", "dinov2" if model.name in ROLES["depth"].candidates:
                return depth.Dinov2Depth(self._bundle("dinov2", model))
            case "depth", _:
                return depth.TransformersDepth(self._bundle("depth", model))
            case "vlm", _ if model.name in ROLES["vlm"].candidates:
                return smol.SmolVlm(self._bundle("smolvlm", model), source, self._cache, self._identity(role, model))
            case "llm", _ if not self.named_by_user("llm"):
                return smol.SmolLm(self._bundle("base_language_model", model), source)
        return local.TransformersModel(source, model.name, choose_device(self._settings.device), sees=role == "vlm")


def _model_type(source: Path) -> str:
    if source.suffix == ".pt":
        return "yolo"
    try:
        return json.loads((source / "config.json").read_text("utf-8")).get("model_type", "")
    except (OSError, ValueError):
        raise ModelError(f"{source} holds no readable config.json") from None
