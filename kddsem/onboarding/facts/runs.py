"""Finds the repeated elements that are the samples of series, and the lists that run side by side."""

from collections import Counter
from itertools import pairwise
from statistics import median

from kddsem.mapping import functions
from kddsem.onboarding.facts import names, values
from kddsem.onboarding.profile import Node

#: Fewer elements than this are values: of a bare list, of elements with several numbers, and of readings by the minute.
_BARE, _RICH, _SLOW = 5, 12, 24
_MOST_CHANNELS = 32


def _steps(words: list[str]) -> list[float]:
    found = [number for word in words[:50] if (number := values.number(word)) is not None]
    return [b - a for a, b in pairwise(found)] or [0]


def _rise(runs: list[list[str]], *, evenly: bool = False) -> bool:
    steps = list(map(_steps, runs))
    return bool(runs) and all(min(each) > 0 and (not evenly or max(each) <= 1.2 * min(each)) for each in steps)


def _is_run(node: Node) -> bool:
    fields = node.fields()
    if not 0 < len(fields) <= _MOST_CHANNELS or any(each.seen_repeating for each in node.walk() if each is not node):
        return False
    varying = [
        each for each in fields if not each.has("Constant", "Unseen") and len(each.values) * 4 >= len(node.owners)
    ]
    if any(each.has("word:period", "word:frequency") and each.has("Few") for each in node.up.children):
        varying = [each for each in varying if each.has("Numbers") or not each.has("Few")]
    keyed = any(
        each.has("only:patient", "word:recordNumber", "only:variable", "only:code") and not each.documentation
        for each in varying
    )
    numeric = all(each.has("Numbers", "Flags", "YesNo", "word:status", "word:setting") for each in varying)
    slow = any(each.has("OnlyTime") and names.time_unit_of(each) in ("min", "h", "d", "wk") for each in varying)
    shortest = _SLOW if slow else _RICH if len(varying) > 1 else _BARE
    return numeric and not keyed and median(Counter(node.owners).values()) >= shortest


def _pair_lists(node: Node) -> None:
    """A list of times gives those of each list beside it that is as long."""
    for other in node.up.children:
        if other is not node and other.has("Numbers") and other.owners == node.owners and not other.children:
            other.note(Paired=True)
            node.note(Paired=True)


def find(top: Node) -> None:
    repeating = [node for node in top.walk() if node.seen_repeating]
    for node in repeating:
        if node.has("Dates", "Clocks") and not node.children:
            _pair_lists(node)
    for node in repeating:
        if (len(node.lineage) > 3 or node.is_field) and not node.has("Paired", "Samples") and _is_run(node):
            numeric = [each for each in node.fields() if each.has("Numbers") and not each.has("word:setting")]
            node.run = bool(numeric)
            for each in node.fields() if numeric else ():
                each.note(InRun=each not in numeric and not each.has("Constant", "Unseen"))
            for each in numeric:
                runs = node.by_parent(each.column(node))
                timed = each.has("OnlyTime", "word:id", "word:upkeep", "word:time") or _rise(runs, evenly=True)
                each.note(Samples=True, Increasing=len(numeric) > 1 and timed and _rise(runs))
    for node in top.fields():
        if node.has("Samples") and node.has("OnlyTime", "word:time", "word:elapsed") and not node.has("Generic"):
            lists = node.by_parent(node.texts) if node.run else list(map(functions.split_samples, node.values))
            node.note(Increasing=_rise(lists))
