"""Running a program, with its time and memory."""

import contextlib
import os
import resource
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

CORES = os.cpu_count() or 1


class Failed(Exception):
    """A measurement that could not be made. The message says why, and what to do."""


@dataclass(frozen=True)
class Run:
    seconds: float
    #: Processor time over elapsed time, of the program and the children that it waited for.
    cores: float
    status: int
    output: str
    errors: str
    #: The peak resident megabytes of each process, largest first, where memory was watched.
    megabytes: list[float]


def _note_peaks(pid: int, peaks: dict[int, float]) -> None:
    with contextlib.suppress(OSError):
        for line in Path(f"/proc/{pid}/status").read_text().splitlines():
            if line.startswith("VmHWM:"):
                peaks[pid] = int(line.split()[1]) * 1024 / 1e6
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in children.read_text().split():
                _note_peaks(int(child), peaks)


def run(
    command: Sequence[object],
    *,
    cwd: Path | None = None,
    env: dict[str, str] | None = None,
    watch_memory: bool = False,
    accept: Sequence[int] = (0,),
) -> Run:
    """Run a program to its end. An exit status outside `accept` raises Failed."""
    words = [str(word) for word in command]
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    peaks: dict[int, float] = {}
    ended = threading.Event()

    def watch() -> None:
        while not ended.wait(0.05):
            _note_peaks(child.pid, peaks)

    with tempfile.TemporaryFile("w+", errors="replace") as out, tempfile.TemporaryFile("w+", errors="replace") as err:
        start = time.perf_counter()
        child = subprocess.Popen(words, cwd=cwd, env=environment | (env or {}), stdout=out, stderr=err, process_group=0)
        if watch_memory:
            threading.Thread(target=watch, daemon=True).start()
        try:
            _, status, usage = os.wait4(child.pid, 0)
        except BaseException:
            os.killpg(child.pid, signal.SIGKILL)
            raise
        finally:
            ended.set()
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        output, errors = out.read(), err.read()
    if child.returncode not in accept:
        raise Failed(f"`{' '.join(words)}` ended with status {child.returncode}:\n{(errors + output)[-1500:]}")
    megabytes = sorted(peaks.values(), reverse=True)
    # The kernel's figure catches a peak after the last look, but it starts from this process's own peak.
    if megabytes and usage.ru_maxrss > resource.getrusage(resource.RUSAGE_SELF).ru_maxrss:
        megabytes[0] = max(megabytes[0], usage.ru_maxrss * 1024 / 1e6)
    return Run(seconds, (usage.ru_utime + usage.ru_stime) / seconds, child.returncode, output, errors, megabytes)
