"""The route commands."""

import re
import sys
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from seewhy.core.errors import InputError
from seewhy.reports.trace import printable

from ..options import Json
from ..output import print_json
from ..progress import note

if TYPE_CHECKING:
    from seewhy.routes.floor import Floor, Pose
    from seewhy.routes.following import Route

app = typer.Typer(
    no_args_is_help=True,
    help="""Follow or give walking directions on a map.

    Example: seewhy route give sample_images/office.txt --start 0,0,90 --goal 6,4
    """,
)

Map = Annotated[Path, typer.Argument(metavar="MAP", help="A floor described in text, or in SAIL's XML.")]
Start = Annotated[str, typer.Option(metavar="X,Y,HEADING", help="0 or north, 90, 180 or 270; leave it out if unknown.")]
Literal = Annotated[bool, typer.Option("--literal", help="Do not reason about the other person.")]
Explain = Annotated[bool, typer.Option("--explain", help="Show each sentence's program and path, as a terminal does.")]
Save = Annotated[Path | None, typer.Option(metavar="FILE", help="Draw the map and the path.")]


@app.command()
def follow(
    map_file: Map,
    directions: Annotated[str, typer.Argument(metavar="DIRECTIONS", help="In English.")],
    start: Start,
    literal: Literal = False,
    explain: Explain = False,
    save: Save = None,
    as_json: Json = False,
) -> None:
    """Follow directions, and print the place reached.

    Example: seewhy route follow sample_images/office.txt "Turn right at the printer." --start 0,0,90
    """
    from seewhy.routes.following import follow_route

    floor = _opened(map_file, save)
    route = follow_route(floor, directions, _pose(start, "--start"), is_pragmatic=not literal)
    _present(floor, route, f"{route.end.x},{route.end.y}", explain, save, as_json)


@app.command()
def give(
    map_file: Map,
    start: Start,
    goal: Annotated[str, typer.Option(metavar="X,Y", help="Where to lead.")],
    literal: Literal = False,
    explain: Explain = False,
    save: Save = None,
    as_json: Json = False,
) -> None:
    """Print directions from one place to another.

    Example: seewhy route give sample_images/office.txt --start 0,0,90 --goal 6,4
    """
    from seewhy.routes.giving import give_route

    floor = _opened(map_file, save)
    route = give_route(floor, _pose(start, "--start"), _pose(goal, "--goal").place, is_pragmatic=not literal)
    _present(floor, route, route.directions, explain, save, as_json)


def _opened(map_file: Path, save: Path | None) -> "Floor":
    from seewhy.routes.map_files import read_map

    if save:
        from seewhy.reports.pictures import check_picture_path

        check_picture_path(save, [str(map_file)])
    return read_map(map_file)


def _pose(text: str, option: str) -> "Pose":
    from seewhy.routes.floor import COMPASS, Pose

    number = r"\s*(-?\d{1,9})\s*"
    found = re.fullmatch(rf"{number},{number}(?:,\s*(-?\d{{1,9}}|{'|'.join(COMPASS)}))?", text.strip("[]() ").lower())
    if not found:
        form = "X,Y,HEADING, such as 3,5,90" if option == "--start" else "X,Y, such as 3,5"
        raise InputError(f"{option} takes whole numbers, {form}, not {text!r}")
    return Pose(*(COMPASS[part] if part in COMPASS else int(part) for part in found.groups() if part))


def _present(floor: "Floor", route: "Route", answer: str, explain: bool, save: Path | None, as_json: bool) -> None:
    if as_json:
        print_json({"answer": answer} | route.to_dict())
    elif explain or sys.stdout.isatty():
        _show(route, answer)
    else:
        print(printable(answer), flush=True)
        for number, step in enumerate(route.steps, 1):
            for remark in step.notes:
                note(f"sentence {number}: {remark}")
    if save:
        from seewhy.reports.pictures import save_picture
        from seewhy.routes.drawing import route_picture

        save_picture(route_picture(floor, route), save)


def _show(route: "Route", answer: str) -> None:
    from rich.text import Text

    from ..rendering import console, highlighted, table, text

    rows = []
    for step in route.steps:
        places = [f"{pose.x},{pose.y}" for pose, following in pairwise(step.path) if pose.place != following.place]
        path = " → ".join([*places, str(step.path[-1])]) + "".join(f", {name}" for name in step.here)
        program = [Text.assemble("  ", highlighted(line)) for line in step.program]
        notes = [text(remark, "yellow") for remark in step.notes]
        rows.append((Text("\n").join([text(step.sentence, "bold"), *program, *notes]), text(path, "cyan")))
    screen = console()
    screen.print(text(answer, "bold green"))
    screen.print(text(f"confidence {route.confidence:.0%}", "dim"), end="\n\n")
    screen.print(table(["", ""], rows))
