"""Gives every source value a fate, so that none is dropped in silence."""

import fnmatch
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain, compress, islice
from operator import attrgetter
from typing import Any

from lxml import etree

from kddsem.model.errors import UsageError
from kddsem.readers import Batch

FATES = ("mapped", "unmapped", "withheld", "rejected", "structural", "narrative")
_TEXT = ""
_Element: Any = etree._Element
_TAG, _TEXT_OF, _TAIL = attrgetter("tag"), attrgetter("text"), attrgetter("tail")


class Reading:
    """The functions through which a mapping reads its input, and what it has read with them."""

    def __init__(self) -> None:
        self.begin(None)

    def begin(self, batch: Batch | None) -> None:
        self._batch = batch
        #: The fate of each attribute that was read, by element and name. An element's text has the empty name.
        self.fates: dict[etree._Element, dict[str, str]] = {}
        self.rejections: list[tuple[int, str]] = []

    def _note(self, node: Any, fate: str) -> str:
        if isinstance(node, etree._Element):
            for element in node.iter():
                self.fates.setdefault(element, {})[_TEXT] = fate
            return "".join(node.itertext())  # type: ignore[arg-type]
        if (owner := _owner(node)) is not None:
            self.fates.setdefault(owner, {})[node.attrname or _TEXT] = fate
        return str(node)

    def take(self, _context: Any, nodes: Any) -> Any:
        if not isinstance(nodes, list):
            return nodes
        return self._note(nodes[0], "mapped").strip() if nodes else ""

    def mark(self, _context: Any, nodes: Any) -> str:
        for node in nodes if isinstance(nodes, list) else ():
            self._note(node, "mapped")
        return ""

    def withhold(self, _context: Any, nodes: Any) -> str:
        for node in nodes if isinstance(nodes, list) else ():
            self._note(node, "withheld")
        return ""

    def reject(self, context: Any, nodes: Any, reason: Any) -> str:
        if isinstance(nodes, list) and nodes:
            for node in nodes:
                self._note(node, "rejected")
            self.rejections.append((int(self.line(context, nodes)), str(reason)))
        return ""

    def line(self, _context: Any, nodes: Any) -> str:
        node = nodes[0] if isinstance(nodes, list) and nodes else None
        element = node if isinstance(node, etree._Element) else _owner(node)
        return str(self._batch.line(element)) if self._batch and element is not None else "0"


def _owner(text: Any) -> etree._Element | None:
    """The element that holds an attribute or a piece of text."""
    parent: etree._Element | None = text.getparent() if hasattr(text, "getparent") else None
    return parent.getparent() if parent is not None and text.is_tail else parent


class Ledger:
    """Counts values by path and fate. `declared` gives the fate of paths that the mapping does not read."""

    def __init__(self, declared: list[tuple[str, list[str]]]) -> None:
        if wrong := [fate for fate, _ in declared if fate not in FATES]:
            raise UsageError(f"A mapping declares the fate {wrong[0]!r}. Use one of: {', '.join(FATES)}.")
        self._rules = [(fate, re.compile("|".join(map(fnmatch.translate, globs)))) for fate, globs in declared if globs]
        self._declared: dict[str, str] = {}

    def _fate(self, path: str, read: str | None, personal: bool) -> str:
        if path not in self._declared:
            self._declared[path] = next((fate for fate, rule in self._rules if rule.match(path)), "unmapped")
        declared = self._declared[path]
        return declared if read is None or (declared == "withheld" and not personal) else read

    def count(self, batch: Batch, reading: Reading, personal: bool) -> Counter[tuple[str, str]]:
        account: Counter[tuple[str, str]] = Counter()
        for (path, name, read), count in _census(batch, reading.fates).items():
            full = f"{path}/@{name.rpartition('}')[2]}" if name else path
            account[full, self._fate(full, read, personal)] += count
        return account


def _census(batch: Batch, fates: dict[etree._Element, dict[str, str]]) -> Counter[tuple[str, str, str | None]]:
    """Each attribute and each element with text, counted by its element's path, its name and how it was read.

    The elements of one path are handled together, by functions that loop in C.
    """
    census: Counter[tuple[str, str, str | None]] = Counter()
    repeated = set(islice(batch.root.iter(etree.Element), batch.repeated))
    waiting: list[tuple[str, list[Any]]] = [("/" + batch.root.tag.rpartition("}")[2], [batch.root])]
    while waiting:
        path, elements = waiting.pop()
        children: list[Any] = list(chain.from_iterable(compress(elements, map(len, elements))))
        tags = list(map(_TAG, children))
        for tag, group in _grouped(tags, children).items():
            if isinstance(tag, str):
                waiting.append((f"{path}/{tag.rpartition('}')[2]}", group))
        if elements[0] in repeated:
            elements = elements[1:]
        worded = set(compress(elements, _have_text(map(_TEXT_OF, elements))))
        worded.update(map(_Element.getparent, compress(children, _have_text(map(_TAIL, children)))))
        counts = Counter(chain.from_iterable(map(_Element.keys, elements)))
        counts[_TEXT] = len(worded)
        for element in filter(fates.__contains__, elements) if fates else ():
            for name, fate in fates[element].items():
                if name or element in worded:
                    counts[name] -= 1
                    census[path, name, fate] += 1
        for name, count in counts.items():
            if count:
                census[path, name, None] += count
    return census


def _grouped(keys: list[Any], items: list[Any]) -> dict[Any, list[Any]]:
    if len(set(keys)) == 1:
        return {keys[0]: items}
    groups = defaultdict(list)
    for key, item in zip(keys, items, strict=True):
        groups[key].append(item)
    return groups


def _have_text(texts: Iterator[str | None]) -> list[object]:
    return [text and not text.isspace() for text in texts]
