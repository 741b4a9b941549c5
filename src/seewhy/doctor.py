"""What `doctor` examines and repairs."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing

from seewhy import __version__, plugins
from seewhy.core.errors import SeewhyError
from seewhy.execution.sandbox.confine import GUARDS
from seewhy.execution.sandbox.runner import Sandbox
from seewhy.installation import perception_version
from seewhy.models.choices import Choices
from seewhy.models.management import Finding, role_table
from seewhy.settings import ConfigError, Settings, config_path, read_config
from seewhy.store.database import private_folder
from seewhy.store.files import DamagedError, as_storage_error, set_aside
from seewhy.store.index import DamagedIndexError, Index
from seewhy.store.runs import RunStore

_ROOM_FOR_MODELS = 6 << 30


def _home(settings: Settings) -> str:
    with as_storage_error(settings.home), tempfile.TemporaryFile(dir=private_folder(settings.home)) as probe:
        probe.write(b"?")
    free = shutil.disk_usage(settings.home).free
    warning = ", and the models need about 6" if free < _ROOM_FOR_MODELS else ""
    return f"{settings.home} ({free / 1e9:,.0f} GB free{warning})"


def _config(settings: Settings) -> str:
    return f"{config_path(settings.home)} sets {', '.join(read_config(settings.home)) or 'nothing'}"


def _history(settings: Settings) -> str:
    state = f"{'on' if settings.history else 'off'}, at most {settings.history_mb} MB"
    with closing(RunStore(settings.home, settings.history_mb)) as store:
        store.check()
        last = store.search(limit=1)
    return f"{state}; the last run is {last[0].result.run}" if last else state


def _index(settings: Settings) -> str:
    with closing(Index(settings.home)) as index:
        index.check()
        files = index.counts(b"", perception_version()).files
    return f"holds {files:,} file{'s' * (files != 1)}"


def _guards(_: Settings) -> str:
    with closing(Sandbox()) as sandbox:
        active = sandbox.guards()
    state = f"active: {', '.join(['RestrictedPython', 'separate process', 'time and memory watch', *active])}"
    absent = [name for name in GUARDS if name not in active]
    return f"{state}; not on this system: {', '.join(absent)}" if absent else state


def _device(settings: Settings) -> str:
    from seewhy.runtime.devices import choose_device

    return choose_device(settings.device)


def _plugins(_: Settings) -> str:
    plugins.registered("register_operations")
    return ", ".join(plugins.installed()) or "none"


def diagnose(settings: Settings) -> list[Finding]:
    findings = [Finding("version", f"seewhy {__version__}, Python {sys.version.split()[0]}, {sys.platform}")]
    examinations = {
        "home": _home,
        "settings": _config,
        "history": _history,
        "index": _index,
        "sandbox": _guards,
        "device": _device,
        "plug-ins": _plugins,
    }
    for subject, examine in examinations.items():
        try:
            findings.append(Finding(subject, examine(settings)))
        except (SeewhyError, OSError) as error:
            findings.append(Finding(subject, str(error), False))
    try:
        return findings + [Finding(row["role"], f"{row['model']} ({row['status']})") for row in role_table(settings)]
    except SeewhyError as error:
        return [*findings, Finding("models", str(error), False)]


def set_damaged_files_aside(settings: Settings) -> Iterator[str]:
    """Renames those of the settings, the record of models and the history that are damaged, and says so.

    A damaged index is deleted: it can be made again, and a copy would keep what the user later asks to forget.
    """
    try:
        read_config(settings.home)
    except ConfigError:
        yield f"The default settings now apply; the old ones are in {set_aside(config_path(settings.home))}"
    choices = Choices(settings.home)
    try:
        choices.read("roles")
    except DamagedError:
        yield f"The models will be chosen again; the old record is in {set_aside(choices.path)}"
    with closing(RunStore(settings.home, settings.history_mb)) as store:
        try:
            store.check()
        except DamagedError:
            yield f"A new history starts; the old runs and corrections are in {store.set_aside()}"
    with closing(Index(settings.home)) as index:
        try:
            index.check()
        except DamagedIndexError:
            index.remove()
            yield f"{index.path} was deleted; files will be indexed again as they are needed"
