"""Asks the reasoner whether mapped samples are consistent with the model, on a few nodes of each shape.

The nodes are real ones with all that is above them, so a clash among them is a clash in the samples.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any

import pyoxigraph as ox

from kddsem import query
from kddsem.model.namespaces import KDD, RDF
from kddsem.model.terms import plain
from kddsem.reasoning import clash, hermit
from kddsem.reasoning.axioms import Axiom, assertion
from kddsem.reasoning.hermit import OWL
from kddsem.reasoning.problems import Problem
from kddsem.reasoning.subsumption import Model
from kddsem.reasoning.wording import name_of, one
from kddsem.store.database import Connection

#: The bounds on the registers that are looked at, and on the nodes that the reasoner sees.
MAX_REGISTERS, MAX_NODES = 1000, 1500
_TYPE, _CODE = RDF + "type", KDD + "code"
_TREE = tuple(KDD + name for name in ("hasMeasurement", "hasCondition", "hasDatum"))
_UPWARD = tuple(KDD + name for name in ("register", "measurement", "condition"))
#: Properties with a few values, each of which makes a shape of its own.
_CHOICES = {KDD + name for name in ("sex", "unit", "sourceUnit", "comparator", "status", "interpretation", "coding")}
_NUMBERS = {KDD + name for name in ("value", "sourceValue", "rate", "sampleCount", "dose", "elapsed")}
_BOOKKEEPING = {KDD + name for name in ("origin", "alias", "hasIdentifier", "hasCode", "answer", "conceptUnit")}
#: OWL assumes no unique names. Different values of one functional property tell nodes and codes apart.
_SERIAL = "urn:kddsem:serial"


class _Graph:
    def __init__(self, db: Connection, model: Model) -> None:
        mentioned = {name for axiom in model.own_axioms for name in axiom.names if name.startswith(KDD)} - _BOOKKEEPING
        self.told = {_TYPE, _CODE, *_TREE, *mentioned}
        self.nodes: dict[str, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
        db.execute(
            f"CREATE OR REPLACE TEMP TABLE seen AS SELECT register FROM register ORDER BY 1 LIMIT {MAX_REGISTERS}"
        )
        for chunk in query.ntriples(db, scope="seen", properties=[*self.told, KDD + "label"]):
            for triple in ox.parse(chunk, ox.RdfFormat.N_TRIPLES, lenient=True):
                subject: Any = triple.subject
                self.nodes[subject.value][triple.predicate.value].append(triple.object)
        self.registers = sorted(name for name in self.nodes if self.kind(name) == KDD + "Register")

    def kind(self, node: str) -> str:
        """The narrowest generic class."""
        kinds = [term.value for term in self.nodes[node][_TYPE] if term.value.startswith(KDD)]
        return str(min(kinds, key=lambda name: (name == KDD + "Datum", name == KDD + "Category"), default=""))

    def code(self, node: str) -> str:
        return next((str(term.value) for term in self.nodes[node][_CODE]), "")

    def children(self, node: str) -> list[str]:
        return sorted(term.value for link in _TREE for term in self.nodes[node][link])

    def title(self, node: str) -> str:
        label = next((term.value for term in self.nodes[node][KDD + "label"]), None) or name_of(self.code(node))
        return f'"{label}"' if label else f"a {name_of(self.kind(node)).removeprefix('kdd:').lower()}"

    def choose(self, alike: int) -> list[str]:
        """In each place: the first node of each shape, up to `alike` siblings of one code, and extreme numbers."""
        first: dict[object, list[str]] = {}
        extremes: dict[object, tuple[float, list[str]]] = {}

        def visit(node: str, place: tuple[Any, ...], needs: list[str]) -> None:
            given = {name: terms for name, terms in self.nodes[node].items() if name in self.told and terms}
            choices = frozenset((name, term) for name in given.keys() & _CHOICES for term in given[name])
            counts = frozenset((name, len(terms)) for name, terms in given.items() if name not in (*_TREE, *_UPWARD))
            first.setdefault((place, choices, counts), needs)
            for name in given.keys() & _NUMBERS:
                for sign in (1, -1):
                    found = sign * float(given[name][0].value), needs
                    extremes[place, name, sign] = max(extremes.get((place, name, sign), found), found)
            siblings: dict[tuple[str, str], list[str]] = defaultdict(list)
            children = self.children(node)
            for child in children:
                (same := siblings[step := (self.kind(child), self.code(child))]).append(child)
                if 1 < len(same) <= alike:
                    first.setdefault((place, step, len(same)), needs + same)
                if child not in needs:
                    visit(child, (*place, step), [*needs, child])
            if alike > 1:  # a count may be of all the children, whatever their code
                for link in _TREE:
                    some = [term.value for term in self.nodes[node][link][:alike]]
                    first.setdefault((place, link, len(some)), needs + some)

        for register in self.registers:
            visit(register, (), [register])
        wanted = [*first.values(), *(needs for _, needs in extremes.values())]
        return list(islice(dict.fromkeys(node for needs in wanted for node in needs), MAX_NODES))


def _facts(graph: _Graph, model: Model, nodes: list[str]) -> Iterator[tuple[str, str, str, str]]:
    """The subject, predicate, object and words of each assertion."""
    chosen, patient = set(nodes), model.register_class()
    for node in nodes:
        title, kind = graph.title(node), graph.kind(node)
        kind = patient if patient and kind == KDD + "Register" else kind
        yield node, _TYPE, f"<{kind}>", f"in the samples, {title} is {one(kind)}"
        for predicate, terms in graph.nodes[node].items():
            for term in terms if predicate in graph.told and predicate != _TYPE else ():
                if predicate not in (*_TREE, *_UPWARD):
                    shown = name_of(term.value) if isinstance(term, ox.NamedNode) else term.value
                    yield node, predicate, str(term), f"in the samples, {title} has the {name_of(predicate)} {shown}"
                elif term.value in chosen:
                    words = f"in the samples, {title} has {graph.title(term.value)} under {name_of(predicate)}"
                    yield node, predicate, str(term), words


def _lines(db: Connection, nodes: set[str]) -> str:
    """The place of the last of some nodes in the samples, which is the deepest one."""
    listed = " ".join(f"<{node}>" for node in nodes)
    found = query.run(
        db,
        f"""SELECT ?file ?line WHERE {{ VALUES ?node {{ {listed} }} ?node kdd:origin ?origin .
        ?origin kdd:file ?file OPTIONAL {{ ?origin kdd:line ?line }} }} ORDER BY DESC(?line) ?file LIMIT 1""",
    )
    return "".join(f"{plain(file)}: " + (f"line {plain(line)}: " if line else "") for file, line in found.rows())


def problems(db: Connection, model: Model) -> list[Problem]:
    graph = _Graph(db, model)
    nodes = graph.choose(model.largest_count() + 1)
    facts = list(_facts(graph, model, nodes))
    named = {value[1:-1] for _, predicate, value, _ in facts if value[0] == "<" and predicate != _TYPE}
    apart = [f"<{_SERIAL}> a <{OWL}DatatypeProperty>, <{OWL}FunctionalProperty> ."]
    serials = {name: f'<{name}> <{_SERIAL}> "{n}" .' for n, name in enumerate(sorted({*nodes, *named, *model.codes()}))}
    document = [*model.ontology.axioms(), *apart, *serials.values(), *(f"<{s}> <{p}> {o} ." for s, p, o, _ in facts)]
    if hermit.satisfiable(OWL + "Thing", [document])[0]:
        return []

    def background(axioms: list[Axiom]) -> list[str]:
        return [*apart, *(serials[name] for name in {n for axiom in axioms for n in axiom.names} & serials.keys())]

    (clashing,) = clash.smallest(model.axioms, [[assertion(*fact) for fact in facts]], background=background)
    where = _lines(db, {name for axiom in clashing for name in axiom.names} & set(nodes))
    said = Counter(axiom.words(set()) for axiom in clashing if axiom.path is None)
    reasons = tuple(f"{words} ({said[words]} such)" if said[words] > 1 else words for words in model.reasons(clashing))
    what = f"{where}the mapped samples contradict the model"
    return [Problem("instance", what, "Mend the mapping, or the domain's statement if the samples are right.", reasons)]
