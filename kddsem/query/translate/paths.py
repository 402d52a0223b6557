"""Translates a block of patterns, with the alternatives and repeats of its property paths."""

from collections.abc import Sequence
from dataclasses import replace

from kddsem.model.columns import COLUMNS
from kddsem.query import tree
from kddsem.query.translate.constants import constant
from kddsem.query.translate.kinds import Known, is_plain, narrow, object_kinds, subject_kind
from kddsem.query.translate.table import Context, Shape, Table, nothing, union
from kddsem.query.translate.triples import add_triples, match
from kddsem.query.tree import Const, Path, Triple, Var
from kddsem.query.values import NODE, Value, either, from_column, same_term

_START, _END = "_:start", "_:end"
#: For each kind of node, the column that gives every node of that kind its class.
_CLASSES = {subject_kind(column): column for column in COLUMNS if column.constant}


def add_block(table: Table, triples: Sequence[Triple], known: Known) -> None:
    plain = [triple for triple in triples if is_plain(triple)]
    add_triples(table, plain, known)
    known = narrow(plain, known)[0]
    waiting = [triple for triple in triples if not is_plain(triple)]
    while waiting and not table.empty:
        triple = max(waiting, key=lambda triple: max(_anchor(table, triple.subject), _anchor(table, triple.object)))
        waiting.remove(triple)
        _add_path(table, triple, known)


def _anchor(table: Table, term: Var | Const) -> int:
    """How good a place a term is to start from: 2 for a constant, 1 for a term of the graph already found."""
    return 2 if isinstance(term, Const) else int(table.get(term.name).certain and table.get(term.name).stored)


def _add_path(table: Table, triple: Triple, known: Known) -> None:
    start, path, end = triple.subject, triple.predicate, triple.object
    assert isinstance(path, Path)
    if path.operator == "|":
        ends: Known = {Var(name): known[term] for name, term in ((_START, start), (_END, end)) if term in known}
        pairs = _pairs(table.context, path.parts, ends).nested(distinct=True)
    else:
        step = path.parts[0]
        if _anchor(table, end) > _anchor(table, start):
            start, step, end = end, Path("^", (step,)), start
        seeds = _seeds(table, start, end, known, path.operator != "+")
        pairs = _repeat(table.context, seeds, _pairs(table.context, [step], {}), path.operator)
    table.sources += pairs.sources
    table.conditions += pairs.conditions
    if not pairs.empty:
        match(table, start, pairs.get(_START))
        match(table, end, pairs.get(_END))


def _pairs(context: Context, paths: Sequence[Path | Const], known: Known) -> Table:
    """The ends of each match of any of the paths."""
    start, end, branches = context.variable(), context.variable(), []
    ends: Known = {own: known[Var(name)] for own, name in ((start, _START), (end, _END)) if Var(name) in known}
    for path in paths:
        branch = Table(context)
        add_block(branch, tree.steps(start, path, end, iter(context.variable, None)), ends)
        branches.append(replace(branch, bindings={_START: branch.get(start.name), _END: branch.get(end.name)}))
    return union(context, branches)


def _seeds(table: Table, start: Var | Const, end: Var | Const, known: Known, empty_path: bool) -> Table | None:
    """The distinct terms to start from, or None for anywhere. An empty path matches only at a term of the graph."""
    context = table.context
    if isinstance(start, Const):
        value = constant(start)
        if not empty_path or _anchor(table, end) == 1:
            return Table(context, bindings={_START: replace(value, stored=True)})
        terms = _terms(context, start, frozenset(value.kinds))
        seeds = Table(context, bindings={_START: replace(value, stored=True)})
        seeds.require(f"EXISTS ({terms.select([])})")
        return seeds
    if _anchor(table, start):
        found = table.keep()
    elif empty_path:
        found = _terms(context, start, known.get(start))
    else:
        return None
    return replace(found, bindings={_START: found.get(start.name)}).nested(distinct=True)


def _terms(context: Context, term: Var | Const, kinds: frozenset[str] | None) -> Table:
    """The subjects and objects of the graph that match the term and have one of the kinds, with repeats."""
    branches = []
    for column in COLUMNS:
        ends = []
        if column.constant or subject_kind(column) not in _CLASSES:
            ends.append((column.relation.subject, "id"))
        if column.dangles or not all(kind.startswith(NODE) for kind in object_kinds(column)):
            ends.append((column.term, column.sql))
        for sort, sql in ends:
            if kinds is None or kinds & from_column(sort, sql).kinds.keys():
                branches.append(Table(context))
                scan = branches[-1].scan(column.relation)
                branches[-1].require(f"({scan.column(column.sql)} IS NOT NULL)")
                match(branches[-1], term, from_column(sort, scan.column(sql)))
    return union(context, branches)


def _follow(reached: Table, edges: Table) -> Table:
    """One step further."""
    conditions = [*reached.conditions, *edges.conditions, same_term(reached.get(_END), edges.get(_START))]
    ends = {_START: reached.get(_START), _END: edges.get(_END)}
    return Table(reached.context, reached.sources + edges.sources, conditions, ends)


def _repeat(context: Context, seeds: Table | None, edges: Table, operator: str) -> Table:
    """The distinct ends of a step under `?`, `*` or `+`."""
    once, parts = edges, []
    if seeds:
        stay = replace(seeds, bindings={_START: seeds.get(_START), _END: seeds.get(_START)})
        once, parts = _follow(stay, edges), [] if operator == "+" else [stay]
    if operator == "?" or once.empty:
        return union(context, [*parts, once], distinct=True)
    base = parts[0] if parts else once
    if base.empty:
        return nothing(context)
    reachable: Value = either([base.get(_END), edges.get(_END)], certain=True)
    shape = Shape.of([replace(base, bindings={_START: base.get(_START), _END: reachable})], [_START, _END])
    name = context.fresh("path")
    further = _follow(shape.read(name), edges)
    context.define(name, "\nUNION ".join(shape.select_identity(part) for part in (base, further)))
    return shape.read(name)
