"""Runs a query on pyoxigraph, in a process that is given the triples and ends with the answer."""

import contextlib
import itertools
import json
import re
import subprocess
import sys
from collections.abc import Generator, Iterable
from pathlib import Path

from kddsem.model.errors import UsageError
from kddsem.model.namespaces import PREFIXES
from kddsem.query.execution import Deadline
from kddsem.query.sql import quote
from kddsem.query.tokens import tokenise

_BATCH_BYTES = 1 << 21
_SPAN = re.compile(r"[\"']-?P[0-9YMDTHS.]+[\"']")
_SPAN_TYPE = re.compile(r"[:#](duration|dayTimeDuration|yearMonthDuration)>?$")


def _subtract_durations(text: str) -> str:
    """Write `x + "P1D"^^xsd:duration` as `x - "-P1D"^^xsd:duration`.

    pyoxigraph's optimiser may swap the operands of `+`, and then finds no value for a duration plus a time.
    """
    tokens, opened, edits = list(tokenise(text)), [""], []
    for before, sign, span, carets, datatype in zip(*(tokens[at:] for at in range(5)), strict=False):
        if sign.word in ("(", "{"):
            opened.append(sign.word)
        elif sign.word in (")", "}"):
            del opened[max(len(opened) - 1, 1) :]
        adds = sign.word == "+" and opened[-1] == "(" and before.word in ("", ")")
        if adds and carets.word == "^^" and _SPAN.fullmatch(span.text) and _SPAN_TYPE.search(datatype.text):
            negated = span.text[0] + ("-" + span.text[1:]).removeprefix("--")
            edits.append((sign.start, carets.start, f"- {negated}"))
    for start, end, replacement in reversed(edits):
        text = text[:start] + replacement + text[end:]
    return text


def _exchange(text: str, triples: Iterable[bytes], deadline: Deadline) -> Generator[bytes]:
    """The worker's first line, and then its rows in chunks of whole lines."""
    command = [sys.executable, "-P", str(Path(__file__).with_name("worker.py"))]
    pipe = subprocess.PIPE
    worker = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True)
    assert worker.stdin and worker.stdout and worker.stderr
    request = json.dumps({"query": _subtract_durations(text), "prefixes": PREFIXES}).encode() + b"\n"
    try:
        with contextlib.suppress(BrokenPipeError):  # a worker that has ended says why below
            for part in itertools.chain([request], (b"%d\n%b" % (len(c), c) for c in triples if c), [b"0\n"]):
                with deadline.watch(worker.kill):
                    worker.stdin.write(part)
                    worker.stdin.flush()
        for size in itertools.chain([0], itertools.repeat(_BATCH_BYTES)):
            with deadline.watch(worker.kill):
                chunk = worker.stdout.read(size) + worker.stdout.readline()
            if not chunk.endswith(b"\n"):
                break
            yield chunk
        said = worker.stderr.read().decode(errors="replace").strip().splitlines()
        if worker.wait():
            said = [after for line, after in itertools.pairwise(said) if "panicked at" in line] or said
            why = said[-1].rstrip(".") if said else "its process was ended, probably for lack of memory"
            raise UsageError(f"pyoxigraph could not run the query: {why}. Change the query, or narrow it.")
    finally:
        worker.kill()
        with contextlib.suppress(BrokenPipeError), worker:
            pass


def heading(text: str, deadline: Deadline) -> tuple[str, list[str]]:
    """The form and the variables of a query."""
    with contextlib.closing(_exchange(text, (), deadline)) as chunks:
        form, variables = json.loads(next(chunks))
    return form, variables


def sources(text: str, variables: list[str], triples: Iterable[bytes], deadline: Deadline) -> Generator[str]:
    """The answer in batches, each an SQL table with one column of N-Triples terms for each variable: t0, t1..."""
    with contextlib.closing(_exchange(text, triples, deadline)) as chunks:
        order = json.loads(next(chunks))[1] or variables
        cells = "".join(
            f", nullif(cells[{order.index(name) + 1}], 'None') AS t{at}" for at, name in enumerate(variables)
        )
        for chunk in chunks:
            rows = f"(SELECT unnest(string_split({quote(chunk[:-1].decode())}, chr(10))) AS line)"
            yield f"(SELECT 1{cells} FROM (SELECT string_split(line, chr(9)) AS cells FROM {rows}))"
