"""Chooses the triples that pyoxigraph needs for a query: on them, it answers as it would on the whole graph."""

from kddsem.model.columns import COLUMNS
from kddsem.query import graph, tree
from kddsem.query.sql import UnsupportedError
from kddsem.query.translate.forms import translate
from kddsem.query.translate.kinds import columns_of, is_plain
from kddsem.query.tree import Const, Path, Triple, Var


def _matches(triples: list[Triple], scope: str | None, limit: int | None = None) -> tuple[str, str]:
    """The triples that take part in a solution of the patterns."""

    def named(term: Var | Const) -> Var | Const:
        return Var("-" + term.name) if isinstance(term, Var) else term

    block = tree.Triples(
        tuple(
            Triple(
                named(t.subject),
                named(t.predicate) if not isinstance(t.predicate, Path) else t.predicate,
                named(t.object),
            )
            for t in triples
        )
    )
    select = tree.Select(tuple(tree.in_scope(block)), tree.Group((block,)), limit=limit)
    found = translate(tree.Query("graph", select, block.triples), scope)
    return "concat(s, ' ', p, ' ', o, ' .\n')", f"({found.sql})"


def parts(query: tree.Query | None, scope: str | None) -> list[tuple[str, str]]:
    """Expressions that give N-Triples, each with the rows to select it from. With no tree, the whole graph."""
    whole, found = set(COLUMNS if query is None else ()), []
    for block in tree.walk(query):
        if not isinstance(block, tree.Triples):
            continue
        plain = [triple for triple in block.triples if not isinstance(triple.predicate, Path)]
        # Only subjects link patterns here: joining on mere values could multiply the rows without end.
        linked = tree.clusters(plain, {triple.subject for triple in plain})
        wanted: list[tuple[list[Triple], int | None]] = [(cluster, None) for cluster in linked]
        anchors = {term for triple in plain for term in (triple.subject, triple.object)}
        for triple in block.triples:
            if not isinstance(triple.predicate, Path):
                continue
            whole.update(columns_of(triple.predicate))
            ends = [triple.subject, triple.object]
            operators = {node.operator for node in tree.walk(triple.predicate) if isinstance(node, Path)}
            if is_plain(triple) or not operators & {"*", "?"} or anchors.intersection(ends):
                continue
            # An empty path matches at every term of the graph, so each term that it could match must be there.
            if fixed := next((end for end in ends if isinstance(end, Const)), None):
                wanted += [([Triple(fixed, Var("p"), Var("o"))], 1), ([Triple(Var("s"), Var("p"), fixed)], 1)]
            else:
                whole.update(COLUMNS)
        for cluster, limit in wanted:
            try:
                found.append(_matches(cluster, scope, limit))
            except UnsupportedError:
                whole.update(c for t in cluster if not isinstance(t.predicate, Path) for c in columns_of(t.predicate))
    entire = list(graph.lines([column for column in COLUMNS if column in whole], scope))
    return entire if len(whole) == len(COLUMNS) else [*dict.fromkeys(found), *entire]
