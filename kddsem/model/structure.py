"""The outline of a file: what a reader finds out, and all that the reasoner is told."""

from typing import NamedTuple


class Vocabulary(NamedTuple):
    """The names and the strings that the ontologies mention. No other can change a verdict."""

    names: frozenset[str]
    values: frozenset[str]


class Outline(NamedTuple):
    """An element, or an attribute whose name starts with @. Whatever is outside the vocabulary is left empty."""

    name: str
    namespace: str = ""
    value: str = ""
    children: tuple["Outline", ...] = ()


class Structure(NamedTuple):
    """`traits` are classes of the structural vocabulary, such as Xml or Prose; the first names the syntax."""

    traits: tuple[str, ...]
    root: Outline | None = None
    #: The elements that the file's XSD declares at its top level, where one is given.
    declared: tuple[Outline, ...] = ()
