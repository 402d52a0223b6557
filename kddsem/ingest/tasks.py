"""Maps parts of files to assertions. A task can run in any process, and again: it only writes its own spool files."""

import threading
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from kddsem import readers
from kddsem.ingest import schemas
from kddsem.ingest.survey import Survey
from kddsem.mapping.assertions import Assertions, Provenance, Row
from kddsem.mapping.stylesheet import Stylesheet
from kddsem.model.errors import InputError
from kddsem.model.systems import Systems


@dataclass(frozen=True)
class Load:
    """A file that is to be loaded, and how."""

    survey: Survey
    #: Its row in the table `file`.
    row: Row
    stylesheet: Path
    schema: schemas.Schema | None
    record: str | None


@dataclass(frozen=True)
class Task:
    #: Whole small files, or one numbered part of a large one.
    pieces: list[tuple[Load, int, readers.Part]]
    #: Its rows of table T go to this path with the suffix `.T`.
    spool: Path
    secret: bytes
    systems: Systems
    #: The Arrow type of each column of each source table.
    types: dict[str, dict[str, Any]]

    @property
    def size(self) -> int:
        return sum((part.end or load.survey.source.size) - part.start for load, _, part in self.pieces)


@lru_cache(maxsize=16)
def _stylesheet(path: Path, _digest: str, _thread: int) -> Stylesheet:
    return Stylesheet(path)


def _assertions(task: Task, load: Load, number: int, part: readers.Part) -> Assertions:
    surveyed, row = load.survey, load.row
    batch = readers.read_batch(surveyed.source.local, surveyed.syntax, part)
    stylesheet = _stylesheet(load.stylesheet, row["mapping_digest"], threading.get_ident())
    mapped = stylesheet.apply(batch, site=row["site"] if row["site_declared"] else "", personal=row["personal"])
    provenance = Provenance(row["id"], number, row["zone"] or "UTC", row["personal"], task.secret)
    assertions = Assertions(mapped, provenance, task.systems)
    if load.schema and number == 0:
        whole = part == readers.WHOLE
        found = (
            schemas.breaches(load.schema, batch) if whole else schemas.first_breach(load.schema, surveyed.source.local)
        )
        for line, message in found:
            assertions.problem("schema", line, message)
    if surveyed.source.local.stat().st_mtime_ns != surveyed.modified:
        raise InputError("the file changed while it was read", "Run again when it is complete.")
    return assertions


def run_task(task: Task) -> dict[int, InputError]:
    """Spool the rows of the pieces that load. Gives the error of each file that does not, by its id."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    tables: dict[str, list[Row]] = defaultdict(list)
    errors = {}
    for load, number, part in task.pieces:
        try:
            for table, rows in _assertions(task, load, number, part).rows.items():
                tables[table] += rows
        except InputError as error:
            errors[load.row["id"]] = error
        except OSError as error:
            errors[load.row["id"]] = InputError(str(error), "Make it readable and run again.")
        except RecursionError:
            errors[load.row["id"]] = InputError("it nests deeper than any export does", "Check what wrote the file.")
    for table, rows in tables.items():
        if rows:
            used = set().union(*rows)
            struct = pa.struct([column for column in task.types[table].items() if column[0] in used])
            data = pa.Table.from_struct_array(pa.array(rows, struct))
            pq.write_table(data, task.spool.with_suffix(f".{table}"), write_statistics=False)
    return errors
