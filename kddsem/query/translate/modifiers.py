"""Translates projection, DISTINCT, ORDER BY, LIMIT and OFFSET."""

from kddsem.query import tree
from kddsem.query.translate import comparison
from kddsem.query.translate.table import Shape, Table
from kddsem.query.values import Value


def finish(table: Table, select: tree.Select, order: list[tuple[Value, bool]]) -> tuple[Shape, str]:
    """The columns and the SQL of a SELECT, given its solutions and the values that it orders them by."""
    names = [variable.name for variable in select.variables]
    shape = Shape.of([table], names)
    keys, sorting = {}, []
    for value, descending in order:
        for sql in comparison.sort_keys(value):
            name = table.context.fresh("key")
            keys[name] = sql
            sorting.append(f"{name} {'DESC NULLS LAST' if descending else 'NULLS FIRST'}")
    sql = table.select([*shape.row(table), *(f"{key} AS {name}" for name, key in keys.items())])
    if select.distinct:
        identity = shape.identity() or ["TRUE"]
        grouped = any(isinstance(node, tree.Aggregate) for node in tree.walk(select.order))
        if not keys or (not grouped and tree.mentioned(select.order) <= set(names)):
            sql = f"SELECT DISTINCT {', '.join([*identity, *keys])} FROM ({sql})"
        else:  # each distinct solution takes the place of its first occurrence
            window = f"PARTITION BY {', '.join(identity)} ORDER BY {', '.join(sorting)}"
            sql = f"SELECT * FROM ({sql}) QUALIFY row_number() OVER ({window}) = 1"
    if sorting:
        sql += f"\nORDER BY {', '.join(sorting)}"
    if select.limit is not None:
        sql += f"\nLIMIT {select.limit}"
    if select.offset:
        sql += f"\nOFFSET {select.offset}"
    return shape, sql
