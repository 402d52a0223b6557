"""RDF terms as people read them."""

import json

from kddsem.model.namespaces import shorten


def readable(term: str | None) -> str:
    """An N-Triples term without its brackets, quotes or datatype, and with a prefix where one is declared."""
    if not term or term[0] == "_":
        return term or ""
    if term[0] == "<":
        return shorten(term[1:-1])
    return str(json.loads(term[: term.rindex('"') + 1], strict=False))
