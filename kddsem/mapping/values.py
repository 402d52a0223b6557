"""Reads the values of canonical XML: numbers with their written precision, and samples."""

import math
import re
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

_NUMBER = re.compile(r"[+-]?(?=\.?\d)\d*(?:\.(\d*))?(?:[eE]([+-]?\d{1,3}))?", re.ASCII)
_QUANTITY = re.compile(rf"\s*(<=|>=|[<>≤≥=])?\s*({_NUMBER.pattern})\s*", re.ASCII)
COMPARATORS = {"<": "<", "<=": "<=", "≤": "<=", ">": ">", ">=": ">=", "≥": ">=", "=": None}


def number(text: str) -> float | None:
    """The finite number that the text is, or None."""
    return value if _NUMBER.fullmatch(text.strip()) and math.isfinite(value := float(text)) else None


@lru_cache(maxsize=1 << 16)
def quantity(text: str) -> dict[str, Any]:
    """The columns that a quantity's value fills, or none if it is no number."""
    found = _QUANTITY.fullmatch(text)
    if not found or not math.isfinite(value := float(found[2])):
        return {}
    last_digit = int(found[4] or 0) - len(found[3] or "")
    columns = {"written": found[2], "number": value, "half_digit": float(f"5e{min(last_digit, 300) - 1}")}
    return {**columns, "comparator": COMPARATORS[found[1]]} if found[1] else columns


def samples(text: str) -> NDArray[np.float64]:
    """The numbers of a list, with NaN for every other word."""
    words = text.split()
    try:
        values = np.array(words, dtype=np.float64)
    except ValueError:
        values = np.array([number(word) for word in words], dtype=np.float64)
    return np.where(np.isfinite(values), values, np.nan)
