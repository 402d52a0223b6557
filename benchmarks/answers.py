"""Whether two engines gave the same rows."""

import math
import re
from collections.abc import Sequence
from datetime import UTC, datetime

from benchmarks.vocabulary import AS_PEER

Cell = float | str
Rows = Sequence[Sequence[object]]
#: Virtuoso prints six digits of a double.
_TOLERANCE = 1e-5


def _cell(given: object) -> Cell:
    text = "" if given is None else str(given)
    if literal := re.fullmatch(r'"(.*)"(\^\^<.*>)?|<(.*)>', text):
        text = literal[3] or literal[1]
    if text.lower() in ("true", "false"):
        return float(text.lower() == "true")
    if re.fullmatch(r"[-+]?[\d.]+([eE][-+]?\d+)?", text):
        return float(text)
    if re.match(r"\d{4}-\d\d-\d\d($|[T Z])", text):
        time = datetime.fromisoformat(text.removesuffix("Z"))
        return (time.astimezone(UTC) if time.tzinfo else time).replace(tzinfo=None).isoformat()
    return AS_PEER.get(text, text)


def _plain(rows: Rows, ordered: bool) -> list[list[Cell]]:
    def key(row: list[Cell]) -> tuple[list[str], list[float]]:
        texts = [cell if isinstance(cell, str) else "" for cell in row]
        return texts, [cell for cell in row if isinstance(cell, float)]

    cells = [[_cell(cell) for cell in row] for row in rows]
    return cells if ordered else sorted(cells, key=key)


def _same(one: Cell, other: Cell) -> bool:
    if isinstance(one, float) and isinstance(other, float):
        return math.isclose(one, other, rel_tol=_TOLERANCE, abs_tol=1e-9)
    return one == other


def difference(own: Rows, other: Rows, *, ordered: bool = False) -> str | None:
    """The first difference between two answers, or None if they agree."""
    if len(own) != len(other):
        return f"{len(own)} rows against {len(other)}"
    for left, right in zip(_plain(own, ordered), _plain(other, ordered), strict=True):
        if len(left) != len(right) or not all(map(_same, left, right)):
            return f"{left} against {right}"
    return None
