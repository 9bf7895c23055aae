"""`kload vault scan`."""

from __future__ import annotations

import sys

import click

from kload.cli.output import WARN, echo_json, json_option
from kload.cli.vault import vault_here
from kload.store.text import counted, one_line
from kload.vault import overview


@click.command()
@click.argument("term", default="")
@click.option("--stale", is_flag=True, help="List only notes that may be stale, and exit 1 if there are any.")
@json_option
def command(term: str, stale: bool, as_json: bool) -> None:
    """List the notes, or those that hold TERM, each with its first lines.

    A note is flagged if it cites a path that is gone or, in a trusted project, one that changed in git after
    the note did.
    """
    rows = overview.scan(vault_here(), term)
    doubtful = [row for row in rows if row["gone"] or row["changed"]]
    if as_json:
        echo_json({"notes": doubtful if stale else rows})
    else:
        for row in doubtful if stale else rows:
            click.secho(one_line(row["path"]), bold=True)
            for line in row["opening"]:
                click.echo(f"    {one_line(line, 160)}")
            for key, verdict in (("gone", "is gone"), ("changed", "changed after the note did")):
                for path in row[key]:
                    click.echo(f"    {WARN} cites {one_line(path)}, which {verdict}")
        click.echo(f"{counted(len(rows), 'note')}; {len(doubtful) or 'none'} may be stale.")
    if stale and doubtful:
        sys.exit(1)
