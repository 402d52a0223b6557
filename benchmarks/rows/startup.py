"""Whole processes that do little: the help, and one patient's values."""

from statistics import median

from benchmarks.bench import Bench
from benchmarks.report import Section

QUERY = """SELECT ?code ?time ?value
{ ?d kdd:register/kdd:identifier "P0" ; kdd:code ?code ; kdd:time ?time ; kdd:value ?value }"""


def run(bench: Bench, section: Section) -> None:
    patients = bench.options.patients
    store = bench.ingested(patients).store
    commands = (
        ("kddsem --help", ["--help"], 0.3),
        (f"a small kddsem query, on {patients:,} patients", ["query", QUERY, "--store", store], 1),
    )
    for what, words, bound in commands:
        times = [bench.kddsem(*words).seconds for _ in range(bench.options.repeats)]
        section.figure(what, median(times), "s", f"slowest {max(times):.2f} s")
        section.target(what, median(times), "<", bound, "s")
