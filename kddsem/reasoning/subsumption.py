"""The subsumption verdict: a domain's model specialises the generic one, and each of its classes can have members."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path

from kddsem.model.namespaces import CONCEPT, KDD, RDF, RDFS, STRUCTURE
from kddsem.reasoning import clash
from kddsem.reasoning.axioms import Axiom, Axioms, assertion
from kddsem.reasoning.hermit import OWL, Inferences
from kddsem.reasoning.ontology import Ontology, Stated, is_blank, is_named
from kddsem.reasoning.problems import Problem
from kddsem.reasoning.wording import listed, name_of, one

VERDICT = "subsumption"
_EXPLAINED = 3
_TREE = {KDD + name for name in ("hasMeasurement", "hasCondition", "hasDatum")}
_MEND = "Change or remove one of the domain's statements that clash."


class Model:
    """The ontologies of some domains, together with the rest of the knowledge."""

    def __init__(self, ontology: Ontology, own: Sequence[Path]) -> None:
        self.ontology, self.axioms, self._own = ontology, Axioms(ontology), own
        self.stated = [triple for triple in ontology.stated if triple.path in own]
        self._given = [triple for triple in ontology.stated if triple.path not in own]

    @cached_property
    def classes(self) -> dict[str, Stated]:
        """The classes that the domains introduce, each with the first triple about it."""
        given = {triple.subject.value for triple in self._given}
        kinds, undeclared = self.ontology.values(RDF + "type"), self.ontology.undeclared
        found: dict[str, Stated] = {}
        for triple in self.stated:
            name = triple.subject.value
            is_class = {OWL + "Class", RDFS + "Class"} & {undeclared.get(name), *kinds.get(name, ())}
            if is_class and is_named(triple.subject) and name not in given:
                found.setdefault(name, triple)
        return found

    @cached_property
    def own_axioms(self) -> list[Axiom]:
        return [axiom for axiom in self.axioms.all if axiom.path in self._own]

    def register_class(self) -> str | None:
        """The class of the domain's patients, if it has just one directly below kdd:Register."""
        above = self.ontology.values(RDFS + "subClassOf")
        found = [name for name in self.classes if KDD + "Register" in above.get(name, ())]
        return found[0] if len(found) == 1 else None

    def codes(self) -> set[str]:
        """The codes, and other individuals, that the domain's definitions name."""
        links = (OWL + "hasValue", KDD + "hasCode")
        found = [triple.object for triple in self.stated if triple.predicate in links]
        for triple in self.stated:
            found += self.ontology.items(triple.object.value) if triple.predicate == OWL + "oneOf" else []
        return {term.value for term in found if is_named(term)}

    def largest_count(self) -> int:
        """The largest number in the domain's cardinalities, up to 20."""
        counts = (triple.object.value for triple in self.stated if triple.predicate.endswith("ardinality"))
        return min(20, max((max(1, int(count)) for count in counts if count.isdecimal()), default=0))

    def reasons(self, clashing: Sequence[Axiom]) -> tuple[str, ...]:
        """The sentences of a clash: what the samples say, then the domain, then the generic model."""
        lines = []
        for axiom in sorted(clashing, key=lambda each: (each.path is not None, each.path not in self._own)):
            if words := axiom.words({name for other in clashing if other is not axiom for name in other.names}):
                place = f"{axiom.path}: line {axiom.line}" if axiom.path in self._own else "built in"
                lines.append(f"{words} ({place})" if axiom.path else words)
        return tuple(dict.fromkeys(lines))

    def problems(self, inferred: Inferences, probes: dict[str, str]) -> list[Problem]:
        """`probes` gives the code of each individual that was added to find the concepts of codes."""
        if misspelt := list(self._unknown_terms()):
            return misspelt
        if not inferred.consistent:
            return [self._inconsistency(probes)]
        if inferred.unsatisfiable:
            return self._unsatisfiable(inferred.unsatisfiable)
        return [*self._changes(), *self._outside(inferred), *self._files(inferred)]

    def _problem(self, where: Stated, what: str, next_step: str) -> Problem:
        return Problem(VERDICT, f"{where.path}: line {where.line}: {what}", next_step)

    def _unknown_terms(self) -> Iterator[Problem]:
        known = {triple.subject.value for triple in self._given}
        placed = {t.subject.value for t in self.stated if t.predicate in (RDFS + "subClassOf", OWL + "equivalentClass")}
        known |= {name for name in placed if name.startswith(CONCEPT)}
        for triple in self.stated:
            for name in (*(term.value for term in (triple.subject, triple.object) if is_named(term)), triple.predicate):
                if name.startswith((KDD, STRUCTURE, CONCEPT)) and name not in known and not name.endswith(":"):
                    start = name[: name.rindex(":") + 1]
                    words = [each.removeprefix(start) for each in known if each.startswith(start)]
                    near = get_close_matches(name.removeprefix(start), sorted(words), 1)
                    advice = f"Did you mean {name_of(start + near[0])}?" if near else "Use a term that it has."
                    yield self._problem(triple, f"kddsem's model has no {name_of(name)}", advice)
                    known.add(name)
            if triple.predicate == KDD + "hasCode" and not is_named(triple.object):
                yield self._problem(triple, f"the code {triple.object} is no IRI", "Write it in angle brackets.")
            if triple.predicate == OWL + "onProperty" and triple.subject.value not in self._constrained:
                what = f"the restriction on {name_of(triple.object.value)} says nothing"
                yield self._problem(triple, what, "Give it owl:someValuesFrom, owl:allValuesFrom, a value or a count.")

    @cached_property
    def _constrained(self) -> set[str]:
        ends = ("ValuesFrom", "hasValue", "hasSelf", "ardinality")
        return {t.subject.value for t in self.stated if t.predicate.startswith(OWL) and t.predicate.endswith(ends)}

    def _inconsistency(self, probes: dict[str, str]) -> Problem:
        own = {triple.object.value for triple in self.stated if triple.predicate == KDD + "hasCode"}
        demands = [
            assertion(probe, KDD + "code", f"<{code}>", f"something has the code {name_of(code)}")
            for probe, code in probes.items()
        ]
        likely = [demand for demand in demands if demand.names & own]
        rest = [demand for demand in demands if not demand.names & own]
        (clashing,) = clash.smallest(self.axioms, [[*likely, *self.own_axioms]], unlikely=rest)
        return Problem(VERDICT, "The model contradicts itself", _MEND, self.reasons(clashing))

    def _unsatisfiable(self, names: set[str]) -> list[Problem]:
        """A class that only needs an impossible one is not explained again."""
        needs = {name: set[str]() for name in names}
        for axiom in self.axioms.all:
            if axiom.head and axiom.head.predicate in (RDFS + "subClassOf", OWL + "equivalentClass"):
                needs.get(axiom.head.subject.value, set()).update(axiom.names & names - {axiom.head.subject.value})
        roots = [name for name in names if not needs[name]] or [min(names, key=lambda name: (len(needs[name]), name))]
        roots.sort(key=lambda name: (name not in self.classes, name))
        clashes = clash.smallest(self.axioms, [[clash.member_of(name)] for name in roots[:_EXPLAINED]])
        problems = [
            Problem(VERDICT, f"Nothing can be {one(name)}", _MEND, self.reasons(clashing))
            for name, clashing in zip(roots, clashes, strict=False)
        ]
        if more := [name_of(name) for name in roots[_EXPLAINED:]]:
            shown = [*more[:8], f"{len(more) - 8} more"] if more[8:] else more
            problems.append(Problem(VERDICT, f"Nor can {listed(shown)} have members", "Check again after the above."))
        return problems

    def _changes(self) -> Iterator[Problem]:
        """Axioms that would hold for the data of every other source too."""
        given = {triple[:3] for triple in self._given}
        for axiom in self.own_axioms:
            if (head := axiom.head) is None or head[:3] in given:
                continue
            generic = head.subject.value.startswith((KDD, STRUCTURE, OWL))
            aligns = head.predicate in (OWL + "equivalentClass", OWL + "disjointWith") and is_named(head.object)
            if generic and not (aligns and head.object.value in self.classes):
                what = f"the domain changes the generic model by saying that {axiom.words(set())}"
                yield self._problem(head, what, "Say it of a class or property of your own below that one.")

    def _outside(self, inferred: Inferences) -> Iterator[Problem]:
        """Classes below no generic one, except those of codes, of parts of files, and those above a placed one."""
        above = {name: inferred.above(name) for name in self.classes}
        inside = {name for name in above if any(wider.startswith((KDD, STRUCTURE)) for wider in above[name])}
        aside = {wider for name in inside for wider in above[name]}
        for axiom in self.own_axioms:
            of_values = axiom.head is not None and axiom.head.predicate == RDFS + "range"
            if of_values or any(name.startswith(STRUCTURE) for name in axiom.names):
                aside |= axiom.names
        in_tree: set[str] = set()
        for restriction, (link, *_) in self.ontology.values(OWL + "onProperty").items():
            for key in ("someValuesFrom", "allValuesFrom", "onClass"):
                if (filler := self.ontology.term(restriction, OWL + key)) is not None and not is_blank(filler):
                    (in_tree if link in _TREE else aside).add(filler.value)
        for name, where in self.classes.items():
            if name not in inside and not ({name, *above[name]} & aside and name not in in_tree):
                yield self._problem(
                    where,
                    f"{name_of(name)} is below no class of the generic model",
                    "Make it rdfs:subClassOf kdd:Register, kdd:Measurement, kdd:Condition or a kind of kdd:Datum.",
                )
        in_tree -= {triple.subject.value for triple in self.ontology.stated} | {OWL + "Thing", OWL + "Nothing"}
        for name, where in {t.object.value: t for t in self.stated if t.object.value in in_tree}.items():
            what = f"{name_of(name)} is used in the tree, but is defined nowhere"
            yield self._problem(where, what, "Mend its name, or define it here: imports are never fetched.")

    def _files(self, inferred: Inferences) -> Iterator[Problem]:
        defined = {name for axiom in self.axioms.all if _defines(axiom) for name in axiom.names}
        for path in self._own:
            mapped = [name for name, file in self.ontology.mapped_in.items() if file == path]
            if not mapped:
                what = f"{path}: no class of files has an st:mapping"
                yield Problem(VERDICT, what, 'Define one below st:Export, with st:mapping "mapping.xsl".')
            for name in mapped:
                where = next(triple for triple in self.stated if triple.subject.value == name)
                if STRUCTURE + "Export" not in inferred.above(name):
                    what = f"{name_of(name)} has a mapping, but is not below st:Export"
                    yield self._problem(where, what, "Make it rdfs:subClassOf st:Export.")
                elif name not in defined and not any(name in inferred.above(other) for other in defined):
                    what = f"nothing says which files are {one(name)}"
                    yield self._problem(where, what, "Define it by its st:root, with owl:equivalentClass.")


def _defines(axiom: Axiom) -> bool:
    """Whether an axiom says what is enough to be in a class."""
    head = axiom.head
    return head is not None and (head.predicate == OWL + "equivalentClass" or is_blank(head.subject))
