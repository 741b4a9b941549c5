"""What a recipe gives: a pretrained model cut into plain tensor-to-tensor networks. Imports no torch."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from seewhy.core.arrays import Array

Tensors = tuple[Any, ...]


@dataclass
class Graph:
    module: Any
    examples: list[Tensors]
    """Inputs to trace with. A size is dynamic where the first and the last differ in it."""
    eight_bit_weights: bool = False
    eight_bit_part: str = ""
    """Names a submodule that also computes in eight bits, where the processor gains by that."""
    typical_inputs: list[Tensors] = field(default_factory=list)
    """Real inputs, which give the ranges of that part's values."""


@dataclass
class Built:
    graphs: dict[str, Graph]
    arrays: dict[str, Array] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)


Recipe = Callable[[Path], Built]
"""A module-level function, since another process imports it by name. Its name names the export's folder."""
