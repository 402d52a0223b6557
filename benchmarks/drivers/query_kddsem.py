"""query_kddsem.py JOB STORE: queries on an open store, read into pandas frames."""

import sys
from typing import Any

from timing import answer_queries

import kddsem


def rows(result: Any) -> list[Any]:
    if isinstance(result, bool):
        return [[result]]
    return result.astype(object).where(result.notna(), None).to_numpy().tolist()


with kddsem.open(sys.argv[2]) as store:
    store.query("SELECT (1 AS ?one) {}")  # opens the database and imports pandas
    answer_queries(store.query, rows)
