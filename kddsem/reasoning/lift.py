"""Lifts the structure of a file into an ABox."""

from collections import Counter, deque
from collections.abc import Iterator
from urllib.parse import quote

from lxml import etree

from kddsem.model.namespaces import RDF, STRUCTURE
from kddsem.model.structure import Outline, Structure, Vocabulary
from kddsem.reasoning.hermit import OWL

_ELEMENTS, _ALIKE, _DEPTH = 400, 12, 12


def having(structural_property: str, text: str) -> str:
    """The class that stands for a name, namespace or value.

    HermiT matches a class at once, where a restriction on a string makes it search by cases at every node.
    """
    return f"{structural_property}:{quote(text, safe='')}"


def named(tag: str, vocabulary: Vocabulary) -> Outline:
    """An element's name and namespace, as far as the ontologies know them."""
    namespace, _, name = tag.lstrip("{").rpartition("}")
    return Outline(name if name in vocabulary.names else "", namespace if namespace in vocabulary.values else "")


def outline(root: etree._Element, vocabulary: Vocabulary) -> Outline:
    """The top of a document, cut down to what the ontologies mention.

    So files of one format share a few outlines, the reasoner's answers can be reused, and none holds patient data.
    """
    children: dict[etree._Element, list[etree._Element]] = {}
    waiting = deque([(root, 1)])
    while waiting and len(children) < _ELEMENTS:
        element, depth = waiting.popleft()
        children[element] = kept = []
        seen: Counter[str] = Counter()
        for child in element.iterchildren(etree.Element) if depth < _DEPTH else ():
            seen[child.tag] += 1
            if seen[child.tag] <= _ALIKE and child.tag.rpartition("}")[2] in vocabulary.names:
                kept.append(child)
                waiting.append((child, depth + 1))

    def known(text: object) -> str:
        return text if isinstance(text, str) and text in vocabulary.values else ""

    def build(element: etree._Element) -> Outline:
        parts = set(map(build, children.get(element, ())))
        for attribute, text in element.items():
            if (name := "@" + str(attribute).rpartition("}")[2]) in vocabulary.names:
                parts.add(Outline(name, "", known(text)))
        name, namespace, *_ = named(element.tag, vocabulary)
        return Outline(name, namespace, known((element.text or "").strip()), tuple(sorted(parts)))

    return build(root)


def abox(files: dict[str, Structure]) -> Iterator[str]:
    """N-Triples that describe each file under its IRI. Equal outlines are one individual."""
    individuals: dict[Outline, str] = {}
    triples: list[str] = []

    def node(part: Outline) -> str:
        if part not in individuals:
            individuals[part] = iri = f"<urn:kddsem:outline:{len(individuals)}>"
            triples.append(f"{iri} <{RDF}type> <{OWL}NamedIndividual> .")
            for key in ("name", "namespace", "value"):
                if text := getattr(part, key):
                    triples.append(f"{iri} <{RDF}type> <{having(STRUCTURE + key, text)}> .")
            triples.extend([f"{iri} <{STRUCTURE}child> {node(child)} ." for child in part.children])
        return individuals[part]

    for iri, structure in files.items():
        yield from (f"<{iri}> <{RDF}type> <{STRUCTURE}{trait}> ." for trait in ("File", *structure.traits))
        yield from (f"<{iri}> <{STRUCTURE}declares> {node(part)} ." for part in structure.declared)
        if structure.root:
            yield f"<{iri}> <{STRUCTURE}root> {node(structure.root)} ."
    yield from triples
