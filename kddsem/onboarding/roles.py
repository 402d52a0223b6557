"""Asks HermiT for the roles of fields, given the facts about them and the definitions in ontology/roles."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from kddsem.model import cache
from kddsem.model.errors import ReasonerError
from kddsem.model.knowledge import digest, shipped
from kddsem.model.namespaces import RDF, RDFS
from kddsem.onboarding.facts.elements import FACTS as ELEMENT_FACTS
from kddsem.onboarding.profile import Node
from kddsem.reasoning import hermit
from kddsem.reasoning.hermit import OWL
from kddsem.reasoning.ontology import Ontology

ROLE = "urn:kddsem:role:"


@dataclass(frozen=True)
class Verdict:
    """A class that a field belongs to, and the role that it gives."""

    name: str
    role: str
    rank: int
    merit: int
    doubtful: bool
    reason: str


def _abox(top: Node, used: set[str]) -> tuple[list[str], dict[Node, str]]:
    """The triples, and each field's individual. Nodes that nothing tells apart are one individual."""
    individuals: dict[object, str] = {}
    triples: list[str] = []

    def individual(facts: frozenset[str], within: str | None, apart: object) -> str:
        if (key := (facts, within, apart)) not in individuals:
            individuals[key] = iri = f"{ROLE}node:{len(individuals)}"
            triples.append(f"<{iri}> <{RDF}type> <{OWL}NamedIndividual> .")
            triples.extend(f"<{iri}> <{RDF}type> <{ROLE}{fact}> ." for fact in sorted(facts))
            if within:
                triples.append(f"<{iri}> <{ROLE}in> <{within}> .")
            if within and apart is None:
                triples.append(f"<{within}> <{ROLE}holds> <{iri}> .")
        return individuals[key]

    elements: dict[Node, str] = {}
    fields: dict[Node, str] = {}
    for node in top.walk():
        if node.children:
            facts = frozenset(fact for fact in node.facts & used if fact in ELEMENT_FACTS or not fact.startswith("is:"))
            lower = (each for child in node.children if not child.is_record for each in (child, *child.children))
            held = [each for each in (node, *lower) if each.is_field]
            apart = frozenset(frozenset(each.facts & used) for each in held)
            elements[node] = individual(facts, elements.get(node.up), apart)
        if node.is_field:
            within = elements[node if node.children else node.up]
            fields[node] = individual(frozenset(node.facts & used - ELEMENT_FACTS), within, None)
            wrapper = node if node.children else node.up
            if not wrapper.is_record and (wrapper is node or node.has("Generic", "Wording")):
                triples.append(f"<{fields[node]}> <{ROLE}in> <{elements[wrapper.up]}> .")
                if wrapper.has("Generic") or node.has("Dates", "SexValues"):
                    triples.append(f"<{elements[wrapper.up]}> <{ROLE}holds> <{fields[node]}> .")
    return triples, fields


def _declarations(axioms: list[str]) -> Iterator[str]:
    typed = {line.split()[0] for line in axioms if line.endswith("Property> .")}
    named = {term for line in axioms for term in line.split()[:3] if term.startswith(f"<{ROLE}")}
    return (f"{term} <{RDF}type> <{OWL}Class> ." for term in sorted(named - typed))


def decide(top: Node, folder: Path | None = None) -> dict[Node, list[Verdict]]:
    """The verdicts on each field, the highest rank first. `folder` holds the definitions, if not the shipped ones."""
    files = sorted((folder or shipped("ontology") / "roles").glob("*.ttl"))
    ontology = Ontology(files)
    axioms = list(ontology.axioms())
    declarations = list(_declarations(axioms))
    triples, individuals = _abox(top, {line.split()[0][len(ROLE) + 1 : -1] for line in declarations})
    rules = {
        name: Verdict(
            name.removeprefix(ROLE),
            role,
            int(ontology.value(name, ROLE + "rank") or 0),
            int(ontology.value(name, ROLE + "merit") or 0),
            ontology.value(name, ROLE + "doubtful") == "true",
            ontology.value(name, RDFS + "comment") or "",
        )
        for name, (role, *_) in ontology.values(ROLE + "gives").items()
    }

    def ask() -> dict[str, list[str]]:
        inferred = hermit.reason([*axioms, *declarations, *triples])
        if not inferred.consistent:
            raise ReasonerError(f"The role definitions in {files[0].parent} contradict each other. Mend them.")
        return {iri: sorted(inferred.above(iri) & rules.keys()) for iri in set(individuals.values())}

    classes = cache.cached("roles", digest(files) + "\n".join(triples), ask)
    return {
        node: sorted((rules[name] for name in classes[iri]), key=lambda verdict: (-verdict.rank, -verdict.merit))
        for node, iri in individuals.items()
    }
