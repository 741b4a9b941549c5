"""The table command."""

from pathlib import Path
from typing import Annotated

import typer

from seewhy.reports.trace import counted
from seewhy.settings import Settings

from ..arguments import read_program
from ..folders import finish, walk
from ..options import Json, Mode, Paths, Ray, with_settings
from ..output import print_json
from ..progress import note
from ..session import session_for


@with_settings()
def table(
    paths: Paths,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The .csv, .xlsx or .jsonl to write or resume.")
    ],
    settings: Settings,
    questions: Annotated[
        list[str] | None, typer.Option("--question", "-q", metavar="NAME=QUESTION", help="A column; may be repeated.")
    ] = None,
    program: Annotated[
        str | None, typer.Option(metavar="FILE", help="A program whose returned dict gives the columns.")
    ] = None,
    mode: Mode = "auto",
    ray: Ray = None,
    as_json: Json = False,
) -> None:
    """Make a table with a row for each image and a column for each question. The same command resumes.

    Example: seewhy table ~/Photos -q "people=How many people?" -q "dog=Is there a dog?" -o photos.csv
    """
    from seewhy.batch import cluster, running
    from seewhy.library.tabulating import Tabulation, columns_of, question_column

    columns = columns_of(list(map(question_column, questions or [])), read_program(program) if program else None, mode)
    found = walk(paths)
    if not found.files:
        finish(found, has_succeeded=False)
    tabulation = Tabulation(found, columns, output)
    with session_for(settings) as (session, reporter):
        answer_rows = cluster.on_ray(ray, settings) if ray else running.one_by_one(session.perform)
        made = tabulation.run(mode, settings, answer_rows, reporter.rows, lambda failure: note(f"seewhy: {failure}"))
    if as_json:
        print_json(vars(made))
    else:
        earlier = f", with {counted(made.kept, 'answer')} from an earlier run" if made.kept else ""
        note(f"{counted(made.rows, 'row')} in {output}{earlier}")
    finish(found, has_succeeded=not made.failed)
