"""Translates a whole query."""

from dataclasses import dataclass

from kddsem.query import lexical, tree
from kddsem.query.sql import NULL, quote
from kddsem.query.translate import patterns
from kddsem.query.translate.table import Context, Shape
from kddsem.query.values import TEXT, UNBOUND, Value, is_resource


@dataclass(frozen=True)
class Translation:
    sql: str
    #: The variables, or the subject, predicate and object, in terms of the columns of `sql`.
    values: list[Value]


def translate(query: tree.Query, scope: str | None, vacant: frozenset[str] = frozenset()) -> Translation:
    context = Context(scope, vacant)
    shape, sql, _ = patterns.select(context, query.select)
    if query.form == "select":
        return Translation(context.statement(sql), [shape.values[variable.name] for variable in query.select.variables])
    if query.form == "ask":
        return Translation(context.statement(f"SELECT 1 FROM ({sql}) LIMIT 1"), [])
    return Translation(context.statement(_construct(query.template, shape, sql)), [Value({TEXT: end}) for end in "spo"])


def _construct(template: tuple[tree.Triple, ...], shape: Shape, sql: str) -> str:
    """Each term is written once for each solution, and the triples are put together from those texts."""
    texts: dict[str, str] = {}
    blanks: dict[str, int] = {}

    def written(term: tree.Var | tree.Const | tree.Path, resource: bool) -> str:
        if isinstance(term, tree.Const):
            return NULL if resource and term.datatype else quote(lexical.written(term))
        assert isinstance(term, tree.Var)
        if term.name.startswith("_:"):
            text = f"'_:b{blanks.setdefault(term.name, len(blanks))}r' || row_number() OVER ()"
        else:
            kinds = shape.values.get(term.name, UNBOUND).kinds
            text = lexical.ntriples(Value({kind: kinds[kind] for kind in kinds if is_resource(kind) or not resource}))
        return texts.setdefault(text, f"text{len(texts)}")

    triples = [(written(t.subject, True), written(t.predicate, True), written(t.object, False)) for t in template]
    ends = ", ".join(
        f"unnest([{', '.join(triple[at] for triple in triples)}]::VARCHAR[]) AS {end}" for at, end in enumerate("spo")
    )
    solutions = f"SELECT {', '.join(f'{text} AS {name}' for text, name in texts.items()) or 1} FROM ({sql})"
    complete = "s IS NOT NULL AND p IS NOT NULL AND o IS NOT NULL"
    return f"SELECT DISTINCT s, p, o FROM (SELECT {ends} FROM ({solutions}))\nWHERE {complete} ORDER BY s, p, o"
