"""What the comparisons share: the options, the workload's files and kddsem's stores."""

import compileall
import importlib.util
import json
import sys
import tempfile
from argparse import Namespace
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.environments import Environments
from benchmarks.processes import Failed, Run, run

DRIVERS = Path(__file__).parent / "drivers"
#: The patients in a small file, and in the sample that a domain is onboarded from.
SMALL = 200


class Ingest(NamedTuple):
    run: Run
    store: Path
    #: What `kddsem ingest --json` printed.
    report: dict[str, Any]


class Bench:
    """One run. Inputs are generated once in `scratch`, and no store or cache outlives the run."""

    def __init__(self, options: Namespace, scratch: Path) -> None:
        self.options = options
        self.scratch = scratch
        self.environments = Environments(options.work / "peers")
        self.cache = scratch / "cache"
        #: Measurements that more than one comparison needs, by name and size.
        self.kept: dict[tuple[str, int], Any] = {}

    def folder(self, name: str) -> Path:
        """A new, empty folder."""
        return Path(tempfile.mkdtemp(prefix=f"{name}-", dir=self.scratch))

    def workload(self, name: str) -> Path:
        path: Path = self.options.workload / name
        if not path.exists():
            raise Failed(f"{path} is missing. Give the folder of the laboratory workload with --workload.")
        return path

    def labs(self, patients: int) -> Path:
        """The laboratory export, under the name that the RML mapping expects."""
        path = self.scratch / f"labs-{patients}" / "labs.xml"
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            run([sys.executable, self.workload("make_labs.py"), patients, path])
        return path

    @cached_property
    def _command(self) -> Path:
        command, package = Path(sys.executable).with_name("kddsem"), importlib.util.find_spec("kddsem")
        if not (command.exists() and package and package.origin):
            raise Failed("kddsem is missing from this environment. In the checkout: pip install -e .")
        compileall.compile_dir(Path(package.origin).parent, quiet=2)
        return command

    def kddsem(
        self, *words: object, cache: Path | None = None, watch_memory: bool = False, accept: Sequence[int] = (0,)
    ) -> Run:
        env = {"KDDSEM_CACHE": str(cache or self.cache)}
        return run([self._command, *words], env=env, watch_memory=watch_memory, accept=accept)

    def ingest(self, *words: object, store: Path | None = None, **how: Any) -> Ingest:
        """Run `kddsem ingest`, by default into a new store."""
        store = store or self.folder("store") / "store"
        done = self.kddsem("ingest", *words, "--store", store, "--json", **how)
        return Ingest(done, store, json.loads(done.output))

    def onboard(self, sample: Path, *words: object) -> Path:
        """The sample's domain, unedited. One untimed ingest warms the cache and compiles the libraries."""
        domain = self.folder("domain") / "labs"
        self.kddsem("onboard", sample, *words, "--out", domain)
        self.ingest(sample, "--domain", domain)
        return domain

    @cached_property
    def domain(self) -> Path:
        return self.onboard(self.labs(SMALL), "--xsd", self.workload("labs.xsd"))

    def ingested(self, patients: int) -> Ingest:
        """The laboratory export in a store of its own, with a warm cache. Callers leave that store as it is."""
        if ("ingest", patients) not in self.kept:
            self.kept["ingest", patients] = self.ingest(self.labs(patients), "--domain", self.domain, watch_memory=True)
        return self.kept["ingest", patients]

    def drive(self, peer: str | None, driver: str, *words: object) -> tuple[Run, Any]:
        """Run a driver in a peer's environment, or with None in kddsem's. Gives the run and the JSON it printed."""
        python = self.environments.python(peer) if peer else sys.executable
        done = run([python, DRIVERS / f"{driver}.py", *words], env={"KDDSEM_CACHE": str(self.cache)})
        return done, json.loads(done.output)
