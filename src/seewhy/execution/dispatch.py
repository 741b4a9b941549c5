"""Takes a call from the sandbox: checks it, has its operation answer it, and records the step."""

import time
from typing import Any

from seewhy.core.boxes import Region
from seewhy.core.errors import ModelError, OutOfReachError, ProgramError, SeewhyError
from seewhy.core.steps import Step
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
    return _for_the_sandbox(value)


def _for_the_sandbox(value: Any) -> Any:
    if isinstance(value, Regions):
        return {"patches": [region.as_json() for region in value], "name": value.name}
    return {"patch": value.as_json()} if isinstance(value, Region) else {"value": value}
