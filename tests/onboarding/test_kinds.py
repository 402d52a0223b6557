"""One small export for each kind of difficulty, and the lines that it gives."""

import json

import pytest
import yaml
from onboarding.dialects.world import declare, fields, tag, xsd

import kddsem

PEOPLE = [("204170", "1958-04-23", "F"), ("319622", "1946-11-09", "M"), ("188335", "1971-07-30", "F")]
PEOPLE += [("540981", "1990-02-14", "M")]
WAVE = " ".join(str(n * 7 % 23) for n in range(30))


@pytest.fixture
def learn(inbox, tmp_path):
    """Onboards a sample, and gives the entry of each field of domain.yaml by its whole path."""

    def entries(name, content, schema=None):
        kddsem.onboard(inbox(name, content), xsd=schema and inbox("s.xsd", schema), out=tmp_path / "d")
        records = yaml.load((tmp_path / "d" / "domain.yaml").read_text(encoding="utf-8"), yaml.BaseLoader)["records"]
        return {
            f"{record}/{path.rstrip('?')}": entry if isinstance(entry, dict) else {"role": entry}
            for record, listed in records.items()
            for path, entry in listed.items()
        }

    return entries


def export(body):
    """A patient for each of PEOPLE, with a date and what `body` gives for the patient's place."""
    heads = [fields(mrn=mrn, dob=dob, date=f"2025-03-1{n}") for n, (mrn, dob, _) in enumerate(PEOPLE)]
    return tag("e", [tag("p", head, body(n)) for n, head in enumerate(heads)])


def test_a_patient_named_on_the_first_row_only_is_carried_down(learn, inbox, store, tmp_path):
    head = "MRN,DOB,Date,Hand,Force (kg)\n"
    rows = "".join(f"{mrn},{dob},2025-03-1{n},left,2{n}.5\n,,,right,3{n}.5\n" for n, (mrn, dob, _) in enumerate(PEOPLE))
    assert learn("a.csv", head + rows)["/table/row/mrn"]["carry"] == "true"
    undated = "777001,1980-01-01,,left,41.5\n,,,right,42.5\n"
    store.ingest(inbox("b.csv", head + rows + undated), domains=tmp_path / "d")
    found = store.query("""SELECT ?v ?id (COALESCE(STR(?t), "") AS ?day) WHERE { FILTER (?v > 32)
        ?d kdd:sourceValue ?v ; kdd:register/kdd:identifier ?id OPTIONAL { ?d kdd:date ?t } } ORDER BY ?v""")
    assert found.values.tolist() == [
        [32.5, "188335", "2025-03-12"],
        [33.5, "540981", "2025-03-13"],
        [41.5, "777001", ""],
        [42.5, "777001", ""],
    ]


def test_a_row_that_only_lacks_its_identifier_is_not_given_to_another_patient(learn):
    rows = "".join(
        f"{mrn},{dob},2025-03-1{n},7{n}.5\n,1999-01-0{n + 1},2025-03-2{n},8{n}.5\n"
        for n, (mrn, dob, _) in enumerate(PEOPLE)
    )
    assert learn("a.csv", "MRN,DOB,Date,Weight (kg)\n" + rows)["/table/row/mrn"] == {"role": "identifier"}


def test_a_relative_is_not_the_patient_and_a_birth_date_may_come_in_parts(learn):
    def child(n, number):
        mother = tag("mother", fields(nhs=f"94347659{n}1"), tag("born", year=1990 + n, month=3, day=9 + n))
        visit = fields(date=f"2025-03-1{n}", weight_kg=f"{5 + n}.2")
        return tag("child", mother, fields(id=number), tag("born", year=2024, month=1 + n, day=20 + n), visit)

    found = learn("a.xml", tag("e", [child(n, person[0]) for n, person in enumerate(PEOPLE)]))
    roles = [found[f"/e/child/{path}"]["role"] for path in ("id", "born/@year", "mother/nhs", "mother/born/@year")]
    assert roles == ["identifier", "birth date", "personal", "personal"]


def test_the_patients_details_are_those_beside_the_identifier_and_other_names_are_withheld(learn):
    def case(n, number, dob):
        other = tag("graft", fields(dob=f"1960-01-0{n + 1}"))
        checker = tag("vetting", code=7000 + n, name="Drusk")
        own = tag("host", fields(ref=number, dob=dob))
        return tag("c", other, own, checker, fields(date=f"2025-03-1{n}", weight_kg=f"7{n}.5"))

    found = learn("a.xml", tag("e", [case(n, number, dob) for n, (number, dob, _) in enumerate(PEOPLE)]))
    assert [found[f"/e/c/{path}"]["role"] for path in ("host/dob", "graft/dob", "vetting/@name")] == [
        "birth date",
        "personal",
        "personal",
    ]


