"""Adds what an XSD says to a profile: types, documentation, defaults, keys, and the paths that no sample has."""

import warnings
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import xmlschema
from xmlschema.validators import XsdElement, XsdKeyref

from kddsem.mapping.domain.paths import Step, local
from kddsem.model.errors import UsageError
from kddsem.onboarding.profile import Declared, Node

_XS = "{http://www.w3.org/2001/XMLSchema}"
_KINDS = {"integer": "integer", "decimal": "decimal", "float": "decimal", "double": "decimal", "time": "time"}
_KINDS |= {"date": "date", "dateTime": "date", "duration": "duration", "boolean": "boolean", "base64Binary": "base64"}
#: If a schema has more paths than this that no sample has, only the simple fields of elements in the samples are added.
_UNSEEN = 2500


def _documentation(element: Any) -> str:
    notes = [] if element is None else element.findall(f"{_XS}annotation/*")
    texts = [text for note in notes for text in note.itertext()]
    marked = [] if element is None else [element, *(each for note in notes for each in note.iter())]
    units = [
        text
        for each in marked
        for name, text in each.items()
        if "unit" in f"{each.tag.rpartition('}')[2]} {name}".lower()
    ]
    return " ".join(" ".join([*texts, *(f"[{unit}]" for unit in units)]).split())


def _bases(kind: Any) -> Iterator[Any]:
    """A type, those that it derives from, and the members of a union."""
    while kind is not None:
        yield kind
        for member in getattr(kind, "member_types", None) or ():
            yield from _bases(member)
        kind = kind.base_type if kind.base_type is not kind else None


def _declared(declaration: Any) -> Declared:
    kind = declaration.type
    types = [*_bases(kind), *(_bases(kind.content) if kind.is_complex() and kind.has_simple_content() else ())]
    own = [each for each in types if not (each.name or "").startswith(_XS)]
    sources = [declaration, getattr(declaration, "ref", None), *own]
    notes = dict.fromkeys(_documentation(source.elem) for source in sources if source is not None)
    found = Declared(
        documentation=". ".join(filter(None, notes)), default=declaration.fixed or declaration.default or ""
    )
    if not (kind.is_simple() or kind.has_simple_content()):
        return found
    names = [(each.name or "").removeprefix(_XS) for each in types if each not in own]
    found.kind = next((_KINDS[name] for name in names if name in _KINDS), "text")
    simple = kind if kind.is_simple() else kind.content
    found.kind = "list" if simple.is_list() else found.kind
    for each in own if not simple.is_union() or found.kind == "text" else ():
        for value in each.elem.iter(_XS + "enumeration") if each.is_simple() else ():
            found.listed.setdefault(value.get("value", ""), _documentation(value))
    if found.kind in ("integer", "decimal") and not simple.is_union():
        ends = [getattr(simple.get_facet(f"{_XS}{end}Inclusive"), "value", None) for end in ("min", "max")]
        low, high = (
            ""
            if end is None or abs(end) in (2**n - d for n in (7, 8, 15, 16, 31, 32, 63, 64) for d in (0, 1))
            else str(end)
            for end in ends
        )
        found.limits = (low if high else "", high)
    return found


