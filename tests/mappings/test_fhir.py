"""The FHIR mapping, on a few resources for each kind of fault and on the public exports."""

import json
from collections import Counter
from decimal import Decimal

import kit
import pytest
from mappings.mapped import EXPORTS, Result, exports, needs_exports, numbers

UUID = "0c9d5a3e-51f2-4a0b-9c57-7d1e2f3a4b5c"
KG = {"value": 70.5, "unit": "kilos", "system": "http://unitsofmeasure.org", "code": "kg"}


def concept(code, system="http://loinc.org"):
    return {"coding": [{"system": system, "code": code}]}


def ref(reference):
    return {"reference": reference}


def resource(kind, **given):
    whole = {"resourceType": kind, "id": "r1", "subject": ref("Patient/p1"), "code": concept("1-8"), **given}
    return {name: value for name, value in whole.items() if value is not None}


def observation(**given):
    value = {} if any(name.startswith(("value", "component")) for name in given) else {"valueQuantity": KG}
    return resource("Observation", **{"status": "final", "effectiveDateTime": "2024-03-01", **value, **given})


def patient(**given):
    return {"resourceType": "Patient", "id": "p1", **given}


def bundle(*entries):
    """A bundle of resources, each of which may be given as (fullUrl, resource)."""
    listed = [{"fullUrl": e[0], "resource": e[1]} if isinstance(e, tuple) else {"resource": e} for e in entries]
    return {"resourceType": "Bundle", "type": "collection", "entry": listed}


@pytest.fixture
def run(tmp_path):
    def run(*resources):
        path = tmp_path / "export.json"
        path.write_text("\n".join(map(json.dumps, resources)), encoding="utf-8")
        return Result("fhir", path)

    return run


def test_patient(run):
    out = run(
        patient(
            identifier=[{"system": "urn:oid:1.2.3", "value": "A1"}],
            name=[{"family": "Okafor", "given": ["Ines", "Ada"], "prefix": ["Dr."]}],
            address=[{"line": ["12 Larch Road"], "city": "Leeds"}],
            gender="female",
            birthDate="1970",
            deceasedDateTime="2023-04-05",
        )
    )
    assert out.one("register")("sex", "birthDate", "deathDate") == ("female", "1970", "2023-04-05")
    assert out.one("register")["keys"].split(" ") == ["Patient/p1"]
    assert out.one("identifier")("issuer", "value") == ("urn:oid:1.2.3", "A1")
    assert (out.one("name").element.text, out.one("address").element.text) == (
        "Ines Ada Okafor",
        "12 Larch Road, Leeds",
    )
    assert out.fates("/family/@value") == out.fates("/city/@value") == {"withheld"}


def test_an_unknown_gender_is_rejected(run):
    out = run(patient(gender="x"))
    assert (out.one("register")["sex"], out.fates("/gender/@value")) == ("", {"rejected"})


@pytest.mark.parametrize(
    ("value", "kind", "expected"),
    [
        ({"valueQuantity": KG}, "quantity", {"value": "70.5", "unit": "kg"}),
        ({"valueQuantity": {**KG, "system": "http://snomed.info/sct"}}, "quantity", {"unit": "kilos"}),
        ({"valueQuantity": {**KG, "comparator": "<"}}, "quantity", {"value": "70.5", "comparator": "<"}),
        ({"valueQuantity": {**KG, "comparator": "ad"}}, "quantity", {"value": "", "absentReason": "error"}),
        ({"valueQuantity": {"unit": "kg"}}, "quantity", {"value": "", "absentReason": "unknown"}),
        ({"valueInteger": 3}, "quantity", {"value": "3"}),
        ({"valueRange": {"high": KG}}, "quantity", {"value": "70.5", "comparator": "<="}),
        ({"valueRange": {"low": {"value": 2}, "high": KG}}, "text", {"text": "2 to 70.5 kg"}),
        ({"valueRatio": {"numerator": {"value": 1}, "denominator": {"value": 128}}}, "text", {"text": "1:128"}),
        ({"valueString": ">60 mL/min"}, "quantity", {"value": ">60", "unit": "mL/min"}),
        ({"valueString": "≤ 5"}, "quantity", {"value": "<=5"}),
        ({"valueString": "≥5 mg/dL"}, "quantity", {"value": ">=5", "unit": "mg/dL"}),
        ({"valueString": "clear"}, "text", {"text": "clear"}),
        ({"valueDateTime": "2024-01-02"}, "text", {"text": "2024-01-02"}),
        ({"valueString": None, "dataAbsentReason": concept("error")}, "category", {"absentReason": "error"}),
        (
            {"valueString": None, "dataAbsentReason": concept("masked"), "category": [concept("vital-signs")]},
            "quantity",
            {"absentReason": "masked", "value": ""},
        ),
        (
            {"valueCodeableConcept": concept("UNK", "http://terminology.hl7.org/CodeSystem/v3-NullFlavor")},
            "category",
            {"absentReason": "UNK"},
        ),
    ],
)
def test_values(run, value, kind, expected):
    (node,) = run(observation(**value)).all("quantity", "text", "category")
    assert (node.kind, node.code, {name: node[name] for name in expected}) == (kind, "1-8", expected)
    assert not node.answers


