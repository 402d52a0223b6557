"""The one way in which a store changes: source rows come and go, and facts and findings follow, in one transaction."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kddsem.ingest.sources import known_as
from kddsem.model.errors import UsageError
from kddsem.quality import revalidate
from kddsem.query import vacant_relations
from kddsem.resolve.resolution import Resolution
from kddsem.store import freshness
from kddsem.store.database import Connection, Database, set_setting, settings


@contextmanager
def change(database: Database) -> Iterator[tuple[Connection, Resolution]]:
    """Use it inside `database.exclusive()`. Knowledge that was edited since the last change takes effect too."""
    knowledge = database.knowledge
    current = freshness.digests(knowledge)
    with database.transaction() as db:
        outdated = freshness.outdated(settings(db), current)
        resolution = Resolution(db, knowledge, afresh="facts" in outdated)
        yield db, resolution
        resolution.run()
        revalidate(db, knowledge, None if outdated else "touched")
        set_setting(db, "vacant", "\n".join(sorted(vacant_relations(db))))
        for name in outdated:
            set_setting(db, name, current[name])


def refresh(database: Database) -> None:
    with database.exclusive(), change(database):
        pass


def remove(database: Database, paths: list[Path]) -> list[str]:
    """Undo every version of the files at or under the paths, and give their names."""
    with database.exclusive(), change(database) as (db, resolution):
        stored = db.execute("SELECT id, path FROM file").fetchall()
        removed = {}
        for path in paths:
            name = known_as(path)
            found = {id_: each for id_, each in stored if each == name or each.startswith(name.rstrip(os.sep) + os.sep)}
            if not found:
                raise UsageError(f"{name}: the store holds no such file. `kddsem status --files` lists those it does.")
            removed.update(found)
        resolution.withdraw(list(removed))
    return sorted(set(removed.values()))
