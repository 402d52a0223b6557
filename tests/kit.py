"""Small exports to test with, and plain ways to read a store."""

import json
from pathlib import Path
from xml.sax.saxutils import quoteattr

import pytest

from kddsem.model.terms import plain

ROOT = Path(__file__).parents[1]
DATA = ROOT.parent / "shared" / "data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the public data is not at hand")

WEIGHT, GLUCOSE, CREATININE = "29463-7", "2345-7", "2160-0"
VALUES = "SELECT ?v { ?d a kdd:Quantity ; kdd:sourceValue ?v }"


def rows(store, sparql):
    with store.result(sparql) as result:
        return sorted(tuple(map(plain, row)) for row in result.rows())


def values(store, sparql=VALUES):
    return sorted(float(value) for (value,) in rows(store, sparql))


def triples(store):
    with store.result("CONSTRUCT WHERE { ?s ?p ?o }") as result:
        return sorted(result.rows())


def rules(store):
    return {rule.rule.rpartition(":")[2]: rule.count for rule in store.validate().rules}


def tag(element, *children, **attributes):
    given = "".join(f" {name}={quoteattr(str(value))}" for name, value in attributes.items() if value is not None)
    return f"<{element}{given}>{''.join(children)}</{element}>\n"


def records(*children):
    return tag("records", "\n", *children, xmlns="urn:kddsem:records")


def register(*children, mrn="A1", issuer="1.2.3", name=None, **attributes):
    identifier = tag("identifier", value=mrn, issuer=issuer) if mrn else ""
    return tag("register", identifier, tag("name", name) if name else "", *children, **attributes)


def quantity(value, code=WEIGHT, unit="kg", time="2024-03-01T10:00:00Z", **attributes):
    return tag("quantity", system="loinc", code=code, value=value, unit=unit, time=time, **attributes)


def patient(id_="p1", mrn="A1", **more):
    identifiers = [{"system": "urn:oid:1.2.3", "value": mrn}] if mrn else []
    return {"resourceType": "Patient", "id": id_, "identifier": identifiers, **more}


def observation(value, subject="Patient/p1", time="2024-03-01T10:00:00Z", **more):
    return {
        "resourceType": "Observation",
        "status": "final",
        "code": {"coding": [{"system": "http://loinc.org", "code": WEIGHT}]},
        **({"subject": {"reference": subject}} if subject else {}),
        "effectiveDateTime": time,
        "valueQuantity": {"value": value, "unit": "kg"},
        **more,
    }


def bundle(*resources):
    return json.dumps({"resourceType": "Bundle", "entry": [{"resource": each} for each in resources]}, indent=1)


def ndjson(*resources):
    return "".join(json.dumps(each) + "\n" for each in resources)
