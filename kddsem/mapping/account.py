"""Gives every source value a fate, so that none is dropped in silence."""

import fnmatch
import re
from collections import Counter, defaultdict
from itertools import compress, islice
from operator import itemgetter
from typing import Any

from lxml.etree import _Element

from kddsem.mapping.census import Memo, Paths, census, has_text, step
from kddsem.model.errors import UsageError
from kddsem.readers import Batch

FATES = ("mapped", "unmapped", "withheld", "rejected", "structural", "narrative")


class Reading:
    """The functions through which a mapping reads its input, and what it has read with them."""

    def __init__(self) -> None:
        self.begin(None)

    def begin(self, batch: Batch | None) -> None:
        self._batch = batch
        #: The fate of each attribute that was read, by element and name. An element's text has no name.
        self.fates: dict[tuple[_Element, str | None], str] = {}
        self.rejections: list[tuple[int, str]] = []

    def _note(self, node: Any, fate: str) -> str:
        if isinstance(node, _Element):
            for element in filter(has_text, node.iter("{*}*")):
                self.fates[element, None] = fate
            return "".join(node.itertext())  # type: ignore[arg-type]
        if (owner := _owner(node)) is not None and (node.attrname or has_text(owner)):
            self.fates[owner, node.attrname] = fate
        return str(node)

    def take(self, _context: Any, nodes: Any) -> Any:
        if not isinstance(nodes, list):
            return nodes
        if not nodes:
            return ""
        node = nodes[0]
        if name := getattr(node, "attrname", None):  # most calls end here
            self.fates[node.getparent(), name] = "mapped"
            return node.strip()
        return self._note(node, "mapped").strip()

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
        element = node if isinstance(node, _Element) else _owner(node)
        return str(self._batch.line(element)) if self._batch and element is not None else "0"


def _owner(text: Any) -> _Element | None:
    """The element that holds an attribute or a piece of text."""
    parent: _Element | None = text.getparent() if hasattr(text, "getparent") else None
    return parent.getparent() if parent is not None and text.is_tail else parent


class Ledger:
    """Counts values by path and fate. `declared` gives the fate of paths that the mapping does not read."""

    def __init__(self, declared: list[tuple[str, list[str]]]) -> None:
        if wrong := [fate for fate, _ in declared if fate not in FATES]:
            raise UsageError(f"A mapping declares the fate {wrong[0]!r}. Use one of: {', '.join(FATES)}.")
        self._rules = [(fate, _pattern(globs)) for fate, globs in declared if globs]
        self._steps = Memo(step)
        self._unread = Memo(self._declared)

    def _declared(self, path: str, name: str | None) -> tuple[str, str]:
        """The path of an element's attribute or text, and its fate if it is not read."""
        full = f"{path}/@{name.rpartition('}')[2]}" if name else path
        for fate, rule in self._rules:
            if rule.match(full):
                return full, fate
        return full, "unmapped"

    def count(self, batch: Batch, reading: Reading, personal: bool) -> Counter[tuple[str, str]]:
        paths, owners = Paths(batch.root, self._steps), list(map(itemgetter(0), reading.fates))
        account: defaultdict[tuple[str, str], int] = defaultdict(int)
        for place, count in (batch.counts or census(batch, paths, set(owners))).items():
            account[self._unread[place]] += count
        repeated = set(islice(batch.root.iter("{*}*"), batch.repeated)).intersection(owners)
        reads = zip(
            map(paths.__getitem__, owners), map(itemgetter(1), reading.fates), reading.fates.values(), strict=True
        )
        read = Counter(compress(reads, (owner not in repeated for owner in owners)) if repeated else reads)
        for (path, name, fate), count in read.items():
            if path:
                full, declared = unread = self._unread[path, name]
                if personal or declared != "withheld":
                    account[unread] -= count
                    account[full, fate] += count
        return Counter(dict(compress(account.items(), account.values())))


def _pattern(globs: list[str]) -> re.Pattern[str]:
    """What any of the globs matches. Those that start alike share one pass over the path."""
    anywhere = [fnmatch.translate(glob[2:]) for glob in globs if glob.startswith("*/")]
    others = [fnmatch.translate(glob) for glob in globs if not glob.startswith("*/")]
    return re.compile("|".join([f".*/(?:{'|'.join(anywhere)})", *others] if anywhere else others))
