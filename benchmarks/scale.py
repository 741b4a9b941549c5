"""Memory and time of `batch` at 1,000 and 10,000 rows, each on its own drawn image: python -m benchmarks.scale."""

import json
import random
import subprocess
import tempfile
import time
from pathlib import Path

import psutil
from PIL import Image, ImageDraw

from benchmarks.speed import COMMAND
from seewhy import Settings
from seewhy.worker.client import running_worker


def question_file(folder: Path, rows: int, rng: random.Random) -> Path:
    lines = []
    for number in range(rows):
        image, count = Image.new("RGB", (160, 100), "white"), rng.randint(1, 4)
        for place in range(count):
            ImageDraw.Draw(image).circle(
                (20 + 40 * place, rng.randint(20, 80)), 14, (rng.randrange(150), rng.randrange(150), 200)
            )
        image.save(folder / f"{number}.png")
        lines.append(json.dumps({"image": f"{number}.png", "question": "How many circles are there?", "answer": count}))
    (folder / "questions.jsonl").write_text("\n".join(lines))
    return folder / "questions.jsonl"


if __name__ == "__main__":
    for size in (1_000, 10_000):
        with tempfile.TemporaryDirectory() as scratch:
            questions, started = question_file(Path(scratch), size, random.Random(size)), time.perf_counter()
            command, peak = subprocess.Popen([COMMAND, "batch", questions, "-o", Path(scratch, "out.jsonl")]), 0
            while command.poll() is None:
                peak = max(peak, psutil.Process(command.pid).memory_info().rss)
                time.sleep(0.05)
            worker = psutil.Process(running_worker(Settings.load())).memory_info().rss
            print(
                f"{size} rows: {time.perf_counter() - started:.0f} s, the command "
                f"{peak >> 20} MB, the worker {worker >> 20} MB"
            )
