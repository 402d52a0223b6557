"""A link between two nodes never leaves a register, so a walk from a few nodes needs only their registers' rows."""

import contextlib
from collections.abc import Iterator

from kddsem.model.columns import Column
from kddsem.query.sql import name as identifier
from kddsem.query.translate.kinds import CLASS_COLUMNS
from kddsem.query.translate.table import Context, Table


def is_link(column: Column) -> bool:
    return column.relation.personal and bool(column.term.space) and not column.dangles


@contextlib.contextmanager
def around(context: Context, seeds: Table | None, name: str) -> Iterator[None]:
    """Scans made inside the block read only the registers of the nodes that the variable has in `seeds`."""
    outer = context.scope
    owners = []
    for kind, sql in seeds.get(name).kinds.items() if seeds else ():
        if seeds and kind in CLASS_COLUMNS and CLASS_COLUMNS[kind].relation.personal:
            owners.append(
                f"SELECT register FROM {CLASS_COLUMNS[kind].relation.sql} WHERE id IN ({seeds.select([sql])})"
            )
    if owners:
        registers = Table(context)
        registers.add(f"({' UNION ALL '.join(owners)})")
        if outer is not None:
            registers.require(f"register IN (SELECT register FROM {identifier(outer)})")
        context.scope = context.fresh("registers")
        context.define(context.scope, registers.select(["register"], distinct=True))
    try:
        yield
    finally:
        context.scope = outer
