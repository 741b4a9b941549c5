"""Score following and giving directions on each SAIL map in DATA/routes, with models fitted on the other maps."""

import argparse
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

from seewhy.language.directions import Clause, parse_directions
from seewhy.language.route_tokens import sentences
from seewhy.routes.floor import COMPASS, UNKNOWN, Floor, Pose
from seewhy.routes.giving import describe_route, miscounts
from seewhy.routes.listening import StuckError, chance_of, listen
from seewhy.routes.scoring import Model
from training.routes import MAPS, Example, fit, read_examples

ROUTES = 200
AGENTS = {"literal": False, "pragmatic": True}
Scores = Iterator[tuple[str, float]]


def reached(model: Model, floor: Floor, clauses: Sequence[Clause], start: Pose, is_pragmatic: bool) -> Pose | None:
    try:
        return listen(model, floor, clauses, start, is_pragmatic=is_pragmatic)[0].pose
    except StuckError:
        return None


def following(model: Model, singles: Sequence[Example], paragraphs: Sequence[Example]) -> Scores:
    """Scores people's directions. A refusal counts as wrong."""
    unfitted = Model({}, {}, {})
    listeners = {"no weights": (unfitted, False)} | {name: (model, flag) for name, flag in AGENTS.items()}
    for unit, examples in (("sentences", singles), ("paragraphs", paragraphs)):
        for example in examples:
            start = example.path[0]
            is_right = example.ends_at if unit == "sentences" else example.ends_in
            trials = [(name, *listener, start) for name, listener in listeners.items()]
            trials.append(
                ("pragmatic, told north", model, True, start.facing(0) if start.heading == UNKNOWN else start)
            )
            for name, listener, is_pragmatic, pose in trials:
                end = reached(listener, example.floor, example.clauses, pose, is_pragmatic)
                is_there = end and is_right(end)
                yield f"{unit}: {name}", bool(is_there)
                if name == "pragmatic":
                    yield f"{unit}: refused", end is None
                    if end and chance_of(listen(model, example.floor, example.clauses, start), Pose(*end.place)) >= 0.9:
                        yield f"{unit}: right, if 90% sure", bool(is_there)
            yield f"{unit}: standing still", is_right(start)


def giving(imagined: Model, judge: Model, floor: Floor, count: int) -> Scores:
    """Scores directions for random routes by whether a listener that the speaker never consulted arrives."""
    chance = random.Random(0)
    for _ in range(count):
        place, goal = chance.sample(sorted(floor.places), 2)
        start = Pose(*place, chance.choice(list(COMPASS.values())))
        for name, is_pragmatic in AGENTS.items():
            words = describe_route(imagined, floor, start, goal, is_pragmatic=is_pragmatic)
            clauses = parse_directions(sentences(words), floor.vocabulary)
            conditions = {
                "as told": [(clauses, start)],
                "facing another way": [(clauses, start.turned(degrees)) for degrees in (90, 180, 270)],
                "miscounting": [(wrong, start) for wrong in miscounts(clauses)] or [(clauses, start)],
            }
            for condition, trials in conditions.items():
                ends = [reached(judge, floor, heard, pose, True) for heard, pose in trials]
                yield f"{name} speaker: {condition}", fmean(bool(end) and end.place == goal for end in ends)
            yield f"{name} speaker: words", len(words.split())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    singles = {name: read_examples(data, "SingleSentence", name) for name in MAPS}
    alone = {name: fit(singles[name]) for name in MAPS}
    scores: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for number, name in enumerate(MAPS):
        first, second = (MAPS * 2)[number + 1 : number + 3]
        model, floor = fit(singles[first] + singles[second]), singles[name][0].floor
        for measure, value in (
            *following(model, singles[name], read_examples(data, "Paragraph", name)),
            *giving(alone[first], alone[second], floor, len(range(number, ROUTES, len(MAPS)))),
        ):
            scores[measure][name].append(value)
            scores[measure]["all"].append(value)
    print(f"{'':40}" + "".join(f"{name:>8}" for name in (*MAPS, "all", "rows")))
    for measure, values in scores.items():
        style = "8.1f" if measure.endswith("words") else "8.1%"
        means = "".join(format(fmean(values[name]), style) for name in (*MAPS, "all"))
        print(f"{measure:40}{means}{len(values['all']):8}")


if __name__ == "__main__":
    main()
