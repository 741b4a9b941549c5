"""Measure the photo library: python -m benchmarks.library DATA HOME [MEASURE...].

HOME is a seewhy home with prepared models, whose index this fills. The measures are indexing, captions, conditions,
filter and scale.
"""

import io
import itertools
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
import psutil
from PIL import Image

from seewhy.core.boxes import centre
from seewhy.core.query import Query
from seewhy.library.catalogue import Catalogue, place_of
from seewhy.library.collection import Collection, read_query
from seewhy.library.searching import Search
from seewhy.media.labels import LabelledBox
from seewhy.media.walking import find_files
from seewhy.models.choices import Choices
from seewhy.settings import Settings
from seewhy.store.embeddings import STORED_TYPE
from seewhy.store.index import Index
from seewhy.worker.client import Session, running_worker
from training.common import coco_photos
from training.themes import captions_of

COMMAND = str(Path(sys.executable).with_name("seewhy"))
Truth = Callable[[list[LabelledBox]], bool]
_CAPTIONS, _BASELINE_PHOTOS, _SYNTHETIC_FILES = 150, 32, 100_000
_SURVEYED, _COPIES = 100, 10


def count(name: str, least: int, most: int = 999) -> Truth:
    def holds(objects: list[LabelledBox]) -> bool:
        return least <= sum(10 if one.is_crowd else 1 for one in objects if one.name == name) <= most

    return holds


def both(*truths: Truth) -> Truth:
    return lambda objects: all(truth(objects) for truth in truths)


def without(name: str, absent: str) -> Truth:
    return both(count(name, 1), count(absent, 0, 0))


def more(name: str, other: str) -> Truth:
    return lambda objects: sum(one.name == name for one in objects) > sum(one.name == other for one in objects)


def before(name: str, other: str, axis: int) -> Truth:
    """Some of the first has its centre left of (axis 0) or above (axis 1) that of some of the other."""
    return lambda objects: any(
        (a.name, b.name) == (name, other) and centre(a.box)[axis] < centre(b.box)[axis]
        for a in objects
        for b in objects
    )


QUERIES: dict[str, dict[str, Truth]] = {
    "counts": {
        "exactly one person": count("person", 1, 1),
        "exactly two people": count("person", 2, 2),
        "exactly three people": count("person", 3, 3),
        "at least five people": count("person", 5),
        "more than eight people": count("person", 9),
        "at least three cars": count("car", 3),
        "exactly one car": count("car", 1, 1),
        "at least four chairs": count("chair", 4),
        "exactly one chair": count("chair", 1, 1),
        "two or more cups": count("cup", 2),
        "at least three bottles": count("bottle", 3),
        "at least two bowls": count("bowl", 2),
        "at least two people and exactly one dining table": both(count("person", 2), count("dining table", 1, 1)),
        "more chairs than people": more("chair", "person"),
        "more cars than people": more("car", "person"),
    },
    "negation": {
        "a person but no car": without("person", "car"),
        "a chair but no people": without("chair", "person"),
        "a dining table without any people": without("dining table", "person"),
        "a dining table with no chairs": without("dining table", "chair"),
        "a chair but no dining table": without("chair", "dining table"),
        "a cup and no dining table": without("cup", "dining table"),
        "a bottle but no cup": without("bottle", "cup"),
        "a bowl and no spoon": without("bowl", "spoon"),
        "a car but no truck": without("car", "truck"),
        "a car and no bus": without("car", "bus"),
        "a couch with no people": without("couch", "person"),
        "a tv but no laptop": without("tv", "laptop"),
        "a bench and no car": without("bench", "car"),
        "at least three people and no chair": both(count("person", 3), count("chair", 0, 0)),
        "a bowl but no people": without("bowl", "person"),
    },
    "layout": {
        "a person to the left of a car": before("person", "car", 0),
        "a person to the right of a car": before("car", "person", 0),
        "a chair to the left of a person": before("chair", "person", 0),
        "a cup to the right of a person": before("person", "cup", 0),
        "a bottle to the left of a cup": before("bottle", "cup", 0),
        "a cup to the left of a bowl": before("cup", "bowl", 0),
        "a bottle to the right of a person": before("person", "bottle", 0),
        "an umbrella above a person": before("umbrella", "person", 1),
        "a chair to the right of a cup": before("cup", "chair", 0),
        "a bench to the right of a person": before("person", "bench", 0),
    },
}


