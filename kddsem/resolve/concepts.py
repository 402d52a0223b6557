"""What the knowledge says of codes: which one stands for a datum, its concepts, and the unit of its values."""

from functools import cache

from kddsem.model.errors import UsageError
from kddsem.model.knowledge import Knowledge, read_yaml
from kddsem.model.namespaces import CONCEPT, shorten
from kddsem.model.systems import Systems
from kddsem.model.units import Conversion, Target, Units
from kddsem.reasoning.reasoner import Reasoner
from kddsem.store.database import Connection
from kddsem.store.rows import insert


class Concepts:
    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge = knowledge
        self._hierarchy = Reasoner(knowledge).hierarchy()
        self._units = Units(knowledge)
        self.systems = Systems(knowledge)
        self._targets = {code: self._target(code, classes) for code, classes in self._hierarchy.concepts_of.items()}
        self._convert = cache(self._units.conversion)

    def _target(self, code: str, classes: list[str]) -> Target | None:
        notes = {name: self._hierarchy.annotations[name] for name in classes}
        measured = [name for name in classes if "conceptUnit" in notes[name]]
        if len({notes[name]["conceptUnit"] for name in measured}) > 1:
            raise UsageError(
                f"The code {shorten(code)} is in {' and '.join(map(shorten, measured))}, whose units differ. "
                "Keep it in one of them."
            )
        if not measured:
            return None
        narrowest = max(measured, key=lambda name: len(self._hierarchy.above.get(name, ())))
        try:
            mass, valence = (float(notes[narrowest].get(key, 0)) or None for key in ("molarMass", "valence"))
        except ValueError:
            raise UsageError(f"The molar mass or valence of {shorten(narrowest)} is no number. Mend it.") from None
        return Target(notes[narrowest]["conceptUnit"], mass, valence, narrowest.removeprefix(CONCEPT))

    def code(self, codings: str) -> str:
        """The code that stands for several: one with a concept if there is one, and then by the rank of its system."""
        return min(codings.split(), key=lambda iri: (iri not in self._targets, self.systems.rank(iri)))

    def conversion(self, code: str | None, unit: str | None) -> Conversion:
        return self._convert(unit, self._targets.get(code or ""))

    def write(self, db: Connection) -> None:
        """Fill the tables that let queries and shapes see the hierarchy."""
        hierarchy, ranges = self._hierarchy, self._ranges()
        rows = [
            (name, notes.get("label"), notes.get("conceptUnit"), *ranges.get(name, (None, None)))
            for name, notes in hierarchy.annotations.items()
        ]
        insert(db, "concept", rows)
        insert(db, "subclass", [(name, wider) for name, above in hierarchy.above.items() for wider in above])
        insert(db, "code_class", [(code, name) for code, names in hierarchy.concepts_of.items() for name in names])

    def _ranges(self) -> dict[str, list[float | None]]:
        path = self._knowledge.file("rules", "ranges.yaml")
        try:
            return {
                CONCEPT + name: [None if end is None else float(end) for end in (low, high)]
                for name, entry in read_yaml(path).items()
                for low, high in [entry["possible"]]
            }
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise UsageError(f"{path}: {error}. Write each as `Name: {{possible: [low, high]}}`.") from None
