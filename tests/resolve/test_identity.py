import pytest
from kit import bundle, ndjson, observation, patient, quantity, records, register, rows, rules, tag, values

UUID = "0b9a4f1e-77c2-4d0a-9c53-2f6e8d1b3a45"
SSN = "2.16.840.1.113883.4.1"
REGISTERS = "SELECT ?r { ?r a kdd:Register }"


@pytest.mark.parametrize(
    ("first", "second", "people", "clash"),
    [
        ({}, {}, 1, False),
        ({}, {"issuer": "urn:oid:1.2.3"}, 1, False),
        ({"issuer": "2.16.840.1.113883.4.1"}, {"issuer": "http://hl7.org/fhir/sid/us-ssn"}, 1, False),
        ({}, {"issuer": "1.2.4"}, 2, False),
        ({"issuer": None}, {"issuer": None}, 2, False),
        ({"mrn": UUID}, {"mrn": "urn:uuid:" + UUID.upper(), "issuer": None}, 1, False),
        ({"mrn": "000-00-0000"}, {"mrn": "000-00-0000"}, 2, False),
        ({"mrn": "XXX-XX-1234"}, {"mrn": "XXX-XX-1234"}, 2, False),
        ({"mrn": "***-**-1234"}, {"mrn": "***-**-1234"}, 2, False),
        ({"mrn": "-1"}, {"mrn": "-1"}, 2, False),
        ({"mrn": "523-11-9876", "issuer": SSN}, {"mrn": "523119876", "issuer": SSN}, 1, False),
        ({"mrn": "5-23"}, {"mrn": "52-3"}, 2, False),
        ({"mrn": "unk"}, {"mrn": "unk"}, 2, False),
        ({"mrn": None, "keys": "Patient/1"}, {"mrn": None, "keys": "Patient/1"}, 2, False),
        ({"birthDate": "1950"}, {"birthDate": "19500102"}, 1, False),
        ({"birthDate": "1950-01-02"}, {"birthDate": "1950-01-03"}, 2, True),
        ({"sex": "male"}, {"sex": "unknown"}, 1, False),
        ({"sex": "male"}, {"sex": "female"}, 2, True),
        ({"name": "Zoë Ash"}, {"name": "ZOE Birch"}, 1, False),
        ({"name": "Zoe J Ash"}, {"name": "Ida J Birch"}, 2, True),
    ],
)
def test_who_is_one_person(store, inbox, first, second, people, clash):
    inbox("a.xml", records(register(quantity(70), **first)))
    inbox("b.xml", records(register(quantity(80), **second)))
    report = store.ingest(inbox.folder)
    assert (report.patients, report.facts) == (people, 2)
    assert ("IdentityClash" in rules(store)) == clash


def test_a_record_without_a_birth_date_does_not_bridge_two_people(store, inbox):
    inbox("a.xml", records(register(birthDate="1950")))
    inbox("b.xml", records(register(tag("identifier", value="B1", issuer="9.9"))))
    inbox("c.xml", records(register(mrn="B1", issuer="9.9", birthDate="1990")))
    assert store.ingest(inbox.folder).patients == 2
    assert rows(store, "SELECT ?b { ?r kdd:birthDate ?b }") == [("1950",), ("1990",)]


def test_a_merged_register_keeps_its_old_iris_and_parts_again(store, inbox):
    store.ingest([inbox("a.xml", records(register())), inbox("b.xml", records(register(mrn="B1")))])
    before = rows(store, REGISTERS)
    bridge = inbox("c.xml", records(register(tag("identifier", value="B1", issuer="1.2.3"))))
    store.ingest(bridge)
    ((merged, alias),) = rows(store, "SELECT ?r ?old { ?r kdd:alias ?old }")
    assert sorted([(merged,), (alias,)]) == before
    assert store.explain(alias).iri == merged
    store.remove(bridge)
    assert rows(store, REGISTERS) == before


