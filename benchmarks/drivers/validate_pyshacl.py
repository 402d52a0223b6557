"""validate_pyshacl.py TRIPLES SHAPES: validation by pySHACL, timed apart from reading the graph."""

import json
import sys
import time

import pyshacl
from rdflib import SH, Graph

start = time.perf_counter()
data, shapes = Graph().parse(sys.argv[1]), Graph().parse(sys.argv[2])
read = time.perf_counter()
_, report, _ = pyshacl.validate(data, shacl_graph=shapes, inference="none", inplace=True)
seconds = time.perf_counter() - read
findings = [
    (
        report.value(result, SH.focusNode),
        report.value(result, SH.sourceConstraintComponent).fragment.removesuffix("ConstraintComponent"),
        report.value(result, SH.value),
    )
    for result in report.objects(None, SH.result)
]
print(json.dumps({"loading": read - start, "seconds": seconds, "findings": findings}))
