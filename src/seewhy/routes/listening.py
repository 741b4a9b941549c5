"""Searches for the likeliest way to carry out a run of clauses."""

from collections.abc import Sequence
from typing import NamedTuple

from seewhy.core.errors import SeewhyError
from seewhy.language.directions import Clause
from seewhy.pragmatics import rsa
from seewhy.routes.floor import Floor, Pose
from seewhy.routes.readings import Reading, readings
from seewhy.routes.scoring import Model

_BEAM = 10
_LEAST_CHANCE = 1e-4
_SPEAKER_WEIGHT = 0.6
"""The listener has already weighed the same words, so the speaker's evidence is discounted."""


class Course(NamedTuple):
    """One way to have followed the clauses so far."""

    chance: float
    """Of having come to this pose by any way, of which `readings` is the likeliest."""
    pose: Pose
    readings: tuple[Reading, ...] = ()


class RouteError(SeewhyError):
    """Directions cannot be followed or given."""

    kind = "route"


class StuckError(RouteError):
    """No reading of a clause can be carried out."""

    def __init__(self, clause: Clause, pose: Pose) -> None:
        super().__init__(f"stuck at {pose}")
        self.clause, self.pose = clause, pose


def listen(
    model: Model, floor: Floor, clauses: Sequence[Clause], start: Pose, *, is_pragmatic: bool = True
) -> list[Course]:
    """Gives the poses that the clauses may lead to, likeliest first."""
    beam = [Course(1.0, start)]
    for clause in clauses:
        courses, said = [], []
        for chance, pose, earlier in beam:
            options = readings(floor, clause, pose)
            for reading, heard in zip(options, model.hearing(floor, clause, pose, options), strict=True):
                courses.append(Course(chance * heard, reading.end, (*earlier, reading)))
                said.append(model.saying(floor, clause, pose, reading) ** _SPEAKER_WEIGHT if is_pragmatic else 1.0)
        if not courses:
            raise StuckError(clause, beam[0].pose)
        # The two utterances are these words, and any others.
        fit = [said, [1 - chance for chance in said]]
        chances = rsa.listener(fit, 1, prior=[course.chance for course in courses])[0]
        beam = _merged([course._replace(chance=chance) for course, chance in zip(courses, chances, strict=True)])
    return beam


def chance_of(courses: Sequence[Course], end: Pose) -> float:
    """Gives the chance of ending at the pose, or at its place if it has no heading."""
    return min(sum(course.chance for course in courses if end in (course.pose, Pose(*course.pose.place))), 1.0)


def _merged(courses: list[Course]) -> list[Course]:
    by_pose: dict[Pose, Course] = {}
    for course in sorted(courses, key=lambda course: -course.chance):
        best = by_pose.get(course.pose)
        by_pose[course.pose] = best._replace(chance=best.chance + course.chance) if best else course
    ranked = sorted(by_pose.values(), key=lambda course: -course.chance)[:_BEAM]
    return [course for course in ranked if course.chance >= _LEAST_CHANCE]
