"""Knows, by their content, the files that lie beside an export and hold none of its data."""

import re
from pathlib import Path

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_THUMBNAIL_STREAM = re.compile(rb"Catalog|\d+_[0-9a-f]{8,}")
_FOLDER_SETTINGS = re.compile(rb"\s*\[(\.ShellClassInfo|ViewState|LocalizedFileNames)\]")
_CHECKSUM = re.compile(
    rb"[0-9a-f]{32,128} [ *](.*\.[a-z]\w*|[a-z_./][\w./-]*)|(MD5|SHA\d+) ?\(.+\) ?= [0-9a-f]{32,128}", re.IGNORECASE
)
_HTML = re.compile(
    rb"\s*(?:<\?xml[^>]*>\s*)?(?:<!--(?>.*?-->)\s*)*"
    rb"(?:#|<(?:!doctype html|html[\s>]|h[1-3][\s>]|img\s|a href|(?:p|div) (?:align|style)=))",
    re.IGNORECASE | re.DOTALL,
)
_MARKUP = re.compile(rb"<(style|script)\b.*?</\1>|<[^<>]*>", re.IGNORECASE | re.DOTALL)
_PACKAGE_LINK = re.compile(rb"""href=["']?(\./)?IHE_XDM[/\\]""", re.IGNORECASE)


def is_thumbnail_cache(path: Path, head: bytes) -> bool:
    """Thumbs.db has the container of an old Excel or Word file. The names of its first streams tell them apart."""
    if not head.startswith(_COMPOUND_FILE) or head[30:32] not in (b"\x09\0", b"\x0c\0"):
        return False
    with path.open("rb") as file:
        file.seek((int.from_bytes(head[48:52], "little") + 1) << head[30])
        names = [file.read(128)[:64].replace(b"\0", b"") for _ in range(4)]
    return any(map(_THUMBNAIL_STREAM.fullmatch, names))


def is_folder_settings(head: bytes) -> bool:
    return bool(_FOLDER_SETTINGS.match(head))


def is_checksum_list(lines: list[bytes]) -> bool:
    return all(map(_CHECKSUM.fullmatch, lines))


def is_package_index(head: bytes) -> bool:
    return bool(_HTML.match(head) and _PACKAGE_LINK.search(head))


def text_of_page(head: bytes) -> bytes:
    """The words of an HTML page. One with a table may be an export, so it gives none, like any other XML."""
    return _MARKUP.sub(b" ", head).strip() if _HTML.match(head) and b"<td" not in head.lower() else b""
