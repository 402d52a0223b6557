"""What became of each file of an ingest."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Outcome:
    path: str
    #: "loaded", "unchanged", "refused" or "ignored".
    status: str
    format: str | None = None
    reason: str | None = None
