"""Chooses the route of a query and runs it."""

import functools
from collections.abc import Generator
from dataclasses import dataclass

import duckdb

from kddsem.model.columns import COLUMNS
from kddsem.query import fallback, graph, syntax, tree
from kddsem.query.execution import Deadline, batches, encoded
from kddsem.query.parser import parse
from kddsem.query.result import Result
from kddsem.query.sql import UnsupportedError
from kddsem.query.values import TEXT, Value


@dataclass(frozen=True)
class Plan:
    route: str
    sql: str | None
    reason: str | None


@functools.lru_cache(maxsize=512)
def _parsed(text: str) -> tree.Query | None:
    syntax.check(text)
    try:
        return parse(text)
    except UnsupportedError:
        return None


def explain(text: str) -> Plan:
    _parsed(text)
    return Plan("oxigraph", None, "every query runs on pyoxigraph")


def run(db: duckdb.DuckDBPyConnection, text: str, *, scope: str | None = None, timeout: float | None = None) -> Result:
    query = _parsed(text)
    form, variables = (
        (query.form, [v.name for v in query.select.variables]) if query else fallback.heading(text, Deadline(timeout))
    )
    variables = {"select": variables, "ask": [], "graph": ["subject", "predicate", "object"]}[form]
    columns = list(COLUMNS)
    if query:
        verbs = [node.predicate for node in tree.walk(query.select) if isinstance(node, tree.Triple)]
        if all(isinstance(verb, tree.Const) for verb in verbs):
            columns = [column for column in COLUMNS if tree.Const(column.property) in verbs]

    def sources(deadline: Deadline) -> Generator[str]:
        parts = graph.lines(columns, scope)
        triples = (encoded(batch) for line, source in parts for batch in batches(db, [line], source, deadline))
        return fallback.sources(text, variables, triples, deadline)

    values = [Value({TEXT: f"t{at}"}) for at in range(len(variables))]
    return Result(form, "oxigraph", variables, db, values, sources, timeout)
