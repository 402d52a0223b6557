"""Reads the bytes of a part, and cuts a file into parts at given marks."""

import mmap
import re
from collections.abc import Iterator
from pathlib import Path

from kddsem.model.errors import InputError
from kddsem.readers import batch
from kddsem.readers.batch import Part

EXPORT_AGAIN = "The file is damaged or cut short: mend that line, or export it again."


def read_part(path: Path, part: Part) -> bytes:
    size = (path.stat().st_size if part.end is None else part.end) - part.start
    if size > batch.MAX_DOCUMENT_BYTES:
        raise InputError(
            f"one document of {size >> 20} MiB is over the limit of {batch.MAX_DOCUMENT_BYTES >> 20} MiB",
            "Export it as several files, or as NDJSON.",
        )
    with path.open("rb") as file:
        file.seek(part.start)
        return part.head + file.read(size) + part.tail


def cut(path: Path, mark: re.Pattern[bytes], head: bytes = b"", tail: bytes = b"") -> Iterator[Part]:
    """Parts that each begin at a match of `mark`. The file's own start and end serve its first and last part."""
    start, lines = 0, 0
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        while end := _next(mark, data, start + batch.PART_BYTES):
            yield Part(start, end, lines, head if start else b"", tail)
            lines += file.read(end - start).count(b"\n")
            start = end
    yield Part(start, None, lines, head if start else b"")


def _next(mark: re.Pattern[bytes], data: mmap.mmap, start: int) -> int | None:
    found = mark.search(data, start)
    return found.start() if found else None
