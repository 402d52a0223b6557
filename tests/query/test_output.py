"""Results and the graph in each format, on both routes."""

import csv
import io
import subprocess
import sys

import pandas as pd
import pyoxigraph
import pytest
from query import oracle

from kddsem.model.columns import COLUMNS
from kddsem.model.errors import UsageError
from kddsem.model.namespaces import KDD, XSD
from kddsem.query import execution, ntriples, run, write_graph
from kddsem.query.engine import run_on_oxigraph

EVERYTHING = "SELECT ?s ?p ?o ?sex ?never { ?s ?p ?o OPTIONAL { ?s kdd:sex ?sex } }"
RDF_FORMATS = {"nt": pyoxigraph.RdfFormat.N_TRIPLES, "turtle": pyoxigraph.RdfFormat.TURTLE}

both_routes = pytest.mark.parametrize("ask", [run, run_on_oxigraph])


def written(result, format):
    stream = io.BytesIO()
    result.write(stream, format)
    return stream.getvalue()


def read(data, format):
    return pyoxigraph.parse_query_results(data, pyoxigraph.QueryResultsFormat.from_extension(format))


def solutions(data, format):
    return sorted((tuple(term and str(term) for term in row) for row in read(data, format)), key=repr)


def triples(data, format):
    return sorted(tuple(map(str, quad.triple)) for quad in pyoxigraph.parse(data, RDF_FORMATS[format]))


@both_routes
@pytest.mark.parametrize("format", ["tsv", "json", "xml"])
def test_a_w3c_format_reads_back_as_the_same_terms(db, graph, monkeypatch, ask, format):
    monkeypatch.setattr(execution, "BATCH", 100)
    result = ask(db, EVERYTHING)
    expected = sorted(oracle.expected(graph, EVERYTHING, result.variables), key=repr)
    assert solutions(written(result, format), format) == expected
    assert solutions(written(ask(db, "SELECT ?d { ?d kdd:value 'none' }"), format), format) == []
    assert read(written(ask(db, "ASK { ?d kdd:value ?v }"), format), format)
    assert not read(written(ask(db, "ASK { ?d kdd:value 'none' }"), format), format)


@pytest.mark.parametrize("format", ["tsv", "json", "xml"])
def test_languages_and_blank_nodes_are_written(db, format):
    result = run(db, r'SELECT ("\"é\"@x"@fr AS ?text) (BNODE() AS ?blank) ("1"^^<urn:a&b> AS ?odd) {}')
    ((text, blank, odd),) = solutions(written(result, format), format)
    assert (text, blank[:2], odd) == (r'"\"é\"@x"@fr', "_:", '"1"^^<urn:a&b>')


@both_routes
def test_csv_is_plain_text_that_a_spreadsheet_does_not_run(db, ask):
    cells = {
        '"=SUM(A1)"': "'=SUM(A1)",
        '"+x"': "'+x",
        '"-1+2"': "'-1+2",
        '"@a,b"': "'@a,b",
        r'"\tx"': "'\tx",
        r'"\rx"': "'\rx",
        '"-5"': "-5",
        "-1.5e-7": "-0.00000015",
        '"-P1D"^^xsd:dayTimeDuration': "-P1D",
        r'"a \"b\"\nc"': 'a "b"\nc',
        "loinc:1": "http://loinc.org/rdf/1",
        "UNDEF": "",
    }
    data = written(ask(db, f"SELECT ?x {{ VALUES ?x {{ {' '.join(cells)} }} }}"), "csv").decode()
    head, *rows = csv.reader(io.StringIO(data, newline=""))
    assert (head, sorted(rows)) == (["x"], sorted([cell] for cell in cells.values()))


@both_routes
@pytest.mark.parametrize("format", RDF_FORMATS)
def test_a_constructed_graph_reads_back(db, graph, ask, format):
    result = ask(db, "CONSTRUCT WHERE { ?s ?p ?o }")
    assert (result.form, result.default_format) == ("graph", "turtle")
    assert triples(written(result, format), format) == sorted(tuple(map(str, quad.triple)) for quad in graph)


@pytest.mark.parametrize(
    ("text", "format", "choices"), [("ASK {}", "nt", "csv, tsv"), ("DESCRIBE kdd:x", "csv", "turtle, nt")]
)
def test_a_format_must_suit_the_form(db, text, format, choices):
    with pytest.raises(UsageError, match=choices):
        written(run(db, text), format)


