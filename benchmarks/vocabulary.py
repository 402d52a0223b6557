"""The same terms in the peers' minimal graph and in kddsem's."""

import re
from string import Template

#: Each placeholder of a query, with the peers' term and kddsem's.
TERMS = {
    "Register": ("k:Register", "kdd:Register"),
    "Measurement": ("k:Measurement", "kdd:Measurement"),
    "Datum": ("k:Datum", "kdd:Datum"),
    "born": ("k:born", "kdd:birthDate"),
    "sex": ("k:sex", "kdd:sex"),
    "female": ('"F"', '"female"'),
    "male": ('"M"', '"male"'),
    "hasMeasurement": ("k:hasMeasurement", "kdd:hasMeasurement"),
    "hasDatum": ("k:hasDatum", "kdd:hasDatum"),
    "at": ("k:at", "kdd:time"),
    "code": ("k:code", "kdd:code"),
    "value": ("k:value", "kdd:value"),
    "unit": ("k:unit", "kdd:unit"),
    # One patient, as the subject of a pattern. The peers know the IRI; kddsem has to look the identifier up.
    "patient": ("<http://example.org/P17>", '[ kdd:identifier "P17" ]'),
}
_PREFIXES = """PREFIX k: <urn:bench:model:>
PREFIX kdd: <urn:kddsem:model:>
PREFIX loinc: <http://loinc.org/rdf/>
PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>
"""


def peer_query(template: str) -> str:
    return _PREFIXES + Template(template).substitute({name: peer for name, (peer, _) in TERMS.items()})


def kddsem_query(template: str) -> str:
    return _PREFIXES + Template(template).substitute({name: own for name, (_, own) in TERMS.items()})


def kddsem_shapes(peer_shapes: str) -> str:
    own = dict(TERMS.values())
    return "@prefix kdd: <urn:kddsem:model:> .\n" + re.sub(r'\bk:\w+|"\w+"', lambda m: own.get(m[0], m[0]), peer_shapes)


def _plain(term: str) -> str:
    return term.strip('"').replace("kdd:", "urn:kddsem:model:").replace("k:", "urn:bench:model:")


#: For a term in one of kddsem's answers, the peers' term.
AS_PEER = {_plain(own): _plain(peer) for peer, own in TERMS.values()}
