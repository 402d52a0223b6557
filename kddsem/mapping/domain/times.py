"""Writes the XSLT that reads times and birth dates."""

from lxml import etree

from kddsem.mapping.domain import paths, templates
from kddsem.mapping.domain.layout import Bound, Layout
from kddsem.mapping.domain.paths import Steps, literal

ROLES = ("time", "clock", "elapsed")
_LATEST_BIRTH = "2030"


def _written(layout: Layout, bound: Bound, at: Steps) -> str:
    """XPath for a date's text, put together from its parts if it has several."""
    text = layout.text(bound, at)
    others = [Bound(layout.beside(bound.field, name), bound.via) for name in bound.field.lists.get("with", ())]
    if not others:
        return text
    joined = "".join(
        f", '{mark}', format-number({layout.text(other, at)}, '00')"
        for mark, other in zip("-- ::", others, strict=False)
    )
    return f"concat({text}{joined})"


def _unread(layout: Layout, bound: Bound, at: Steps) -> templates.Slots:
    field = bound.field
    spelling = field.options.get("dates", "year first")
    advice = "to `day first` or `month first`" if spelling == "unknown" else f"if `{spelling}` is not how it is spelt"
    reason = (
        f"The date at {paths.absolute(field.path)} cannot be read for certain. "
        f"Set `dates` on line {field.line} of domain.yaml {advice}."
    )
    return {"nodes": layout.nodes(bound, at), "reason": literal(reason), "spelling": literal(spelling)}


def _days_on(layout: Layout, date: Bound, clock: Bound, at: Steps) -> str:
    """XPath that is 1 where a clock time would fall before its start, and otherwise 0."""
    start = f"{_written(layout, date, at)}, {literal(date.field.options.get('dates', 'year first'))}"
    reading, begun = (
        f"translate(substring(k:time({given}), 1, 16), '-T:', '')"
        for given in (f"{start}, {layout.text(clock, at)}", start)
    )
    return f"string(number({reading} < {begun}))"


def set_time(layout: Layout, element: etree._Element, bounds: list[Bound], at: Steps, *, levels: list[int]) -> None:
    """Give an element its time, from the fields that hold there, nearest first, each with its distance."""
    found: dict[str, tuple[Bound, int]] = {}
    for bound, level in zip(bounds, levels, strict=True):
        found.setdefault(bound.field.role, (bound, level))
    date, level = found.get("time", (None, max(levels, default=0)))
    clock, elapsed = (found[role][0] if role in found and found[role][1] <= level else None for role in ROLES[1:])
    unit = literal(elapsed.field.options["unit"]) if elapsed else None
    if date is None:
        if elapsed:
            element.set("elapsed", f"{{k:seconds({layout.text(elapsed, at)}, {unit})}}")
        return
    if zones := layout.around(at, "zone"):
        element.set("zone", f"{{{layout.text(zones[0], at)}}}")
    more = f", {layout.text(clock, at) if clock else literal('')}" if clock or elapsed else ""
    more += f", {layout.text(elapsed, at)}, {unit}" if elapsed else ""
    if clock and not elapsed and clock.field.flag("overnight"):
        more += f", {_days_on(layout, date, clock, at)}, 'd'"
    slots = {**_unread(layout, date, at), "text": _written(layout, date, at), "more": more}
    plain = not more and not date.field.options and not date.field.lists.get("with")
    if plain:
        element.set("time", f"{{{slots['text']}}}")
    templates.add(templates.add(element, "unless-iso", slots) if plain else element, "time", slots)


def set_life_date(layout: Layout, register: etree._Element, attribute: str, bound: Bound, at: Steps) -> None:
    latest = str(int(float(bound.field.options.get("latest", _LATEST_BIRTH))))
    slots = {"attribute": literal(attribute), "text": _written(layout, bound, at), "latest": latest}
    templates.add(register, "life-date", {**_unread(layout, bound, at), **slots})
