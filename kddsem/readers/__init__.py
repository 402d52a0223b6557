"""Readers turn a file into XML records. They give no meaning to anything; mappings do."""

from collections.abc import Iterator
from pathlib import Path

from lxml import etree

from kddsem.model.errors import InputError
from kddsem.readers import batch, json, table
from kddsem.readers.batch import WHOLE, Batch, Part
from kddsem.readers.json import read_json, split_json
from kddsem.readers.syntax import traits_of
from kddsem.readers.xml import opening_of, read_xml, split_xml

__all__ = ["WHOLE", "Batch", "Part", "opening", "read", "read_batch", "split", "traits_of"]

_READERS = {"Xml": read_xml, "Json": read_json, "Text": table.read_text, "Xlsx": table.read_xlsx}


def split(path: Path, syntax: str, record: str | None = None) -> list[Part]:
    """The parts of a file that can be read apart. `record` is the path of an XML format's independent records.

    With the path `/`, a record may need those before it, so text of any syntax stays whole.
    """
    if syntax == "Xlsx":
        return table.split_xlsx(path)
    if path.stat().st_size > batch.PART_BYTES and record != "/":
        if syntax == "Text":
            return table.split_text(path)
        if syntax == "Json":
            return split_json(path)
        if syntax == "Xml" and record:
            return split_xml(path, record)
    return [WHOLE]


def read_batch(path: Path, syntax: str, part: Part = WHOLE) -> Batch:
    if syntax not in _READERS:
        raise InputError("it is not XML, JSON or a table", "Export the data in one of those.")
    return _READERS[syntax](path, part)


def read(path: Path) -> Iterator[Batch]:
    """The records of a file, a batch at a time."""
    syntax, *kinds = traits_of(path)
    if syntax == "Empty":
        raise InputError("the file is empty", "Export it again.", 1)
    if syntax == "Text" and "Table" not in kinds:
        raise InputError("it is text, but no table", "Give it a row of column names, and commas or tabs between cells.")
    for part in split(path, syntax):
        yield read_batch(path, syntax, part)


def opening(path: Path, syntax: str) -> etree._Element | None:
    """The root of a file with at least its first elements, or None if its syntax has no reader."""
    if syntax == "Xml":
        return opening_of(path)
    if syntax in ("Text", "Xlsx"):
        return table.opening_of(path, syntax) if "Table" in traits_of(path) else None
    return json.opening_of(path) if syntax == "Json" else None
