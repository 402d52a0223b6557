"""query_maplib.py JOB TRIPLES: queries on maplib's graph in memory, read into Polars frames."""

import sys
from typing import Any

from maplib import Model
from timing import answer_queries

model = Model()
model.read(sys.argv[2], format="ntriples")


def rows(result: Any) -> list[Any]:
    if isinstance(result, bool):
        return [[result]]
    if isinstance(result, list):  # A CONSTRUCT gives a frame for each triple of its template.
        return list({row for frame in result for row in frame.select("subject", "predicate", "object").rows()})
    return result.rows()


answer_queries(model.query, rows)
