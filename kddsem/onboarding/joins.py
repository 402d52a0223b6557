"""Finds the fields that refer to the keys of other records, where no schema declares them."""

from kddsem.onboarding import hints
from kddsem.onboarding.profile import Node


def _is_key(node: Node) -> bool:
    """Whether no two records of a file have the same value."""
    files = node.within(node.lineage[-1])
    unique = len(set(zip(files, node.texts, strict=True))) == len(node.texts) == len(node.record.owners)
    return unique and len(node.record.lineage) > 2 and node.has("KeyLike", "Codes")


def _stem(node: Node) -> set[str]:
    parts = hints.without(node.words, "id", "filler")
    return {"patient" if hints.says(part, "patient") else part[:4] for part in parts}


def _evidence(reference: Node, key: Node) -> float:
    """How well a field fits as a reference to a key; 0 if it does not."""
    found = sum(value in key.distinct for value in reference.distinct) / len(reference.distinct)
    table = set().union(*map(_stem, key.record.lineage[:2]))
    same = bool(_stem(reference)) and (
        _stem(reference) == _stem(key) or (not _stem(key) and bool(_stem(reference) & table))
    )
    telling = min(map(len, reference.distinct)) >= 4 or not reference.has("Integers")
    if found < (0.5 if same else 0.95) or reference.has("HasUnit", "YesNo", "SexValues", "UnitValues"):
        return 0
    if (
        not same
        and not (telling and len(reference.distinct) > 1)
        and not (reference.has("word:id") and _stem(reference) and not _stem(key))
    ):
        return 0
    own_key = _stem(reference) & _stem(reference.element) and reference.element is not reference
    if (own_key and _is_key(reference)) or not key.has(
        "word:id",
        "word:patient",
        "word:variable",
        "word:name",
        "word:recordNumber",
        "word:nationalNumber",
        "word:case",
        "Serial",
    ):
        return 0
    if _is_key(reference) and _standing(reference) >= _standing(key):
        return 0
    return (
        found
        + same
        + bool(_stem(reference) & table)
        + 0.5 * len(reference.distinct) / len(key.distinct)
        + _standing(key)[1] / 2
    )


def _standing(node: Node) -> tuple[int, bool, bool, int]:
    """Of two keys with the same values, that of the higher standing is referred to."""
    fields = node.record.own_fields()
    personal = any(each.has("word:birth", "word:sex") for each in fields)
    return len(node.distinct), personal, not _stem(node) or bool(_stem(node) & _stem(node.record)), -fields.index(node)


def find(top: Node) -> None:
    fields = [node for node in top.fields() if node.values and node.has("KeyLike", "Codes")]
    fields = [node for node in fields if not any(each.has("word:staff") for each in (node, node.up))]
    fields = [
        node for node in fields if not node.has("Annotation") or node.has("word:id", "word:variable", "word:patient")
    ]
    keys = [node for node in fields if node.record.seen_repeating and _is_key(node)]
    for node in fields:
        if node.target is None and not node.has("Samples"):
            apart = [key for key in keys if key.record not in node.lineage]
            fits = [
                (_evidence(node, key), key)
                for key in apart
                if next(iter(node.distinct)) in key.distinct or _stem(node) == _stem(key)
            ]
            score, best = max(fits, key=lambda fit: fit[0], default=(0, None))
            node.target = best if score else None
    for node in top.fields():
        seen = {node}
        while node.target and node.target.target and node.target not in seen:
            seen.add(node.target)
            node.target = node.target.target
        if node.target is node:
            node.target = None
