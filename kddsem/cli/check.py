"""The command that proves a domain sound."""

from pathlib import Path

import click

import kddsem
from kddsem.cli import summaries
from kddsem.cli.options import PATH, json_option
from kddsem.cli.output import emit_json


@click.command()
@click.argument("domain", metavar="DIR", type=PATH)
@click.argument("samples", metavar="[SAMPLE]...", nargs=-1, type=PATH)
@json_option
def check(domain: Path, samples: tuple[Path, ...], as_json: bool) -> None:
    """Prove a domain sound, or say why it is not.

    Subsumption: its model specialises the generic one, and every class can have members. Instance: the samples,
    mapped, are consistent with the model, and conform to the target XSD and the shapes. Nothing is written.

    \b
      kddsem check labs/ exports/week-37.csv
    """
    report = kddsem.check(domain, samples)
    if as_json:
        emit_json(report.as_json())
    else:
        summaries.check(report)
    if not report:
        raise SystemExit(1)
