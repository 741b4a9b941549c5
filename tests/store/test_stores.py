import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from seewhy import InputError, Result, SeewhyError
from seewhy.store.cache import Cache
from seewhy.store.runs import RunStore, Source


def add(store, question, key="photo", size=10, group=""):
    return store.add(Result(question=question), [Source("a.jpg", key, 1, 1)], {key: lambda: os.urandom(size)}, group)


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


def test_a_big_group_loses_its_own_runs_first_now_and_later(tmp_path):
    store = RunStore(tmp_path, 1)
    singles = [add(store, "q", f"single {number}", 50_000) for number in range(5)]
    small = [add(store, "q", f"small {number}", 10_000, "small") for number in range(3)]
    big = [add(store, "q", f"big {number}", 50_000, "big") for number in range(60)]
    later = [add(store, "q", f"later {number}", 50_000) for number in range(5)]
    left = store.group_of(big[-1])
    assert 1 < len(left) < 15
    assert left == big[-len(left) :]
    assert [entry.result.run for entry in reversed(store.entries())] == [*singles, small[-1], big[-1], *later]
    assert store.group_of(small[0]) == small


def test_a_group_ages_out_like_any_run(tmp_path):
    store = RunStore(tmp_path, 1)
    for number in range(40):
        add(store, "old" if number < 9 else "new", str(number), 100_000, "group" if number < 9 else "")
    assert not store.search("old")
    assert not sqlite3.connect(store.path).execute("SELECT * FROM groups").fetchall()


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
    members = [add(store, "q", group="g") for _ in range(2)]
    assert [(entry.result.run, entry.count) for entry in store.entries()] == [(members[1], 2), (1, 1)]
    assert sqlite3.connect(store.path).execute("PRAGMA user_version").fetchone() == (1,)


def test_a_history_without_groups_is_listed_where_nothing_can_be_written(tmp_path, monkeypatch):
    def refuse(*_):
        raise sqlite3.OperationalError("attempt to write a readonly database")

    with sqlite3.connect(tmp_path / "runs.db") as database:
        database.executescript(Path(__file__).with_name("format_1.sql").read_text("utf-8"))
    monkeypatch.setattr("seewhy.store.runs.connect", refuse)
    store = RunStore(tmp_path, 10)
    assert ([entry.result.answer for entry in store.entries()], store.group_of(1)) == (["2"], [1])


def test_a_newer_history_is_left_alone(tmp_path):
    with sqlite3.connect(tmp_path / "runs.db") as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(SeewhyError, match="newer seewhy"):
        RunStore(tmp_path, 10).search()


def test_the_cache_persists_for_one_version_only(tmp_path):
    Cache(tmp_path / "cache.db", 1, "v1").get(("k",), lambda: np.arange(3))
    assert Cache(tmp_path / "cache.db", 1, "v1").get(("k",), lambda: None).tolist() == [0, 1, 2]
    assert Cache(tmp_path / "cache.db", 1, "v2").get(("k",), lambda: "fresh") == "fresh"


def test_a_cache_of_version_0_3_is_replaced(tmp_path):
    with sqlite3.connect(tmp_path / "cache.db") as database:
        database.executescript("CREATE TABLE entries (key, checksum, value); PRAGMA user_version = 1")
    Cache(tmp_path / "cache.db", 1, "v").get(("k",), lambda: "stored")
    assert Cache(tmp_path / "cache.db", 1, "v").get(("k",), lambda: "missed") == "stored"


def test_a_deleted_cache_takes_its_journal_with_it(tmp_path):
    cache = Cache(tmp_path / "cache.db", 1, "v")
    cache.get(("k",), lambda: "text")
    (tmp_path / "cache.db").unlink()
    cache.start_request(reuse=True)
    assert not list(tmp_path.glob("cache.db-*"))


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
