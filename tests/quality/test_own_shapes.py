"""Shapes that users write: their reach across registers, the route through pySHACL, and their mistakes."""

import subprocess
import sys

import duckdb
import pytest
from quality.tables import LOCAL, Tables, shapes_file

from kddsem import quality
from kddsem.model.errors import UsageError
from kddsem.model.knowledge import Knowledge
from kddsem.quality.plan import fresh_plan

ON_DATA = "ex:S a sh:NodeShape ; sh:targetClass kdd:Datum ;"
SAME_CODE = "SELECT $this WHERE { $this kdd:code ?code . ?other kdd:code ?code FILTER(?other != $this) }"


def only(folder, text):
    """Knowledge whose only shapes are the given ones."""
    for name in ("conformance.ttl", "quality.ttl"):
        shapes_file(folder / "shapes", "", name)
    shapes_file(folder / "shapes", text)
    return Knowledge(folder)


def revalidate(tables, knowledge, register):
    tables.db.execute(f"BEGIN; CREATE OR REPLACE TEMP TABLE touched AS SELECT {register} AS register")
    quality.revalidate(tables.db, knowledge, "touched")
    tables.db.execute("COMMIT")


@pytest.mark.parametrize(
    "constraint",
    [
        "sh:property [ sh:path ( kdd:code [ sh:inversePath kdd:code ] ) ; sh:maxCount 1 ]",
        f'sh:sparql [ sh:select "{SAME_CODE}" ]',
        f'sh:sparql [ sh:select "{SAME_CODE} LIMIT 1" ]',
    ],
)
def test_a_shape_across_registers_follows_changes_to_any(tmp_path, constraint):
    tables, knowledge = Tables(), only(tmp_path, f"{ON_DATA} {constraint} .")
    data = []
    for _ in range(2):
        assert tables.flagged() == set()
        register = tables.node("register")
        data.append(tables.datum(register, code=LOCAL))
        revalidate(tables, knowledge, register)
    assert tables.flagged() == set(data)
    tables.db.execute(f"DELETE FROM datum WHERE register = {register}")
    revalidate(tables, knowledge, register)
    assert (tables.flagged(), quality.counts(tables.db)["Violation"]) == (set(), 0)


def test_a_local_shape_runs_on_the_scope_alone_and_keeps_other_findings(tmp_path):
    tables, knowledge = Tables(), only(tmp_path, f"{ON_DATA} sh:property [ sh:path kdd:code ; sh:minCount 1 ] .")
    registers = [tables.node("register") for _ in range(2)]
    data = [tables.datum(register) for register in registers]
    revalidate(tables, knowledge, registers[0])
    assert tables.flagged() == {data[0]}
    for _ in range(2):
        revalidate(tables, knowledge, registers[1])
    assert tables.flagged() == set(data)
    assert tables.db.execute("SELECT register FROM finding ORDER BY 1").fetchall() == [(one,) for one in registers]


def test_a_cached_plan_needs_no_compiler(tmp_path):
    path = shapes_file(tmp_path, f"{ON_DATA} sh:class kdd:Text .")
    script = f"""
import pathlib, sys
from kddsem.quality.plan import cached_plan
plan = cached_plan([pathlib.Path({str(path)!r})])
print(len(plan.checks), "kddsem.quality.compiler" in sys.modules, "rdflib" in sys.modules)
"""
    said = [subprocess.check_output([sys.executable, "-c", script], text=True).split() for _ in range(2)]
    assert said == [["1", "True", "False"], ["1", "False", "False"]]