def timed(home: Path, *arguments: object, limit: float | None = None) -> float:
    started = time.perf_counter()
    variables = os.environ | {"SEEWHY_HOME": str(home)}
    done = subprocess.run([COMMAND, *map(str, arguments)], env=variables, capture_output=True, text=True, timeout=limit)
    assert done.returncode in (0, 1) and "seewhy:" not in done.stderr, done.stderr[:500]
    return time.perf_counter() - started


def indexing(data: Path, home: Path) -> None:
    import torch
    import transformers

    photos = sorted((data / "photos").glob("*.jpg"))[::2]
    with tempfile.TemporaryDirectory() as folder, closing(Index(home)) as index:
        for photo in photos:  # A few more bytes make it new to the index.
            Path(folder, photo.name).write_bytes(photo.read_bytes() + os.urandom(8))
        timed(home, "index", Path(folder, photos[0].name))
        rate = (len(photos) - 1) / timed(home, "index", folder)
        print(f"indexing: {rate:.1f} photos a second, whole command, worker warm")
        index.erase(index.digests_under(place_of(folder)))
    source = Choices(home).read("files")[Choices(home).read("roles")["matcher"]]["path"]
    processor = transformers.AutoImageProcessor.from_pretrained(source)
    for precision in (torch.bfloat16, torch.float32):
        model = transformers.SiglipVisionModel.from_pretrained(source, dtype=precision).eval()

        def embed(paths: list[Path], model: torch.nn.Module = model) -> None:
            pixels = processor([Image.open(path).convert("RGB") for path in paths], return_tensors="pt").pixel_values
            with torch.inference_mode():
                model(pixels.to(model.dtype))

        embed(photos[-2:])
        started = time.perf_counter()
        for start in range(0, _BASELINE_PHOTOS, 16):
            embed(photos[start : start + 16])
        rate = _BASELINE_PHOTOS / (time.perf_counter() - started)
        print(f"  transformers, {precision}, batches of 16: {rate:.1f} a second")


def found(session: Session, paths: list[str], top: int, words: str, *, embedding_only: bool = False) -> list[Path]:
    query = Query(words) if embedding_only else read_query(session, words, "search")()
    with closing(Catalogue(find_files(paths), paths, session.settings, print)) as catalogue:
        collection = Collection(catalogue, session.perform, lambda *_: None, print)
        return [Path(hit.name) for hit in Search(collection, words, query, top).hits()]


def captions(data: Path, home: Path) -> None:
    rng, ours, alone = random.Random(0), 0, 0
    chosen = rng.sample(sorted(captions_of(data, "test").items()), _CAPTIONS)
    with Session(Settings(home, worker=False)) as session:
        search = partial(found, session, [str(data / "photos")], 5)
        for path, texts in chosen:
            ours += path in search(caption := rng.choice(texts))
            alone += path in search(caption, embedding_only=True)
    print(f"captions: {ours / _CAPTIONS:.1%} of {_CAPTIONS} in the top 5; {alone / _CAPTIONS:.1%} by embedding alone")


def conditions(data: Path, home: Path) -> None:
    """Scores each query out of ten on the `test` photos, by COCO's boxes. An empty place counts as wrong."""
    truths, scores = coco_photos(data, "test"), {}
    with Session(Settings(home, worker=False)) as session:
        search = partial(found, session, list(map(str, truths)), 10)
        for kind, queries in QUERIES.items():
            for words, truth in queries.items():
                right = {path for path, objects in truths.items() if truth(objects)}
                hits = (search(words), search(words, embedding_only=True))
                scores[kind, words] = [len(right.intersection(some)) / 10 for some in hits]
                print(f"  {words}: {scores[kind, words]} ({len(right)} true)", flush=True)
    for kind in (*QUERIES, "all"):
        ours, alone = np.mean([pair for (own, _), pair in scores.items() if kind in (own, "all")], axis=0)
        print(f"precision at 10, {kind}: {ours:.1%}; {alone:.1%} by embedding alone")


