"""What `models` and `doctor` report."""

import shutil
import sys
import tempfile
from contextlib import closing
from dataclasses import dataclass

from seewhy import __version__
from seewhy.core.errors import SeewhyError, as_model_error
from seewhy.core.request import Listener
from seewhy.execution.sandbox.confine import GUARDS
from seewhy.execution.sandbox.runner import Sandbox
from seewhy.models.catalog import ROLES
from seewhy.models.choices import Choices
from seewhy.settings import Settings
from seewhy.store.database import private_folder
from seewhy.store.files import as_storage_error
from seewhy.store.runs import RunStore

_ROOM_FOR_MODELS = 4 << 30


@dataclass(frozen=True)
class Finding:
    subject: str
    detail: str
    ok: bool = True


def role_table(settings: Settings) -> list[dict[str, str]]:
    """Loads and downloads nothing."""
    recorded, rows = Choices(settings.home).read("roles"), []
    for name, role in ROLES.items():
        named = getattr(settings, "llm" if name == "planner" else name, "")
        if named or name in recorded:
            model, status = (named, "named by you") if named else (recorded[name] or role.without, "chosen")
        else:
            model, status = " or ".join(role.candidates), "not fetched yet"
        rows.append({"role": name, "model": model, "status": status, "purpose": role.purpose})
    return rows


def tend_models(settings: Settings, action: str, listener: Listener) -> list[Finding]:
    """`fetch` settles and loads every role; `upgrade` tries better models first; `check` tries known answers."""
    findings = []
    for role in ROLES:
        if role == "planner" and settings.llm:
            continue
        try:
            findings.append(_tend(settings, role, action, listener))
        except SeewhyError as error:
            findings.append(Finding(role, str(error), False))
    return findings


def _tend(settings: Settings, role: str, action: str, listener: Listener) -> Finding:
    from seewhy.models.checks import KNOWN_ANSWERS
    from seewhy.models.toolbox import ModelToolbox
    from seewhy.perception.protocols import Role
    from seewhy.store.cache import Cache

    # A toolbox for each role, so that only one model is in memory at a time.
    cache = Cache(settings.home / "cache.db", settings.cache_mb, "")
    cache.start_request(reuse=False)
    toolbox = ModelToolbox(settings, cache)
    toolbox.listener = listener
    has_the_best = Choices(settings.home).read("roles").get(role) == ROLES[role].candidates[0]
    if action == "upgrade" and not has_the_best and not toolbox.named_by_user(role):
        toolbox.choose(role)
    if not (name := toolbox.name(role)):
        return Finding(role, ROLES[role].without)
    model = toolbox.load(Role[object](role))
    with as_model_error(f"{name} failed"):
        if action == "check" and not KNOWN_ANSWERS[role](model):
            return Finding(role, f"{name} failed its known-answer check", False)
    return Finding(role, name)


def _home(settings: Settings) -> str:
    with as_storage_error(settings.home), tempfile.TemporaryFile(dir=private_folder(settings.home)) as probe:
        probe.write(b"?")
    free = shutil.disk_usage(settings.home).free
    warning = ", and the models need about 4" if free < _ROOM_FOR_MODELS else ""
    return f"{settings.home} ({free / 1e9:,.0f} GB free{warning})"


def _history(settings: Settings) -> str:
    state = f"{'on' if settings.history else 'off'}, at most {settings.history_mb} MB"
    last = RunStore(settings.home, settings.history_mb).search(limit=1)
    return f"{state}; the last run is {last[0].result.run}" if last else state


def _guards(_: Settings) -> str:
    with closing(Sandbox()) as sandbox:
        active = sandbox.guards()
    state = f"active: {', '.join(['RestrictedPython', 'separate process', 'time and memory watch', *active])}"
    absent = [name for name in GUARDS if name not in active]
    return f"{state}; not on this system: {', '.join(absent)}" if absent else state


def _device(settings: Settings) -> str:
    from seewhy.runtime.bundle import choose_device

    return choose_device(settings.device)


def diagnose(settings: Settings) -> list[Finding]:
    findings = [Finding("version", f"seewhy {__version__}, Python {sys.version.split()[0]}, {sys.platform}")]
    for subject, examine in {"home": _home, "history": _history, "sandbox": _guards, "device": _device}.items():
        try:
            findings.append(Finding(subject, examine(settings)))
        except (SeewhyError, OSError) as error:
            findings.append(Finding(subject, str(error), False))
    return findings + [Finding(row["role"], f"{row['model']} ({row['status']})") for row in role_table(settings)]
