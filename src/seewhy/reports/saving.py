"""What `--save` writes: the marked picture or frame, or a marked clip of the times that the answer rests on."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from PIL import Image

from seewhy.core.errors import InputError
from seewhy.core.result import Result
from seewhy.reports import pictures, timeline
from seewhy.reports.marks import PALETTE, Mark
from seewhy.reports.photos import Photo
from seewhy.store.files import as_storage_error, check_output, replacing

if TYPE_CHECKING:
    from seewhy.media.video import Video

_CLIP_ENDING = ".mp4"
_CLIP_SIDE, _LONGEST_CLIP_SECONDS, _LEAD_SECONDS = 960, 60, 1


def check_save_path(path: Path, images: list[str]) -> None:
    if images and path.suffix.lower() == _CLIP_ENDING:
        check_output(path, images)
    else:
        pictures.check_picture_path(path, images)


def save(path: Path, result: Result, photos: Sequence[Photo]) -> None:
    if path.suffix.lower() != _CLIP_ENDING:
        pictures.save_annotated(path, result, photos)
    elif photos[0].video and "video" in result.details:
        _write_clip(path, _marked_frames(photos[0].video, result))
    else:
        raise InputError(f"{path}: a clip needs the video that was asked about; end the name with .png for a picture")


def _marked_frames(video: "Video", result: Result) -> Iterator[Image.Image]:
    from seewhy.media.frames import FrameReader
    from seewhy.media.video import TICKS_A_SECOND

    stretches = result.times or [[0, video.duration]]
    spans = [(video.tick_at(start - _LEAD_SECONDS), video.tick_at(end + _LEAD_SECONDS)) for start, end in stretches]
    ticks = sorted({tick for first, last in spans for tick in range(first, last + 1)})
    with closing(FrameReader(video)) as reader:
        for tick in ticks[: _LONGEST_CLIP_SECONDS * TICKS_A_SECOND]:
            time, photo = tick / TICKS_A_SECOND, Photo(reader.image(tick, _CLIP_SIDE), video.width, video.height)
            marks = [
                Mark(0, tuple(box), str(number or ""), PALETTE[number % len(PALETTE)])
                for number, box in timeline.boxes_at(result, time)
            ]
            yield pictures.annotated([photo], [Mark(0, (0, 0, 0, 0), timeline.clock(time), "white"), *marks])


def _write_clip(path: Path, images: Iterator[Image.Image]) -> None:
    from seewhy.media.video import write_mp4

    with as_storage_error(path), replacing(path) as file:
        write_mp4(file, images)
