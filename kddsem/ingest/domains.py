"""Builds the domains that an ingest is given, and keeps them in the store if the ingest succeeds.

A domain is put in place before the files are looked at, so that one start of the reasoner both checks it and
recognises them. Until the ingest ends, a hidden folder holds what it replaced; the next ingest undoes what a killed
one left.
"""

import hashlib
import json
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from kddsem.ingest.sources import known_as
from kddsem.mapping.stylesheet import Stylesheet
from kddsem.model.errors import UsageError
from kddsem.model.knowledge import Knowledge, digest, shipped
from kddsem.model.namespaces import STRUCTURE
from kddsem.reasoning.hermit import OWL
from kddsem.reasoning.problems import DomainError, Problem
from kddsem.reasoning.reasoner import Reasoner, locate
from kddsem.store.database import FILE, Database

_NAMED = ("domain.yaml", "ontology.ttl", "shapes.ttl")
_SUFFIXES = (".xsl", ".xslt", ".xsd")
#: Beside a kept domain: where it came from, a digest of it, and what tells it from others.
_RECORD = ".source.json"
_NAME = re.compile(rb"""^name:\s*["']?[\w.-]+""", re.MULTILINE)
_UNDO = ".undo"
#: The names that a reader gives to every file of its kind.
_COMMON = {"table", "columns", "row", "json", "item"}


def _files(folder: Path) -> list[Path]:
    """The files that make a domain. Samples and stores in its folder are no part of it."""
    if not folder.is_dir():
        raise UsageError(f"{folder}: no such folder. Give the folder that `kddsem onboard --out` wrote.")
    if not any((folder / name).is_file() for name in _NAMED[:2]):
        raise UsageError(f"{folder}: it holds no domain.yaml and no ontology.ttl. Make it with `kddsem onboard`.")
    found, waiting = [folder / name for name in _NAMED if (folder / name).is_file()], [folder]
    while waiting:
        for path in sorted(waiting.pop().glob("[!.]*")):
            if path.is_dir() and not path.is_symlink() and not (path / FILE).exists():
                waiting.append(path)
            elif path.suffix.lower() in _SUFFIXES and path.is_file():
                found.append(path)
    return found


def _fingerprint(folder: Path) -> str:
    """A digest of a domain and of the compiler that builds it."""
    try:
        files = _files(folder)
        compiler = [*(Path(__file__).parents[1] / "mapping").rglob("*.py"), *shipped("mappings").rglob("*.xsl")]
        names = json.dumps([path.relative_to(folder).as_posix() for path in files])
        return hashlib.sha256(f"{names}{digest([*files, *sorted(compiler)])}".encode()).hexdigest()
    except OSError as error:
        raise UsageError(f"{error.filename}: {error.strerror}. Make it readable and run again.") from None


@contextmanager
def told_of(copies: dict[Path, Path]) -> Iterator[None]:
    """Makes the problems of a domain name the user's folder, and not the copy in which they were found."""
    try:
        yield
    except DomainError as error:
        problems = error.problems
        for copy, source in sorted(copies.items(), reverse=True):
            problems = [problem.replacing(str(copy), str(source)) for problem in problems]
        raise DomainError(problems) from None


@contextmanager
def failing(verdict: str) -> Iterator[None]:
    """Makes a mistake in one of a domain's files fail a verdict."""
    try:
        yield
    except UsageError as error:
        raise DomainError([Problem(verdict, str(error))]) from None


def _build(source: Path, folder: Path) -> tuple[list[str], list[str]]:
    """Generate the files of a copy. Gives its classes of files, and the names by which they are recognised."""
    from kddsem.mapping.domain import build
    from kddsem.reasoning.ontology import Ontology

    with told_of({folder: source}), failing("subsumption"):
        build(folder)
        ontology = Ontology([folder / "ontology.ttl"])
    signs = {
        text
        for restriction, texts in ontology.values(OWL + "hasValue").items()
        if (ontology.value(restriction, OWL + "onProperty") or "").startswith(STRUCTURE)
        for text in texts
    }
    return sorted(ontology.mapped_in), sorted(signs - _COMMON)


@dataclass(frozen=True)
class Built:
    """A copy of a domain, with its generated files."""

    source: Path
    folder: Path
    fingerprint: str
    #: Its classes of files, and the names by which they are recognised.
    classes: list[str]
    signs: list[str]

    @classmethod
    def of(cls, source: Path, folder: Path) -> "Built":
        fingerprint = _fingerprint(source)
        for file in _files(source):
            copy = folder / file.relative_to(source)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
        return cls(source, folder, fingerprint, *_build(source, folder))

    def compile(self, knowledge: Knowledge) -> None:
        """Fail unless its mappings and shapes compile, and its schemas are there."""
        from kddsem.quality.shapes import Shapes
        from kddsem.reasoning.ontology import Ontology

        path = self.folder / "ontology.ttl"
        with told_of({self.folder: self.source}), failing("instance"):
            for triple in Ontology([path]).stated:
                if triple.predicate in (STRUCTURE + "mapping", STRUCTURE + "schema"):
                    name = triple.object.value
                    if not (file := locate(knowledge, path, name)).is_file():
                        raise UsageError(f"{path}: line {triple.line}: there is no {name} in its folder. Put it there.")
                    if triple.predicate == STRUCTURE + "mapping":
                        if Path(name).name != name:
                            raise UsageError(f"{path}: line {triple.line}: {name} is in a folder. Put it beside this.")
                        Stylesheet(file)
            if (shapes := self.folder / "shapes.ttl").is_file():
                from kddsem.quality.compiler import compile_shapes

                compile_shapes(Shapes([shapes]))


