"""convert_ccda.py FOLDER PROCESSES: python-fhir-converter on every file. Imports are not timed; nothing is written."""

import json
import multiprocessing
import sys
import time
from pathlib import Path

from fhir_converter.renderers import CcdaRenderer

renderer = CcdaRenderer()


def converts(path: Path) -> bool:
    try:
        with path.open(encoding="utf-8") as document:
            return bool(renderer.render_to_fhir("CCD", document)["entry"])
    except Exception:
        return False


paths, processes = sorted(Path(sys.argv[1]).iterdir()), int(sys.argv[2])
converts(paths[0])  # compiles the templates
start = time.perf_counter()
if processes == 1:
    outcomes = list(map(converts, paths))
else:
    with multiprocessing.get_context("fork").Pool(processes) as pool:
        outcomes = pool.map(converts, paths, chunksize=4)
seconds = time.perf_counter() - start
failed = [path.name for path, converted in zip(paths, outcomes, strict=True) if not converted]
print(json.dumps({"seconds": seconds, "failed": failed}))
