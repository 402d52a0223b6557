"""kddsem's answers, with its nodes under the peers' IRIs."""

import json
from typing import Any

from benchmarks.bench import Bench


def rename_nodes(bench: Bench, patients: int, rows: list[list[Any]]) -> None:
    """Change the rows in place."""
    iris = {cell for row in rows for cell in row if isinstance(cell, str) and cell.startswith("urn:kddsem:")}
    listed = bench.folder("nodes") / "iris.json"
    listed.write_text(json.dumps(list(iris)))
    _, names = bench.drive(None, "node_names", bench.ingested(patients).store, bench.labs(patients), listed)
    for row in rows:
        row[:] = [names.get(cell, cell) for cell in row]
