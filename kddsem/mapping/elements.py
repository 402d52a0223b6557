"""A document's elements as columns, so that work is done once for a column and not once for each element."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from itertools import count, repeat
from operator import attrgetter
from typing import Any

from lxml import etree

Column = list[Any]
_Element: Any = etree._Element


class Elements:
    """Every element in document order. A column has a value for each, or None."""

    def __init__(self, root: etree._Element) -> None:
        self.all = list(root.iter(etree.Element))
        self.tags: list[str] = list(map(attrgetter("tag"), self.all))
        place = dict(zip(self.all, count()))
        #: The place of each element's parent. The root is its own.
        self.parents: list[int] = list(map(place.get, map(_Element.getparent, self.all), repeat(0)))
        self._columns: dict[str, Column] = defaultdict(([None] * len(self.all)).copy)
        columns = self._columns
        for at, attributes in enumerate(map(_Element.items, self.all[1:]), 1):
            for name, value in attributes:
                if value:
                    columns[name][at] = value
        #: The attributes that have a value somewhere below the root.
        self.names = set(columns)

    def column(self, name: str) -> Column:
        """An attribute's values. An empty one is none."""
        return self._columns[name].copy()

    def inherit(self, values: Column) -> Column:
        """Give each element without a value that of the nearest one around it."""
        for place, parent in enumerate(self.parents):
            if values[place] is None:
                values[place] = values[parent]
        return values


def derive(function: Callable[..., Any], *columns: Iterable[Any]) -> Column:
    """Apply a function row by row, but only once to equal rows."""
    return list(map(cache(function), *columns))
