"""What `models` and `doctor` report."""

import shutil
import sys
from dataclasses import dataclass

from seewhy.errors import SeewhyError, as_model_error
from seewhy.models.catalog import ROLES
from seewhy.models.choices import Choices
from seewhy.records import Listener
from seewhy.settings import Settings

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
    """`fetch` settles and loads every role; `upgrade` tries better models first; `check` runs the known-answer
    checks.
    """
    from seewhy.models.checks import KNOWN_ANSWERS
    from seewhy.models.toolbox import ModelToolbox
    from seewhy.perception.protocols import Role
    from seewhy.store.cache import Cache

    findings, recorded = [], Choices(settings.home).read("roles")
    for role in (role for role in ROLES if role != "planner" or not settings.llm):
        # A toolbox for each role, so that only one model is in memory at a time.
        cache = Cache(settings.home / "cache.db", settings.cache_mb, "")
        cache.start_request(reuse=False)
        toolbox = ModelToolbox(settings, cache)
        toolbox.listener = listener
        try:
            if (
                action == "upgrade"
                and not toolbox.named_by_user(role)
                and recorded.get(role) != ROLES[role].candidates[0]
            ):
                toolbox.choose(role)
            name = toolbox.name(role)
            model = name and toolbox.load(Role[object](role))
            with as_model_error(f"{name} failed"):
                passed = not name or action != "check" or KNOWN_ANSWERS[role](model)
            findings.append(
                Finding(role, (name or ROLES[role].without) + " failed its known-answer check" * (not passed), passed)
            )
        except SeewhyError as error:
            findings.append(Finding(role, str(error), False))
    return findings


def diagnose(settings: Settings) -> list[Finding]:
    import tempfile

    from seewhy import __version__
    from seewhy.runtime.bundle import choose_device
    from seewhy.sandbox.runner import Sandbox
    from seewhy.store.database import private_folder
    from seewhy.store.runs import RunStore

    def home() -> str:
        with tempfile.TemporaryFile(dir=private_folder(settings.home)):
            free = shutil.disk_usage(settings.home).free
        return (
            f"{settings.home} ({free / 1e9:,.0f} GB free{', and the models need about 4' * (free < _ROOM_FOR_MODELS)})"
        )

    def history() -> str:
        last = RunStore(settings.home, settings.history_mb).search(limit=1)
        return f"{'on' if settings.history else 'off'}, at most {settings.history_mb} MB" + (
            f"; the last run is {last[0].result.run}" if last else ""
        )

    def guards() -> str:
        sandbox = Sandbox()
        try:
            active = sandbox.guards()
        finally:
            sandbox.close()
        absent = [name for name in ("resource limits", "landlock", "seccomp") if name not in active]
        always = ["RestrictedPython", "separate process", "time and memory watch"]
        return f"active: {', '.join(always + active)}" + f"; not on this system: {', '.join(absent)}" * bool(absent)

    findings = [Finding("version", f"seewhy {__version__}, Python {sys.version.split()[0]}, {sys.platform}")]
    for subject, examine in {
        "home": home,
        "history": history,
        "sandbox": guards,
        "device": lambda: choose_device(settings.device),
    }.items():
        try:
            findings.append(Finding(subject, examine()))
        except (SeewhyError, OSError) as error:
            findings.append(Finding(subject, str(error), False))
    return findings + [Finding(row["role"], f"{row['model']} ({row['status']})") for row in role_table(settings)]
