"""Putting a set of queries to each engine, under a time limit."""

import json
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks import stages, virtuoso
from benchmarks.bench import DRIVERS, Bench
from benchmarks.processes import run

#: `seconds`, `first`, `runs` and `rows`; or `seconds` and `stopped`, at the limit; or `error`.
Answer = dict[str, Any]


def job(bench: Bench, queries: dict[str, str]) -> Path:
    path = bench.folder("job") / "job.json"
    path.write_text(json.dumps({"queries": queries, "repeats": bench.options.repeats, "limit": bench.options.limit}))
    return path


@contextmanager
def _command(bench: Bench, engine: str, job: Path) -> Iterator[list[object]]:
    """The command that answers a job, while whatever it needs is running."""
    patients, driver = bench.options.patients, DRIVERS / f"query_{engine.lower()}.py"
    if engine == "kddsem":
        yield [sys.executable, driver, job, bench.ingested(patients).store]
    elif engine == "maplib":
        yield [bench.environments.python("maplib"), driver, job, stages.graph(bench, patients)]
    elif engine == "Oxigraph":
        yield [bench.environments.python("pyoxigraph"), driver, job, stages.loaded(bench, engine, patients).path]
    else:
        folder = stages.loaded(bench, engine, patients).path
        with virtuoso.serving(folder, folder) as server:
            yield [sys.executable, driver, job, server.http_port, virtuoso.GRAPH]


def ask(bench: Bench, engine: str, queries: dict[str, str]) -> dict[str, Answer]:
    """The answer to each query. An engine that runs out of time or memory is started again for the rest."""
    answers: dict[str, Answer] = {}
    endings = (0, -signal.SIGALRM, -signal.SIGKILL, -signal.SIGABRT, -signal.SIGSEGV)
    while rest := {name: text for name, text in queries.items() if name not in answers}:
        with _command(bench, engine, job(bench, rest)) as command:
            done = run(command, env={"KDDSEM_CACHE": str(bench.cache)}, accept=endings)
        for line in done.output.splitlines():
            answer = json.loads(line)
            answers[answer.pop("name")] = answer
        if unanswered := next((name for name in rest if name not in answers), None):
            stopped = {"seconds": bench.options.limit, "stopped": True}
            answers[unanswered] = stopped if done.status == -signal.SIGALRM else {"error": f"exit status {done.status}"}
    return answers
