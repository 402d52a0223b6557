"""Onboarding, as Python sees it."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kddsem.onboarding.run import Onboarding

AnyPath = str | PathLike[str]


def onboard(samples: AnyPath | Iterable[AnyPath], *, out: AnyPath, xsd: AnyPath | None = None) -> "Onboarding":
    """Learn an export format from sample files or folders, and write its domain into the folder `out`."""
    from kddsem.onboarding import run

    given = [samples] if isinstance(samples, str | PathLike) else samples
    schema = None if xsd is None else Path(xsd).expanduser()
    return run.onboard([Path(path).expanduser() for path in given], Path(out).expanduser(), schema)
