"""Moves rows between Python and the database in bulk."""

from collections.abc import Iterator, Sequence
from typing import Any

from kddsem.store.database import Connection


def insert(db: Connection, table: str, rows: Sequence[Sequence[Any]]) -> None:
    """Add rows that give a value for each column of the table."""
    if rows:
        import pyarrow as pa

        columns = [pa.array(column) for column in zip(*rows, strict=True)]
        db.register("incoming", pa.table(columns, names=[f"c{n}" for n in range(len(columns))]))
        db.execute(f"INSERT INTO {table} FROM incoming")
        db.unregister("incoming")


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
