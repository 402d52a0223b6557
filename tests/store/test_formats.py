"""A store of each released format opens, whole, in every later version."""

import gzip
from pathlib import Path

import duckdb
import pytest
from kit import quantity, records, register, rows, values

from kddsem.store import schema

FORMATS = Path(__file__).with_name("formats")


def restore(store, number):
    store.folder.mkdir()
    (store.folder / "graph.duckdb").write_bytes(gzip.decompress((FORMATS / f"{number}.duckdb.gz").read_bytes()))


@pytest.mark.parametrize("number", range(1, schema.FORMAT + 1))
def test_a_released_store_keeps_its_facts_and_iris_and_takes_more(store, inbox, number):
    restore(store, number)
    expected = [tuple(line.split()) for line in (FORMATS / f"{number}.txt").read_text().splitlines()]
    assert rows(store, "SELECT ?r ?d ?v { ?d kdd:register ?r ; kdd:sourceValue ?v }") == expected
    ((series,),) = rows(store, "SELECT ?s { ?s a kdd:TimeSeries }")
    assert store.samples(series).tolist() == [2, 4, 6]
    assert values(store, "SELECT ?v { ?n kdd:reason 'superseded' ; kdd:statedValue ?v }") == [70]
    report = store.ingest(inbox("a.xml", records(register(quantity(80, time="2025"), name="Ida Ash"))))
    assert (report.patients, report.facts) == (4, len(expected) + 2)


def test_a_change_to_the_source_tables_needs_a_new_format(store):
    restore(store, schema.FORMAT)
    with duckdb.connect(store.folder / "graph.duckdb") as released, duckdb.connect() as current:
        current.execute(schema.create(schema.SOURCE_TABLES))
        for table in schema.SOURCE_TABLES:
            assert released.sql(f"DESCRIBE {table}").fetchall() == current.sql(f"DESCRIBE {table}").fetchall()
