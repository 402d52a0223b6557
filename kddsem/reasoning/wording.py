"""Puts OWL axioms into plain words."""

import re
from typing import Any

from kddsem.model.namespaces import KDD, RDF, RDFS, STRUCTURE, shorten
from kddsem.reasoning.hermit import OWL
from kddsem.reasoning.ontology import Ontology, Stated, is_blank, is_named

_SENTENCES = {
    RDFS + "domain": "only {object} can have {name}",
    RDFS + "range": "each value of {name} is {object}",
    RDFS + "subPropertyOf": "each value of {name} is also a value of {other}",
    OWL + "equivalentClass": "{subject} is the same as {object}",
    OWL + "disjointWith": "nothing is both {subject} and {object}",
    OWL + "inverseOf": "{name} is the inverse of {other}",
    OWL + "sameAs": "{name} is the same as {other}",
    OWL + "differentFrom": "{name} differs from {other}",
    KDD + "hasCode": "whatever has the code {other} is {subject}",
}
_COUNTS = {"min": "at least", "max": "at most", "": "exactly"}
_FACETS = {"minInclusive": ">=", "minExclusive": ">", "maxInclusive": "<=", "maxExclusive": "<"}
_DEPTH = 8


def name_of(iri: str) -> str:
    """A prefixed name where there is one, and otherwise the last word of the IRI."""
    short = shorten(iri).replace(STRUCTURE, "st:").replace(OWL, "owl:")
    return short if short != iri else re.split("[:#/]", iri.rstrip("/#"))[-1]


def one(iri: str) -> str:
    name = name_of(iri)
    return f"an {name}" if name[:1].lower() in "aeiou" or name.startswith("xsd") else f"a {name}"


def listed(words: list[str], last: str = "and") -> str:
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if words[1:] else "".join(words)


class Wording:
    def __init__(self, ontology: Ontology) -> None:
        self._ontology = ontology

    def sentence(self, triple: Stated, among: set[str] | None = None) -> str:
        """One axiom. Of a list of disjoint classes, only those in `among` are named."""
        subject, predicate, value = triple[:3]
        if predicate == RDFS + "subClassOf":
            every = f"every {name_of(subject.value)}" if is_named(subject) else f"whatever {self._is(subject)}"
            return f"{every} {self._is(value)}"
        if predicate in (OWL + "members", OWL + "distinctMembers"):
            items = self._ontology.items(value.value)
            used = [item for item in items if among and item.value in among]
            if len(used) == 2 and self._ontology.value(subject.value, RDF + "type") == OWL + "AllDisjointClasses":
                return f"nothing is both {one(used[0].value)} and {one(used[1].value)}"
            return f"{listed([self._name(item) for item in (used if used[1:] else items)])} exclude one another"
        if predicate == RDF + "type":
            if value.value == OWL + "FunctionalProperty":
                return f"nothing has more than one {self._name(subject)}"
            return f"{self._name(subject)} {self._is(value)}"
        template = _SENTENCES.get(predicate, f"{{name}} has {name_of(predicate)} {{other}}")
        return template.format(
            subject=self._thing(subject), object=self._thing(value), name=self._name(subject), other=self._name(value)
        )

    def _name(self, term: Any, depth: int = 0) -> str:
        if not is_blank(term):
            return name_of(term.value) if is_named(term) else f'"{term.value}"'
        if (inverse := self._ontology.term(term.value, OWL + "inverseOf")) is not None and depth < _DEPTH:
            return f"the inverse of {self._name(inverse, depth + 1)}"
        return self._thing(term, depth + 1)

    def _is(self, term: Any, depth: int = 0) -> str:
        """What a class says of its members, starting with a verb."""
        return self._restriction(term, depth) or f"is {self._thing(term, depth)}"

    def _thing(self, term: Any, depth: int = 0) -> str:
        """A member of a class, as a noun."""
        ontology = self._ontology
        if not is_blank(term):
            return one(term.value) if is_named(term) else self._name(term)
        if depth > _DEPTH:
            return "something"
        if restriction := self._restriction(term, depth):
            return f"something that {restriction}"
        for operator, word in (("intersectionOf", "and"), ("unionOf", "or"), ("oneOf", "or")):
            if items := ontology.items(ontology.value(term.value, OWL + operator)):
                say = self._name if operator == "oneOf" else self._thing
                return listed([say(item, depth + 1) for item in items], word)
        if (other := ontology.term(term.value, OWL + "complementOf")) is not None:
            return f"not {self._thing(other, depth + 1)}"
        if datatype := ontology.value(term.value, OWL + "onDatatype"):
            facets = {item.value for item in ontology.items(ontology.value(term.value, OWL + "withRestrictions"))}
            limits = [
                f"{_FACETS.get(facet := name_of(each.predicate).removeprefix('xsd:'), facet)} {each.object.value}"
                for each in ontology.stated
                if each.subject.value in facets
            ]
            return f"{one(datatype)} {listed(limits)}"
        return "something"

    def _restriction(self, term: Any, depth: int) -> str | None:
        def part(name: str) -> Any:
            return self._ontology.term(term.value, OWL + name)

        if not is_blank(term) or part("onProperty") is None:
            return None
        link = self._name(part("onProperty"), depth)
        if (filler := part("someValuesFrom")) is not None:
            return f"has {self._thing(filler, depth + 1)} under {link}"
        if (filler := part("allValuesFrom")) is not None:
            return f"has nothing under {link} but {self._thing(filler, depth + 1)}"
        if (filler := part("hasValue")) is not None:
            return f"has the {link} {self._name(filler, depth)}"
        for prefix, words in _COUNTS.items():
            for kind in ("Cardinality", "QualifiedCardinality"):
                if (count := part(prefix + kind if prefix else kind[0].lower() + kind[1:])) is not None:
                    filler = part("onClass") or part("onDataRange")
                    what = f"{self._name(filler, depth)} under {link}" if filler else link
                    return f"has {words} {count.value} {what}"
        return f"has a restriction on {link}"
