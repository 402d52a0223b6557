"""Finds the facts that a correction, or a later version of their file, supersedes. Arrival never orders corrections."""

from collections import defaultdict
from collections.abc import Iterator

from kddsem.resolve.repeats import Claim, Fact, pair, same_circumstances

_FINAL, _CORRECTED = 1, 2
_STATUS_RANK = {
    **dict.fromkeys(("registered", "preliminary", "partial", "provisional", "unconfirmed", "draft", "new"), 0),
    **dict.fromkeys(("amended", "corrected", "appended"), _CORRECTED),
}
#: The non-facts that can take back a fact, with their rank among the statuses.
_RETRACTIONS = {"ruled out": _CORRECTED, "cancelled": _CORRECTED, "in error": _CORRECTED + 1}


def _standing(claim: Claim) -> int:
    return _RETRACTIONS.get(claim.non_fact or "") or _STATUS_RANK.get((claim.status or "").lower(), _FINAL)


def _can_correct(claim: Claim) -> bool:
    return claim.non_fact is None or claim.non_fact in _RETRACTIONS


def _outranked(claims: list[Claim]) -> Iterator[int]:
    """Those of the claims with one source id that a later one replaces.

    Senders reuse ids. So a claim for another time replaces one only if it says that it is a correction or has a
    higher version, and if no list uses the id for two things.
    """
    orders = [key for key in ("version", "issued", "edition") if all(getattr(c, key) is not None for c in claims)]
    rank = {claim.id: (*(getattr(claim, key) for key in orders), _standing(claim)) for claim in claims}
    reused = len({(claim.list, rank[claim.id]) for claim in claims}) < len(claims)
    ranked = sorted(claims, key=lambda claim: rank[claim.id])
    last, last_at = ranked[-1], {(claim.time, claim.elapsed): claim for claim in ranked}
    for claim in claims:
        revised = _standing(last) >= _CORRECTED or ("version" in orders and last.version != claim.version)
        later = last if revised and not reused else last_at[claim.time, claim.elapsed]
        if rank[later.id] > rank[claim.id] and (not reused or same_circumstances(claim, later)):
            yield claim.id


def _changed_in_place(facts: list[Fact]) -> Iterator[Fact]:
    """The facts of one time that the next version of their file lacks, where it has another value in their place."""
    by_path: dict[str, dict[Fact, dict[int, Claim]]] = defaultdict(lambda: defaultdict(dict))
    for fact in facts:
        for claim in fact.claims:
            by_path[claim.path][fact][claim.file_version] = claim
    for versions_of in by_path.values():
        newest = max(max(versions) for versions in versions_of.values())
        gone = {fact: versions[max(versions)] for fact, versions in versions_of.items() if newest not in versions}
        for fact, old in gone.items():
            new = [
                versions[max(versions)]
                for other, versions in versions_of.items()
                if max(versions) > old.file_version
                and old.file_version not in versions
                and same_circumstances(fact, other)
            ]
            rivals = sum(claim.file_version == old.file_version for claim in gone.values())
            exact = old.precision in ("minute", "second")
            # A day can hold many readings: there, only a shared id, or no ids and no doubt, shows a change.
            if any(
                (old.source and old.source == claim.source)
                or (rivals <= len(new) and (exact or not (old.source and claim.source)))
                for claim in new
            ):
                yield fact


def settle(claims: list[Claim]) -> Iterator[tuple[int, int, int, bool, bool]]:
    """Settle the claims of one register and code.

    For each claim of a repeated or superseded fact, yields its id, the id of the fact's leading claim, its rank
    behind that one, whether a correction outranks it, and whether the fact is superseded.
    """
    by_source = defaultdict(list)
    for claim in claims:
        if claim.source and _can_correct(claim):
            by_source[claim.source].append(claim)
    outranked = {each for group in by_source.values() if len(group) > 1 for each in _outranked(group)}
    facts = pair(claims)

    def corrected(fact: Fact) -> bool:
        confirmed = {claim.source for claim in fact.claims if claim.id not in outranked}
        return any(claim.id in outranked and claim.source not in confirmed for claim in fact.claims)

    superseded = set(filter(corrected, facts)) if outranked else set()
    if any(claim.file_version > 1 for claim in claims):
        at_time = defaultdict(list)
        for fact in facts:
            if fact not in superseded and _can_correct(first := fact.claims[0]):
                at_time[first.time, first.elapsed].append(fact)
        superseded.update(fact for group in at_time.values() if len(group) > 1 for fact in _changed_in_place(group))

    def precedence(claim: Claim) -> tuple[object, ...]:
        later = (-(claim.issued or 0), claim.path, -claim.file_version, claim.id)
        return claim.id in outranked, claim.margin or 0, *later

    for fact in facts:
        if len(fact.claims) > 1 or fact in superseded:
            ranked = sorted(fact.claims, key=precedence)
            replaced = fact in superseded and ranked[0].non_fact is None
            for rank, claim in enumerate(ranked):
                yield claim.id, ranked[0].id, rank, rank > 0 and claim.id in outranked, replaced
