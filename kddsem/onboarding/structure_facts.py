"""States how fields stand to each other: which repeat as samples, which go with a person, which name a value."""

import math
from collections import Counter, defaultdict
from itertools import pairwise
from statistics import fmean, median

from kddsem.mapping import dates, functions
from kddsem.onboarding import date_orders, hints, value_facts
from kddsem.onboarding.profile import Node, determines, one_to_one

_SHORTEST_RUN = 12
_DATE_PARTS = ("year", "month", "day", "hour", "minute")
_MOST_PAIRED = 40


def _by_owner(node: Node, texts: list[str]) -> list[list[str]]:
    groups = defaultdict(list)
    for owner, text in zip(node.owners, texts, strict=True):
        groups[owner].append(text)
    return list(groups.values())


def _increases(words: list[str]) -> bool:
    found = [value_facts.number(word) for word in words[:50]]
    return len(found) > 1 and all(a is not None and b is not None and a < b for a, b in pairwise(found))


def _is_even(words: list[str]) -> bool:
    steps = [b - a for a, b in pairwise(value_facts.number(word) or 0 for word in words[:50])]
    return _increases(words) and max(steps) <= 1.2 * min(steps)


def find_runs(top: Node) -> None:
    """Mark the repeated elements that are the samples of series."""
    for node in top.walk():
        fields = (
            node.fields()
            if node.seen_repeating and len(node.lineage) > 3 or node.seen_repeating and node.is_field
            else []
        )
        if not fields or len(fields) > 16 or any(each.seen_repeating for each in node.walk() if each is not node):
            continue
        length = median(Counter(node.owners).values())
        slow = any(
            each.has("TimeUnit")
            and not each.has("Decimals")
            and each.has("OnlyTime")
            and "min" in hints.words(each.label)
            for each in fields
        )
        if length < (2 * _SHORTEST_RUN if slow else _SHORTEST_RUN if len(fields) > 1 else 5):
            continue
        numeric = [each for each in fields if each.has("Numbers") and not each.has("Serial")]
        if numeric and all(
            each in numeric or each.has("Constant", "Unseen") or len(each.values) * 4 < len(node.owners)
            for each in fields
        ):
            if any(
                each.has("only:patient", "word:recordNumber", "only:variable", "only:code")
                and not each.documentation
                and not each.has("Constant")
                for each in fields
            ):
                continue
            node.run = True
            for each in numeric:
                runs = _by_owner(node, each.column(node))
                timed = each.has("OnlyTime", "word:id", "word:upkeep", "word:time") or all(map(_is_even, runs))
                each.note(Samples=True, Increasing=len(numeric) > 1 and timed and all(map(_increases, runs)))
    for node in top.fields():
        if node.has("Samples") and node.has("OnlyTime", "word:time", "word:elapsed") and not node.has("Generic"):
            runs = _by_owner(node, node.texts) if node.run else [functions.split_samples(text) for text in node.values]
            node.note(Increasing=runs and all(map(_increases, runs)))


def date_parts(year: Node) -> list[Node]:
    """The fields that hold the month, day, hour and minute that go with a year, as far as there are any."""
    stem, found = hints.without(year.words, "year"), []
    for part in _DATE_PARTS[1:]:
        alike = [each for each in year.up.children if each.has("Integers") and hints.says(each.label, part)]
        if not (same := [each for each in alike if hints.without(each.words, part) == stem and each not in found]):
            break
        found.append(same[0])
    return found if len(found) > 1 else []


def _state_dates(node: Node) -> None:
    if node.has("word:year") and all(len(text) == 4 for text in node.values) and (parts := date_parts(node)):
        node.facts -= {"is:Numbers", "is:Integers", "is:KeyLike"}
        node.note(Dates=True)
        for part in parts:
            part.note(DatePart=True)
    if node.has("Dates") and (orders := date_orders.possible(node)):
        years = sorted(int(day[:4]) for text in list(node.distinct)[:200] if (day := dates.iso(text, orders[0], 2030)))
        node.note(Old=len(years) > 2 and years[-1] - years[0] > 12 and median(years) < 2005)


def _persons(record: Node, visible: list[Node]) -> tuple[list[str], list[str]]:
    """For each occurrence of a record, who it is about: by all signs, and by the personal details alone."""
    details = [
        each
        for each in visible
        if each.values and not each.has("word:staff") and not each.up.has("word:staff")
        if each.has("word:personName", "only:sex", "Old") or (each.has("word:birth") and each.has("Dates"))
    ]
    named = [
        each for each in visible if each.has("only:patient", "word:recordNumber", "word:nationalNumber") and each.values
    ]
    named = named or [each for each in visible if each.has("only:id") and each.up.has("word:patient")]
    if not named and not any(each.has("Dates") for each in details):
        named = [each for each in visible if each.has("only:id") and each.has("Recurring")][:1]

    def joined(fields: list[Node]) -> list[str]:
        return ["|".join(row) for row in zip(*(each.column(record) for each in fields), strict=True)]

    return joined(named[:1] or details), joined(details) if any(not each.has("only:sex") for each in details) else []


