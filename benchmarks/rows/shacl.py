"""The workload's shapes on kddsem's store, against the Rust `shacl` package and pySHACL on the minimal graph."""

from statistics import median
from typing import Any

from benchmarks import stages
from benchmarks.answers import difference
from benchmarks.bench import Bench
from benchmarks.naming import rename_nodes
from benchmarks.processes import Failed
from benchmarks.report import Section
from benchmarks.vocabulary import kddsem_shapes


def _kddsem(bench: Bench, section: Section, patients: int) -> dict[str, Any]:
    shapes, store = bench.folder("shapes") / "shapes.ttl", bench.ingested(patients).store
    shapes.write_text(kddsem_shapes(bench.workload("labs.shapes.ttl").read_text()))
    _, own = bench.drive(None, "validate_kddsem", store, shapes, bench.options.repeats)
    rename_nodes(bench, patients, own["findings"])
    command = bench.kddsem("validate", "--shapes", shapes, "--store", store, "--json", accept=(0, 1))
    section.figure(f"kddsem, {patients:,} patients: open store, no loading", own["seconds"])
    section.figure("kddsem: its first call, with imports", own["first"])
    section.figure("kddsem: the whole `validate` process, from the store on disk", command.seconds)
    return own


def _agree(section: Section, peer: str, own: dict[str, Any], other: dict[str, Any]) -> None:
    what = f"node, constraint and value of {len(own['findings']):,} findings, with {peer}"
    section.check(what, difference(own["findings"], other["findings"]))


def _rust(bench: Bench, section: Section, patients: int, own: dict[str, Any]) -> None:
    graph, shapes = stages.graph(bench, patients), bench.workload("labs.shapes.ttl")
    whole, reading = [], []
    for _ in range(min(bench.options.repeats, 3)):
        _, peer = bench.drive("shacl", "validate_shacl", graph, shapes)
        whole.append(peer["seconds"])
        reading.append(bench.drive("shacl", "validate_shacl", graph)[1]["seconds"])
    alone = max(median(whole) - median(reading), 0)
    section.figure("shacl (Rust): with loading, which it cannot leave out", median(whole))
    section.figure("shacl (Rust): less the time of a run with no shapes", alone)
    _agree(section, "shacl (Rust)", own, peer)
    section.target("shacl (Rust) with loading / kddsem on an open store", median(whole) / own["seconds"], ">=", 5, "x")
    section.target("shacl (Rust) less loading / kddsem on an open store", alone / own["seconds"], ">=", 5, "x")


def run(bench: Bench, section: Section) -> None:
    patients = bench.options.patients
    own = _kddsem(bench, section, patients)
    try:
        _rust(bench, section, patients, own)
    except Failed as failure:
        section.fail(failure)

    if patients > bench.options.pyshacl_patients:
        patients = bench.options.pyshacl_patients
        own = _kddsem(bench, section, patients)
    _, peer = bench.drive(
        "pyshacl", "validate_pyshacl", stages.graph(bench, patients), bench.workload("labs.shapes.ttl")
    )
    section.figure(f"pySHACL, {patients:,} patients: graph in memory, no loading", peer["seconds"])
    section.figure("pySHACL: loading", peer["loading"])
    _agree(section, "pySHACL", own, peer)
    section.target(
        f"pySHACL / kddsem, neither loading, {patients:,} patients", peer["seconds"] / own["seconds"], ">=", 200, "x"
    )
