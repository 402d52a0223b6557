"""Turns results into a DataFrame. A column's dtype follows from the terms in it, whichever route found them."""

import pandas as pd
import pyarrow as pa

from kddsem.model.namespaces import XSD
from kddsem.query import lexical
from kddsem.query.sql import NULL, first, quote, when
from kddsem.query.values import DURATION, TEXT, Value

_READINGS = {
    "integer": pa.int64(),
    "double": pa.float64(),
    "boolean": pa.bool_(),
    "dateTime": pa.timestamp("us", "UTC"),
    "date": pa.timestamp("s"),
    DURATION: pa.duration("us"),
    "string": pa.string(),
}


def _from_text(sql: str) -> dict[str, str]:
    """The typed readings of a term in N-Triples."""
    text = f"""split_part({sql}, '"', 2)"""

    def typed(names: str, reading: str) -> str:
        return when(f"regexp_matches({sql}, {quote(f'<{XSD}({names})>$')}) AND {sql}[1] = chr(34)", reading)

    def part(letter: str) -> str:
        return f"coalesce(TRY_CAST(regexp_extract({text}, '([0-9.]+){letter}', 1) AS DECIMAL(30, 6)), 0)"

    seconds = f"{part('D')} * 86400 + {part('H')} * 3600 + {part('M')} * 60 + {part('S')}"
    sign = when(f"{text}[1] = '-'", "-1000000", "1000000")
    local = f"TRY_CAST(regexp_replace({text}, '(Z|[+-][0-9:]{{5}})$', '') AS TIMESTAMP)"
    offset = f"TRY_CAST(ltrim(regexp_extract({text}, '[+-][0-9:]{{5}}$'), '+') || ':00' AS INTERVAL)"
    readings = {
        "integer": typed("integer", f"TRY_CAST({text} AS BIGINT)"),
        "double": typed("double|float|decimal", f"TRY_CAST({text} AS DOUBLE)"),
        "boolean": typed("boolean", f"TRY_CAST({text} AS BOOLEAN)"),
        "dateTime": typed("dateTime", f"coalesce({local} - {offset}, {local})"),
        "date": typed("date", f"TRY_CAST({text}[:10] AS DATE)"),
        DURATION: typed(DURATION, f"TRY_CAST(({seconds}) * {sign} AS BIGINT)"),
    }
    untyped = " AND ".join(f"{reading} IS NULL" for reading in readings.values())
    return readings | {"string": when(untyped, lexical.form(TEXT, sql))}


def readings(value: Value) -> dict[str, str]:
    """For each dtype that a value can need, the expression that gives it."""
    if TEXT in value.kinds:
        return _from_text(value.kinds[TEXT])
    found: dict[str, str] = {}
    for kind, sql in value.kinds.items():
        if kind == "decimal":
            kind, sql = "double", f"{lexical.form(kind, sql)}::DOUBLE"
        elif kind not in _READINGS:
            kind, sql = "string", lexical.form(kind, sql)
        found[kind] = first([found.get(kind, NULL), sql])
    return found


def _typed(kind: str, cells: pa.ChunkedArray) -> "pd.Series":
    nullable = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()} if cells.null_count else {}
    series: pd.Series = cells.cast(_READINGS[kind]).to_pandas(types_mapper=nullable.get)
    return series


def column(found: dict[str, pa.ChunkedArray], length: int) -> "pd.Series":
    """One column from the readings of a value. Integers among other numbers become floats; other mixtures, objects."""
    used = {kind: cells for kind, cells in found.items() if cells.null_count < length}
    if not used and len(found) == 1:
        used = found
    parts = {kind: _typed(kind, cells) for kind, cells in used.items()}
    if len(parts) == 1:
        return next(iter(parts.values()))
    if parts.keys() == {"integer", "double"}:
        return parts["double"].fillna(parts["integer"].astype("float64"))
    mixed = pd.Series([None] * length, dtype=object)
    for kind, part in parts.items():
        mixed = mixed.mask(used[kind].is_valid().to_numpy(), part.astype(object))
    return mixed
