import os
from pathlib import Path

import pytest

from seewhy import InputError
from seewhy.media.walking import find_files


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def make(*names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).touch()


def test_every_readable_ending_is_found_in_name_order_and_the_rest_is_counted():
    make("p/z/a.HIF", "p/b/a.qoi", "p/c.ico", "p/a.psd", "p/1.xmp", "p/2.XMP", "p/LICENSE", "p/.a.jpg", "p/.git/a.jpg")
    os.mkfifo("p/pipe.jpg")
    found = find_files(["p"])
    assert found.files == ["p/a.psd", "p/c.ico", "p/b/a.qoi", "p/z/a.HIF"]
    assert found.summary() == (
        "Passed over: 4 of other kinds (2 .xmp, 1 without ending, 1 .jpg); 2 hidden (1 .jpg, 1 folder)."
    )
    assert not found.problems


def test_the_closing_line_stays_short():
    make(*(f"p/a.{number}" for number in range(100)))
    assert find_files(["p"]).summary().endswith("1 .13, 94 more).")


def test_every_named_file_is_found_whatever_its_name():
    names = ["notes.txt", ".hidden.jpg", "a.jpg", "a.nef", "@eaDir/b.jpg"]
    make(*names)
    assert find_files([*names, "-"]).files == [*names, "-"]
    with pytest.raises(InputError, match="gone: no such file"):
        find_files(["a.jpg", "gone"])


@pytest.mark.parametrize("name", ["@eaDir", "#recycle", "$RECYCLE.BIN", "$Recycle.Bin", "__MACOSX", "Previews.lrdata"])
def test_a_system_folder_is_walked_only_if_named(name):
    make(f"p/{name}/a.jpg")
    assert (find_files(["p"]).files, find_files([f"p/{name}"]).files) == ([], [f"p/{name}/a.jpg"])
    assert "1 of recycle bins" in find_files(["p"]).summary()


def test_links_are_followed_once_and_real_names_win():
    make("p/real/a.jpg", "elsewhere/b.jpg", "outside.jpg")
    links = {"alias": "real", "far": "../elsewhere", "far2": "../elsewhere", "up": "..", "0.jpg": "real/a.jpg"}
    for name, target in links.items():
        Path("p", name).symlink_to(target)
    Path("elsewhere/back").symlink_to("../p")
    found = find_files(["p"])
    assert found.files == ["p/real/a.jpg", "p/far/b.jpg"]
    assert found.summary() == "Passed over: 5 linked again (4 folders, 1 .jpg)."


def test_overlapping_paths_give_each_file_once():
    make("p/a.jpg", "p/q/b.jpg")
    assert sorted(find_files(["p", "p/q", "p/a.jpg"]).files) == ["p/a.jpg", "p/q/b.jpg"]


def test_broken_links_are_problems():
    make("p/a.jpg")
    Path("p/drive").symlink_to("unmounted")
    Path("p/self").symlink_to("self")
    found = find_files(["p"])
    assert (found.files, len(found.problems)) == (["p/a.jpg"], 2)
    assert found.problems[0].startswith("p/drive: cannot be read (a broken link")


def test_a_raw_file_gives_way_to_its_twin():
    make("p/a.NEF", "p/A.JPG", "p/b.cr3", "p/c.dng", "p/q/c.jpg")
    found = find_files(["p"])
    assert found.files == ["p/A.JPG", "p/b.cr3", "p/c.dng", "p/q/c.jpg"]
    assert found.summary() == "Passed over: 1 RAW with a twin (1 .nef)."
