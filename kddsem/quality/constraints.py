"""Writes each constraint of SHACL core as a SPARQL pattern that matches where it is broken."""

import itertools
from collections.abc import Iterator

import pyoxigraph

from kddsem.model.terms import TYPE, is_iri, is_literal, lexical, literal, sh_name
from kddsem.quality.guarantees import stays_home
from kddsem.quality.paths import PropertyPath, path_of
from kddsem.quality.shapes import Shapes

_RANGES = {"minInclusive": ">=", "minExclusive": ">", "maxInclusive": "<=", "maxExclusive": "<"}
_ORDERS = {"lessThan": "<", "lessThanOrEquals": "<="}
_LENGTHS = {"minLength": ">=", "maxLength": "<="}
#: Constraints that each value meets or breaks by itself.
OF_VALUES = (
    *("class", "datatype", "nodeKind", "pattern", "languageIn", "in", "node", "not", "and", "or", "xone"),
    *_RANGES,
    *_LENGTHS,
)
COUNTS = ("minCount", "maxCount", "qualifiedMinCount", "qualifiedMaxCount")
#: sh:uniqueLang is left out: no literal of the graph has a language, so it always holds.
_CONSTRAINTS = (*OF_VALUES, *COUNTS, *_ORDERS, "equals", "disjoint", "hasValue", "closed", "property", "sparql")
#: Inside another shape, a count is written as that many distinct variables.
_MOST_VARIABLES = 3


class Unsupported(Exception):
    """The shape is valid SHACL that only pySHACL can run."""


def constraints_of(shapes: Shapes, shape: str) -> Iterator[tuple[str, str]]:
    """The name and argument of each constraint of a shape."""
    parameters = {shapes.one(found, "path") for node in shapes.nodes for found in shapes.all(node, "parameter")}
    for predicate, arguments in shapes.nodes.get(shape, {}).items():
        name = sh_name(predicate)
        if predicate in parameters or name in ("expression", "target", "qualifiedValueShapesDisjoint"):
            raise Unsupported
        if name in (*COUNTS, *_ORDERS) and not shapes.one(shape, "path"):
            raise shapes.error(shape, name, f"sh:{name} needs a property. Give the shape an sh:path")
        if name == "closed" and not shapes.is_set(shape, predicate):
            continue
        if name in _CONSTRAINTS and (not name.startswith("qualified") or shapes.one(shape, "qualifiedValueShape")):
            yield from ((name, argument) for argument in arguments)


def constant(term: str) -> str:
    if not (is_iri(term) or is_literal(term)):
        raise Unsupported
    return term


def _any(tests: list[str]) -> str:
    return f"({' || '.join(tests)})" if tests else "false"


def _all(tests: list[str]) -> str:
    return f"({' && '.join(tests)})" if tests else "true"