def test_every_coding_and_answer(run):
    both = {"coding": [{"system": "a", "code": "1"}, {"system": "b", "code": "2"}], "text": "Both"}
    node = run(observation(code=both, valueCodeableConcept=both)).one("category")
    assert (node.codes, node.label, node.answers) == (["1", "2"], "Both", ["1", "2"])
    assert run(observation(valueBoolean=False)).one("category").answers == ["false"]


@pytest.mark.parametrize(
    ("ranges", "expected"),
    [
        ([{"low": {"value": 3}, "high": {"value": 9, "unit": "g"}}], ("3", "9", "g")),
        ([{"text": "3.5 - 5.1"}], ("3.5", "5.1", "")),
        ([{"low": KG}, {"low": {"value": 3}}], ("", "", "")),
        ([{"low": KG, "type": concept("treatment")}, {"low": {"value": 3}}], ("3", "", "")),
    ],
)
def test_reference_ranges(run, ranges, expected):
    assert run(observation(referenceRange=ranges)).one("quantity")("low", "high", "rangeUnit") == expected


def test_components_carry_their_observation(run):
    parts = [{"code": concept("8480-6"), "valueQuantity": KG}, {"code": concept("8462-4")}]
    number = [{"value": "no system"}, {"system": "urn:lab", "value": "L7"}]
    out = run(observation(component=parts, valueQuantity=KG, identifier=number, bodySite=concept("368208006")))
    assert [each.code for each in out.all("quantity")] == ["1-8", "8480-6", "8462-4"]
    stated = {each("id", "issuer", "status", "time", "register") for each in out.all("quantity")}
    assert stated == {("L7", "urn:lab", "final", "2024-03-01", "Patient/p1")}
    assert out.one("measurement").parent.code == "368208006"


def test_sampled_data(run):
    sampled = {"origin": {"value": 2, "unit": "mV"}, "period": 4, "factor": 0.5, "dimensions": 2, "data": "1 2 E 4"}
    out = run(observation(valueSampledData=sampled))
    assert out.one("timeSeries")("rate", "baseline", "scale", "channels", "unit") == ("250", "2", "0.5", "2", "mV")
    assert out.one("samples").element.text == "1 2 E 4"
    assert run(observation(valueSampledData={**sampled, "period": 0})).rejected == [
        "the period is not a positive number"
    ]


def test_what_orders_corrections(run):
    meta = {"versionId": "3", "lastUpdated": "2024-05-01T00:00:00Z"}
    out = run(observation(meta=meta), observation(meta=meta, issued="2024-04-01T00:00:00Z"))
    assert [each("id", "issuer", "version", "issued") for each in out.all("quantity")] == [
        ("Observation/r1", "", "3", "2024-05-01T00:00:00Z"),
        ("Observation/r1", "", "3", "2024-04-01T00:00:00Z"),
    ]


