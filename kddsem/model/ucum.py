"""Exact arithmetic on UCUM units, from the standard's own definitions as ucumvert carries them.

Moles, equivalents, osmoles and every arbitrary or non-linear unit are dimensions of their own here. UCUM and Pint
treat several of them as plain numbers, which would turn milliequivalents of calcium into as many millimoles.
"""

import functools
import re
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction

from kddsem.model.cache import cached

_TOKEN = re.compile(r"\{[!-z|~]*\}|[./()]|(?:\[[^\[\]]*\]|[^./(){}\[\]])+")
_POWER = re.compile(r"(.*?[^\d+-])([+-]?\d{1,2})?")
_OWN_DIMENSION = {"mol", "eq", "osm", "[HPF]", "[LPF]"}


@dataclass(frozen=True)
class Measure:
    """A unit as a multiple of base units. Powers above and below the line are kept apart, so mg/g is not a number."""

    factor: Fraction
    powers: tuple[tuple[str, int], ...] = ()

    def times(self, other: "Measure", exponent: int = 1) -> "Measure":
        powers = tuple((base, power * exponent) for base, power in other.powers)
        return Measure(self.factor * other.factor**exponent, self.powers + powers)

    def replace(self, base: str, by: "Measure") -> "Measure":
        result = Measure(self.factor, tuple(item for item in self.powers if item[0] != base))
        for power in (power for name, power in self.powers if name == base):
            result = result.times(by, power)
        return result

    def dimension(self) -> tuple[frozenset[tuple[str, int]], frozenset[str]]:
        """The net powers and, for a pure ratio, the bases that cancelled."""
        net: Counter[str] = Counter()
        for base, power in self.powers:
            net[base] += power
        left = frozenset(item for item in net.items() if item[1])
        return left, frozenset(() if left else net)


def base(name: str, factor: Fraction | int = 1) -> Measure:
    return Measure(Fraction(factor), ((name, 1),))


def _read_definitions() -> dict[str, list[str]]:
    """Each symbol, with and without prefixes, as a factor and a unit. A base has no unit."""
    from ucumvert import xml_util

    table = {code: ["1", ""] for code in xml_util.get_base_units()}
    metric = list(table)
    for unit in xml_util.get_units_with_full_definition():
        arbitrary = unit.is_arbitrary and unit.defining_unit == "1"
        own = arbitrary or unit.is_special or unit.code_cs in _OWN_DIMENSION
        table[unit.code_cs] = ["1", ""] if own else [str(unit.conversion_factor), unit.defining_unit]
        metric += [unit.code_cs] if unit.is_metric else []
    for prefix in xml_util.root.iterfind("{*}prefix"):
        for code in metric:
            table.setdefault(prefix.get("Code") + code, [prefix.find("{*}value").get("value"), code])
    return table


@functools.cache
def _definitions() -> dict[str, list[str]]:
    table: dict[str, list[str]] = cached("ucum", "symbols 1", _read_definitions)
    return table


@functools.cache
def _symbol(code: str) -> Measure:
    factor, unit = _definitions()[code]
    return Measure(Fraction(factor)).times(_whole(unit)) if unit else base(code)


def _component(tokens: list[str]) -> Measure:
    token = tokens.pop()
    if token == "(":
        found = _term(tokens)
        if tokens.pop() != ")":
            raise ValueError(token)
    elif token[0] == "{":
        return base(token.lower())
    elif token.isascii() and token.isdigit():
        found = Measure(Fraction(int(token)))
    elif power := _POWER.fullmatch(token):
        found = Measure(Fraction(1)).times(_symbol(power[1]), int(power[2] or 1))
    else:
        raise ValueError(token)
    return found.times(base(tokens.pop().lower())) if tokens and tokens[-1][0] == "{" else found


def _term(tokens: list[str]) -> Measure:
    found = Measure(Fraction(1)) if tokens[-1] == "/" else _component(tokens)
    while tokens and tokens[-1] in "./":
        exponent = -1 if tokens.pop() == "/" else 1
        found = found.times(_component(tokens), exponent)
    return found


def _whole(unit: str) -> Measure:
    tokens = _TOKEN.findall(unit)
    if "".join(tokens) != unit:
        raise ValueError(unit)
    tokens.reverse()
    found = _term(tokens)
    if tokens or not found.factor:
        raise ValueError(unit)
    return found


def measure(unit: str) -> Measure | None:
    """What a UCUM string stands for, or None if it is not UCUM. An annotation is a base of its own."""
    try:
        return _whole(unit)
    except (LookupError, ValueError, ZeroDivisionError):
        return None