def test_items_are_named_by_a_dictionary_and_one_form_holds_the_birth_date(learn):
    items = [("Date of birth", ""), ("Sex", ""), ("Visit date", ""), ("Weight", "kg"), ("Walk distance", "m")]
    defined = [tag("def", oid=f"I{n}", name=name, unit=unit) for n, (name, unit) in enumerate(items)]

    def form(**values):
        return tag("form", [tag("item", oid=oid, value=value) for oid, value in values.items()])

    subjects = [
        tag(
            "subject",
            form(I0=dob, I1=sex),
            [form(I2=f"2025-0{m}-1{n}", I3=f"7{n}.{m}", I4=310 + 17 * n + m) for m in (3, 4)],
            id=number,
        )
        for n, (number, dob, sex) in enumerate(PEOPLE)
    ]

    def listing(name, *attributes, children=()):
        declared = "".join(f'<xs:attribute name="{each}"/>' for each in attributes)
        return declare(name, children=list(children), attributes=declared, many=True)

    subject = listing("subject", "id", children=[listing("form", children=[listing("item", "oid", "value")])])
    schema = xsd(declare("e", children=[listing("def", "oid", "name", "unit"), subject]))
    found = learn("a.xml", tag("e", defined, subjects), schema)
    entries = [found[f"/e/subject/form/item[@oid='I{n}']/@value"] for n in range(5)]
    assert [each["role"] for each in entries] == ["birth date", "sex", "time", "value", "value"]
    assert entries[3]["concept"] == "BodyWeight"


def test_each_code_takes_its_own_unit_from_an_object_of_that_name(learn, inbox, store, tmp_path):
    readings = [
        {"patientId": number, "time": f"2025-03-1{n}", "metric": code, "value": value + n}
        for n, (number, _, _) in enumerate(PEOPLE)
        for code, value in (("bw", 70.5), ("pf", 410))
    ]
    metrics = {"bw": {"label": "Body weight", "unit": "kg"}, "pf": {"label": "Peak flow", "unit": "L/min"}}
    learn("a.json", json.dumps({"metrics": metrics, "readings": readings}))
    store.ingest(inbox.folder, domains=tmp_path / "d")
    found = store.query("SELECT DISTINCT (?v > 99 AS ?flow) ?u WHERE { ?d kdd:sourceValue ?v ; kdd:sourceUnit ?u }")
    assert sorted(found.values.tolist()) == [[False, "kg"], [True, "L/min"]]


def test_both_parts_of_a_pair_take_the_unit_in_its_code(learn, inbox, store, tmp_path):
    rows = "".join(
        f"{mrn},2025-03-1{n},BP (mmHg),12{n}/8{n}\n{mrn},2025-03-1{n},Weight (kg),7{n}.5\n"
        for n, (mrn, _, _) in enumerate(PEOPLE)
    )
    learn("a.csv", "MRN,Date,Test,Value\n" + rows)
    store.ingest(inbox.folder, domains=tmp_path / "d")
    assert len(store.query('SELECT ?d WHERE { ?d kdd:sourceUnit "mmHg" }')) == 8


def test_after_beside_before_is_a_circumstance_and_neither_a_time_nor_sodium(learn):
    found = learn("a.xml", export(lambda n: [tag("Borg", voor=6 + n, na=15 - n), tag("Moe", voor=n, na=9 - n)]))
    assert found["/e/p/Borg/@na"] == {"role": "value", "code": "Borg", "condition": "na"}


def test_a_lone_circumstance_is_no_value_and_a_time_of_day_marks_the_measuring(learn):
    rows = "".join(
        f"{mrn},2025-01-0{n + 1},2025-03-1{n} 09:1{n},{(n * 5 + 2) % 9},7{n}.5\n"
        for n, (mrn, _, _) in enumerate(PEOPLE)
    )
    found = learn("a.csv", "MRN,Zeroed,Docked,Pos,Weight (kg)\n" + rows)
    assert [found[f"/table/row/{name}"]["role"] for name in ("zeroed", "docked", "pos")] == ["ignore", "time", "ignore"]


