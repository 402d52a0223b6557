"""Runs a shipped mapping on a text or a file, and reads its canonical XML as the store would."""

import csv
from collections import Counter
from decimal import Decimal
from functools import cache
from pathlib import Path

import pytest
from lxml import etree

from kddsem.mapping.stylesheet import Stylesheet
from kddsem.readers import read

ROOT = Path(__file__).parents[2]
EXPORTS = ROOT.parent / "shared" / "data" / "exports"
needs_exports = pytest.mark.skipif(not EXPORTS.is_dir(), reason="the public exports are not at hand")

_INHERITED = ("nonFact", "time", "list", "register", "issued", "version", "edition")


@cache
def _stylesheet(name: str) -> Stylesheet:
    return Stylesheet(ROOT / "mappings" / f"{name}.xsl")


@cache
def _schema() -> etree.XMLSchema:
    return etree.XMLSchema(file=str(ROOT / "mappings" / "target.xsd"))


class Node:
    """An element of canonical XML. `node["time"]` is what it states or inherits, or the empty string."""

    def __init__(self, element):
        self.element = element
        self.kind = etree.QName(element).localname

    def __getitem__(self, name):
        line = [self.element, *(self.element.iterancestors() if name in _INHERITED else ())]
        return next((value for each in line if (value := each.get(name))), "")

    def __call__(self, *names):
        return tuple(self[name] for name in names)

    def _codings(self):
        return [self.element, *self.element.iterchildren("{*}coding")]

    @property
    def codes(self):
        return [code for each in self._codings() if (code := each.get("code"))]

    @property
    def code(self):
        return next(iter(self.codes), "")

    @property
    def label(self):
        return next((label for each in self._codings() if (label := each.get("label"))), "")

    @property
    def answers(self):
        return [each.get("code") or each.get("label") for each in self.element.iterchildren("{*}answer")]

    @property
    def parent(self):
        return Node(self.element.getparent())


class Result:
    """What a mapping made of one file, checked against the target XSD."""

    def __init__(self, mapping: str, path: Path):
        self.roots, self.account, self.rejected = [], Counter(), []
        for batch in read(path):
            mapped = _stylesheet(mapping).apply(batch)
            _schema().assertValid(mapped.root)
            self.roots.append(mapped.root)
            self.account += mapped.account
            self.rejected += [reason for _, reason in mapped.rejected]

    def all(self, *kinds):
        return [Node(each) for root in self.roots for each in root.iter(*(f"{{*}}{kind}" for kind in kinds))]

    def one(self, kind):
        (node,) = self.all(kind)
        return node

    def fates(self, ending):
        return {fate for path, fate in self.account if path.endswith(ending)}

    def words(self):
        """Every attribute of the output. Only the patient's own name, address and telecom are element text."""
        return " ".join(value for root in self.roots for each in root.iter() for value in each.attrib.values())


def exports(prefix: str) -> list[dict[str, str]]:
    """The rows of facts.tsv whose format starts with a prefix."""
    with (EXPORTS / "facts.tsv").open(encoding="utf-8") as table:
        rows = csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [row for row in rows if row["format"].startswith(prefix)]


def numbers(nodes: list[Node]) -> Counter[Decimal]:
    return Counter(Decimal(node["value"]) for node in nodes if node["value"] and node["value"][0] not in "<>")
