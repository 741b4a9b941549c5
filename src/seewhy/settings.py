"""Settings: flags beat `SEEWHY_*` variables, which beat `config.toml`."""

import os
import re
import tomllib
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self

from seewhy.core.errors import InputError

_TRUTHS = dict.fromkeys(("1", "true", "yes", "on"), True) | dict.fromkeys(("0", "false", "no", "off"), False)
MODEL_SETTINGS = ("llm", "vlm", "detector", "finder", "depth")


def default_home() -> Path:
    if named := os.environ.get("SEEWHY_HOME"):
        return Path(named).expanduser().absolute()
    from platformdirs import user_data_path

    return user_data_path("seewhy", appauthor=False)


@dataclass(frozen=True)
class Settings:
    home: Path = field(default_factory=default_home)
    device: str = "auto"
    llm: str = ""
    vlm: str = ""
    detector: str = ""
    finder: str = ""
    depth: str = ""
    cache: bool = True
    cache_mb: int = 500
    history: bool = True
    history_mb: int = 500
    worker: bool = True
    worker_idle_seconds: int = 600

    @classmethod
    def load(cls, **flags: Any) -> Self:
        home = Path(flags.pop("home", None) or default_home())
        types = {setting.name: type(setting.default) for setting in fields(cls) if setting.name != "home"}
        values = _read_config(home / "config.toml")
        if unknown := (values.keys() | flags.keys()) - types.keys():
            raise InputError(f"unknown setting {min(unknown)!r}; {home / 'config.toml'} may set {', '.join(types)}")
        values |= {name: value for name in types if (value := os.environ.get(f"SEEWHY_{name.upper()}"))}
        values |= {name: value for name, value in flags.items() if value is not None}
        return cls(home, **{name: _converted(name, value, types[name]) for name, value in values.items()})


def _read_config(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path}: {error}") from error


def _converted(name: str, value: Any, kind: type) -> Any:
    text = str(value).strip()
    if kind is bool:
        if text.lower() not in _TRUTHS:
            raise InputError(f"the setting {name} must be true or false, not {text!r}")
        return _TRUTHS[text.lower()]
    if kind is int:
        if not text.isdecimal() or int(text) < 1:
            raise InputError(f"the setting {name} must be a positive whole number, not {text!r}")
        return int(text)
    if name == "device" and not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", text):
        raise InputError(f"the device must be auto, cpu, cuda, cuda:N or mps, not {text!r}")
    # The worker has its own working folder, so a model's path must not be relative.
    is_path = name in MODEL_SETTINGS and text and os.path.exists(os.path.expanduser(text))
    return os.path.abspath(os.path.expanduser(text)) if is_path else text
