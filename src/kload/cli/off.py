"""`kload off`."""

from __future__ import annotations

import click

from kload import model
from kload.cli import output
from kload.engine import due, sources
from kload.project import Project, mutes
from kload.rules import inventory
from kload.store.text import did_you_mean, one_line
from kload.vault import notes
from kload.vault.location import open_vault


@click.command()
@click.argument("name", required=False, metavar="[NAME|SOURCE]")
@output.json_option
def command(name: str | None, as_json: bool) -> None:
    """Mute something, or everything, for you in this project.

    NAME is a rule, a knowledge file, a note, an agent or a skill. SOURCE is declared, rules, map or memory.
    KLOAD_OFF=1 mutes everything for one run.
    """
    project = output.project_here()
    muted = list(dict.fromkeys([*project.muted, name.lower() if name else mutes.EVERYTHING]))
    if name and name.lower() not in model.SOURCES:
        _warn_if_unknown(name, project)
    mutes.write(project.root, muted)
    show(muted, as_json)


def _warn_if_unknown(name: str, project: Project) -> None:
    """It is muted all the same: it may be a plugin's, or on another branch."""
    project.muted = []
    wants = sources.survey(project)
    wants += [model.Want("rules", rule.name, "", rule.path) for rule in inventory.every(project)]
    if vault := open_vault(project):
        wants += [model.Want("memory", project.shown(path), "") for path in notes.paths(vault)]
    project.muted = [name.lower()]
    if not any(due.is_muted(want, project) for want in wants):
        hint = did_you_mean(
            name, [*model.SOURCES, *(s for want in wants for s in mutes.spellings(want.name))]
        )
        click.echo(f"{output.WARN} {one_line(f'nothing here is named {name}{hint}')}", err=True)


def show(muted: list[str], as_json: bool) -> None:
    names = [name for name in muted if name != mutes.EVERYTHING]
    if as_json:
        output.echo_json({"off": mutes.EVERYTHING in muted, "muted": names})
    elif mutes.EVERYTHING in muted:
        click.echo("kload is off for you in this project. `kload on` undoes that.")
    elif names:
        click.echo(
            f"Muted for you in this project: {one_line(', '.join(names), 2000)}. `kload on NAME` undoes one."
        )
    else:
        click.echo("kload is on in this project, with nothing muted.")
