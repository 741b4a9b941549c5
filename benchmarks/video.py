"""Measures video: python -m benchmarks.video DATA FOLDER {questions,vlm,tracks,time,memory}.

DATA holds `video/` and `photos/`; the clips that are made go into FOLDER. The questions about DATA's own clips, in
labels/video.jsonl, are model-labelled.
"""

import argparse
import csv
import json
import resource
import subprocess
import sys
import time
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path

import av

from benchmarks.made_clips import Row, made_rows
from seewhy import Engine, Request, Result
from seewhy.language.numbers import first_number
from seewhy.media.frames import FrameReader, frame_at
from seewhy.media.images import open_picture
from seewhy.media.video import TICKS_A_SECOND
from seewhy.planning.formatting import as_program
from seewhy.scene.footage import Frame

_ROOM = "one-by-one-person-detection.mp4"
_FIXED_CAMERA = {_ROOM: "person", "bottle-detection.mp4": "bottle", "street.mp4": "person"}
_VLM_FRAMES, _BASELINE_FRAMES = 8, 12
_VISIT_SECONDS = 22
"""The room's first visit, whose last second is empty again."""


def rows_of(arguments: argparse.Namespace) -> list[Row]:
    lines = map(json.loads, (Path(__file__).parent / "labels/video.jsonl").read_text().splitlines())
    labelled = [Row(**line | {"clip": arguments.data / "video" / line["clip"]}) for line in lines]
    rows = made_rows(arguments.data, arguments.part, arguments.folder) + labelled
    return [row for row in rows if row.kind in arguments.kinds][:: arguments.every]


def is_right(row: Row, value: object) -> bool:
    if not isinstance(row.answer, float):
        return value == row.answer and isinstance(value, bool) == isinstance(row.answer, bool)
    try:
        return not isinstance(value, bool) and abs(first_number(str(value)) - row.answer) <= 1
    except ValueError:
        return False


def _run(engine: Engine, clip: Path, label: str, *, cache: bool = True) -> Result:
    return engine.perform(Request(images=[str(clip)], program=as_program(label, 1), record=False, cache=cache))


def _score(rows: list[Row], answer) -> None:
    marks = defaultdict(list)
    for row in rows:
        result = answer(row)
        for group in (row.kind, "times" if isinstance(row.answer, float) else "others", "all"):
            marks[group].append(is_right(row, result.value))
        given = result.error["message"] if result.error else f"{result.answer} ({result.confidence:.2f})"
        print(
            "right" if marks["all"][-1] else "WRONG",
            row.clip.name,
            row.question,
            row.answer,
            given,
            sep="\t",
            flush=True,
        )
    print({group: f"{sum(found)} of {len(found)}" for group, found in marks.items()})


def questions(engine: Engine, arguments: argparse.Namespace) -> None:
    def answer(row: Row) -> Result:
        if arguments.labels:
            return _run(engine, row.clip, row.label)
        return engine.perform(Request(row.question, [str(row.clip)], record=False))

    _score(rows_of(arguments), answer)


def vlm(engine: Engine, arguments: argparse.Namespace) -> None:
    """The VLM alone on even frames, told their times."""

    def answer(row: Row) -> Result:
        video = open_picture(row.clip).video
        times = [round((place + 0.5) * video.duration / _VLM_FRAMES, 1) for place in range(_VLM_FRAMES)]
        paths = [arguments.folder / f"{row.clip.stem}_{seconds}.png" for seconds in times]
        for seconds, path in zip(times, paths, strict=True):
            if not path.exists():
                frame_at(video, seconds).save(path)
        opening = f"These frames of a video are at {', '.join(map(str, times))} seconds."
        return engine.perform(Request(f"{opening} {row.question}", list(map(str, paths)), mode="vlm", record=False))

    _score(rows_of(arguments), answer)