class _Reader:
    def __init__(self, schema: Any) -> None:
        self.derived = defaultdict(list)
        for kind in schema.maps.types.values():
            if not isinstance(kind, tuple) and kind.is_complex() and not (kind.name or "").startswith(_XS):
                for base in list(_bases(kind))[1:]:
                    self.derived[base].append(kind)
        self.found: dict[Node, Any] = {}
        self._members: dict[Any, dict[str, tuple[Any, bool]]] = {}

    def members(self, element: Any) -> dict[str, tuple[Any, bool]]:
        """The attributes and children that an element may have, and whether each may repeat."""
        if element.type not in self._members:
            found: dict[str, tuple[Any, bool]] = {}
            self._members[element.type] = found
            named = not (element.type.name or "").startswith(_XS)
            for kind in (element.type, *self.derived[element.type]) if named and element.type.is_complex() else ():
                found |= {
                    f"@{a.local_name}": (a, False) for name, a in kind.attributes.items() if name and name[0] != "{"
                }
                for child in kind.content.iter_elements() if kind.has_complex_content() else ():
                    if isinstance(child, XsdElement):
                        repeats = child.max_occurs != 1 or kind.content.max_occurs != 1
                        for each in (child, *child.iter_substitutes()):
                            if not each.abstract:
                                found.setdefault(each.local_name, (each, repeats and each is child))
        return self._members[element.type]

    def describe(self, node: Node, declaration: Any, repeats: bool) -> None:
        node.declared = _declared(declaration)
        node.declared.repeats = repeats
        if node.is_element:
            node.declared.optional = declaration.min_occurs == 0
            self.found[node] = declaration
            for child in node.children:
                if member := self.members(declaration).get(local(child.step.name)):
                    self.describe(child, *member)
        else:
            node.declared.optional = declaration.use != "required"

    def unseen(self, node: Node, declaration: Any, above: frozenset[Any], budget: list[int]) -> list[Any]:
        """The members that no sample has, each with its own."""
        seen = {local(child.step.name) for child in node.children} if declaration is self.found.get(node) else set()
        seen |= {test.path for test in node.step.tests} if seen or node.step.tests else set()
        deep = {each.step.name for each in node.lineage if each.step.deep}
        missing = []
        for name, (member, repeats) in self.members(declaration).items():
            if (
                name not in seen
                and name not in deep
                and budget[0] > 0
                and (name[0] == "@" or member.type not in above or member.type.is_simple())
            ):
                budget[0] -= 1
                inner = [] if name[0] == "@" else self.unseen(Node(Step(name)), member, above | {member.type}, budget)
                missing.append((name, member, repeats, inner))
        return missing

    def extend(self, node: Node, missing: list[Any], *, whole: bool) -> None:
        for name, member, repeats, inner in missing:
            if whole or name[0] == "@" or member.type.is_simple():
                self.describe(child := node.add(Step(name)), member, repeats)
                self.extend(child, inner, whole=whole)

    def link_keys(self) -> None:
        def selected(node: Node, identity: Any) -> list[Node]:
            ends = [path.path.split("|")[0].strip().split("/")[-1] for path in (identity.selector, identity.fields[0])]
            record, name = map(local, ends)
            return [c for each in node.walk() if each.step.name == record for c in each.children if c.step.name == name]

        for node, declaration in self.found.items():
            for identity in declaration.identities:
                if isinstance(identity, XsdKeyref) and len(identity.fields) == 1 and hasattr(identity.refer, "fields"):
                    for reference in selected(node, identity):
                        reference.target = next(iter(selected(node.lineage[-1], identity.refer)), None)


def describe(top: Node, path: Path, shown: Path) -> None:
    """`path` is a schema with its includes beside it, and `shown` is what the user called it."""
    try:
        with warnings.catch_warnings(action="ignore"):
            schema = xmlschema.XMLSchema11(str(path), validation="lax", allow="sandbox", defuse="always")
    except (xmlschema.XMLSchemaException, RecursionError) as error:
        cause = str(error).strip().splitlines()[0]
        raise UsageError(f"{shown}: the schema cannot be read: {cause}. Mend it, or leave out --xsd.") from None
    reader = _Reader(schema)
    elements = {each.local_name: each for each in schema.maps.elements.values() if not each.name.startswith(_XS)}
    for root in top.children:
        if root.step.name in elements:
            reader.describe(root, elements[root.step.name], False)
    if not reader.found:
        roots = ", ".join(root.step.name for root in top.children)
        raise UsageError(f"{shown} does not declare the samples' root element, {roots}. Give the schema that does.")
    budget, seen = [_UNSEEN], dict(reader.found)
    missing = {node: reader.unseen(node, each, frozenset({each.type}), budget) for node, each in seen.items()}
    for node, members in missing.items():
        if budget[0] > 0:
            reader.extend(node, members, whole=True)
        else:
            reader.extend(node, _simple_members(reader, node, seen[node]), whole=False)
    reader.link_keys()


def _simple_members(reader: _Reader, node: Node, declaration: Any) -> list[Any]:
    seen = {local(child.step.name) for child in node.children} | {test.path for test in node.step.tests}
    return [(name, *member, []) for name, member in reader.members(declaration).items() if name not in seen]
