"""The parts of a report."""

from dataclasses import dataclass
from typing import NamedTuple

from kddsem.model.terms import lexical, plain


class Result(NamedTuple):
    """One finding. `shape`, `focus`, `path` and `value` are in Turtle."""

    rule: str
    severity: str
    message: str
    detail: str | None
    shape: str
    component: str
    focus: str
    path: str | None
    value: str | None
    file: str | None
    line: int | None


@dataclass(frozen=True)
class Example:
    """A finding in plain text. `focus` is an IRI that `kddsem explain` accepts."""

    focus: str
    file: str | None
    line: int | None
    value: str | None
    detail: str | None

    @classmethod
    def of(cls, result: Result) -> "Example":
        value = plain(result.value) if result.value and result.value != result.focus else None
        return cls(lexical(result.focus), result.file, result.line, value, result.detail)


@dataclass(frozen=True)
class Rule:
    """The findings of one shape."""

    rule: str
    severity: str
    count: int
    message: str
    examples: list[Example]
