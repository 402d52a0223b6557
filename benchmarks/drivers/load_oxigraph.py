"""load_oxigraph.py TRIPLES FOLDER: the seconds that a bulk load into a store on disk takes."""

import sys
import time

from pyoxigraph import RdfFormat, Store

store = Store(sys.argv[2])
start = time.perf_counter()
store.bulk_load(path=sys.argv[1], format=RdfFormat.N_TRIPLES, lenient=True)
store.flush()
print(time.perf_counter() - start)
