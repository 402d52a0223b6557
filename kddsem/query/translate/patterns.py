"""Translates graph patterns and the SELECTs that hold them."""

from collections.abc import Sequence
from dataclasses import replace

from kddsem.query import tree
from kddsem.query.sql import FALSE, UnsupportedError, all_of, any_of, holds, negate
from kddsem.query.translate import aggregates, modifiers
from kddsem.query.translate.constants import constant
from kddsem.query.translate.expressions import Evaluator
from kddsem.query.translate.kinds import Known, is_plain, narrow
from kddsem.query.translate.paths import add_block
from kddsem.query.translate.table import Context, Shape, Table, compatible, nothing, union
from kddsem.query.translate.triples import add_triples, certain_kinds
from kddsem.query.tree import Group, Triples
from kddsem.query.values import UNBOUND, Value, either

#: A value whose SQL is longer than this becomes a column, so that later uses do not repeat it.
_INLINE = 400


def _evaluator(table: Table) -> Evaluator:
    return Evaluator(table.bindings, lambda group: _exists(table, group))


def _filter(table: Table, filters: Sequence[tree.Expression]) -> None:
    for expression in filters:
        table.require(_evaluator(table).condition(expression))


def _settle(table: Table) -> None:
    if any(
        len(sql) > _INLINE or "(SELECT " in sql for value in table.bindings.values() for sql in value.kinds.values()
    ):
        table.become(table.nested())


def _extend(table: Table, bind: tree.Bind) -> None:
    if bind.expression != bind.variable:
        table.bindings[bind.variable.name] = _evaluator(table).value(bind.expression)
        _settle(table)


def _group(context: Context, group: Group, known: Known) -> Table:
    required = [triple for element in group.elements if isinstance(element, Triples) for triple in element.triples]
    known = narrow([triple for triple in required if is_plain(triple)], known, context.vacant)[0]
    table = Table(context)
    for element in group.elements:
        match element:
            case Triples(triples) | Group((Triples(triples),), ()):
                add_block(table, triples, known)
            case Group():
                table.join(_group(context, element, {**known, **certain_kinds(table)}))
            case tree.Union(groups):
                table.join(union(context, [_group(context, own, {**known, **certain_kinds(table)}) for own in groups]))
            case tree.Optional(inner):
                _optional(table, inner)
            case tree.Minus(inner):
                _minus(table, inner)
            case tree.Bind():
                _extend(table, element)
            case tree.Values():
                table.join(_values(context, element))
            case tree.Select():
                shape, sql, empty = select(context, element)
                table.join(nothing(context) if empty else shape.read(f"({sql})"))
    _filter(table, group.filters)
    return table


def _values(context: Context, values: tree.Values) -> Table:
    names = [variable.name for variable in values.variables]
    rows = [
        Table(context, bindings={name: constant(cell) for name, cell in zip(names, row, strict=True) if cell})
        for row in values.rows
    ]
    if len(rows) < 2:
        return rows[0] if rows else nothing(context)
    shape = Shape.of(rows, names)
    columns = [(name, kind, column) for name, value in shape.values.items() for kind, column in value.kinds.items()]
    listed = ", ".join(f"(1{''.join(f', {row.get(name).typed(kind)}' for name, kind, _ in columns)})" for row in rows)
    return shape.read(f"(FROM (VALUES {listed}) AS listed(one{''.join(f', {column}' for *_, column in columns)}))")


def _borrow(table: Table, group: Group) -> Table | None:
    """The group as mere conditions on the table's own rows, if it only reads more columns of them."""
    triples = [triple for element in group.elements if isinstance(element, Triples) for triple in element.triples]
    if len(group.elements) > bool(triples) or not all(isinstance(triple.predicate, tree.Const) for triple in triples):
        return None
    inner = Table(table.context, bindings=dict(table.bindings), scans=dict(table.scans))
    add_triples(inner, triples, {})
    if inner.sources:
        return None
    _filter(inner, group.filters)
    return inner


def _optional(table: Table, group: Group) -> None:
    if inner := _borrow(table, group):
        matched = all_of(inner.conditions)
        for name, value in inner.bindings.items():
            old = table.get(name)
            if value is not old and not old.certain:
                table.bindings[name] = either([old, value.only_if(matched)])
        _settle(table)
        return
    right = _group(table.context, Group(group.elements), certain_kinds(table))
    outer = {name for name in table.bindings if not right.get(name).certain}
    joint = [expression for expression in group.filters if tree.mentioned(expression) & outer]
    _filter(right, [expression for expression in group.filters if expression not in joint])
    if not any(isinstance(node, tree.Exists) for node in tree.walk(tuple(joint))):
        _left_join(table, right, joint)
        return
    # DuckDB can fail on a correlated subquery in ON. So the matches are found apart, and joined by row number.
    row = table.context.variable().name
    table.bindings[row] = Value({"integer": "row_number() OVER ()"}, certain=True)
    matches = table.keep()
    matches.join(right)
    _filter(matches, joint)
    _left_join(table, matches.nested([row, *(name for name in right.bindings if not table.get(name).certain)]), [])
    table.bindings.pop(row, None)