def test_the_time_of_saving_orders_corrections_with_one_issue_time(store, inbox):
    for value, day in ((71, "05"), (70, "01")):
        saved = {"issued": "2024-03-01T09:00:00Z", "meta": {"lastUpdated": f"2024-03-{day}T09:00:00Z"}}
        inbox(f"{value}.json", kit.bundle(kit.patient(), kit.observation(value, id="r1", **saved)))
    store.ingest(inbox.folder)
    assert kit.values(store) == [71]


@pytest.mark.parametrize("status", ["final", "corrected"])
def test_serial_readings_under_one_order_number_are_all_kept(store, inbox, status):
    order = [{"system": "urn:lab", "value": "L7"}]
    later = kit.observation(71, time="2024-03-01T12:00:00Z", id="r2", identifier=order, status=status)
    store.ingest(inbox("a.json", kit.bundle(kit.patient(), kit.observation(70, id="r1", identifier=order), later)))
    assert kit.values(store) == [70, 71]


def test_an_addendum_supersedes_a_conclusion(store, inbox):
    for status, code in (("final", "1"), ("appended", "2")):
        said = {"conclusion": status, "conclusionCode": [concept(code, "http://snomed.info/sct")]}
        report = resource("DiagnosticReport", status=status, effectiveDateTime="2024-03-01", **said)
        inbox(f"{code}.json", kit.bundle(kit.patient(), report))
    store.ingest(inbox.folder)
    assert kit.rows(store, "SELECT ?text { ?d a kdd:Text ; kdd:text ?text }") == [("appended",)]
    assert kit.rows(store, "SELECT ?answer { ?d a kdd:Category ; kdd:answer ?answer }") == [("sct:2",)]


@pytest.mark.parametrize(
    ("written", "key"),
    [
        ("Patient/p1", "http://a.example/Patient/p1"),
        ("Patient/p1/_history/2", "http://a.example/Patient/p1"),
        ("http://b.example/Patient/p1", "http://b.example/Patient/p1"),
        ("http://c.example/Patient/p1", "http://c.example/Patient/p1"),
        ("Patient/p2", "http://a.example/Patient/p2"),
        ("http://c.example/Patient/p9", "http://c.example/Patient/p9"),
        ("https://a.example/Patient/p9", "Patient/p9"),
        ("Patient/p9", "Patient/p9"),
        (f"urn:uuid:{UUID}", f"urn:uuid:{UUID}"),
        ("Group/herd", "Group/herd"),
    ],
)
def test_references_between_servers(run, written, key):
    entries = [
        ("http://a.example/Patient/p1", patient()),
        ("http://b.example/Patient/p1", patient()),
        ("http://b.example/Patient/p2", patient(id="p2")),
        ("http://a.example/Observation/r1", observation(subject=ref(written))),
    ]
    assert run(bundle(*entries)).one("quantity")["register"] == key


def test_both_forms_of_a_uuid_are_keys(run):
    out = run(patient(id=UUID), bundle((f"urn:uuid:{UUID}", {"resourceType": "Patient"})))
    assert [set(each["keys"].split(" ")) for each in out.all("register")] == [
        {f"Patient/{UUID}", f"urn:uuid:{UUID}"}
    ] * 2


@pytest.mark.parametrize(
    "subject",
    [{"identifier": {"system": "urn:oid:1.2", "value": "A1"}}, ref("Patient?identifier=urn:oid:1.2%7CA1")],
)
def test_a_subject_given_by_identifier(run, subject):
    out = run(observation(subject=subject))
    assert (out.one("quantity").parent.kind, out.one("quantity")["register"]) == ("register", "")
    assert out.one("identifier")("issuer", "value") == ("urn:oid:1.2", "A1")


def test_a_resource_with_no_patient_is_kept(run):
    node = run(observation(subject=None)).one("quantity")
    assert (node.parent.kind, node["register"]) == ("records", "")


