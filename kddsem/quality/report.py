"""Findings traced to their source lines, and grouped by rule."""

import itertools
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from kddsem.quality import engine, writers
from kddsem.quality.plan import fresh_plan
from kddsem.quality.results import Example, Result, Rule

_EXAMPLES = 5
#: Each finding with the first place where a source states its focus. An identifier is stated with its register.
_TRACED = """
WITH place AS (
    SELECT space, subject AS node, file, line FROM origin
    UNION ALL SELECT 'origin', id, file, line FROM origin
    UNION ALL SELECT 'identifier', i.id, o.file, o.line
        FROM identifier i JOIN origin o ON o.subject = i.register AND o.space = 'register'
    UNION ALL SELECT 'problem', id, file, line FROM problem
    UNION ALL SELECT 'problem', id, file, line FROM unplaced
), first_place AS (
    SELECT space, node, min((file.path, place.line)) AS "at"
    FROM place SEMI JOIN {table} USING (space, node) JOIN file ON file.id = place.file GROUP BY space, node
)
SELECT rule, severity, message, detail, shape, component, focus, path, value, "at"[1] AS file, "at"[2] AS line
FROM {table} LEFT JOIN first_place USING (space, node)
ORDER BY list_position(['Violation', 'Warning', 'Info'], severity), rule, message, file, line, focus, value, detail
"""


@dataclass(frozen=True)
class Report:
    """The findings of a validation, worst first. It holds no connection."""

    results: list[Result]
    rules: list[Rule]

    @classmethod
    def of(cls, results: list[Result]) -> "Report":
        rules = []
        for (name, severity), members in itertools.groupby(results, lambda result: (result.rule, result.severity)):
            group = list(members)
            message = " ".join(dict.fromkeys(result.message for result in group))
            rules.append(Rule(name, severity, len(group), message, [Example.of(one) for one in group[:_EXAMPLES]]))
        return cls(results, rules)

    @property
    def conforms(self) -> bool:
        """Whether there is no violation. Warnings do not count."""
        return all(rule.severity != "Violation" for rule in self.rules)

    @property
    def findings(self) -> int:
        return len(self.results)

    def as_json(self) -> dict[str, Any]:
        return {"conforms": self.conforms, "findings": self.findings, "rules": [asdict(rule) for rule in self.rules]}

    def write(self, path: Path | str) -> None:
        """Write the report as the suffix says: .ttl, .csv or .html. Only its owner can read the file."""
        writers.write(Path(path), self.results, self.rules)


def _traced(db: DuckDBPyConnection, table: str) -> Report:
    return Report.of([Result(*row) for row in db.execute(_TRACED.format(table=table)).fetchall()])


def validate(db: DuckDBPyConnection, shapes: list[Path] | None = None) -> Report:
    """The stored findings, or those of the given files of shapes. The store is not changed."""
    if shapes is None:
        return _traced(db, "finding")
    plan = fresh_plan(shapes)
    db.execute("CREATE OR REPLACE TEMP TABLE own_finding AS FROM finding LIMIT 0")
    try:
        engine.insert(db, "own_finding", engine.findings(db, plan, shapes))
        return _traced(db, "own_finding")
    finally:
        db.execute("DROP TABLE own_finding")
