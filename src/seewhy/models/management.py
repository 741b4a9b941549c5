"""Lists, fetches, upgrades and checks each role's model."""

from dataclasses import dataclass
from typing import Any

from seewhy.core.errors import SeewhyError, as_model_error
from seewhy.core.request import Listener
from seewhy.models.choices import Choices
from seewhy.models.registry import ModelRegistry, defaults_for, roles
from seewhy.models.roles import Role
from seewhy.settings import Settings
from seewhy.store.cache import Cache


@dataclass(frozen=True)
class Finding:
    subject: str
    detail: str
    ok: bool = True


def role_table(settings: Settings) -> list[dict[str, str]]:
    """Lists each role's model, and loads and downloads nothing."""
    recorded, rows = Choices(settings.home).read("roles"), []
    for role in roles():
        if named := getattr(settings, "llm" if role.name == "planner" else role.name, ""):
            model, status = named, "named by you"
        elif recorded.get(role.name) in defaults_for(role):
            model, status = recorded[role.name], "chosen"
        else:
            model, status = " or ".join(defaults_for(role)), "not fetched yet"
        rows.append({"role": role.name, "model": model, "status": status, "purpose": role.purpose})
    return rows


def manage_models(settings: Settings, action: str, listener: Listener) -> list[Finding]:
    """Applies an action to every role's model, and reports on each.

    `fetch` settles and loads them; `upgrade` tries better models first; `check` tries known answers.
    """
    Choices(settings.home).read("roles")  # A damaged record would fail every role alike.
    findings = []
    for role in roles():
        if role.name == "planner" and settings.llm:
            continue
        try:
            findings.append(_manage(settings, role, action, listener))
        except SeewhyError as error:
            findings.append(Finding(role.name, str(error), False))
    return findings


def _manage(settings: Settings, role: Role[Any], action: str, listener: Listener) -> Finding:
    # A registry for each role, so that only one model is in memory at a time.
    cache = Cache(settings.home / "cache.db", settings.cache_mb, "")
    cache.start_request(reuse=False)
    models = ModelRegistry(settings, cache)
    good_enough = defaults_for(role)[: 1 if action == "upgrade" else None]
    if not models.named_by_user(role) and Choices(settings.home).read("roles").get(role.name) not in good_enough:
        models.choose(role, listener)
    name = models.assigned(role, listener).name
    models.load(role, listener)
    with as_model_error(f"{name} failed"):
        if action == "check" and not models.passes_check(role, listener):
            return Finding(role.name, f"{name} failed its known-answer check", False)
    return Finding(role.name, name)
