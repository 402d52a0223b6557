"""Generated queries give pyoxigraph's answers. KDDSEM_QUERY_SEEDS sets how many run."""

import os

import pytest
from query import oracle
from query.generator import Generator

from kddsem.query import run
from kddsem.query.engine import run_on_oxigraph

SEEDS = int(os.environ.get("KDDSEM_QUERY_SEEDS", "240"))


@pytest.mark.parametrize("part", range(4))
def test_generated_queries_agree(db, graph, part):
    seeds, on_sql, answered = range(part, SEEDS, 4), 0, 0
    for seed in seeds:
        text = Generator(seed).query()
        result = run(db, text)
        ours, theirs = oracle.both(result, graph, text)
        assert ours == theirs, f"seed {seed}: {text}"
        on_sql += result.route == "sql"
        answered += bool(ours)
    assert on_sql > 0.85 * len(seeds)
    assert answered > 0.3 * len(seeds)


def test_the_triples_given_to_pyoxigraph_are_enough(db, graph):
    for seed in range(SEEDS // 10):
        text = Generator(f"fallback {seed}").query()
        ours, theirs = oracle.both(run_on_oxigraph(db, text), graph, text)
        assert ours == theirs, f"seed {seed}: {text}"


def test_a_scope_is_the_graph_of_its_registers(db):
    limited = oracle.load(db, "chosen")
    for seed in range(SEEDS // 6):
        text = Generator(f"scope {seed}").query()
        ours, theirs = oracle.both(run(db, text, scope="chosen"), limited, text)
        assert ours == theirs, f"seed {seed}: {text}"
