"""Prompt templates and worked examples."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any


@cache
def load_prompts(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text("utf-8"))
