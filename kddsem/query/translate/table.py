"""Solutions as the FROM and WHERE of a SELECT that is still being put together."""

import itertools
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from kddsem.model.columns import Relation
from kddsem.query.graph import rows_of
from kddsem.query.sql import FALSE, NULL, TRUE, all_of, any_of, negate
from kddsem.query.tree import Const, Var
from kddsem.query.values import UNBOUND, Value, either, same_term, sql_type, value_of


class Context:
    """What the parts of one statement share."""

    def __init__(self, scope: str | None, vacant: frozenset[str]) -> None:
        self.scope, self.vacant = scope, vacant
        self._numbers = itertools.count(1)
        self._common: list[str] = []

    def fresh(self, stem: str) -> str:
        return f"{stem}_{next(self._numbers)}"

    def variable(self) -> Var:
        return Var(self.fresh("_:"))

    def define(self, name: str, select: str) -> None:
        """Add a common table expression. It may refer to itself."""
        self._common.append(f"{name} AS MATERIALIZED ({select})")

    def statement(self, select: str) -> str:
        return "WITH RECURSIVE " + ",\n".join(self._common) + "\n" + select if self._common else select


@dataclass
class Scan:
    """One pass over a relation. Later patterns on its subject add columns and conditions to it."""

    alias: str
    rows: str
    columns: dict[str, str] = field(default_factory=dict)
    conditions: list[str] = field(default_factory=list)

    def column(self, sql: str) -> str:
        name = self.columns.setdefault(sql, sql if sql.isidentifier() else f"e{len(self.columns)}")
        return f"{self.alias}.{name}"

    def __str__(self) -> str:
        selected = ", ".join(sql if sql == name else f"{sql} AS {name}" for sql, name in self.columns.items())
        where = f" WHERE {all_of(self.conditions)}" if self.conditions else ""
        return f"(SELECT {selected} FROM {self.rows}{where}) AS {self.alias}"


@dataclass
class Table:
    """A new table has one solution, which binds nothing."""

    context: Context
    #: Each source, with its ON if it is a left join.
    sources: list[tuple[Scan | str, str | None]] = field(default_factory=list)
    conditions: list[str] = field(default_factory=list)
    bindings: dict[str, Value] = field(default_factory=dict)
    #: The scans of keyed relations, by their subject.
    scans: dict[tuple[Var | Const, Relation], Scan] = field(default_factory=dict)
    #: For a node, a scan whose rows are in that node's register.
    owners: dict[Var | Const, Scan] = field(default_factory=dict)

    @property
    def empty(self) -> bool:
        return FALSE in self.conditions

    def get(self, name: str) -> Value:
        return self.bindings.get(name, UNBOUND)

    def add(self, source: Scan | str) -> None:
        self.sources.append((source, None))

    def scan(self, relation: Relation) -> Scan:
        scan = Scan(self.context.fresh("t"), rows_of(relation, self.context.scope))
        self.add(scan)
        return scan

    def require(self, condition: str) -> None:
        self.conditions.append(FALSE if condition == NULL else condition)

    def bind(self, name: str, value: Value) -> None:
        """Keep the solutions that agree with the value, and bind the variable in them."""
        old = self.get(name)
        self.require(compatible(old, value))
        if old.certain and value.certain:
            shared = {kind: sql for kind, sql in old.kinds.items() if kind in value.kinds}
            value = value_of(shared, certain=True, finite=old.finite, stored=old.stored or value.stored)
        elif old.certain:
            value = old
        elif old.kinds and not value.certain:
            value = either([old, value])
        self.bindings[name] = value

    def join(self, other: "Table") -> None:
        if any(on for _, on in other.sources):
            other = other.nested()
        self.sources += other.sources
        self.conditions += other.conditions
        self.scans |= other.scans
        for name, value in other.bindings.items():
            self.bind(name, value)

    def select(self, columns: Iterable[str], distinct: bool = False) -> str:
        head = f"SELECT {'DISTINCT ' * distinct}{', '.join(columns) or 1}"
        rows = "\nFROM " + str(self.sources[0][0]) if self.sources else ""
        for source, on in self.sources[1:]:
            rows += f"\nLEFT JOIN {source} ON {on}" if on else f"\nCROSS JOIN {source}"
        where = all_of(self.conditions)
        return head + rows + ("" if where == TRUE else f"\nWHERE {where}")

    def nested(self, names: Iterable[str] | None = None, *, distinct: bool = False) -> "Table":
        """The same solutions as one subquery, in which every value is a plain column."""
        return union(self.context, [self], names, distinct=distinct)

    def opaque(self) -> "Table":
        """As `nested`, for the right of a left join. A second branch, with no rows, hides the number of rows.

        Where DuckDB 2.0 can tell that the right is empty, it counts the join as empty too and drops a LIMIT above it.
        """
        if self.empty:
            return nothing(self.context)
        shape = Shape.of([self], self.bindings)
        none = [f"unnest([]::{sql_type(kind)}[])" for value in shape.values.values() for kind in value.kinds]
        return shape.read(f"({self.select(shape.row(self))}\nUNION ALL SELECT {', '.join(none) or 'unnest([])'})")

    def become(self, other: "Table") -> None:
        vars(self).update(vars(other))

    def keep(self) -> "Table":
        """Compute the solutions once, and give a second table that reads them."""
        if self.empty:
            return nothing(self.context)
        shape, name = Shape.of([self], self.bindings), self.context.fresh("kept")
        self.context.define(name, self.select(shape.row(self)))
        self.become(shape.read(name))
        return shape.read(name)


