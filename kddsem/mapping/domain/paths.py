"""The paths of a domain file: a small part of XPath, parsed so that no text of the user's becomes code."""

import re
from typing import NamedTuple

from lxml import etree

#: The last step of a path that stands for the name of its element.
NAME = "name()"

#: The position that is written [same]: that of the datum among its own siblings.
SAME = -1

_WORD = r"@?[^\s/\[\]@='\"()*]+"
_TEST = re.compile(
    rf"""\[(?:(\d+|same)|(?P<absent>not\()?({_WORD}(?:/{_WORD})*)(?:=(?:'([^']*)'|"([^"]*)"))?(?(absent)\)))\]"""
)
_STEP = re.compile(rf"(//?)(name\(\)|\*|{_WORD})((?:{_TEST.pattern})*)(\[\])?")


class Test(NamedTuple):
    """What is in square brackets: a position, or a path that is there, is not there, or has a value."""

    path: str = ""
    value: str | None = None
    absent: bool = False
    position: int = 0

    def __str__(self) -> str:
        quote = '"' if "'" in (self.value or "") else "'"
        stated = self.path if self.value is None else f"{self.path}={quote}{self.value}{quote}"
        place = "same" if self.position == SAME else self.position
        return f"[{place or (f'not({stated})' if self.absent else stated)}]"


class Step(NamedTuple):
    name: str
    tests: tuple[Test, ...] = ()
    #: Whether the element may lie at any depth, also within its own kind.
    deep: bool = False
    #: Whether all elements of this name are taken together, as the samples of a series are.
    many: bool = False

    def __str__(self) -> str:
        return "/" * self.deep + self.name + "".join(map(str, self.tests)) + "[]" * self.many

    @property
    def title(self) -> str:
        """What the step is called: by the value that selects it, or else by its name."""
        return next((test.value for test in self.tests if test.value and not test.absent), None) or local(
            self.name
        ).lstrip("@")


Steps = tuple[Step, ...]


def local(name: str) -> str:
    return "@" * name.startswith("@") + name.rpartition(":")[2].lstrip("@")


def show(steps: Steps) -> str:
    return "/" * steps[0].deep + "/".join(map(str, steps)) if steps else "."


def absolute(steps: Steps) -> str:
    return "".join(f"/{step}" for step in steps)


def parse(text: str) -> Steps:
    """The steps of an absolute or relative path. Raises ValueError if it is none."""
    if text == ".":
        return ()
    rest, steps = text if text.startswith("/") else "/" + text, list[Step]()
    while rest:
        found = _STEP.match(rest)
        if not found or (steps and (steps[-1].name == NAME or steps[-1].name[0] == "@")):
            raise ValueError(text)
        tests = tuple(
            Test(
                test[3] or "",
                test[4] if test[5] is None else test[5],
                bool(test[2]),
                SAME if test[1] == "same" else int(test[1] or 0),
            )
            for test in _TEST.finditer(found[3])
        )
        for name in (found[2], *(name for test in tests if test.path for name in test.path.split("/"))):
            if name not in (NAME, "*"):
                etree.QName(local(name).lstrip("@"))
        steps.append(Step(found[2], tests, found[1] == "//", found[0].endswith("[]")))
        rest = rest[found.end() :]
    return tuple(steps)


class Literal(str):
    """An XPath expression that is a fixed text."""

    text: str


def literal(text: str) -> Literal:
    quoted = "concat('" + text.replace("'", "', \"'\", '") + "')" if "'" in text else f"'{text}'"
    expression = Literal(quoted)
    expression.text = text
    return expression


class XPaths:
    """Writes steps as XPath, for elements in one namespace, in none (""), or in "any"."""

    def __init__(self, namespace: str) -> None:
        self._namespace = namespace

    def _name(self, name: str) -> str:
        bare = local(name).lstrip("@")
        if name[0] == "@":
            return f"@*[local-name()='{bare}']" if ":" in name else name
        if name == "*":
            return name
        return f"*[local-name()='{bare}']" if self._namespace == "any" else f"s:{bare}" if self._namespace else bare

    def test(self, test: Test) -> str:
        if test.position == SAME:
            return "count(current()/preceding-sibling::*[name() = name(current())]) + 1"
        if test.position:
            return str(test.position)
        path = "/".join(map(self._name, test.path.split("/")))
        stated = path if test.value is None else f"{path}={literal(test.value)}"
        return f"not({stated})" if test.absent else stated

    def _step(self, step: Step) -> str:
        return self._name(step.name) + "".join(f"[{self.test(test)}]" for test in step.tests)

    def pattern(self, steps: Steps) -> str:
        return "".join("/" * (1 + step.deep) + self._step(step) for step in steps)

    def between(self, start: Steps, goal: Steps, *, every: bool = False) -> str:
        """The way from one path to another. A field of a recursive element is the nearest one's, or `every` one's."""
        shared = next((n for n, (a, b) in enumerate(zip(start, goal, strict=False)) if a != b), None)
        shared = min(len(start), len(goal)) if shared is None else shared
        down = ["descendant::" * step.deep + self._step(step) for step in goal[shared:] if step.name != NAME]
        up = [".."] * (len(start) - shared)
        if shared and goal[shared - 1].deep and down and up:
            up = [f"ancestor-or-self::{self._step(goal[shared - 1])}" + ("" if every else f"[{'/'.join(down)}][1]")]
        elif any(step.deep for step in start[shared:]):
            up = [f"ancestor::{self._step(start[shared - 1])}[1]"] if shared else [""]
        return "/".join(up + down) or "."

    def inherited(self, start: Steps, goal: Steps, *, every: bool = False) -> str:
        """Like `between`, also where the start is the recursive element itself."""
        if start and start[-1].deep and goal[: len(start)] == start and len(goal) > len(start):
            down = self.between(start, goal)
            return f"ancestor-or-self::{self._step(start[-1])}{'' if every else f'[{down}][1]'}/{down}"
        return self.between(start, goal, every=every)