def test_a_report_and_its_results_complete_each_other(run):
    bare = observation(subject=None, effectiveDateTime=None)
    dated = resource("DiagnosticReport", effectiveDateTime="2024-02-02", result=[ref("Observation/r1")])
    out = run(bundle(bare, dated))
    assert out.one("quantity")("register", "time") == ("Patient/p1", "2024-02-02")
    assert out.one("measurement")["members"].split() == out.one("quantity")["keys"].split(" ")
    undated = resource("DiagnosticReport", result=[ref("Observation/r1")])
    assert run(bundle(observation(), undated)).one("measurement")["time"] == "2024-03-01"


def test_contained_resources_belong_to_their_container(run):
    def report(number):
        contained = [patient(), observation(subject=None)]
        return resource("DiagnosticReport", id=number, contained=contained, subject=ref("#p1"), result=[ref("#r1")])

    out = run(report("a"), report("b"))
    people, results = ([each["keys"] for each in out.all(kind)] for kind in ("register", "quantity"))
    assert [each["register"] for each in out.all("quantity")] == people
    assert [each["members"] for each in out.all("measurement")] == results
    assert len({*people, *results}) == 4


def test_visits(run):
    number = {"system": "urn:visits", "value": "V 1"}
    visit = resource(
        "Encounter", identifier=[number], type=[concept("185349003")], period={"start": "2024", "end": "2025"}
    )
    links = [
        {"encounter": ref("Encounter/r1")},
        {"context": ref("Encounter/r1")},
        {"encounter": {"identifier": number}},
    ]
    out = run(visit, *(observation(**link) for link in links))
    assert (out.one("measurement").code, *out.one("measurement")("time", "endTime")) == ("185349003", "2024", "2025")
    assert {each["parents"] for each in out.all("quantity")} == set(out.one("measurement")["keys"].split(" "))


def test_specimens(run):
    specimen = resource("Specimen", id="s1", accessionIdentifier={"value": "S7"})
    out = run(bundle(specimen, observation(specimen=ref("Specimen/s1")), observation(specimen=ref("Specimen/s2"))))
    assert [each["specimen"] for each in out.all("quantity")] == ["S7", "s2"]


def test_the_resource_id_of_a_lone_specimen_is_not_its_number(run):
    later = observation(specimen=ref("Specimen/s2"), effectiveDateTime="2024-03-02")
    assert [each["specimen"] for each in run(observation(specimen=ref("Specimen/s1")), later).all("quantity")] == [
        "",
        "",
    ]


NOT_DONE = [{"url": "http://hl7.org/fhir/us/qicore/StructureDefinition/qicore-notDone", "valueBoolean": True}]


@pytest.mark.parametrize(
    ("given", "kind", "reason"),
    [
        (observation(status="preliminary"), "quantity", ""),
        (observation(status="entered-in-error"), "quantity", "in error"),
        (observation(status="cancelled"), "quantity", "cancelled"),
        (observation(focus=[ref("RelatedPerson/mother")]), "quantity", "relative"),
        (observation(focus=[ref("Device/pump")]), "quantity", ""),
        (resource("DiagnosticReport", status="entered-in-error", contained=[observation()]), "quantity", "in error"),
        (resource("Condition", verificationStatus=concept("refuted")), "diagnosis", "ruled out"),
        (resource("Condition", verificationStatus="entered-in-error"), "diagnosis", "in error"),
        (resource("Condition", verificationStatus="refuted", onsetAge={"value": 5}), "quantity", "ruled out"),
        (resource("AllergyIntolerance", code=concept("716186003")), "allergy", "ruled out"),
        (resource("AllergyIntolerance", code={"text": "NKDA"}), "allergy", "ruled out"),
        (resource("FamilyMemberHistory", condition=[{"code": concept("1")}]), "diagnosis", "relative"),
        (resource("MedicationRequest", status="stopped", intent="order"), "medication", ""),
        (resource("MedicationRequest", status="active", intent="proposal"), "medication", "planned"),
        (resource("MedicationRequest", status="active", intent="plan", reportedBoolean=True), "medication", ""),
        (resource("MedicationRequest", status="draft", intent="order"), "medication", "planned"),
        (resource("MedicationRequest", intent="order", doNotPerform=True), "medication", "cancelled"),
        (resource("MedicationStatement", status="active", taken="n"), "medication", "ruled out"),
        (resource("Immunization", status="completed", notGiven=True), "immunization", "cancelled"),
        (resource("Immunization", status="completed", notGiven=False), "immunization", ""),
        (resource("Procedure", status="not-done"), "procedure", "cancelled"),
        (resource("Procedure", status="completed", modifierExtension=NOT_DONE), "procedure", "cancelled"),
        (resource("ServiceRequest", status="active", intent="order"), "procedure", "planned"),
        (resource("Encounter", status="planned"), "measurement", "planned"),
        (resource("Goal", target=[{"measure": concept("29463-7"), "detailQuantity": KG}]), "quantity", "goal"),
    ],
)
def test_non_facts(run, given, kind, reason):
    assert run(given).one(kind)["nonFact"] == reason


