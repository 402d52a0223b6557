"""What the column table settles without a look at the data: constraints that always hold, and who owns a triple."""

from collections import Counter

from kddsem.model.columns import COLUMNS, TYPE, Column, Term
from kddsem.model.namespaces import KDD
from kddsem.model.terms import sh_name, xsd
from kddsem.quality.shapes import Shapes

_CLASS_OF_SPACE = {column.relation.subject.space: f"<{column.constant}>" for column in COLUMNS if column.constant}


def _columns(predicate: str) -> list[Column]:
    return [column for column in COLUMNS if column.property == predicate[1:-1]]


def _target_columns(kind: str, term: str) -> list[Column]:
    if kind != "targetClass":
        return _columns(term)
    # A column of classes that does not list its choices holds concepts, and no class of the model.
    return [
        column
        for column in COLUMNS
        if column.property == TYPE
        and (term[1:-1] in column.choices if column.choices else not term.startswith(f"<{KDD}"))
    ]


def owned(kind: str, term: str) -> bool:
    """Whether every node that a target selects belongs to a register."""
    by_subject = kind in ("targetClass", "targetSubjectsOf")
    return by_subject and all(column.relation.personal for column in _target_columns(kind, term))


def stays_home(predicate: str) -> bool:
    """Whether following a property backwards never leads from one register to another, as a shared code would."""
    return all(column.term.kind == "node" or column.relation.subject.kind == "iri" for column in _columns(predicate))


def source_columns(predicate: str, targets: list[tuple[str, str]]) -> list[Column]:
    """The columns that can give a property of the nodes that the targets select."""
    if any(kind not in ("targetClass", "targetSubjectsOf") for kind, _ in targets):
        return _columns(predicate)
    subjects = {column.relation.subject for target in targets for column in _target_columns(*target)}
    return [column for column in _columns(predicate) if column.relation.subject in subjects]


def single_valued(columns: list[Column]) -> bool:
    counts = Counter(column.relation.subject for column in columns)
    return all(column.relation.keyed and counts[column.relation.subject] == 1 for column in columns)


def always_holds(shapes: Shapes, name: str, argument: str, columns: list[Column]) -> bool:
    """Whether a constraint on each value holds for whatever the columns can contain."""
    # An alias is the former IRI of a register, and has no class.
    if any(column.property == KDD + "alias" for column in columns) and name != "nodeKind":
        return False
    terms = {column.term for column in columns}
    if (partial := Term("partialDate")) in terms:
        terms = terms - {partial} | {Term("date"), Term("gYearMonth"), Term("gYear")}
    return all(_holds(shapes, name, argument, term) for term in terms)


def _holds(shapes: Shapes, name: str, argument: str, term: Term) -> bool:
    is_literal = term.kind not in ("node", "iri")
    if name == "datatype":
        return is_literal and argument == xsd(term.kind)
    if name == "nodeKind":
        return ("Literal" if is_literal else "IRI") in (sh_name(argument) or "")
    if name == "class":
        return _CLASS_OF_SPACE.get(term.space) == argument
    return name == "or" and any(
        all(
            sh_name(predicate) != "or" and _holds(shapes, sh_name(predicate) or "", value, term)
            for predicate, values in shapes.nodes.get(member, {}).items()
            for value in values
        )
        for member in shapes.items(argument, argument)
    )
