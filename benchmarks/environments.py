"""One Python environment for each peer, because together they hold each other at old releases."""

import ctypes.util
import shutil
import sys
from pathlib import Path

from benchmarks.processes import Failed, run

#: What to install for each peer.
PACKAGES = {
    "rdfizer": ["rdfizer"],
    "morph-kgc": ["morph-kgc"],
    "hand-tuned": ["polars", "lxml"],
    "maplib": ["maplib"],
    "pyoxigraph": ["pyoxigraph"],
    "shacl": ["shacl"],
    "pyshacl": ["pyshacl"],
    "python-fhir-converter": ["python-fhir-converter"],
}
_VERSION = "import importlib.metadata as m, sys; print(m.version(sys.argv[1]))"


class Environments:
    """Environments under one folder. Each is made on first use, and kept until its folder is deleted."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        #: The release of every package that has been asked for.
        self.versions: dict[str, str] = {}

    def python(self, peer: str) -> Path:
        if peer == "rdfizer" and not ctypes.util.find_library("odbc"):
            raise Failed("SDM-RDFizer needs the ODBC library. On Debian: apt-get install libodbc2")
        home = self.folder / peer
        python = home / "bin" / "python"
        if not (home / "installed").exists():
            print(f"Installing {peer} in {home} ...", file=sys.stderr)
            shutil.rmtree(home, ignore_errors=True)
            try:
                run([sys.executable, "-m", "venv", home])
                run([python, "-m", "pip", "install", "--quiet", *PACKAGES[peer]])
            except Failed as failure:
                packages = " ".join(PACKAGES[peer])
                raise Failed(f"{peer} is missing. It needs `pip install {packages}` to work. {failure}") from None
            (home / "installed").touch()
        for package in PACKAGES[peer]:
            if package not in self.versions:
                self.versions[package] = run([python, "-c", _VERSION, package]).output.strip()
        return python
