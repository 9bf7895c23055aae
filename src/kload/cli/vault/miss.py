"""`kload vault miss`."""

from __future__ import annotations

import click

from kload.cli.output import GOOD, echo_json, json_option
from kload.cli.vault import results, vault_here
from kload.cli.vault.freetext import TextCommand
from kload.store.text import one_line
from kload.vault import misses


@click.command(cls=TextCommand)
@click.argument("query", required=False)
@click.argument("path", required=False)
@click.option("--reason", default="", help="Why the search failed.")
@json_option
def command(query: str | None, path: str | None, reason: str, as_json: bool) -> None:
    """Record that a search for QUERY should have found the note at PATH. With neither, list the misses."""
    if query is not None and path is None:
        raise click.UsageError("give the PATH of the note that should have been found")
    vault = vault_here()
    if query is not None and path is not None:
        found = [misses.add(vault, query, vault.project.shown(results.note_named(vault, path)), reason)]
    else:
        found = misses.read(vault)
    if as_json:
        echo_json({"misses": found})
    elif path is not None:
        click.echo(f"{GOOD} Recorded. `kload vault index set` gives the note keywords that would find it.")
    else:
        for miss in found:
            why = f" ({miss['reason']})" if miss["reason"] else ""
            click.echo(
                one_line(f"{miss['timestamp'][:10]}  “{miss['query']}” missed {miss['expected_path']}{why}")
            )
        if not found:
            click.echo("No misses are recorded.")
