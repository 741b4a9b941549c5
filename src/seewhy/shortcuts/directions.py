"""The route commands. They use no model, and so take no settings."""

import operator
from collections.abc import Sequence
from pathlib import Path

from seewhy.core.errors import InputError
from seewhy.routes import following, giving
from seewhy.routes.floor import COMPASS, Pose
from seewhy.routes.following import Route
from seewhy.routes.map_files import read_map
from seewhy.shortcuts.inputs import PathLike, as_path, as_text


def _as_pose(parts: Sequence[int | str], what: str) -> Pose:
    try:
        x, y, *heading = parts
        degrees = [COMPASS[one] if isinstance(one, str) else one for one in heading]
        return Pose(*map(operator.index, (x, y, *degrees)))  # type: ignore[arg-type]
    except (TypeError, ValueError, KeyError):
        raise InputError(f"{what} is (x, y) or (x, y, heading), such as (3, 5, 90), not {parts!r}") from None


def follow_route(map_file: PathLike, directions: str, start: Sequence[int | str], *, literal: bool = False) -> Route:
    """Follows directions on a map. The route's `end` is the place reached."""
    floor, words = read_map(Path(as_path(map_file))), as_text(directions, "the directions")
    return following.follow_route(floor, words, _as_pose(start, "the start"), is_pragmatic=not literal)


def give_route(map_file: PathLike, start: Sequence[int | str], goal: Sequence[int], *, literal: bool = False) -> Route:
    """Gives a route whose `directions` lead from one place to another."""
    floor, place = read_map(Path(as_path(map_file))), _as_pose(goal, "the goal").place
    return giving.give_route(floor, _as_pose(start, "the start"), place, is_pragmatic=not literal)
