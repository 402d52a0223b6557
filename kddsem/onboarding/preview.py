"""Runs a domain's mapping on the samples, and sums up what comes out."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from lxml import etree

from kddsem.mapping import values
from kddsem.mapping.stylesheet import Stylesheet
from kddsem.onboarding.concepts import Variable
from kddsem.onboarding.samples import Sample
from kddsem.onboarding.steps import name_of

_BRANCHES = ("records", "register", "measurement", "condition")
_PARTS = ("identifier", "name", "address", "telecom", "coding")
_ROWS = 12


@dataclass
class Preview:
    patients: set[str] = field(default_factory=set)
    variables: dict[tuple[str, str, str], Variable] = field(default_factory=dict)
    #: How often each branch of the tree occurs, by its way from the register.
    tree: Counter[tuple[str, ...]] = field(default_factory=Counter)
    #: The first value of each of the first variables.
    rows: list[dict[str, str]] = field(default_factory=list)
    rejected: Counter[str] = field(default_factory=Counter)

    def _datum(self, element: etree._Element, context: dict[str, str]) -> None:
        kind, code = name_of(element), element.get("code", "")
        key = (kind, element.get("system", ""), code)
        variable = self.variables.setdefault(key, Variable(key[1], code, kind, element.get("label", "")))
        variable.conditions.add(context["conditions"])
        number = values.number(element.get("value", ""))
        count = len(element.findtext("{*}samples", "").split())
        if not variable.values and (number is not None or count) and len(self.rows) < _ROWS:
            rate = f" at {float(hertz):g} Hz" if values.number(hertz := element.get("rate", "")) else ""
            shown = f"{count} samples{rate}" if count else element.get("value", "")
            self.rows.append(
                context | {"variable": variable.label or code, "value": shown, "unit": element.get("unit", "")}
            )
        if number is not None or count:
            variable.values.append((element.get("unit", ""), number or 0))

    def add(self, element: etree._Element, way: tuple[str, ...], context: dict[str, str]) -> None:
        kind = name_of(element)
        elapsed = element.get("elapsed") and f"{float(values.number(element.get('elapsed', '')) or 0) / 86400:g} d"
        context = context | {"time": element.get("time") or elapsed or context["time"]}
        if kind == "register":
            identifier = element.find("{*}identifier")
            context["patient"] = "" if identifier is None else identifier.get("value", "")
            self.patients.add(context["patient"] or str(len(self.patients)))
        elif kind == "condition":
            context["conditions"] = ", ".join(filter(None, [context["conditions"], element.get("label")]))
        name = element.get("code", "").partition("=")[0] if kind in _BRANCHES else ""
        way = (*way, f"{kind} {name}".strip()) if kind != "records" else way
        self.tree[way] += 1
        if kind not in _BRANCHES:
            self._datum(element, context)
        for child in element if kind in _BRANCHES else ():
            if name_of(child) not in _PARTS:
                self.add(child, way, context)


def preview(mapping: Path, samples: list[Sample]) -> Preview:
    found, stylesheet = Preview(), Stylesheet(mapping)
    for sample in samples:
        mapped = stylesheet.apply(sample.batch)
        found.add(mapped.root, (), dict.fromkeys(("patient", "time", "conditions"), ""))
        found.rejected.update(reason for _, reason in mapped.rejected)
    del found.tree[()]
    return found
