"""Translates plain triple patterns. Those on one subject of a keyed relation share one scan."""

from collections.abc import Sequence

from kddsem.model.columns import Column, Relation
from kddsem.query.graph import by_relation
from kddsem.query.sql import FALSE, quote
from kddsem.query.translate.constants import constant
from kddsem.query.translate.kinds import Known, narrow, subject_kind
from kddsem.query.translate.table import Scan, Table, union
from kddsem.query.tree import Const, Triple, Var
from kddsem.query.values import Value, from_column, same_term

#: A union of more relations than this is limited to the subjects found so far, before it is joined to them.
_WIDE = 4


def certain_kinds(table: Table) -> Known:
    return {Var(name): frozenset(value.kinds) for name, value in table.bindings.items() if value.certain}


def match(table: Table, term: Var | Const, value: Value) -> None:
    if isinstance(term, Var):
        table.bind(term.name, value)
    else:
        table.require(same_term(value, constant(term)))


def add_triples(table: Table, triples: Sequence[Triple], known: Known) -> None:
    own = certain_kinds(table)
    known, found = narrow(triples, {**known, **{term: known.get(term, kinds) & kinds for term, kinds in own.items()}})
    if not all(found):
        table.require(FALSE)
        return
    patterns = list(zip(triples, found, strict=True))
    stars: dict[Var | Const, list[tuple[Triple, list[Column]]]] = {}
    for triple, columns in sorted(patterns, key=lambda pattern: isinstance(pattern[0].predicate, Var)):
        if not _implied(triple, columns, patterns):
            stars.setdefault(triple.subject, []).append((triple, columns))
    for subject, star in stars.items():
        if len(known[subject]) == 1:
            for triple, columns in star:
                _add(table, triple, columns)
            continue
        seeds = _seeds(table, subject, [column for _, columns in star for column in columns if _open(star)])
        branches = []
        for kind in sorted(known[subject]):
            branches.append(Table(table.context))
            for triple, columns in star:
                _add(branches[-1], triple, [column for column in columns if subject_kind(column) == kind], seeds)
        table.join(union(table.context, branches))


def _open(star: list[tuple[Triple, list[Column]]]) -> bool:
    return any(not isinstance(triple.predicate, Const) for triple, _ in star)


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


def _seeds(table: Table, subject: Var | Const, columns: list[Column]) -> Table | None:
    """The solutions so far, if a wide union should be limited to their subjects."""
    bound = isinstance(subject, Var) and table.get(subject.name).certain
    return table.keep() if bound and len(by_relation(columns)) > _WIDE else None


def _add(table: Table, triple: Triple, columns: list[Column], seeds: Table | None = None) -> None:
    """Add a pattern whose columns all have one kind of subject."""
    relations = by_relation(columns)
    if len(relations) == 1:
        _from_relation(table, triple, columns, seeds)
        return
    seeds = seeds or _seeds(table, triple.subject, columns)
    branches = [Table(table.context) for _ in relations]
    for branch, own in zip(branches, relations.values(), strict=True):
        _from_relation(branch, triple, own, seeds)
    table.join(union(table.context, branches))


def _scan(table: Table, subject: Var | Const, relation: Relation, seeds: Table | None) -> Scan:
    if scan := table.scans.get((subject, relation)):
        return scan
    scan = table.scan(relation)
    value = from_column(relation.subject, scan.column("id"))
    match(table, subject, value)
    if seeds and isinstance(subject, Var):
        (kind,) = value.kinds
        scan.conditions.append(f"id IN ({seeds.select([seeds.get(subject.name).typed(kind)])})")
    if relation.keyed:
        table.scans[subject, relation] = scan
    return scan


def _from_relation(table: Table, triple: Triple, columns: list[Column], seeds: Table | None) -> None:
    column, wanted = columns[0], triple.object
    predicate = quote(column.property)
    if len(columns) > 1:
        predicate, value = _unpivot(table, _scan(table, triple.subject, column.relation, seeds), columns)
        match(table, wanted, value)
    elif column.shortcut and isinstance(wanted, Const):
        scan = _scan(table, triple.subject, column.shortcut[0], seeds)
        condition = column.shortcut[1].format(quote(wanted.text))
        if any(source is scan for source, _ in table.sources):
            scan.conditions.append(condition)
        else:  # the scan is borrowed by an OPTIONAL or EXISTS, which must not drop its rows
            table.require(scan.column(condition))
    else:
        scan = _scan(table, triple.subject, column.relation, seeds)
        if not column.constant:
            table.require(f"({scan.column(column.sql)} IS NOT NULL)")
            match(table, wanted, from_column(column.term, scan.column(column.sql)))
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
