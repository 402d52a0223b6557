"""Traces a node of the graph to the lines that stated it, and says what was done to it on the way."""

from dataclasses import asdict, dataclass
from typing import Any

from kddsem import query
from kddsem.model.errors import UsageError
from kddsem.model.knowledge import Knowledge
from kddsem.model.namespaces import KDD, node_iri, shorten, split_node
from kddsem.model.terms import plain
from kddsem.resolve.concepts import Concepts
from kddsem.store.database import Connection

_ORIGINS = """
    SELECT f.path, o.line, f.version, f.format, f.mapping, f.why,
        nullif(concat_ws(' ', a.comparator, a.written, a.source_unit, a.answer_label, a.text), ''), a.source_time
    FROM origin o JOIN file f ON f.id = o.file LEFT JOIN assertion a ON a.id = o.id
    WHERE o.subject = {id} AND o.space = '{space}' ORDER BY f.path, f.version, o.line"""
_STANDS_FOR = {
    "register": "SELECT 'register', register FROM alias WHERE alias = {id}",
    "origin": "SELECT space, subject FROM origin WHERE id = {id}",
}


@dataclass(frozen=True)
class Origin:
    file: str
    line: int | None
    file_version: int
    format: str
    mapping: str
    #: Why the reasoner chose the mapping.
    why: str
    #: The value and the time as this source wrote them.
    value: str | None
    time: str | None


@dataclass(frozen=True)
class Explanation:
    iri: str
    properties: dict[str, list[str]]
    origins: list[Origin]
    conversions: list[str]
    findings: list[str]

    def as_json(self) -> dict[str, Any]:
        return asdict(self)


def explain(db: Connection, knowledge: Knowledge, iri: str) -> Explanation:
    space, id_ = split_node(iri.strip().strip("<>")) or ("none", 0)
    if space in _STANDS_FOR:
        space, id_ = next(iter(db.execute(_STANDS_FOR[space].format(id=id_)).fetchall()), (space, id_))
    node = node_iri(space, id_)
    properties: dict[str, list[str]] = {}
    for name, value in sorted(query.run(db, f"SELECT ?p ?o {{ <{node}> ?p ?o FILTER(?p != <{KDD}origin>) }}").rows()):
        properties.setdefault(plain(name), []).append(plain(value))
    if not properties:
        raise UsageError(f"{iri}: the store holds no such node. Take an IRI from the result of a query.")
    origins = [Origin(*row) for row in db.execute(_ORIGINS.format(id=id_, space=space)).fetchall()]
    findings = db.execute(f"""SELECT concat_ws(' ', severity || ':', message, detail) FROM finding
        WHERE node = {id_} AND space = '{space}' ORDER BY ALL""").fetchall()
    conversions = _conversions(db, knowledge, id_) if space == "datum" else []
    return Explanation(node, properties, origins, conversions, [text for (text,) in findings])


def _conversions(db: Connection, knowledge: Knowledge, datum: int) -> list[str]:
    (code, written, given, time, zone) = db.execute(f"""
        SELECT code, written, source_unit, source_time, CASE WHEN zone_assumed THEN zone END FROM datum
        WHERE id = {datum}""").fetchall()[0]
    notes = []
    how = Concepts(knowledge).conversion(code, given) if written else None
    if how and how.factor is None:
        notes.append(f"The unit {given or ''!r} is {how.problem} for {shorten(code)}, so there is no kdd:value.")
    elif how and (how.factor, how.offset) != (1, 0):
        offset = f" and adding {how.offset:.6g}" if how.offset else ""
        notes.append(f"{written} {given} became {how.unit} by multiplying by {how.factor:.6g}{offset}.")
    elif how and given and how.unit != given:
        notes.append(f"The unit {given!r} was read as {how.unit}.")
    if zone:
        notes.append(f"The time {time} has no offset, and was read in {zone}.")
    return notes
