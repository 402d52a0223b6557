"""Shrinks axioms that clash to a set from which none can be left out. HermiT itself gives no explanations."""

from collections.abc import Callable, Generator, Sequence
from itertools import chain

from kddsem.model.namespaces import RDFS
from kddsem.reasoning import hermit
from kddsem.reasoning.axioms import PROBE, Axiom, Axioms

#: Yields sets of axioms, is told which of them clash, and returns the smallest.
_Search = Generator[list[list[Axiom]], list[bool], list[Axiom]]


def _search(likely: list[Axiom], others: list[Axiom]) -> _Search:
    """Each round tests many subsets, since a start of the reasoner costs as much as fifty small tests."""
    sizes = [size for power in range(12) if (size := 24 << power) < len(likely)]
    starts = [*(likely[:size] for size in sizes), likely]
    clashes = yield starts
    kept = starts[clashes.index(True)] if True in clashes else likely + others
    if True not in clashes and not (yield [kept])[0]:
        return []  # the cause is something that is not grouped into axioms, such as a SWRL rule
    while True:
        count = len(kept) if len(kept) <= 64 else 32 if len(kept) <= 500 else 12
        groups = [kept[len(kept) * n // count : len(kept) * (n + 1) // count] for n in range(count)]
        clashes = yield [list(chain(*groups[:n], *groups[n + 1 :])) for n in range(count)]
        spare = [n for n, clash in enumerate(clashes) if clash]
        if not spare and count == len(kept):
            return kept
        if not spare:  # every group holds a culprit, so only single axioms can be spared
            clashes = yield [kept[:n] + kept[n + 1 :] for n in range(len(kept))]
            groups, spare = [[axiom] for axiom in kept], [n for n, clash in enumerate(clashes) if clash]
            if not spare:
                return kept
        # Two spare groups may stand in for each other, so they are taken back one by one until the clash returns.
        trials = [
            list(chain(*(group for n, group in enumerate(groups) if n not in spare[back:])))
            for back in range(len(spare))
        ]
        clashes = yield trials
        single = len(groups) == len(kept)
        kept = trials[back := clashes.index(True)]
        if single and back <= 1:
            return kept


def smallest(
    axioms: Axioms,
    demands: Sequence[Sequence[Axiom]],
    *,
    unlikely: Sequence[Axiom] = (),
    background: Callable[[list[Axiom]], list[str]] = lambda _: [],
) -> list[list[Axiom]]:
    """For each set of demands on the probe that the axioms cannot meet, a smallest set that clashes.

    The `unlikely` demands are tried last. `background` gives triples that hold with a set, but explain nothing.
    """
    searches = {}
    for number, demand in enumerate(demands):
        near = axioms.reached(name for axiom in demand for name in sorted(axiom.names))
        likely = dict.fromkeys([*demand, *near] if len(demand) == 1 else [*near, *demand])
        searches[number] = _search([*likely], [axiom for axiom in (*axioms.all, *unlikely) if axiom not in likely])
    asked = {number: next(search) for number, search in searches.items()}
    found = {}
    while asked:
        documents = [axioms.document(each) + background(each) for sets in asked.values() for each in sets]
        answers = iter(hermit.satisfiable(PROBE, documents))
        for number, sets in list(asked.items()):
            try:
                asked[number] = searches[number].send([not next(answers) for _ in sets])
            except StopIteration as done:
                found[number] = done.value
                del asked[number]
    return [found[number] for number in range(len(demands))]


def member_of(name: str) -> Axiom:
    """The demand that a class has a member. It has no words, since the problem that it explains states it."""
    return Axiom((f"<{PROBE}> <{RDFS}subClassOf> <{name}> .",), frozenset([name]), frozenset(), lambda _: "")
