"""`kload vault grade`."""

import sys

import click

from kload.cli.output import echo_json, json_option
from kload.cli.vault import vault_here
from kload.vault import vitals


@click.command()
@click.argument("quiz", type=click.Choice(("calibration", "handoff"), case_sensitive=False))
@click.argument("grades", nargs=-1, required=True, type=click.Choice(vitals.GRADES, case_sensitive=False))
@click.option("--remarks", default="", help="What was missed, and why.")
@json_option
def command(quiz: str, grades: tuple[str, ...], remarks: str, as_json: bool) -> None:
    """Score a quiz from one grade per question, and journal the result.

    A partial answer counts half. A handoff passes with no fail and at most one partial, or exits 1.
    """
    entry, passed = vitals.record_quiz(vault_here(), quiz, grades, remarks)
    if as_json:
        echo_json({"passed": passed, "entry": entry.as_json()})
    else:
        click.echo(f"{entry.summary} [j:{entry.id}]")
    if not passed:
        sys.exit(1)
