"""Turns the query of an sh:sparql constraint, which is written for one focus node, into one for all of them."""

import pyoxigraph

from kddsem.model.errors import UsageError
from kddsem.model.namespaces import PREFIXES
from kddsem.model.terms import is_iri
from kddsem.quality.constraints import Unsupported
from kddsem.quality.paths import path_of
from kddsem.quality.shapes import Shapes
from kddsem.query import syntax
from kddsem.query.tokens import Token, tokenise

_THIS = {"$this", "?this"}


def variables(text: str) -> list[str]:
    """What a SELECT returns. Raises UsageError if the query is not valid, or reaches outside the store."""
    syntax.check(text)
    try:
        solutions = pyoxigraph.Store().query(text, prefixes=PREFIXES)
    except RuntimeError as error:
        raise UsageError(f"{error}. Write the query without it") from None
    return [found.value for found in solutions.variables] if isinstance(solutions, pyoxigraph.QuerySolutions) else []


def _replaced(text: str, values: dict[str, str]) -> str:
    for token in reversed([*tokenise(text)]):
        if token.kind == "variable" and token.text[1:] in values:
            text = text[: token.start] + values[token.text[1:]] + text[token.start + len(token.text) :]
    return text


def prepare(shapes: Shapes, shape: str, constraint: str) -> str:
    """A constraint's query, with $PATH and $currentShape filled in. Refuses what SHACL forbids."""
    path = path_of(shapes, shape)
    text = _replaced(shapes.query(constraint), {"PATH": path.sparql} if path else {})
    try:
        returned = variables(text)
    except UsageError as error:
        raise shapes.error(constraint, "select", f"in the {error}") from None
    if "this" not in returned:
        raise shapes.error(constraint, "select", "sh:select does not return the focus node. Begin it with SELECT $this")
    words = {token.word or "?" * (token.kind == "variable") + token.text[1:] for token in tokenise(text)}
    if forbidden := sorted(words & {"MINUS", "VALUES"}):
        raise shapes.error(constraint, "select", f"SHACL allows no {forbidden[0]} in a query. Use a FILTER")
    if words & {"LIMIT", "OFFSET", "?PATH", "?shapesGraph"} or ("?currentShape" in words and not is_iri(shape)):
        raise Unsupported
    return _replaced(text, {"currentShape": shape})


def _starts_from_this(group: list[Token]) -> bool:
    """Whether a group opens with a plain triple that has $this at one end."""
    if len(group) < 3 or group[0].kind != "variable" or group[1].kind not in ("iri", "name", "variable"):
        return False
    return group[2].text not in ("*", "?", "|") and bool(_THIS & {group[0].text, group[2].text})


def bind(text: str, target: str) -> str:
    """The query with $this ranging over a target's pattern.

    SHACL joins every group with the focus. Here the target is joined into the outermost group, and into each other
    that mentions $this without starting from it. An EXISTS gets its focus from the row that it tests.
    """
    tokens = [*tokenise(text)]
    words = [token.word or token.text for token in tokens]
    groups, opened = {}, []
    for at, word in enumerate(words):
        if word == "{":
            opened.append(at)
        elif word == "}":
            groups[opened.pop()] = at
    places, exists_end, outermost = [], -1, True
    for start, end in sorted(groups.items()):
        inside = words[start + 1 : end]
        if words[start - 1] == "EXISTS":
            exists_end = max(exists_end, end)
        if inside[:1] == ["SELECT"]:
            if start < exists_end or not _THIS & {*inside[: inside.index("{")]}:
                raise Unsupported
        elif start > exists_end:
            starts_bound = _starts_from_this(tokens[start + 1 : end])
            if outermost or (_THIS & {*inside} and not starts_bound):
                places.append(tokens[start].start + 1)
            outermost = False
    for place in reversed(places):
        text = f"{text[:place]} {target} {text[place:]}"
    return text
