"""Rewrites a regular expression for RE2, which DuckDB uses, if it is in the part that pyoxigraph reads alike."""

import re

from kddsem.query.sql import UnsupportedError

#: RE2 takes these as ASCII only, and pyoxigraph as Unicode.
_CLASSES = {
    "d": r"\p{Nd}",
    "s": r"\t-\r\x{85}\p{Z}",
    "w": r"\p{L}\p{M}\p{Nd}\p{Nl}\p{Pc}\x{200c}\x{200d}\x{24b6}-\x{24e9}\x{1f130}-\x{1f149}\x{1f150}-\x{1f169}"
    r"\x{1f170}-\x{1f189}",
}
_SIGN = r"\\[\\.+*?()|\[\]{}^$/nrt-]"
_MEMBER = rf"(?:{_SIGN}|[^\\\[\]&~|-]|&(?!&)|~(?!~)|\|(?!\|))"
_ATOM = rf"{_SIGN}|\\[dswDSW]|\[\^?+-?(?:\\[dsw]|{_MEMBER}(?:-{_MEMBER})?)++-?\]|[^\\\[\]{{}}()|*+?^$]|\)"
_REPEAT = r"(?:[*+?]|\{[0-9]{1,2}(?:,[0-9]{0,2})?\})\??"
_PORTABLE = re.compile(rf"(?:(?:{_ATOM})(?:{_REPEAT})?|\((?:\?:)?|[|^$])*+")
_PIECE = re.compile(r"\\.|.", re.DOTALL)


def translate(pattern: str, flags: str) -> str:
    if "q" in flags:
        pattern = re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", pattern)
    refusal = UnsupportedError(f"the regular expression {pattern!r} with the flags {flags!r}")
    nested_counts = re.search(r"\{.*\)\{", pattern, re.DOTALL)  # RE2 limits their product
    if set(flags) - set("ismq") or nested_counts or not _PORTABLE.fullmatch(pattern):
        raise refusal
    try:
        re.compile(pattern)
    except re.error:
        raise refusal from None
    pieces, inside = [], False
    for piece in _PIECE.findall(pattern):
        inside = piece == "[" or (inside and piece != "]")
        if members := _CLASSES.get(piece[1:].lower()):
            piece = members if inside else f"[{'^' * piece.isupper()}{members}]"
        pieces.append(piece)
    modes = "".join(sorted(set(flags) - {"q"}))
    return (f"(?{modes})" if modes else "") + "".join(pieces)


def replacement(pattern: str, flags: str, text: str) -> str:
    """The replacement for a pattern that `translate` accepts. The engines differ on matches of nothing."""
    compiled = re.compile(re.escape(pattern) if "q" in flags else pattern)
    groups = [int(number) for number in re.findall(r"\$([0-9])", text)]
    plain = re.fullmatch(r"(?:[^\\$]|\$[0-9](?![0-9A-Za-z_]))*", text) and not ("q" in flags and groups)
    if not plain or compiled.search("") or max(groups, default=0) > compiled.groups:
        raise UnsupportedError(f"replacing {pattern!r} with {text!r}")
    return text.replace("$", "\\")
