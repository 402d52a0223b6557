"""query_routes.py JOB: for each query that kddsem does not run as SQL, the reason."""

import json
import sys
from pathlib import Path

from kddsem import query

plans = {name: query.explain(text) for name, text in json.loads(Path(sys.argv[1]).read_text())["queries"].items()}
print(json.dumps({name: plan.reason for name, plan in plans.items() if plan.route != "sql"}))