class Writer:
    """Writes one query's patterns. `local` stays true while none of them can reach from one register to another."""

    def __init__(self, shapes: Shapes) -> None:
        self._shapes = shapes
        self._numbers = itertools.count()
        self._open: list[str] = []
        self.local = True

    def variable(self) -> str:
        return f"?v{next(self._numbers)}"

    def step(self, start: str, path: PropertyPath, end: str) -> str:
        self.local &= all(map(stays_home, path.backward))
        return f"{start} {path.sparql} {end} ."

    def counted(self, shape: str, name: str, focus: str, value: str) -> str:
        """The values that a count is about."""
        path = path_of(self._shapes, shape)
        assert path
        kind = self._shapes.one(shape, "qualifiedValueShape") if name.startswith("qualified") else None
        return self.step(focus, path, value) + (f" FILTER({self.conforms(kind, value)})" if kind else "")

    def breaches(self, shape: str, name: str, argument: str, focus: str) -> list[tuple[str, str | None, str | None]]:
        """Patterns that match where the focus breaks a constraint, each with the variables of its value and path."""
        path = path_of(self._shapes, shape)
        value, other = self.variable() if path else focus, self.variable()
        values = self.step(focus, path, value) if path else ""

        def among(term: str) -> str:
            return f"EXISTS {{ {self.step(focus, path, term)} }}" if path else f"sameTerm({focus}, {term})"

        if name in OF_VALUES:
            return [(f"{values} FILTER(!{self._meets(shape, name, argument, value)})", value, None)]
        if name in COUNTS:
            least = int(lexical(argument)) + ("max" in name.lower())
            test = self._at_least(shape, name, focus, least)
            return [(f"FILTER({'' if 'max' in name.lower() else '!'}{test})", None, None)]
        if name in _ORDERS:
            test = f"!COALESCE({value} {_ORDERS[name]} {other}, false)"
            return [(f"{values} {focus} {argument} {other} . FILTER({test})", value, None)]
        if name == "hasValue":
            return [(f"FILTER(!{among(constant(argument))})", None, None)]
        if name == "disjoint":
            return [(f"{values} {focus} {argument} {value} .", value, None)]
        if name == "equals":
            return [
                (f"{values} FILTER NOT EXISTS {{ {focus} {argument} {value} }}", value, None),
                (f"{focus} {argument} {other} . FILTER(!{among(other)})", other, None),
            ]
        if name == "closed":
            predicate = self.variable()
            test = f"{predicate} NOT IN ({', '.join(self._allowed(shape))})"
            return [(f"{values} {value} {predicate} {other} . FILTER({test})", other, predicate)]
        if name == "property":
            return [(f"{values} FILTER(!{self.conforms(argument, value)})", value, None)]
        raise Unsupported

    def conforms(self, shape: str, focus: str) -> str:
        """An expression, never in error, that is true where the focus conforms to the shape."""
        if shape in self._open or len(self._open) > 20:
            raise Unsupported
        if self._shapes.is_off(shape):
            return "true"
        self._open.append(shape)
        tests, is_node = [], not self._shapes.one(shape, "path")
        for name, argument in constraints_of(self._shapes, shape):
            if name in COUNTS:
                most = "max" in name.lower()
                tests.append("!" * most + self._at_least(shape, name, focus, int(lexical(argument)) + most))
            elif is_node and name in OF_VALUES:
                tests.append(self._meets(shape, name, argument, focus))
            elif is_node and name == "property":
                tests.append(self.conforms(argument, focus))
            elif is_node and name == "hasValue":
                tests.append(f"sameTerm({focus}, {constant(argument)})")
            else:
                tests += [f"NOT EXISTS {{ {found[0]} }}" for found in self.breaches(shape, name, argument, focus)]
        self._open.pop()
        return _all(tests)

    def _allowed(self, shape: str) -> list[str]:
        shapes = self._shapes
        paths = [shapes.one(member, "path") or "" for member in shapes.all(shape, "property")]
        ignored = [item for head in shapes.all(shape, "ignoredProperties") for item in shapes.items(shape, head)]
        return [term for term in (*paths, *ignored) if is_iri(term)]

    def _at_least(self, shape: str, name: str, focus: str, count: int) -> str:
        if count > _MOST_VARIABLES:
            raise Unsupported
        values = [self.variable() for _ in range(count)]
        patterns = [self.counted(shape, name, focus, value) for value in values]
        patterns += [f"FILTER(!sameTerm({one}, {other}))" for one, other in itertools.combinations(values, 2)]
        return f"EXISTS {{ {' '.join(patterns)} }}" if values else "true"

    def _meets(self, shape: str, name: str, argument: str, value: str) -> str:
        """An expression, never in error, that is true where one value meets a constraint."""
        if name == "class":
            return f"EXISTS {{ {value} {TYPE} {argument} }}"
        if name == "datatype":
            return f"(isLiteral({value}) && DATATYPE({value}) = {argument})"
        if name == "nodeKind":
            return _any([f"is{kind}({value})" for kind in ("IRI", "Literal") if kind in (sh_name(argument) or "")])
        if name in _RANGES:
            return f"COALESCE({value} {_RANGES[name]} {argument}, false)"
        if name in _LENGTHS:
            return f"(STRLEN(STR({value})) {_LENGTHS[name]} {int(lexical(argument))})"
        if name == "pattern":
            return self._matches(shape, argument, value)
        if name in ("node", "not"):
            return f"({'!' * (name == 'not')}{self.conforms(argument, value)})"
        items = self._shapes.items(shape, argument)
        if name == "in":
            return _any([f"sameTerm({value}, {constant(item)})" for item in items])
        if name == "languageIn":
            return _any([f"COALESCE(LANGMATCHES(LANG({value}), {constant(item)}), false)" for item in items])
        tests = [self.conforms(item, value) for item in items]
        if name == "xone":
            return _all([_any(tests), *(f"!{_all([*pair])}" for pair in itertools.combinations(tests, 2))])
        return _all(tests) if name == "and" else _any(tests)

    def _matches(self, shape: str, pattern: str, value: str) -> str:
        flags = self._shapes.one(shape, "flags")
        arguments = ", ".join(literal(lexical(term)) for term in (pattern, flags) if term)
        # A pattern that SPARQL cannot read, such as one that looks ahead, is an error in every row.
        if not pyoxigraph.Store().query(f'ASK {{ BIND(REGEX("", {arguments}) AS ?ok) FILTER(BOUND(?ok)) }}'):
            raise Unsupported
        return f"REGEX(STR({value}), {arguments})"
