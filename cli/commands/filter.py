"""The filter command."""

from typing import Annotated

import typer

from seewhy.core.request import Request
from seewhy.media.walking import check_paths
from seewhy.settings import Settings

from ..arguments import check_words
from ..folders import finish
from ..indexed import collection_of, print_path
from ..options import Json, Mode, Null, Paths, with_settings
from ..output import print_json
from ..session import request_with, session_for


@with_settings()
def filter_images(
    statement: str,
    paths: Paths,
    settings: Settings,
    invert: Annotated[
        bool, typer.Option("--invert", "-v", help="Print the images for which it does not hold.")
    ] = False,
    null: Null = False,
    mode: Mode = "auto",
    as_json: Json = False,
) -> None:
    """Print the images for which a statement holds, like grep.

    Example: seewhy filter "at least three people and no car" ~/Photos
    """
    from seewhy.library.collection import read_query
    from seewhy.library.filtering import filtered

    def request_for(path: str) -> Request:
        return request_with([path], statement, mode=mode, task="filter")

    check_words(statement, paths, 'filter "STATEMENT" PATH...')
    check_paths(paths)
    has_matched = False
    with session_for(settings) as (session, reporter):
        query = read_query(session, statement, "filter", mode)
        with collection_of(paths, settings, session, reporter) as collection:
            for path, result in filtered(collection, query(), request_for, wanted=not invert, in_full=as_json):
                has_matched = True
                if result and as_json:
                    print_json(result.to_dict())
                else:
                    print_path(path, null=null)
    finish(collection.catalogue.found, has_succeeded=has_matched)
