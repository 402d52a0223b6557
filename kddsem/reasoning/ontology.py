"""Reads ontologies written in Turtle, for the reasoner and for their annotations."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pyoxigraph as ox

from kddsem.model.errors import UsageError
from kddsem.model.namespaces import KDD, RDF, RDFS, STRUCTURE
from kddsem.reasoning.hermit import OWL
from kddsem.reasoning.lift import having

_TYPES_BY_PREDICATE = {OWL + "onProperty": "Restriction", OWL + "unionOf": "Class", OWL + "intersectionOf": "Class"}


class Ontology:
    """The triples of some Turtle files. Named things are given and returned as IRIs."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self._triples: list[ox.Triple] = []
        self._objects: dict[str, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
        #: The file that names each class's mapping.
        self.mapped_in: dict[str, Path] = {}
        for path in paths:
            try:
                quads = list(ox.parse(path.read_bytes(), ox.RdfFormat.TURTLE, rename_blank_nodes=True))
            except SyntaxError as error:
                raise UsageError(f"{path}: line {error.lineno}: not valid Turtle: {error.msg}. Mend it.") from None
            for quad in quads:
                subject: Any = quad.subject
                self._triples.append(quad.triple)
                self._objects[quad.predicate.value][subject.value].append(quad.object)
                if quad.predicate.value == STRUCTURE + "mapping":
                    self.mapped_in[subject.value] = path

    def values(self, predicate: str) -> dict[str, list[str]]:
        """The objects of a predicate, by subject."""
        return {subject: [term.value for term in terms] for subject, terms in self._objects[predicate].items()}

    def value(self, subject: str, predicate: str) -> str | None:
        terms = self._objects[predicate].get(subject)
        return terms[-1].value if terms else None

    def label(self, name: str) -> str:
        return self.value(name, RDFS + "label") or name.rpartition(":")[2]

    def axioms(self) -> Iterator[str]:
        """N-Triples for the reasoner, with the types that Turtle may leave out, and with each kdd:hasCode spelt out."""
        classes = {
            f"_:{restriction}": f"<{having(restricted, text)}>"
            for restriction, (text, *_) in self.values(OWL + "hasValue").items()
            if (restricted := self.value(restriction, OWL + "onProperty") or "").startswith(STRUCTURE)
        }
        yield from (f"{name} <{RDF}type> <{OWL}Class> ." for name in classes.values())
        for number, triple in enumerate(self._triples):
            if str(triple.subject) in classes:
                continue
            yield f"{triple.subject} {triple.predicate} {classes.get(str(triple.object), triple.object)} ."
            if kind := _TYPES_BY_PREDICATE.get(triple.predicate.value):
                yield f"{triple.subject} <{RDF}type> <{OWL}{kind}> ."
            if triple.predicate.value == KDD + "hasCode":
                yield f"_:coded{number} <{RDF}type> <{OWL}Restriction> ."
                yield f"_:coded{number} <{OWL}onProperty> <{KDD}code> ."
                yield f"_:coded{number} <{OWL}hasValue> {triple.object} ."
                yield f"_:coded{number} <{RDFS}subClassOf> {triple.subject} ."

    def members(self, head: str | None) -> list[str]:
        """The items of an RDF list."""
        items: list[str] = []
        while head and (first := self.value(head, RDF + "first")) and len(items) < len(self._triples):
            items.append(first)
            head = self.value(head, RDF + "rest")
        return items

    def describe(self, expression: str) -> str:
        """A class expression in words, much as in Manchester syntax."""
        for operator, word in (("intersectionOf", " and "), ("unionOf", " or ")):
            if head := self.value(expression, OWL + operator):
                return f"({word.join(map(self.describe, self.members(head)))})"
        if restricted := self.value(expression, OWL + "onProperty"):
            if filler := self.value(expression, OWL + "someValuesFrom"):
                return f"{self.label(restricted)} some {self.describe(filler)}"
            if value := self.value(expression, OWL + "hasValue"):
                return f'{self.label(restricted)} "{value}"'
            return f"a restriction on {self.label(restricted)}"
        return self.label(expression)
