"""Generated shapes give pySHACL's findings. KDDSEM_SHAPE_SEEDS sets how many files of ten shapes are tried."""

import os
import random
from collections import Counter

import pytest
from quality.tables import LOCAL, TEMPERATURE, Tables, by_pyshacl, comparable, iri, shapes_file

from kddsem.quality.engine import findings
from kddsem.quality.plan import Plan, fresh_plan

SEEDS = int(os.environ.get("KDDSEM_SHAPE_SEEDS", "9"))
CLASSES = ["kdd:Register", "kdd:Datum", "kdd:Quantity", "kdd:Category", "kdd:Measurement", "concept:BodyTemperature"]
LINKS = ["kdd:register", "kdd:hasDatum", "kdd:hasMeasurement", "kdd:measurement", "kdd:code", "kdd:coding", "kdd:alias"]
TEXTS = ["kdd:label", "kdd:unit", "kdd:sex", "kdd:identifier", "kdd:status"]
NUMBERS = ["kdd:value", "kdd:low", "kdd:high"]
PROPERTIES = [*LINKS, *TEXTS, *NUMBERS, "kdd:birthDate", "kdd:time", "kdd:answer", "rdf:type", "ex:absent"]
TERMS = ['"female"', '"Cel"', '"a test"', '"17"', "loinc:8310-5", "ex:local", "kdd:Quantity", iri("register", 1)]
QUERIES = [
    "SELECT $this ?value WHERE { $this kdd:value ?value FILTER(?value > 37) }",
    "SELECT $this WHERE { FILTER NOT EXISTS { $this kdd:code ?code } }",
    "SELECT $this WHERE { { FILTER(isIRI($this)) } OPTIONAL { $this kdd:unit ?unit } FILTER(!BOUND(?unit)) }",
    "SELECT $this ?value WHERE { { $this kdd:unit ?value } UNION { BIND($this AS ?value) } }",
    "SELECT $this ?value WHERE { $this kdd:code ?code . ?value kdd:code ?code FILTER(?value != $this) }",
    "SELECT $this ?value { { SELECT DISTINCT $this ?value { ?value kdd:register $this } } }",
    "SELECT $this { { SELECT $this (COUNT(*) AS ?n) { $this kdd:hasDatum ?d } GROUP BY $this } FILTER(?n > 2) }",
]


def populate(tables):
    dice = random.Random(1)
    for born in ("1980-06-15", "1990", None):
        register = tables.node("register", birth_date=born, sex=dice.choice(["female", "male", None]))
        for value in dice.sample(["17", "A-4", "x"], dice.randint(0, 3)):
            tables.node("identifier", register=register, value=value)
        tables.add("alias", register=register, alias=register + 1000)
        visit = tables.datum(register, "2020-05-01", table="measurement")
        for _ in range(dice.randint(2, 5)):
            code, top = dice.choice([TEMPERATURE, LOCAL, None]), dice.random() < 0.5
            row = {"code": code, "codings": code and f"{code} urn:example:more", "top": top}
            if dice.random() < 0.7:
                row |= {name: dice.choice([None, 0, 36.5, 37, 88]) for name in ("value", "low", "high")}
                row["unit"] = dice.choice(["Cel", "mg", None])
            else:
                row |= {
                    "kind": "Diagnosis",
                    **dice.choice([{"answers": LOCAL}, {"plain_answer": "Cel"}]),
                    "status": "x",
                }
            datum = tables.datum(register, dice.choice([None, "2019-01-01T10:00Z", "2021"]), **row)
            if not top:
                spaces = {"parent_space": "measurement", "child_space": "datum"}
                tables.add("link", register=register, parent=visit, child=datum, direct=True, **spaces)
    return tables


