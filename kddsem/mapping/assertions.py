"""Turns canonical XML into assertions: rows that hold what one file said, and nothing more."""

import hashlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from typing import Any
from urllib.parse import quote

from lxml import etree

from kddsem.mapping import values
from kddsem.mapping.stylesheet import Mapped
from kddsem.model.columns import DATUM_CLASSES
from kddsem.model.errors import InputError
from kddsem.model.keys import keyed
from kddsem.model.namespaces import CANONICAL
from kddsem.model.systems import Systems
from kddsem.model.times import parse_time

Row = dict[str, Any]

VERSION = "1"
SEXES = ("female", "male", "other", "unknown")
PIECE = 1 << 16
_NS = f"{{{CANONICAL}}}"
_BRANCHES = ("Measurement", "Condition")
_CLASSES = {_NS + name[0].lower() + name[1:]: name for name in (*_BRANCHES, *DATUM_CLASSES)}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

#: The column that each attribute of a node fills, as text or as a number.
TEXTS = {
    "keys": "keys",
    "parents": "parent_keys",
    "members": "member_keys",
    "codeKey": "code_key",
    "list": "list",
    "id": "source_id",
    "label": "label",
    "status": "status",
    "nonFact": "non_fact",
    "specimen": "specimen",
    "absentReason": "absent_reason",
    "interpretation": "interpretation",
    "unit": "source_unit",
    "rangeUnit": "range_unit",
    "doseUnit": "dose_unit",
    "route": "route",
    "text": "text",
}
NUMBERS = {
    "elapsed": "elapsed",
    "low": "source_low",
    "high": "source_high",
    "dose": "dose",
    "rate": "rate",
    "scale": "scale",
    "baseline": "baseline",
}
_INHERITED = frozenset({"owner", "file", "bundle", "list", "non_fact", "version", "issued", "edition", "elapsed"})
_START = frozenset({"time", "time_precision", "date", "source_time", "zone", "zone_assumed"})
_END = frozenset({"end_time", "end_precision", "source_end"})


@dataclass(frozen=True)
class Provenance:
    """What the assertions of one part of a file need to know about it."""

    file: int
    part: int
    zone: str
    personal: bool
    secret: bytes


def _microseconds(instant: datetime) -> int:
    return (instant - _EPOCH) // timedelta(microseconds=1)


@lru_cache(maxsize=1 << 14)
def _start(text: str, zone: str) -> Row:
    columns = dict.fromkeys(_START) | {"source_time": text, "zone": zone}
    if moment := parse_time(text, zone):
        day = (moment.day - date(1970, 1, 1)).days if moment.precision not in ("year", "month") else None
        columns.update(
            time=_microseconds(moment.instant), time_precision=moment.precision, date=day, zone_assumed=moment.assumed
        )
    return columns


@lru_cache(maxsize=1 << 14)
def _end(text: str, zone: str) -> Row:
    moment = parse_time(text, zone)
    instant = moment and _microseconds(moment.instant)
    return {"source_end": text, "zone": zone, "end_time": instant, "end_precision": moment and moment.precision}


def _as_text(given: dict[str, str]) -> Row:
    """The columns that make a text of a quantity whose value is no number."""
    text = " ".join(given[key] for key in ("comparator", "value", "unit") if key in given)
    return {"class": "Text", "text": text, **dict.fromkeys(("comparator", "source_unit", "source_low", "source_high"))}


