"""Queries that must not run, and queries that must stop."""

import os
import signal
import subprocess
import threading

import duckdb
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kddsem.model.errors import UsageError
from kddsem.query import QueryTimeoutError, explain, quote, run

ENDLESS = "SELECT (MAX(CONCAT({0}(?a), STR(?b), STR(?c), STR(?d), STR(?e))) AS ?n) {{ {1} }}"
PRODUCT = " ".join(f"?{name} ?p{name} ?o{name} ." for name in "abcde")
SLOW = {"sql": ENDLESS.format("STR", PRODUCT), "oxigraph": ENDLESS.format("SHA512", PRODUCT)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("SELECT ?d {\n  ?d kdd:value }", "line 2, column 16: syntax error near }"),
        ("SELECT ?d {\n  ?d lonic:x ?v }", "line 2, column 6: the prefix lonic: is unknown. Declare it"),
        ("SELECT ?d { ?d kdd:value ?v", "line 1, column 11: this { has no partner"),
        ("SELECT ?d { ?d kdd:unit 'mg }", "line 1, column 25: this ' has no partner"),
        ("SELECT ?d { ?d <value> ?v }", "column 16: <value> is not an absolute IRI"),
        ("SELECT ?d (COUNT(*) AS ?n) { ?d ?p ?o }", "Add it to GROUP BY"),
        ("SELECT ?v { ?d ?p ?v BIND(1 AS ?v) }", "already in use"),
        ("SELECT COUNT(?d) { ?d ?p ?v }", "(COUNT(?x) AS ?result)"),
        ("SELECT * { _:b kdd:sex ?s OPTIONAL { _:b kdd:name ?n } }", "line 1"),
        ("ASK { FILTER(" + "!" * 50_000 + "true) }", "are chained"),
        ("SELECT ?v ?v { ?d ?p ?v }", "selected twice"),
        ("", "Start with SELECT"),
        ("PREFIX a: <a:>\nDELETE WHERE { ?s ?p ?o }", "line 2, column 1: DELETE is an update"),
        ("LOAD <urn:example:data>", "LOAD is an update"),
        ("SELECT * FROM <urn:example:data> { ?s ?p ?o }", "column 10: FROM is not allowed"),
        ("ASK {\n service silent <urn:example:peer> { ?s ?p ?o } }", "line 2, column 2: SERVICE is not allowed"),
        ("ASK { FILTER(1<2)SERVICE?peer#>\n{ ?s ?p ?o } }", "SERVICE is not allowed"),
        ("PREFIX : <urn:example:> ASK { SERVICE:peer {} }", "SERVICE is not allowed"),
        ("ASK { FILTER" + "(" * 5000 + "1" + ")" * 5000 + "}", "nest more than"),
        ("ASK { ?s ?p '\udcff' }", "not valid Unicode"),
    ],
    ids=lambda value: ascii(value[:30]),
)
def test_a_wrong_query_is_refused_with_its_place(text, message):
    with pytest.raises(UsageError) as refusal:
        explain(text)
    assert message in str(refusal.value)


def test_forbidden_words_are_allowed_as_names_and_text(db):
    text = 'SELECT ?service { BIND("SERVICE \\from" AS ?service) OPTIONAL { ?from kdd:service ?x } } # FROM'
    assert list(run(db, text).rows()) == [('"SERVICE \\from"',)]


def test_an_unknown_function_is_a_usage_error(db):
    with pytest.raises(UsageError, match="urn:kddsem:model:median"):
        list(run(db, "SELECT (kdd:median(?v) AS ?m) { ?d kdd:value ?v }").rows())


@pytest.fixture
def workers(monkeypatch):
    """The processes that a test starts."""
    started, start = [], subprocess.Popen

    def recorded(*arguments, **options):
        started.append(start(*arguments, **options))
        return started[-1]

    monkeypatch.setattr(subprocess, "Popen", recorded)
    return started


@pytest.mark.parametrize("route", SLOW)
def test_a_time_limit_stops_the_query(db, workers, route):
    result = run(db, SLOW[route], timeout=0.4)
    assert result.route == route
    with pytest.raises(QueryTimeoutError, match=r"after 0\.4 s"):
        list(result.rows())
    assert [worker.returncode is None for worker in workers] == [False] * (route == "oxigraph")
    assert run(db, "ASK { ?s ?p ?o }", timeout=600).boolean


@pytest.mark.parametrize("route", SLOW)
def test_ctrl_c_stops_the_query(db, workers, route):
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    result, key = run(db, SLOW[route]), threading.Timer(0.4, os.kill, (os.getpid(), signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        key.start()
        result.frame() if route == "oxigraph" else list(result.rows())
    signal.signal(signal.SIGINT, before)
    assert all(worker.returncode is not None for worker in workers)
    assert run(db, "ASK { ?s ?p ?o }").boolean


@pytest.mark.parametrize("timeout", [0, -1, float("nan")])
def test_a_time_limit_must_be_positive(db, timeout):
    with pytest.raises(UsageError, match="above 0"):
        run(db, "ASK {}", timeout=timeout)


@settings(max_examples=200, deadline=None, derandomize=True, database=None)
@given(st.text(st.sampled_from("'\"\\\0\n;-/*$?eE\u00a0\u2003\ufeff") | st.characters(codec="utf-8")))
def test_a_quoted_text_is_that_text(text):
    assert duckdb.execute(f"SELECT {quote(text)}, {quote(text)}").fetchall() == [(text, text)]