def _left_join(table: Table, right: Table, filters: Sequence[tree.Expression]) -> None:
    right = right.opaque()
    pair = Table(table.context, bindings=dict(table.bindings))
    for name, value in right.bindings.items():
        pair.bind(name, value)
    _filter(pair, filters)
    if right.empty or pair.empty:
        return
    if not table.sources:
        table.add(f"(SELECT 1) AS {table.context.fresh('t')}")
    table.sources.append((right.sources[0][0], all_of(pair.conditions)))
    for name, value in right.bindings.items():
        if not table.get(name).certain:
            table.bindings[name] = either([table.get(name), value])


def _minus(table: Table, group: Group) -> None:
    right = _group(table.context, group, certain_kinds(table))
    pairs = [(table.get(name), value) for name, value in right.bindings.items()]
    right.require(any_of(all_of([left.bound, value.bound]) for left, value in pairs))
    for left, value in pairs:
        right.require(compatible(left, value))
    if not right.empty:
        table.require(negate(f"EXISTS ({right.select([])})"))


def _exists(table: Table, group: Group) -> str:
    match group:
        case Group((Group() as only,), ()):
            return _exists(table, only)
        case Group((tree.Union(groups),), ()):
            return any_of([_exists(table, own) for own in groups])
    if inner := _borrow(table, group):
        return holds(all_of(inner.conditions))
    _check_sealed(Group(group.elements), set(table.bindings))
    inner = _group(table.context, Group(group.elements), certain_kinds(table))
    for name in sorted(tree.mentioned(group) & table.bindings.keys()):
        inner.bind(name, table.get(name))
    _filter(inner, group.filters)
    return FALSE if inner.empty else f"EXISTS ({inner.select([])})"


def _check_sealed(group: Group, outer: set[str]) -> None:
    """EXISTS puts outer values into its pattern. That is the same as a join with it, unless a part of the pattern
    looks at an outer variable which the triples before that part have not bound."""
    free = set(outer)
    for element in group.elements:
        match element:
            case Triples():
                free -= tree.mentioned(element)
            case Group():
                _check_sealed(element, outer)
            case tree.Union(groups):
                for own in groups:
                    _check_sealed(own, outer)
            case tree.Values():
                pass
            case tree.Select(variables) if not tree.mentioned(variables) & outer:
                pass
            case tree.Optional() | tree.Bind() if not tree.mentioned(element) & free and not any(
                isinstance(node, tree.Minus | tree.Select) for node in tree.walk(element)
            ):
                pass
            case _:
                raise UnsupportedError(f"{type(element).__name__.upper()} on outer variables inside EXISTS")
    if tree.mentioned(group.filters) & free:
        raise UnsupportedError("a nested FILTER on outer variables inside EXISTS")


def _grouped(table: Table, query: tree.Select) -> Table:
    used = tree.walk((query.binds, query.having, query.order), stop=tree.Exists)
    calls = [node for node in used if isinstance(node, tree.Aggregate)]
    if not calls and not query.keys:
        return table
    sorted_input = any(isinstance(node, tree.Select) and node.order for node in tree.walk(query.where))
    if sorted_input and any(call.name == "GROUP_CONCAT" for call in calls):
        raise UnsupportedError("GROUP_CONCAT over an ordered sub-select")
    for key in query.keys:
        if isinstance(key.expression, tree.Var) and key.expression != key.variable:
            raise UnsupportedError("renaming a variable in GROUP BY")
        _extend(table, key)
    arguments: dict[tree.Aggregate, list[Value]] = {}
    for call in calls:
        if call.argument:
            arguments[call] = [_evaluator(table).value(call.argument)]
        elif call.distinct and any(name.startswith("_:") for name in table.bindings):
            raise UnsupportedError("COUNT(DISTINCT *) with blank nodes, paths or computed keys")
        else:
            arguments[call] = list(table.bindings.values()) if call.distinct else []
    return aggregates.group(table, list(dict.fromkeys(key.variable.name for key in query.keys)), arguments)


def select(context: Context, query: tree.Select) -> tuple[Shape, str, bool]:
    """The columns and the SQL of a SELECT, and whether it is known to have no solution."""
    table = _grouped(_group(context, query.where, {}), query)
    _filter(table, query.having)
    if query.values:
        table.join(_values(context, query.values))
    for bind in query.binds:
        _extend(table, bind)
    order = [(_evaluator(table).value(expression), descending) for expression, descending in query.order]
    if table.empty:  # the variables keep their kinds, which give a frame its dtypes
        nulls = {name: Value({k: UNBOUND.typed(k) for k in value.kinds}) for name, value in table.bindings.items()}
        table, order = replace(nothing(context), bindings=nulls), []
    return *modifiers.finish(table, query, order), table.empty
