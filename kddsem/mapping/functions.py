"""Functions of text alone that a mapping can call, by their names in the namespace urn:kddsem:mapping."""

from collections.abc import Callable
from typing import Any

FUNCTIONS: dict[str, Callable[..., Any]] = {}
