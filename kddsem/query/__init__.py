"""SPARQL over the store: as SQL where that gives the same answer, and otherwise on pyoxigraph."""

from kddsem.query.engine import Plan, explain, run
from kddsem.query.execution import QueryTimeoutError
from kddsem.query.graph import ntriples, vacant_relations, write_graph
from kddsem.query.result import Result
from kddsem.query.sql import quote

__all__ = [
    "Plan",
    "QueryTimeoutError",
    "Result",
    "explain",
    "ntriples",
    "quote",
    "run",
    "vacant_relations",
    "write_graph",
]