def filter_speed(data: Path, home: Path) -> None:
    """Times new statements, planning included, on a thousand files: ten copies each of a hundred surveyed photos."""
    photos = sorted(coco_photos(data, "test"))[:_SURVEYED]
    print(f"index --objects: {timed(home, 'index', '--objects', *photos) / len(photos):.2f} s a photo")
    with tempfile.TemporaryDirectory() as folder:
        for copy, photo in itertools.product(range(_COPIES), photos):
            shutil.copy(photo, Path(folder, f"{copy}-{photo.name}"))
        timed(home, "filter", "two giraffes", folder)  # It reads the copies, and loads the planner.
        for statement in ("at least two people and no car", "a car and no people", "more cups than chairs", "a cat"):
            rate = _COPIES * len(photos) / timed(home, "filter", statement, folder)
            print(f"filter {statement!r}: {rate:.0f} files a second")


def scale(data: Path, home: Path) -> None:
    """Gives made-up files mixtures of the real photos' embeddings, and times themes that are new to the worker."""
    timed(home, "index", data / "photos")
    with tempfile.TemporaryDirectory() as folder:
        timed(home, "worker", "stop")
        for theme in ("a harbour", "two boats"):
            timed(home, "search", theme, Path(__file__).parents[1] / "sample_images")
        timed(home, "filter", "a harbour", Path(__file__).parents[1] / "sample_images")
        worker = psutil.Process(running_worker(Settings(home)))
        before = worker.memory_info().rss
        _make_library(Path(folder), home)
        print(f"scale: the first search, which loads the embeddings, {timed(home, 'search', 'a lake', folder):.2f} s")
        for command, themes in {
            "search": ("a beach", "a concert", "snow", "a kitchen at night", "a receipt"),
            "filter": ("a wedding", "a screenshot", "a beach at sunset", "blurry photos", "a birthday party"),
        }.items():
            seconds = [timed(home, command, theme, folder, limit=5) for theme in themes]
            print(f"  {command}: median {statistics.median(seconds):.2f} s, at most {max(seconds):.2f} s")
        print(f"  the worker grew by {(worker.memory_info().rss - before) / 1e6:.0f} MB")
        print(f"  the command's own peak: {_peak_bytes(home, 'search', 'a garden', folder) / 1e6:.0f} MB")
        with closing(Index(home)) as index:
            print(f"  the index takes {index.path.stat().st_size / 1e6:.0f} MB")
            index.erase(index.digests_under(place_of(folder)))


def _peak_bytes(home: Path, *arguments: str) -> int:
    command = psutil.Popen(
        [COMMAND, *arguments], env=os.environ | {"SEEWHY_HOME": str(home)}, stdout=subprocess.DEVNULL
    )
    peak = 0
    while command.poll() is None:
        peak = max(peak, command.memory_info().rss)
        time.sleep(0.01)
    return peak


def _make_library(folder: Path, home: Path) -> None:
    Image.new("L", (8, 8)).save(tiny := io.BytesIO(), "JPEG")
    for number in range(_SYNTHETIC_FILES):
        if not number % 500:
            (album := folder / f"{2000 + number // 5000}" / f"album {number // 500}").mkdir(parents=True)
        (album / f"IMG_{number:06}.jpg").write_bytes(tiny.getvalue() + str(number).encode())
    time.sleep(0.1)
    model, rng = Choices(home).read("roles")["matcher"], np.random.default_rng(0)
    with closing(Catalogue(find_files([str(folder)]), [str(folder)], Settings(home), print)) as catalogue:
        real = np.array([np.frombuffer(row[2], STORED_TYPE) for row in catalogue.index.vectors_after(0, model, 1000)])
        real = real.astype(np.float32)
        catalogue.identify(range(_SYNTHETIC_FILES))
        mixed = (0.8 * rng.choice(real) + 0.2 * rng.choice(real) for _ in catalogue.digests)
        vectors = (vector.astype(STORED_TYPE).tobytes() for vector in mixed)
        catalogue.index.keep_vectors(model, zip(catalogue.digests, vectors, strict=True))


MEASURES = {
    "indexing": indexing,
    "captions": captions,
    "conditions": conditions,
    "filter": filter_speed,
    "scale": scale,
}

if __name__ == "__main__":
    data_folder, home_folder = (Path(name).absolute() for name in sys.argv[1:3])
    try:
        for measure in sys.argv[3:] or MEASURES:
            MEASURES[measure](data_folder, home_folder)
    finally:
        timed(home_folder, "worker", "stop")
