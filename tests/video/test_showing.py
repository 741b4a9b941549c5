import shutil

import pytest
from PIL import Image

from seewhy.core.errors import InputError
from seewhy.media.images import open_picture
from seewhy.reports import saving, timeline, trace
from seewhy.reports.marks import marked
from seewhy.reports.pages import write_run_page
from seewhy.reports.photos import page_of, rerun_request, stored_frames, stored_photos

DOG = 'video.when(lambda f: f.exists("dog"))'


def test_the_timeline_has_the_stretches_and_the_trace_says_how_a_count_was_taken(on, visits):
    (bar, title), _ = timeline.as_text(on(visits, f"len({DOG})"), 20)
    assert ([place for place, cell in enumerate(bar) if cell == "█"], title[:6]) == (
        [3, 4, 5, 6, 7, 8, 14],
        "line 4",
    )
    counted = on(visits, 'count("cat")')
    assert "the most in one frame" in trace.step_notes(counted.steps[0])
    assert [mark.label for mark in marked(counted).marks] == ["1", "2"]
    assert trace.headline(on(visits, 'video.when(lambda f: f.exists("cat")).first()')) == "6 s"


def test_the_page_shows_the_deciding_frames_after_the_file_has_gone(on, engine, visits, tmp_path):
    result = on(shutil.copy(visits, tmp_path / "a.mp4").as_posix(), f"len({DOG})")
    (tmp_path / "a.mp4").unlink()
    run = engine.runs.get()
    photos, frames = stored_photos(engine.runs, run.sources, page_of(run.result)), stored_frames(engine.runs, run)
    write_run_page(tmp_path / "run.html", run.result, photos, frames)
    page = (tmp_path / "run.html").read_text()
    assert [photo.time for photo in frames] == result.details["video"]["frames"]
    assert (page.count("<figure"), page.count('<b style="left')) == (2, 2)
    with pytest.raises(InputError, match="only a few of its frames"):
        rerun_request(engine.runs, run, result.program, print)


def test_save_writes_the_frame_or_a_clip_in_which_a_track_s_box_moves(on, engine, visits, tmp_path):
    result = on(visits, 'video.tracks("dog").pick("first").direction()')
    photos = stored_photos(engine.runs, engine.runs.get().sources, page_of(result))
    for name in ("a.png", "a.mp4"):
        saving.save(tmp_path / name, result, photos)
    assert Image.open(tmp_path / "a.png").width >= 480
    assert open_picture(tmp_path / "a.mp4").video.duration == pytest.approx(7.3, abs=1)
    [(number, box)] = timeline.boxes_at(result, 5.5)
    assert (number, box[0]) == (1, pytest.approx(64, abs=3))
