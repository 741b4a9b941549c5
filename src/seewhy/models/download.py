"""Finds a model's files: in a folder, in the hub's cache, or by downloading them."""

import errno
import hashlib
import logging
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from seewhy.core.errors import ModelError, StorageError
from seewhy.core.request import Listener, Progress

_SUPPORT_FILES = (".json", ".txt", ".model", ".jinja")
_DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EACCES, errno.EFBIG)


class UnreachableError(ModelError):
    """The hub gave no answer, so it is not known whether the model can be had."""


@dataclass(frozen=True)
class Files:
    path: Path
    revision: str


def local_files(path: Path) -> Files:
    """A folder has no revision, so its files' sizes and times stand in for one."""
    stats = [
        (file.name, file.stat().st_size, file.stat().st_mtime_ns)
        for file in (sorted(path.iterdir()) if path.is_dir() else [path])
    ]
    return Files(path, hashlib.sha256(repr(stats).encode()).hexdigest()[:40])


def fetch(name: str, listener: Listener, revision: str | None = None) -> Files:
    """`name` is `owner/model`, or `owner/model/file.pt` for an ultralytics checkpoint."""
    import huggingface_hub as hub
    from huggingface_hub import errors

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    repository, _, checkpoint = name.rpartition("/") if name.endswith(".pt") else (name, "", "")
    if repository.count("/") > 1 or not repository or repository.startswith((".", "/", "~")):
        raise ModelError(f"{name} is neither a model on disk nor a hub name")
    try:
        return _download(hub, repository, checkpoint, revision, listener)
    except (errors.HfHubHTTPError, errors.HFValidationError) as error:
        status = getattr(getattr(error, "response", None), "status_code", 400)
        failure = UnreachableError if status == 429 or status >= 500 else ModelError
        raise failure(f"cannot download {name}: the hub does not serve it (HTTP {status})") from None
    except Exception as error:  # The hub's client lets its HTTP library's own errors through.
        if isinstance(error, OSError) and error.errno in _DISK_ERRORS:
            raise StorageError(f"cannot save {name} in {hub.constants.HF_HUB_CACHE}: {error.strerror}") from None
        if isinstance(error, ModelError):
            raise
        if cached := _cached(hub, repository, checkpoint, revision):
            return cached
        reason = str(error).strip().partition("\n")[0][:150] or type(error).__name__
        raise UnreachableError(f"cannot download {name}: the hub cannot be reached ({reason})") from None
    finally:
        hub.close_session()  # Or the resident worker would keep its connection to the hub open.


def _cached(hub: Any, repository: str, checkpoint: str, revision: str | None) -> Files | None:
    found = hub.try_to_load_from_cache(repository, checkpoint or "config.json", revision=revision)
    if not isinstance(found, str):
        return None
    folder = Path(found).parent
    has_weights = checkpoint or any(folder.glob("*.safetensors")) or any(folder.glob("pytorch_model*.bin"))
    return Files(folder / checkpoint, folder.name) if has_weights else None


def _download(hub: Any, repository: str, checkpoint: str, revision: str | None, listener: Listener) -> Files:
    info = hub.model_info(repository, revision=revision, files_metadata=True, timeout=15)
    sizes = {file.rfilename: file.size or 0 for file in info.siblings if "/" not in file.rfilename}
    safe_weights = [file for file in sizes if file.endswith(".safetensors")]
    weights = safe_weights or [file for file in sizes if file.startswith("pytorch_model")]
    wanted = [checkpoint] if checkpoint else [file for file in sizes if file.endswith(_SUPPORT_FILES)] + weights
    if not (checkpoint or weights):
        raise ModelError(f"{repository} holds no weights that transformers can load")
    missing = [
        file for file in wanted if not isinstance(hub.try_to_load_from_cache(repository, file, revision=info.sha), str)
    ]
    total = sum(sizes.get(file, 0) for file in missing)
    if missing:
        listener(Progress(f"Downloading {repository} ({total / 1e6:,.0f} MB)", note=True))
    bar = _progress_bar(f"Downloading {repository}", total, listener)
    paths = [hub.hf_hub_download(repository, file, revision=info.sha, tqdm_class=bar) for file in wanted]
    return Files(Path(paths[-1]).parent / checkpoint, info.sha)


def _progress_bar(message: str, total: int, listener: Listener) -> type:
    from tqdm import tqdm

    lock, done = threading.Lock(), 0

    class Bar(tqdm):
        def __init__(self, *args: Any, **kwargs: Any) -> None:
            super().__init__(disable=True)

        def update(self, n: float | None = 1) -> None:
            nonlocal done
            with lock:
                done += int(n or 0)
                listener(Progress(message, done=min(done, total), total=total))

    return Bar