@both_routes
def test_a_frame_has_real_dtypes(db, ask):
    text = """SELECT * { VALUES (?iri ?real ?count ?some ?mixed ?flag ?time ?day ?wait ?text ?born) {
        (loinc:1 1.5e0 1 1 1 true "2020-01-02T03:04:05.5Z"^^xsd:dateTime "2020-01-02"^^xsd:date
            "-P1DT2.5S"^^xsd:dayTimeDuration "a\\"b" "1980"^^xsd:gYear)
        (<urn:kddsem:datum:000000000000000d> UNDEF 2 UNDEF 0.25 false UNDEF UNDEF UNDEF UNDEF "1950-03-04"^^xsd:date)
        } } ORDER BY ?count"""
    expected = {
        "iri": ["http://loinc.org/rdf/1", "urn:kddsem:datum:000000000000000d"],
        "real": [1.5, None],
        "count": [1, 2],
        "some": pd.array([1, None], "Int64"),
        "mixed": [1.0, 0.25],
        "flag": [True, False],
        "time": pd.array(["2020-01-02T03:04:05.5Z", None], "datetime64[us, UTC]"),
        "day": pd.array(["2020-01-02", None], "datetime64[s]"),
        "wait": pd.array([pd.Timedelta(seconds=-86402.5), None], "timedelta64[us]"),
        "text": ['a"b', None],
        "born": ["1980", pd.Timestamp("1950-03-04")],
    }
    pd.testing.assert_frame_equal(ask(db, text).frame(), pd.DataFrame(expected))
    empty = ask(db, "SELECT ?d ?v { ?d kdd:value ?v FILTER(?v > 1e9) }").frame()
    assert (list(empty.columns), len(empty)) == (["d", "v"], 0)
    assert list(ask(db, "DESCRIBE concept:Kidney").frame().columns) == ["subject", "predicate", "object"]


def test_a_time_with_an_offset_is_utc_in_a_frame(db):
    frame = run(db, 'SELECT ("2020-01-01T00:00:00-05:30"^^xsd:dateTime AS ?t) {}').frame()
    assert frame.t[0] == pd.Timestamp("2020-01-01T05:30:00Z")


@both_routes
def test_a_vast_result_streams_and_can_be_dropped(db, ask):
    rows = ask(db, "SELECT ?a ?b ?c ?d { ?a ?p ?w . ?b ?q ?x . ?c ?r ?y . ?d ?s ?z }").rows()
    assert len(next(rows)) == 4
    rows.close()
    assert db.sql("SELECT 1").fetchall() == [(1,)]


def test_a_result_never_gives_the_rows_of_a_later_query(db, monkeypatch):
    monkeypatch.setattr(execution, "BATCH", 10)
    rows = run(db, EVERYTHING).rows()
    next(rows)
    db.execute("FROM range(100)")
    with pytest.raises(UsageError, match="Read it to its end"):
        list(rows)
    assert len(db.fetchall()) == 100


@pytest.mark.parametrize("format", RDF_FORMATS)
def test_the_graph_has_one_triple_for_each_cell(db, format):
    stream = io.BytesIO()
    write_graph(db, stream, format)
    found = triples(stream.getvalue(), format)
    cells = sum(db.execute(f"SELECT count({c.sql}) FROM {c.relation.sql}").fetchall()[0][0] for c in COLUMNS)
    assert len(found) == len(set(found)) == cells
    assert found == triples(b"".join(ntriples(db)), "nt")
    assert ("<urn:kddsem:register:0000000000000001>", f"<{KDD}birthDate>", f'"1980"^^<{XSD}gYear>') in found


def test_triples_can_be_limited_to_registers_and_properties(db):
    found = triples(b"".join(ntriples(db, scope="chosen", properties=[KDD + "identifier", KDD + "problem"])), "nt")
    assert sorted(value for _, _, value in found) == ['"P2"', '"P4"', '"schema"']


def test_a_query_imports_nothing_heavy():
    script = """import io, sys, duckdb
from kddsem.query import run
run(duckdb.connect(), "SELECT (1 AS ?x) {}").write(io.BytesIO(), "csv")
print(*{"numpy", "pandas", "pyarrow", "rdflib"} & sys.modules.keys())"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.strip() == b""
