"""Pieces of SQL text. Conditions follow three-valued logic, with NULL for an error, and constants fold away."""

from collections.abc import Iterable

TRUE, FALSE, NULL = "TRUE", "FALSE", "NULL"


class UnsupportedError(Exception):
    """The query uses something that is not translated to SQL. The message names it."""


def quote(text: str) -> str:
    """An SQL expression whose value is exactly `text`. No literal reaches SQL in any other way."""
    quoted = "'" + text.replace("'", "''") + "'"
    return "(" + quoted.replace("\0", "' || chr(0) || '") + ")" if "\0" in text else quoted


def name(identifier: str) -> str:
    return '"' + identifier.replace('"', '""') + '"'


def _connect(conditions: Iterable[str], operator: str, neutral: str, decisive: str) -> str:
    parts = [part for part in dict.fromkeys(conditions) if part != neutral]
    if decisive in parts:
        return decisive
    return f"({operator.join(parts)})" if len(parts) > 1 else parts[0] if parts else neutral


def all_of(conditions: Iterable[str]) -> str:
    return _connect(conditions, " AND ", TRUE, FALSE)


def any_of(conditions: Iterable[str]) -> str:
    return _connect(conditions, " OR ", FALSE, TRUE)


def negate(condition: str) -> str:
    return {TRUE: FALSE, FALSE: TRUE, NULL: NULL}.get(condition) or f"(NOT {condition})"


def holds(condition: str) -> str:
    """The condition, with FALSE in place of an error."""
    return {TRUE: TRUE, FALSE: FALSE, NULL: FALSE}.get(condition) or f"coalesce({condition}, FALSE)"


def when(condition: str, then: str, otherwise: str = NULL) -> str:
    if condition == TRUE or then == otherwise:
        return then
    if condition in (FALSE, NULL):
        return otherwise
    return f"CASE WHEN {condition} THEN {then}{'' if otherwise == NULL else f' ELSE {otherwise}'} END"


def first(expressions: Iterable[str]) -> str:
    """The first of the expressions that is not NULL."""
    parts = [part for part in dict.fromkeys(expressions) if part != NULL]
    return f"coalesce({', '.join(parts)})" if len(parts) > 1 else parts[0] if parts else NULL
