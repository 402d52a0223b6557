"""A private Virtuoso server on the loopback address."""

import re
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.processes import CORES, Failed, run

GRAPH = "urn:bench:graph"
_SETTINGS = """[Database]
DatabaseFile = virtuoso.db
ErrorLogFile = virtuoso.log
LockFile = virtuoso.lck
TransactionFile = virtuoso.trx
xa_persistent_file = virtuoso.pxa
TempStorage = TempDatabase
[TempDatabase]
DatabaseFile = temp.db
TransactionFile = temp.trx
[Parameters]
ServerPort = 127.0.0.1:{sql}
DisableUnixSocket = 1
DirsAllowed = ., {data}
CheckpointInterval = 0
; Virtuoso's advice for 4 GB of memory, which holds the whole graph.
NumberOfBuffers = 340000
MaxDirtyBuffers = 250000
MaxCheckpointRemap = 100000
MaxQueryMem = 2G
ThreadsPerQuery = {cores}
AsyncQueueMaxThreads = 10
[HTTPServer]
ServerPort = 127.0.0.1:{http}
ServerThreads = 4
MaxKeepAlives = 10
KeepAliveTimeout = 60
[SPARQL]
ResultSetMaxRows = 100000000
"""


def _program(*names: str) -> str:
    if found := next(filter(None, map(shutil.which, names)), None):
        return found
    raise Failed("Virtuoso is missing. On Debian: apt-get install virtuoso-opensource-7-bin")


def version() -> str:
    shown = run([_program("virtuoso-t"), "-?"], accept=range(256))
    found = re.search(r"Version (\S+)", shown.output + shown.errors)
    return found[1] if found else "unknown"


@dataclass(frozen=True)
class Server:
    sql_port: int
    http_port: int

    def load(self, triples: Path) -> float:
        """Bulk-load a file and write it to disk. Gives the seconds taken."""
        script = f"ld_add('{triples}', '{GRAPH}'); rdf_loader_run(); checkpoint;"
        # A new database has this account.
        done = run([_program("isql-vt", "isql-v"), f"127.0.0.1:{self.sql_port}", "dba", "dba", f"exec={script}"])
        if "*** Error" in done.output + done.errors:
            raise Failed(f"Virtuoso did not load {triples}: {done.errors}")
        return done.seconds


@contextmanager
def serving(folder: Path, data: Path) -> Iterator[Server]:
    """Run the database in `folder` for the length of the block. It may read the files in `data`."""
    program = _program("virtuoso-t")
    with socket.create_server(("127.0.0.1", 0)) as first, socket.create_server(("127.0.0.1", 0)) as second:
        server = Server(first.getsockname()[1], second.getsockname()[1])
    folder.mkdir(exist_ok=True)
    settings = _SETTINGS.format(sql=server.sql_port, http=server.http_port, data=data, cores=CORES)
    (folder / "virtuoso.ini").write_text(settings)
    console = folder / "console.log"
    with console.open("w") as log:
        child = subprocess.Popen([program, "+foreground"], cwd=folder, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + 120
        while not re.search(r"\d Server online at", console.read_text()):
            if child.poll() is not None or time.monotonic() > deadline:
                raise Failed(f"Virtuoso did not start:\n{console.read_text()[-1000:]}")
            time.sleep(0.1)
        yield server
    finally:
        # The load ends in a checkpoint, and an orderly stop would wait for a query that ran out of time.
        child.kill()
        child.wait()
        (folder / "virtuoso.lck").unlink(missing_ok=True)
