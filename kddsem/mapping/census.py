"""Counts the values of a batch by path. What is done for every element loops in C."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import compress, islice
from operator import attrgetter
from typing import Any

from lxml.etree import _Element

from kddsem.readers.batch import Batch, Counts

_TAG, _TEXT, _TAIL = attrgetter("tag"), attrgetter("text"), attrgetter("tail")


class Memo(dict[Any, Any]):
    """A function's results by its arguments. Looking one up again runs no Python."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def __missing__(self, arguments: tuple[Any, ...]) -> Any:
        self[arguments] = result = self._function(*arguments)
        return result


def step(path: str, tag: str) -> str:
    return f"{path}/{tag.rpartition('}')[2]}"


class Paths(dict[_Element | None, str | None]):
    """The path of each element of a batch, found when first asked for. Any other element has None."""

    def __init__(self, batch: Batch, steps: Memo) -> None:
        super().__init__({None: None, batch.root: steps["", batch.root.tag]})
        self._steps = steps

    def __missing__(self, element: _Element) -> str | None:
        above = self[element.getparent()]
        path: str | None = above and self._steps[above, element.tag]
        self[element] = path
        return path

    def find(self, elements: list[_Element]) -> list[str]:
        """The paths of all the elements of the batch at once, before any has been asked for."""
        below = elements[1:]
        above = map(self.__getitem__, map(_Element.getparent, below))  # lazy, so each parent is there in time
        steps = zip(above, map(_TAG, below), strict=True)
        self.update(zip(below, map(self._steps.__getitem__, steps), strict=True))
        return list(islice(self.values(), 1, None))  # type: ignore[arg-type]


def census(batch: Batch, paths: Paths) -> Counts:
    """Each attribute and each element with text."""
    counts: Counts = defaultdict(int)
    elements, places = batch.elements[batch.repeated :], paths.find(batch.elements)[batch.repeated :]
    for (path, names), count in Counter(zip(places, map(tuple, map(_Element.keys, elements)), strict=True)).items():
        for name in names:
            counts[path, str(name)] += count
    texts, nodes = list(map(_TEXT, elements)), list(batch.root.iterdescendants())
    worded = Counter(_where_worded(places, texts))
    for mixed in {node.getparent() for node in _where_worded(nodes, list(map(_TAIL, nodes)))}:
        worded[paths[mixed]] += not (mixed.text or "").strip()
    for path, count in worded.items():
        counts[path, None] = count
    return counts


def has_text(element: _Element) -> bool:
    return any(text and text.strip() for text in (element.text, *map(_TAIL, element)))


def _where_worded(items: list[Any], texts: list[str | None]) -> Iterator[Any]:
    return compress(compress(items, texts), map(str.strip, filter(None, texts)))
