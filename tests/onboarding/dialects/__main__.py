import sys
from pathlib import Path

from onboarding.dialects import DIALECTS, write

for name, (_, _, batch) in DIALECTS.items():
    write(name, Path(sys.argv[1], batch, name))
