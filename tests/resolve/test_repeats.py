import pytest
from kit import CREATININE, WEIGHT, bundle, ndjson, observation, patient, quantity, records, register, rows, tag, values

DAY = "2024-03-01"


def translated(code, other):
    return quantity(70, code).replace("></", f'><coding system="loinc" code="{other}"/></')


def sided(side):
    return tag("condition", quantity(70), system="body", code=side)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ([quantity("70")], [quantity("70.44")], [70.44]),
        ([quantity("70.4")], [quantity("70.5")], [70.4, 70.5]),
        ([quantity("70.0001")], [quantity("70.0049")], [70.0001]),
        ([quantity("70.31")], [quantity("155", unit="lbs")], [70.31]),
        ([quantity(70)], [quantity(70, unit="lbs")], [70, 70]),
        ([quantity(70)], [quantity(70, time="20240301050000-0500")], [70]),
        ([quantity(70)], [quantity(70, time=DAY)], [70]),
        ([quantity(70)], [quantity(70, time="2024-03-01T10:00:01Z")], [70, 70]),
        ([quantity(70)], [quantity(70, time="2024-03-01T10:05Z")], [70, 70]),
        ([quantity(70), quantity(70)], [], [70, 70]),
        ([quantity(70, list="vitals"), quantity(70, list="results")], [], [70]),
        ([quantity(70), quantity(70)], [quantity(70)] * 3, [70, 70, 70]),
        ([quantity("70.41"), quantity("70.44")], [quantity("70.4")] * 2, [70.41, 70.44]),
        ([quantity(70, specimen="s1")], [quantity(70, specimen="s2")], [70, 70]),
        ([quantity(70, specimen="s1"), quantity(70, specimen="s2")], [quantity(70)] * 2, [70, 70]),
        ([quantity(70)], [quantity(70, code="3141-9")], [70, 70]),
        ([quantity(70)], [translated("3141-9", WEIGHT)], [70]),
        ([translated("3141-9", "local")], [translated(WEIGHT, "local")], [70, 70]),
        ([quantity(70)], [quantity(70, time="2024-03-01T10:00Z")], [70]),
        ([sided("left")], [sided("right")], [70, 70]),
        ([sided("left")], [sided("left")], [70]),
        ([quantity(70)], [quantity(70, nonFact="goal")], [70]),
    ],
)
def test_what_counts_once(store, inbox, first, second, expected):
    store.ingest([inbox("a.xml", records(register(*first))), inbox("b.xml", records(register(*second)))])
    assert values(store) == expected


def test_a_repeat_keeps_its_iri_all_origins_and_what_only_one_source_says(store, inbox):
    store.ingest(inbox("a.xml", records(register(tag("measurement", quantity("70", low=60), code="visit", time=DAY)))))
    before = rows(store, "SELECT ?d { ?d a kdd:Quantity }")
    store.ingest(inbox("b.xml", records(register(tag("measurement", quantity("70.2"), code="panel", time=DAY)))))
    assert rows(store, "SELECT ?d { ?d a kdd:Quantity }") == before
    assert values(store, "SELECT ?low { ?d kdd:value 70.2e0 ; kdd:low ?low }") == [60]
    assert len(rows(store, "SELECT ?f { ?d a kdd:Quantity ; kdd:origin/kdd:file ?f }")) == 2
    assert len(rows(store, "SELECT ?m { ?m a kdd:Measurement ; kdd:hasDatum ?d }")) == 2


def test_a_resource_that_one_file_states_twice_counts_once(store, inbox):
    twice = observation(70, id="o1")
    store.ingest(inbox("a.ndjson", ndjson(patient(), twice, twice, observation(70, id="o2"))))
    assert values(store) == [70, 70]


def test_answers_must_agree(store, inbox):
    for name, answer in [("a", "never"), ("b", "never"), ("c", "daily")]:
        smoking = tag("category", tag("answer", system="x", code=answer), code="smoking", time=DAY)
        inbox(f"{name}.xml", records(register(smoking)))
    assert store.ingest(inbox.folder).facts == 2


