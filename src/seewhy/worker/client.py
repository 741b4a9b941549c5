"""Carries requests to the resident worker, or to an engine in this process. Imports no model library."""

import contextlib
import json
import os
import socket
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from seewhy.core.errors import WorkerError
from seewhy.core.request import Listener, Progress, Request, ignore_progress
from seewhy.core.result import Result
from seewhy.settings import Settings
from seewhy.worker.address import identity, resident_settings, worker_folder

if TYPE_CHECKING:
    import subprocess

    from seewhy.engine import Engine

_START_SECONDS, _STOP_SECONDS = 20.0, 5.0
_POLL_SECONDS = 0.01
_CRASHES_ALLOWED, _REFUSALS_ALLOWED = 1, 40
HAS_WORKERS = os.name == "posix"


class Session:
    def __init__(self, settings: Settings, listener: Listener = ignore_progress) -> None:
        self.settings, self.listener = settings, listener
        self._engine: Engine | None = None
        self._identity = identity(settings) if settings.worker and HAS_WORKERS else None
        self._started: subprocess.Popen[bytes] | None = None

    def perform(self, request: Request) -> Result:
        request = replace(
            request,
            folder=request.folder or os.getcwd(),
            cache=request.cache and self.settings.cache,
            record=request.record and self.settings.history,
        )
        if self._identity:
            try:
                return self._through_worker(request)
            except WorkerError as error:
                return Result.for_request(request).fail(error)
            except OSError:  # No worker can live here, as in a read-only home.
                self._identity = None
        from seewhy.engine import Engine
        from seewhy.tasks.dispatch import perform

        self._engine = self._engine or Engine(self.settings)
        return perform(self._engine, request, self.listener)

    def _through_worker(self, request: Request) -> Result:
        folder, crashes = worker_folder(self.settings.home), 0
        line = json.dumps({"identity": self._identity, "request": vars(request)}).encode() + b"\n"
        # A worker for other settings or code leaves without accepting, and the next try starts ours.
        for _ in range(_REFUSALS_ALLOWED):
            with self._connect(folder) as connection:
                for message in _replies(connection, line):
                    if "result" in message:
                        return Result(**message["result"])
                    if "progress" in message:
                        self.listener(Progress(**message["progress"]))
                    crashes += "accepted" in message
            if crashes > _CRASHES_ALLOWED:
                raise WorkerError(f"the worker ended twice on this request; its log is {folder / 'log'}")
        raise TimeoutError

    def _connect(self, folder: Path) -> socket.socket:
        deadline = time.monotonic() + _START_SECONDS
        while time.monotonic() < deadline:
            connection = socket.socket(socket.AF_UNIX)
            if connection.connect_ex(str(folder / "socket")) == 0:
                return connection
            connection.close()
            status = self._started.poll() if self._started else 0
            if status is not None and status > 0:  # It failed by itself, as on a full disk, and would again.
                raise ChildProcessError
            if status is not None and worker_pid(folder) is None:
                self._start(folder)
            time.sleep(_POLL_SECONDS)
        raise TimeoutError

    def _start(self, folder: Path) -> None:
        import subprocess

        settings = json.dumps(vars(resident_settings(self.settings)), default=str)
        command = [sys.executable, "-P", "-m", "seewhy.worker.server", settings]
        # glibc otherwise keeps the networks' outgrown buffers, about 400 MB of them.
        variables = {"MALLOC_MMAP_THRESHOLD_": "4000000", **os.environ}
        with (folder / "log").open("wb") as log:
            self._started = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd="/",
                env=variables,
                start_new_session=True,
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._engine:
            self._engine.close()
        if self._started:
            self._started.returncode = self._started.poll() or 0  # It is meant to outlive us.


def _replies(connection: socket.socket, line: bytes) -> Iterator[dict[str, Any]]:
    """They simply end if the worker does."""
    with connection.makefile("rb") as replies, contextlib.suppress(ConnectionError):
        connection.sendall(line)
        yield from (json.loads(reply) for reply in replies if reply.endswith(b"\n"))


def worker_pid(folder: Path) -> int | None:
    """The running worker's, or 0 while it starts. It holds the lock for as long as it lives."""
    import fcntl

    with (folder / "lock").open("a+") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            lock.seek(0)
            return int(lock.read().strip() or 0)
    return None


def running_worker(settings: Settings) -> int | None:
    try:
        return worker_pid(worker_folder(settings.home)) if HAS_WORKERS and settings.home.exists() else None
    except OSError:
        return None


def stop_worker(settings: Settings) -> bool:
    """Whether there was one. Returns when it has gone."""
    pid = running_worker(settings)
    if not pid:
        return False
    import psutil

    # It gives up its lock a moment before it ends. One that has ended is a zombie until its parent looks.
    with contextlib.suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        for end in (process.terminate, process.kill):
            end()
            deadline = time.monotonic() + _STOP_SECONDS
            while process.status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
                time.sleep(_POLL_SECONDS)
    return True
