"""A store, as Python sees it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Self

from kddsem.model.errors import UsageError
from kddsem.model.namespaces import split_node
from kddsem.store import freshness
from kddsem.store.database import Connection, Database

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from numpy.typing import NDArray

    from kddsem.api.explain import Explanation
    from kddsem.api.status import IngestReport, Status
    from kddsem.quality import Report
    from kddsem.query import Plan, Result

AnyPath = str | PathLike[str]
EXPORT_FORMATS = ("nt", "turtle", "xml")


def as_paths(given: AnyPath | Iterable[AnyPath]) -> list[Path]:
    return [Path(path).expanduser() for path in ([given] if isinstance(given, str | PathLike) else given)]


class Store:
    """A folder with one patient graph. While it is idle, it never keeps another program from writing."""

    def __init__(self, folder: AnyPath) -> None:
        self._database = Database(Path(folder).expanduser())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of the database. The next call opens it again."""
        self._database.close()

    def __repr__(self) -> str:
        return f"kddsem.open({str(self.folder)!r})"

    @property
    def folder(self) -> Path:
        return self._database.folder

    @contextmanager
    def _reading(self) -> Iterator[Connection]:
        """The database, with facts that follow the knowledge as it is now."""
        with self._database.reading() as db:
            if not freshness.outdated(self._database.settings(db), freshness.digests(self._database.knowledge)):
                yield db
                return
        from kddsem.ingest.change import refresh

        refresh(self._database)
        with self._database.reading() as db:
            yield db

    def ingest(
        self,
        paths: AnyPath | Iterable[AnyPath],
        *,
        domains: AnyPath | Iterable[AnyPath] = (),
        site: str | None = None,
        zone: str | None = None,
        replace: bool = False,
        personal_details: bool | None = None,
        jobs: int | None = None,
        scheduler: str | None = None,
        progress: Callable[[str, int, int], None] | None = None,
    ) -> "IngestReport":
        """Load files, folders and archives, all in one commit. A file that is refused is listed, and raises nothing.

        `domains` are folders to check and keep in the store, which from then on recognises their files. Where one is an
        edit of a kept domain, that domain's earlier files are mapped again, if they are still at their paths.
        `site` names where the files come from, in place of their folder, and `zone` is that of times without an
        offset. `replace` drops what earlier versions of the files said. `personal_details` keeps names, addresses
        and phone numbers. `jobs` is the number of processes, and `scheduler` the address of a Dask cluster to use
        in their place. `progress` is told the stage, and how much of how much is done.
        """
        from kddsem.api.status import ingest_report
        from kddsem.ingest.plan import Options
        from kddsem.ingest.run import ingest
        from kddsem.ingest.stale import stale, unaltered

        if jobs is not None and jobs < 1:
            raise UsageError(f"jobs is {jobs}. Give 1 or more, or none for every core.")
        options = Options(site, zone, personal_details, replace, jobs, scheduler, tuple(as_paths(domains)))
        progress = progress or (lambda *_: None)
        outcomes = ingest(self._database, as_paths(paths), options, progress)
        with self._reading() as db:
            report = ingest_report(db, self._database.knowledge, outcomes)
            earlier = stale(db, self._database.knowledge) if report.stale and options.domains else {}
        tried = {outcome.path for outcome in outcomes}
        if not (again := unaltered({path: content for path, content in earlier.items() if path not in tried})):
            return report
        outcomes += ingest(self._database, again, Options(jobs=jobs, scheduler=scheduler), progress)
        with self._reading() as db:
            return ingest_report(db, self._database.knowledge, sorted(outcomes, key=lambda outcome: outcome.path))

    def remove(self, paths: AnyPath | Iterable[AnyPath]) -> list[str]:
        """Undo the files at or under the paths, as if they had never been ingested. Gives their names."""
        from kddsem.ingest.change import remove

        self._database.require()
        return remove(self._database, as_paths(paths))

    @contextmanager
    def result(self, sparql: str, *, timeout: float | None = None) -> Iterator["Result"]:
        """A query's result to stream, with `rows()` or `write(file, format)`. Writers wait until the block ends."""
        from kddsem import query

        with self._reading() as db:
            yield query.run(db, sparql, timeout=timeout, vacant=self._vacant(db))

    def _vacant(self, db: Connection) -> frozenset[str]:
        return frozenset(self._database.settings(db)["vacant"].splitlines())

    def query(self, sparql: str, *, timeout: float | None = None) -> "pd.DataFrame | bool":
        """The rows of a SELECT, the triples of a CONSTRUCT or DESCRIBE, or the truth of an ASK."""
        with self.result(sparql, timeout=timeout) as result:
            return bool(result.boolean) if result.form == "ask" else result.frame()

    def plan(self, sparql: str) -> "Plan":
        """Whether a query runs as SQL, and as which, or why it runs on pyoxigraph."""
        from kddsem import query

        with self._reading() as db:
            return query.explain(sparql, self._vacant(db))

    def validate(self, shapes: AnyPath | Iterable[AnyPath] | None = None) -> "Report":
        """The findings of the store's shapes, or of the given files of shapes in their place."""
        from kddsem import quality

        with self._reading() as db:
            return quality.validate(db, as_paths(shapes) if shapes else None)

    def status(self) -> "Status":
        from kddsem.api.status import status

        with self._reading() as db:
            return status(db, self._database.knowledge)

    def explain(self, iri: str) -> "Explanation":
        """Where a node came from: files, lines, mappings, conversions, and why the reasoner chose each mapping."""
        from kddsem.api.explain import explain

        with self._reading() as db:
            return explain(db, self._database.knowledge, iri)

    def samples(self, iri: str) -> "NDArray[np.float64]":
        """The samples of a kdd:TimeSeries in its unit, with NaN for a missing one."""
        import numpy as np

        space, id_ = split_node(iri) or ("", 0)
        with self._reading() as db:
            found = db.execute(f"""SELECT assertion, coalesce(scale, 1), coalesce(baseline, 0) FROM datum
                WHERE id = {id_} AND class = 'TimeSeries'""").fetchall()
            if space != "datum" or not found:
                raise UsageError(f"{iri}: the store holds no such series. Query for `?s a kdd:TimeSeries`.")
            assertion, scale, baseline = found[0]
            pieces = db.execute(f"SELECT data FROM samples WHERE assertion = {assertion} ORDER BY start").fetchnumpy()
        raw: NDArray[np.float64] = np.concatenate([np.empty(0), *pieces["data"]])
        return raw * float(scale) + float(baseline)

    def export(self, path: AnyPath, *, format: str) -> None:
        """Write the graph as "nt" or "turtle", with inferred types, or as canonical "xml", with samples."""
        from kddsem import query
        from kddsem.model.files import private_file

        if format not in EXPORT_FORMATS:
            raise UsageError(f"{format!r} is no export format. Choose from {', '.join(EXPORT_FORMATS)}.")
        target = Path(path).expanduser()
        if target.resolve().is_relative_to(self.folder):
            raise UsageError(f"{target}: that is inside the store. Choose a file outside it.")
        with self._reading() as db, private_file(target) as stream:
            if format == "xml":
                from kddsem.export.canonical import write_canonical

                write_canonical(db, stream)
            else:
                query.write_graph(db, stream, format)
