"""Timing that is the same for every engine. It needs only the standard library."""

import json
import signal
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any


def repeated(work: Callable[[], Any], repeats: int, budget: float, limit: int = 0) -> tuple[dict[str, Any], Any]:
    """The time of a first run and the median of the next `repeats`, with the last result.

    Repeats end once `budget` seconds are spent; the first run stands in if it alone took that long. One run that
    outlasts `limit` seconds ends the process with SIGALRM, which is the only way to stop native code.
    """
    times: list[float] = []
    while len(times) <= repeats and sum(times) < budget:
        result = None  # Freeing the last result is no part of the next run.
        signal.alarm(limit)
        try:
            start = time.perf_counter()
            result = work()
            times.append(time.perf_counter() - start)
        finally:
            signal.alarm(0)
    return {"first": times[0], "seconds": statistics.median(times[1:] or times), "runs": len(times)}, result


def answer_queries(ask: Callable[[str], Any], rows: Callable[[Any], list[Any]]) -> None:
    """Print a line of JSON for each query in the job file that the first argument names.

    `ask` is timed, and must read the whole result. `rows` is not, and turns that result into plain values.
    """
    job = json.loads(Path(sys.argv[1]).read_text())
    for name, text in job["queries"].items():
        try:
            answer, result = repeated(lambda text=text: ask(text), job["repeats"], job["limit"] / 4, job["limit"])
            answer["rows"] = rows(result)
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # A panic in Rust is not an Exception.
            answer = {"error": f"{type(error).__name__}: {' '.join(str(error).split())[:200]}"}
        print(json.dumps({"name": name, **answer}, default=str), flush=True)
