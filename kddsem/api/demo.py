"""The demo: the invented exports of three unlike hospitals, and one question across them."""

from os import PathLike

from kddsem.api.store import Store
from kddsem.model.knowledge import shipped

EXPORTS = shipped("examples") / "exports"
QUERY = shipped("examples") / "creatinine.rq"


def build(folder: str | PathLike[str]) -> Store:
    store = Store(folder)
    store.ingest(EXPORTS)
    return store
