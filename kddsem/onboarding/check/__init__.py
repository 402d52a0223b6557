"""Checks a domain before it is used: its model by subsumption, and its mapped samples as instances."""

import tempfile
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from kddsem.ingest.domains import Built, failing, folder_name, told_of
from kddsem.ingest.drift import Drift
from kddsem.ingest.sources import check_paths
from kddsem.model.errors import ReasonerError
from kddsem.onboarding.check.instance import Trial
from kddsem.reasoning.problems import DomainError, Problem
from kddsem.resolve.concepts import Concepts
from kddsem.store.database import Database

__all__ = ["CheckReport", "Problem", "check"]


@dataclass
class CheckReport:
    """The two verdicts. Where no sample was tried, `instance` only says that nothing else failed."""

    problems: list[Problem] = field(default_factory=list)
    #: Whether samples were mapped and judged.
    instance_tried: bool = False
    #: What the samples came to.
    files: int = 0
    patients: int = 0
    facts: int = 0
    #: Neither of these fails a verdict: how the samples differ from the domain, and findings about their data.
    drift: list[Drift] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def subsumption(self) -> bool:
        return all(problem.verdict != "subsumption" for problem in self.problems)

    @property
    def instance(self) -> bool:
        return not self.problems

    def __bool__(self) -> bool:
        return not self.problems

    def as_json(self) -> dict[str, Any]:
        problems = [f"{problem.verdict}: {problem}" for problem in self.problems]
        return {"subsumption": self.subsumption, "instance": self.instance, **asdict(self), "problems": problems}


def check(source: Path, samples: Sequence[Path]) -> CheckReport:
    """The domain is built, and the samples are ingested, in a private folder that goes afterwards."""
    check_paths(samples)
    report = CheckReport()
    with tempfile.TemporaryDirectory(prefix="kddsem-") as scratch:
        database = Database(Path(scratch, "store"))
        folder = database.folder / "domains" / folder_name(source)
        try:
            with told_of({folder: source}):
                _judge(Built.of(source, folder), database, samples, report)
        except DomainError as error:
            report.problems = error.problems
    return report


def _judge(built: Built, database: Database, samples: Sequence[Path], report: CheckReport) -> None:
    problems: list[Problem] = []
    try:
        built.compile(database.knowledge)
    except DomainError as error:
        problems = error.problems
    trial = Trial(database, built.folder, [] if problems else samples)
    try:
        with failing("subsumption"):
            trial.recognise()  # so that one start of the reasoner serves the model and the samples
            Concepts(database.knowledge)
    except DomainError as error:
        problems = error.problems + problems
    except ReasonerError as error:  # an ontology outside OWL 2 DL, or too hard
        problems.insert(0, Problem("subsumption", str(error)))
    if samples and not problems:
        report.instance_tried = True
        with failing("instance"):
            problems = trial.run()
        report.files, report.patients, report.facts = trial.files, trial.patients, trial.facts
        report.drift, report.notes = trial.drift, trial.notes
    if problems:
        raise DomainError(problems)