def test_other_shapes_run_on_pyshacl_and_a_read_only_store(tmp_path):
    tables = Tables(str(tmp_path / "store.duckdb"))
    line = tables.datum(tables.node("register"), label="forbidden")
    tables.db.close()
    path = shapes_file(
        tmp_path,
        """<urn:example:> <http://www.w3.org/2002/07/owl#imports> <file:///absent.ttl> .
        ex:Ahead sh:targetClass kdd:Datum ; sh:property [ sh:path kdd:label ; sh:pattern "^(?!forb)" ] .
        ex:Compiled sh:targetClass kdd:Datum ; sh:path kdd:code ; sh:minCount 1 ; sh:severity sh:Warning .
        ex:Word a sh:ConstraintComponent ; sh:parameter [ sh:path <http://example.org/word> ] ;
            sh:validator [ a sh:SPARQLAskValidator ; sh:ask "ASK { FILTER NOT EXISTS { $value kdd:label $word } }" ] .
        ex:Custom sh:targetClass kdd:Datum ; <http://example.org/word> "forbidden" ; sh:message "Reword it." .""",
    )
    assert set(fresh_plan([path]).left) == {"<urn:example:Ahead>", "<urn:example:Custom>"}
    with duckdb.connect(tmp_path / "store.duckdb", read_only=True) as db:
        report = quality.validate(db, [path])
        assert quality.validate(db, None).findings == 0
    assert [(rule.rule, rule.count, rule.message, rule.examples[0].line) for rule in report.rules] == [
        ("urn:example:Ahead kdd:label", 1, "kdd:label does not meet sh:pattern ^(?!forb).", line),
        ("urn:example:Custom", 1, "Reword it.", line),
        ("urn:example:Compiled", 1, "kdd:code does not meet sh:minCount 1.", line),
    ]


def test_declared_prefixes_paths_and_templates(tmp_path):
    tables = Tables()
    tables.datum(tables.node("register"), label='a "b"')
    path = shapes_file(
        tmp_path,
        """ex: sh:declare [ sh:prefix "k" ; sh:namespace "urn:kddsem:model:" ] .
        ex:S sh:targetClass kdd:Datum ; sh:path kdd:label ; sh:sparql [ sh:prefixes ex: ;
            sh:message "{?value} of {?c}" ;
            sh:select "SELECT $this ?value ?c { $this $PATH ?value ; a ?c FILTER(?c = k:Quantity) } # SERVICE" ] .""",
    )
    assert [one.detail for one in quality.validate(tables.db, [path]).results] == ['a "b" of kdd:Quantity']


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        ("sh:class kdd:Text kdd:Datum", "not valid Turtle"),
        ('sh:property [ sh:path kdd:code ; sh:minCount "one" ]', "a whole number"),
        ("sh:property [ sh:minCount 1 ]", "an sh:path"),
        ("sh:minCount 1", "needs a property"),
        ("sh:severity ex:Grave", "one of sh:Violation"),
        ('sh:in "female"', "not a list"),
        ("sh:property [ sh:path [ ex:odd 1 ] ; sh:minCount 1 ]", "not a SHACL path"),
        ('sh:js [ sh:jsFunctionName "f" ]', "JavaScript"),
        ('sh:sparql [ sh:select "SELECT $this WHERE {" ]', "no partner"),
        ('sh:sparql [ sh:select "SELECT ?s WHERE { ?s ?p ?o }" ]', r"SELECT \$this"),
        ('sh:sparql [ sh:select "SELECT $this WHERE { SERVICE <urn:example:x> { $this ?p ?o } }" ]', "SERVICE"),
        (
            r'sh:target [ sh:select "SELECT ?this { \\u0053ERVICE <urn:example:x> { ?this ?p 1 } }" ]',
            "SERVICE",
        ),
    ],
)
def test_mistakes_are_named_with_their_line(tmp_path, mistake, words):
    path = shapes_file(tmp_path, f"# a comment\n{ON_DATA} {mistake} .\n\nex:T a sh:NodeShape .\n")
    with pytest.raises(UsageError, match=rf"own\.ttl: line 3: .*{words}"):
        quality.validate(Tables().db, [path])


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UsageError, match=r"absent\.ttl"):
        quality.validate(Tables().db, [tmp_path / "absent.ttl"])