def test_iris_depend_on_the_key_of_the_store(store, inbox, tmp_path):
    other = type(store)(tmp_path / "other")
    for each in (store, other):
        each.ingest(inbox("a.xml", records(register())))
    assert rows(store, REGISTERS) != rows(other, REGISTERS)


def test_next_weeks_file_corrects_a_birth_date(store, inbox):
    store.ingest(inbox("a.xml", records(register(birthDate="1950-01-02", name="Ida Ash"))))
    store.ingest(inbox("a.xml", records(register(birthDate="1950-02-01", name="Ida Ash"))))
    assert rows(store, "SELECT ?b { ?r kdd:birthDate ?b }") == [("1950-02-01",)]


def test_a_reference_waits_for_its_patient_and_stays_in_its_site(store, inbox):
    report = store.ingest(inbox("north/o.ndjson", ndjson(observation(70), observation(71, subject=None))))
    assert (report.facts, report.without_patient, rules(store)) == (0, 2, {"NoPatient": 2})
    assert store.ingest(inbox("south/p.ndjson", ndjson(patient(mrn="S1")))).facts == 0
    report = store.ingest(inbox("north/p.ndjson", ndjson(patient(mrn="N1"))))
    assert report.without_patient == 1
    assert rows(store, "SELECT ?id { ?d a kdd:Quantity ; kdd:register/kdd:identifier ?id }") == [("N1",)]


def test_a_declared_site_joins_folders(store, inbox):
    paths = [inbox("one/o.ndjson", ndjson(observation(70))), inbox("two/p.ndjson", ndjson(patient()))]
    assert store.ingest(paths).facts == 0
    assert store.ingest(paths, site="north").facts == 1


def test_each_bundle_resolves_its_own_ids_and_a_stray_reference_is_not_guessed(store, inbox):
    inbox("a.json", bundle(patient(mrn="A1"), observation(70)))
    inbox("b.json", bundle(patient(mrn="B1"), observation(80)))
    inbox("c.json", ndjson(observation(90)))
    assert store.ingest(inbox.folder).without_patient == 1
    assert values(store, "SELECT ?v { ?d kdd:value ?v ; kdd:register/kdd:identifier 'B1' }") == [80]


def test_names_are_withheld_unless_asked_for(store, inbox):
    path = inbox("a.xml", records(register(tag("address", "12 Quince Lane"), name="Ida Zwicklby")))
    assert store.ingest(path).values["withheld"] == 2
    everything = b"".join(file.read_bytes() for file in store.folder.iterdir()).lower()
    assert b"zwicklby" not in everything
    assert b"quince" not in everything
    assert "withheld" not in store.ingest(path, personal_details=True).values
    assert rows(store, "SELECT ?n ?a { ?r kdd:name ?n ; kdd:address ?a }") == [("Ida Zwicklby", "12 Quince Lane")]


@pytest.mark.parametrize(
    ("second", "people"),
    [
        (patient(mrn="B1", birthDate="1990-01-01", name=[{"family": "Birch"}]), 2),
        (patient(mrn="B1", birthDate="1950-01-01", name=[{"family": "Ash"}]), 1),
    ],
)
def test_next_weeks_bulk_export_may_give_an_id_to_another_and_loses_nothing(store, inbox, second, people):
    first = patient(birthDate="1950-01-01", name=[{"family": "Ash"}])
    for person, value in [(first, 70), (second, 80)]:
        inbox("Patient.ndjson", ndjson(person))
        inbox("Observation.ndjson", ndjson(observation(value, time=f"20{value}")))
        report = store.ingest(inbox.folder)
    assert (report.patients, report.facts) == (people, 2)
    assert values(store, "SELECT ?v { ?d kdd:value ?v ; kdd:register/kdd:identifier 'B1' }") == [70, 80][people - 1 :]


def test_another_person_at_the_same_path_is_no_correction(store, inbox):
    for born, sex in [("1970", "female"), ("1999", "male")]:
        report = store.ingest(inbox("a.xml", records(register(mrn=None, birthDate=born, sex=sex, name="Ash"))))
    assert report.patients == 2
