import pytest
from kit import bundle, observation, patient, quantity, records, register, rows, values

SUPERSEDED = "SELECT ?v { ?n kdd:reason 'superseded' ; kdd:statedValue ?v }"
LATER = "2024-04-01T10:00:00Z"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ({"version": 9}, {"version": 10}, [71]),
        ({"issued": "20240302"}, {"issued": "20240303"}, [71]),
        ({"status": "preliminary"}, {"status": "final"}, [71]),
        ({"status": "final"}, {"status": "corrected"}, [71]),
        ({"status": "final"}, {"status": "amended", "time": LATER}, [71]),
        ({"version": 1}, {"version": 2, "time": LATER}, [71]),
        ({}, {"nonFact": "in error"}, []),
        ({"status": "preliminary", "issued": "20240309"}, {"status": "final", "issued": "20240302"}, [71]),
        ({"nonFact": "ruled out", "issued": "20240302"}, {"issued": "20240309"}, [71]),
        ({"edition": "2024-03-02T10:00:00+02:00"}, {"edition": "2024-03-02T09:00:00Z"}, [71]),
        ({"version": 1, "keys": "o"}, {"version": 2, "keys": "o", "code": "3141-9"}, [71]),
        ({"version": 1, "keys": "a"}, {"version": 2, "keys": "b", "time": LATER}, [70, 71]),
        ({"keys": "a"}, {"keys": "b", "status": "corrected", "time": LATER}, [70, 71]),
        ({"version": 1}, {"version": 1, "status": "amended", "time": LATER}, [70, 71]),
        ({"keys": "a"}, {"keys": "a", "nonFact": "cancelled"}, []),
        ({"keys": "a"}, {"keys": "b", "nonFact": "cancelled"}, [70]),
        ({}, {}, [70, 71]),
        ({"issued": "20240302"}, {"issued": "20240403", "time": LATER}, [70, 71]),
        ({"version": 1}, {"version": 2, "issuer": "another"}, [70, 71]),
        ({"version": 1}, {"version": 2, "code": "3141-9"}, [70, 71]),
        ({"version": 1}, {"version": 2, "nonFact": "goal"}, [70]),
    ],
)
def test_the_source_orders_corrections_and_arrival_does_not(store, inbox, old, new, expected):
    store.ingest(inbox("a.xml", records(register(quantity(71, **{"id": "r1", "issuer": "lab", **new})))))
    store.ingest(inbox("b.xml", records(register(quantity(70, id="r1", issuer="lab", **old)))))
    assert values(store) == expected
    assert values(store, SUPERSEDED) == ([] if 70 in expected or "nonFact" in old else [70])


def test_an_id_that_a_list_reuses_corrects_only_the_same_time(store, inbox):
    inbox("a.xml", records(register(quantity(70, id="x"), quantity(75, id="x", time=LATER))))
    inbox("b.xml", records(register(quantity(71, id="x", status="corrected"))))
    store.ingest(inbox.folder)
    assert values(store) == [71, 75]


def test_a_reissue_is_a_repeat_and_a_correction_takes_the_repeats_with_it(store, inbox):
    inbox("v1.json", bundle(patient(), observation(70, id="o", meta={"versionId": "1"})))
    inbox("v2.json", bundle(patient(), observation(70, id="o", meta={"versionId": "2"})))
    inbox("summary.xml", records(register(quantity(70))))
    report = store.ingest(inbox.folder)
    assert (report.facts, report.non_facts) == (1, 0)
    store.ingest(inbox("v3.json", bundle(patient(), observation(72, id="o", meta={"versionId": "3"}))))
    assert (values(store), values(store, SUPERSEDED)) == ([72], [70])


def test_next_weeks_export_adds_and_changes_but_drops_nothing_until_replaced(store, inbox):
    def week(*nodes):
        return inbox("export.xml", records(register(*nodes)))

    store.ingest(week(quantity(70), quantity(60, time="2024-02-01"), quantity(65, time="2024-02-15")))
    report = store.ingest(path := week(quantity(71), quantity(65, time="2024-02-15"), quantity(80, time=LATER)))
    assert (values(store), values(store, SUPERSEDED), report.missing) == ([60, 65, 71, 80], [70], 1)
    store.ingest(week(quantity(70)))
    assert (values(store), values(store, SUPERSEDED)) == ([60, 65, 70, 80], [71])
    store.ingest(path, replace=True)
    assert (values(store), values(store, SUPERSEDED)) == ([70], [])


def test_a_second_reading_of_the_day_in_the_next_export_is_no_change(store, inbox):
    for value, id_ in [(70, "r1"), (71, "r2")]:
        store.ingest(inbox("export.xml", records(register(quantity(value, time="2024-03-01", id=id_)))))
    assert values(store) == [70, 71]


def test_an_older_version_that_arrives_later_at_one_path_does_not_win(store, inbox):
    for value, version in [(71, 2), (70, 1)]:
        store.ingest(inbox("export.xml", records(register(quantity(value, id="r", version=version)))))
    assert values(store) == [71]


def test_no_pattern_for_a_fact_matches_a_non_fact(store, inbox):
    store.ingest(inbox("a.xml", records(register(quantity(70, nonFact="goal")))))
    assert rows(store, "SELECT ?why ?code { ?n a kdd:NonFact ; kdd:reason ?why ; kdd:statedCode ?code }") == [
        ("goal", "loinc:29463-7")
    ]
    assert not store.query("ASK { ?s kdd:code|kdd:value|kdd:register|kdd:hasDatum|kdd:time|kdd:coding ?o }")


def test_a_uuid_finds_its_record_in_another_folder_and_in_the_next_version_of_its_file(store, inbox):
    def reading(value, **more):
        return bundle(patient(), observation(value, id="3f0c1b9e-1111-4222-8333-a44455556666", **more))

    store.ingest([inbox("week1/a.json", reading(70)), inbox("week2/a.json", reading(71, status="corrected"))])
    assert values(store) == [71]
    store.ingest(inbox("week2/a.json", reading(71, status="corrected", time=LATER)))
    assert rows(store, "SELECT ?day { ?d a kdd:Quantity ; kdd:date ?day }") == [("2024-04-01",)]


def test_two_documents_of_one_day_may_each_number_a_reading_1(store, inbox):
    for value, hour in [(70, "09"), (71, "17")]:
        inbox(f"{hour}.xml", records(register(quantity(value, time="20240301", id=1), issued=f"20240301{hour}")))
    store.ingest(inbox.folder)
    assert values(store) == [70, 71]
