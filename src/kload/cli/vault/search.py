"""`kload vault search`."""

from __future__ import annotations

import click

from kload.cli.output import json_option
from kload.cli.vault import results, vault_here
from kload.cli.vault.freetext import TextCommand
from kload.vault.search import search


@click.command(cls=TextCommand)
@click.argument("query", nargs=-1, required=True)
@click.option(
    "--limit", type=click.IntRange(1, 1000), default=10, show_default=True, help="At most this many."
)
@click.option("--deep", is_flag=True, help="Search by meaning too; needs the `semantic` extra.")
@click.option("--expand", default="", metavar="WORDS", help="Related words, which count for less.")
@click.option("--no-journal", is_flag=True, help="Search the notes alone.")
@json_option
def command(
    query: tuple[str, ...], limit: int, deep: bool, expand: str, no_journal: bool, as_json: bool
) -> None:
    """Search the notes and the journal, best first. QUERY is plain words, or - for standard input."""
    hits = search(vault_here(), results.text_of(query), limit, deep, not no_journal, expand)
    results.show(hits, as_json, "Nothing found." + ("" if deep else " Try other words, or --deep."))
