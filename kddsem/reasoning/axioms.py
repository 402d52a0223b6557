"""Groups the triples of an ontology into axioms, which can be left out one by one."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from kddsem.model.namespaces import KDD, RDF, RDFS
from kddsem.reasoning.hermit import OWL
from kddsem.reasoning.ontology import Ontology, Stated, is_blank, is_named
from kddsem.reasoning.wording import Wording

#: A class that has a member only if all the assertions given with it can hold together.
PROBE = "urn:kddsem:probe"
_SOMEWHERE = "urn:kddsem:somewhere"
_PROPERTIES = (OWL + "ObjectProperty", OWL + "DatatypeProperty")
_DECLARING = {OWL + name for name in ("Class", "AnnotationProperty", "NamedIndividual")} | {*_PROPERTIES}
_SILENT = {OWL + name for name in ("Ontology", "AllDisjointClasses", "AllDisjointProperties", "AllDifferent", "Axiom")}
_SILENT |= {RDFS + "Class", RDFS + "Datatype", RDF + "Property", OWL + "Restriction"}
_ONE_WAY = {RDFS + name for name in ("subClassOf", "subPropertyOf", "domain", "range")} | {RDF + "type"}
_BETWEEN_CLASSES = {RDFS + "subClassOf", OWL + "equivalentClass", OWL + "disjointWith"}
_OF_LISTS = {OWL + "members", OWL + "distinctMembers"}
_LOGICAL = {*_ONE_WAY, *_BETWEEN_CLASSES, KDD + "hasCode"} | {
    OWL + name
    for name in (
        *("equivalentProperty", "propertyDisjointWith", "inverseOf", "propertyChainAxiom", "hasKey", "sameAs"),
        *("differentFrom", "disjointUnionOf", "unionOf", "intersectionOf", "complementOf", "oneOf"),
    )
}


@dataclass(frozen=True, eq=False)
class Axiom:
    triples: tuple[str, ...]
    #: The IRIs that it mentions, and those of them that it says something about.
    names: frozenset[str]
    about: frozenset[str]
    #: Its sentence, given the names that the axioms beside it mention.
    words: Callable[[set[str]], str]
    path: Path | None = None
    line: int | None = None
    head: Stated | None = None


def assertion(subject: str, predicate: str, value: str, words: str) -> Axiom:
    """A triple about an individual, with `value` in N-Triples."""
    names = frozenset([subject, predicate, *([value[1:-1]] if value.startswith("<") else [])]) - {RDF + "type"}
    return Axiom((_demand(subject, predicate, value),), names, frozenset([subject]), lambda _: words)


def _demand(subject: str, predicate: str, value: str) -> str:
    """An assertion as a demand on the probe.

    An inconsistent ontology ends the reasoner's process, where an unsatisfiable class does not.
    """
    restriction, kind = f"a <{OWL}Restriction> ; <{OWL}onProperty>", value
    if predicate != RDF + "type":
        kind = f"[ {restriction} <{predicate}> ; <{OWL}hasValue> {value} ]"
    only = f"[ a <{OWL}Class> ; <{OWL}oneOf> ( <{subject}> ) ]"
    member = f"[ a <{OWL}Class> ; <{OWL}intersectionOf> ( {only} {kind} ) ]"
    return f"<{PROBE}> <{RDFS}subClassOf> [ {restriction} <{_SOMEWHERE}> ; <{OWL}someValuesFrom> {member} ] ."


class Axioms:
    """The logical axioms of an ontology. Annotations are left out, and declarations are added where they are needed."""

    def __init__(self, ontology: Ontology) -> None:
        self._ontology, self._wording = ontology, Wording(ontology)
        self._below: dict[str, list[int]] = defaultdict(list)
        self._kinds: dict[str, set[str]] = defaultdict(set, {name: {k} for name, k in ontology.undeclared.items()})
        for number, (subject, predicate, value, *_) in enumerate(ontology.stated):
            if is_blank(subject) and predicate not in _BETWEEN_CLASSES:
                self._below[subject.value].append(number)
            elif predicate == RDF + "type" and value.value in _DECLARING:
                self._kinds[subject.value].add(value.value)
        self.all = [self._axiom(number) for number, triple in enumerate(ontology.stated) if self._is_head(triple)]

    def _is_head(self, triple: Stated) -> bool:
        subject, predicate, value = triple[:3]
        if is_blank(subject):
            return predicate in _BETWEEN_CLASSES or predicate in _OF_LISTS
        if predicate == RDF + "type":
            return value.value not in _DECLARING and value.value not in _SILENT
        return predicate in _LOGICAL or not self._kinds.get(predicate, set()).isdisjoint(_PROPERTIES)

    def _axiom(self, head: int) -> Axiom:
        stated, numbers, waiting = self._ontology.stated, set(), [head]
        names: set[str] = set()
        while waiting:
            if (number := waiting.pop()) not in numbers:
                numbers.add(number)
                subject, predicate, value = stated[number][:3]
                names.update(term.value for term in (subject, value) if is_named(term))
                names.add(KDD + "code" if predicate == KDD + "hasCode" else predicate)
                waiting += [n for term in (subject, value) if is_blank(term) for n in self._below[term.value]]
        first = stated[head]
        names = {name for name in names if not name.startswith((RDF, RDFS, OWL)) or name == OWL + "Thing"}
        about = {first.subject.value} if first.predicate in _ONE_WAY and is_named(first.subject) else names
        if first.predicate == KDD + "hasCode":
            about = {first.object.value}
        triples = [line for number in sorted(numbers - {head}) for line in self._ontology.spelt(number)]
        is_typing = first.predicate == RDF + "type" and not first.object.value.startswith(OWL)
        if is_typing or first.predicate not in _LOGICAL | _OF_LISTS:
            triples.append(_demand(first.subject.value, first.predicate, str(first.object)))
        else:
            triples += self._ontology.spelt(head)
        words = partial(self._wording.sentence, first)
        return Axiom(tuple(triples), frozenset(names), frozenset(about), words, first.path, first.line, first)

    def document(self, axioms: Iterable[Axiom]) -> list[str]:
        """Some axioms as an ontology of their own."""
        lines = [f"<{PROBE}> a <{OWL}Class> .", f"<{_SOMEWHERE}> a <{OWL}ObjectProperty> ."]
        names: set[str] = set()
        for axiom in axioms:
            lines += axiom.triples
            names |= axiom.names
        return [
            *(f"<{n}> a <{kind}> ." for n in sorted(names) for kind in self._kinds.get(n, ())),
            *dict.fromkeys(lines),
        ]

    def reached(self, names: Iterable[str], axioms: Sequence[Axiom] | None = None) -> list[Axiom]:
        """The axioms about some names, then those about the names that they mention, and so on."""
        about: dict[str, list[Axiom]] = defaultdict(list)
        for axiom in self.all if axioms is None else axioms:
            for name in axiom.about:
                about[name].append(axiom)
        found: dict[Axiom, None] = {}
        waiting = deque([*names, OWL + "Thing"])
        while waiting:
            for axiom in about.pop(waiting.popleft(), ()):
                found[axiom] = None
                waiting += sorted(axiom.names)
        return list(found)
