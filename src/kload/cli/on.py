"""`kload on`."""

from __future__ import annotations

import click

from kload.cli import off, output
from kload.project import names
from kload.store.text import one_line


@click.command()
@click.argument("name", required=False, metavar="[NAME|SOURCE]")
@output.json_option
def command(name: str | None, as_json: bool) -> None:
    """Undo `kload off`. With no name it switches kload back on or, if it is on, unmutes everything."""
    project = output.project_here()
    if name:
        muted = [
            each for each in project.muted if not _same(each, names.as_typed(name, project.cwd, project.root))
        ]
        if len(muted) == len(project.muted):
            click.echo(f"{output.WARN} {one_line(name)} was not muted by that name", err=True)
    elif names.EVERYTHING in project.muted:
        muted = [each for each in project.muted if each != names.EVERYTHING]
    else:
        muted = []
    names.write_muted(project.root, muted)
    off.show(muted, as_json)


def _same(muted: str, name: str) -> bool:
    return name in names.spellings(muted) or names.normal(muted) in names.spellings(name)
