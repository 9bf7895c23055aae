"""`kload vault associate`."""

from __future__ import annotations

import click

from kload.cli.output import json_option
from kload.cli.vault import results, vault_here
from kload.cli.vault.freetext import TextCommand
from kload.vault import recall


@click.command(cls=TextCommand)
@click.argument("text", nargs=-1, required=True)
@click.option(
    "--limit",
    type=click.IntRange(1, 1000),
    default=recall.LIMIT,
    show_default=True,
    help="At most this many.",
)
@json_option
def command(text: tuple[str, ...], limit: int, as_json: bool) -> None:
    """Show the notes that TEXT would bring up as a prompt. TEXT may be - for standard input."""
    vault = vault_here()
    strictness = vault.project["associations"].replace("off", "normal")  # `off` silences the hook alone
    hits = recall.associate(vault, results.text_of(text), strictness, limit)
    for hit in hits:
        hit.check(vault)
    results.show(
        hits, as_json, "No note is close enough to be named; `kload vault search` shows weaker matches."
    )
