import av
import drawn_clips
import numpy as np
import pytest
from drawn_clips import SIZE, frame

from seewhy.core.errors import InputError
from seewhy.media import hdr, video
from seewhy.media.frames import FrameReader, frame_at
from seewhy.media.images import decode, open_picture


def dog_at(image):
    return round(float(drawn_clips.detect(image).shares_xyxy[0, 0]) * SIZE[0] / 2) * 2


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [("a.mp4", "libx264", {}), ("a.mov", "mpeg4", {}), ("a.webm", "libvpx-vp9", {"live": "1"}), ("a.avi", "mpeg4", {})],
)
def test_any_frame_can_be_read_in_any_order(tmp_path, name, codec, options):
    path = drawn_clips.clip(tmp_path / name, 8, lambda time: [("dog", 20 * time, 20)], codec, **options)
    opened = open_picture(path).video
    assert (opened.duration, opened.shortfall) == (pytest.approx(8, abs=0.07), "")
    reader, ticks = FrameReader(opened), [60, 3, 79, 24, 25, 26, 0, 50]
    assert [dog_at(reader.image(tick)) for tick in ticks] == [2 * tick for tick in ticks]


def test_a_frame_shows_until_the_next_however_far_that_is(tmp_path):
    timed = [(time, frame(("dog", x, 20))) for time, x in ((0, 0), (0.1, 40), (7, 80), (7.2, 120))]
    opened = open_picture(drawn_clips.write(tmp_path / "a.mp4", timed)).video
    assert [dog_at(frame_at(opened, time)) for time in (0, 0.1, 6.9, 7.1, 7.2)] == [0, 40, 40, 80, 120]


@pytest.mark.parametrize("ending", ["gif", "webp", "png", "avif"])
def test_an_animation_is_a_video_and_one_frame_is_a_photo(tmp_path, ending):
    path = tmp_path / f"a.{ending}"
    frame(("dog", 0, 20)).save(path, append_images=[frame(("dog", 100, 20))], duration=500)
    opened = open_picture(path).video
    assert ([dog_at(frame_at(opened, time)) for time in (0.4, 0.5)], opened.shortfall) == ([0, 100], "")
    frame().save(path)
    assert open_picture(path).video is None


def test_a_phone_s_rotation_is_applied(tmp_path):
    with av.open(str(tmp_path / "a.mp4"), "w") as container:
        stream = container.add_stream("libx264", 10)
        stream.codec_context.width, stream.codec_context.height = SIZE
        stream.set_display_rotation(-90)
        container.mux([*stream.encode(av.VideoFrame.from_image(frame(("dog", 0, 0)))), *stream.encode()])
    picture = open_picture(tmp_path / "a.mp4")
    assert (picture.width, picture.height) == picture.pixels.size == SIZE[::-1]
    assert drawn_clips.detect(picture.pixels).shares_xyxy[0, [1, 2]] == pytest.approx([0, 1], abs=0.02)


@pytest.mark.parametrize(("transfer", "white"), [(16, 0.58), (18, 0.75)])
def test_hdr_s_white_is_light_and_its_highlights_stay_apart(transfer, white):
    greys = (np.array([0, white / 2, white, 0.9])[None, :, None].repeat(3, 2) * 65535).astype(np.uint16)
    black, grey, paper, lamp = hdr.tone_mapped(greys, transfer)[0, :, 1]
    assert black == 0 < grey < 140 < 200 < paper < lamp


def test_a_cut_off_gif_says_so(tmp_path):
    frame().save(tmp_path / "a.gif", append_images=[frame(("dog", x, 20)) for x in range(0, 160, 8)], duration=100)
    data = (tmp_path / "a.gif").read_bytes()
    assert "cut off after" in decode(data[:-1500], "a.gif").video.shortfall


def test_bad_files_are_refused_by_name(tmp_path, monkeypatch):
    path = drawn_clips.clip(tmp_path / "a.mp4", 3, lambda time: [])
    with pytest.raises(InputError, match=r"b\.mp4: .* cut off before its index"):
        decode((tmp_path / "a.mp4").read_bytes()[:2000], "b.mp4")
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile a.mp4\n")
    with pytest.raises(InputError, match="not an image"):
        open_picture(tmp_path / "list.mp4")
    monkeypatch.setattr(video, "MAX_HOURS", 1 / 3600)
    with pytest.raises(InputError, match="longer than the limit"):
        open_picture(path)
