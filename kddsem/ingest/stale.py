"""Finds the files whose facts come from a mapping that has since been edited."""

import hashlib
from pathlib import Path

from kddsem.mapping.stylesheet import mapping_digest
from kddsem.model.errors import UsageError
from kddsem.model.knowledge import Knowledge, digest
from kddsem.store.database import Connection


def stamp(knowledge: Knowledge, mapping: Path) -> str:
    """A digest of all that a file's assertions depend on besides the file and its settings."""
    return mapping_digest(mapping)[:32] + digest([knowledge.file("rules", "systems.yaml")])[:32]


def stale(db: Connection, knowledge: Knowledge) -> dict[str, str]:
    """The digest of the content of each file that an earlier version of its domain mapped, by path."""
    current = {}
    for mapping in (path for folder in knowledge.domains for path in folder.glob("*.xsl*")):
        try:
            current[knowledge.name_of(mapping)] = stamp(knowledge, mapping)
        except UsageError:
            current[knowledge.name_of(mapping)] = ""
    rows = db.execute("""SELECT path, sha256, mapping, mapping_digest FROM file
        QUALIFY version = max(version) OVER (PARTITION BY path) AND contains(mapping, '/') ORDER BY path""").fetchall()
    return {path: content for path, content, mapping, used in rows if current.get(mapping) != used}


def unaltered(files: dict[str, str]) -> list[Path]:
    """Those of the files that still lie at their path with the same content."""
    found = []
    for name, content in files.items():
        if (path := Path(name)).is_file():
            try:
                with path.open("rb") as file:
                    found += [path] * (hashlib.file_digest(file, "sha256").hexdigest() == content)
            except OSError:
                continue
    return found
