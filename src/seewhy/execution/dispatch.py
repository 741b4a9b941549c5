"""Takes a call from the sandbox: checks it, has its operation answer it, and records the step."""

import time
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from seewhy.core.boxes import Region
from seewhy.core.errors import ModelError, OutOfReachError, ProgramError, SeewhyError
from seewhy.core.steps import RegionJson, Step
from seewhy.execution.arguments import checked_arguments
from seewhy.execution.call import Call
from seewhy.execution.looks import Looks
from seewhy.execution.operation import Regions, operations
from seewhy.execution.sampling import Sample
from seewhy.execution.trace import Trace


def serve(looks: Looks, sample: Sample, trace: Trace, message: dict[str, Any], line: int | None) -> Any:
    match message:
        case {"operation": str(name), "given": list(given), "named": dict(named)} if name in operations():
            declared = operations()[name]
        case _:
            raise ProgramError("the sandbox process sent a malformed call")
    bound = checked_arguments(declared, given, named, looks.pictures)
    words = {name: value for name, value in bound.arguments.items() if not isinstance(value, Region | Regions)}
    step = Step(
        line=line,
        operation=name,
        arguments={name: list(value) if isinstance(value, tuple) else value for name, value in words.items()},
        result=None,
        boxes=[],
        seconds=0.0,
        cached=True,
        style=declared.style,
        role=declared.role.name if declared.role else "",
    )
    pages = _pages_among(bound.arguments.values())
    if len(pages) > 1 and declared.role:
        raise ProgramError(f"{name} cannot look at patches from several pages at once")
    image, page = pages.pop() if len(pages) == 1 else (0, 0)
    if page:
        looks, step["page"] = looks.at_page(image, page), page
    trace.steps.append(step)
    trace.reliability = min(trace.reliability, declared.reliability)
    started, misses = time.perf_counter(), looks.perception.cache.misses
    try:
        value = declared.function(Call(looks, sample, trace, step), *bound.args, **bound.kwargs)
    except ModelError as error:
        raise OutOfReachError(str(error)) from None
    except SeewhyError:
        raise
    except Exception as error:  # A plug-in's own fault must not end the worker.
        raise ProgramError(f"{name} failed: {error!r}") from error
    finally:
        step["seconds"] = round(time.perf_counter() - started, 4)
        step["cached"] = looks.perception.cache.misses == misses
    if step["result"] is None:
        if value is None or isinstance(value, Region | Regions):
            trace.steps.pop()  # There was nothing to decide, as for an empty list.
        else:
            step["result"] = value
    return _for_the_sandbox(value, page)


def _pages_among(arguments: Iterable[Any]) -> set[tuple[int, int]]:
    regions = [one for given in arguments for one in (given if isinstance(given, Regions) else [given])]
    return {(region.image, region.page) for region in regions if isinstance(region, Region) and region.page}


def _for_the_sandbox(value: Any, page: int) -> Any:
    def on_its_page(region: Region) -> RegionJson:
        return replace(region, page=region.page or page).as_json()

    if isinstance(value, Regions):
        return {"patches": [on_its_page(region) for region in value], "name": value.name}
    return {"patch": on_its_page(value)} if isinstance(value, Region) else {"value": value}
