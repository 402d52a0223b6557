"""The constants of a query as SQL values."""

import contextlib
import datetime
import math
import re
from decimal import Decimal

from kddsem.model.namespaces import XSD, split_node
from kddsem.query import lexical
from kddsem.query.sql import FALSE, TRUE, UnsupportedError, quote
from kddsem.query.tree import Const
from kddsem.query.values import DURATION, NODE, SCALE, SPACES, Value

_DATE = r"(?!0000)\d{4}-\d\d-\d\d"
_DECIMAL = r"[+-]?(\d{1,18}(\.\d{0,18})?|\.\d{1,18})"
_FORMS = {
    "string": r"(?s).*",
    "integer": r"[+-]?\d{1,18}",
    "decimal": _DECIMAL,
    "double": r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?",
    "boolean": "true|false|1|0",
    "date": _DATE,
    "gYear": r"(?!0000)\d{4}",
    "gYearMonth": r"(?!0000)\d{4}-(0[1-9]|1[0-2])",
}
_MOMENT = re.compile(rf"{_DATE}T\d\d:\d\d:\d\d(\.\d{{1,6}})?(Z|[+-]((0\d|1[0-3]):[0-5]\d|14:00))?", re.ASCII)
_SPAN = re.compile(
    r"(-?)P(?=.)(?:(\d{1,3})Y)?(?:(\d{1,4})M)?(?:(\d{1,5})D)?"
    r"(?:T(?=.)(?:(\d{1,6})H)?(?:(\d{1,8})M)?(?:(\d{1,10}(?:\.\d{1,6})?)S)?)?",
    re.ASCII,
)
_WHOLE = re.compile(r"'(-?\d+)'::(BIGINT|HUGEINT)")
_QUOTED = re.compile(r"'(?:[^']|'')*+'")


def integer(number: int) -> str:
    return f"'{number}'::BIGINT"


def decimal(scaled: int) -> str:
    return f"'{scaled}'::HUGEINT"


def double(number: float) -> str:
    return f"'{number!r}'::DOUBLE"


def whole_number(sql: str) -> int | None:
    """The number in SQL that `integer` or `decimal` wrote, and None for any other SQL."""
    found = _WHOLE.fullmatch(sql)
    return int(found[1]) if found else None


def is_quoted(sql: str) -> bool:
    return bool(_QUOTED.fullmatch(sql))


def timestamp(when: datetime.datetime) -> str:
    """A moment in UTC. One without an offset is taken as written."""
    offset = int((when.utcoffset() or datetime.timedelta()).total_seconds())
    written = f"{quote(when.replace(tzinfo=None).isoformat())}::TIMESTAMP"
    return f"({written} - to_seconds({offset}))" if offset else written


def moment(term: object) -> datetime.datetime | None:
    """The value of a constant xsd:dateTime."""
    if isinstance(term, Const) and term.datatype == XSD + "dateTime" and _MOMENT.fullmatch(term.text):
        with contextlib.suppress(ValueError):
            return datetime.datetime.fromisoformat(term.text)
    return None


def span(term: object) -> tuple[int, int] | None:
    """The months and microseconds of a constant of any of the three duration types."""
    if not isinstance(term, Const) or not (found := _SPAN.fullmatch(term.text)):
        return None
    sign, *parts = found.groups()
    allowed = {
        XSD + "duration": True,
        XSD + DURATION: not any(parts[:2]),
        XSD + "yearMonthDuration": not any(parts[2:]),
    }
    if not allowed.get(term.datatype):
        return None
    years, months, days, hours, minutes, seconds = (Decimal(sign + (part or "0")) for part in parts)
    return int(years * 12 + months), int((((days * 24 + hours) * 60 + minutes) * 60 + seconds) * 10**6)


def _literal(kind: str, text: str) -> str | None:
    if kind not in _FORMS or not re.fullmatch(_FORMS[kind], text, re.ASCII):
        return None
    if kind == "integer":
        return integer(int(text))
    if kind == "decimal":
        numerator, denominator = Decimal(text).as_integer_ratio()
        return decimal(numerator * SCALE // denominator)
    if kind == "double":
        return double(float(text)) if math.isfinite(float(text)) else None
    if kind == "boolean":
        return TRUE if text in ("true", "1") else FALSE
    if kind == "date":
        try:
            return f"{quote(datetime.date.fromisoformat(text).isoformat())}::DATE"
        except ValueError:
            return None
    return quote(text)


def constant(term: Const) -> Value:
    kind, sql = term.datatype.removeprefix(XSD), None
    if not term.datatype:
        node = split_node(term.text)
        kind, sql = (NODE + node[0], integer(node[1])) if node and node[0] in SPACES else ("iri", quote(term.text))
    elif when := moment(term):
        sql = timestamp(when) if when.utcoffset() == datetime.timedelta() else None
    elif length := span(term):
        sql = integer(length[1]) if kind == DURATION else None
    else:
        sql = _literal(kind, term.text)
    if sql is None:
        raise UnsupportedError(f"the literal {lexical.written(term)}")
    return Value({kind: sql}, certain=True)