def _explained(names: list[str], values: list[float | None]) -> float:
    """The share of the values' spread that lies between their names, less what chance would give."""
    groups = defaultdict(list)
    for name, value in zip(names, values, strict=True):
        if name and value is not None:
            groups[name].append(math.asinh(value * 10))
    every = [value for group in groups.values() for value in group]
    if len(groups) < 2 or len(every) < 1.5 * len(groups):
        return 0
    spread = [
        sum((value - mean) ** 2 for value in part) for part in (every, *groups.values()) for mean in [fmean(part)]
    ]
    return 1 - (sum(spread[1:]) / (len(every) - len(groups))) / (spread[0] / (len(every) - 1)) if spread[0] else 0


def reaches(field: Node, datum: Node) -> bool:
    """Whether a field could describe a datum: no element around it, short of the datum's, has data of its own."""
    shared = field.meets(datum)
    between = field.lineage[: field.lineage.index(shared)]
    return (
        field is not datum
        and not any(node.is_record or node.has("HoldsValues") for node in between[bool(not field.children) :])
        and not (between and field.is_record)
    )


def _state_names(value: Node, visible: list[Node]) -> None:
    """State what could name a value that has no name of its own."""
    near = [each for each in visible if reaches(each, value)]
    candidates = [
        each
        for each in near
        if each.has("Codes", "Words", "Integers", "UnseenText", "FreeText")
        and not each.has("Generic")
        or each.has("Codes", "Words")
    ]
    candidates = [
        each
        for each in candidates
        if not each.has("Annotation") or each.up is value or each.has("word:variable", "word:name", "word:id", "Loinc")
        if len(value.values) * 4 >= len(value.up.owners) or each.up is value
    ]
    for each in candidates:
        each.note(NearValue=True)
    if not value.has("Numbers") or value.has("Samples") or len(value.values) < 4:
        return
    known = {text: value_facts.number(text) for text in value.distinct}
    amounts = [known.get(text) for text in value.texts]
    units = [each.column(value) for each in near if each.has("UnitValues") and len(each.distinct) > 1]
    best: tuple[float, list[str]] = (0.0, [])
    for each in candidates[-_MOST_PAIRED:]:
        names = each.column(value)
        if each.has("UnitValues", "Ranges", "word:limit", "word:low", "word:high") or len(set(names)) * 1.5 > len(
            names
        ):
            continue
        share = _explained(names, amounts)
        each.note(Explains=share > 0.75, SetsUnit=share > 0.3 and any(determines(names, unit) for unit in units))
        if (
            share > max(best[0], 0.75)
            and not each.has("Steady")
            and (each.has("word:variable", "word:code") or not each.has("Numbers"))
        ):
            best = (share, names)
    for each in near if best[1] else ():
        if (
            each.has("Numbers")
            and each.record is value.record
            and not each.has("Generic", "word:variable", "only:code", "only:kind")
        ):
            each.note(SetByName=len(each.distinct) > 1 and determines(best[1], each.column(value)))


def _state_record(record: Node, visible: list[Node]) -> None:
    own = [each for each in record.own_fields() if not each.has("Samples")]
    persons, details = _persons(record, visible)
    persons = persons or [""] * len(record.owners)
    times = [each for each in own if each.has("Dates") and not each.has("word:birth", "word:paperwork", "Old")]
    days = [re_day[:10] for re_day in times[0].column(record)] if times else [""] * len(persons)
    occasions = list(zip(record.owners, persons, days, strict=True))
    stems = {each.words for each in own if each.has("Numbers")}
    for each in own:
        column = each.column(record)
        filled = [(place, text) for place, text in zip(occasions, column, strict=True) if text]
        steady = determines(persons, column)
        each.note(
            Steady=steady or (not each.values and record.has("word:patient")),
            Varies=not steady and len(each.distinct) > 1,
        )
        each.note(Always=len(filled) == len(column), Optional=len(filled) < len(column))
        each.note(
            OnePerPerson=len(set(details)) > 2 and one_to_one(details, column),
            Groups=record.seen_repeating and 2 < len(each.distinct) < 0.8 * len(column),
        )
        each.note(Qualifies=hints.without(each.words, "limit", "low", "high", "least", "most") in stems - {each.words})
        groups = defaultdict(list)
        for place, text in filled:
            groups[place].append(text)
        several = [group for group in groups.values() if len(group) > 1]
        apart = len(several) > 1 and sum(len(set(group)) > 1 for group in several) >= 0.8 * len(several)
        each.note(Separates=apart and each.has("Few") and not steady)
        if each.has("Numbers"):
            _state_order(each, record, column, list(groups.values()))


