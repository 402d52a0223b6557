"""Works out which data each field speaks of.

A field such as a unit or a time holds for the data under the lowest element around it that has any, within its
record. The nearest one wins. A reference brings in the fields of the record that it points to.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from kddsem.mapping.domain import paths
from kddsem.mapping.domain.paths import Steps, XPaths, literal
from kddsem.mapping.domain.spec import DATA, PERSONAL, Domain, Field

#: Roles that speak of their whole record.
OF_RECORD = ("identifier", "register", "birth date", "death date", "sex", *PERSONAL, "reference", "key")
_OF_ANY_DATUM = ("time", "clock", "elapsed", "zone", "measurement", "code", "coding", "label", "status")
UNREAD = ("personal", "narrative", "ignore")


@dataclass(frozen=True)
class Bound:
    """A field, and the references that lead to it."""

    field: Field
    via: tuple[Field, ...] = ()


def holder(datum: Field) -> Steps:
    """The node that one datum is made from: for a series of repeated elements, the element around them."""
    return datum.path[: next((n for n, step in enumerate(datum.path) if step.many), None)]


def lineage(path: Steps) -> Iterator[Steps]:
    return (path[:length] for length in range(len(path), 0, -1))


class Layout:
    def __init__(self, domain: Domain) -> None:
        self.domain, self.xpaths = domain, XPaths(domain.namespace)
        self._by_path = {field.path: field for field in domain.fields}
        self.data = [field for field in domain.fields if field.role in DATA]
        self.data_at: dict[Steps, list[Field]] = defaultdict(list)
        self.data_under: dict[Steps, list[Field]] = defaultdict(list)
        for datum in self.data:
            self.data_at[holder(datum)].append(datum)
            for path in lineage(holder(datum)):
                self.data_under[path].append(datum)
        self.references = [field for field in domain.fields if field.role == "reference"]
        self.targets = {field: self._target(field) for field in self.references}
        self.scoped: dict[Steps, list[Bound]] = defaultdict(list)
        #: The fields that name a datum in their option `of`.
        self.own: dict[Field, list[Bound]] = defaultdict(list)
        for field in domain.fields:
            if "of" in field.lists:
                for name in field.lists["of"]:
                    if (path := field.record + paths.parse(name)) in self.data_under and path not in self.data_at:
                        self.scoped[path].append(Bound(field))
                    else:
                        self.own[self.beside(field, name)].append(Bound(field))
            elif field.role not in (*DATA, *UNREAD):
                self.scoped[self._scope(field)].append(Bound(field))
        joined = [(field.record, list(self._joined((field,)))) for field in self.references]
        for record, bounds in joined:
            self.scoped[record] += bounds

    def beside(self, field: Field, name: str) -> Field:
        if found := self._by_path.get(field.record + paths.parse(name)):
            return found
        raise self.domain.mistake(field.line, f"{name!r} is no field of this record. Name one as its own line does.")

    def _target(self, reference: Field) -> Field:
        if found := self._by_path.get(paths.parse(reference.options["to"])):
            return found
        raise self.domain.mistake(reference.line, "`to` names no field. Give the path of a record, then its field.")

    def _scope(self, field: Field) -> Steps:
        if field.role in OF_RECORD:
            return field.record
        roles = DATA if field.role in _OF_ANY_DATUM else ("value", "series")
        return next(
            path
            for path in lineage(field.path)
            if path == field.record or any(datum.role in roles for datum in self.data_under.get(path, ()))
        )

    def apart(self, reference: Field) -> bool:
        """Whether a reference's target may be in another batch or file."""
        elsewhere = reference.record[0] != self.targets[reference].record[0]
        return elsewhere or self.domain.format in ("table", "ndjson")

    def _joined(self, via: tuple[Field, ...]) -> Iterator[Bound]:
        if self.apart(via[-1]):
            return
        mine = set(lineage(via[0].record))
        around = [path for path in lineage(self.targets[via[-1]].record) if path not in mine]
        fields = [bound.field for path in around for bound in self.scoped.get(path, ())]
        yield from (
            Bound(field, via) for field in fields if field.role in ("identifier",) or field.role not in OF_RECORD
        )
        for field in fields:
            if field.role == "reference" and field not in via:
                yield from self._joined((*via, field))

    def at(self, path: Steps, *roles: str) -> list[Bound]:
        return [bound for bound in self.scoped.get(path, ()) if bound.field.role in roles]

    def around(self, path: Steps, *roles: str) -> list[Bound]:
        """The fields of some roles that hold at a node, the nearest first."""
        return [bound for above in lineage(path) for bound in self.at(above, *roles)]

    def of(self, datum: Field, *roles: str) -> list[Bound]:
        own = [bound for bound in self.own.get(datum, ()) if bound.field.role in roles]
        return own + self.around(holder(datum), *roles)

    def key_name(self, reference: Field) -> str:
        return f"key{self.domain.fields.index(self.targets[reference])}"

    def nodes(self, bound: Bound, at: Steps, *, every: bool = False) -> str:
        """XPath for the nodes of a field, seen from a node."""
        start = ""
        for reference in bound.via:
            start = f"key('{self.key_name(reference)}', {start}{self.xpaths.between(at, reference.path)})/"
            at = self.targets[reference].record
        if bound.field.flag("carry"):
            return self._carried(bound.field, start + self.xpaths.between(at, bound.field.record))
        return start + self.xpaths.inherited(at, bound.field.path, every=every)

    def _carried(self, field: Field, record: str) -> str:
        """XPath for a field in its record or the nearest one before it, but never in another patient's."""
        stops = [field, *(bound.field for bound in self.at(field.record, "identifier") if not bound.via)]
        tests = [f"string({self.xpaths.between(each.record, each.path)})" for each in stops]
        stop = literal(" or ".join(dict.fromkeys(tests)))
        return f"k:latest({record}, {stop})/{self.xpaths.between(field.record, field.path)}"

    def text(self, bound: Bound, at: Steps) -> str:
        """XPath for the text of a field, seen from a node."""
        nodes = self.nodes(bound, at)
        if bound.field.path[-1].name == paths.NAME:
            step = bound.field.path[-2]
            return f"k:key(local-name({nodes}))" if step.name == "*" else literal(step.title)
        if "default" in bound.field.options:
            return f"concat({nodes}, substring({literal(bound.field.options['default'])}, 1, 999 * not({nodes})))"
        return nodes

    def nearest(self, datum: Field, role: str) -> str | None:
        """XPath for the nearest field of a role, seen from a datum. Where it is left out, the next one serves."""
        at, bounds = holder(datum), self.of(datum, role)
        if not bounds:
            return None
        first = self.text(bounds[0], at)
        if len(bounds) > 1 and role in ("unit", "rate", "period") and first == self.nodes(bounds[0], at):
            return f"concat({first}, substring({self.text(bounds[1], at)}, 1, 999 * not({first})))"
        return first
