"""Truth, equality and order of terms."""

import datetime
import itertools

from kddsem.query import lexical
from kddsem.query.sql import FALSE, NULL, TRUE, all_of, any_of, first, when
from kddsem.query.translate import arithmetic, constants
from kddsem.query.values import NUMERIC, Value, is_resource, same_term, value_of

#: Literals whose order is that of their text, also from one kind to another.
_TEXTUAL = {"string", "boolean", "date", "gYear", "gYearMonth"}


def truth(condition: str, *, certain: bool = False) -> Value:
    return value_of({"boolean": condition}, certain=certain or condition in (TRUE, FALSE))


def effective(value: Value) -> str:
    """The effective boolean value."""
    tests = {
        "boolean": "{0}",
        "string": "({0} <> '')",
        "integer": "({0} <> 0)",
        "decimal": "({0} <> 0)",
        "double": "({0} <> 0 AND NOT isnan({0}))",
    }
    return first(tests[kind].format(sql) for kind, sql in value.kinds.items() if kind in tests)


def _doubles(operator: str, a: str, b: str, suspects: list[str], both_double: bool) -> str:
    """SQL takes NaN as the greatest number. In SPARQL it equals nothing, and is in order only with the same term."""
    plain, odd = f"({a} {operator} {b})", any_of(f"isnan({sql})" for sql in suspects)
    if operator == "=":
        return when(odd, when(f"{plain} IS NOT NULL", FALSE), plain)
    same = when(f"isnan({a}) AND isnan({b})", TRUE if "=" in operator else FALSE) if both_double else NULL
    return when(odd, same, plain)


def _pair(operator: str, left: Value, kind: str, right: Value, other: str) -> str | None:
    """The comparison in rows where the terms have these kinds, or None if such terms cannot be compared."""
    a, b = left.kinds[kind], right.kinds[other]
    if kind in NUMERIC and other in NUMERIC:
        wide = arithmetic.widest(kind, other)
        suspects = [
            sql for sql, own, value in ((a, kind, left), (b, other, right)) if own == "double" and not value.finite
        ]
        a, b = arithmetic.promote(kind, a, wide), arithmetic.promote(other, b, wide)
        return _doubles(operator, a, b, suspects, kind == other)
    if kind != other:
        return None
    if operator == "=" and constants.is_quoted(a) and constants.is_quoted(b):
        return TRUE if a == b else FALSE
    if operator != "=" and (is_resource(kind) or kind == "boolean"):
        return when(f"{a} = {b}", TRUE if "=" in operator else FALSE)
    return f"({a} {operator} {b})"


def compare(operator: str, left: Value, right: Value) -> str:
    """`=`, `<`, `>`, `<=` or `>=`. Terms that cannot be compared are unequal, and their order is an error."""
    pairs = [_pair(operator, left, kind, right, other) for kind, other in itertools.product(left.kinds, right.kinds)]
    unequal = when(all_of([left.bound, right.bound]), FALSE) if operator == "=" and None in pairs else NULL
    return first([*(pair for pair in pairs if pair), unequal])


def compare_with_moment(operator: str, left: Value, moment: datetime.datetime) -> str:
    """A moment without a zone could be up to 14 hours either way, and only times beyond that are in order with it."""
    written = constants.timestamp(moment)
    if moment.tzinfo:
        return compare(operator, left, Value({"dateTime": written}, certain=True))
    if operator == "=":
        return when(left.bound, FALSE)
    if (time := left.get("dateTime")) == NULL:
        return NULL
    later, earlier = f"{time} > {written} + INTERVAL 14 HOUR", f"{time} < {written} - INTERVAL 14 HOUR"
    return when(f"{later} OR {earlier}", later if ">" in operator else earlier)


def among(value: Value, options: list[Value]) -> str:
    if not options:
        return when(value.bound, FALSE)
    if len(value.kinds) == 1 and value.finite and all(option.kinds.keys() == value.kinds.keys() for option in options):
        ((kind, sql),) = value.kinds.items()
        if not constants.is_quoted(sql):
            return f"({sql} IN ({', '.join(option.kinds[kind] for option in options)}))"
    return any_of(compare("=", value, option) for option in options)


def identical(left: Value, right: Value) -> str:
    if "double" not in left.kinds and len(left.kinds) == 1 and left.kinds.keys() == right.kinds.keys():
        return compare("=", left, right)
    same = same_term(left, right)
    return when(all_of([left.bound, right.bound]), same if same == FALSE else f"coalesce({same}, FALSE)")


def families(value: Value) -> list[Value]:
    """The value, split into the sets of kinds that are in order with one another. IRIs come last."""
    found: dict[str, dict[str, str]] = {}
    for kind, sql in value.kinds.items():
        family = "" if is_resource(kind) else "number" if kind in NUMERIC else "text" if kind in _TEXTUAL else kind
        found.setdefault(family, {})[kind] = sql
    return [Value(found[family]) for family in sorted(found, reverse=True)]


def sort_keys(value: Value) -> list[str]:
    """What to sort by, NULLS FIRST, to put unbound before IRIs and IRIs before literals.

    The standard leaves the order of unlike literals open. Here each family comes together.
    """
    keys: list[str] = []
    for family in families(value):
        if len(family.kinds) == 1:
            keys += family.kinds.values()
        else:
            keys.append(arithmetic.as_double(family) if family.kinds.keys() <= set(NUMERIC) else lexical.text(family))
    return keys
