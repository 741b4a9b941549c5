"""Settles which model fills each role, and loads it when it is first needed."""

import os
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar, cast

from seewhy.core.errors import ModelError, ModelSettingError, as_model_error
from seewhy.core.request import Listener, Progress, ignore_progress
from seewhy.models.catalog import ROLES, TEXT_READER
from seewhy.models.checks import KNOWN_ANSWERS
from seewhy.models.choices import Choices
from seewhy.models.download import Files, UnreachableError, fetch, local_files
from seewhy.models.loading import Source, load
from seewhy.perception.adapters import endpoint
from seewhy.perception.protocols import Role
from seewhy.settings import Settings
from seewhy.store.cache import Cache

T = TypeVar("T")


class ModelToolbox:
    def __init__(self, settings: Settings, cache: Cache) -> None:
        self._settings, self._cache = settings, cache
        self._choices = Choices(settings.home)
        self._sources: dict[str, Source | None] = {}
        self._loaded: dict[str, object] = {}
        self.listener: Listener = ignore_progress

    def name(self, role: str) -> str | None:
        source = self._settled(role)
        return source.name if source else None

    def identity(self, role: str) -> str:
        source = self._settled(role)
        assert source
        return source.identity

    def load(self, role: Role[T]) -> T:
        source = self._settled(role)
        assert source
        if role not in self._loaded:
            self.listener(Progress(f"Loading {source.name}"))
            self._loaded[role] = self._guarded(role, lambda: load(source))
        return cast(T, self._loaded[role])

    def named_by_user(self, role: str) -> str:
        return getattr(self._settings, role, "")

    def _guarded(self, role: str, action: Callable[[], T]) -> T:
        """A model that the user named is never substituted, so its failure is final."""
        try:
            with as_model_error(f"cannot load the {role}"):
                return action()
        except ModelError as error:
            if self.named_by_user(role):
                raise ModelSettingError(str(error)) from None
            raise

    def _settled(self, role: str) -> Source | None:
        if role not in self._sources:
            recorded = self._choices.read("roles")
            if name := self.named_by_user(role) or recorded.get(role):
                self._sources[role] = self._guarded(role, lambda: self._source(role, name))
            elif role in recorded:
                self._sources[role] = None
            else:
                self.choose(role)
        return self._sources[role]

    def choose(self, role: str) -> None:
        """Takes the best candidate that can be downloaded and passes its check, and records it."""
        failures: list[ModelError] = []
        chosen = None
        for name in ROLES[role].candidates:
            try:
                candidate = self._source(role, name)
                with as_model_error(f"cannot load {name}"):
                    model = load(candidate)
                    if not KNOWN_ANSWERS[role](model):
                        raise ModelError(f"{name} failed its known-answer check")
            except ModelSettingError:
                raise
            except ModelError as error:
                failures.append(error)
            else:
                chosen, self._loaded[role] = candidate, model
                break
        if not chosen and not ROLES[role].without:
            raise failures[-1]
        self._sources[role] = chosen
        # With no network and nothing on disk, nothing has been learnt about the role.
        if chosen or not isinstance(failures[-1], UnreachableError):
            self._choices.record("roles", role, chosen and chosen.name)
        passed_over = f" ({failures[0]})" if failures else ""
        self.listener(
            Progress(
                f"Using {chosen.name if chosen else ROLES[role].without} as the {role} model{passed_over}", note=True
            )
        )

    def _source(self, role: str, name: str) -> Source:
        # The listener changes with each request, and a model may load long after it was settled.
        return Source(role, name, self._files(name), self._settings, self._cache, lambda event: self.listener(event))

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
