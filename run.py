"""Sets kddsem up in .venv beside this file, then runs the tests or a kddsem command.

python3 run.py demo
python3 run.py test
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(extras: str) -> None:
    """Install the checkout, unless that was done with the same pyproject.toml."""
    wanted, stamp = (ROOT / "pyproject.toml").read_bytes(), ENVIRONMENT / f"installed{extras}"
    if stamp.is_file() and stamp.read_bytes() == wanted:
        return
    print(f"Installing kddsem into {ENVIRONMENT} ...", file=sys.stderr)
    if not any(ENVIRONMENT.glob("installed*")):
        venv.create(ENVIRONMENT, with_pip=True)
    if subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", "--editable", f"{ROOT}{extras}"]):
        sys.exit("pip could not install kddsem. Its message is above.")
    stamp.write_bytes(wanted)


def main(words: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("kddsem needs Python 3.11 or later.")
    if words[:1] == ["test"]:
        install("[dev]")
        return subprocess.call([PYTHON, "-m", "pytest", "-q", "-n", "auto", *words[1:]], cwd=ROOT)
    install("")
    return subprocess.call([PYTHON, "-m", "kddsem", *words])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
