"""Writes decoded JSON as XML records: FHIR in its own XML encoding, and anything else key by key."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise, zip_longest
from typing import Any

from lxml import etree

from kddsem.readers.batch import Batch, RecordBatch
from kddsem.readers.escaping import escape, needs_escape

#: The key under which a decoded object holds its line. No JSON key can equal it.
LINE = 0

_NOT_IN_NAME = re.compile(r"^[^A-Za-z_À-ÖØ-öø-˿]|[^\w.\-À-ÖØ-öø-˿]", re.ASCII)


def _escape(value: Any) -> str:
    if not isinstance(value, str):
        return "true" if value else "false"
    return escape(value)


@lru_cache(maxsize=4096)
def element_name(key: str) -> str:
    """The key as an XML name, with `_xHHHH_` for each character that a name cannot hold."""
    return _NOT_IN_NAME.sub(lambda found: f"_x{ord(found[0]):04X}_", key) or "_"


@lru_cache(maxsize=4096)
def _members(keys: tuple[str, ...]) -> list[tuple[str, str | None, str | None]]:
    """For each member of a FHIR object: its element, the key of its value, and the key of its id and extensions."""
    members: list[tuple[str, str | None, str | None]] = []
    present = set(keys)
    for key in keys:
        if key[:1] != "_":
            members.append((element_name(key), key, "_" + key if "_" + key in present else None))
        elif key[1:] not in present:
            members.append((element_name(key[1:]), None, key))
    return members


class _Writer:
    def __init__(self) -> None:
        self.text: list[str] = []
        self.lines: list[int] = []

    def open(self, tag: str, line: int) -> None:
        self.text.append(f"<{tag}>")
        self.lines.append(line)

    def plain(self, name: str, value: Any, line: int) -> None:
        """An array repeats its key's element, an array in an array holds `item` elements, and null is empty."""
        line = value[LINE] if isinstance(value, dict) else line
        self.open(name, line)
        if isinstance(value, dict):
            for key, member in value.items():
                if key != LINE:
                    for item in member if isinstance(member, list) else (member,):
                        self.plain(element_name(key), item, line)
        elif isinstance(value, list):
            for item in value:
                self.plain("item", item, line)
        elif value is not None:
            self.text.append(_escape(value))
        self.text.append(f"</{name}>")

    def resource(self, value: dict[Any, Any], declaration: str = "") -> None:
        name = element_name(value.pop("resourceType"))
        self.open(name + declaration, value[LINE])
        self.members(value)
        self.text.append(f"</{name}>")

    def members(self, value: dict[Any, Any]) -> None:
        line = value.pop(LINE)
        for name, key, extra_key in _members(tuple(value)):
            member = value.get(key)
            if extra_key:
                extra = value[extra_key]
                listed = isinstance(member, list) or isinstance(extra, list)
                for item, more in zip_longest(_items(member), _items(extra)) if listed else [(member, extra)]:
                    self.member(name, item, more, line)
            elif type(member) is str and key != "div":
                self.text.append(f'<{name} value="{_escape(member) if needs_escape(member) else member}"/>')
                self.lines.append(line)
            elif type(member) is list:
                for item in member:
                    self.member(name, item, None, line)
            else:
                self.member(name, member, None, line)

    def member(self, name: str, value: Any, extra: Any, line: int) -> None:
        if value is None and extra is None:
            return
        if type(value) is list or name == "div":
            self.plain(name, value, line)
            return
        if type(value) is dict:
            body, attributes = value, ""
        else:
            body = extra if isinstance(extra, dict) else {LINE: line}
            attributes = "" if value is None else f' value="{_escape(value)}"'
        is_resource = "resourceType" in body and _is_resource(body)
        if ("id" in body or "url" in body) and not is_resource:
            for key in ("id", "url") if name in ("extension", "modifierExtension") else ("id",):
                if isinstance(body.get(key), str):
                    attributes += f' {key}="{_escape(body.pop(key))}"'
        self.text.append(f"<{name}{attributes}>")
        self.lines.append(body[LINE])
        if is_resource:
            self.resource(body)
        else:
            self.members(body)
        self.text.append(f"</{name}>")


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _is_resource(value: Any) -> bool:
    return isinstance(value, dict) and isinstance(value.get("resourceType"), str)


def to_batch(values: Iterable[Any], first_line: int) -> Batch:
    """Several FHIR resources stand in `lines`. Other JSON is `/json/item`, with an item for each top value."""
    text, lines, starts = _written(list(values), first_line)  # the values are freed before the tree is built
    root = etree.fromstring(text, etree.XMLParser(huge_tree=True))
    if starts and all(len(set(lines[start:end])) == 1 for start, end in pairwise([*starts, None])):
        return RecordBatch(root, [first_line, *(lines[start] for start in starts)])
    return Batch(root, lines)


def _written(values: list[Any], first_line: int) -> tuple[bytes, list[int], list[int]]:
    """The XML, the line of each element, and the place among those at which each of several records starts."""
    items = [item for value in values for item in _items(value)]
    writer, namespace, starts = _Writer(), ' xmlns="http://hl7.org/fhir"', []
    is_fhir = any(map(_is_resource, items))
    if is_fhir and len(items) == 1:
        writer.resource(items[0], namespace)
    else:
        writer.open("lines" + namespace if is_fhir else "json", first_line)
        for item in items:
            starts.append(len(writer.lines))
            if _is_resource(item):
                writer.resource(item)
            else:
                writer.plain("item", item, first_line)
        writer.text.append("</lines>" if is_fhir else "</json>")
    return "".join(writer.text).encode(), writer.lines, starts