def test_documentation_gives_the_sex_and_the_rate(learn):
    notes = {"G": "0 = female, 1 = male", "curve": "Flow in ml/s, 10 samples per second"}
    listed = [declare(name, note=notes.get(name, "")) for name in ("mrn", "dob", "date", "G", "curve")]
    schema = xsd(declare("e", children=[declare("p", children=listed, many=True)]))
    found = learn("a.xml", export(lambda n: fields(G=n % 2, curve=WAVE)), schema)
    assert found["/e/p/G"] == {"role": "sex", "female": "0", "male": "1"}
    assert found["/e/p/curve"]["rate"] == "10"


def test_a_series_refers_to_the_channel_that_gives_its_rate(learn):
    inputs = [tag("input", no=1, label="Airflow", fs=16), tag("input", no=2, label="Thorax", fs=8)]
    found = learn("a.xml", tag("all", inputs, export(lambda _: [tag("data", WAVE, input=number) for number in (1, 2)])))
    assert found["/all/e/p/data/@input"]["to"] == "/all/input/@no"
    assert found["/all/input/@fs"]["role"] == "rate"


def test_a_duration_apart_from_a_series_is_a_value_and_a_stage_is_a_condition(learn):
    def body(n):
        stages = [tag("part", fields(pulse_bpm=f"{m}{n}.5"), stage=name) for m, name in ((1, "REM"), (2, "N2"))]
        return [*stages, tag("summary", fields(duration_min=f"41{n}.5")), tag("data", WAVE)]

    found = learn("a.xml", export(body))
    assert [found[f"/e/p/{path}"]["role"] for path in ("part/@stage", "summary/duration_min")] == ["condition", "value"]


def test_a_name_over_both_series_and_named_values_is_a_condition(learn):
    def phase(n, name, base):
        values = [
            tag("index", fields(test=code, value=f"{base * size + n}.5", unit=unit))
            for code, size, unit in (("Pdet", 1, "cmH2O"), ("Vol", 20, "mL"))
        ]
        return tag("section", values, tag("samples", WAVE), name=name)

    found = learn("a.xml", export(lambda n: [phase(n, "filling", 11), phase(n, "voiding", 17)]))
    assert found["/e/p/section/@name"]["role"] == "condition"


def test_an_address_is_withheld_whatever_its_column_is_called(learn):
    homes = ["12 Lindwurm lane", "Amselweg 4", "7 rue Tavira", "Kerkstraat 19b"]
    rows = "".join(
        f"{mrn},{homes[n]},2025-0{m}-1{n},7{n}.{m}\n" for n, (mrn, _, _) in enumerate(PEOPLE) for m in (3, 4)
    )
    assert learn("a.csv", "MRN,Home,Date,Weight (kg)\n" + rows)["/table/row/home"] == {"role": "personal"}


def test_clock_times_that_pass_midnight_go_on_to_the_next_day(learn, inbox, store, tmp_path):
    def recording(n, mrn):
        clocks = ("10:15", "22:40", "02:05", "07:30")
        readings = [tag("reading", time=clock, pulse_bpm=60 + 10 * m + n) for m, clock in enumerate(clocks)]
        return tag("p", fields(mrn=mrn, start=f"2025-03-1{n}T09:00:00"), readings)

    learn("a.xml", tag("e", [recording(n, mrn) for n, (mrn, _, _) in enumerate(PEOPLE)]))
    store.ingest(inbox.folder, domains=tmp_path / "d")
    found = store.query("""SELECT (STR(?t) AS ?day) WHERE {
        ?d kdd:sourceValue ?v ; kdd:date ?t ; kdd:register/kdd:identifier "204170" } ORDER BY ?v""")
    assert list(found["day"]) == ["2025-03-10", "2025-03-10", "2025-03-11", "2025-03-11"]


def test_a_table_that_carries_its_patients_down_is_not_cut(learn, inbox, store, tmp_path, monkeypatch):
    monkeypatch.setattr("kddsem.readers.batch.PART_BYTES", 1000)
    head = "MRN,DOB,Date,Hand,Force (kg)\n"
    rows = "".join(f"{mrn},{dob},2025-03-1{n},left,2{n}.5\n,,,right,3{n}.5\n" for n, (mrn, dob, _) in enumerate(PEOPLE))
    learn("a.csv", head + rows)
    group = "{},1980-01-01,2025-03-01,left,41.5\n" + ",,,right,42.5\n" * 30
    report = store.ingest(
        inbox("b.csv", head + "".join(map(group.format, range(700000, 700200)))), domains=tmp_path / "d"
    )
    assert (report.facts, report.without_patient) == (200 * 31, 0)
