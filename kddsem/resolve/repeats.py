"""Finds the assertions that repeat one another. They count once, and keep all their origins."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from kddsem.model.times import PRECISIONS

_FINENESS = {name: -rank for rank, name in enumerate(PRECISIONS)}
_MICROSECONDS = {"hour": 3_600_000_000, "minute": 60_000_000}
_RELATIVE = 1e-4


class Claim(NamedTuple):
    """An assertion, as far as it is compared with others of its register and code."""

    id: int
    #: Its section, message or table, in one version of one file.
    list: int
    path: str
    file_version: int
    kind: str
    non_fact: str | None
    time: int | None
    precision: str | None
    day: int | None
    elapsed: float | None
    specimen: str | None
    conditions: str | None
    #: The issuer and the source's id together, and what orders the claims that share them.
    source: str | None
    version: float | None
    issued: int | None
    edition: float | None
    status: str | None
    #: The number and half its last written digit, both in `unit`, which is the concept's where it can be.
    value: float | None
    margin: float | None
    unit: str | None
    comparator: str | None
    answers: str | None
    dose: float | None
    #: Whatever else must be equal: a text, an answer's label, or the digest of samples.
    content: str | None


@dataclass(slots=True, eq=False)
class Fact:
    """Claims of one thing, from different lists. The first is the most exact."""

    claims: list[Claim]
    lists: set[int] = field(default_factory=set)
    specimen: str | None = None
    conditions: str | None = None

    def add(self, claim: Claim) -> None:
        self.claims.append(claim)
        self.lists.add(claim.list)
        self.specimen = self.specimen or claim.specimen
        self.conditions = self.conditions or claim.conditions


def _agree(one: object, other: object) -> bool:
    return one is None or other is None or one == other


def same_circumstances(one: Claim | Fact, other: Claim | Fact) -> bool:
    """A source that is silent on specimen or conditions contradicts none."""
    return _agree(one.specimen, other.specimen) and _agree(one.conditions, other.conditions)


def _same_value(one: Claim, other: Claim) -> bool:
    if one.value is None or other.value is None:
        return one.value == other.value
    gap = abs(one.value - other.value)
    overlap = gap < ((one.margin or 0) + (other.margin or 0)) * (1 - 1e-9)  # 5.4 and 5.5 only touch
    close = gap <= _RELATIVE * max(abs(one.value), abs(other.value))
    return (overlap or close) and one.unit == other.unit and one.comparator == other.comparator


def _same_thing(one: Claim, other: Claim) -> bool:
    if (one.kind, one.non_fact) != (other.kind, other.non_fact):
        return False
    if one.kind == "Quantity":
        return _same_value(one, other)
    if one.kind == "Category" and one.answers and other.answers:
        return not set(one.answers.split()).isdisjoint(other.answers.split())
    if one.kind == "Measurement" and one.time is None and one.elapsed is None:
        return one.path == other.path or (one.source is not None and one.source == other.source)
    return one.content == other.content and _agree(one.dose, other.dose)


def _within(fine: Claim, coarse: Claim) -> bool:
    """Whether a time lies in the day, hour or minute that another claim of the same day states."""
    if _FINENESS[fine.precision or ""] >= _FINENESS[coarse.precision or ""]:
        return False
    span = _MICROSECONDS.get(coarse.precision or "")
    return span is None or 0 <= (fine.time or 0) - (coarse.time or 0) < span


def _exactness(claim: Claim) -> tuple[object, ...]:
    silent = (claim.specimen is None) + (claim.conditions is None)
    return _FINENESS.get(claim.precision or "", 1), claim.margin or 0, silent, claim.path, claim.file_version, claim.id


def pair(claims: list[Claim]) -> list[Fact]:
    """Group the claims of one register and code: distinct within a list, and paired one to one across lists."""
    facts: list[Fact] = []
    at_time: dict[tuple[int | None, float | None], list[Fact]] = defaultdict(list)
    on_day: dict[int | None, list[Fact]] = defaultdict(list)

    def nearest(claim: Claim, candidates: list[Fact]) -> Fact | None:
        best, least = None, 0.0
        for fact in candidates:
            first = fact.claims[0]
            if claim.list not in fact.lists and _same_thing(first, claim) and same_circumstances(fact, claim):
                gap = abs((first.value or 0) - (claim.value or 0))
                if not gap:
                    return fact
                if best is None or gap < least:
                    best, least = fact, gap
        return best

    for claim in sorted(claims, key=_exactness):
        fact = nearest(claim, at_time[claim.time, claim.elapsed])
        if fact is None and claim.precision in ("day", "hour", "minute"):
            fact = nearest(claim, [each for each in on_day[claim.day] if _within(each.claims[0], claim)])
        if fact is None:
            facts.append(fact := Fact([]))
            at_time[claim.time, claim.elapsed].append(fact)
            on_day[claim.day].append(fact)
        fact.add(claim)
    return facts