def nothing(context: Context) -> Table:
    return Table(context, conditions=[FALSE])


def compatible(left: Value, right: Value) -> str:
    return any_of([negate(left.bound), negate(right.bound), same_term(left, right)])


@dataclass
class Shape:
    """The columns of a subquery: each value names its own."""

    context: Context
    values: dict[str, Value]

    @classmethod
    def of(cls, tables: Sequence[Table], names: Iterable[str]) -> "Shape":
        context, values = tables[0].context, {}
        for name in names:
            given = [table.get(name) for table in tables]
            merged = either(given, certain=all(value.certain for value in given))
            stem = name if re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII) else "v"
            values[name] = replace(merged, kinds={kind: context.fresh(stem) for kind in merged.kinds})
        return cls(context, values)

    def row(self, table: Table) -> list[str]:
        return [
            f"{table.get(name).typed(kind)} AS {column}"
            for name, value in self.values.items()
            for kind, column in value.kinds.items()
        ]

    def identity(self) -> list[str]:
        return [sql for value in self.values.values() for sql in value.identity()]

    def select_identity(self, table: Table) -> str:
        """The table in this shape, with whatever more it takes to tell its rows apart."""
        typed = (Value({kind: table.get(name).typed(kind) for kind in own.kinds}) for name, own in self.values.items())
        more = [sql for value in typed for sql in value.identity()[len(value.kinds) :]]
        return table.select([*self.row(table), *(f"{sql} AS more{at}" for at, sql in enumerate(more))])

    def read(self, source: str) -> Table:
        alias = self.context.fresh("t")
        return Table(self.context, [(f"{source} AS {alias}", None)], bindings=qualified(self.values, alias))


def qualified(values: Mapping[str, Value], alias: str) -> dict[str, Value]:
    return {
        name: replace(value, kinds={kind: f"{alias}.{column}" for kind, column in value.kinds.items()})
        for name, value in values.items()
    }


def union(
    context: Context, tables: Iterable[Table], names: Iterable[str] | None = None, *, distinct: bool = False
) -> Table:
    parts = [table for table in tables if not table.empty]
    if not parts:
        return nothing(context)
    shape = Shape.of(parts, dict.fromkeys(name for part in parts for name in part.bindings) if names is None else names)
    select = "\nUNION ALL ".join(part.select(shape.row(part)) for part in parts)
    if distinct:
        select = f"SELECT DISTINCT {', '.join(shape.identity()) or 1} FROM ({select})"
    return shape.read(f"({select})")
