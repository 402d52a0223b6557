"""What is wrong with a domain, in words."""

from collections.abc import Iterable
from dataclasses import dataclass

from kddsem.model.errors import KddsemError


@dataclass(frozen=True)
class Problem:
    #: The verdict that it fails: "subsumption" or "instance".
    verdict: str
    what: str
    next_step: str = ""
    #: The statements that clash, each with its place. None of them can be left out.
    because: tuple[str, ...] = ()

    def lines(self) -> list[str]:
        first = f"{self.what.rstrip('.')}{', because:' if self.because else '.'}"
        if not self.because:
            return [f"{first} {self.next_step}".strip()]
        return [first, *(f"  - {reason}" for reason in self.because), self.next_step]

    def __str__(self) -> str:
        because = f", because: {'; '.join(self.because)}" if self.because else ""
        return f"{self.what.rstrip('.')}{because}. {self.next_step}".strip()

    def replacing(self, old: str, new: str) -> "Problem":
        what, next_step, *because = (text.replace(old, new) for text in (self.what, self.next_step, *self.because))
        return Problem(self.verdict, what, next_step, tuple(because))


class DomainError(KddsemError):
    """A domain fails its check."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = list(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        lines = (f"  {line}" for problem in self.problems for line in problem.lines())
        return "\n".join(["The domain fails its check, so nothing was changed.", *lines])
