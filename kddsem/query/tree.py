"""A parsed query."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass


class Node:
    """Any part of a query."""


@dataclass(frozen=True)
class Var(Node):
    """A variable. One that stands for a blank node, or for a step of a path, has a name that starts with `_:`."""

    name: str


@dataclass(frozen=True)
class Const(Node):
    """An IRI, or with a datatype a literal."""

    text: str
    datatype: str = ""
    language: str = ""


@dataclass(frozen=True)
class Path(Node):
    """`operator` is one of `/ | ^ * + ?`, or `!` for any property but the parts."""

    operator: str
    parts: "tuple[Path | Const, ...]"


@dataclass(frozen=True)
class Triple(Node):
    subject: Var | Const
    predicate: Var | Const | Path
    object: Var | Const


@dataclass(frozen=True)
class Call(Node):
    """An operator, a built-in function in upper case, or the IRI of a function."""

    name: str
    arguments: "tuple[Expression, ...]"


@dataclass(frozen=True)
class Aggregate(Node):
    name: str
    distinct: bool
    argument: "Expression | None"
    separator: str = " "


@dataclass(frozen=True)
class Exists(Node):
    group: "Group"


Expression = Var | Const | Call | Aggregate | Exists


@dataclass(frozen=True)
class Group(Node):
    """What stands between braces. Its filters apply to all of it, wherever they were written."""

    elements: "tuple[Element, ...]"
    filters: tuple[Expression, ...] = ()


@dataclass(frozen=True)
class Triples(Node):
    triples: tuple[Triple, ...]


@dataclass(frozen=True)
class Optional(Node):
    group: Group


@dataclass(frozen=True)
class Minus(Node):
    group: Group


@dataclass(frozen=True)
class Union(Node):
    groups: tuple[Group, ...]


@dataclass(frozen=True)
class Bind(Node):
    expression: Expression
    variable: Var


@dataclass(frozen=True)
class Values(Node):
    variables: tuple[Var, ...]
    rows: tuple[tuple[Const | None, ...], ...]


@dataclass(frozen=True)
class Select(Node):
    """`binds` are the projection's `(... AS ?v)`. `order` holds expressions and whether each descends."""

    variables: tuple[Var, ...]
    where: Group
    binds: tuple[Bind, ...] = ()
    distinct: bool = False
    keys: tuple[Bind, ...] = ()
    having: tuple[Expression, ...] = ()
    order: tuple[tuple[Expression, bool], ...] = ()
    limit: int | None = None
    offset: int = 0
    values: Values | None = None


Element = Triples | Optional | Minus | Union | Bind | Values | Group | Select


@dataclass(frozen=True)
class Query(Node):
    """`form` is select, ask or graph. A DESCRIBE is held as the CONSTRUCT that gives the same triples."""

    form: str
    select: Select
    template: tuple[Triple, ...] = ()


def walk(node: object, stop: type[Node] | None = None) -> Iterator[Node]:
    """A node and all that it holds, in the order written, without looking inside nodes of the type `stop`."""
    if isinstance(node, Node):
        yield node
        node = () if stop and isinstance(node, stop) else tuple(vars(node).values())
    if isinstance(node, tuple):
        for part in node:
            if isinstance(part, Node | tuple):
                yield from walk(part, stop)


def mentioned(node: object) -> set[str]:
    return {found.name for found in walk(node) if isinstance(found, Var)}


def in_scope(element: Element) -> list[Var]:
    """The named variables that a pattern can bind, in the order written."""
    match element:
        case Triples():
            found = [node for node in walk(element) if isinstance(node, Var) and not node.name.startswith("_:")]
        case Optional(group):
            found = in_scope(group)
        case Union(parts) | Group(parts):
            found = [variable for part in parts for variable in in_scope(part)]
        case Bind(_, variable):
            found = [variable]
        case Values(variables) | Select(variables):
            found = list(variables)
        case _:
            found = []
    return list(dict.fromkeys(found))


def steps(start: Var | Const, path: Var | Const | Path, end: Var | Const, fresh: Iterator[Var]) -> list[Triple]:
    """The triple patterns that a path stands for, once its sequences and inversions are spelled out."""
    if isinstance(path, Path) and path.operator == "^":
        return steps(end, path.parts[0], start, fresh)
    if isinstance(path, Path) and path.operator == "/":
        stops = [start, *(next(fresh) for _ in path.parts[1:]), end]
        return [step for at, part in enumerate(path.parts) for step in steps(stops[at], part, stops[at + 1], fresh)]
    return [Triple(start, path, end)]


def clusters(triples: Sequence[Triple], links: Set[Node]) -> list[list[Triple]]:
    """The patterns, in groups that are connected through the given terms."""
    found: list[tuple[set[Node], list[Triple]]] = []
    for triple in triples:
        terms: set[Node] = {term for term in (triple.subject, triple.predicate, triple.object) if term in links}
        linked = [cluster for cluster in found if cluster[0] & terms]
        merged = terms.union(*(own for own, _ in linked)), [*(t for _, own in linked for t in own), triple]
        found = [*(cluster for cluster in found if cluster not in linked), merged]
    return [own for _, own in found]
