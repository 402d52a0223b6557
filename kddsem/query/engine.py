"""Chooses the route of a query and runs it."""

import contextlib
import functools
from collections.abc import Generator
from dataclasses import dataclass

import duckdb

from kddsem.model.errors import UsageError
from kddsem.query import syntax, tree
from kddsem.query.execution import Deadline, batches, encoded
from kddsem.query.parser import parse
from kddsem.query.result import Result
from kddsem.query.sql import UnsupportedError
from kddsem.query.translate.forms import Translation, translate
from kddsem.query.values import TEXT, Value


@dataclass(frozen=True)
class Plan:
    #: sql or oxigraph
    route: str
    #: The statement that finds the solutions. A reader of the result wraps it in one that formats them.
    sql: str | None
    #: Why the query runs on pyoxigraph.
    reason: str | None


@functools.lru_cache(maxsize=1024)
def _prepare(
    text: str, scope: str | None, vacant: frozenset[str] = frozenset()
) -> tuple[tree.Query | None, Translation | str]:
    """The tree, if there is one, and the translation or else the reason why there is none."""
    syntax.check(text)
    query = None
    try:
        query = parse(text)
        return query, translate(query, scope, vacant)
    except UnsupportedError as error:
        return query, f"no SQL translation for {error}"
    except RecursionError:
        return None, "no SQL translation for a query nested this deep"


def _variables(form: str, selected: list[str]) -> list[str]:
    return {"select": selected, "ask": [], "graph": ["subject", "predicate", "object"]}[form]


def explain(text: str, vacant: frozenset[str] = frozenset()) -> Plan:
    """How a query would run. Raises UsageError for one that would not."""
    found = _prepare(text.removeprefix("\ufeff"), None, vacant)[1]
    return Plan("oxigraph", None, found) if isinstance(found, str) else Plan("sql", found.sql, None)


def run(
    db: duckdb.DuckDBPyConnection,
    text: str,
    *,
    scope: str | None = None,
    timeout: float | None = None,
    vacant: frozenset[str] = frozenset(),
) -> Result:
    """Check a query and give its result, which runs it when read.

    `scope` names a table with a column `register`: the graph then holds those registers and what is about no one.
    After `timeout` seconds the query is stopped with QueryTimeoutError. `vacant` is from `vacant_relations`.
    """
    if timeout is not None and not timeout > 0:
        raise UsageError(f"The time limit is {timeout:g}. Give a number of seconds above 0, or none.")
    text = text.removeprefix("\ufeff")
    query, found = _prepare(text, scope, vacant)
    if query is None or isinstance(found, str):
        return run_on_oxigraph(db, text, scope=scope, timeout=timeout)

    def sources(_: Deadline) -> Generator[str]:
        yield f"({found.sql})"

    variables = _variables(query.form, [variable.name for variable in query.select.variables])
    return Result(query.form, "sql", variables, db, found.values, sources, timeout)


def run_on_oxigraph(
    db: duckdb.DuckDBPyConnection, text: str, *, scope: str | None = None, timeout: float | None = None
) -> Result:
    from kddsem.query import fallback, touched

    query = _prepare(text, scope)[0]
    if query:
        form, selected = query.form, [variable.name for variable in query.select.variables]
    else:
        form, selected = fallback.heading(text, Deadline(timeout))
    variables = _variables(form, selected)

    def sources(deadline: Deadline) -> Generator[str]:
        parts = touched.parts(query, scope)
        triples = (encoded(batch) for line, source in parts for batch in batches(db, [line], source, deadline))
        with contextlib.closing(triples):
            yield from fallback.sources(text, variables, triples, deadline)

    values = [Value({TEXT: f"t{at}"}) for at in range(len(variables))]
    return Result(form, "oxigraph", variables, db, values, sources, timeout)
