"""Time and memory as one file grows, and the time to add a small file to the large store."""

import sys
from pathlib import Path
from statistics import median

from benchmarks import processes
from benchmarks.bench import SMALL, Bench
from benchmarks.report import Section


def _newcomers(bench: Bench, batch: int) -> Path:
    """A small export of patients whom no other file holds."""
    path = bench.folder("newcomers") / "labs.xml"
    processes.run([sys.executable, bench.workload("make_labs.py"), SMALL, path, batch + 2])
    path.write_text(path.read_text().replace('id="P', f'id="N{batch}P'))
    return path


def run(bench: Bench, section: Section) -> None:
    patients, factor = bench.options.patients, bench.options.growth
    many = patients * factor
    base = bench.ingested(patients)
    large = bench.ingest(bench.labs(many), "--domain", bench.domain, watch_memory=True)
    for size, one in ((patients, base), (many, large)):
        peaks = ", ".join(f"{megabytes:,.0f}" for megabytes in one.run.megabytes)
        section.figure(f"ingest {size:,} patients, warm cache", one.run.seconds, "s", f"peak MB by process: {peaks}")
    found = large.report["patients"], large.report["facts"]
    section.equal("patients and values, in proportion", found, (many, base.report["facts"] * factor))
    section.target(
        f"time for {many:,} / {factor} times that for {patients:,}",
        large.run.seconds / (base.run.seconds * factor),
        "<=",
        1.2,
        "x",
    )
    if large.run.megabytes:
        section.target(
            f"peak memory of the largest process, {many:,} patients", large.run.megabytes[0], "<", 1000, "MB"
        )
    else:
        section.fail("Peak memory is read from /proc, which this system lacks.")

    to_empty, to_large = [], []
    for batch in range(min(bench.options.repeats, 3)):
        words = _newcomers(bench, batch), "--domain", bench.domain
        to_empty.append(bench.ingest(*words).run.seconds)
        added = bench.ingest(*words, store=large.store)
        to_large.append(added.run.seconds)
    section.figure(f"add {SMALL} patients to an empty store", median(to_empty))
    section.figure(f"add {SMALL} patients to the store of {many:,}", median(to_large))
    section.equal("patients after adding", added.report["patients"], many + SMALL * len(to_large))
    section.target(
        f"adding a file to {many:,} patients / to an empty store", median(to_large) / median(to_empty), "<", 2, "x"
    )
