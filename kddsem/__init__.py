"""Turn hospital exports into one validated patient graph, and query it with SPARQL."""

from os import PathLike
from typing import TYPE_CHECKING

from kddsem.model.errors import InputError, KddsemError, ReasonerError, StoreError, UsageError

if TYPE_CHECKING:
    from kddsem.api.store import Store

__all__ = ["InputError", "KddsemError", "ReasonerError", "StoreError", "UsageError", "demo", "open"]

DEFAULT_STORE = "kddsem-store"


def open(folder: str | PathLike[str] = DEFAULT_STORE) -> "Store":
    """The store in a folder. The first ingest creates it."""
    from kddsem.api.store import Store

    return Store(folder)


def demo(folder: str | PathLike[str]) -> "Store":
    """A store of the invented exports of three hospitals, which ship with kddsem."""
    from kddsem.api.demo import build

    return build(folder)
