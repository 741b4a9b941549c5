"""Fit the route listener and speaker on SAIL's directions in DATA/routes, knowing only the path that each describes."""

import argparse
import ast
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from scipy import optimize, sparse

from seewhy.language.directions import Clause, parse_directions
from seewhy.language.route_tokens import sentences
from seewhy.routes.floor import UNKNOWN, Floor, Pose
from seewhy.routes.map_files import read_map
from seewhy.routes.readings import Reading, readings
from seewhy.routes.scoring import Model, features, form_of, move_of, naming_chances, purpose_of

MAPS = ("Grid", "L", "Jelly")
PENALTY, LEAST_USES, LEAST_WEIGHT = 1.0, 3, 0.02


@dataclass
class Example:
    floor: Floor
    text: str
    clauses: list[Clause]
    path: list[Pose]

    def ends_at(self, pose: Pose) -> bool:
        return self.ends_in(pose) and self.path[-1].heading in (pose.heading, UNKNOWN)

    def ends_in(self, pose: Pose) -> bool:
        return pose.place == self.path[-1].place

    @cached_property
    def lattice(self) -> "Lattice":
        return Lattice(self)


def read_examples(data: Path, file: str, map_name: str) -> list[Example]:
    floor = read_map(data / f"routes/map-{map_name.lower()}.xml")
    examples = []
    for entry in ElementTree.parse(data / f"routes/{file}.xml").getroot():
        if entry.get("map") == map_name:
            text = " ".join(entry.findtext("instruction").split())
            path = [Pose(*pose) for pose in ast.literal_eval(entry.findtext("path").strip())]
            examples.append(Example(floor, text, parse_directions(sentences(text), floor.vocabulary), path))
    return examples


class Lattice:
    """The readings of a sentence's clauses along its path, and the chains of them that keep to it."""

    def __init__(self, example: Example) -> None:
        self.floor, path = example.floor, example.path
        self.options: list[tuple[Clause, Pose, Reading]] = []
        self.group_sizes: list[int] = []
        chains: dict[Pose, list[tuple[int, ...]]] = {path[0]: [()]}
        for clause in example.clauses:
            longer = defaultdict(list)
            for pose, earlier in chains.items():
                found = readings(self.floor, clause, pose)
                self.group_sizes += [len(found)] * bool(found)
                onward = path[path.index(pose) :] if pose in path else path
                for reading in found:
                    if reading.end in onward or (path[0].heading == UNKNOWN and reading.end.place == path[0].place):
                        longer[reading.end] += [(*chain, len(self.options)) for chain in earlier]
                    self.options.append((clause, pose, reading))
            chains = longer
        self.chains = [chain for pose, ending in chains.items() if example.ends_at(pose) for chain in ending if chain]

    @cached_property
    def features(self) -> list[Counter[str]]:
        return [Counter(features(self.floor, *option)) for option in self.options]


def _log_shares(scores: np.ndarray, sizes: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
    """Normalises log scores within runs of the given sizes, and gives each run's log total too."""
    totals = np.logaddexp.reduceat(scores, np.cumsum([0, *sizes[:-1]]))
    return scores - np.repeat(totals, sizes), totals


def fit_listener(lattices: Sequence[Lattice]) -> tuple[dict[str, float], np.ndarray]:
    """Maximises the chance of keeping to each path. Also gives the chance that each reading was the one meant."""
    uses = Counter(name for lattice in lattices for name in set().union(*lattice.features))
    columns = {name: at for at, name in enumerate(sorted(name for name in uses if uses[name] >= LEAST_USES))}
    rows = [row for lattice in lattices for row in lattice.features]
    cells = [
        (count, at, columns[name]) for at, row in enumerate(rows) for name, count in row.items() if name in columns
    ]
    values, *places = np.array(cells).T
    design = sparse.csr_array((values.astype(float), tuple(places)), shape=(len(rows), len(columns)))
    offsets = np.cumsum([0, *(len(lattice.options) for lattice in lattices)])
    chains = [
        np.add(chain, offset) for lattice, offset in zip(lattices, offsets, strict=False) for chain in lattice.chains
    ]
    members, starts = np.concatenate(chains), np.cumsum([0, *map(len, chains)])
    membership = sparse.csr_array((np.ones(len(members)), members, starts), shape=(len(chains), len(rows)))
    group_sizes = np.array([size for lattice in lattices for size in lattice.group_sizes])
    group_starts, chain_counts = np.cumsum([0, *group_sizes[:-1]]), [len(lattice.chains) for lattice in lattices]

    def expectations(weights: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        heard, _ = _log_shares(design @ weights, group_sizes)
        posterior, likelihoods = _log_shares(membership @ heard, chain_counts)
        return likelihoods.sum(), np.exp(heard), membership.T @ np.exp(posterior)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        likelihood, heard, meant = expectations(weights)
        expected = heard * np.repeat(np.add.reduceat(meant, group_starts), group_sizes)
        return PENALTY * weights @ weights - likelihood, 2 * PENALTY * weights - design.T @ (meant - expected)

    weights = optimize.minimize(loss, np.zeros(len(columns)), jac=True, method="L-BFGS-B", tol=1e-5).x
    kept = {name: round(float(weights[at]), 2) for name, at in columns.items() if abs(weights[at]) >= LEAST_WEIGHT}
    return kept, expectations(weights)[2]


def _shares(counts: dict[str, Counter[str]]) -> dict[str, dict[str, float]]:
    return {
        key: {name: share for name, count in sorted(row.items()) if (share := round(count / row.total(), 3))}
        for key, row in sorted(counts.items())
    }


def fit(examples: Sequence[Example]) -> Model:
    lattices = [example.lattice for example in examples if example.lattice.chains]
    weights, meant = fit_listener(lattices)
    options = [(lattice.floor, *option) for lattice in lattices for option in lattice.options]
    moves, namings = defaultdict(Counter), []
    for (floor, clause, pose, reading), chance in zip(options, meant.tolist(), strict=True):
        if chance > 0.01:
            moves[form_of(clause)][move_of(floor, pose, reading)] += chance
            named = [mention for mention in clause.mentions if mention.names]
            namings += [(purpose_of(clause, m), naming_chances(floor, reading, m), chance) for m in named]
    # Which relation the speaker had in mind is hidden, so its shares come from expectation-maximisation.
    relations: dict[str, dict[str, float]] = {}
    for _ in range(8):
        counts = defaultdict(Counter)
        for purpose, chances, weight in namings:
            joint = {name: chance * relations.get(purpose, {}).get(name, 1e-3) for name, chance in chances.items()}
            total = sum(joint.values())
            counts[purpose].update({name: weight * chance / total for name, chance in joint.items()})
        relations = _shares(counts)
    return Model(weights, _shares(moves), relations)


def main() -> None:
    from training.common import save

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    model = fit([example for name in MAPS for example in read_examples(data, "SingleSentence", name)])
    save("routes", asdict(model), indent=None)
    print(f"{len(model.weights)} weights")


if __name__ == "__main__":
    main()
