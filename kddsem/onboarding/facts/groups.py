"""Finds the tables that name a patient only on the first of that patient's rows, and fills in the other rows."""

from kddsem.onboarding.facts import date_orders
from kddsem.onboarding.profile import Node

_PERSONAL = ("only:patient", "word:recordNumber", "word:nationalNumber", "word:personName", "word:birth", "only:sex")


def _filled(cell: Node) -> set[int]:
    return {row for row, text in zip(cell.owners, cell.texts, strict=True) if text}


def _first_rows(row: Node) -> set[int]:
    """The rows that name a patient, if many do not and those hold no personal detail at all."""
    personal = [cell for cell in row.children if cell.has(*_PERSONAL) and cell.values]
    rows = set[int]().union(*map(_filled, personal))
    keyed = any(len(cell.distinct) == len(rows) > 2 and not cell.has("word:birth") for cell in personal)
    return rows if keyed and 0 in rows and len(rows) <= 0.7 * len(row.owners) else set()


def _carry(cell: Node, count: int) -> Node:
    """A copy of a column in which each empty cell has the value above it."""
    given = dict(zip(cell.owners, cell.texts, strict=True))
    texts = [given[0]]
    for number in range(1, count):
        texts.append(given.get(number) or texts[-1])
    facts = {*cell.facts, "is:Carried"}
    return Node(cell.step, cell.parent, owners=list(range(count)), texts=texts, label=cell.label, facts=facts)


def fill(top: Node) -> None:
    for row in (table.children[0] for table in top.children):
        first, count = _first_rows(row), len(row.owners)
        for n, cell in enumerate(row.children if first else ()):
            heading = cell.has(*_PERSONAL) or cell.has("word:clock") or date_orders.possible(cell)
            if heading and first <= _filled(cell) and len(cell.values) <= 0.7 * count:
                row.children[n] = _carry(cell, count)
