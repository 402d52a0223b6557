"""RDF terms as N-Triples strings, which are also SPARQL and Turtle."""

import json
import re

from kddsem.model.namespaces import RDF, SH, XSD, shorten

TYPE = f"<{RDF}type>"
_PLACEHOLDER = re.compile(r"\{[?$](\w+)\}")


def sh(name: str) -> str:
    return f"<{SH}{name}>"


def xsd(name: str) -> str:
    return f"<{XSD}{name}>"


def sh_name(term: str) -> str | None:
    """The local name of a term of the SHACL vocabulary."""
    return term[len(SH) + 1 : -1] if term.startswith(f"<{SH}") else None


def is_iri(term: str) -> bool:
    return term.startswith("<") and not term.startswith("<<")


def is_literal(term: str) -> bool:
    return term.startswith('"')


def literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def lexical(term: str) -> str:
    """A literal's text, or an IRI without its brackets."""
    if not is_literal(term):
        return term[1:-1] if is_iri(term) else term
    text = term[1 : term.rindex('"')]
    if "\\" in text:
        import pyoxigraph

        return str(next(pyoxigraph.parse(f"_:s <urn:p> {term} .", pyoxigraph.RdfFormat.N_TRIPLES)).object.value)
    return text


def plain(term: str | None) -> str:
    """A term as a person would write it. An unbound one is empty."""
    return "" if term is None else shorten(term[1:-1]) if is_iri(term) else lexical(term)


def fill(template: str, values: dict[str, str | None]) -> str:
    """A message with each {?name} replaced by that variable's value, where the query has such a variable."""
    return _PLACEHOLDER.sub(lambda found: plain(values[found[1]] or "") if found[1] in values else found[0], template)
