"""One child process, and the messages from it. The child is not trusted."""

import contextlib
import json
import math
import os
import queue
import subprocess
import sys
import threading
import time
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import psutil

from seewhy.core.errors import LimitError, ProgramError, SandboxLostError
from seewhy.execution.sandbox import limits

_START_SECONDS = 30.0
_WATCH_INTERVAL = 0.05
_CHILD_PACKAGES = ("seewhy", "RestrictedPython", "landlock", "pyseccomp")
_INHERITED = ("SYSTEMROOT", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "DYLD_FALLBACK_LIBRARY_PATH")
"""Some Pythons cannot find their own libraries without these."""


def child_command(code: str) -> list[str]:
    """An isolated interpreter, without site packages' start-up hooks, that can import the child's packages."""
    specs = [spec for spec in map(find_spec, _CHILD_PACKAGES) if spec and spec.origin]
    folders = sorted(
        {str(Path(str(spec.origin)).parents[1 if spec.submodule_search_locations else 0]) for spec in specs}
    )
    # In a Windows virtual environment `sys.executable` is a launcher, whose memory says nothing.
    python = getattr(sys, "_base_executable", sys.executable)
    return [python, "-S", "-s", "-P", "-c", f"import sys; sys.path += {folders!r}; {code}"]


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return number


def parse_message(line: bytes) -> dict[str, Any]:
    try:
        message = json.loads(line, parse_float=_finite, parse_constant=_finite)
    except (ValueError, RecursionError):
        message = None
    if not isinstance(message, dict) or not isinstance(message.get("type"), str):
        raise ProgramError("the sandbox process sent a malformed message")
    return message


class ChildProcess:
    def __init__(self) -> None:
        # A fixed hash seed keeps the order of a program's sets the same from run to run.
        environment = {"PYTHONHASHSEED": "0"} | {name: os.environ[name] for name in _INHERITED if name in os.environ}
        self._process = subprocess.Popen(
            child_command("from seewhy.execution.sandbox.child import main; main()"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=environment,
            cwd=os.path.abspath(os.sep),
            start_new_session=True,
        )
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._outgoing: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self.seconds_waited = 0.0
        self._guards: list[str] | None = None
        threading.Thread(target=self._converse, daemon=True).start()

    def _converse(self) -> None:
        """Reads one line for each line written, in a thread, so that a child that stalls cannot block the caller."""
        stdin, stdout = self._process.stdin, self._process.stdout
        assert stdin and stdout
        with contextlib.suppress(OSError), stdin, stdout:
            self._lines.put(stdout.readline(limits.MESSAGE_BYTES))
            while (line := self._outgoing.get()) is not None:
                stdin.write(line)
                stdin.flush()
                self._lines.put(stdout.readline(limits.MESSAGE_BYTES))
        self._lines.put(b"")

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def guards(self) -> list[str]:
        """Waits for the child to be ready, and names the guards that it is under."""
        if self._guards is None:
            self._guards = self._receive(_START_SECONDS)["guards"]
        return self._guards

    def exchange(self, message: dict[str, Any], seconds: float) -> dict[str, Any]:
        self._outgoing.put(json.dumps(message).encode() + b"\n")
        started = time.monotonic()
        reply = self._receive(seconds)
        self.seconds_waited += time.monotonic() - started
        return reply

    def _receive(self, seconds: float) -> dict[str, Any]:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            try:
                line = self._lines.get(timeout=_WATCH_INTERVAL)
            except queue.Empty:
                self._check_memory()
                continue
            if not line:
                raise SandboxLostError("the sandbox process ended unexpectedly")
            return parse_message(line)
        raise LimitError(f"the program ran for more than {limits.SECONDS:g} seconds")

    def _check_memory(self) -> None:
        with contextlib.suppress(psutil.Error):
            if psutil.Process(self._process.pid).memory_info().rss > limits.MEMORY_BYTES:
                raise LimitError(f"the program needed more than {limits.MEMORY_BYTES >> 20} MB of memory") from None

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._outgoing.put(None)
