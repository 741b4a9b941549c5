"""The locate command."""

import os
from pathlib import Path
from typing import Annotated, Literal, NoReturn

import typer

from seewhy.batch.folders import of_stills
from seewhy.core.errors import InputError
from seewhy.core.request import Request
from seewhy.core.result import Result
from seewhy.media.formats import IMAGE_ENDINGS
from seewhy.media.walking import is_own_stream
from seewhy.reports.trace import counted, printable
from seewhy.settings import Settings

from ..arguments import check_words
from ..folders import answer_each, each_result, finish, walk
from ..options import Explain, Json, Save, with_settings
from ..output import answer, print_json
from ..progress import note
from ..session import request_with


@with_settings()
def locate(
    words: Annotated[
        list[str], typer.Argument(metavar="PATH... EXPRESSION", help="Images or folders, then the expression.")
    ],
    settings: Settings,
    everything: Annotated[
        bool, typer.Option("--all", help='Give every match of "the chairs", "cup, spoon" or "all objects".')
    ] = False,
    export: Annotated[Literal["coco", "yolo"] | None, typer.Option(help="Write every match as a data set.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="OUT", help="A .json file for coco, a folder for yolo.")
    ] = None,
    crop: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the object's pixels.")] = None,
    mask: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the match in white on black.")] = None,
    cutout: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the match on transparency.")] = None,
    masks: Annotated[bool, typer.Option("--masks", help="Add outlines to --export, --json and --save.")] = False,
    explain: Explain = False,
    save: Save = None,
    as_json: Json = False,
) -> None:
    """Find the object that an expression means, as X0, Y0, X1, Y1 from the top left.

    Example: seewhy locate team.jpg "the leftmost person wearing sunglasses"
    """
    *paths, expression = words
    if not paths:
        raise InputError('give an image and then an expression: seewhy locate photo.jpg "the left cup"')
    check_words(expression, paths, 'locate IMAGE "EXPRESSION"')
    if bool(export) != bool(output):
        raise InputError("--export and --output go together: --export coco -o labels.json")
    is_many, shows_one = len(paths) > 1 or os.path.isdir(paths[0]), bool(crop or mask or cutout or explain or save)
    if shows_one and (is_many or export):
        raise InputError(
            "--crop, --mask, --cutout, --explain and --save show one image, so they cannot go with several or "
            "--export; --masks outlines the matches in those"
        )
    options = {"masks": True} if masks or mask or cutout else {}
    if (everything or export) and not shows_one:
        _locate_all(settings, paths, expression, export, output, options, as_json=as_json)
    if is_many:
        answer_each(settings, paths, expression, as_json=as_json, task="locate", options=options)
    request = request_with(paths, expression, task="locate_all" if everything else "locate", options=options)
    _check_outputs(request, [crop, save], mask, cutout)
    result = answer(settings, request, as_json=as_json, explain=explain, save=save, crop=crop)
    if mask or cutout:
        _save_masks(request, result, mask, cutout)


def _check_outputs(request: Request, others: list[Path | None], mask: Path | None, cutout: Path | None) -> None:
    files = [path.resolve() for path in (*others, mask, cutout) if path]
    if len(set(files)) < len(files):
        raise InputError("give each picture that is to be written a name of its own")
    if mask or cutout:
        from seewhy.reports import pictures

        if mask:
            pictures.check_picture_path(mask, request.images)
        if cutout:
            pictures.check_cutout_path(cutout, request.images)


def _save_masks(request: Request, result: Result, mask: Path | None, cutout: Path | None) -> None:
    from seewhy.reports import photos, pictures

    if not (masks := result.masks[: 1 if request.task == "locate" else None]):
        note("Nothing matches, so nothing was written.")
        raise typer.Exit(1)
    if mask:
        pictures.save_picture(pictures.mask_picture(masks), mask)
    if cutout:
        pictures.save_picture(pictures.cutout_picture(request, masks, photos.page_of(result)), cutout)


def _locate_all(
    settings: Settings,
    paths: list[str],
    expression: str,
    export: str | None,
    output: Path | None,
    options: dict[str, bool],
    *,
    as_json: bool,
) -> NoReturn:
    found = walk(paths, IMAGE_ENDINGS) if export else walk(paths)
    writer, results, matches, failures = None, [], 0, 0
    if export and output:
        from seewhy.library.exporting import EXPORTS

        if any(map(is_own_stream, paths)):
            raise InputError("a data set is made of files, not of a pipe")
        writer = EXPORTS[export](output, paths)
    answered = each_result(settings, found, expression, task="locate_all", options=options)
    for result in of_stills(answered, found) if writer else answered:
        matches, failures = matches + len(result.boxes), failures + bool(result.error)
        if as_json:
            print_json(result.to_dict())
        elif not writer:
            for one in result.details.get("objects", []):
                print(*map(printable, (result.images[0], one["name"], one["box"])), f"{one['score']:.2f}", sep="\t")
        if writer and not result.error:
            result.steps = []
            results.append(result)
    if writer and results:
        writer.write(results)
        note(f"{counted(matches, 'object')} in {counted(len(results), 'image')} written to {output}")
    elif not (matches or failures) and found.files:
        note("Nothing matches.")
    finish(found, has_succeeded=not failures and bool(results or matches))