def folder_name(source: Path) -> str:
    return re.sub(r"[^\w.-]+", "_", source.resolve().name).lstrip(".") or "domain"


def _record(folder: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((folder / _RECORD).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _overlap(first: Sequence[str], second: Sequence[str]) -> float:
    return len({*first} & {*second}) / len({*first, *second}) if first or second else 1.0


def _place(database: Database, built: Built) -> Path:
    """The folder of the kept domain that this is a version of, or else a free one."""
    records = {folder: _record(folder) for folder in database.knowledge.domains}
    overlaps = {folder: _overlap(record.get("signs", ()), built.signs) for folder, record in records.items()}
    for folder in sorted(records, key=lambda folder: -overlaps[folder]):
        same_source = records[folder].get("source") == known_as(built.source)
        same_class = bool({*built.classes} & {*records[folder].get("classes", ())})
        if (same_source or same_class) and overlaps[folder] >= 0.7:
            return folder
        if same_source and same_class and (overlaps[folder] >= 0.4 or not _has_files(database, folder)):
            return folder
    stem, names = folder_name(built.source), {folder.name.casefold() for folder in records}
    free = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return database.folder / "domains" / next(name for name in free if name.casefold() not in names)


def _set_apart(database: Database, built: Built, place: Path) -> dict[str, Any]:
    """Two domains of one `name` would share their codes and their issuer, so the later one gets a number after it."""
    others = {folder: _record(folder) for folder in database.knowledge.domains if folder != place}
    taken = {name: folder for folder, record in others.items() for name in record.get("kept_classes", ())}
    before, yaml = _record(place), built.folder / "domain.yaml"
    number = before.get("number", 1) if before.get("classes") == built.classes else 1
    text, classes = yaml.read_bytes() if yaml.is_file() else b"", built.classes
    while True:
        if number > 1 and text:
            yaml.write_bytes(_NAME.sub(rb"\g<0>-%d" % number, text, count=1))
            classes = _build(built.source, built.folder)[0]
        if not (shared := sorted(taken.keys() & classes)):
            return {"number": number, "kept_classes": classes}
        if number > 1 and classes == built.classes:
            raise UsageError(
                f"{built.source}: the store keeps another domain that also has the class <{shared[0]}>. Give this one "
                f"a namespace of its own in ontology.ttl, or, to replace the other, delete {taken[shared[0]]} first."
            )
        number += 1


def _has_files(database: Database, folder: Path) -> bool:
    with database.reading() as db:
        mappings = db.execute("SELECT DISTINCT mapping FROM file").fetchall()
    return any(mapping.startswith(f"{folder.name}/") for (mapping,) in mappings)


def _install(database: Database, built: Built, place: Path, undo: Path) -> None:
    record = {"source": known_as(built.source), "digest": built.fingerprint, "classes": built.classes}
    record |= {"signs": built.signs, **_set_apart(database, built, place)}
    (built.folder / _RECORD).write_text(json.dumps(record), encoding="utf-8")
    before = undo / "before" / place.name
    before.parent.mkdir(exist_ok=True)
    if place.exists():
        place.rename(before)
    else:
        before.touch()  # a file stands for no domain
    built.folder.rename(place)


def _roll_back(domains: Path) -> None:
    for before in sorted((domains / _UNDO / "before").glob("*")):
        shutil.rmtree(domains / before.name, ignore_errors=True)
        if before.is_dir():
            before.rename(domains / before.name)
    shutil.rmtree(domains / _UNDO, ignore_errors=True)


@contextmanager
def kept(database: Database, sources: Sequence[Path]) -> Iterator[None]:
    """Within the block the store has the domains, and it keeps them if the block ends well. Use it in `exclusive`."""
    domains = database.folder / "domains"
    undo = domains / _UNDO
    _roll_back(domains)
    copies: dict[Path, Path] = {}
    try:
        for number, source in enumerate(sources):
            fingerprint = _fingerprint(source)
            if all(_record(folder).get("digest") != fingerprint for folder in database.knowledge.domains):
                built = Built.of(source, undo / str(number) / folder_name(source))
                built.compile(database.knowledge)
                if (place := _place(database, built)) in copies:
                    raise UsageError(f"{source} and {copies[place]} are two versions of one domain. Give only one.")
                _install(database, built, place, undo)
                copies[place] = source
        with told_of(copies):
            yield
            if copies:
                Reasoner(database.knowledge).hierarchy()  # the check, if no file called for the reasoner
        if copies:
            (undo / "before").rename(undo / "replaced")
    finally:
        _roll_back(domains)
