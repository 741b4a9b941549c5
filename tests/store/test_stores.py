import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from seewhy import InputError, Result, SeewhyError
from seewhy.store.cache import Cache
from seewhy.store.runs import RunStore, Source


def add(store, question, key="photo", size=10):
    return store.add(Result(question=question), [Source("a.jpg", key, 1, 1)], {key: lambda: os.urandom(size)})


def test_runs_are_private_searchable_and_deletable(tmp_path):
    store = RunStore(tmp_path / "home", 10)
    first, second = add(store, "100% Dogs?"), add(store, "Cats?")
    assert (store.path.stat().st_mode | store.path.parent.stat().st_mode) & 0o077 == 0
    assert [run.result.run for run in store.search("% dog")] == [first]
    assert store.get().result.run == second
    store.delete([second])
    assert store.picture("photo")
    store.delete(None)
    assert store.picture("photo") is None
    assert add(store, "Birds?") > second
    with pytest.raises(InputError, match="no run 1"):
        store.get(first)


def test_the_oldest_runs_go_when_the_history_is_full(tmp_path):
    store = RunStore(tmp_path, 1)
    last = [add(store, "q", str(number), 100_000) for number in range(40)][-1]
    assert 5 <= len(store.search(limit=99)) <= 10
    assert store.get().result.run == last


def test_concurrent_writers_lose_nothing(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        runs = list(pool.map(lambda number: add(RunStore(tmp_path, 10), str(number)), range(40)))
    assert sorted(runs) == list(range(1, 41))


def test_a_history_in_format_1_opens_whole(tmp_path):
    with sqlite3.connect(tmp_path / "runs.db") as database:
        database.executescript(Path(__file__).with_name("format_1.sql").read_text("utf-8"))
    store = RunStore(tmp_path, 10)
    run = store.get(1)
    assert (run.result.answer, run.result.steps[0]["operation"], run.sources[0].width) == ("2", "find", 200)
    assert store.picture(run.sources[0].digest)
    assert store.correction_for("How many dogs?", "ask", 1)


def test_a_newer_history_is_left_alone(tmp_path):
    with sqlite3.connect(tmp_path / "runs.db") as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(SeewhyError, match="newer seewhy"):
        RunStore(tmp_path, 10).search()


def test_the_cache_persists_for_one_version_only(tmp_path):
    Cache(tmp_path / "cache.db", 1, "v1").get(("k",), lambda: np.arange(3))
    assert Cache(tmp_path / "cache.db", 1, "v1").get(("k",), lambda: None).tolist() == [0, 1, 2]
    assert Cache(tmp_path / "cache.db", 1, "v2").get(("k",), lambda: "fresh") == "fresh"


def test_the_cache_is_bounded(tmp_path):
    cache = Cache(tmp_path / "cache.db", 1, "v")
    for number in range(300):
        cache.get((number,), lambda: np.zeros(2000))
    cache.close()
    assert (tmp_path / "cache.db").stat().st_size < 1.2e6


@pytest.mark.parametrize(
    "damage", [lambda data: b"junk" * 999, lambda data: data.replace(b"right", b"wrong")], ids=["file", "value"]
)
def test_a_damaged_cache_only_misses(tmp_path, damage):
    path = tmp_path / "cache.db"
    cache = Cache(path, 1, "v")
    cache.get(("k",), lambda: "right")
    cache.close()
    path.write_bytes(damage(path.read_bytes()))
    assert Cache(path, 1, "v").get(("k",), lambda: "again") == "again"
    assert Cache(path, 1, "v").get(("k",), lambda: "missed") == "again"
