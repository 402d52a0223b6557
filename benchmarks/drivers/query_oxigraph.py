"""query_oxigraph.py JOB FOLDER: queries on an Oxigraph store, which is compacted first."""

import sys
from pathlib import Path
from typing import Any

from pyoxigraph import QueryBoolean, Store
from timing import answer_queries

store, compacted = Store(sys.argv[2]), Path(f"{sys.argv[2]}.compacted")
if not compacted.exists():
    store.optimize()
    compacted.touch()


def ask(text: str) -> Any:
    result = store.query(text)
    return bool(result) if isinstance(result, QueryBoolean) else list(result)


def rows(result: Any) -> list[Any]:
    if isinstance(result, bool):
        return [[result]]
    return [[None if term is None else term.value for term in row] for row in result]


answer_queries(ask, rows)
