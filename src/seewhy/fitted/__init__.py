"""Weights and thresholds made by the scripts in `training/`."""

import json
from functools import cache
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent


@cache
def load_json(name: str) -> Any:
    return json.loads((FOLDER / f"{name}.json").read_text("utf-8"))
