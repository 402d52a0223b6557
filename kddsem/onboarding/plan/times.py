"""Settles which of several times is that of measuring, and how each is spelt."""

import re
from collections import defaultdict

from kddsem.mapping import dates
from kddsem.onboarding import date_orders, hints, name_facts, structure_facts
from kddsem.onboarding.plan.choices import Choice, Plan
from kddsem.onboarding.profile import Node

#: A time of at most this merit serves only where there is no better one further out.
_WEAK = 25
_CERTAIN = 50


def _moments(node: Node, base: Node) -> list[str]:
    order = next(iter(date_orders.possible(node)), "year first")
    return [dates.iso(text, order) or "" for text in node.column(base)[:200]]


def _has_clock(node: Node) -> bool:
    return any(moment[11:19].strip("0:") for moment in _moments(node, node))


def _stem(node: Node) -> set[str]:
    return (
        {re.sub("(datum|zeit|tijd|date|time)$", "", word) for word in hints.without(node.words, "filler")}
        - {""}
        - set(word for word in node.words if hints.only((word,), "time", "clock") and len(word) < 8)
    )


def _best(rivals: list[Choice]) -> Choice:
    """The time of most merit. Of equals the earliest, since paperwork follows measuring."""

    def strength(choice: Choice) -> tuple[bool, int]:
        return bool(choice.node.values), choice.merit - 8 * (
            len(choice.node.values) * 2 < len(choice.node.record.owners)
        )

    equals = [choice for choice in rivals if strength(choice) == max(map(strength, rivals))]
    base = equals[0].node.record
    columns = [_moments(choice.node, base) for choice in equals[:8]]
    firsts = [min(filter(None, row), default="") for row in zip(*columns, strict=True)]
    wins = [sum(bool(a) and a == b for a, b in zip(column, firsts, strict=True)) for column in columns]
    best = equals[wins.index(max(wins))]
    if len(equals) > 1 and best.node.values:
        best.doubt(
            f"it is taken for the time of measuring since it comes before {next(e for e in equals if e is not best).node.label}"
        )
    return best


def _pair_with_values(plan: Plan) -> None:
    """A date such as weight_date is that of one value."""
    values = defaultdict(list)
    for choice in plan.having("value"):
        values[choice.node.up, frozenset(choice.node.words)].append(choice.node)
    for choice in plan.having("time", "clock"):
        own = values.get((choice.node.up, frozenset(_stem(choice.node))), [])
        if own and not own[0].has("Generic"):
            choice.options["of"] = own


def _by_scope(plan: Plan, role: str) -> dict[Node, list[Choice]]:
    holders, found = plan.holders(), defaultdict(list)
    for choice in plan.having(role):
        if "of" not in choice.options:
            found[plan.scope(choice.node, holders)].append(choice)
    return dict(sorted(found.items(), key=lambda item: len(item[0].lineage)))


def _outer(plan: Plan, scope: Node, chosen: dict[Node, Choice]) -> Choice | None:
    return next((chosen[each] for each in (*scope.lineage, *plan.joined(scope)) if each in chosen), None)


def _choose_dates(plan: Plan) -> dict[Node, Choice]:
    chosen: dict[Node, Choice] = {}
    for scope, rivals in _by_scope(plan, "time").items():
        chosen[scope] = best = _best(rivals)
        for choice in rivals:
            if choice is not best:
                choice.become("ignore", f"{best.node.title} is the time of measuring")
    for scope, best in list(chosen.items()):
        outer = _outer(plan, scope, {other: choice for other, choice in chosen.items() if other is not scope})
        unnamed = best.merit == 30 and outer is not None and outer.merit >= _CERTAIN
        if (
            outer
            and outer.node.values
            and (unnamed or (best.merit < _WEAK < outer.merit) or (best.merit == _WEAK and outer.merit >= _CERTAIN))
        ):
            best.become("ignore", f"{outer.node.title} is the time of measuring", doubtful=unnamed)
            del chosen[scope]
    persons = {above for choice in plan.having("identifier") for above in plan.record_of(choice.node).lineage[1:]}
    for scope, best in list(chosen.items()):
        if scope in persons and best.merit < _WEAK and any(other.merit > _WEAK for other in chosen.values()):
            chosen.pop(scope).become("ignore", "it is the time of the file")
    return chosen


def _choose_clocks(plan: Plan, chosen: dict[Node, Choice]) -> dict[Node, Choice]:
    clocks = {}
    for scope, rivals in _by_scope(plan, "clock").items():
        date = _outer(plan, scope, chosen)
        for choice in [each for each in rivals if each.node.has("word:birth", "word:death", "word:otherDay")]:
            choice.become("ignore", "it is the time of something else")
            rivals.remove(choice)
        if not rivals:
            continue
        stem = _stem(date.node) if date else set()
        best = max(rivals, key=lambda each: (bool(each.node.values), _stem(each.node) == stem, each.merit))
        whole = date is not None and _has_clock(date.node)
        from_zero = whole and sum(text.strip("0:") == "" for text in best.node.values) * 2 >= len(
            set(best.node.record.owners)
        )
        for choice in rivals:
            if choice is best and date and scope not in chosen and from_zero:
                choice.become("elapsed", "it starts from zero after each start", doubtful=True)
                choice.options["unit"] = "min"
            elif choice is not best or date is None or (whole and (scope in chosen or best.merit < _WEAK)):
                choice.become("ignore", "another field gives the time of measuring" if date else "no date goes with it")
            else:
                clocks[scope] = choice
    return clocks


def choose(plan: Plan) -> None:
    _pair_with_values(plan)
    chosen = _choose_dates(plan)
    clocks = _choose_clocks(plan, chosen)
    for scope, rivals in _by_scope(plan, "elapsed").items():
        best = max(rivals, key=lambda each: each.merit)
        exact = scope in clocks or (
            scope in chosen
            and chosen[scope].node.has("Varies")
            and chosen[scope].merit > _WEAK
            and not chosen[scope].node.has("Recurring")
        )
        for choice in rivals:
            if choice is best and not exact:
                choice.options.setdefault("unit", name_facts.time_unit_of(choice.node) or "min")
                if choice.doubtful and choice.merit == 20:
                    choice.doubt("minutes are assumed")
            elif choice.node.has("Few", "Grid"):
                choice.become("condition", "it marks the steps of a test")
            else:
                choice.become("ignore", "another field gives the time of measuring")
    for choice in plan.having("time"):
        if choice.merit <= 15 and len(plan.having("time")) == 1:
            choice.doubt(f"{choice.reason}, but there is no other")


def spell(plan: Plan) -> None:
    spellings = date_orders.spellings([node for node in plan.choices if node.has("Dates")])
    for choice in plan.having("time", "birth date", "death date"):
        node = choice.node
        if parts := node.has("word:year") and structure_facts.date_parts(node):
            choice.options["with"] = parts
        elif spellings[node] != "year first" or not all(re.match(r"\d{4}-", text) for text in node.stated[:50]):
            choice.options["dates"] = spellings[node]
        if choice.options.get("dates") == "unknown" and node.values:
            choice.doubt(
                "the samples do not show whether day or month comes first: set `dates` to `day first` or `month first`"
            )
        if choice.role == "birth date" and node.stated and re.fullmatch(r"\d\d?\D+\w+\D+\d\d|\d{6}", node.stated[0]):
            choice.options["latest"] = "2026"
            choice.doubt("its years have two digits, and are read as at most `latest`")
