"""Time seewhy and its peers in turn, on an idle machine.

python -m benchmarks.speed DATA [--trials N] [--llama-server PROGRAM --gguf FOLDER]

seewhy runs in a new home that shares only the prepared models, and each timed photo and question is new to it.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from itertools import cycle
from pathlib import Path
from typing import Any

import psutil
from PIL import Image

from benchmarks.peers import DetectorPeer, LlamaPeer, TransformersPeer, llama_server
from seewhy import Settings
from seewhy.batch.questions import Row, read_questions
from seewhy.batch.running import by_image
from seewhy.worker.client import running_worker

COMMAND = str(Path(sys.executable).with_name("seewhy"))
COUNTING = "How many people are there?"
SAMPLES = Path(__file__).parents[1] / "sample_images"
DETECTOR = "facebook/detr-resnet-50"
_PEER_TRIALS = 12
_OTHER_NOUNS = (
    ("lamps", "shoes", "windows", "plates", "wheels", "towels", "hats", "pillows", "flags", "baskets"),
    ("trees", "helmets", "doors", "candles", "gloves", "poles", "jackets", "buckets", "mirrors", "napkins"),
)
_WARMING = ("Is the red cup closer than the saucer?", "What is this?", "Does it say stop?", "Is the spoon wet?")


def seewhy(*arguments: object) -> None:
    done = subprocess.run([COMMAND, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode > 1 or "Traceback" in done.stderr:
        raise RuntimeError(done.stderr)


def seconds(action: Callable[..., object], *arguments: Any, **options: Any) -> float:
    started = time.perf_counter()
    action(*arguments, **options)
    return time.perf_counter() - started


def report(work: str, ours: list[float], peer: str = "", theirs: list[float] | None = None) -> None:
    def summary(times: list[float]) -> str:
        spread = " ({:.2f} to {:.2f})".format(*statistics.quantiles(times, n=4)[::2]) if len(times) > 2 else ""
        return f"{statistics.median(times):.2f}{spread}"

    ratio = f"{statistics.median(theirs) / statistics.median(ours):.1f}x" if theirs else ""
    print(f"| {work} | {summary(ours)} | {peer} | {summary(theirs) if theirs else ''} | {ratio} |", flush=True)


def peak_memory(pid: int) -> str:
    status = (
        dict(line.split(":") for line in Path(f"/proc/{pid}/status").read_text().splitlines())
        if sys.platform == "linux"
        else {}
    )
    return (
        f"{(int(status['VmHWM'].split()[0]) * 1024 if status else psutil.Process(pid).memory_info().rss) / 1e9:.2f} GB"
    )


def paths(row: Row) -> list[str]:
    return [str(Path(row.folder, name).resolve()) for name in row.images]


def peer_seconds(peer: TransformersPeer | LlamaPeer, row: Row) -> float:
    return seconds(peer.ask, paths(row), row.question, yes_no=row.answers in (["yes"], ["no"]))


class Benchmark:
    def __init__(self, data: Path, scratch: Path, trials: int) -> None:
        self.data, self.scratch, self.trials, self.peer = data, scratch, trials, TransformersPeer()
        self._seen: set[str] = set()

    def fresh_rows(self, suite: str, count: int) -> list[Row]:
        """Spread through the suite, with photos and questions that nothing has been timed on."""
        rows, chosen = read_questions(self.data / f"test/{suite}.jsonl"), []
        for row in (row for start in range(7) for row in rows[start::7]):
            if len(chosen) < count and not self._seen & {row.question, *paths(row)}:
                self._seen |= {row.question, *paths(row)}
                chosen.append(row)
        return chosen

    def fresh_folder(self, name: str) -> list[Path]:
        (self.scratch / name).mkdir()
        photos = [
            photo for photo in sorted((self.data / "photos").resolve().glob("0*.jpg")) if str(photo) not in self._seen
        ][: 5 * self.trials]
        self._seen |= set(map(str, photos))
        return [Path(shutil.copy(photo, self.scratch / name)) for photo in photos]

    def warm_up(self) -> None:
        """Runs each network once, on a photo that is not timed."""
        for question in _WARMING:
            seewhy("ask", SAMPLES / "coffee.jpg", question)
        seewhy("describe", SAMPLES / "coffee.jpg", "--box", "170,20,410,300")
        seewhy("filter", "a cup in a kitchen", SAMPLES)
        self.peer.ask([str(SAMPLES / "coffee.jpg")], "What is this?")

    def from_the_shell(self, work: str, suite: str, command: Callable[[Row], Iterable[object]]) -> None:
        pairs = [
            (seconds(seewhy, *command(row)), peer_seconds(self.peer, row))
            for row in self.fresh_rows(suite, self.trials)
        ]
        report(work, [ours for ours, _ in pairs], "transformers", [theirs for _, theirs in pairs])

    def other_nouns(self) -> None:
        """Counts a noun outside COCO's classes on a new photo, and then a second one on it."""
        rows = self.fresh_rows("nouns", self.trials)
        for work, nouns in zip(("a new photo", "a second noun on that photo"), _OTHER_NOUNS, strict=True):
            asked = [(paths(row), f"How many {noun} are there?") for row, noun in zip(rows, cycle(nouns))]
            pairs = [(seconds(seewhy, "ask", *one, words), seconds(self.peer.ask, one, words)) for one, words in asked]
            ours, theirs = map(list, zip(*pairs, strict=True))
            report(f"a count of a noun outside COCO's classes, {work}", ours, "transformers", theirs)

    def many_photos(self) -> None:
        photos = self.fresh_folder("batch")
        (self.scratch / "count.json").write_text(
            json.dumps([{"image": str(photo), "question": COUNTING} for photo in photos])
        )
        theirs = [seconds(self.peer.ask, [str(photo)], COUNTING) for photo in photos[: min(self.trials, _PEER_TRIALS)]]
        ours = [seconds(seewhy, "batch", self.scratch / "count.json", "-o", self.scratch / "count.jsonl") / len(photos)]
        report("`batch`, one count over a folder, a photo", ours, "transformers", theirs)
        detector = DetectorPeer(DETECTOR)
        bare = [seconds(detector.detect, str(photo)) for photo in photos[: _PEER_TRIALS + 1]][1:]
        report("the same", ours, "the bare detector in transformers", bare)
        self.fresh_folder("filter")
        report(
            "`filter` over a folder, a photo",
            [seconds(seewhy, "filter", "at least three people", self.scratch / "filter") / len(photos)],
            "transformers",
            theirs,
        )

    def follow_ups(self, llama: LlamaPeer) -> None:
        ours, theirs = [], []
        nouns = iter(
            ["dog", "chair", "bottle", "car", "bird", "cup", "bench", "horse", "laptop", "clock", "boat", "bowl"]
        )
        for row in self.fresh_rows("exists", 2):
            with subprocess.Popen(
                [COMMAND, "chat", *paths(row)], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1
            ) as chat:

                def say(question: str, chat: Any = chat) -> None:
                    print(question, file=chat.stdin)
                    chat.stdout.readline()

                say(row.question)
                peer_seconds(llama, row)
                for noun in (next(nouns) for _ in range(6)):
                    for question in (f"Is there a {noun} in this photo?", f"How many {noun}s do you see?"):
                        ours.append(seconds(say, question))
                        theirs.append(seconds(llama.ask, paths(row), question, yes_no=question.startswith("Is")))
        report("`chat`, a new question on a photo already seen", ours, "llama-server", theirs)

    def many_questions(self, llama: LlamaPeer) -> None:
        """The peers take the first three photos' questions, and their time is scaled to the whole file."""
        file = self.data / "tune/gqa.jsonl"
        rows = by_image(read_questions(file))
        photos = list(dict.fromkeys(row.images[0] for row in rows))
        sample = [row for row in rows if row.images[0] in photos[:3]]
        totals = {"transformers": statistics.mean(peer_seconds(self.peer, row) for row in sample[:_PEER_TRIALS])}
        times = [
            (place == 0 or row.images != sample[place - 1].images, peer_seconds(llama, row))
            for place, row in enumerate(sample)
        ]
        first, later = (
            statistics.mean(spent for is_first, spent in times if is_first is wanted) for wanted in (True, False)
        )
        totals["llama-server"] = later + (first - later) * len(photos) / len(rows)
        faster = min(totals, key=totals.__getitem__)
        report(
            "`batch` on `tune/gqa`, a question",
            [seconds(seewhy, "batch", file, "-o", self.scratch / "gqa.jsonl") / len(rows)],
            faster,
            [totals[faster]],
        )

    def large_photos(self) -> None:
        small, large = [], []
        for number, row in enumerate(self.fresh_rows("count", self.trials // 4 + 1)):
            Image.open(paths(row)[0]).resize((8000, 6000)).save(self.scratch / f"{number}.jpg", quality=90)
            small.append(seconds(seewhy, "ask", paths(row)[0], COUNTING))
            large.append(seconds(seewhy, "ask", self.scratch / f"{number}.jpg", COUNTING))
        report("`ask`, a 48-megapixel JPEG", large, "seewhy, the same photo small", small)

    def without_models(self) -> None:
        for work, arguments in {
            "`--help`": ["--help"],
            "a repeated question": ["ask", SAMPLES / "coffee.jpg", "What is this?"],
            "`show`": ["show"],
        }.items():
            report(work, [seconds(seewhy, *arguments) for _ in range(7)])

    def from_cold(self) -> None:
        """No process is running; the files may still be in the operating system's cache."""
        ours, theirs = [], []
        for row in self.fresh_rows("count", 3):
            seewhy("worker", "stop")
            ours.append(seconds(seewhy, "ask", *paths(row), row.question))
            command = [sys.executable, "-m", "benchmarks.peers", *paths(row), row.question]
            theirs.append(
                seconds(
                    subprocess.run, command, check=True, capture_output=True, env=os.environ | {"HF_HUB_OFFLINE": "1"}
                )
            )
        report("the first counting `ask`, nothing loaded", ours, "a transformers script", theirs)


def run_all(benchmark: Benchmark, llama: LlamaPeer | None) -> None:
    benchmark.warm_up()
    print("| work | seewhy, s (quartiles) | peer | peer, s | ratio |\n|---|---|---|---|---|")
    benchmark.from_the_shell(
        "`ask`, a new photo and `logic` question", "logic", lambda row: ["ask", *paths(row), row.question]
    )
    benchmark.from_the_shell(
        "`ask`, a new photo and `open` question", "open", lambda row: ["ask", *paths(row), row.question]
    )
    benchmark.from_the_shell("`locate`", "position", lambda row: ["locate", *paths(row), row.question])
    benchmark.from_the_shell(
        "`describe --box`", "refer_hard", lambda row: ["describe", *paths(row), "--box", ",".join(map(str, row.box))]
    )
    benchmark.other_nouns()
    if llama:
        benchmark.follow_ups(llama)
    benchmark.large_photos()
    benchmark.without_models()
    benchmark.many_photos()
    if llama:
        benchmark.many_questions(llama)
    memory = f"seewhy's worker {peak_memory(running_worker(Settings.load()))}, transformers {peak_memory(os.getpid())}"
    benchmark.from_cold()
    print(f"\nPeak memory: {memory}" + (f", llama-server {peak_memory(llama.pid)}" if llama else ""))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--llama-server")
    parser.add_argument("--gguf", type=Path, help="a folder with SmolVLM's text.gguf and vision.gguf")
    parser.add_argument("--trials", type=int, default=20, help="photos for each row; a folder has five times as many")
    arguments = parser.parse_args()
    arguments.data = arguments.data.resolve()
    seewhy("models", "fetch")
    home = Settings.load().home
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SEEWHY_HOME"] = scratch
        shutil.copy(home / "models.json", scratch)
        Path(scratch, "exports").symlink_to(home / "exports")
        try:
            if arguments.llama_server:
                with llama_server(arguments.llama_server, arguments.gguf, os.cpu_count() or 2) as llama:
                    run_all(Benchmark(arguments.data, Path(scratch), arguments.trials), llama)
            else:
                run_all(Benchmark(arguments.data, Path(scratch), arguments.trials), None)
        finally:
            seewhy("worker", "stop")


if __name__ == "__main__":
    main()
