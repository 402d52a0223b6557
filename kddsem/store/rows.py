"""Moves rows between Python and the database in bulk."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from kddsem.store.database import Connection

_AT_ONCE = 100_000


def insert(db: Connection, table: str, rows: Sequence[Sequence[Any]]) -> None:
    """Add rows that give a value for each column of the table."""
    types = db.sql(f"FROM {table}").types if rows else []
    values = ", ".join(f"unnest(from_json(${place}, '[\"{kind}\"]'))" for place, kind in enumerate(types, 1))
    for start in range(0, len(rows), _AT_ONCE):
        columns = zip(*rows[start : start + _AT_ONCE], strict=True)
        db.execute(f"INSERT INTO {table} SELECT {values}", [json.dumps(column) for column in columns])


def stage(db: Connection, table: str, columns: str, rows: Sequence[Sequence[Any]] = ()) -> None:
    """Make a temporary table of the rows."""
    db.execute(f"CREATE OR REPLACE TEMP TABLE {table} ({columns})")
    insert(db, table, rows)


def stream(db: Connection, sql: str) -> Iterator[tuple[Any, ...]]:
    """The rows of a query, which must be read to the end before the connection is used again."""
    db.execute(sql)
    while rows := db.fetchmany(10_000):
        yield from rows


def scalar(db: Connection, sql: str) -> Any:
    return db.execute(sql).fetchall()[0][0]
