"""A small store with rows in every table that the graph reads, awkward values among them."""

import datetime
import random

import duckdb
import pyarrow as pa

from kddsem.model.namespaces import CONCEPT, KDD, PREFIXES
from kddsem.store import schema

CODES = [PREFIXES["loinc"] + code for code in ("2160-0", "38483-4", "3094-0", "8867-4")] + [PREFIXES["sct"] + "4405"]
TEXTS = ["Creatinine", "creat", "", "=1+1", 'it\'s "so", \\ok\n\tthen', "Straße ΟΔΟΣ İ µ", "-5", "12", "<a&b>", "1.5e1"]
NUMBERS = [0.0, -0.0, 1.0, 1.25, 1.5, 2.5, -2.5, -0.25, 20.0, 140.0, 0.00000095367431640625, 4096.0]
TIMES = ["2020-01-01T00:00:00", "2020-01-02T08:30:00", "2020-01-02T23:59:59.250", "2021-06-15T12:00:07"]


def _node(rng, number, register, top):
    time = datetime.datetime.fromisoformat(rng.choice(TIMES)) if rng.random() < 0.8 else None
    codings = rng.sample(CODES, rng.choice([0, 1, 1, 1, 2]))
    return {
        "id": number,
        "register": register,
        "top": top,
        "code": codings[0] if codings else None,
        "codings": " ".join(codings) or None,
        "label": rng.choice([None, *TEXTS]),
        "time": time,
        "end_time": time and rng.choice([None, time + datetime.timedelta(hours=30)]),
        "date": time and time.date(),
        "zone_assumed": time and rng.random() < 0.5,
        "status": rng.choice([None, "final", "active"]),
    }


def _leaf(rng, number, register, top):
    kind = rng.choice(["Quantity"] * 6 + ["Category", "Diagnosis", "Medication", "Text", "TimeSeries"])
    row = _node(rng, number, register, top) | {"class": kind, "flagged": rng.random() < 0.2}
    if kind == "Quantity":
        value = rng.choice([None, *NUMBERS])
        unit = rng.choice(["mg/dL", "/min", None])
        return row | {"value": value, "source_value": value, "unit": unit, "low": rng.choice([None, 1.0, 2.5])}
    if kind == "TimeSeries":
        return row | {"sample_count": rng.choice([0, 3, 20]), "rate": 360.0}
    if kind == "Text":
        return row | {"text": rng.choice(TEXTS)}
    return row | rng.choice([{"plain_answer": rng.choice(TEXTS)}, {"answers": " ".join(rng.sample(CODES, 2))}])


def _person(rng, register, add):
    born = ["1950-03-04", "1980", "1975-06", None, "2001-12-31"][register % 5]
    sex = rng.choice(["female", "male", None])
    add("register", id=register, register=register, birth_date=born, sex=sex)
    add("identifier", id=register, register=register, issuer="urn:oid:1.2", value=f"P{register}")
    add("alias", register=register, alias=register + 900)
    add("detail", register=register, kind="name", value=rng.choice(TEXTS))
    # Ids repeat from space to space, so that a join that forgets the space finds too much.
    parents = [[]]
    for at, space in enumerate(["measurement", "measurement", "condition"] + ["datum"] * 6):
        number, above = register * 10 + (at if space == "datum" else at + 3), rng.choice(parents)
        row = (_leaf if space == "datum" else _node)(rng, number, register, not above)
        held = space == "datum" and above and above[-1][0] == "measurement" and number % 3 > 0
        add(space, **row, **({"measurement": above[-1][1]} if held else {}))
        for parent in above[:-1] if held else above:
            ends = {"parent": parent[1], "parent_space": parent[0], "child": number, "child_space": space}
            add("link", register=register, direct=parent == above[-1], **ends)
        add("origin", id=register * 10 + at, register=register, subject=number, space=space, file=1, line=at + 1)
        if space != "datum":
            parents.append([*above, (space, number)])
    add("non_fact", **_leaf(rng, register * 10, register, True) | {"non_fact": "goal"})


def build(people=5, seed=3):
    rng, tables = random.Random(seed), {}

    def add(table, **row):
        tables.setdefault(table, []).append(row)

    for register in range(1, people + 1):
        _person(rng, register, add)
    add("file", id=1, path="exports/a.xml", mapping="ccda")
    add("problem", id=7, file=1, line=3, kind="schema", message="not valid")
    for name, codes in {"Creatinine": CODES[:2], "UreaNitrogen": CODES[2:3], "Kidney": CODES[:3]}.items():
        add("concept", id=CONCEPT + name, label=name, unit="mg/dL", possible_low=0.0)
        for code in codes:
            add("code_class", code=code, **{"class": CONCEPT + name})
        for above in [KDD + "Datum"] + [CONCEPT + "Kidney"] * (name != "Kidney"):
            add("subclass", id=CONCEPT + name, above=above)
    add("subclass", id=KDD + "Quantity", above=KDD + "Datum")
    db = duckdb.connect(config={"threads": 1})
    db.execute(schema.create(schema.SOURCE_TABLES | schema.DERIVED_TABLES))
    for table, rows in tables.items():
        names = dict.fromkeys(name for row in rows for name in row)
        db.register("given", pa.table({name: [row.get(name) for row in rows] for name in names}))
        db.execute(f"INSERT INTO {table} BY NAME FROM given")
    db.unregister("given")
    return db
