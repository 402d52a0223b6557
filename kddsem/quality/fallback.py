"""Runs on pySHACL the shapes that do not compile. It follows no import, runs no JavaScript and opens no address."""

import warnings
from collections.abc import Iterable, Iterator
from typing import Any

import pyshacl
import rdflib
from rdflib.namespace import RDF, SH
from rdflib.plugins.sparql.parser import parseQuery
from rdflib.plugins.sparql.parserutils import CompValue

from kddsem.model.terms import TYPE, literal, sh_name
from kddsem.quality.compiler import default_message
from kddsem.quality.paths import path_of
from kddsem.quality.plan import Finding
from kddsem.quality.shapes import CLASSES, TARGETS, Shapes

_QUERIES = ("select", "ask", "construct")
_REACHING_OUT = {"ServiceGraphPattern": "SERVICE", "DatasetClause": "FROM"}


def _clauses(tree: Any) -> Iterator[str]:
    if isinstance(tree, CompValue):
        yield tree.name
        tree = list(tree.values())
    if isinstance(tree, Iterable) and not isinstance(tree, str):
        for part in tree:
            yield from _clauses(part)


def _safe_query(shapes: Shapes, node: str, name: str) -> str:
    """The query, once the parser that will run it has shown that it stays within the graph."""
    text = shapes.query(node, name)
    try:
        clauses = set(_clauses(parseQuery(text)))
    except Exception as error:
        raise shapes.error(node, name, f"sh:{name} is not valid SPARQL ({error}). Mend the query") from None
    for clause in sorted(clauses & set(_REACHING_OUT)):
        raise shapes.error(node, name, f"a shape's query cannot use {_REACHING_OUT[clause]}. Write it without")
    return text


def shapes_graph(shapes: Shapes, roots: list[str]) -> rdflib.Graph:
    """The shapes as rdflib holds them, with targets for the given ones only."""
    idle, lines = set(shapes.roots()) - set(roots), []
    for node, predicate, value in shapes.triples():
        name = sh_name(predicate)
        is_target = name in TARGETS or (predicate == TYPE and value in CLASSES)
        if name != "prefixes" and not (is_target and node in idle):
            lines.append(
                f"{node} {predicate} {literal(_safe_query(shapes, node, name)) if name in _QUERIES else value} ."
            )
    blanks = {node[2:]: rdflib.BNode(node[2:]) for node in shapes.nodes if node.startswith("_:")}
    return rdflib.Graph().parse(data="\n".join(lines), format="nt", bnode_context=blanks)


def _term(node: Any) -> str:
    if not isinstance(node, rdflib.Literal):
        return str(node.n3())
    suffix = f"@{node.language}" if node.language else f"^^<{node.datatype}>" if node.datatype else ""
    return literal(str(node)) + suffix


def run_pyshacl(shapes: Shapes, roots: list[str], triples: Iterable[bytes], local: bool) -> list[Finding]:
    """The findings of some shapes on a graph in N-Triples."""
    graph = shapes_graph(shapes, roots)
    data = rdflib.Graph().parse(data=b"".join(triples), format="nt")
    try:
        with warnings.catch_warnings(action="ignore"):
            _, report, _ = pyshacl.validate(data, shacl_graph=graph, advanced=True, inplace=True, do_owl_imports=False)
        if isinstance(report, Exception):
            raise report
    except Exception as error:  # pySHACL and rdflib raise errors of many classes for an ill-formed shape.
        what = " ".join(str(error).split())[:200]
        raise shapes.error(roots[0], None, f"pySHACL cannot run this shape or a later one ({what}). Mend it") from None
    results = report.objects(report.value(None, RDF.type, SH.ValidationReport), SH.result)
    return list(dict.fromkeys(_finding(shapes, report, result, local) for result in results))


def _finding(shapes: Shapes, report: rdflib.Graph, result: Any, local: bool) -> Finding:
    shape, source = (_term(report.value(result, name)) for name in (SH.sourceShape, SH.sourceConstraintComponent))
    name = sh_name(source)
    component = name.removesuffix("ConstraintComponent") if name else source
    path, value, own_path = report.value(result, SH.resultPath), report.value(result, SH.value), path_of(shapes, shape)
    message = shapes.message(shape)
    said = sorted({" ".join(str(text).split()) for text in report.objects(result, SH.resultMessage)} - {message})
    return Finding(
        local,
        shapes.rule(shape),
        shape,
        component,
        shapes.severity(shape),
        _term(report.value(result, SH.focusNode)),
        _term(path) if isinstance(path, rdflib.URIRef) else own_path.turtle if own_path else None,
        None if value is None else _term(value),
        message or default_message(shapes, shape, component),
        said[0] if said and (component == "SPARQL" or not name) else None,
    )