def _state_order(node: Node, record: Node, column: list[str], groups: list[list[str]]) -> None:
    """State whether a field counts, rises, or takes the same steps in each group of records."""
    found = [[n for text in group if (n := value_facts.number(text)) is not None] for group in groups]
    steps = [b - a for group in found for a, b in pairwise(group)]
    node.note(Rising=not steps or sum(step >= 0 for step in steps) >= 0.85 * len(steps))
    if not node.has("Integers") or len(column) < 4:
        return
    in_file = [
        b - a for group in _by_owner(record, column) for a, b in pairwise(int(t) for t in group if t.isdecimal())
    ]
    restarts = all(group[0] in (0, 1) for group in found if group) and all(step in (0, 1) for step in steps)
    rises = len(in_file) >= 8 and min(in_file) >= 0 and sum(step > 0 for step in in_file) >= 5
    node.note(Counter=(restarts and any(steps)) or rises)
    sets = Counter(frozenset(group) for group in found if len(set(group)) > 1)
    common = sets.most_common(1)[0][1] if sets else 0
    node.note(
        Grid=common >= max(3, 0.6 * len(groups))
        and not restarts
        and not node.has("YesNo", "Generic", "SetByName", "word:id", "word:variable", "word:code")
    )


def _is_measured(node: Node) -> bool:
    named = node.has("HasUnit", "word:quantity", "Decimals") or (node.has("Generic") and not node.has("Serial"))
    return node.has("Samples") or (node.has("Numbers") and named and bool(node.values or node.has("HasUnit")))


def _state_elements(top: Node) -> None:
    for node in top.fields():
        if node.has("Numbers") and node.has("Generic") or node.children:
            beside = [each for each in node.element.children if each.has("UnitValues", "only:unit")]
            node.note(HasUnit=beside and not node.has("word:id") or node.has("HasUnit"))
            node.note(Hertz=any(set(map(hints.fold, each.distinct)) & {"hz", "khz"} for each in beside))
    measured = {above for each in top.fields() if _is_measured(each) for above in each.lineage}
    valued = {
        above
        for each in top.fields()
        if each.has("Samples")
        or (each.has("Numbers") and each.has("Generic", "Aspect", "word:quantity") and not each.has("word:sampling"))
        for above in each.lineage
    }
    people = {
        above for each in top.fields() if each.has("only:patient", "word:recordNumber") for above in each.lineage[1:]
    }
    referred = {each.target.record for each in top.fields() if each.target}
    for node in top.walk():
        node.note(HoldsValues=node in valued)
        if node.children:
            own = node.own_fields()
            findings = [each for each in own if each.has("Few") and each.has("Codes", "Words") and each.has("Varies")]
            findings = [
                each
                for each in findings
                if not each.has("UnitValues", "Explains", "Flags", "word:staff", "word:upkeep", "word:note")
            ]
            node.note(Frame=node.is_record and node in measured and not any(map(_is_measured, own)))
            node.note(Element=True, Unmeasured=node not in measured and node not in people and len(node.lineage) > 2)
            node.note(Plain=node in measured and len(findings) <= 2, Coded=sum(each.has("Padded") for each in own) >= 6)
            undated = not any(
                each.has("Dates", "word:sex", "word:patient", "word:personName")
                or each.target
                and each.has("Groups")
                and each.has("word:case")
                for each in own
            )
            node.note(Catalogue=node in referred and undated and not node.has("word:patient"))


def state(top: Node) -> None:
    for node in top.fields():
        _state_dates(node)
    visible: dict[Node, list[Node]] = {top: []}
    for record in top.walk():
        if record.is_record and record.parent:
            visible[record] = visible[record.up.record] + record.own_fields()
            _state_record(record, visible[record])
    _state_elements(top)
    for node in top.fields():
        if node.has("Numbers") and node.children and node.is_record and not node.has("word:quantity", "word:id"):
            node.note(Generic=True)
        lonely = (
            node.has("Numbers")
            and not node.has("word:quantity", "word:id", "Serial")
            and any(each.has("UnitValues") and len(each.distinct) > 2 for each in node.up.children)
        )
        if node.has("Samples") or (
            node.has("Numbers")
            and (node.has("Generic", "Aspect") or lonely and node.has("Decimals") and not node.has("Few", "word:limit"))
        ):
            _state_names(node, visible[node.record])
            if (
                lonely
                and not node.has("Aspect")
                and not any(each.has("Generic") and each.has("Numbers") for each in node.up.children)
            ):
                node.note(Generic=any(each.has("Explains") for each in visible[node.record]))
        for each in visible[node.record] if node.has("Samples") else ():
            each.note(NearSeries=True)
    for node in top.fields():
        for each in (
            node.record.own_fields() if node.record.has("Catalogue") and node.record.own_fields()[0] is node else ()
        ):
            each.note(NearValue=True)
