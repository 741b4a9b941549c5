"""Takes a perception call from the sandbox: checks it, has it answered and times it."""

import inspect
import time
from collections.abc import Callable
from typing import Any

from seewhy.core.errors import ModelError, ModelSettingError, OutOfReachError, ProgramError
from seewhy.evidence import describing, finding, querying, relating
from seewhy.evidence.arguments import checked_argument
from seewhy.evidence.witness import Witness

_ANSWERERS: tuple[Callable[..., Any], ...] = (
    *(finding.find, finding.exists, finding.the, finding.one),
    *(describing.matches, describing.verify, describing.best_text, describing.color, describing.best_image),
    *(describing.read, describing.says),
    *(relating.relate, relating.at, relating.edge, relating.order, relating.depth),
    *(querying.query, querying.llm),
)
_OPERATIONS = {answerer.__name__: answerer for answerer in _ANSWERERS}
PARAMETERS = {name: set(inspect.signature(answerer).parameters) - {"witness"} for name, answerer in _OPERATIONS.items()}
_SHOWN_AS_BOXES = ("region", "regions", "others")


def answer_call(witness: Witness, operation: Any, arguments: Any, line: int | None) -> Any:
    is_known = isinstance(operation, str) and operation in _OPERATIONS
    if not is_known or not isinstance(arguments, dict) or arguments.keys() != PARAMETERS[operation]:
        raise ProgramError("the sandbox process sent a malformed call")
    checked = {name: checked_argument(name, value, witness.inquiry.pictures) for name, value in arguments.items()}
    words = {name: value for name, value in checked.items() if name not in _SHOWN_AS_BOXES and value != ""}
    witness.steps.append({"line": line, "operation": operation, "arguments": words, "result": None, "boxes": []})
    started, misses = time.perf_counter(), witness.senses.cache.misses
    try:
        return _OPERATIONS[operation](witness, **checked)
    except ModelSettingError:
        raise
    except ModelError as error:
        raise OutOfReachError(str(error)) from None
    finally:
        witness.step["seconds"] = round(time.perf_counter() - started, 4)
        witness.step["cached"] = witness.senses.cache.misses == misses
