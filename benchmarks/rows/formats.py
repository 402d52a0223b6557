"""The same patients as XML, as onboarded CSV and as FHIR NDJSON, each into a new store with a warm cache."""

import csv
from pathlib import Path

from benchmarks import exports
from benchmarks.answers import difference
from benchmarks.bench import SMALL, Bench, Ingest
from benchmarks.processes import Failed
from benchmarks.report import Section

_SUMMARY = """SELECT ?sex ?code ?year (COUNT(DISTINCT ?p) AS ?patients) (COUNT(*) AS ?values) (AVG(?value) AS ?mean)
{ ?d kdd:register ?p ; kdd:code ?code ; kdd:value ?value ; kdd:time ?time . ?p kdd:sex ?sex BIND(YEAR(?time) AS ?year) }
GROUP BY ?sex ?code ?year"""


def _summary(bench: Bench, store: Path) -> list[list[str]]:
    return list(csv.reader(bench.kddsem("query", _SUMMARY, "--store", store, "--format", "csv").output.splitlines()))


def _csv(bench: Bench, labs: Path) -> Ingest:
    domain = bench.onboard(exports.write_csv(bench.labs(SMALL), bench.folder("csv")))
    return bench.ingest(exports.write_csv(labs, bench.folder("csv")), "--domain", domain, watch_memory=True)


def _ndjson(bench: Bench, labs: Path) -> Ingest:
    bench.ingest(exports.write_ndjson(bench.labs(SMALL), bench.folder("ndjson")))  # warms the cache
    return bench.ingest(exports.write_ndjson(labs, bench.folder("ndjson")), watch_memory=True)


def _show(section: Section, name: str, one: Ingest, xml: Ingest) -> None:
    size = sum(Path(file["path"]).stat().st_size for file in one.report["files"]) / 1e6
    remark = f"{one.run.seconds / xml.run.seconds:.2f} x XML; peak {max(one.run.megabytes, default=0):,.0f} MB"
    section.figure(f"{name}, {one.report['patients']:,} patients, {size:,.0f} MB", one.run.seconds, "s", remark)


def run(bench: Bench, section: Section) -> None:
    xml = bench.ingested(bench.options.patients)
    expected = _summary(bench, xml.store)
    _show(section, "XML", xml, xml)
    for name, ingest in (("CSV", _csv), ("NDJSON", _ndjson)):
        try:
            one = ingest(bench, bench.labs(bench.options.patients))
            _show(section, name, one, xml)
            found = difference(_summary(bench, one.store), expected)
            section.check(f"counts and means by sex, code and year, from {name} and from XML", found)
        except Failed as failure:
            section.fail(failure)