def test_a_datum_links_to_everything_above_it_and_the_tree_only_to_its_children(store, inbox):
    panel = tag("measurement", tag("condition", quantity(70, time=None), code="fasting"), code="panel")
    store.ingest(inbox("a.xml", records(register(tag("measurement", panel, code="visit", time=DAY)))))
    above = rows(store, "SELECT ?c { ?d kdd:date ?day ; (kdd:measurement|kdd:condition)/kdd:code ?c }")
    assert [code.rpartition(":")[2] for (code,) in above] == ["fasting", "panel", "visit"]
    assert store.query(
        "ASK { ?r a kdd:Register ; kdd:hasMeasurement/kdd:hasMeasurement/kdd:hasCondition/kdd:hasDatum ?d }"
    )
    assert not store.query("ASK { ?m a kdd:Measurement ; kdd:hasDatum ?d }")


def test_a_prescription_takes_its_code_from_another_file(store, inbox):
    request = {
        "resourceType": "MedicationRequest",
        "status": "active",
        "intent": "order",
        "subject": {"reference": "Patient/p1"},
        "medicationReference": {"reference": "Medication/m1"},
    }
    coding = {"system": "http://www.nlm.nih.gov/research/umls/rxnorm", "code": "197361"}
    store.ingest(inbox("a.json", bundle(patient(), request)))
    drugs = inbox("b.ndjson", ndjson({"resourceType": "Medication", "id": "m1", "code": {"coding": [coding]}}))
    store.ingest(drugs)
    assert store.query("ASK { ?d a kdd:Medication ; kdd:code rxnorm:197361 }")
    store.remove(drugs)
    assert not store.query("ASK { ?d a kdd:Medication ; kdd:code ?any }")


def test_values_bounds_and_ranges_are_in_the_concepts_unit(store, inbox):
    def creatinine(value, day, **more):
        return quantity(value, CREATININE, "umol/L", f"2024-03-0{day}", **more)

    nodes = [creatinine("88.4", 1, high="176.8"), creatinine("<44.2", 2), creatinine("clotted", 3)]
    store.ingest(inbox("a.xml", records(register(*nodes))))
    found = store.query(
        "SELECT ?v ?high ?unit { ?d a concept:Creatinine ; kdd:value ?v ; kdd:high ?high ; kdd:unit ?unit }"
    )
    assert found.iloc[0].tolist() == [pytest.approx(1, rel=1e-3), pytest.approx(2, rel=1e-3), "mg/dL"]
    assert values(store, "SELECT ?l { ?d kdd:comparator '<' ; kdd:limit ?l }") == [pytest.approx(0.5, rel=1e-3)]
    assert values(store) == [88.4]
    assert rows(store, "SELECT ?t { ?d a kdd:Text ; kdd:text ?t }") == [("clotted umol/L",)]


def test_the_code_with_a_concept_stands_for_all_codings(store, inbox):
    node = tag("quantity", tag("coding", system="http://loinc.org", code=CREATININE), system="lab", code="CR", value=1)
    store.ingest(inbox("a.xml", records(register(node))))
    assert rows(store, "SELECT ?c { ?d a concept:Creatinine ; kdd:code ?c }") == [("loinc:2160-0",)]
    assert len(rows(store, "SELECT ?c { ?d kdd:coding ?c }")) == 2


def test_an_undated_result_takes_the_time_of_a_short_visit_in_another_file(store, inbox):
    visits = [tag("measurement", keys="v1", time=DAY), tag("measurement", keys="v2", time=DAY, endTime="2024-03-20")]
    inbox("visits.xml", records(register(*visits)))
    results = [quantity(70, time=None, parents="v1"), quantity(80, time=None, parents="v2")]
    inbox("results.xml", records(register(*results, tag("diagnosis", code="old", parents="v1"))))
    store.ingest(inbox.folder)
    assert rows(store, "SELECT ?v ?day { ?d a kdd:Datum ; kdd:date ?day OPTIONAL { ?d kdd:value ?v } }") == [
        ("70", DAY)
    ]
