"""What a comparison found, as text and as JSON."""

import operator
from dataclasses import dataclass, field
from typing import Any, Literal

_HOLDS = {">=": operator.ge, "<=": operator.le, "<": operator.lt}


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 or value == int(value) else f"{value:.3g}"


@dataclass
class Section:
    """The results of one comparison. Each is printed as it comes."""

    figures: list[dict[str, Any]] = field(default_factory=list)
    targets: list[dict[str, Any]] = field(default_factory=list)
    checks: list[dict[str, Any]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    #: What could not be measured, and why.
    failures: list[str] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)
    seconds: float = 0.0

    def figure(self, what: str, value: float, unit: str = "s", remark: str = "") -> None:
        self.figures.append({"what": what, "value": value, "unit": unit, "remark": remark})
        print(f"  {what:<68}{number(value):>9} {unit:<3} {remark}".rstrip())

    def target(self, what: str, value: float, relation: Literal[">=", "<=", "<"], bound: float, unit: str) -> None:
        met = _HOLDS[relation](value, bound)
        self.targets.append(
            {"what": what, "value": value, "unit": unit, "relation": relation, "bound": bound, "met": met}
        )

    def check(self, what: str, difference: str | None) -> None:
        self.checks.append({"what": what, "difference": difference})
        print(f"  DISAGREE: {what}: {difference}" if difference else f"  agree: {what}")

    def equal(self, what: str, one: object, other: object) -> None:
        self.check(what, None if one == other else f"{one} against {other}")

    def note(self, text: str) -> None:
        self.notes.append(text)
        print(f"  {text}")

    def fail(self, reason: object) -> None:
        self.failures.append(str(reason))
        print(f"  NOT MEASURED: {reason}")

    @property
    def sound(self) -> bool:
        """Whether everything was measured, and all answers agree."""
        return not self.failures and not any(check["difference"] for check in self.checks)


def summary(sections: dict[str, Section]) -> str:
    lines = []
    for name, section in sections.items():
        for one in section.targets:
            found, wanted = f"{number(one['value'])} {one['unit']}", f"{one['relation']} {number(one['bound'])}"
            lines.append(f"{name:<8} {one['what']:<68} {found:>10}  {wanted:<9} {'met' if one['met'] else 'MISSED'}")
        lines += [f"{name:<8} DISAGREE: {check['what']}" for check in section.checks if check["difference"]]
        lines += [f"{name:<8} NOT MEASURED: {failure.splitlines()[0]}" for failure in section.failures]
    return "\n".join(lines)
