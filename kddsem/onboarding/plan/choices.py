"""A plan: the role of each field, with its options, its reason, and the roles that it could fall back on."""

from dataclasses import dataclass, field

from kddsem.mapping.domain import paths
from kddsem.mapping.domain.spec import DATA
from kddsem.onboarding.profile import Node
from kddsem.onboarding.roles import Verdict


@dataclass(eq=False)
class Choice:
    node: Node
    role: str
    reason: str
    doubtful: bool = False
    merit: int = 0
    #: The verdicts of lower rank.
    others: list[Verdict] = field(default_factory=list)
    options: dict[str, str | list[str] | list[Node]] = field(default_factory=dict)

    def fall_back(self, *unfit: str) -> None:
        """Take the next verdict that gives neither the present role nor an unfit one."""
        left = [verdict for verdict in self.others if verdict.role not in (self.role, *unfit)]
        self.become("ignore", "nothing shows what it is")
        if left:
            self.role, self.reason, self.doubtful, self.merit = (
                left[0].role,
                left[0].reason,
                left[0].doubtful,
                left[0].merit,
            )
        self.others = left[1:]

    def become(self, role: str, reason: str, *, doubtful: bool = False) -> None:
        self.role, self.reason, self.doubtful, self.options = role, reason, doubtful, {}

    def doubt(self, reason: str) -> None:
        self.reason, self.doubtful = f"{self.reason}; {reason}" if self.doubtful else reason, True


class Plan:
    def __init__(self, top: Node, verdicts: dict[Node, list[Verdict]], kind: str) -> None:
        self.top, self.format = top, kind
        self.choices = {node: Choice(node, "", "", others=found) for node, found in verdicts.items()}
        for choice in self.choices.values():
            choice.fall_back()
            if best := [v.merit for v in verdicts[choice.node] if v.role == choice.role in ("identifier", "code")]:
                choice.merit = max(best)
        #: The elements that are written as records. The others are steps in the paths of fields.
        self.records = {node for node in top.walk() if node.is_record and node.parent}
        #: The fields that are written under a record further out, since only one of its lower records has them.
        self.homes: dict[Node, Node] = {}
        #: The lists whose entries go, place by place, with those of the lists beside them.
        self.paired: set[Node] = set()
        self.missing: list[str] = []
        self.decimal = "point"
        self.codes: dict[str, dict[str, str]] = {}
        #: The values that take their code from a field, with that field.
        self.coded: dict[Node, Node] = {}
        #: A concept that was not applied, with the reason, by code.
        self.suggested: dict[str, str] = {}

    def having(self, *roles: str) -> list[Choice]:
        return [choice for choice in self.choices.values() if choice.role in roles]

    def role(self, node: Node) -> str:
        return self.choices[node].role if node in self.choices else ""

    def record_of(self, node: Node) -> Node:
        return self.homes.get(node) or next(each for each in node.lineage if each in self.records)

    def holders(self, *roles: str) -> set[Node]:
        """The nodes that have fields of some roles under them; by default, data."""
        return {above for choice in self.having(*(roles or DATA)) for above in choice.node.lineage}

    def scope(self, node: Node, holders: set[Node]) -> Node:
        """The element whose data a field describes, as the compiler will see it."""
        return next(each for each in node.lineage if each in holders or each in self.records)

    def joined(self, node: Node) -> list[Node]:
        """The records around a node, the nearest first, then those that they refer to."""
        found = [each for each in node.lineage if each in self.records]
        references = self.having("reference")
        for record in found:
            for choice in references:
                if choice.node.target and self.record_of(choice.node) is record:
                    found += [each for each in choice.node.target.lineage if each in self.records and each not in found]
        return found

    def is_apart(self, reference: Node) -> bool:
        other_file = reference.target is not None and reference.target.lineage[-2] is not reference.lineage[-2]
        return other_file or self.format in ("table", "ndjson")

    def steps(self, node: Node, start: Node | None = None) -> paths.Steps:
        """The path of a node, from its record or from another ancestor."""
        between = node.lineage[: node.lineage.index(start or self.record_of(node))]
        same = (paths.Test(position=paths.SAME),)
        steps = (each.step._replace(tests=same) if each in self.paired else each.step for each in between)
        return tuple(step._replace(many=each.run) for step, each in zip(steps, between, strict=True))[::-1]
