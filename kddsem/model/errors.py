"""Every error that kddsem reports to a user. Each message says where, what and what next."""


class KddsemError(Exception):
    """The root of kddsem's errors."""


class UsageError(KddsemError):
    """The call is wrong: an option, a path, a query, or a file of knowledge."""


class StoreError(KddsemError):
    """The store cannot be opened or changed."""


class ReasonerError(KddsemError):
    """The reasoner could not run, or found the ontologies inconsistent."""


class InputError(KddsemError):
    """A source file cannot be loaded. Other files are not affected."""

    def __init__(self, what: str, next_step: str, line: int | None = None) -> None:
        super().__init__(what, next_step, line)
        self.what, self.next_step, self.line = what, next_step, line

    def __str__(self) -> str:
        where = f"line {self.line}: " if self.line else ""
        return f"{where}{self.what.rstrip('.')}. {self.next_step}"
