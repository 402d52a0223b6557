"""Works out which columns can match each triple pattern, from the kinds of term that its neighbours allow."""

from collections.abc import Mapping, Sequence

from kddsem.model.columns import COLUMNS, Column
from kddsem.query.translate.constants import constant
from kddsem.query.tree import Const, Path, Triple, Var
from kddsem.query.values import from_column

#: The kinds that a term can have in any solution that matters. A term that is not listed can have any.
Known = Mapping[Var | Const, frozenset[str]]

_KINDS = {
    term: frozenset(from_column(term, "").kinds)
    for column in COLUMNS
    for term in (column.term, column.relation.subject)
}
_BY_PROPERTY: dict[str, list[Column]] = {}
for _column in COLUMNS:
    _BY_PROPERTY.setdefault(_column.property, []).append(_column)


def is_plain(triple: Triple) -> bool:
    """Whether each match is one triple of the graph."""
    return not isinstance(triple.predicate, Path) or triple.predicate.operator == "!"


def subject_kind(column: Column) -> str:
    (kind,) = _KINDS[column.relation.subject]
    return kind


def object_kinds(column: Column) -> frozenset[str]:
    return _KINDS[column.term]


#: For each kind of node, the column that gives every node of that kind its class.
CLASS_COLUMNS = {subject_kind(column): column for column in COLUMNS if column.constant}


def columns_of(predicate: Var | Const | Path) -> list[Column]:
    """Every column that a predicate, or any step of a path, can read."""
    if isinstance(predicate, Path) and predicate.operator != "!":
        return [column for part in predicate.parts for column in columns_of(part)]
    if isinstance(predicate, Const):
        return _BY_PROPERTY.get(predicate.text, [])
    excluded = predicate.parts if isinstance(predicate, Path) else ()
    return [column for column in COLUMNS if Const(column.property) not in excluded]


def _admits(column: Column, term: Var | Const) -> bool:
    if isinstance(term, Var):
        return True
    return term.text in column.choices if column.choices else not (column.never and term.text.startswith(column.never))


def narrow(triples: Sequence[Triple], known: Known, vacant: frozenset[str]) -> tuple[Known, list[list[Column]]]:
    """What is known once the plain patterns must all match, and the columns that are left for each."""
    kinds = dict(known)
    for triple in triples:
        for term in (triple.subject, triple.object):
            if isinstance(term, Const):
                kinds[term] = frozenset(constant(term).kinds)
    found = [
        [c for c in columns_of(t.predicate) if _admits(c, t.object) and c.relation.sql not in vacant] for t in triples
    ]
    while True:
        before = dict(kinds)
        for triple, columns in zip(triples, found, strict=True):
            subjects, objects = kinds.get(triple.subject), kinds.get(triple.object)
            columns[:] = [
                column
                for column in columns
                if (subjects is None or subject_kind(column) in subjects)
                and (objects is None or object_kinds(column) & objects)
            ]
            given = [
                (triple.subject, frozenset(map(subject_kind, columns))),
                (triple.object, frozenset[str]().union(*map(object_kinds, columns))),
            ]
            if isinstance(triple.predicate, Var):
                given.append((triple.predicate, frozenset(["iri"])))
            for term, possible in given:
                kinds[term] = kinds.get(term, possible) & possible
        if kinds == before:
            return kinds, found
