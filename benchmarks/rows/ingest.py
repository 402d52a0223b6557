"""The whole `kddsem ingest` process, against the fastest mapping, validation and load of the peers."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

from benchmarks import stages
from benchmarks.bench import Bench
from benchmarks.processes import Failed
from benchmarks.report import Section

#: The RML engine that always runs at full size. Another does only if it is faster on a trial of TRIAL patients.
FAVOURITE, TRIAL = "rdfizer", 1000
_DOUBLE = re.compile(r'"([^"]*)"(?=\^\^<[^>]*#double>)')


def _statements(path: Path) -> set[str]:
    lines = _DOUBLE.sub(lambda found: repr(float(found[1])), path.read_text()).splitlines()
    return {line.rstrip(" .") for line in lines if line}


def _count(path: Path) -> Counter[str]:
    """The number of triples, and of nodes of each class."""
    counts: Counter[str] = Counter()
    with path.open("rb") as file:
        while block := file.read(1 << 22) + file.readline():
            counts["triples"] += block.count(b"\n")
            counts.update({name: block.count(f"<urn:bench:model:{name}>".encode()) for name in ("Register", "Datum")})
    return counts


def _each(
    section: Section, label: str, names: Iterable[str], stage: Callable[[str], stages.Stage]
) -> dict[str, stages.Stage]:
    """The stage of each engine that can be run."""
    done = {}
    for name in names:
        try:
            done[name] = stage(name)
            section.figure(f"{label}: {name}", done[name].seconds)
        except Failed as failure:
            section.fail(failure)
    return done


def _fastest_rml(bench: Bench, section: Section) -> float | None:
    patients = bench.options.patients
    size = min(patients, TRIAL)
    done = _each(section, f"map {size:,} patients", stages.RML_ENGINES, lambda name: stages.triples(bench, name, size))
    expected = _statements(stages.graph(bench, size))
    for name, stage in done.items():
        odd = len(_statements(stage.path) ^ expected)
        section.check(f"the triples of {name} and of the hand-tuned script", f"{odd} differ" if odd else None)
    if size < patients:
        names = [name for name in done if FAVOURITE not in done or done[name].seconds <= done[FAVOURITE].seconds]
        done = _each(section, f"map {patients:,} patients", names, lambda name: stages.triples(bench, name, patients))
        counts = _count(stages.graph(bench, patients))
        for name, stage in done.items():
            section.equal(f"the numbers of triples of {name} and of the hand-tuned script", _count(stage.path), counts)
    return min((stage.seconds for stage in done.values()), default=None)


def run(bench: Bench, section: Section) -> None:
    patients = bench.options.patients
    cold = bench.ingest(bench.labs(patients), "--domain", bench.domain, cache=bench.folder("cache"))
    own = {"cold": cold, "warm": bench.ingested(patients)}
    for cache, one in own.items():
        section.figure(
            f"kddsem, {patients:,} patients, {cache} cache", one.run.seconds, "s", f"{one.run.cores:.1f} cores"
        )

    hand = stages.triples(bench, "hand-tuned", patients)
    section.figure(f"map {patients:,} patients: hand-tuned", hand.seconds)
    rml = _fastest_rml(bench, section)
    _, validation = bench.drive("shacl", "validate_shacl", hand.path, bench.workload("labs.shapes.ttl"))
    section.figure("validate: shacl (Rust), with reading the triples", validation["seconds"])
    loads = _each(section, "load", ("Oxigraph", "Virtuoso"), lambda name: stages.loaded(bench, name, patients))

    counts = _count(hand.path)
    for cache, one in own.items():
        found = one.report["patients"], one.report["facts"]
        section.equal(f"patients and values, {cache} cache", found, (counts["Register"], counts["Datum"]))
    section.note(
        f"Violations: {cold.report['findings']['Violation']:,} of kddsem's own shapes; "
        f"{len(validation['findings']):,} of the workload's, in {counts['triples']:,} triples."
    )
    if not loads:
        return
    rest = validation["seconds"] + min(stage.seconds for stage in loads.values())
    for stack, mapping, bound in (("off-the-shelf", rml, 15), ("hand-tuned", hand.seconds, 4)):
        if mapping is not None:
            section.figure(f"the {stack} stack", mapping + rest)
            for cache, one in own.items():
                section.target(
                    f"{stack} stack / kddsem, {cache} cache", (mapping + rest) / one.run.seconds, ">=", bound, "x"
                )
