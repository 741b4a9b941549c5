"""Sends requests to the resident worker, or to an engine in this process. Imports no model library."""

import contextlib
import json
import os
import socket
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

from seewhy.core.errors import WorkerError
from seewhy.core.request import Listener, Progress, Request, ignore_progress
from seewhy.core.result import Result
from seewhy.settings import Settings
from seewhy.worker.address import Address, address_of, identity, resident_settings
from seewhy.worker.residents import HAS_WORKERS, resident_at, residents

if TYPE_CHECKING:
    import subprocess

    from seewhy.engine import Engine

_START_SECONDS = 20.0
_POLL_SECONDS = 0.01
_CRASHES_ALLOWED, _REFUSALS_ALLOWED = 1, 40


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
                return self._through_worker(request, address_of(self.settings.home, self._identity))
            except WorkerError as error:
                return Result.for_request(request).fail(error)
            except OSError:  # No worker can live here, as in a read-only home.
                self._identity = None
        from seewhy.engine import Engine

        self._engine = self._engine or Engine(self.settings)
        return self._engine.perform(request, self.listener)

    def _through_worker(self, request: Request, address: Address) -> Result:
        crashes = 0
        line = json.dumps({"identity": self._identity, "request": vars(request)}).encode() + b"\n"
        # A worker that was just leaving does not accept, and the next try starts another.
        for _ in range(_REFUSALS_ALLOWED):
            with self._connect(address) as connection:
                for message in _replies(connection, line):
                    if "result" in message:
                        return Result(**message["result"])
                    if "progress" in message:
                        self.listener(Progress(**message["progress"]))
                    crashes += "accepted" in message
            if crashes > _CRASHES_ALLOWED:
                advice = f"its log is {address.log}" if address.log.exists() else "--no-worker shows why"
                raise WorkerError(f"the worker ended twice on this request; {advice}")
        raise TimeoutError

    def _connect(self, address: Address) -> socket.socket:
        deadline = time.monotonic() + _START_SECONDS
        while time.monotonic() < deadline:
            connection = socket.socket(socket.AF_UNIX)
            if connection.connect_ex(str(address.socket)) == 0:
                return connection
            connection.close()
            status = self._started.poll() if self._started else 0
            if status is not None and status > 0:  # It failed by itself, as on a full disk, and would again.
                raise ChildProcessError
            if status is not None and not resident_at(address.lock):
                self._start(address)
            time.sleep(_POLL_SECONDS)
        raise TimeoutError

    def _start(self, address: Address) -> None:
        import subprocess

        settings = json.dumps(vars(resident_settings(self.settings)), default=str)
        command = [sys.executable, "-P", "-m", "seewhy.worker.server", settings, str(self._identity)]
        # glibc otherwise keeps the networks' outgrown buffers, about 400 MB of them.
        variables = {"MALLOC_MMAP_THRESHOLD_": "4000000", **os.environ}
        with open(address.log if self.settings.history else os.devnull, "wb") as log:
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
    """Sends a request's line and yields the replies, which simply end if the worker does."""
    with connection.makefile("rb") as replies, contextlib.suppress(ConnectionError):
        connection.sendall(line)
        yield from (json.loads(reply) for reply in replies if reply.endswith(b"\n"))


def running_worker(settings: Settings) -> int | None:
    """Returns the process id of the home's most recently used worker."""
    return next((resident.pid for resident in residents(settings.home)), None)
