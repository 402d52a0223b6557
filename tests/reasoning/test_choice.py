"""The reasoner, and nothing else, chooses the mapping."""

import pytest
from kit import bundle, ndjson, observation, patient, quantity, records, register, values

import kddsem
from kddsem.model.knowledge import shipped
from kddsem.reasoning import hermit

PREFIXES = """@prefix st: <urn:kddsem:structure:> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
    @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix kdd: <urn:kddsem:model:> .\n"""
ROOT_NAMED = '[ owl:onProperty st:root ; owl:someValuesFrom [ owl:onProperty st:name ; owl:hasValue "{}" ] ]'
STYLESHEET = """<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">{}
    <xsl:template match="/"><records xmlns="urn:kddsem:records"><register><quantity value="{}"/></register></records>
    </xsl:template></xsl:stylesheet>"""
GOOD = records(register(quantity(70)))


def teach(store, folder, name, text):
    (store.folder / folder).mkdir(parents=True, exist_ok=True)
    (store.folder / folder / name).write_text(text)


def add_format(store, root, stylesheet):
    axioms = f'<urn:x:Ours> a owl:Class ; st:mapping "ours.xsl" ; owl:equivalentClass {ROOT_NAMED.format(root)} .'
    teach(store, "ontology", "ours.ttl", PREFIXES + axioms)
    teach(store, "mappings", "ours.xsl", stylesheet)


def test_one_start_serves_a_folder_and_a_repeat_needs_none(store, inbox, tmp_path, monkeypatch):
    monkeypatch.setenv("KDDSEM_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", "")
    starts = []
    reason = hermit.reason
    monkeypatch.setattr(hermit, "reason", lambda *given, **more: starts.append(1) or reason(*given, **more))
    inbox("a", GOOD)
    inbox("b", bundle(patient(name=[{"family": "Zwicklby"}])))
    inbox("c", ndjson(patient(), observation(1)))
    inbox("d", "<unheard-of/>")
    formats = [file.format for file in store.ingest(inbox.folder).files]
    assert (formats, len(starts)) == (["canonical XML", "FHIR JSON", "FHIR NDJSON", None], 1)
    inbox("e", bundle(patient(mrn="other"), observation(2)))
    store.ingest(inbox.folder)
    assert len(starts) == 1
    assert not any(b"Zwicklby" in path.read_bytes() for path in (tmp_path / "cache").rglob("*.json"))


def test_changing_an_axiom_changes_the_mapping(store, inbox):
    path = inbox("a.xml", GOOD)
    store.ingest(path)
    add_format(store, "records", STYLESHEET.format("", 5))
    assert store.ingest(path).files[0].format == "canonical XML"  # the narrower definition
    teach(store, "ontology", "twin.ttl", (store.folder / "ontology" / "ours.ttl").read_text().replace("Ours", "Twin"))
    assert "fits both Ours and Twin" in store.ingest(inbox("b.xml", "<records/>")).files[0].reason
    (store.folder / "ontology" / "twin.ttl").unlink()
    original = (shipped("ontology") / "canonical.ttl").read_text()
    teach(store, "ontology", "canonical.ttl", original.replace('hasValue "records"', 'hasValue "other"'))
    assert store.ingest(path).files[0].format == "Ours"
    assert values(store) == [5]


@pytest.mark.parametrize(
    ("axioms", "error", "message"),
    [
        ("<urn:x:Odd> a owl:Class ; rdfs:subClassOf kdd:Register, kdd:Datum .", kddsem.ReasonerError, "urn:x:Odd"),
        ("<urn:x:it> a kdd:Register, kdd:Condition .", kddsem.ReasonerError, "contradict"),
        ("<urn:x:Odd> a .", kddsem.UsageError, "line 3"),
    ],
)
def test_faulty_ontologies_stop_an_ingest_with_the_cause(store, inbox, axioms, error, message):
    teach(store, "ontology", "ours.ttl", PREFIXES + axioms)
    with pytest.raises(error, match=message):
        store.ingest(inbox("a.xml", GOOD))


def test_a_mapping_reaches_no_file(store, inbox, tmp_path):
    outside = tmp_path / "outside.xsl"
    outside.write_text(STYLESHEET.format("", 9))
    path = inbox("a.xml", "<labs/>")
    add_format(store, "labs", STYLESHEET.format("", f"{{count(document('{outside.as_uri()}'))}}"))
    assert "stopped" in store.ingest(path).files[0].reason
    add_format(store, "labs", STYLESHEET.format(f'<xsl:include href="{outside}"/>', 1))
    with pytest.raises(kddsem.UsageError, match="no file in the mapping's folder"):
        store.ingest(path)
