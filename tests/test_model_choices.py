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
def world(tmp_path, monkeypatch):
    """Two defaults. `faults` maps a stage and a model to its error, and each `start` is a new process's registry."""
    settings = Settings.load()
    world = SimpleNamespace(faults={}, fetched=[], from_cache=False, choices=Choices(settings.home))

    def passed(stage, name, value):
        if fault := world.faults.get((stage, name)):
            raise fault
        return value

    def fetch(name, *_):
        world.fetched.append(name)
        return passed("fetch", name, Files(tmp_path, "1", world.from_cache))

    backend = Backend(
        ROLE,
        lambda source: passed("load", source.name, source),
        lambda source: passed("check", source.name, True),
        defaults={"best": 1, "next": 2},
    )
    monkeypatch.setattr(registry, "fetch", fetch)
    monkeypatch.setattr(registry, "backends_for", lambda role: [backend])
    world.registry = lambda: registry.ModelRegistry(settings, None)
    world.start = lambda: world.registry().assigned(ROLE, ignore_progress).name
    return world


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
def test_a_passing_failure_is_neither_recorded_nor_met_on_every_start(world, monkeypatch, stage, fault):
    world.faults[stage, "best"] = fault
    assert world.start() == "next"
    assert world.choices.read("roles") == {}
    world.faults.clear()
    world.fetched.clear()
    assert (world.start(), world.fetched) == ("next", [])
    let_pass(monkeypatch, hours=25)
    assert (world.start(), world.choices.read("roles")) == ("best", {"seer": "best"})


def test_a_lasting_failure_is_recorded(world):
    world.faults["fetch", "best"] = ModelError("HTTP 404")
    assert (world.start(), world.choices.read("roles")) == ("next", {"seer": "next"})


def test_a_full_disk_settles_nothing(world):
    world.faults["fetch", "best"] = StorageError("full")
    with pytest.raises(StorageError):
        world.start()
    world.faults.clear()
    assert world.start() == "best"


@pytest.mark.parametrize("fault", [SilentHubError("timed out"), ModelError("HTTP 404")])
def test_a_role_with_no_model_does_not_ask_the_hub_on_every_start(world, fault):
    world.faults = {("fetch", "best"): fault, ("fetch", "next"): fault}
    for message in (str(fault), f"{fault}; `seewhy models upgrade`"):
        with pytest.raises(ModelError, match=message):
            world.start()
    assert (world.fetched, world.choices.read("roles")) == (["best", "next"], {})
    world.faults.clear()
    world.registry().choose(ROLE, ignore_progress)
    assert world.start() == "best"


def test_going_online_helps_at_once_where_finding_out_takes_no_time(world):
    world.faults = {("fetch", name): UnreachableError("no such host") for name in ("best", "next")}
    with pytest.raises(UnreachableError):
        world.start()
    world.faults.clear()
    assert world.start() == "best"


def test_files_that_the_hub_did_not_confirm_are_recorded_only_if_they_load(world):
    world.from_cache, world.faults["load", "best"] = True, OSError("no tokenizer.json")
    assert world.start() == "next"
    assert (world.choices.read("roles"), list(world.choices.read("files"))) == ({}, ["next"])


def test_a_loaded_model_speaks_to_the_present_request(world):
    models, first, second = world.registry(), [], []
    models.load(ROLE, first.append)
    models.load(ROLE, second.append).note("moved")
    assert [progress.message for progress in second] == ["moved"]
