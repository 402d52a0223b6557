"""Generated queries give pyoxigraph's answers. KDDSEM_QUERY_SEEDS sets how many run."""

import os
from contextlib import suppress

import pytest
from query import oracle, sample_store
from query.generator import Generator

from kddsem.model.errors import UsageError
from kddsem.query import explain, run, vacant_relations
from kddsem.query.engine import run_on_oxigraph

SEEDS = int(os.environ.get("KDDSEM_QUERY_SEEDS", "240"))


def queries(name, count):
    """A query can be invalid, because the sides of a UNION share names."""
    found = []
    for seed in range(count):
        text = Generator(f"{name} {seed}").query()
        with suppress(UsageError):
            explain(text)
            found += [text] * oracle.has_one_answer(text)
    assert len(found) > 0.8 * count
    return found


@pytest.mark.parametrize("part", range(4))
def test_generated_queries_agree(db, graph, part):
    texts, on_sql, answered = queries(part, SEEDS // 4), 0, 0
    for text in texts:
        result = run(db, text)
        ours, theirs = oracle.both(result, graph, text)
        assert ours == theirs, text
        on_sql += result.route == "sql"
        answered += bool(ours)
    assert on_sql > 0.9 * len(texts)
    assert answered > 0.3 * len(texts)


def test_the_triples_given_to_pyoxigraph_are_enough(db, graph):
    for text in queries("fallback", SEEDS // 10):
        ours, theirs = oracle.both(run_on_oxigraph(db, text), graph, text)
        assert ours == theirs, text


def test_a_scope_is_the_graph_of_its_registers(db):
    limited = oracle.load(db, "chosen")
    for text in queries("scope", SEEDS // 6):
        ours, theirs = oracle.both(run(db, text, scope="chosen"), limited, text)
        assert ours == theirs, text


def test_leaving_out_what_a_store_has_none_of_changes_no_answer():
    with sample_store.build() as db:
        db.execute("DELETE FROM link; DELETE FROM condition; DELETE FROM origin WHERE space = 'condition'")
        graph, vacant = oracle.load(db), vacant_relations(db)
        assert "condition" in vacant
        for text in queries("vacant", SEEDS // 4):
            ours, theirs = oracle.both(run(db, text, vacant=vacant), graph, text)
            assert ours == theirs, text
