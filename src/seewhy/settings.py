"""Settings: flags beat `SEEWHY_*` variables, which beat `config.toml`."""

import os
import re
import tomllib
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self

from seewhy.core.errors import InputError

_TRUTHS = dict.fromkeys(("1", "true", "yes", "on"), True) | dict.fromkeys(("0", "false", "no", "off"), False)
MODEL_SETTINGS = ("llm", "vlm", "detector", "finder", "depth", "segmenter", "pose")

MOST_SAMPLES = 16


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
    segmenter: str = ""
    pose: str = ""
    samples: int = 1
    """How many programs `llm` writes for a question, to vote on its answer."""
    endpoint_timeout_seconds: int = 300
    cache: bool = True
    cache_mb: int = 500
    history: bool = True
    history_mb: int = 500
    worker: bool = True
    worker_idle_seconds: int = 600

    @classmethod
    def load(cls, *, use_file: bool = True, **flags: Any) -> Self:
        home = Path(flags.pop("home", None) or default_home())
        values = read_config(home) if use_file else {}
        given = {name: value for name in _TYPES if (value := os.environ.get(f"SEEWHY_{name.upper()}"))}
        return cls(home, **values | _checked(given | {name: flag for name, flag in flags.items() if flag is not None}))


_TYPES = {setting.name: type(setting.default) for setting in fields(Settings) if setting.name != "home"}


class ConfigError(InputError):
    """`config.toml` cannot be used. Going on without it could store what its owner had switched off."""


def config_path(home: Path) -> Path:
    return home / "config.toml"


def read_config(home: Path) -> dict[str, Any]:
    path = config_path(home)
    try:
        return _checked(tomllib.loads(path.read_text("utf-8-sig")))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError, InputError) as error:
        cause = getattr(error, "strerror", error)
        raise ConfigError(
            f"cannot read {path}: {cause}. Correct it, or `seewhy doctor --repair` sets it aside"
        ) from None


def _checked(values: dict[str, Any]) -> dict[str, Any]:
    if unknown := values.keys() - _TYPES.keys():
        raise InputError(f"unknown setting {min(unknown)!r}; the settings are {', '.join(_TYPES)}")
    return {name: _converted(name, value, _TYPES[name]) for name, value in values.items()}


def _converted(name: str, value: Any, kind: type) -> Any:
    text = str(value).strip()
    if kind is bool:
        if text.lower() not in _TRUTHS:
            raise InputError(f"the setting {name} must be true or false, not {text!r}")
        return _TRUTHS[text.lower()]
    if kind is int:
        if not text.isdecimal() or int(text) < 1:
            raise InputError(f"the setting {name} must be a positive whole number, not {text!r}")
        if name == "samples" and int(text) > MOST_SAMPLES:
            raise InputError(f"the limit of samples is {MOST_SAMPLES}, not {text}")
        return int(text)
    if name == "device" and not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", text):
        raise InputError(f"the device must be auto, cpu, cuda, cuda:N or mps, not {text!r}")
    # The worker has its own working folder, so a model's path must not be relative.
    is_path = name in MODEL_SETTINGS and text and os.path.exists(os.path.expanduser(text))
    return os.path.abspath(os.path.expanduser(text)) if is_path else text
