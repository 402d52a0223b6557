"""Carries rows from the tasks to the database: a file for each task and table, with a JSON line for each block."""

import glob
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson

if TYPE_CHECKING:
    from kddsem.store.database import Connection

#: Rows in a block. A row of `samples` is large.
_BLOCK = defaultdict(lambda: 20_000, samples=8)


@dataclass
class Spool:
    prefix: Path
    #: The columns that were written, by table, and the length of the longest line.
    columns: dict[str, set[str]] = field(default_factory=dict)
    longest: int = 0

    def path(self, table: str) -> Path:
        return self.prefix.with_suffix(f".{table}")

    def write(self, file: int, table: str, columns: dict[str, list[Any]]) -> None:
        size = len(next(iter(columns.values())))
        filled = {
            name: values for name, values in columns.items() if values[0] is not None or values.count(None) < size
        }
        with self.path(table).open("ab" if table in self.columns else "wb") as stream:
            for start in range(0, size, _BLOCK[table]):
                block = {name: values[start : start + _BLOCK[table]] for name, values in filled.items()}
                line = orjson.dumps(
                    {"file": file, **block}, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE
                )
                self.longest = max(self.longest, stream.write(line))
        self.columns.setdefault(table, set()).update(filled)


def load(db: "Connection", spools: list[Spool]) -> None:
    for table in sorted({table for spool in spools for table in spool.columns}):
        holding = [spool for spool in spools if table in spool.columns]
        used = set().union(*(spool.columns[table] for spool in holding))
        target = db.sql(f"FROM {table}")
        lists = {name: f"{kind}[]" for name, kind in zip(target.columns, target.types, strict=True) if name in used}
        rows = f"""SELECT file, {", ".join(f'unnest("{name}") AS "{name}"' for name in lists)}
            FROM read_ndjson(?, columns = { ({"file": "BIGINT", **lists}) }, hive_partitioning = false,
                maximum_object_size = {max(1 << 22, *(spool.longest for spool in holding)) + 1})"""
        if table == "account":
            rows = f"SELECT file, path, fate, sum(count) AS count FROM ({rows}) GROUP BY ALL"
        if table == "samples":  # JSON has no NaN
            rows = f"SELECT * REPLACE ([coalesce(x, 'NaN'::DOUBLE) FOR x IN data] AS data) FROM ({rows})"
        db.execute(f"INSERT INTO {table} BY NAME {rows}", [[glob.escape(str(spool.path(table))) for spool in holding]])
