"""The whole `kddsem ingest` process on distinct C-CDA documents, against python-fhir-converter's conversion alone."""

import itertools
import re
from collections.abc import Iterable
from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.processes import CORES, Failed
from benchmarks.report import Section

#: The start of the patient's element, and the identifiers and comments that lead it.
_IDENTIFIERS = re.compile(rb"(<patientRole\b[^>]*>)(?:\s|<!--.*?-->|</?id\b[^>]*>)*", re.DOTALL)
#: The root is in the arc that ISO keeps for examples.
_REPLACEMENT = rb'\1<id root="2.999.1" extension="B%07d"/>'


def _write(folder: Path, originals: Iterable[Path]) -> Path:
    """Copy each document, with one new patient identifier in place of those that it has. No other byte changes."""
    for number, original in enumerate(originals):
        document, changes = _IDENTIFIERS.subn(_REPLACEMENT % number, original.read_bytes())
        if not changes:
            raise Failed(f"{original} has no patientRole. --ccda must name a folder of C-CDA documents.")
        (folder / f"{number:07}.xml").write_bytes(document)
    return folder


def run(bench: Bench, section: Section) -> None:
    source, count = bench.options.ccda, bench.options.documents
    originals = sorted(path for path in source.rglob("*") if path.suffix.lower() in (".xml", ".ccd"))
    if not originals:
        raise Failed(f"{source} holds no C-CDA documents. Give their folder with --ccda.")

    # A failure ends early, so the documents that the converter fails on are given to neither side.
    trial = _write(bench.folder("ccda"), originals)
    _, tried = bench.drive("python-fhir-converter", "convert_ccda", trial, CORES)
    failed = {int(Path(name).stem) for name in tried["failed"]}
    usable = [path for number, path in enumerate(originals) if number not in failed]
    if not usable:
        raise Failed(f"python-fhir-converter converts none of the documents in {source}.")
    files = bench.ingest(trial, accept=(0, 1)).report["files"]  # warms the cache too
    loaded = sum(file["status"] == "loaded" for file in files)
    section.note(f"Of {len(originals)} real documents kddsem loads {loaded}, and the converter converts {len(usable)}.")

    folder = _write(bench.folder("ccda"), itertools.islice(itertools.cycle(usable), count))
    megabytes = sum(path.stat().st_size for path in folder.iterdir()) / 1e6
    section.note(f"Both get {count:,} copies of the latter ({megabytes:.0f} MB), each with a patient of its own.")
    own = {"cold": bench.ingest(folder, cache=bench.folder("cache")), "warm": bench.ingest(folder)}
    for cache, one in own.items():
        section.figure(f"kddsem, {cache} cache", one.run.seconds, "s", f"{one.run.cores:.1f} of {CORES} cores")
        section.equal(f"documents and kddsem's patients, {cache} cache", count, one.report["patients"])
    for processes in sorted({1, CORES}):
        cores = "1 core" if processes == 1 else f"{processes} cores"
        _, peer = bench.drive("python-fhir-converter", "convert_ccda", folder, processes)
        section.figure(f"python-fhir-converter on {cores}", peer["seconds"])
        section.equal(f"documents given and converted on {cores}", count, count - len(peer["failed"]))
        for cache, one in own.items():
            what = f"converter on {cores} / kddsem on {CORES}, {cache} cache"
            section.target(what, peer["seconds"] / one.run.seconds, ">=", 2, "x")
