"""The search command."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from seewhy.core.errors import InputError
from seewhy.core.query import Query
from seewhy.media.walking import check_paths
from seewhy.reports.trace import counted
from seewhy.settings import Settings

from ..arguments import check_words, is_image_file
from ..folders import finish
from ..gallery import check_gallery_path
from ..indexed import collection_of, print_path
from ..options import Html, Json, Null, with_settings
from ..output import print_json
from ..progress import note
from ..session import request_with, session_for


@with_settings()
def search(
    arguments: Annotated[
        list[str], typer.Argument(metavar="QUERY PATH...", help="The words, which --like can do without, then folders.")
    ],
    settings: Settings,
    top: Annotated[int, typer.Option("--top", "-n", min=1, max=10**9, metavar="N", help="How many to print.")] = 10,
    like: Annotated[list[str] | None, typer.Option(metavar="IMAGE", help="Find images like this one.")] = None,
    text: Annotated[bool, typer.Option("--text", help="Find images in which QUERY is written.")] = False,
    check: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Let the program check up to this many candidates.")
    ] = None,
    no_update: Annotated[bool, typer.Option("--no-update", help="Search only what is indexed already.")] = False,
    copy_to: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Copy the matches there.")] = None,
    html: Html = None,
    null: Null = False,
    as_json: Json = False,
) -> None:
    """Print the images that fit words or an example best. Counts, negation and layout are checked by a program.

    Example: seewhy search "a beach with at least three people and no dog" ~/Photos
    """
    from seewhy.library.collection import read_query
    from seewhy.library.copying import check_folder, copy_into
    from seewhy.library.searching import Hit, Search

    words, paths = _split(arguments, has_example=bool(like) and not text)
    if html:
        check_gallery_path(html, [Path(name) for name in [*paths, *(like or [])]])
    if copy_to:
        check_folder(copy_to)
    example, hits = request_with(like or []), list[Hit]()
    with session_for(settings) as (session, reporter):
        reply = read_query(session, words, "text" if text else "search") if words or text or not like else None
        with collection_of(paths, settings, session, reporter) as collection:
            query = reply() if reply else Query("")
            run = Search(collection, words, query, top, check, example, update=not no_update)
            for hit in run.hits(in_full=as_json or bool(html)):
                hits.append(hit)
                if as_json:
                    print_json(hit.result.to_dict())
                else:
                    print_path(hit.name, null=null)
    if hits and sys.stdout.isatty() and not as_json:
        from ..thumbnail import show_contact_sheet

        show_contact_sheet([hit.name for hit in hits])
    for message in run.notes(hits):
        note(message)
    if html:
        from seewhy.reports.pages import Card, write_gallery

        write_gallery(html, words or f"Like {', '.join(like or [])}", [Card(hit.result, "") for hit in hits])
    if copy_to and hits:
        copies = {copy_into(copy_to, Path(hit.name)) for hit in hits}
        note(f"{counted(len(copies), 'file')} copied to {copy_to}")
    finish(collection.catalogue.found, has_succeeded=bool(hits))


def _split(arguments: list[str], *, has_example: bool) -> tuple[str, list[str]]:
    words, *paths = arguments
    if has_example and (not paths or os.path.isdir(words) or is_image_file(words)):
        words, paths = "", arguments
    if not paths:
        raise InputError('give words and then a folder: seewhy search "a dog on a beach" ~/Photos')
    if is_image_file(words) and os.path.exists(paths[-1]):
        raise InputError(f"to search by example, write: seewhy search --like {words} PATH...")
    check_words(words, paths, 'search "QUERY" PATH...')
    check_paths(paths)
    return words.strip(), paths