def tracks(engine: Engine, arguments: argparse.Namespace) -> None:
    with (arguments.data / "video/street_tracks.csv").open() as file:
        boxes = list(csv.DictReader(file))
    truths = {
        'len(video.tracks("person"))': len({box["track"] for box in boxes}),
        'video.most(lambda f: f.count("person"))': max(Counter(box["frame"] for box in boxes).values()),
    }
    for label, truth in truths.items():
        print(label, _run(engine, arguments.data / "video/street.mp4", label).answer, "labelled:", truth)


def time_(engine: Engine, arguments: argparse.Namespace) -> None:
    """Counts through each whole clip with nothing cached, beside the detector alone on two frames a second.

    That is timed on its first few frames, decoding included, and scaled to the clip's length.
    """
    for name, noun in _FIXED_CAMERA.items():
        video = open_picture(clip := arguments.data / "video" / name).video
        perception = engine.perception(Request(cache=False))
        with closing(FrameReader(video)) as reader:
            for place in range(_BASELINE_FRAMES + 1):
                image = reader.image(tick := place * TICKS_A_SECOND // 2)
                perception.detections(Frame(video, tick, image.copy, is_glanced=True))
                if not place:  # The model has now been loaded.
                    started = time.perf_counter()
        baseline = (time.perf_counter() - started) / _BASELINE_FRAMES * 2 * video.duration
        result = _run(engine, clip, f'video.most(lambda f: f.count("{noun}"))', cache=False)
        looked = result.details["video"]["looked"]
        print(
            f"{name}: plays {video.duration:.0f} s, detector {baseline:.1f} s,",
            f"seewhy {result.seconds:.1f} s on {looked} frames",
            flush=True,
        )


def _long_clip(source: Path, path: Path, minutes: int) -> None:
    """Repeats the room's first visit every six minutes, and its empty second between. Each begins with a keyframe."""
    with av.open(str(source)) as opened, av.open(str(path), "w") as written:
        stream, seconds = opened.streams.video[0], []
        copy = written.add_stream_from_template(stream)
        for packet in opened.demux(stream):
            seconds += [[]] * packet.is_keyframe
            if len(seconds) > _VISIT_SECONDS:
                break
            seconds[-1].append((bytes(packet), packet.pts, packet.dts, packet.is_keyframe))
        for second in range(minutes * 60):
            taken = min(second % 360, _VISIT_SECONDS - 1)
            shift = round((second - taken) / stream.time_base)
            for data, pts, dts, is_keyframe in seconds[taken]:
                packet = av.Packet(data)
                packet.stream, packet.time_base, packet.is_keyframe = copy, stream.time_base, is_keyframe
                packet.pts, packet.dts = pts + shift, dts + shift
                written.mux(packet)


def memory(_: Engine, arguments: argparse.Namespace) -> None:
    """The peak of a whole command, which counts the visits."""
    program = arguments.folder / "visits.py"
    program.write_text(as_program('len(video.when(lambda f: f.exists("person")))', 1))
    for minutes in (6, 60):
        _long_clip(arguments.data / "video" / _ROOM, clip := arguments.folder / f"{minutes}_minutes.mp4", minutes)
        command = [
            Path(sys.executable).with_name("seewhy"),
            "run",
            program,
            clip,
            "--json",
            "--no-worker",
            "--no-cache",
        ]
        result = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10
        print(
            f"{minutes} minutes: {result['answer']} visits, {result['details']['video']['looked']} frames,",
            f"{result['seconds']:.0f} s, peak so far {peak} MB",
            flush=True,
        )


def main() -> None:
    measures = {"questions": questions, "vlm": vlm, "tracks": tracks, "time": time_, "memory": memory}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("measures", nargs="+", choices=measures)
    parser.add_argument("--part", choices=("tune", "test"), default="test")
    parser.add_argument("--kinds", nargs="+", default=["slides", "pans", "clips"])
    parser.add_argument("--every", type=int, default=1, help="take only every nth question")
    parser.add_argument("--labels", action="store_true", help="run the labelled programs, not the planner's")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    with Engine() as engine:
        for name in arguments.measures:
            measures[name](engine, arguments)


if __name__ == "__main__":
    main()
