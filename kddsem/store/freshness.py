"""Tells whether the derived tables were built from the knowledge and the code that are here now."""

from pathlib import Path

from kddsem.model.knowledge import Knowledge, digest
from kddsem.store.database import Connection

_PACKAGE = Path(__file__).parents[1]


def digests(knowledge: Knowledge) -> dict[str, str]:
    """A digest of all that the facts depend on besides the files, and one of all that the findings do."""
    resolving = [*_PACKAGE.glob("resolve/*.py"), *_PACKAGE.glob("model/u*.py"), _PACKAGE / "store" / "schema.py"]
    return {
        "facts": digest(
            [*knowledge.files("ontology", "*.ttl"), *knowledge.files("rules", "*.yaml"), *sorted(resolving)]
        ),
        "findings": digest([*knowledge.files("shapes", "*.ttl"), *sorted(_PACKAGE.glob("quality/*.py"))]),
    }


def outdated(db: Connection, current: dict[str, str]) -> set[str]:
    stored = dict(db.execute("SELECT name, value FROM setting").fetchall())
    return {name for name, value in current.items() if stored.get(name) != value}
