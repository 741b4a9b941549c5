"""The process guard: what the operating system denies the child, whatever code it comes to run."""

import errno
import sys
from collections.abc import Callable

from seewhy.execution.sandbox import limits

_ALLOWED_SYSTEM_CALLS = """read write close brk mmap munmap mremap madvise mprotect futex exit exit_group
    rt_sigreturn rt_sigaction rt_sigprocmask sigaltstack clock_gettime gettimeofday getrandom getpid gettid
    sched_yield restart_syscall"""


def confine() -> list[str]:
    """Applies every guard that this system has, for good, and names those that took hold."""
    active = []
    # Each is prepared before any is applied, because preparing opens libraries.
    prepared = []
    for name, prepare in GUARDS.items():
        try:
            prepared.append((name, prepare()))
        except Exception:  # This system lacks the guard, which `doctor` reports.
            continue
    for name, apply in prepared:
        try:
            apply()
        except Exception:
            continue
        active.append(name)
    return active


def _resource_limits() -> Callable[[], None]:
    import resource

    wanted = {
        resource.RLIMIT_CPU: limits.PROCESS_SECONDS,
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_FSIZE: 0,
        resource.RLIMIT_NPROC: 0,
    }
    # With no descriptors left, neither a file nor a socket can be opened.
    wanted[resource.RLIMIT_NOFILE] = 0
    if sys.platform == "linux":  # macOS rejects this limit; there the parent watches memory.
        wanted[resource.RLIMIT_AS] = limits.MEMORY_BYTES

    def apply() -> None:
        for kind, value in wanted.items():
            resource.setrlimit(kind, (value, value))

    return apply


def _landlock() -> Callable[[], None]:
    from landlock import Ruleset

    return Ruleset().apply


def _seccomp() -> Callable[[], None]:
    import ctypes.util

    # The library's search starts helper programs, which takes longer than the rest of the start-up.
    ctypes.util.find_library = {"c": "libc.so.6", "seccomp": "libseccomp.so.2"}.get  # type: ignore[assignment]
    import pyseccomp

    rules = pyseccomp.SyscallFilter(pyseccomp.ERRNO(errno.EPERM))
    for name in _ALLOWED_SYSTEM_CALLS.split():
        rules.add_rule(pyseccomp.ALLOW, name)
    return rules.load


GUARDS = {"resource limits": _resource_limits, "landlock": _landlock, "seccomp": _seccomp}
