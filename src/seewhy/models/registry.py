"""Settles which model fills each role, and loads it when it is first needed."""

import contextlib
import gc
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol, cast

from seewhy import plugins
from seewhy.core.errors import ModelError, ModelSettingError, as_model_error
from seewhy.core.request import Listener, Progress, ignore_progress
from seewhy.models.backend import Backend, Capabilities, Source
from seewhy.models.choices import Choices
from seewhy.models.download import Files, SilentHubError, fetch, local_files
from seewhy.models.roles import Model, Role
from seewhy.models.setbacks import Setback, Setbacks
from seewhy.runtime.failures import PassingError, is_passing
from seewhy.runtime.memory import release_freed_memory
from seewhy.settings import Settings
from seewhy.store.cache import Cache

_HOUR, _DAY = 3600, 86400
_MOST_WITH_A_LARGE_ONE = 5


@dataclass(frozen=True)
class Assigned:
    """The model that fills a role."""

    name: str
    identity: str
    capabilities: Capabilities
    is_named: bool = False
    """Whether the user chose it."""
    revision: str = ""
    calibration: list[dict[str, float]] | None = None
    """What `models calibrate` fitted for these weights."""

    @property
    def weights_name(self) -> str:
        return f"{self.name}@{self.revision}"


class Models(Protocol):
    def assigned(self, role: Role[Any], listener: Listener) -> Assigned:
        """Settles the role's model, and loads nothing once it is settled. Raises if there can be none."""

    def load(self, role: Role[Model], listener: Listener) -> Model: ...


def backends_for(role: Role[Any]) -> list[Backend[Any]]:
    """Lists the role's back ends, those of plug-ins first."""
    own_last = sorted(plugins.registered("register_backends"), key=lambda b: b.load.__module__.startswith("seewhy."))
    return [backend for backend in own_last if backend.role.name == role.name]


def roles() -> list[Role[Any]]:
    return list({backend.role.name: backend.role for backend in plugins.registered("register_backends")}.values())


def defaults_for(role: Role[Any]) -> list[str]:
    """Lists the models that may be the role's default, best first."""
    ranks = {name: rank for backend in backends_for(role) for name, rank in backend.defaults.items()}
    return sorted(ranks, key=ranks.__getitem__)


@dataclass(frozen=True)
class _Settled:
    name: str
    files: Files
    backend: Backend[Any]


