"""The check command."""

from seewhy.core.errors import RefusedError
from seewhy.core.result import Result

from ..arguments import read_program
from ..options import Json, ProgramFile
from ..output import end_on_error, print_json


def check(program: ProgramFile, as_json: Json = False) -> None:
    """Say whether the sandbox accepts a program. Runs nothing.

    Example: seewhy check cars.py
    """
    from seewhy.execution.validation import check_program

    result = Result(program=read_program(program))
    try:
        check_program(result.program or "")
    except RefusedError as error:
        result.fail(error)
    if as_json:
        print_json(result.to_dict())
    elif not result.error:
        print("ok")
    end_on_error(result)
