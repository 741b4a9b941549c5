"""The array type of signatures."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
