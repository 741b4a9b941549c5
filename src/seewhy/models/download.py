"""Finds a model's files: in a folder, in the hub's cache, or by downloading them."""

import errno
import hashlib
import json
import logging
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from seewhy.core.errors import ModelError, StorageError
from seewhy.core.request import Listener, Progress
from seewhy.runtime.failures import PassingError

_SUPPORT_FILES = (".json", ".txt", ".model", ".jinja")
_DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EACCES, errno.EFBIG)
_PASSING_STATUSES = (402, 408, 429)
"""402 says that the account's allowance for downloads is used up."""
_ANSWER_SECONDS = 15
_NOTICEABLE_SECONDS = 2


class UnreachableError(PassingError):
    """The hub gave no answer, so it is not known whether the model can be had."""


class SilentHubError(UnreachableError):
    """The hub gave no answer, and finding that out took a wait."""


@dataclass(frozen=True)
class Files:
    path: Path
    revision: str
    may_be_partial: bool = False
    """Whether they were found in the hub's cache, with no list from the hub to hold them against."""


def local_files(path: Path) -> Files:
    """Describes a model on disk. It has no revision, so its files' sizes and times stand in for one."""
    stats = [
        (file.name, file.stat().st_size, file.stat().st_mtime_ns)
        for file in (sorted(path.iterdir()) if path.is_dir() else [path])
    ]
    return Files(path, hashlib.sha256(repr(stats).encode()).hexdigest()[:40])


def fetch(name: str, listener: Listener, revision: str | None = None) -> Files:
    """Downloads a model, or finds it in the hub's cache.

    `name` is `owner/model`, or `owner/model/file.pt` for an ultralytics checkpoint.
    """
    import huggingface_hub as hub
    from huggingface_hub import errors

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    repository, _, checkpoint = name.rpartition("/") if name.endswith(".pt") else (name, "", "")
    if repository.count("/") > 1 or not repository or repository.startswith((".", "/", "~")):
        raise ModelError(f"{name} is neither a model on disk nor a hub name")
    info, asked = None, time.monotonic()
    try:
        info = hub.model_info(repository, revision=revision, files_metadata=True, timeout=_ANSWER_SECONDS)
        return _download(hub, repository, checkpoint, info, listener)
    except errors.HFValidationError:
        raise ModelError(f"{name} is neither a model on disk nor a hub name") from None
    except ModelError:
        raise
    except Exception as error:  # The hub's client lets its HTTP library's own errors through.
        if isinstance(error, OSError) and error.errno in _DISK_ERRORS:
            raise StorageError(f"cannot save {name} in {hub.constants.HF_HUB_CACHE}: {error.strerror}") from None
        if cached := _cached(hub, repository, checkpoint, revision):
            return cached
        has_waited = info is None and time.monotonic() - asked > _NOTICEABLE_SECONDS
        unreachable = SilentHubError if has_waited else UnreachableError
        if not isinstance(error, errors.HfHubHTTPError):
            reason = str(error).strip().partition("\n")[0][:150] or type(error).__name__
            raise unreachable(f"cannot download {name}: the hub cannot be reached ({reason})") from None
        status = error.response.status_code
        if status in _PASSING_STATUSES or status >= 500:
            raise unreachable(f"cannot download {name}: the hub cannot serve it just now (HTTP {status})") from None
        raise ModelError(f"cannot download {name}: the hub does not serve it (HTTP {status})") from None
    finally:
        hub.close_session()  # Or the resident worker would keep its connection to the hub open.


def _cached(hub: Any, repository: str, checkpoint: str, revision: str | None) -> Files | None:
    """Finds that revision in the hub's cache, or else the newest that has all its weights.

    A download by commit, as ours are, leaves no `refs/main` for the hub's client to find it by.
    """
    snapshots = Path(hub.constants.HF_HUB_CACHE, f"models--{repository.replace('/', '--')}", "snapshots")
    usable = [
        folder
        for folder in snapshots.glob("*")
        if revision in (None, folder.name) and ((folder / checkpoint).is_file() if checkpoint else _has_weights(folder))
    ]
    newest = max(usable, key=lambda folder: folder.stat().st_mtime, default=None)
    return Files(newest / checkpoint, newest.name, may_be_partial=True) if newest else None


def _has_weights(folder: Path) -> bool:
    def holds(weights: str) -> bool:
        try:
            parts = set(json.loads((folder / f"{weights}.index.json").read_bytes())["weight_map"].values())
        except (OSError, ValueError, LookupError):
            parts = {weights}
        return all((folder / part).is_file() for part in ("config.json", *parts))

    return holds("model.safetensors") or holds("pytorch_model.bin")


def _download(hub: Any, repository: str, checkpoint: str, info: Any, listener: Listener) -> Files:
    sizes = {file.rfilename: file.size for file in info.siblings if "/" not in file.rfilename}
    safe_weights = [file for file in sizes if file.endswith(".safetensors")]
    weights = safe_weights or [file for file in sizes if file.startswith("pytorch_model")]
    wanted = [checkpoint] if checkpoint else [file for file in sizes if file.endswith(_SUPPORT_FILES)] + weights
    if not (checkpoint or weights):
        raise ModelError(f"{repository} holds no weights that transformers can load")
    missing_sizes = [
        sizes.get(file)
        for file in wanted
        if not isinstance(hub.try_to_load_from_cache(repository, file, revision=info.sha), str)
    ]
    total = None if None in missing_sizes else sum(filter(None, missing_sizes))  # Mirrors may list no sizes.
    message = f"Downloading {repository}"
    if missing_sizes:
        listener(Progress(f"{message} ({_megabytes(total)})" if total else message, note=True))
    bar = progress_bar(message, total, listener)
    paths = [hub.hf_hub_download(repository, file, revision=info.sha, tqdm_class=bar) for file in wanted]
    return Files(Path(paths[-1]).parent / checkpoint, info.sha)


def _megabytes(size: int) -> str:
    return f"{size / 1e6:,.0f} MB" if size >= 1e6 else "under 1 MB"


def progress_bar(message: str, total: int | None, listener: Listener) -> type:
    """Makes a class for the hub's client, whose bars together report on one download of several files."""
    from tqdm import tqdm

    lock = threading.Lock()
    bars: list[Any] = []

    class Bar(tqdm):
        """Counts one file's bytes, received and written. Xet would use two bars for one without `update_transfer`."""

        def __init__(self, *args: Any, **kwargs: Any) -> None:
            super().__init__(disable=True)
            self.written = self.received = 0
            bars.append(self)

        def update(self, n: float | None = 1) -> None:
            self.written += int(n or 0)
            report()

        def update_transfer(self, n: float) -> None:
            self.received += int(n)
            report()

        def set_transfer_postfix_str(self, *args: Any, **kwargs: Any) -> None:
            """Ignores the speed, which our display works out for itself."""

    def report() -> None:
        with lock:
            # Writing lags behind receiving, and less is received than written where chunks repeat.
            done = sum(max(bar.written, bar.received) for bar in bars)
            if total:
                listener(Progress(message, done=min(done, total), total=total))
            else:
                listener(Progress(f"{message} ({_megabytes(done)} so far)", done=done))

    return Bar
