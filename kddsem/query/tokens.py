"""Reads the tokens and terms of a query."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kddsem.model.namespaces import PREFIXES, RDF, XSD
from kddsem.query.sql import UnsupportedError
from kddsem.query.tree import Const, Var

_LOCAL = r"(?:[\w:%-]|\\.)"
_TOKEN = re.compile(
    rf"""(?:\s|\#[^\n\r]*)*+(?:
      (?P<variable>[?$]\w+)
    | (?P<iri><[^<>"{{}}|^`\x00-\x20]*>)
    | (?P<string>\"\"\"(?:[^\\]|\\.)*?\"\"\"|'''(?:[^\\]|\\.)*?'''|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')
    | (?P<blank>_:\w(?:\.*[\w-])*)
    | (?P<name>(?:[^\W\d_](?:\.*[\w-])*+)?:(?:(?!-){_LOCAL}(?:\.*{_LOCAL})*)?)
    | (?P<double>(?:[0-9]+\.?[0-9]*|\.[0-9]+)[eE][+-]?[0-9]+)
    | (?P<decimal>[0-9]*\.[0-9]+)
    | (?P<integer>[0-9]+)
    | (?P<language>@[a-zA-Z]+(?:-[a-zA-Z0-9]+)*)
    | (?P<word>\w+|\^\^|&&|\|\||[<>!]=|.)
    )""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|.)")
_CONTROLS = {"t": "\t", "n": "\n", "r": "\r", "b": "\b", "f": "\f"}
NUMBERS = ("integer", "decimal", "double")


class Token(NamedTuple):
    """`word` is the text in upper case for a keyword or a sign, and empty for any other token."""

    kind: str
    text: str
    start: int
    word: str


def tokenise(text: str, at: int = 0) -> Iterator[Token]:
    while found := _TOKEN.match(text, at):
        kind, at = found.lastgroup or "", found.end()
        yield Token(kind, found[kind], found.start(kind), found[kind].upper() if kind == "word" else "")


def _unescape(text: str) -> str:
    def character(found: re.Match[str]) -> str:
        code = found[1]
        if len(code) == 1:
            return _CONTROLS.get(code, code)
        if 0xD800 <= int(code[1:], 16) <= 0xDFFF:
            raise UnsupportedError("an escaped surrogate")
        return chr(int(code[1:], 16))

    return _ESCAPE.sub(character, text)


class UnexpectedError(UnsupportedError):
    """The parser cannot go on at a token."""

    def __init__(self, token: Token) -> None:
        super().__init__(f"the syntax at {token.text or 'the end'}")
        self.start = token.start


class Reader:
    """A position in the tokens of a query."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = [*tokenise(text), *[Token("end", "", len(text), "")] * 2]
        self.at = 0
        self.prefixes = dict(PREFIXES)

    @property
    def next(self) -> Token:
        return self.tokens[self.at]

    def take(self) -> Token:
        if self.next.kind == "end":
            raise self.unexpected()
        self.at += 1
        return self.tokens[self.at - 1]

    def accept(self, *words: str) -> str:
        """Take the next token if it is one of the words, and say which."""
        return self.take().word if self.next.word in words else ""

    def expect(self, word: str) -> None:
        if not self.accept(word):
            raise self.unexpected()

    def unexpected(self) -> UnexpectedError:
        return UnexpectedError(self.next)

    def reread_as_operator(self) -> None:
        """In `?v<3&&?v>1`, what looks like an IRI starts with a comparison."""
        start = self.next.start
        sign = "<=" if self.text.startswith("<=", start) else "<"
        self.tokens[self.at : -2] = [Token("word", sign, start, sign), *tokenise(self.text, start + len(sign))]

    def prologue(self) -> None:
        while self.accept("PREFIX"):
            prefix = self.take().text[:-1]
            self.prefixes[prefix] = self.iri().text

    def variable(self) -> Var:
        if self.next.kind != "variable":
            raise self.unexpected()
        return Var(self.take().text[1:])

    def iri(self) -> Const:
        if self.next.kind == "iri":
            return Const(_unescape(self.take().text[1:-1]))
        prefix, _, local = self.next.text.partition(":")
        if self.next.kind != "name" or prefix not in self.prefixes:
            raise self.unexpected()
        self.take()
        return Const(self.prefixes[prefix] + local.replace("\\", ""))

    def at_signed_number(self) -> bool:
        after = self.tokens[self.at + 1]
        return self.next.word in ("+", "-") and after.kind in NUMBERS and after.start == self.next.start + 1

    def constant(self) -> Const:
        sign = self.take().text if self.at_signed_number() else ""
        token = self.next
        if token.kind in NUMBERS:
            return Const(sign + self.take().text, XSD + token.kind)
        if self.accept("TRUE", "FALSE"):
            return Const(token.text.lower(), XSD + "boolean")
        if token.kind != "string":
            return self.iri()
        quotes = 3 if self.take().text[:3] in ('"""', "'''") else 1
        text = _unescape(token.text[quotes:-quotes])
        if self.next.kind == "language":
            return Const(text, RDF + "langString", self.take().text[1:].lower())
        return Const(text, self.iri().text if self.accept("^^") else XSD + "string")
