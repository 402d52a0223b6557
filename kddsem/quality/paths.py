"""SHACL property paths, as SPARQL for queries and as Turtle for reports."""

from dataclasses import dataclass

from kddsem.model.terms import is_iri, sh
from kddsem.quality.shapes import Shapes

_MARKS = {"zeroOrMorePath": "*", "oneOrMorePath": "+", "zeroOrOnePath": "?"}


@dataclass(frozen=True)
class PropertyPath:
    sparql: str
    turtle: str
    #: The properties that it follows from object to subject.
    backward: frozenset[str] = frozenset()
    forward: frozenset[str] = frozenset()

    @property
    def predicate(self) -> str | None:
        """The property, if the path is no more than one."""
        return self.turtle if is_iri(self.turtle) else None


def path_of(shapes: Shapes, shape: str) -> PropertyPath | None:
    node = shapes.one(shape, "path")
    return _read(shapes, shape, node, ()) if node else None


def _read(shapes: Shapes, shape: str, node: str, around: tuple[str, ...]) -> PropertyPath:
    if is_iri(node):
        return PropertyPath(node, node, forward=frozenset([node]))
    if node not in around:
        around = (*around, node)
        choices = shapes.one(node, "alternativePath")
        if choices or shapes.is_list(node):
            parts = [_read(shapes, shape, item, around) for item in shapes.items(shape, choices or node)]
            listed = f"( {' '.join(part.turtle for part in parts)} )"
            if len(parts) > 1:
                return PropertyPath(
                    f"({('|' if choices else '/').join(part.sparql for part in parts)})",
                    f"[ {sh('alternativePath')} {listed} ]" if choices else listed,
                    frozenset().union(*(part.backward for part in parts)),
                    frozenset().union(*(part.forward for part in parts)),
                )
        for name in ("inversePath", *_MARKS):
            if inner := shapes.one(node, name):
                part = _read(shapes, shape, inner, around)
                turtle = f"[ {sh(name)} {part.turtle} ]"
                if name == "inversePath":
                    return PropertyPath(f"(^{part.sparql})", turtle, part.forward, part.backward)
                return PropertyPath(f"({part.sparql}{_MARKS[name]})", turtle, part.backward, part.forward)
    raise shapes.error(shape, "path", "sh:path is not a SHACL path. Give a property, or a list of two or more")
