"""`kload vault vitals`."""

import click

from kload.cli.output import echo_json, json_option
from kload.cli.vault import vault_here
from kload.store.text import one_line
from kload.vault import vitals


@click.command()
@click.option("--context", type=click.IntRange(0, 100), metavar="PERCENT", help="How full the context is.")
@click.option("--messages", type=click.IntRange(min=0), metavar="N", help="Messages with other agents today.")
@json_option
def command(context: int | None, messages: int | None, as_json: bool) -> None:
    """Report how the vault and the session are doing, with one recommendation."""
    gauges = vitals.gauges(vault_here(), context, messages)
    advice = vitals.recommendation(gauges)
    if as_json:
        echo_json({"gauges": [gauge._asdict() for gauge in gauges], "recommendation": advice})
        return
    for gauge in gauges:
        click.echo(f"{gauge.name:<12} {one_line(gauge.level, 40):<14} {gauge.detail}")
    click.echo(f"\n{advice}")