def _name_parts(name: str) -> set[str]:
    """The words of a name without case or accents. An initial is too little to tell people apart by."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", name).casefold() if not unicodedata.combining(c))
    return {word for word in re.findall(r"\w+", plain.replace("'", "")) if len(word) > 1 or not word.isascii()}


class Assertions:
    """The rows of the source tables for one batch, by table. Times are microseconds and dates are days since 1970."""

    def __init__(self, mapped: Mapped, provenance: Provenance, systems: Systems) -> None:
        self.rows: dict[str, list[Row]] = defaultdict(list)
        self._from, self._systems = provenance, systems
        self._last_id = provenance.file + (provenance.part << 27)
        self._references: dict[tuple[int | None, str | None], int] = {}
        self._people: dict[str, int] = {}
        self._code_iri: Callable[[str, str], str] = lru_cache(maxsize=None)(systems.code_iri)
        if mapped.root.get("version", VERSION) != VERSION:
            raise InputError(f"it is canonical XML of version {mapped.root.get('version')}", "Upgrade kddsem.", 1)
        self._children(mapped.root, {"file": provenance.file}, {}, provenance.zone)
        for line, reason in mapped.rejected:
            self.problem("rejected", line, reason)
        self.rows["account"] = [
            {"file": provenance.file, "path": path, "fate": fate, "count": count}
            for (path, fate), count in mapped.account.items()
        ]

    def _add(self, table: str, **columns: Any) -> int:
        self._last_id += 1
        self.rows[table].append({"id": self._last_id, "file": self._from.file, **columns})
        return self._last_id

    def problem(self, kind: str, line: int | None, message: str) -> None:
        self._add("problem", line=line, kind=kind, message=message)

    def _children(self, holder: etree._Element, inherited: Row, end: Row, zone: str) -> None:
        for element in holder:
            if name := _CLASSES.get(element.tag):
                self._node(element, name, inherited, end, zone)
            elif element.tag == _NS + "register":
                self._register(element, inherited, zone)
            elif element.tag == _NS + "bundle":
                self._last_id += 1
                self._children(element, {**inherited, "bundle": self._last_id}, {}, zone)
            elif element.tag == _NS + "definition":
                codings, label = self._codes([element, *element.iterchildren(_NS + "coding")])
                keys, bundle = element.get("keys"), inherited.get("bundle")
                self._add("definition", bundle=bundle, keys=keys, codings=codings, label=label[0] if label else None)

    def _codes(self, elements: list[etree._Element]) -> tuple[str | None, list[str]]:
        """The IRIs of some codings, and their labels."""
        iris = dict.fromkeys(filter(None, map(self._iri, elements)))
        return " ".join(iris) or None, [label for element in elements if (label := element.get("label"))]

    def _iri(self, coding: Any) -> str | None:
        if code := coding.get("code", "").strip():
            return self._code_iri(coding.get("system", ""), code)
        iri = coding.get("iri")
        return quote(iri, safe=":/#%") if iri and re.match(r"[a-z]+:", iri) else None

    def _issue(self, given: dict[str, str], row: Row, zone: str) -> None:
        for name in ("version", "edition"):
            if name in given:
                row[name] = values.number(given[name])
        if "issued" in given:
            row["issued"] = _start(given["issued"], zone)["time"]

    def _register(self, element: etree._Element, inherited: Row, zone: str) -> None:
        given: dict[str, str] = {name: text for name, text in element.items() if text}  # type: ignore[misc]
        line = _line(given)
        details = [
            {"kind": kind, "value": text}
            for kind in ("name", "address", "telecom")
            for child in element.iterchildren(_NS + kind)
            if (text := " ".join((child.text or "").split()))
        ]
        words = {word for detail in details if detail["kind"] == "name" for word in _name_parts(detail["value"])}
        identifiers = [
            {"issuer": self._systems.issuer(each.get("issuer", "")) or None, "value": value, "clash": each.get("clash")}
            for each in element.iterchildren(_NS + "identifier")
            if (value := each.get("value", "").strip())
        ]
        if given.get("sex", "unknown") not in SEXES:
            self.problem("rejected", line, f"The sex {given.pop('sex')!r} is not one of {', '.join(SEXES)}.")
        person = {
            "bundle": inherited.get("bundle"),
            "keys": given.get("keys"),
            "birth_date": self._partial_date(given, "birthDate"),
            "death_date": self._partial_date(given, "deathDate"),
            "sex": given.get("sex"),
            "names": sorted(keyed(self._from.secret, "name", word) for word in words),
            "identifiers": identifiers,
            "details": details if self._from.personal else [],
        }
        # A table that repeats its patient on each row states one record.
        same = repr(person) if person["keys"] else str(self._last_id)
        owner = self._people.get(same) or self._people.setdefault(same, self._add("person", line=line, **person))
        within = {**inherited, "owner": owner}
        self._issue(given, within, zone)
        self._children(element, within, {}, zone)

    def _partial_date(self, given: dict[str, str], name: str) -> str | None:
        moment = parse_time(given[name]) if name in given else None
        if name in given and not moment:
            self.problem("rejected", _line(given), f"The {name} {given[name]!r} is no date.")
        return moment.partial_date if moment else None

    def _owner(self, row: Row, key: str | None) -> int:
        place = (row.get("bundle"), key)
        if place not in self._references:
            self._references[place] = self._add("reference", bundle=place[0], line=row["line"], key=key)
        return self._references[place]

    def _node(self, element: etree._Element, name: str, inherited: Row, end: Row, zone: str) -> None:
        given: dict[str, str] = {key: text for key, text in element.items() if text}  # type: ignore[misc]
        row = inherited.copy()
        row["class"], row["line"] = name, _line(given)
        for key, text in given.items():
            if key in TEXTS:
                row[TEXTS[key]] = text
            elif key in NUMBERS:
                row[NUMBERS[key]] = number = values.number(text)
                if number is None:
                    self.problem("rejected", row["line"], f"The {key} {text!r} is no number.")
        zone = given.get("zone", zone)
        if "time" in given:
            row.update(_start(given["time"], zone))
        if "endTime" in given:
            row.update(_end(given["endTime"], zone))
        elif end and "time" not in given and name in ("Quantity", "TimeSeries", *_BRANCHES):
            row.update(end)
        if "issuer" in given:
            row["issuer"] = self._systems.issuer(given["issuer"])
        if "comparator" in given:
            row["comparator"] = values.COMPARATORS.get(given["comparator"], given["comparator"])
        if "value" in given:
            row.update(values.quantity(given["value"]) or _as_text(given))
        if "register" in given or "owner" not in row:
            row["owner"] = self._owner(row, given.get("register"))
        self._issue(given, row, zone)
        if len(element):
            self._parts(element, row)
        else:
            row["codings"] = self._iri(given)
        if name == "TimeSeries":
            self._series(element, row)
            return
        row["id"] = self._last_id = self._last_id + 1
        self.rows["assertion"].append(row)
        if name in _BRANCHES:
            within = {key: value for key, value in row.items() if key in _INHERITED or key in _START}
            self._children(element, {**within, "parent": row["id"]}, {k: row[k] for k in _END if k in row}, zone)

    def _parts(self, element: etree._Element, row: Row) -> None:
        row["codings"], labels = self._codes([element, *element.iterchildren(_NS + "coding")])
        row["label"] = labels[0] if labels else None
        if answers := list(element.iterchildren(_NS + "answer")):
            row["answers"], labels = self._codes(answers)
            row["answer_label"] = "; ".join(dict.fromkeys(labels)) or None

    def _series(self, element: etree._Element, row: Row) -> None:
        interleaved = values.samples(element.findtext(_NS + "samples") or "")
        stated = element.get("channels") or "1"
        channels = int(stated) if stated.isdecimal() and len(stated) < 5 else 0
        if not channels or len(interleaved) % channels:
            self.problem("rejected", row["line"], f"{len(interleaved)} samples do not fill {stated} channels.")
            return
        for channel in range(channels):
            data = interleaved[channel::channels].copy()
            own = {**row, "sample_count": len(data), "sample_digest": hashlib.sha256(data.data).hexdigest()[:32]}
            if channels > 1:
                own["label"] = f"{row.get('label') or 'series'} (channel {channel + 1})"
            series = self._add("assertion", **own)
            self.rows["samples"] += [
                {"assertion": series, "file": row["file"], "start": start, "data": data[start : start + PIECE]}
                for start in range(0, len(data), PIECE)
            ]


def _line(given: dict[str, str]) -> int | None:
    text = given.get("line", "")
    return int(text) if text.isdecimal() and len(text) < 10 else None
