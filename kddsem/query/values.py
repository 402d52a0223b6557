"""An RDF term in SQL: one typed expression for each kind of term that it can be, so that nothing is text early."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from kddsem.model.columns import COLUMNS, Term
from kddsem.model.namespaces import node_prefix
from kddsem.query.sql import FALSE, NULL, TRUE, all_of, any_of, first, quote, when

#: A decimal is held as a whole number of these, which is how pyoxigraph holds it.
SCALE = 10**18

#: The kind of a node is `node:` and its space. A literal's kind is the name of its XSD datatype.
NODE = "node:"
#: Any term, as N-Triples text. Only finished results have this kind.
TEXT = "term"
DURATION = "dayTimeDuration"
NUMERIC = ("integer", "decimal", "double")
SPACES = frozenset(term.space for column in COLUMNS for term in (column.term, column.relation.subject) if term.space)

_TYPES = {
    "integer": "BIGINT",
    "decimal": "HUGEINT",
    "double": "DOUBLE",
    "boolean": "BOOLEAN",
    "date": "DATE",
    "dateTime": "TIMESTAMP",
    DURATION: "BIGINT",  # microseconds
}


def sql_type(kind: str) -> str:
    return "BIGINT" if kind.startswith(NODE) else _TYPES.get(kind, "VARCHAR")


def is_resource(kind: str) -> bool:
    return kind == "iri" or kind.startswith(NODE)


def node_text(kind: str, sql: str) -> str:
    return f"printf({quote(node_prefix(kind.removeprefix(NODE)) + '%016x')}, {sql})"


@dataclass(frozen=True)
class Value:
    """In each row at most one of `kinds` is not NULL. If none is, the value is unbound, or an error."""

    kinds: dict[str, str] = field(default_factory=dict)
    #: It is bound in every row.
    certain: bool = False
    #: It is never NaN or infinite.
    finite: bool = True
    #: Where bound, it is the subject or object of some triple.
    stored: bool = False

    def get(self, kind: str) -> str:
        return self.kinds.get(kind, NULL)

    def typed(self, kind: str) -> str:
        return self.kinds.get(kind) or f"NULL::{sql_type(kind)}"

    def has(self, kinds: Iterable[str]) -> str:
        """Whether it is bound to a term of one of the kinds."""
        wanted = set(kinds)
        if self.certain and self.kinds and wanted >= self.kinds.keys():
            return TRUE
        return any_of(
            TRUE if sql in (TRUE, FALSE) else f"({sql} IS NOT NULL)"
            for kind, sql in self.kinds.items()
            if kind in wanted
        )

    @property
    def bound(self) -> str:
        return self.has(self.kinds)

    def only_if(self, condition: str) -> "Value":
        if condition == TRUE:
            return self
        kinds = {kind: when(condition, sql) for kind, sql in self.kinds.items()}
        return value_of(kinds, finite=self.finite, stored=self.stored)

    def identity(self) -> list[str]:
        """Expressions that are alike in two rows only if the terms are the same. SQL takes -0 and 0 as alike."""
        return [*self.kinds.values(), *([_minus_zero(self.kinds["double"])] if "double" in self.kinds else [])]


UNBOUND = Value()


def _minus_zero(sql: str) -> str:
    return f"({sql} = 0 AND signbit({sql}))"


def value_of(kinds: dict[str, str], *, certain: bool = False, finite: bool = True, stored: bool = False) -> Value:
    possible = {kind: sql for kind, sql in kinds.items() if sql != NULL}
    return Value(possible, certain and bool(possible), finite or "double" not in possible, stored)


def either(values: Iterable[Value], *, certain: bool = False) -> Value:
    """The one that is bound, of values that never disagree."""
    parts = list(values)
    possible = dict.fromkeys(kind for part in parts for kind in part.kinds)
    kinds = {kind: first(part.get(kind) for part in parts) for kind in possible}
    finite, stored = all(part.finite for part in parts), all(part.stored for part in parts)
    return value_of(kinds, certain=certain, finite=finite, stored=stored)


def same_term(left: Value, right: Value) -> str:
    """True if both are the same term, and otherwise false or NULL. Made of equalities, so that it suits a hash join."""
    shared = [kind for kind in left.kinds if kind in right.kinds]
    operator = "=" if len(shared) == 1 else "IS NOT DISTINCT FROM"
    pairs = [(left.kinds[kind], right.kinds[kind]) for kind in shared]
    if "double" in shared:
        pairs.append((_minus_zero(left.kinds["double"]), _minus_zero(right.kinds["double"])))
    return all_of([TRUE if len(shared) == 1 else left.has(shared), *(f"({a} {operator} {b})" for a, b in pairs)])


def from_column(term: Term, sql: str) -> Value:
    """The term that a column holds, in rows where it is not NULL."""
    kinds = {NODE + term.space if term.space else term.kind: sql}
    if term.kind == "partialDate":
        kinds = {
            "date": when(f"strlen({sql}) = 10", f"TRY_CAST({sql} AS DATE)"),
            "gYearMonth": when(f"strlen({sql}) = 7", sql),
            "gYear": when(f"strlen({sql}) = 4", sql),
        }
    return Value(kinds, certain=True, stored=True)
