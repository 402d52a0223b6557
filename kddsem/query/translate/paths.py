"""Translates a block of patterns, with the alternatives and repeats of its property paths."""

from collections.abc import Sequence
from dataclasses import replace

from kddsem.model.columns import COLUMNS
from kddsem.query import tree
from kddsem.query.translate import locality
from kddsem.query.translate.constants import constant
from kddsem.query.translate.kinds import CLASS_COLUMNS, Known, columns_of, is_plain, narrow, object_kinds, subject_kind
from kddsem.query.translate.table import Context, Shape, Table, nothing, union
from kddsem.query.translate.triples import add_triples, match
from kddsem.query.tree import Const, Path, Triple, Var
from kddsem.query.values import NODE, either, from_column, same_term

_START, _END = "_:start", "_:end"


def add_block(table: Table, triples: Sequence[Triple], known: Known) -> None:
    """A repeat starts from the solutions so far, so patterns that only it connects to them must come after it."""
    plain = [triple for triple in triples if is_plain(triple)]
    paths = [triple for triple in triples if not is_plain(triple)]
    known = narrow(plain, known, table.context.vacant)[0]
    waiting = tree.clusters(plain, {Var(name) for name in tree.mentioned(tuple(plain))}) if paths else [plain]

    def add(cluster: list[Triple]) -> None:
        waiting.remove(cluster)
        add_triples(table, cluster, known)

    while paths and not table.empty:
        for cluster in [own for own in waiting if tree.mentioned(tuple(own)) & table.bindings.keys()]:
            add(cluster)
        path = max(paths, key=lambda triple: (_anchor(table, triple.subject), _anchor(table, triple.object)).count(1))
        beside = [own for own in waiting if tree.mentioned(tuple(own)) & tree.mentioned(path)]
        if beside and 1 not in (_anchor(table, path.subject), _anchor(table, path.object)):
            add(max(beside, key=_selectivity))
        paths.remove(path)
        _add_path(table, path, known)
    add_triples(table, [triple for cluster in waiting for triple in cluster], known)


def _selectivity(triples: list[Triple]) -> tuple[bool, int]:
    """A guess: patterns that name a subject or a literal find the fewest rows."""
    named = any(isinstance(t.subject, Const) or (isinstance(t.object, Const) and t.object.datatype) for t in triples)
    return named, sum(isinstance(triple.object, Const) for triple in triples)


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
        with locality.around(table.context, seeds if all(map(locality.is_link, columns_of(step))) else None, _START):
            edges = _pairs(table.context, [step], {})
        pairs = _repeat(table.context, seeds, edges, path.operator)
    table.sources += pairs.sources
    table.conditions += pairs.conditions
    if not pairs.empty:
        match(table, start, pairs.get(_START))
        match(table, end, pairs.get(_END))


def _pairs(context: Context, paths: Sequence[Path | Const], known: Known) -> Table:
    """The ends of each match of any of the paths, with repeats."""
    start, end, branches = context.variable(), context.variable(), []
    ends: Known = {own: known[Var(name)] for own, name in ((start, _START), (end, _END)) if Var(name) in known}
    for path in paths:
        if isinstance(path, Path) and path.operator == "|":
            branches.append(_pairs(context, path.parts, known))
            continue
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
        if column.constant or subject_kind(column) not in CLASS_COLUMNS:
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
    reachable = either([base.get(_END), edges.get(_END)], certain=True)
    shape = Shape.of([replace(base, bindings={_START: base.get(_START), _END: reachable})], [_START, _END])
    name = context.fresh("path")
    further = _follow(shape.read(name), edges)
    context.define(name, "\nUNION ".join(shape.select_identity(part) for part in (base, further)))
    return shape.read(name)
