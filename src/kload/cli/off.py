"""`kload off`."""

from __future__ import annotations

import click

from kload import model, sources
from kload.cli import output
from kload.delivery import due
from kload.library.rules import inventory
from kload.settings import Settings, mutes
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
    settings = output.settings_here()
    muted = list(dict.fromkeys([*settings.muted, name.lower() if name else mutes.EVERYTHING]))
    if name and name.lower() not in model.SOURCES:
        _warn_if_unknown(name, settings)
    mutes.write(settings.root, muted)
    show(muted, as_json)


def _warn_if_unknown(name: str, settings: Settings) -> None:
    """It is muted all the same: it may be a plugin's, or on another branch."""
    settings.muted = []
    wants = sources.survey(settings)
    wants += [model.Want(model.RULES, rule.name, "", rule.path) for rule in inventory.every(settings)]
    if vault := open_vault(settings):
        wants += [model.Want(model.MEMORY, settings.shown(path), "") for path in notes.paths(vault)]
    settings.muted = [name.lower()]
    if not any(due.is_muted(want, settings) for want in wants):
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
