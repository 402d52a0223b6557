"""Counts the values of a batch by path. What is done for every element loops in C."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import compress, islice
from operator import attrgetter
from typing import Any

from lxml.etree import Element, Entity, _Element

from kddsem.readers.batch import Batch, Counts

_TAG, _TEXT, _TAIL = attrgetter("tag"), attrgetter("text"), attrgetter("tail")
#: Nodes are counted in runs of this many, which keeps memory small and in the processor's cache.
_RUN = 2048


class Memo(dict[Any, Any]):
    """A function's results by its arguments. Looking one up again runs no Python."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def __missing__(self, arguments: tuple[Any, ...]) -> Any:
        self[arguments] = result = self._function(*arguments)
        return result


def step(path: str | None, tag: str) -> str | None:
    return None if path is None else f"{path}/{tag.rpartition('}')[2]}"


class Paths(dict[Any, Any]):
    """The path of each element of a batch, found when first asked for. Any other element has None."""

    def __init__(self, root: _Element, steps: Memo) -> None:
        self.root, self.steps = root, steps

    def __missing__(self, element: _Element) -> Any:
        parent = element.getparent()
        above = "" if element is self.root else None if parent is None else self[parent]
        self[element] = path = self.steps[above, element.tag]
        return path

    def find(self, elements: list[_Element]) -> list[str]:
        """The paths of a run of elements in document order."""
        self.__missing__(elements[0])
        rest = elements[1:]
        above = map(self.__getitem__, map(_Element.getparent, rest))  # lazy, so each parent is there in time
        self.update(zip(rest, map(self.steps.__getitem__, zip(above, map(_TAG, rest), strict=True)), strict=True))
        return list(map(self.__getitem__, elements))


def census(batch: Batch, known: Paths, wanted: set[_Element]) -> Counts:
    """Each attribute and each element with text. The paths of the `wanted` elements are left in `known`."""
    shapes: Counter[tuple[str, tuple[Any, ...]]] = Counter()
    worded: Counter[str] = Counter()
    mixed: set[Any] = set()
    remaining = islice(batch.root.iter(Element), batch.repeated, None)
    while elements := list(islice(remaining, _RUN)):
        paths = Paths(batch.root, known.steps).find(elements)
        shapes.update(zip(paths, map(tuple, map(_Element.keys, elements)), strict=True))
        worded.update(_where_worded(paths, list(map(_TEXT, elements))))
        mixed.update(map(_Element.getparent, _where_worded(elements, list(map(_TAIL, elements)))))
        if wanted:
            known.update(compress(zip(elements, paths, strict=True), map(wanted.__contains__, elements)))
    mixed.update(entity.getparent() for entity in batch.root.iter(Entity) if (entity.tail or "").strip())
    worded.update(known[element] for element in mixed if not (element.text or "").strip())
    counts: Counts = defaultdict(int, {(path, None): count for path, count in worded.items()})
    for (path, names), count in shapes.items():
        for name in names:
            counts[path, name] += count
    return counts


def has_text(element: _Element) -> bool:
    return bool((element.text or "").strip()) or any((child.tail or "").strip() for child in element)


def _where_worded(items: list[Any], texts: list[str | None]) -> Iterator[Any]:
    return compress(compress(items, texts), map(str.strip, filter(None, texts)))
