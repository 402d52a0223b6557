"""JSON keeps its lines, and its opening shows the reasoner what the whole would."""

import json

import pytest

from kddsem import InputError, readers
from kddsem.model.structure import Vocabulary
from kddsem.readers import batch
from kddsem.reasoning.lift import outline

OBSERVATIONS = [
    {"resourceType": "Observation", "status": str(number), "_status": {"id": "s"}, "value": 1.50}
    for number in range(500)
]
FILES = {
    "bundle": json.dumps({"resourceType": "Bundle", "entry": [{"resource": each} for each in OBSERVATIONS]}),
    "lines": "\n".join(map(json.dumps, OBSERVATIONS)),
    "plain": json.dumps([{"status": [[number, None], True]} for number in range(500)], indent=1),
}


@pytest.mark.parametrize("text", FILES.values(), ids=FILES)
def test_the_opening_has_the_outline_of_the_whole(inbox, monkeypatch, text):
    monkeypatch.setattr(batch, "PART_BYTES", 1 << 14)
    path = inbox("a.json", text)
    whole, opening = readers.read_batch(path, "Json").root, readers.opening(path, "Json")
    names = {each.tag.rpartition("}")[2] for each in whole.iter()}
    vocabulary = Vocabulary(frozenset({*names, "@value"}), frozenset(map(str, range(500))))
    assert outline(opening, vocabulary) == outline(whole, vocabulary)
    assert len(list(opening.iter())) < len(list(whole.iter()))


def test_the_opening_of_a_damaged_file_is_refused_with_its_line(inbox):
    with pytest.raises(InputError, match="not well-formed JSON") as refused:
        readers.opening(inbox("a.json", '{"a": 1,\n"b": }'), "Json")
    assert refused.value.line == 2


@pytest.mark.parametrize(("between", "lines"), [(" ", [1, 1, 1, 3, 3, 3]), ("\n", [1, 2, 2, 4, 4, 4])])
def test_each_element_has_the_line_of_its_object(inbox, between, lines):
    read = readers.read_batch(inbox("a.json", '{"a":' + between + '{"b": 1}}\n\n{"a": {"b": 2}}'), "Json")
    assert [read.line(each) for each in read.root.iterdescendants()] == lines


def test_null_only_holds_a_place_in_fhir(inbox):
    name = {"given": [None, "Ada", None], "_given": [{"id": "g"}, None, None], "family": None}
    root = readers.read_batch(inbox("a.json", json.dumps({"resourceType": "Patient", "name": [name]})), "Json").root
    assert [dict(each.attrib) for each in root[0]] == [{"id": "g"}, {"value": "Ada"}]


@pytest.mark.parametrize("cut", ['{"a": "b', '{"a": 1,', '{"a":'])
def test_a_line_that_is_cut_short_is_the_one_reported(inbox, cut):
    with pytest.raises(InputError, match="not well-formed JSON") as refused:
        readers.read_batch(inbox("a.json", "\n".join(['{"a": 1}', cut, '{"a": 3}', '{"a": 4}'])), "Json")
    assert refused.value.line == 2