def test_an_unknown_modifier_extension_rejects_its_resource_alone(run):
    out = run(observation(modifierExtension=[{"url": "urn:odd", "valueBoolean": True}]), observation(id="r2"))
    assert out.one("quantity")["id"] == "Observation/r2"
    assert len(out.rejected) == 1 and "urn:odd" in out.rejected[0]
    assert out.fates("/valueQuantity/value/@value") == {"mapped", "rejected"}


@pytest.mark.parametrize(
    ("given", "time"),
    [({"onsetDateTime": "2013"}, "2013"), ({}, "2020-05-06"), ({"onsetString": "as a child"}, "")],
)
def test_onset(run, given, time):
    problem = resource("Condition", recordedDate="2020-05-06", clinicalStatus=concept("resolved"), **given)
    assert run(problem).one("diagnosis")("time", "status") == (time, "resolved")


def test_a_drug_that_is_contained_or_in_another_file(run):
    drug = resource("Medication", id="m1", code=concept("197361"), subject=None)
    held = run(resource("MedicationRequest", contained=[drug], medicationReference=ref("#m1")))
    assert held.one("medication").codes == ["197361"]
    apart = run(resource("MedicationRequest", medicationReference=ref("Medication/m1")))
    definition = run(drug).one("definition")
    assert ([apart.one("medication")["codeKey"]], definition.code) == (definition["keys"].split(" "), "197361")


def test_a_tapering_course_has_no_one_dose(run):
    def dose(*values):
        steps = [{"doseAndRate": [{"doseQuantity": {"value": value, "unit": "mg"}}]} for value in values]
        return run(resource("MedicationRequest", dosageInstruction=steps)).one("medication")("dose", "doseUnit")

    assert (dose(5), dose(5, 5), dose(10, 5)) == (("5", "mg"), ("5", "mg"), ("", ""))


def test_no_name_address_or_phone_number_reaches_a_label_or_text(run):
    subject = {"reference": "Patient/p1", "display": "Ines Okafor"}
    note = observation(
        subject=subject, valueString="Told Ines Okafor, (555) 010-2030", performer=[{"display": "Dr Wu"}]
    )
    address = observation(code=concept("56799-0"), valueString="4 Elm Lane")
    out = run(bundle(patient(name=[{"family": "Okafor", "given": ["Ines"]}]), note, address))
    assert not [word for word in ("Ines", "Okafor", "Wu", "Elm", "2030") if word in out.words()]
    assert "Told" in out.words()
    assert out.fates("/subject/display/@value") == {"withheld"}


@pytest.mark.parametrize(
    "value", [{"valueQuantity": {"value": 0, "unit": "kg"}}, {"valueInteger": 0}, {"valueString": "0"}]
)
def test_a_filler_beside_an_absent_reason_is_rejected(run, value):
    out = run(observation(dataAbsentReason=concept("not-performed"), **value))
    assert out.one("quantity")("value", "absentReason") == ("", "not-performed")
    assert len(out.rejected) == 1 and "filler" in out.rejected[0]


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("No active bleeding, gastric ulcer", ""),
        ("No active problems", "ruled out"),
        ("No Known Health Concerns on July 22, 2015", "ruled out"),
        ("No known drug allergies, reviewed", "ruled out"),
    ],
)
def test_none_known_in_words(run, words, reason):
    assert run(resource("Condition", code={"text": words})).one("diagnosis")["nonFact"] == reason


