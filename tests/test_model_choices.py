"""Which failures settle a role's model for good, and which only for a while."""

import time
from types import SimpleNamespace

import pytest

from seewhy.core.errors import ModelError, StorageError
from seewhy.core.request import ignore_progress
from seewhy.models import registry
from seewhy.models.backend import Backend
from seewhy.models.choices import Choices
from seewhy.models.download import Files, SilentHubError, UnreachableError
from seewhy.models.roles import Role
from seewhy.runtime.failures import PassingError
from seewhy.settings import Settings

ROLE = Role("seer", "sees")


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """Two defaults. `faults` maps a stage and a model to its error, and each `start` is a new process's registry."""
    settings = Settings.load()
    hub = SimpleNamespace(faults={}, fetched=[], from_cache=False, choices=Choices(settings.home))

    def passed(stage, name, value):
        if fault := hub.faults.get((stage, name)):
            raise fault
        return value

    def fetch(name, *_):
        hub.fetched.append(name)
        return passed("fetch", name, Files(tmp_path, "1", hub.from_cache))

    backend = Backend(
        ROLE,
        lambda source: passed("load", source.name, source),
        lambda source: passed("check", source.name, True),
        defaults={"best": 1, "next": 2},
    )
    monkeypatch.setattr(registry, "fetch", fetch)
    monkeypatch.setattr(registry, "backends_for", lambda role: [backend])
    hub.registry = lambda: registry.ModelRegistry(settings, None)
    hub.start = lambda: hub.registry().assigned(ROLE, ignore_progress).name
    return hub


def let_pass(monkeypatch, hours):
    later = time.time() + hours * 3600
    monkeypatch.setattr(time, "time", lambda: later)


@pytest.mark.parametrize(
    ("stage", "fault"),
    [
        ("fetch", UnreachableError("offline")),
        ("load", PassingError("killed")),
        ("load", MemoryError()),
        ("load", OSError(28, "No space left on device")),
        ("check", RuntimeError("Failed to allocate 9 bytes of memory")),
    ],
)
def test_a_passing_failure_is_neither_recorded_nor_met_on_every_start(hub, monkeypatch, stage, fault):
    hub.faults[stage, "best"] = fault
    assert hub.start() == "next"
    assert hub.choices.read("roles") == {}
    hub.faults.clear()
    hub.fetched.clear()
    assert (hub.start(), hub.fetched) == ("next", [])
    let_pass(monkeypatch, hours=25)
    assert (hub.start(), hub.choices.read("roles")) == ("best", {"seer": "best"})


def test_a_lasting_failure_is_recorded(hub):
    hub.faults["fetch", "best"] = ModelError("HTTP 404")
    assert (hub.start(), hub.choices.read("roles")) == ("next", {"seer": "next"})


def test_a_full_disk_settles_nothing(hub):
    hub.faults["fetch", "best"] = StorageError("full")
    with pytest.raises(StorageError):
        hub.start()
    hub.faults.clear()
    assert hub.start() == "best"


@pytest.mark.parametrize("fault", [SilentHubError("timed out"), ModelError("HTTP 404")])
def test_a_role_with_no_model_does_not_ask_the_hub_on_every_start(hub, fault):
    hub.faults = {("fetch", "best"): fault, ("fetch", "next"): fault}
    for message in (str(fault), f"{fault}; `seewhy models upgrade`"):
        with pytest.raises(ModelError, match=message):
            hub.start()
    assert (hub.fetched, hub.choices.read("roles")) == (["best", "next"], {})
    hub.faults.clear()
    hub.registry().choose(ROLE, ignore_progress)
    assert hub.start() == "best"


def test_going_online_helps_at_once_where_finding_out_takes_no_time(hub):
    hub.faults = {("fetch", name): UnreachableError("no such host") for name in ("best", "next")}
    with pytest.raises(UnreachableError):
        hub.start()
    hub.faults.clear()
    assert hub.start() == "best"


def test_files_that_the_hub_did_not_confirm_are_recorded_only_if_they_load(hub):
    hub.from_cache, hub.faults["load", "best"] = True, OSError("no tokenizer.json")
    assert hub.start() == "next"
    assert (hub.choices.read("roles"), list(hub.choices.read("files"))) == ({}, ["next"])


def test_a_loaded_model_speaks_to_the_present_request(hub):
    models, first, second = hub.registry(), [], []
    models.load(ROLE, first.append)
    models.load(ROLE, second.append).note("moved")
    assert [progress.message for progress in second] == ["moved"]


@pytest.mark.parametrize(("is_large", "loads"), [(False, 6), (True, 8)])
def test_the_least_recently_used_model_makes_room_for_a_large_one(tmp_path, monkeypatch, is_large, loads):
    loaded, roles = [], [Role(f"role {number}", "") for number in range(6)]
    backends = {
        role: Backend(role, loaded.append, defaults={"model": 1}, is_large=is_large and role is roles[-1])
        for role in roles
    }
    monkeypatch.setattr(registry, "fetch", lambda *_: Files(tmp_path, "1"))
    monkeypatch.setattr(registry, "backends_for", lambda role: [backends[role]])
    models = registry.ModelRegistry(Settings.load(), None)
    for role in (roles[0], roles[5], *roles[:4], roles[5], roles[4], roles[1], roles[0]):
        models.load(role, ignore_progress)
    assert len(loaded) == loads
