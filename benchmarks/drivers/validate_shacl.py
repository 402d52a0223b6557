"""validate_shacl.py TRIPLES SHAPES: validation by the Rust package, which always reads the graph as it validates.

With no SHAPES it has nothing to check, and so times the reading alone.
"""

import json
import sys
import time

import shacl

start = time.perf_counter()
shapes = shacl.Shapes.from_file(sys.argv[2]) if sys.argv[2:] else shacl.Shapes.from_turtle("")
results = shapes.validate_file(sys.argv[1]).results
seconds = time.perf_counter() - start
findings = [(one.focus_node, one.component.removesuffix("ConstraintComponent"), one.value) for one in results]
print(json.dumps({"seconds": seconds, "findings": findings}))
