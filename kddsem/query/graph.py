"""Writes the graph that the column table describes."""

from collections.abc import Iterable, Iterator
from typing import IO

import duckdb

from kddsem.model.columns import COLUMNS, TYPE, Column, Relation
from kddsem.model.errors import UsageError
from kddsem.model.namespaces import PREFIXES, XSD, shorten
from kddsem.query import lexical
from kddsem.query.execution import Deadline, batches, encoded
from kddsem.query.sql import name, quote
from kddsem.query.values import Value, from_column


def rows_of(relation: Relation, scope: str | None) -> str:
    """The relation, limited to the registers in the table `scope`."""
    if scope is None or not relation.personal:
        return relation.sql
    return f"(SELECT * FROM {relation.sql} WHERE register IN (SELECT register FROM {name(scope)}))"


def vacant_relations(db: duckdb.DuckDBPyConnection) -> frozenset[str]:
    """The kinds of node, and of link between nodes, of which the store has none. Queries need not look for them."""
    links = (column.relation for column in COLUMNS if column.constant or column.term.space)
    relations = list({relation.sql: None for relation in links if relation.personal})
    found = db.execute(" UNION ALL ".join(f"(SELECT {at} FROM {sql} LIMIT 1)" for at, sql in enumerate(relations)))
    return frozenset(relations) - {relations[at] for (at,) in found.fetchall()}


def by_relation(columns: Iterable[Column]) -> dict[Relation, list[Column]]:
    found: dict[Relation, list[Column]] = {}
    for column in columns:
        found.setdefault(column.relation, []).append(column)
    return found


def _objects(relation: Relation, columns: list[Column], scope: str | None) -> tuple[str, list[Value]]:
    """One scan with the subject `s` as N-Triples, and the object of each column."""
    subject = lexical.ntriples(from_column(relation.subject, "id"))
    selected = ", ".join(f"{column.sql} AS o{at}" for at, column in enumerate(columns))
    source = f"(SELECT {subject} AS s, {selected} FROM {rows_of(relation, scope)})"
    return source, [from_column(column.term, f"o{at}") for at, column in enumerate(columns)]


def lines(columns: Iterable[Column], scope: str | None) -> Iterator[tuple[str, str]]:
    """For each relation, an expression and the rows to select it from, which give its triples as N-Triples."""
    for relation, own in by_relation(columns).items():
        source, objects = _objects(relation, own, scope)
        triples = (
            f"CASE WHEN o{at} IS NOT NULL THEN concat(s, {quote(f' <{column.property}> ')},"
            f" {lexical.ntriples(objects[at])}, ' .\n') END"
            for at, column in enumerate(own)
        )
        yield f"concat({', '.join(triples)})", source


def ntriples(
    db: duckdb.DuckDBPyConnection, *, scope: str | None = None, properties: Iterable[str] | None = None
) -> Iterator[bytes]:
    """The graph as N-Triples, in chunks of whole lines. `properties` are the full IRIs of those to keep."""
    wanted = None if properties is None else set(properties)
    for line, source in lines((column for column in COLUMNS if wanted is None or column.property in wanted), scope):
        yield from map(encoded, batches(db, [line], source, Deadline(None)))


def _turtle_object(column: Column, value: Value) -> str:
    if column.constant:
        return quote(shorten(column.constant))
    if column.term.kind in ("integer", "boolean"):
        return lexical.text(value)
    if column.term.kind in ("double", "date", "dateTime"):
        return f"""'"' || {lexical.text(value)} || {quote('"^^' + shorten(XSD + column.term.kind))}"""
    return lexical.ntriples(value)


def _turtle(db: duckdb.DuckDBPyConnection) -> Iterator[bytes]:
    yield "".join(f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in PREFIXES.items()).encode() + b"\n"
    for relation, own in by_relation(COLUMNS).items():
        source, objects = _objects(relation, own, None)
        pairs = (
            f"{quote('a ' if column.property == TYPE else shorten(column.property) + ' ')}"
            f" || {_turtle_object(column, value)}"
            for column, value in zip(own, objects, strict=True)
        )
        stated = f"(SELECT s, concat_ws(' ;\n    ', {', '.join(pairs)}) AS pairs FROM {source}) WHERE pairs <> ''"
        yield from map(encoded, batches(db, ["concat(s, ' ', pairs, ' .\n')"], stated, Deadline(None)))


def write_graph(db: duckdb.DuckDBPyConnection, stream: IO[bytes], format: str) -> None:
    """Write the whole graph as `nt` or `turtle`."""
    if format not in ("nt", "turtle"):
        raise UsageError(f"A graph cannot be written as {format}. Choose turtle or nt.")
    for chunk in ntriples(db) if format == "nt" else _turtle(db):
        stream.write(chunk)
