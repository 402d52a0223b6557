"""Runs tasks on a Dask cluster. Files and assertions pass through shared storage, never through the scheduler."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from kddsem.model.errors import KddsemError, UsageError

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 60


@contextmanager
def cluster(address: str) -> Iterator[Callable[[Callable[[Any], Any], Sequence[Any]], Iterator[Any]]]:
    try:
        import distributed
    except ImportError:
        raise UsageError("A scheduler needs Dask. Install kddsem with its extra `dask`.") from None
    dask: Any = distributed
    try:
        client = dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(f"{address}: no Dask scheduler answers ({error}). Start one, or check the address.") from None

    def run(function: Callable[[Any], Any], items: Sequence[Any]) -> Iterator[Any]:
        futures = client.map(function, items, pure=False) if items else []
        while futures:
            yield futures.pop(0).result()

    with client:
        try:
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
            yield run
        except (TimeoutError, ModuleNotFoundError, dask.KilledWorker, dask.client.FutureCancelledError) as error:
            raise KddsemError(
                f"{address}: the cluster failed: {error}. Nothing was changed. "
                "Check that workers run, with kddsem installed and with this machine's paths."
            ) from None
