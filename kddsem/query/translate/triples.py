"""Translates plain triple patterns. Those on one subject of a keyed relation share one scan."""

from collections.abc import Sequence

from kddsem.model.columns import REGISTER, Column, Relation, Term
from kddsem.query.graph import by_relation
from kddsem.query.sql import FALSE, quote
from kddsem.query.translate import locality
from kddsem.query.translate.constants import constant
from kddsem.query.translate.kinds import Known, narrow, subject_kind
from kddsem.query.translate.table import Scan, Table, union
from kddsem.query.tree import Const, Triple, Var
from kddsem.query.values import Value, from_column, same_term


def certain_kinds(table: Table) -> Known:
    return {Var(name): frozenset(value.kinds) for name, value in table.bindings.items() if value.certain}


def match(table: Table, term: Var | Const, value: Value) -> None:
    if isinstance(term, Var):
        table.bind(term.name, value)
    else:
        table.require(same_term(value, constant(term)))


def add_triples(table: Table, triples: Sequence[Triple], known: Known) -> None:
    own = certain_kinds(table)
    known = {**known, **{term: known.get(term, kinds) & kinds for term, kinds in own.items()}}
    known, found = narrow(triples, known, table.context.vacant)
    if not all(found):
        table.require(FALSE)
        return
    patterns = list(zip(triples, found, strict=True))
    stars: dict[tuple[bool, Var | Const], list[tuple[Triple, list[Column]]]] = {}
    for triple, columns in sorted(patterns, key=lambda pattern: not isinstance(pattern[0].predicate, Const)):
        if not _implied(triple, columns, patterns):
            stars.setdefault((not isinstance(triple.predicate, Const), triple.subject), []).append((triple, columns))
    for (any_property, subject), star in stars.items():
        # Every property of a subject is a wide union, which is worth limiting to the subjects found so far.
        name = subject.name if any_property and isinstance(subject, Var) else ""
        with locality.around(table.context, table.keep() if table.get(name).certain else None, name):
            _add_star(table, star, sorted(known[subject]))


def _add_star(table: Table, star: list[tuple[Triple, list[Column]]], kinds: list[str]) -> None:
    """Add patterns on one subject, which can have any of the kinds."""
    branches = [table] if len(kinds) == 1 else [Table(table.context) for _ in kinds]
    for kind, branch in zip(kinds, branches, strict=True):
        for triple, columns in star:
            relations = list(by_relation(column for column in columns if subject_kind(column) == kind).values())
            parts = [branch] if len(relations) == 1 else [Table(table.context) for _ in relations]
            for part, own in zip(parts, relations, strict=True):
                _from_relation(part, triple, own)
            if len(parts) != 1:
                branch.join(union(table.context, parts))
    if len(branches) != 1:
        table.join(union(table.context, branches))


def _implied(triple: Triple, columns: list[Column], patterns: list[tuple[Triple, list[Column]]]) -> bool:
    """Whether the pattern asks for the class that every node of a space has, of a node that another pattern finds."""

    def asks_class(triple: Triple, columns: list[Column]) -> bool:
        fixed = isinstance(triple.predicate, Const) and isinstance(triple.object, Const)
        return fixed and len(columns) == 1 and columns[0].constant is not None

    return asks_class(triple, columns) and any(
        other.subject == triple.subject or (other.object == triple.subject and not any(c.dangles for c in own))
        for other, own in patterns
        if not asks_class(other, own)
    )


def _scan(table: Table, subject: Var | Const, relation: Relation) -> Scan:
    if scan := table.scans.get((subject, relation)):
        return scan
    scan = table.scan(relation)
    match(table, subject, from_column(relation.subject, scan.column("id")))
    if relation.personal:
        _share_register(table, subject, relation.subject, scan)
    if relation.keyed:
        table.scans[subject, relation] = scan
    return scan


def _share_register(table: Table, node: Var | Const, term: Term, scan: Scan) -> None:
    """Rows that meet at a node have one register. Saying so lets a join on one patient skip the rows of others."""
    if term != REGISTER and (owner := table.owners.setdefault(node, scan)) is not scan:
        table.require(f"({owner.column('register')} = {scan.column('register')})")


def _from_relation(table: Table, triple: Triple, columns: list[Column]) -> None:
    column, wanted = columns[0], triple.object
    predicate = quote(column.property)
    if len(columns) > 1:
        predicate, value = _unpivot(table, _scan(table, triple.subject, column.relation), columns)
        match(table, wanted, value)
    elif column.mirror:
        scan = _scan(table, wanted, column.mirror[0])
        table.require(scan.column(column.mirror[1]))
        match(table, triple.subject, from_column(column.relation.subject, scan.column(column.mirror[2])))
        _share_register(table, triple.subject, column.relation.subject, scan)
    elif column.shortcut and isinstance(wanted, Const):
        scan = _scan(table, triple.subject, column.shortcut[0])
        condition = column.shortcut[1].format(quote(wanted.text))
        if any(source is scan for source, _ in table.sources):
            scan.conditions.append(condition)
        else:  # the scan is borrowed by an OPTIONAL or EXISTS, which must not drop its rows
            table.require(scan.column(condition))
    else:
        scan = _scan(table, triple.subject, column.relation)
        if not column.constant:
            table.require(f"({scan.column(column.sql)} IS NOT NULL)")
            match(table, wanted, from_column(column.term, scan.column(column.sql)))
            if locality.is_link(column):
                _share_register(table, wanted, column.term, scan)
        elif isinstance(wanted, Var):
            match(table, wanted, from_column(column.term, quote(column.constant)))
    if isinstance(triple.predicate, Var):
        table.bind(triple.predicate.name, Value({"iri": predicate}, certain=True))


def _unpivot(table: Table, scan: Scan, columns: list[Column]) -> tuple[str, Value]:
    """Repeat each row once for each column. Gives the property and the object of each repeat."""
    alias = table.context.fresh("t")
    rows = ", ".join(f"({at}, {quote(column.property)})" for at, column in enumerate(columns))
    table.add(f"(VALUES {rows}) AS {alias}(n, property)")
    cases: dict[str, str] = {}
    for at, column in enumerate(columns):
        for kind, sql in from_column(column.term, scan.column(column.sql)).kinds.items():
            cases[kind] = cases.get(kind, "") + f" WHEN {at} THEN {sql}"
    kinds = {kind: f"CASE {alias}.n{whens} END" for kind, whens in cases.items()}
    table.require(Value(kinds).bound)
    return f"{alias}.property", Value(kinds, certain=True, stored=True)
