"""Invented patients and values, with the ground truth of what a dialect writes about them."""

import csv
import io
import json
import math
import random
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from xml.sax.saxutils import escape, quoteattr

import openpyxl

FAMILIES = ["Varnholt", "Quessel", "Tamberg", "Orlandu", "Pellmore", "Drusk", "Ybarro", "Wexcombe", "Noordzij"]
GIVEN = ["Ilsabe", "Torvald", "Maelis", "Joaquim", "Renske", "Oswin", "Zelia", "Bertil"]
STAFF = ["Halvard Brix", "Odile Ferrand", "Nuno Tavira"]
STREET = "Lindwurm Lane"

#: Each dialect's function and schema, by batch and name.
DIALECTS = {}


def dialect(schema=None):
    def register(function):
        DIALECTS[function.__name__] = (function, schema, function.__module__.rpartition(".")[2])
        return function

    return register


@dataclass
class Person:
    id: str
    family: str
    given: str
    born: date
    female: bool

    def sex(self, female, male):
        return female if self.female else male


class World:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.values, self.series, self.people = [], [], []
        self._used, self._serial = set(), self.random.randrange(20_000, 80_000)

    def patients(self, pattern="{:06}", count=9, below=999_999):
        for n, number in enumerate(self.random.sample(range(below // 9, below), count)):
            born = date(1938, 1, 1) + timedelta(days=self.random.randrange(22_000))
            self.people.append(Person(pattern.format(number), self.pick(FAMILIES), self.pick(GIVEN), born, n % 2 == 0))
        return self.people

    def pick(self, choices):
        return self.random.choice(choices)

    def chance(self, probability):
        return self.random.random() < probability

    def serial(self):
        self._serial += self.random.randrange(1, 9)
        return self._serial

    def visits(self, most=3, clock=True):
        days = sorted(self.random.sample(range(200), self.random.randint(min(2, most), most)))
        minutes = [self.random.randrange(420, 1000) * clock for _ in days]
        return [datetime(2025, 1, 6) + timedelta(days=d, minutes=m) for d, m in zip(days, minutes, strict=True)]

    def later(self, time):
        return time + timedelta(minutes=self.random.randrange(30, 2000))

    def number(self, low, high, digits=0):
        return f"{self.random.uniform(low, high):.{digits}f}"

    def value(self, person, time, variable, low, high, digits, unit="", condition=""):
        """A value that the person has nowhere else, so that it can be found again."""
        while (person.id, float(text := self.number(low, high, digits))) in self._used:
            high += 10**-digits
        self._used.add((person.id, float(text)))
        moment = time.astimezone(UTC) if time.tzinfo else time
        self.values.append((person.id, f"{moment:%Y-%m-%dT%H:%M:%S}", variable, text, unit, condition))
        return text

    def signal(self, person, variable, rate, level, swing, digits=0, condition=""):
        count = self.random.randrange(40, 70)
        wave = (level + swing * (math.sin(n / 4) + self.random.random() / 5) for n in range(count))
        samples = [f"{sample:.{digits}f}" for sample in wave]
        self.series.append((person.id, variable, condition, count, rate or "", sum(map(float, samples))))
        return samples


def tag(element, /, *content, **attributes):
    """An element. Text is escaped, and what this function made is not."""
    listed = "".join(f" {key.rstrip('_')}={quoteattr(str(text))}" for key, text in attributes.items() if text != "")
    parts = [part for each in content for part in (each if isinstance(each, list) else [each]) if part is not None]
    inner = "".join(part if isinstance(part, Markup) else escape(str(part)) for part in parts)
    return Markup(f"<{element}{listed}>{inner}</{element}>\n")


class Markup(str):
    pass


def fields(**values):
    return [tag(name, value) for name, value in values.items() if value is not None]


def as_json(value):
    return json.dumps(value, indent=1, ensure_ascii=False)


def as_csv(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


def as_xlsx(**sheets):
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(data)
    return data.getvalue()


def comma(text):
    return text.replace(".", ",")


def xsd(body):
    return f'<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema">{body}</xs:schema>'


def declare(name, kind="string", note="", children=None, attributes="", many=False, optional=False):
    """The declaration of an element."""
    occurs = ' maxOccurs="unbounded"' * many + ' minOccurs="0"' * optional
    documentation = f"<xs:annotation><xs:documentation>{note}</xs:documentation></xs:annotation>" if note else ""
    if children is None:
        return f'<xs:element name="{name}" type="xs:{kind}"{occurs}>{documentation}</xs:element>'
    content = f"<xs:complexType><xs:sequence>{''.join(children)}</xs:sequence>{attributes}</xs:complexType>"
    return f'<xs:element name="{name}"{occurs}>{documentation}{content}</xs:element>'


def write(name, folder):
    """Write a dialect: `samples` to onboard from, `more` to ingest, and the truth about `more`."""
    function, schema, _ = DIALECTS[name]
    for part in ("samples", "more"):
        world = World(f"{name} {part}")
        (folder / part).mkdir(parents=True)
        for file, content in function(world).items():
            (folder / part / file).write_bytes(content if isinstance(content, bytes) else content.encode())
    if schema:
        (folder / "schema.xsd").write_text(schema, encoding="utf-8")
    tables = {
        "values": [("identifier", "time", "variable", "value", "unit", "condition"), *world.values],
        "series": [("identifier", "variable", "condition", "sample_count", "rate_hz", "sum"), *world.series],
    }
    for table, rows in tables.items():
        text = "".join("\t".join(map(str, row)) + "\n" for row in rows)
        (folder / f"{table}.tsv").write_text(text, encoding="utf-8")
    return world