class Generator(random.Random):
    def some(self, items, most=3):
        return " ".join(self.sample(items, self.randint(1, most)))

    def path(self, depth=2):
        if depth == 0 or self.random() < 0.6:
            return self.choice(PROPERTIES)
        link, rest = self.choice(LINKS), self.path(depth - 1)
        return self.choice(
            [
                f"( {link} {rest} )",
                f"[ sh:inversePath {link} ]",
                f"( [ sh:inversePath {link} ] {rest} )",
                f"[ sh:alternativePath ( {link} {rest} ) ]",
                f"[ sh:{self.choice(['zeroOrMore', 'oneOrMore', 'zeroOrOne'])}Path {link} ]",
            ]
        )

    def property(self, depth):
        kind = self.random()
        # pySHACL orders and spells values of other types in ways of its own, so these stay with one type.
        if kind < 0.12:
            limit = f"sh:{self.choice(['min', 'max'])}{self.choice(['In', 'Ex'])}clusive {self.choice([0, 37, 36.5])}"
            order = f"sh:lessThan{self.choice(['', 'OrEquals'])} {self.choice(NUMBERS)}"
            return f"sh:path {self.choice(NUMBERS)} ; {self.choice([limit, order])}"
        if kind < 0.24:
            tests = ["sh:minLength 3", "sh:maxLength 2", 'sh:pattern "^[a-f]"', 'sh:pattern "^C" ; sh:flags "i"']
            return f"sh:path {self.choice([*TEXTS, *LINKS])} ; {self.choice(tests)}"
        count = f"{self.choice(['Min', 'Max'])}Count {self.randint(0, 2)}"
        if kind < 0.45:
            return f"sh:path {self.path()} ; sh:m{count[1:]}"
        if kind < 0.55 and depth:
            return f"sh:path {self.path()} ; sh:qualifiedValueShape {self.shape(depth - 1)} ; sh:qualified{count}"
        return f"sh:path {self.path()} ; {self.constraint(depth)}"

    def shape(self, depth):
        return f"[ {self.property(depth) if self.random() < 0.4 else self.constraint(depth)} ]"

    def constraint(self, depth):
        if depth and self.random() < 0.5:
            name = self.choice(["node", "not", "and", "or", "xone", "property"])
            if name == "property":
                return f"sh:property [ {self.property(depth - 1)} ]"
            if name in ("node", "not"):
                return f"sh:{name} [ {self.constraint(depth - 1)} ]"
            return f"sh:{name} ( {self.shape(depth - 1)} {self.shape(depth - 1)} )"
        return self.choice(
            [
                f"sh:class {self.choice(CLASSES)}",
                f"sh:datatype xsd:{self.choice(['string', 'double', 'date', 'dateTime'])}",
                f"sh:nodeKind sh:{self.choice(['IRI', 'Literal', 'BlankNode', 'IRIOrLiteral', 'BlankNodeOrIRI'])}",
                f"sh:in ( {self.some(TERMS)} )",
                f"sh:hasValue {self.choice(TERMS)}",
                f"sh:{self.choice(['equals', 'disjoint'])} {self.choice(PROPERTIES)}",
                f"sh:closed true ; sh:ignoredProperties ( {self.some(PROPERTIES, 12)} )",
            ]
        )

    def root(self, number):
        target = self.choice(
            [
                *(f"sh:targetClass {name}" for name in CLASSES),
                "sh:targetClass kdd:Quantity, kdd:Register, concept:BodyTemperature",
                f"sh:targetSubjectsOf {self.choice(PROPERTIES)}",
                f"sh:targetObjectsOf {self.choice([*LINKS, *TEXTS])}",
                f"sh:targetNode {self.choice(TERMS)}",
            ]
        )
        kind = self.random()
        if kind < 0.1:
            body = f'sh:sparql [ sh:select "{self.choice(QUERIES)}" ]'
        else:
            body = f"sh:property [ {self.property(2)} ]" if kind < 0.7 else self.constraint(2)
        return f"ex:S{number} a sh:NodeShape ; {target} ; sh:severity sh:{self.choice(['Info', 'Warning'])} ; {body} ."


@pytest.fixture(scope="module")
def ward():
    tables = populate(Tables())
    return tables, tables.graph()


@pytest.mark.parametrize("seed", range(SEEDS))
def test_generated_shapes(ward, seed, tmp_path):
    tables, graph = ward
    dice = Generator(seed)
    paths = [shapes_file(tmp_path, "\n".join(dice.root(number) for number in range(10)))]
    plan = fresh_plan(paths)
    assert not plan.left
    assert comparable(findings(tables.db, plan, paths)) == by_pyshacl(graph, paths), paths[0].read_text()


@pytest.mark.parametrize("seed", range(SEEDS // 3))
def test_a_local_check_needs_one_register_at_a_time(ward, seed, tmp_path):
    db, dice = ward[0].db, Generator(-seed)
    paths = [shapes_file(tmp_path, "\n".join(dice.root(number) for number in range(10)))]
    plan, parts = Plan([check for check in fresh_plan(paths).checks if check.local]), []
    for (register,) in db.execute("SELECT id FROM register").fetchall():
        db.execute(f"CREATE OR REPLACE TEMP TABLE touched AS SELECT {register} AS register")
        parts += findings(db, plan, paths, "touched")
    assert Counter(parts) == Counter(findings(db, plan, paths))
