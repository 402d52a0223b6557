"""Writes a report as Turtle, CSV or HTML."""

import csv
import html
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import TextIO

from kddsem.model.errors import UsageError
from kddsem.model.namespaces import SH
from kddsem.model.terms import is_iri, literal, plain
from kddsem.quality.results import Example, Result, Rule

_NUMBER = re.compile(r"-\d+(\.\d+)?([eE][+-]?\d+)?")
_ROWS_SHOWN = 100
_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width">
<title>Data quality</title>
<style>
body { font: 16px/1.5 system-ui, sans-serif; max-width: 70rem; margin: 2rem auto; padding: 0 1rem; color: #222 }
h2 { font-size: 1.1rem; margin: 2rem 0 0 } .Violation { color: #a11 } .Warning { color: #850 }
table { border-collapse: collapse; width: 100%; font-size: .85rem }
th, td { border-top: 1px solid #ddd; padding: .2rem .5rem; text-align: left; overflow-wrap: anywhere }
</style>
<h1>Data quality</h1>
"""


def _turtle(out: TextIO, results: list[Result], rules: list[Rule]) -> None:
    # In the standard report a result of any severity means that the data does not conform.
    out.write(f"@prefix sh: <{SH}> .\n\n[] a sh:ValidationReport ; sh:conforms {'false' if results else 'true'}")
    for result in results:
        parts = {
            "focusNode": result.focus,
            "resultPath": result.path,
            "value": result.value,
            "resultSeverity": f"sh:{result.severity}",
            "sourceShape": result.shape,
            "sourceConstraintComponent": (
                result.component if is_iri(result.component) else f"sh:{result.component}ConstraintComponent"
            ),
            "resultMessage": literal(result.detail or result.message),
        }
        body = "".join(f" ;\n    sh:{name} {term}" for name, term in parts.items() if term)
        out.write(f" ;\n  sh:result [\n    a sh:ValidationResult{body}\n  ]")
    out.write(" .\n")


def _cell(value: object) -> str:
    """Text that a spreadsheet shows as it is, and never runs."""
    text = "" if value is None else str(value)
    runs = text.startswith(("\t", "\r", "\n")) or text.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{text}" if runs and not _NUMBER.fullmatch(text) else text


def _csv(out: TextIO, results: list[Result], rules: list[Rule]) -> None:
    writer = csv.writer(out, quoting=csv.QUOTE_ALL)
    writer.writerow(["severity", "rule", "file", "line", "focus", "path", "value", "detail", "message"])
    for result in results:
        one, path = Example.of(result), result.path and plain(result.path)
        cells = (result.severity, result.rule, one.file, one.line, one.focus, path, one.value, one.detail)
        writer.writerow(map(_cell, (*cells, result.message)))


def _html(out: TextIO, results: list[Result], rules: list[Rule]) -> None:
    violations = sum(rule.count for rule in rules if rule.severity == "Violation")
    out.write(f"{_HEAD}<p>Findings: {len(results):,}. Violations among them: {violations:,}.</p>\n")
    start = 0
    for rule in rules:
        name = html.escape(rule.rule.removeprefix("urn:kddsem:shape:"))
        out.write(f'<h2><span class="{rule.severity}">{rule.severity}</span> {name} ({rule.count:,})</h2>\n')
        out.write(f"<p>{html.escape(rule.message)}</p>\n<table>\n<tr><th>File<th>Line<th>Found<th>Node\n")
        for one in map(Example.of, results[start : start + min(rule.count, _ROWS_SHOWN)]):
            cells = (one.file, one.line, one.detail or one.value, one.focus)
            out.write("<tr>" + "".join(f"<td>{html.escape(str(cell or ''))}" for cell in cells) + "\n")
        out.write("</table>\n")
        if rule.count > _ROWS_SHOWN:
            out.write(f"<p>A CSV report lists the other {rule.count - _ROWS_SHOWN:,}.</p>\n")
        start += rule.count
    out.write("</html>\n")


_WRITERS: dict[str, Callable[[TextIO, list[Result], list[Rule]], None]] = {
    ".ttl": _turtle,
    ".csv": _csv,
    ".html": _html,
}


def write(path: Path, results: list[Result], rules: list[Rule]) -> None:
    writer = _WRITERS.get(path.suffix.lower())
    if not writer:
        raise UsageError(f"{path}: no report has this suffix. Use .html, .csv or .ttl.")
    try:
        with open(
            path, "w", encoding="utf-8", newline="", opener=lambda name, flags: os.open(name, flags, 0o600)
        ) as out:
            path.chmod(0o600)
            writer(out, results, rules)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}. Give a path that can be written.") from None
