import csv
import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from onboarding.dialects.world import declare, xsd

import kddsem
from kddsem.cli import main
from kddsem.model.errors import KddsemError
from kddsem.model.knowledge import shipped
from kddsem.onboarding import concepts, roles, run
from kddsem.onboarding.samples import read_samples

SHARED = Path(__file__).parents[3] / "shared" / "data"
TABLE = """\
MRN,Drawn,Test,Result,Unit,Status,Comment
204170,{},CREA,0.9,mg/dL,final,
204170,{},Sodium,139,mmol/L,cancelled,
319622,03/04/2025,CREA,1.4,mg/dL,final,her son will ring about this
319622,03/04/2025,Sodium,131,mmol/L,final,
188335,05/04/2025,CREA,<0.2,mg/dL,final,
188335,05/04/2025,Sodium,144,mmol/L,final,
"""


def table(day="13/04/2025"):
    return TABLE.format(day, day)


def test_an_axiom_decides_the_role(inbox, tmp_path):
    top = run.measure(read_samples([inbox("a.csv", table())]))
    [comment] = [node for node in top.fields() if node.label == "Comment"]
    assert roles.decide(top)[comment][0].role == "narrative"
    folder = shutil.copytree(shipped("ontology") / "roles", tmp_path / "roles")
    with (folder / "people.ttl").open("a") as file:
        file.write("[ owl:intersectionOf ( word:note role:BesideValue ) ] rdfs:subClassOf role:Contact .\n")
    assert roles.decide(top, folder)[comment][0].role == "personal"


def test_a_long_table_loads_with_concepts_bounds_and_cancellations(inbox, store, tmp_path):
    found = kddsem.onboard(inbox("a.csv", table()), out=tmp_path / "lab")
    assert (found.patients, found.concepts) == (3, {"CREA": "Creatinine", "Sodium": "Sodium"})
    assert [(each.path, each.role) for each in found.left_out] == [("/table/row/comment", "narrative")]
    drifted = inbox("b.csv", table().replace("Comment", "Remark").replace(",", ";"))
    assert not store.ingest(drifted, domains=tmp_path / "lab").refused
    assert sorted(store.query("SELECT ?v WHERE { ?d a concept:Sodium ; kdd:value ?v }")["v"]) == [131, 144]
    assert list(store.query("SELECT ?v WHERE { ?d a concept:Creatinine ; kdd:limit ?v }")["v"]) == [0.2]
    assert list(store.query("SELECT ?v WHERE { ?d kdd:statedValue ?v }")["v"]) == [139]
    assert store.ingest(inbox("c.csv", "MRN,Drawn,Height,Weight,Waist\n1,2,3,4,5\n6,7,8,9,10\n")).refused


def test_day_and_month_are_not_guessed(inbox, tmp_path):
    arguments = ["onboard", str(inbox("a.csv", table("01/04/2025"))), "--out", str(tmp_path / "lab"), "--json"]
    found = json.loads(CliRunner().invoke(main, arguments).stdout)
    [doubt] = found["doubts"]
    assert doubt["path"] == "/table/row/drawn" and "set `dates`" in doubt["reason"]
    assert "dates: unknown" in (tmp_path / "lab" / "domain.yaml").read_text().splitlines()[doubt["line"] - 1]
    assert found["preview"][0]["time"] == "?01/04/2025"


def test_an_edited_domain_is_not_overwritten(inbox, tmp_path):
    sample, file = inbox("a.csv", table()), tmp_path / "lab" / "domain.yaml"
    assert kddsem.onboard(sample, out=file.parent) == kddsem.onboard(sample, out=file.parent)
    file.write_text(edited := file.read_text() + "# mine\n")
    with pytest.raises(KddsemError, match="may hold your edits"):
        kddsem.onboard(sample, out=file.parent)
    assert file.read_text() == edited


@pytest.mark.parametrize(
    ("label", "unit", "value", "conditions", "objection"),
    [
        ("Serum creatinine", "umol/L", 80, set(), ""),
        ("Creatinine", "", 80, set(), "it has no unit"),
        ("Creatinine", "mL/min", 80, set(), "its unit mL/min does not fit"),
        ("Creatinine", "mg/dL", 80, {"urine"}, "it may be measured in another specimen"),
        ("Temperature", "°C", 98.6, set(), "its values are not possible for it"),
        ("RR", "/min", 14, set(), "its name has other meanings"),
    ],
)
def test_a_concept_needs_decisive_evidence(label, unit, value, conditions, objection):
    assert concepts.judge(concepts.Variable("x", "7", "quantity", label, [(unit, value)], conditions))[1] == objection


