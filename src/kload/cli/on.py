"""`kload on`."""

from __future__ import annotations

import click

from kload.cli import off, output
from kload.settings import mutes
from kload.store.text import one_line


@click.command()
@click.argument("name", required=False, metavar="[NAME|SOURCE]")
@output.json_option
def command(name: str | None, as_json: bool) -> None:
    """Undo `kload off`. With no name it switches kload back on or, if it is on, unmutes everything."""
    settings = output.settings_here()
    if name:
        muted = [each for each in settings.muted if not _same(each, name)]
        if muted == settings.muted:
            click.echo(f"{output.WARN} {one_line(name)} was not muted by that name", err=True)
    elif mutes.EVERYTHING in settings.muted:
        muted = [each for each in settings.muted if each != mutes.EVERYTHING]
    else:
        muted = []
    mutes.write(settings.root, muted)
    off.show(muted, as_json)


def _same(muted: str, name: str) -> bool:
    return muted in mutes.spellings(name) or name.lower() in mutes.spellings(muted)
