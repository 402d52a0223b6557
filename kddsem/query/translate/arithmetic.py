"""Arithmetic on numbers, times and durations. An overflow, or an exact division by zero, is an error: NULL."""

import itertools
from fractions import Fraction

from kddsem.query.sql import NULL, UnsupportedError, first
from kddsem.query.translate import constants
from kddsem.query.values import DURATION, NUMERIC, SCALE, Value, either, value_of

ONE = constants.decimal(SCALE)
_PLACES = len(str(SCALE)) - 1


def attempt(sql: str) -> str:
    """NULL where the expression fails."""
    if "(SELECT " in sql:
        raise UnsupportedError("arithmetic on the outcome of EXISTS")
    return f"TRY({sql})"


def _decimal_as_double(sql: str) -> str:
    """Its digits over a power of ten, each rounded to a double first, as pyoxigraph does it."""
    if (scaled := constants.whole_number(sql)) is not None:
        zeros = next(count for count in range(_PLACES, -1, -1) if scaled % 10**count == 0)
        return constants.double(float(scaled // 10**zeros) / float(10 ** (_PLACES - zeros)))
    digits = f"regexp_replace({sql}::VARCHAR, '(.)0{{1,{_PLACES}}}$', '\\1')"
    return f"({digits}::DOUBLE / pow(10, {_PLACES} + strlen({digits}) - strlen({sql}::VARCHAR)))"


def promote(kind: str, sql: str, wider: str) -> str:
    if kind == wider:
        return sql
    if kind == "decimal":
        return _decimal_as_double(sql)
    if (number := constants.whole_number(sql)) is not None:
        return constants.double(float(number)) if wider == "double" else constants.decimal(number * SCALE)
    return f"{sql}::DOUBLE" if wider == "double" else f"({sql}::HUGEINT * {ONE})"


def widest(*kinds: str) -> str:
    return max(kinds, key=NUMERIC.index)


def as_double(value: Value) -> str:
    return first(promote(kind, sql, "double") for kind, sql in value.kinds.items() if kind in NUMERIC)


def _ratio(kind: str, sql: str) -> tuple[str, str] | None:
    """An exact number as a small numerator and denominator, if it is an integer or a constant."""
    if kind == "integer":
        return sql, "1"
    scaled = constants.whole_number(sql)
    if scaled is None:
        return None
    ratio = Fraction(scaled, SCALE)
    return constants.decimal(ratio.numerator), constants.decimal(ratio.denominator)


def _exact_product(operator: str, left: tuple[str, str], right: tuple[str, str]) -> str:
    if operator == "*" and not _ratio(*right):
        left, right = right, left
    ratio = _ratio(*right)
    if not ratio:
        raise UnsupportedError(f"{operator} between computed decimals")
    above, below = ratio if operator == "*" else ratio[::-1]
    return attempt(f"{promote(*left, 'decimal')} * {above} // nullif({below}, 0)")


def _numbers(operator: str, left: tuple[str, str], right: tuple[str, str]) -> dict[str, str]:
    kind = widest(left[0], right[0], "decimal" if operator == "/" else "integer")
    if kind == "decimal" and operator in "*/":
        return {kind: _exact_product(operator, left, right)}
    a, b = promote(*left, kind), promote(*right, kind)
    if kind == "double":
        return {kind: f"({a} {operator} {b})"}
    return {kind: attempt(f"{a}{'::BIGINT' if kind == 'integer' else ''} {operator} {b}")}


def shift(value: Value, months: int, microseconds: str) -> Value:
    """A date or a dateTime, moved."""
    moved = {
        kind: attempt(f"({sql} + to_months({months}) + to_microseconds({microseconds}))::{cast}")
        for kind, cast in (("date", "DATE"), ("dateTime", "TIMESTAMP"))
        if (sql := value.get(kind)) != NULL
    }
    return value_of(moved)


def _pair(operator: str, left: tuple[str, str], right: tuple[str, str]) -> dict[str, str]:
    (kind, a), (other, b) = left, right
    if kind in NUMERIC and other in NUMERIC:
        return _numbers(operator, left, right)
    if operator == "-" and kind == other and kind in ("date", "dateTime"):
        return {DURATION: f"(epoch_us({a}) - epoch_us({b}))"}
    if operator == "+" and kind == DURATION != other:
        return _pair(operator, right, left)
    if operator in "+-" and other == DURATION:
        if kind == DURATION:
            return {DURATION: attempt(f"{a} {operator} {b}")}
        return shift(Value({kind: a}), 0, f"{operator}({b})").kinds
    return {}


def calculate(operator: str, left: Value, right: Value) -> Value:
    pairs = itertools.product(left.kinds.items(), right.kinds.items())
    return either(value_of(_pair(operator, a, b), finite=False) for a, b in pairs)


def signed(operator: str, value: Value) -> Value:
    kinds = {kind: sql for kind, sql in value.kinds.items() if kind in (*NUMERIC, DURATION)}
    if operator == "-":
        kinds = {kind: f"(-{sql})" if kind == "double" else attempt(f"-({sql})") for kind, sql in kinds.items()}
    return value_of(kinds, finite=value.finite)


def rounded(name: str, value: Value) -> Value:
    """ABS, CEIL, FLOOR or ROUND. A half rounds upwards, which is not how SQL rounds one."""

    def floor(sql: str) -> str:
        return f"({sql} - ({sql} % {ONE} + {ONE}) % {ONE})"

    whole, exact, real = (value.get(kind) for kind in NUMERIC)
    results = {
        "ABS": (f"abs({exact})", f"abs({real})"),
        "FLOOR": (floor(exact), f"floor({real})"),
        "CEIL": (floor(f"({exact} + {ONE} - 1)"), f"ceil({real})"),
        "ROUND": (
            floor(f"({exact} + {ONE} // 2)"),
            f"CASE WHEN {real} - trunc({real}) = -0.5 THEN ceil({real}) ELSE round({real}) END",
        ),
    }[name]
    kinds = {"integer": f"abs({whole})" if name == "ABS" else whole, "decimal": results[0], "double": results[1]}
    return value_of({kind: sql for kind, sql in kinds.items() if kind in value.kinds}, finite=value.finite)