@pytest.mark.parametrize(
    ("files", "schema", "says"),
    [
        ({"a.xml": "<a>\n<b></a>"}, None, r"a\.xml: line 2: not well-formed"),
        ({"a.xml": "<a/>", "b.json": '{"a": 1}'}, None, "several formats"),
        ({"a.bin": b"\x01\x02\x03\x04"}, None, "not XML, JSON or a table"),
        ({"a.xml": "<a/>"}, None, "no patient and no value"),
        ({"a.xsd": xsd("")}, None, "is a schema, not a sample"),
        ({"a.json": '{"a": 1}'}, xsd(""), "Leave out --xsd"),
        ({"a.xml": "<a/>"}, "<b/>", "no XML schema"),
        ({"a.xml": "<a/>"}, xsd(declare("b")), "does not declare the samples' root element, a"),
        ({"a.xml": "<a/>"}, xsd('<xs:include schemaLocation="gone.xsd"/>'), "line 1: gone.xsd is not on this machine"),
    ],
)
def test_bad_input_is_explained_and_writes_nothing(inbox, tmp_path, files, schema, says):
    samples = [inbox(name, content) for name, content in files.items()]
    with pytest.raises(KddsemError, match=says):
        kddsem.onboard(samples, out=tmp_path / "out", xsd=schema and inbox("s.xsd", schema))
    assert not (tmp_path / "out").exists()


def test_a_schema_adds_what_no_sample_has_and_is_copied_with_its_includes(inbox, tmp_path):
    values = [declare(f"m{n}x", "decimal", "Pressure (kPa)", optional=True) for n in range(1000)]
    patient = declare("patient", children=[declare("id"), declare("at", "date"), *values])
    inbox("common/patient.xsd", xsd(patient))
    reference = '<xs:element ref="patient" maxOccurs="unbounded"/>'
    schema = inbox(
        "x/main.xsd", xsd('<xs:include schemaLocation="../common/patient.xsd"/>' + declare("e", children=[reference]))
    )
    sample = inbox("a.xml", "<e><patient><id>A4471</id><at>2025-01-02</at><m0x>1.5</m0x></patient></e>")
    kddsem.onboard(sample, xsd=schema, out=tmp_path / "wide")
    assert (tmp_path / "wide" / "domain.yaml").read_text().count("unit: kPa") == 1000
    assert sorted(path.name for path in (tmp_path / "wide").glob("*.xsd")) == ["schema-1-patient.xsd", "schema.xsd"]


@pytest.mark.skipif(not (SHARED / "exports").is_dir(), reason="needs the shared exports")
@pytest.mark.parametrize("name", ["adt-gekid", "obds", "naaccr", "kmehr"])
def test_real_exports_give_their_patients_and_dated_facts(name, store, tmp_path):
    exports = SHARED / "exports"
    with (exports / "facts.tsv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE) if row["format"] == name]
    expected = {
        (ids[0], "".join(born.split(".")[::-1]).replace("-", ""), "female" if sex in ("W", "2", "female") else "male")
        for row in rows
        for ids, born, sex in zip(
            *(json.loads(row[key]) for key in ("patient_ids", "birth_dates", "sexes")), strict=True
        )
    }
    kddsem.onboard(exports / name / "samples", xsd=exports / rows[0]["xsd"], out=tmp_path / name)
    assert not store.ingest(exports / name / "samples", domains=tmp_path / name).refused
    people = store.query("SELECT ?i (STR(?b) AS ?d) ?s WHERE { ?r kdd:identifier ?i ; kdd:birthDate ?b ; kdd:sex ?s }")
    assert {(i, born.replace("-", ""), sex) for i, born, sex in people.values} == expected
    dated = store.query("SELECT DISTINCT ?r WHERE { ?d a kdd:Datum ; kdd:register ?r ; kdd:time ?t }")
    assert len(dated) == len(expected)


def test_results_reach_their_visit_and_patient_through_other_files(inbox, store, tmp_path):
    people = "id,mrn,dob\n1,H204170,1958-04-23\n2,H319622,1946-11-09\n3,H188335,1971-07-30\n"
    visits = "visit_id,patient_id,visit_date\n501,1,2025-03-03\n502,1,2025-03-24\n503,2,2025-03-14\n504,3,2025-03-19\n"
    results = "visit_id,test,result,unit\n" + "".join(
        f"{501 + n},Sodium,{136 + n},mmol/L\n{501 + n},CREA,1.{n},mg/dL\n" for n in range(4)
    )
    for name, text in (("people", people), ("visits", visits), ("results", results)):
        inbox(f"{name}.csv", text)
    kddsem.onboard(inbox.folder, out=tmp_path / "lab")
    assert not store.ingest(inbox.folder, domains=tmp_path / "lab").refused
    found = store.query("""SELECT ?id (STR(?date) AS ?day) WHERE { FILTER (STRSTARTS(?id, "H"))
        ?d a concept:Sodium ; kdd:value 138e0 ; kdd:register/kdd:identifier ?id ; kdd:measurement/kdd:date ?date }""")
    assert found.values.tolist() == [["H319622", "2025-03-14"]]
