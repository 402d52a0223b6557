"""The stages of the peers' stacks: XML to triples, and triples to a persistent store."""

from pathlib import Path
from typing import NamedTuple

from benchmarks import virtuoso
from benchmarks.bench import Bench
from benchmarks.processes import CORES, Failed, run

_RDFIZER = """[datasets]
number_of_datasets: 1
output_folder: {out}
all_in_one_file: no
remove_duplicate: no
enrichment: yes
name: labs
ordered: yes
output_format: n-triples
[dataset1]
name: labs
mapping: {mapping}
"""
_MORPH = """[CONFIGURATION]
output_file: {out}/labs.nt
number_of_processes: {cores}
[labs]
mappings: {mapping}
"""
#: For each RML engine: its module and arguments, and its settings.
RML_ENGINES = {"rdfizer": (["rdfizer", "-c"], _RDFIZER), "morph-kgc": (["morph_kgc"], _MORPH)}


class Stage(NamedTuple):
    seconds: float
    #: The file or folder that the stage made.
    path: Path


def triples(bench: Bench, engine: str, patients: int) -> Stage:
    """Map the export with an RML engine or with "hand-tuned". The time is that of the whole process."""
    if (engine, patients) not in bench.kept:
        python, labs, out = bench.environments.python(engine), bench.labs(patients), bench.folder(engine)
        if engine in RML_ENGINES:
            words, settings = RML_ENGINES[engine]
            (out / "settings.ini").write_text(
                settings.format(out=out, mapping=bench.workload("labs.rml.ttl"), cores=CORES)
            )
            done = run([python, "-m", *words, out / "settings.ini"], cwd=labs.parent)
        else:
            done = run([python, bench.workload("hand_tuned.py"), labs, out / "labs.nt"])
        if not (out / "labs.nt").exists():
            raise Failed(f"{engine} wrote no triples:\n{done.errors[-1000:]}")
        bench.kept[engine, patients] = Stage(done.seconds, out / "labs.nt")
    return bench.kept[engine, patients]


def graph(bench: Bench, patients: int) -> Path:
    """The peers' minimal graph, as N-Triples."""
    return triples(bench, "hand-tuned", patients).path


def loaded(bench: Bench, engine: str, patients: int) -> Stage:
    """Load the graph into "Oxigraph" or "Virtuoso". Starting the engine and creating its database are not timed."""
    if (engine, patients) not in bench.kept:
        source, folder = graph(bench, patients), bench.folder(engine)
        if engine == "Oxigraph":
            _, seconds = bench.drive("pyoxigraph", "load_oxigraph", source, folder)
        else:
            bench.environments.versions["virtuoso"] = virtuoso.version()
            with virtuoso.serving(folder, source.parent) as server:
                seconds = server.load(source)
        bench.kept[engine, patients] = Stage(seconds, folder)
    return bench.kept[engine, patients]
