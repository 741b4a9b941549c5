"""The index command."""

from contextlib import closing
from typing import Annotated

import typer

from seewhy.core.errors import InputError
from seewhy.reports.trace import counted, printable
from seewhy.settings import Settings

from ..folders import finish
from ..history_store import open_history
from ..indexed import collection_of
from ..options import Json, Ray, with_settings
from ..output import print_json
from ..progress import note
from ..session import session_for


@with_settings("detector", "device", "worker")
def index(
    settings: Settings,
    paths: Annotated[list[str] | None, typer.Argument(metavar="PATH...", help="Images, and folders to walk.")] = None,
    objects: Annotated[bool, typer.Option("--objects", help="Also detect objects, for counts and layout.")] = False,
    text: Annotated[bool, typer.Option("--text", help="Also read the text.")] = False,
    status: Annotated[bool, typer.Option("--status", help="Say what the index holds of those paths, or all.")] = False,
    forget: Annotated[bool, typer.Option("--forget", help="Remove all that is stored about those paths.")] = False,
    everything: Annotated[bool, typer.Option("--all", help="With --forget: delete the whole index.")] = False,
    ray: Ray = None,
    as_json: Json = False,
) -> None:
    """Index photos ahead of time, so that search and filter are quick. The same command resumes.

    Example: seewhy index ~/Photos
    """
    if status + forget + bool(objects or text or ray) > 1 or (everything and (paths or not forget)):
        raise InputError("give paths to index, or --status, or --forget with either paths or --all")
    if not (paths or status or everything):
        raise InputError("give the folders to forget, or --all" if forget else "give a folder: seewhy index ~/Photos")
    if "" in (paths or []):
        raise InputError("a path is empty")
    if status:
        _show_status(settings, paths or [], as_json=as_json)
    elif forget:
        _forget(settings, paths or [], as_json=as_json)
    else:
        _build(settings, paths or [], ray, objects=objects, text=text, as_json=as_json)


def _build(settings: Settings, paths: list[str], ray: str | None, *, objects: bool, text: bool, as_json: bool) -> None:
    from seewhy.batch.cluster import performing_on_ray
    from seewhy.library.indexing import index_files

    with (
        session_for(settings) as (session, reporter),
        collection_of(paths, settings, session, reporter, needs_index=True) as collection,
    ):
        on_ray = performing_on_ray(ray, settings) if ray else None
        indexed = index_files(collection, objects=objects, text=text, on_ray=on_ray)
    if as_json:
        print_json(vars(indexed))
    else:
        note(f"The index holds {counted(indexed.files, 'file')} from there; {indexed.updated:,} new, changed or moved.")
    finish(collection.catalogue.found, has_succeeded=not indexed.failed)


def _show_status(settings: Settings, paths: list[str], *, as_json: bool) -> None:
    from seewhy.library.indexing import status_of

    status = status_of(paths, settings)
    if as_json:
        print_json(status)
        return
    labels = {"detected": "with objects", "read": "with text", "due": "to be indexed", "bytes": "bytes in all"}
    for name, value in status.items():
        print(f"{labels.get(name, name):<14} {f'{value:,}' if isinstance(value, int) else printable(value)}")


def _forget(settings: Settings, paths: list[str], *, as_json: bool) -> None:
    from seewhy.library.forgetting import forget_files

    with closing(open_history(settings)) as store:
        files, runs = forget_files(store, paths)
    if as_json:
        print_json({"files": files, "runs": runs})
    elif files or runs or not paths:
        note(f"Forgot {counted(files, 'file')} and {counted(runs, 'stored run')}.")
    else:
        note("Neither the index nor the history holds anything from there.")
