"""validate_kddsem.py STORE SHAPES REPEATS: validation of an open store, with reading the shapes."""

import json
import sys

from timing import repeated

import kddsem

with kddsem.open(sys.argv[1]) as store:
    store.status()
    times, report = repeated(lambda: store.validate(sys.argv[2]), int(sys.argv[3]), budget=30)
findings = [(result.focus.strip("<>"), result.component, result.value) for result in report.results]
print(json.dumps({**times, "findings": findings}))