class ModelRegistry:
    def __init__(self, settings: Settings, cache: Cache) -> None:
        self._settings, self._cache = settings, cache
        self._choices, self._setbacks = Choices(settings.home), Setbacks(settings.home)
        self._listener: Listener = ignore_progress
        self._settled: dict[str, _Settled] = {}
        self._loaded: dict[str, object] = {}

    def assigned(self, role: Role[Any], listener: Listener) -> Assigned:
        model = self._settle(role, listener)
        is_named, capabilities = bool(self.named_by_user(role)), model.backend.capabilities
        assigned = Assigned(model.name, self._identity(model), capabilities, is_named, model.files.revision)
        return replace(assigned, calibration=self._calibrations.get(assigned.weights_name))

    @cached_property
    def _calibrations(self) -> dict[str, Any]:
        return self._choices.read("calibrations")

    def load(self, role: Role[Model], listener: Listener) -> Model:
        model = self._settle(role, listener)
        self._listener = listener
        if role.name not in self._loaded:
            listener(Progress(f"Loading {model.name}"))
            with self._final_if_named(role):
                self._loaded[role.name] = self._load(model, listener)
        self._note_use(role)
        return cast(Model, self._loaded[role.name])

    def _note_use(self, role: Role[Any]) -> None:
        """Puts a model last among the loaded ones, and unloads the first while a large one has too much company."""
        self._loaded[role.name] = self._loaded.pop(role.name)
        while len(self._loaded) > _MOST_WITH_A_LARGE_ONE and any(
            self._settled[name].backend.is_large for name in self._loaded
        ):
            self._unload(list(self._loaded)[:1])

    def _unload(self, names: list[str]) -> None:
        for name in names:
            del self._loaded[name]
        gc.collect()
        release_freed_memory()

    def passes_check(self, role: Role[Any], listener: Listener) -> bool:
        check = self._settle(role, listener).backend.check
        return not check or check(self.load(role, listener))

    def named_by_user(self, role: Role[Any]) -> str:
        return getattr(self._settings, role.name, "")

    def choose(self, role: Role[Any], listener: Listener) -> None:
        """Takes the best default that can be downloaded and passes its check, whatever happened on earlier tries.

        The choice is recorded, unless a better model failed for a reason that may pass.
        """
        self._setbacks.forget(role.name)
        failures: list[ModelError] = []
        for name in defaults_for(role):
            try:
                self._take_if_sound(role, name, listener)
            except ModelError as error:
                # Its traceback would keep the failed model in memory while the next one loads.
                failures.append(_without_traceback(error))
                continue
            if passing := next(filter(is_passing, failures), None):
                self._setbacks.record(role.name, Setback(name, str(passing), _DAY))
                listener(Progress(f"Using {name} as the {role.name} model for now ({passing})", note=True))
            else:
                self._choices.record("roles", role.name, name)
                passed_over = f" ({failures[0]})" if failures else ""
                listener(Progress(f"Using {name} as the {role.name} model{passed_over}", note=True))
            return
        if not failures:
            raise ModelError(f"no back end offers a {role.name} model")
        # Whoever has freed memory or gone online must be able to try again at once, unless trying means waiting.
        if not any(map(is_passing, failures)) or any(isinstance(failure, SilentHubError) for failure in failures):
            self._setbacks.record(role.name, Setback(None, str(failures[-1]), _HOUR))
        raise failures[-1]

    def _take_if_sound(self, role: Role[Any], name: str, listener: Listener) -> None:
        model = self._find(role, name, listener)
        with as_model_error(f"cannot load {name}"):
            loaded = self._load(model, listener)
            if model.backend.check and not model.backend.check(loaded):
                raise ModelError(f"{name} failed its known-answer check")
        self._settled[role.name], self._loaded[role.name] = model, loaded

    @contextlib.contextmanager
    def _final_if_named(self, role: Role[Any]) -> Iterator[None]:
        """Makes the failure of a model that the user named a `ModelSettingError`, so that it is never substituted."""
        try:
            with as_model_error(f"cannot load the {role.name}"):
                yield
        except ModelError as error:
            if self.named_by_user(role):
                raise ModelSettingError(str(error)) from None
            raise

    def _settle(self, role: Role[Any], listener: Listener) -> _Settled:
        if role.name not in self._settled:
            name = self.named_by_user(role) or self._default_in_use(role)
            if name:
                with self._final_if_named(role):
                    self._settled[role.name] = self._find(role, name, listener)
            else:
                self.choose(role, listener)
        return self._settled[role.name]

    def _default_in_use(self, role: Role[Any]) -> str | None:
        """Gives the recorded choice, or else the stand-in after a recent setback. Raises if that left none."""
        if (recorded := self._choices.read("roles").get(role.name)) in defaults_for(role):
            return recorded
        setback = self._setbacks.current(role.name)
        if setback and setback.stand_in is None:
            raise ModelError(f"{setback.reason}; `seewhy models upgrade` tries again now")
        return setback.stand_in if setback and setback.stand_in in defaults_for(role) else None

    def _find(self, role: Role[Any], name: str, listener: Listener) -> _Settled:
        backends = backends_for(role)
        for backend in backends:
            if files := backend.locate(name):
                return _Settled(name, files, backend)
        if name.startswith("openai:"):
            raise ModelError(f"an endpoint cannot be the {role.name}")
        files = self._files(name, listener)
        offering = (backend for backend in backends if name in backend.defaults)
        accepting = (backend for backend in backends if backend.accepts(name, files))
        if chosen := next(offering, None) or next(accepting, None):
            return _Settled(name, files, chosen)
        raise ModelError(f"{name} cannot be the {role.name}: no back end for that role takes such a model")

    def _files(self, name: str, listener: Listener) -> Files:
        if os.path.isabs(name) and os.path.exists(name):
            return local_files(Path(name))
        known = self._choices.read("files").get(name)
        if known and all(Path(known["path"], part).exists() for part in known.get("parts", [""])):
            return Files(Path(known["path"]), known["revision"])
        files = fetch(name, listener, known and known["revision"])
        if not files.may_be_partial:
            self._record_files(name, files)
        return files

    def _record_files(self, name: str, files: Files) -> None:
        parts = sorted(part.name for part in files.path.glob("*")) or [""]
        self._choices.record("files", name, {"path": str(files.path), "revision": files.revision, "parts": parts})

    def _identity(self, model: _Settled) -> str:
        return model.backend.identity(model.name, model.files, self._settings.device)

    def _load(self, model: _Settled, listener: Listener) -> object:
        self._listener = listener
        if model.backend.is_large:  # Its first run holds its weights twice.
            self._unload(list(self._loaded))
        source = Source(
            model.name,
            model.files,
            self._identity(model),
            self._settings,
            self._cache,
            lambda progress: self._listener(progress),  # A model outlives the request that loaded it.
            model.backend.fitted_checksum,
            model.backend.is_text_only,
        )
        if not model.files.may_be_partial:
            return model.backend.load(source)
        try:
            with as_model_error(f"cannot load {model.name}"):
                loaded = model.backend.load(source)
        except ModelError as error:
            raise PassingError(f"{error}; the hub cannot be asked whether its cached files are whole") from None
        self._record_files(model.name, model.files)
        return loaded


def _without_traceback(error: ModelError) -> ModelError:
    is_kept = isinstance(error, PassingError) or not is_passing(error)
    return (type(error) if is_kept else PassingError)(str(error))
