"""Fit how a doubtful count is settled: python -m training.tally DATA."""

import random
import sys
from collections import Counter
from pathlib import Path

from seewhy import Engine, tally
from seewhy.batch.questions import Row, read_questions
from seewhy.tasks.phrases import plural
from training.arbiter import cases_of
from training.common import coco_photos, fit_choice, save

_MOST_LABELLED = 12
"""Beyond about this many, COCO boxes a crowd as one."""


def rows_from_boxes(data: Path) -> list[Row]:
    """For each photo, up to three kinds that it has several of, one that it has one of, and one that it lacks."""
    photos, rng, rows = coco_photos(data, "tune"), random.Random(0), []
    every_box = [thing.name for things in photos.values() for thing in things]
    for path, things in photos.items():
        counts = Counter(thing.name for thing in things)
        crowded = {thing.name for thing in things if thing.is_crowd or counts[thing.name] > _MOST_LABELLED}
        kinds = sorted(counts.keys() - crowded)
        several, single = [name for name in kinds if counts[name] > 1], [name for name in kinds if counts[name] == 1]
        absent = rng.choice([name for name in every_box if name not in counts])
        for name in (*several[:3], *single[:1], absent):
            question = f"How many {plural(name)} are there?"
            rows.append(Row(0, str(path.parent), images=[path.name], question=question, answers=[str(counts[name])]))
    return rows


def main(data: Path) -> None:
    """TallyQA's counts tend to leave out the background and COCO's boxes do not, so each has half of the weight."""
    options, truths, weights = [], [], []
    with Engine() as engine:
        for rows in (read_questions(data / "tune/count.jsonl"), rows_from_boxes(data)):
            cases = [
                case
                for case in cases_of(engine, rows)
                if case.verdict
                and tally.applies_to(case.verdict, case.row.question)
                and case.row.answers[0] in (case.vlm.chances or ())
            ]
            options += [tally.features_by_count(case.verdict, case.vlm.chances) for case in cases]
            truths += [case.row.answers[0] for case in cases]
            weights += [1 / len(cases)] * len(cases)
    save("tally", fit_choice(options, truths, weights))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
