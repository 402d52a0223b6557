"""Translates GROUP BY and the aggregates. An unbound or ill-typed input makes SUM, AVG, MIN and MAX an error."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from kddsem.query.sql import FALSE, NULL, TRUE, all_of, first, negate, quote, when
from kddsem.query.translate import arithmetic, comparison
from kddsem.query.translate.expressions import aggregate_name
from kddsem.query.translate.table import Shape, Table, qualified
from kddsem.query.tree import Aggregate
from kddsem.query.values import NUMERIC, Value, value_of

#: Adds an aggregate call to the grouping SELECT, and gives the column that holds it.
Measure = Callable[[str], str]


def group(table: Table, keys: Sequence[str], arguments: Mapping[Aggregate, list[Value]]) -> Table:
    """One solution for each group, with its keys, and each aggregate of the given values as a hidden variable."""
    inputs = {f"_:{at} {n}": value for at, own in enumerate(arguments.values()) for n, value in enumerate(own)}
    rows = replace(table, bindings={key: table.get(key) for key in keys} | inputs).nested()
    shape, alias = Shape.of([rows], keys), table.context.fresh("t")
    measures: dict[str, str] = {}

    def measure(sql: str) -> str:
        if sql not in measures:
            measures[sql] = table.context.fresh("m")
        return f"{alias}.{measures[sql]}"

    grouped = Table(table.context, bindings=qualified(shape.values, alias))
    for at, (aggregate, own) in enumerate(arguments.items()):
        values = [rows.get(f"_:{at} {n}") for n in range(len(own))]
        grouped.bindings[aggregate_name(aggregate)] = _aggregate(aggregate, values, measure, bool(keys))
    measure("count(*)")
    select = rows.select([*shape.row(rows), *(f"{sql} AS {name}" for sql, name in measures.items())])
    if identity := [sql for key in keys for sql in rows.get(key).identity()]:
        select += f"\nGROUP BY {', '.join(identity)}"
    elif keys:
        select += "\nHAVING count(*) > 0"
    grouped.add(f"({select}) AS {alias}")
    if keys and rows.empty:
        grouped.require(FALSE)
    return grouped.nested()


def _aggregate(aggregate: Aggregate, values: list[Value], measure: Measure, filled: bool) -> Value:
    """`filled` says that no group is empty."""
    if aggregate.argument is None:
        parts = [sql for value in values for sql in value.identity()]
        counted = f"DISTINCT row({', '.join(parts) or 1})" if aggregate.distinct else "*"
        return Value({"integer": measure(f"count({counted})")}, certain=True)
    (value,) = values
    if aggregate.name == "COUNT":
        return Value({"integer": measure(_count(value, aggregate.distinct))}, certain=True)
    if aggregate.name == "SAMPLE":
        return replace(_extreme("min", value, [], measure), certain=filled and value.certain)
    accepted = {"SUM": NUMERIC, "AVG": NUMERIC, "GROUP_CONCAT": ["string"]}.get(aggregate.name, value.kinds)
    typed = value.has(accepted)
    sound = TRUE if typed == TRUE else f"({measure(f'count(*) FILTER (WHERE {negate(typed)})')} = 0)"
    if aggregate.name in ("MIN", "MAX"):
        found = _extreme(aggregate.name.lower(), value, comparison.sort_keys(value), measure)
        found = replace(found, certain=filled and value.certain)
    elif aggregate.name == "GROUP_CONCAT":
        text, order = value.typed("string"), f" ORDER BY {value.get('string')}" if "string" in value.kinds else ""
        joined = measure(f"string_agg({'DISTINCT ' * aggregate.distinct}{text}, {quote(aggregate.separator)}{order})")
        found = Value({"string": f"coalesce({joined}, '')"}, certain=True)
    else:
        found = _total(aggregate, value, measure, filled)
    return found.only_if(sound)


def _count(value: Value, distinct: bool) -> str:
    parts = value.identity()
    if len(parts) < 2:
        return f"count({'DISTINCT ' * distinct}{parts[0] if parts else NULL})"
    counted = f"DISTINCT row({', '.join(parts)})" if distinct else "*"
    return f"count({counted}) FILTER (WHERE {value.bound})"


def _extreme(function: str, value: Value, keys: list[str], measure: Measure) -> Value:
    """The term with the least or greatest keys."""
    if len(value.kinds) < 2:
        return replace(value, kinds={kind: measure(f"{function}({sql})") for kind, sql in value.kinds.items()})
    fields = [*(part for key in keys for part in (f"{key} IS NOT NULL", key)), *value.kinds.values()]
    packed = ", ".join(f"f{at} := {sql}" for at, sql in enumerate(fields))
    best = measure(f"{function}(struct_pack({packed})) FILTER (WHERE {value.bound})")
    return replace(value, kinds={kind: f"{best}['f{at}']" for at, kind in enumerate(value.kinds, 2 * len(keys))})


def _total(aggregate: Aggregate, value: Value, measure: Measure, filled: bool) -> Value:
    """SUM or AVG. The result has the widest type in the group, and is the integer 0 for an empty one."""
    numbers = Value({kind: value.kinds[kind] for kind in NUMERIC if kind in value.kinds})
    sums = {}
    for kind, sql in numbers.kinds.items():
        function = "fsum" if kind == "double" and value.finite else "sum"
        sums[kind] = measure(f"{function}({'DISTINCT ' * aggregate.distinct}{sql})")
    kinds = {}
    for at, kind in enumerate(sums):
        narrower = (f" + coalesce({arithmetic.promote(own, sums[own], kind)}, 0)" for own in list(sums)[:at])
        widest = all_of(f"{sums[wider]} IS NULL" for wider in list(sums)[at + 1 :])
        kinds[kind] = when(widest, f"({sums[kind]}{''.join(narrower)})")
    if aggregate.name == "AVG":
        count = f"nullif({measure(_count(numbers, aggregate.distinct))}, 0)"
        exact = first(arithmetic.promote(kind, kinds[kind], "decimal") for kind in kinds if kind != "double")
        quotients = (("decimal", exact, "//"), ("double", kinds.get("double", NULL), "/"))
        kinds = {kind: f"({total} {operator} {count})" for kind, total, operator in quotients if total != NULL}
    elif "integer" in kinds:
        kinds["integer"] = f"TRY_CAST({kinds['integer']} AS BIGINT)"
    if not filled:
        kinds["integer"] = when(f"{measure('count(*)')} = 0", "0::BIGINT", kinds.get("integer", NULL))
    return value_of(kinds, finite=False)