def test_null_is_absent(run):
    nulls = dict.fromkeys(("valueQuantity", "component", "modifierExtension", "_status")) | {"hasMember": [None]}
    out = run(observation(valueString="Negative") | nulls)
    assert (out.one("text")["text"], out.all("measurement"), out.rejected) == ("Negative", [], [])


PEOPLE = [
    patient(name=[{"family": "White", "given": ["Frank", "Émile"]}], address=[{"line": ["12 Larch Road"]}]),
    patient(id="p2", name=[{"text": "Ines Okafor"}]),
    {"resourceType": "Practitioner", "name": [{"family": "O'Dea-Wu", "given": ["Li"]}, {"text": "Dr Ada Roy, MD"}]},
]


@pytest.mark.parametrize(
    "personal",
    [
        *("Frank White", "WHITE, FRANK ÉMILE", "frank e. white", "Mr. White", "OKAFOR, INES", "Ms Okafor"),
        *("Li O'Dea-Wu", "Dr O'DEA-WU", "Ada Roy", "12 LARCH ROAD", "a.b@example.org"),
        *("555.010.2030", "555-010-2030", "+44 20 7946 0958", "+1 (555) 010 2030"),
    ],
)
def test_only_what_is_personal_leaves_a_text(run, personal):
    out = run(bundle(*PEOPLE, observation(valueString=f"Saw {personal}. White blood cells low. Tel: 5550102030")))
    assert out.one("text")["text"] == "Saw [withheld]. White blood cells low. Tel: [withheld]"


@pytest.mark.parametrize(
    "text",
    [
        "Frank blood; MS white matter lesions; MR WHITE MATTER",
        "Oedema +2 2024-03-01, by phone 2024-03-02 and by phone 03.03.2024",
        "Glucose 120 130 1400, change +1 10 20 30 40 50, code 1.2.840.113.6190.2",
    ],
)
def test_clinical_text_stays_whole(run, text):
    assert run(bundle(*PEOPLE, observation(valueString=text))).one("text")["text"] == text


def test_the_words_of_a_concept_lose_names_and_addresses(run):
    goal = resource("Goal", description={"text": "Frank White will walk"})
    visit = resource("Encounter", type=[{"text": "Visit of Frank White"}])
    address = observation(code=concept("56799-0"), valueCodeableConcept={"text": "4 Elm Lane"})
    out = run(bundle(*PEOPLE, goal, visit, address))
    assert [each("label", "absentReason") for each in out.all("category")] == [
        ("[withheld] will walk", ""),
        ("", "masked"),
    ]
    assert (out.one("measurement").label, out.all("answer")) == ("Visit of [withheld]", [])


@needs_exports
def test_every_number_and_sample_of_the_public_exports_comes_out():
    rows = exports("fhir")
    assert rows
    for row in rows:
        out = Result("fhir", EXPORTS / row["path"])
        found = numbers(out.all("quantity"))
        assert found.total() == int(row["numeric_count"]), row["path"]
        assert float(sum(found.elements())) == pytest.approx(float(row["numeric_sum"] or 0)), row["path"]
        samples = [Decimal(word) for each in out.all("samples") for word in each.element.text.split()]
        assert (len(samples), sum(samples)) == (int(row["waveform_samples"] or 0), Decimal(row["waveform_sum"] or 0))


@needs_exports
def test_one_patient_has_the_same_facts_in_both_formats():
    def facts(mapping, path):
        nodes = Result(mapping, path).all("diagnosis", "medication", "procedure", "immunization", "allergy")
        return Counter((each.kind, each.code, "".join(filter(str.isdigit, each["time"]))[:14]) for each in nodes)

    folder = EXPORTS / "synthea-same-patients"
    documents = sorted((folder / "ccda").glob("*.xml"))
    assert documents
    for document in documents:
        assert facts("ccda", document).keys() == facts("fhir", folder / "fhir-stu3" / f"{document.stem}.json").keys()
