"""Answers for each file that a walk found."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from seewhy.core.errors import InputError, ModelSettingError
from seewhy.core.request import Request
from seewhy.core.result import Perform, Result
from seewhy.media.formats import ending_of, has_image_suffix
from seewhy.media.walking import Found, Reason


def results_for(
    found: Found,
    request_for: Callable[[str], Request],
    perform: Perform,
    on_progress: Callable[[int, int], None],
    on_failure: Callable[[str], None],
) -> Iterator[Result]:
    """Yields a result for each file, all in one group. A failure is reported and counted, and the rest go on."""
    has_several = len(found.files) > 1
    group = os.urandom(8).hex() if has_several else ""
    for done, path in enumerate(found.files):
        on_progress(done, len(found.files))
        result = with_upcoming(perform, found.files[done + 1 : done + 2])(replace(request_for(path), group=group))
        if account_for(result, found, on_failure):
            yield result


def of_stills(results: Iterable[Result], found: Found) -> Iterator[Result]:
    """Passes over the results of videos and animations, whose boxes lie in some frame and not in the file's image."""
    for result in results:
        if "video" in result.details:
            found.pass_over(Reason.OTHER_KIND, result.images[0])
        else:
            yield result


def with_upcoming(perform: Perform, names: list[str]) -> Perform:
    """Tells the engine which file comes after a request, if any, so that it can decode that meanwhile."""
    return lambda request: perform(replace(request, options=request.options | {"upcoming": names}))


def account_for(result: Result, found: Found, on_failure: Callable[[str], None]) -> bool:
    """Counts and reports a file's failure, if it failed. False if the file is just of another kind."""
    if failure := failure_of(result):
        path = result.images[0]
        # `*` names notes and sidecars too. They are tried, but are not expected to be images.
        is_other_kind = ending_of(path) and not has_image_suffix(path)
        if len(found.files) > 1 and is_other_kind and result.error_kind == InputError.kind:
            found.pass_over(Reason.OTHER_KIND, path)
            return False
        found.pass_over(Reason.FAILED, path)
        on_failure(failure)
    return True


def failure_of(result: Result) -> str | None:
    """What went wrong with this image. Raises what would go wrong with every image alike."""
    if not result.error:
        return None
    image, message = result.images[0], result.error["message"]
    if result.error_kind == InputError.kind and message.startswith(f"{image}: "):
        return message
    if result.error_kind in (InputError.kind, ModelSettingError.kind):
        result.raise_for_error()
    return f"{image}: {message}"
