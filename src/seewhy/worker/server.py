"""The resident worker: one engine behind an owner-only socket, serving one request at a time."""

import contextlib
import itertools
import json
import os
import select
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from seewhy.core.request import Progress, Request
from seewhy.runtime.memory import release_freed_memory
from seewhy.settings import Settings
from seewhy.worker.address import Address, address_of
from seewhy.worker.residents import dismiss_sole_worker, occupying, should_make_way

_POLL_SECONDS = 1.0
_CLIENT_SECONDS = 30.0
_ABANDONED_SECONDS = 3.0
_REQUESTS_BETWEEN_TRIMS = 25


class _ClientGone(BaseException):
    """The client hung up. It is no `Exception`, so it passes every handler between a progress event and the server."""


def _send(connection: socket.socket, **message: Any) -> None:
    try:
        connection.sendall(json.dumps(message).encode() + b"\n")
    except OSError:
        raise _ClientGone from None


def _report(connection: socket.socket, progress: Progress) -> None:
    _send(connection, progress=vars(progress))


@contextlib.contextmanager
def _ending_if_abandoned(connection: socket.socket) -> Iterator[None]:
    """Ends the worker if a request is still running some seconds after its client has gone.

    A request stops by itself at its next progress event. One that is stuck, as on a stalled endpoint, would keep every
    later command waiting; this way the next command starts another worker.
    """
    done = threading.Event()

    def watch() -> None:
        while not done.wait(_POLL_SECONDS):
            has_hung_up = select.select([connection], [], [], 0)[0]  # A client sends nothing after its request.
            if has_hung_up and not done.wait(_ABANDONED_SECONDS):
                signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
                return

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()


def _mark_used(address: Address) -> None:
    # The kernel's own timestamps move in ticks of some milliseconds, so two quick requests could tie.
    now = time.time_ns()
    with contextlib.suppress(OSError):
        os.utime(address.lock, ns=(now, now))


def serve(settings: Settings, identity: str) -> None:
    address = address_of(settings.home, identity)
    with occupying(address) as lock, socket.socket(socket.AF_UNIX) as listener:
        if not lock:
            return
        lock.truncate(0)
        print(os.getpid(), file=lock, flush=True)
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        address.socket.unlink(missing_ok=True)
        with contextlib.suppress(SystemExit):
            listener.bind(str(address.socket))
            address.socket.chmod(0o600)
            listener.listen(128)
            dismiss_sole_worker(address.socket.parent)
            _accept_until_idle(listener, address, settings, identity)
        address.remove()  # After a crash, the log stays.


def _accept_until_idle(listener: socket.socket, address: Address, settings: Settings, ours: str) -> None:
    from seewhy.engine import Engine

    listener.settimeout(_POLL_SECONDS)
    last_used, served = time.monotonic(), itertools.count(1)
    with Engine(settings) as engine:
        while address.socket.exists():
            idle_seconds = time.monotonic() - last_used
            is_wanted = select.select([listener], [], [], 0)[0]
            if not is_wanted and (
                idle_seconds > settings.worker_idle_seconds or should_make_way(settings.home, idle_seconds)
            ):
                return
            with contextlib.suppress(TimeoutError, _ClientGone), listener.accept()[0] as connection:
                connection.settimeout(_CLIENT_SECONDS)
                with connection.makefile("rb") as lines:
                    line = lines.readline()
                if not line.endswith(b"\n"):
                    continue
                message = json.loads(line)
                if message["identity"] != ours:
                    return
                _mark_used(address)
                _send(connection, accepted=True)
                with _ending_if_abandoned(connection):
                    result = engine.perform(Request(**message["request"]), partial(_report, connection))
                last_used = time.monotonic()
                _mark_used(address)
                _send(connection, result=result.to_dict())
                engine.sandbox.prepare()
                if next(served) % _REQUESTS_BETWEEN_TRIMS == 0:
                    release_freed_memory()


if __name__ == "__main__":
    given = json.loads(sys.argv[1])
    serve(Settings(**given | {"home": Path(given["home"])}), sys.argv[2])
