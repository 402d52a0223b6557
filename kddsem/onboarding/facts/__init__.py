"""Measures the positive facts about each field that the definitions in ontology/roles speak of."""

from kddsem.onboarding.facts import (
    date_orders,
    elements,
    groups,
    joins,
    legends,
    names,
    records,
    runs,
    values,
    variables,
)
from kddsem.onboarding.profile import Node


def state(top: Node, kind: str) -> None:
    legends.apply(top)
    for node in top.walk():
        names.state(node)
    if kind == "table":
        groups.fill(top)
    for node in top.fields():
        values.state(node)
    date_orders.state(top)
    runs.find(top)
    joins.find(top)
    records.state(top)
    elements.state_values(top)
    variables.state(top)
    elements.state(top)
