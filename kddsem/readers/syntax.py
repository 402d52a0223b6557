"""Tells a file's syntax from its first bytes. Its name decides nothing."""

import re
from collections import Counter
from pathlib import Path

_HEAD_BYTES = 1 << 16
_ARCHIVES = {b"\x1f\x8b": "Gzip", b"PK\x03\x04": "Zip", b"PK\x05\x06": "Zip"}
_MAGIC = {
    b"\0\0\0\x01Bud1": "Housekeeping",  # .DS_Store
    b"\0\x05\x16\x07": "Housekeeping",  # AppleDouble
    b"%PDF-": "Binary",
}
_XML = re.compile(rb"\s*<[?!A-Za-z_\x80-\xff]")
_JSON = re.compile(rb'\s*(\{\s*(["}]|$)|\[\s*([\[{"\]]|$))')
_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x19]")
_SEPARATOR = re.compile(rb"(?<=\S)[,;|](?=\S)|\t")
_WORD = re.compile(rb"""[(\["'*`_]*[A-Za-z\x80-\xff][A-Za-z\x80-\xff'-]*[)\]"'*`_.,;:!?]*""")
_LOG_LINE = re.compile(rb"^.{0,60}\b(INFO|DEBUG|WARN|WARNING|ERROR|TRACE)\b[\]:]? ")


def archive_kind(path: Path) -> str | None:
    with path.open("rb") as file:
        head = file.read(4)
    return next((name for start, name in _ARCHIVES.items() if head.startswith(start)), None)


def traits_of(path: Path) -> tuple[str, ...]:
    """Classes of the structural vocabulary that the file belongs to. The first is its syntax."""
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if magic := next((name for start, name in _MAGIC.items() if head.startswith(start)), None):
        return (magic,)
    # Without byte-order marks and zero bytes, the ASCII of any encoding reads alike.
    head = head.lstrip(b"\xef\xbb\xbf\xff\xfe\0").replace(b"\0", b"")
    if not head.strip():
        return ("Empty",)
    if _XML.match(head):
        return ("Xml",)
    if _JSON.match(head):
        return ("Json",)
    if len(_CONTROL.findall(head)) * 100 > len(head):
        return ("Binary",)
    return ("Text", *_kind_of_text(head))


def _kind_of_text(head: bytes) -> tuple[str, ...]:
    lines = [line.strip() for line in head.splitlines()[:200] if line.strip()]
    if sum(bool(_LOG_LINE.match(line)) for line in lines) * 2 > len(lines):
        return ("Log",)
    separators, rows = Counter(len(_SEPARATOR.findall(line)) for line in lines).most_common(1)[0]
    if separators and rows * 2 >= len(lines):
        return ("Table",)
    tokens = [token for line in lines for token in line.split() if token.strip(b"#*-=|:`>")]
    return ("Prose",) if sum(bool(_WORD.fullmatch(token)) for token in tokens) * 2 > len(tokens) else ()
