"""`kload vault vectorize`."""

from __future__ import annotations

import click
from rich.console import Console
from rich.progress import track

from kload.cli.output import GOOD, echo_json, json_option
from kload.cli.vault import results, vault_here
from kload.store.text import one_line
from kload.vault import embedding, journal, vectors


@click.command()
@click.argument("paths", nargs=-1)
@click.option("--stats", is_flag=True, help="Only count what is and is not embedded.")
@json_option
def command(paths: tuple[str, ...], stats: bool, as_json: bool) -> None:
    """Embed what is new or changed in the notes and the journal, or in the notes at PATHS.

    Needs the `semantic` extra. The first run downloads all-MiniLM-L6-v2 (23 MB) from Hugging Face.
    """
    vault = vault_here()
    named = {results.note_named(vault, path) for path in paths}
    items = [item for item in vectors.items(vault, journal.entries(vault)) if not named or item.file in named]
    store = vectors.Store(vault)
    missing = store.missing(items)
    counts = {"passages": len({text for item in items for text in item.texts})}
    if stats:
        counts["missing"] = len(missing)
        said = f"Passages: {counts['passages']:,}; not embedded yet: {len(missing):,}."
    else:
        try:
            model = embedding.Model()
        except embedding.Unavailable as error:
            raise click.ClickException(one_line(str(error))) from None
        console = Console(stderr=True)
        store.add(model, track(missing, "Embedding", console=console, disable=not console.is_terminal))
        counts |= {"embedded": len(missing), "dropped": 0 if named else store.keep_only(items)}
        said = f"{GOOD} Passages: {counts['passages']:,}; newly embedded: {len(missing):,}."
    if as_json:
        echo_json(counts)
    else:
        click.echo(said)
