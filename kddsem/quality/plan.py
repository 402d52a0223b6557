"""A plan: the checks that some shapes come to. It is plain data, so that it can be cached."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NamedTuple

from kddsem.model import cache, columns, namespaces
from kddsem.model.knowledge import digest


class Finding(NamedTuple):
    """One result of a shape, as the table `finding` holds it."""

    local: bool
    rule: str
    shape: str
    component: str
    severity: str
    focus: str
    path: str | None
    value: str | None
    #: The same for every finding of a constraint; `detail` is the filled template of an sh:sparql constraint.
    message: str
    detail: str | None


@dataclass(frozen=True)
class Check:
    """One constraint of one shape. Every distinct row of its queries, which all return `variables`, is a finding."""

    rule: str
    shape: str
    component: str
    severity: str
    path: str | None
    message: str
    template: str | None
    #: Whether the findings about a register follow from that register's triples alone.
    local: bool
    variables: list[str]
    queries: list[str]


@dataclass(frozen=True)
class Plan:
    checks: list[Check] = field(default_factory=list)
    #: The shapes that pySHACL runs, each with whether it is local.
    left: dict[str, bool] = field(default_factory=dict)


def fresh_plan(paths: list[Path]) -> Plan:
    from kddsem.quality.compiler import compile_shapes
    from kddsem.quality.shapes import Shapes

    return compile_shapes(Shapes(paths))


def cached_plan(paths: list[Path]) -> Plan:
    """The plan, remembered by the content of the shapes, of the column table and of the compiler itself."""
    sources = [*sorted(Path(__file__).parent.glob("*.py")), Path(columns.__file__), Path(namespaces.__file__)]
    try:
        key = digest([*paths, *sources])
    except OSError:
        return fresh_plan(paths)
    kept = cache.cached("shapes", key, lambda: asdict(fresh_plan(paths)))
    return Plan([Check(**check) for check in kept["checks"]], kept["left"])
