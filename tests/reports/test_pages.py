import shutil
from pathlib import Path

import pytest
from fakes import program
from playwright.sync_api import expect, sync_playwright

from seewhy import Request
from seewhy.reports.pages import Card, write_gallery, write_run_page
from seewhy.reports.photos import stored_photos
from seewhy.reports.trace import printable

HOSTILE = "</title><img src=x onerror=\"document.title='hacked'\"> [bold]{{ 7*7 }}"


@pytest.fixture(scope="module")
def page():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium).new_page(viewport={"width": 380, "height": 700})


@pytest.fixture
def result(engine, photo):
    source = program(
        "dogs = scene.find('dog')", "cup = scene.the('cup')", "return cup.compute_depth() and '<b>bold</b>'"
    )
    return engine.perform(Request(HOSTILE, [photo], program=source))


def test_choosing_a_line_shows_its_evidence_and_text_stays_text(page, engine, result, tmp_path):
    write_run_page(tmp_path / "run.html", result, stored_photos(engine.runs, engine.runs.get().sources))
    page.goto((tmp_path / "run.html").as_uri())
    assert (page.inner_text("h1"), page.inner_text(".answer")) == (HOSTILE, "<b>bold</b>")
    assert page.locator(".box:visible").count() == 3
    page.click(".line[data-line='4']")
    assert page.locator(".box:visible").all_inner_texts() == ["cup 1.00"]
    assert page.locator("img.depth").count() == 1
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_a_gallery_of_a_thousand_filters(page, result, tmp_path):
    write_gallery(tmp_path / "all.html", "all", (Card(result, "", "x", number % 10 > 0) for number in range(1000)))
    page.goto((tmp_path / "all.html").as_uri())
    assert page.inner_text("output") == "1000 of 1000"
    page.check("[value=wrong]")
    assert page.inner_text("output") == "100 of 1000"
    assert (tmp_path / "all.html").read_text("utf-8").count("data:image") == 1
    last = page.locator("article:visible").last
    last.scroll_into_view_if_needed()
    expect(last.locator("img")).to_have_js_property("naturalWidth", 200)
    assert (last.locator(".name").inner_text(), last.locator(".box").count()) == (result.images[0], 3)


def test_a_run_stays_viewable_when_its_photo_changes_or_moves(engine, result, photo):
    sources = engine.runs.get(result.run).sources
    assert not stored_photos(engine.runs, sources)[0].note
    Path(photo).write_bytes(b"other")
    assert "has changed" in stored_photos(engine.runs, sources)[0].note
    Path(photo).unlink()
    [shown] = stored_photos(engine.runs, sources)
    assert ("has moved" in shown.note, shown.pixels.size) == (True, (200, 100))


def test_control_characters_cannot_reach_a_terminal():
    assert printable("a\x1b[2J\r\u202eé") == "a\\x1b[2J\\r\\u202eé"
