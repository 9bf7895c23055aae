"""`kload off`."""

from __future__ import annotations

from collections.abc import Sequence

import click

from kload.cli import layout, output
from kload.engine import sources
from kload.model import SOURCES, Want
from kload.project import Project, names
from kload.rules import inventory
from kload.store.text import did_you_mean, one_line
from kload.vault import note_paths, open_vault


@click.command()
@click.argument("name", required=False, metavar="[NAME|SOURCE]")
@output.json_option
def command(name: str | None, as_json: bool) -> None:
    """Mute something, or everything, for you in this project.

    NAME is a rule, a knowledge file, a note, an agent or a skill. SOURCE is a whole kind: rules, map, memory
    (the vault) or declared (the files that agents and skills list). KLOAD_OFF=1 mutes everything for one run.
    """
    project = output.project_here()
    chosen = names.as_typed(name, project.cwd, project.root) if name else names.EVERYTHING
    if name and chosen not in SOURCES:
        _warn_if_unknown(name, chosen, project.afresh(mutes=False))
    muted = list(dict.fromkeys([*project.muted, chosen]))
    names.write_muted(project.root, muted)
    show(muted, as_json)


def _warn_if_unknown(typed: str, chosen: str, project: Project) -> None:
    """It is muted all the same: it may be a plugin's, or on another branch."""
    wants = sources.survey(project)
    wants += [Want("rules", rule.name, "", rule.path) for rule in inventory.every(project)]
    vault = open_vault(project)
    if vault:
        wants += [Want("memory", project.shown(path), "", path) for path in note_paths(vault)]
    if not any(chosen in project.names_of(want) for want in wants):
        known = [spelling for want in wants for spelling in names.spellings(want.name)]
        hint = did_you_mean(typed, [*SOURCES, *known])
        warning = f"nothing here is named {typed}{hint or '; muted anyway, as another branch may have it'}"
        layout.say(f"{output.WARN} {one_line(warning)}", 2, err=True)


def show(muted: Sequence[str], as_json: bool) -> None:
    named = [name for name in muted if name != names.EVERYTHING]
    if as_json:
        output.echo_json({"off": names.EVERYTHING in muted, "muted": named})
    elif names.EVERYTHING in muted:
        click.echo("kload is off for you in this project. `kload on` undoes that.")
    elif named:
        listed = one_line(", ".join(named), 2000)
        layout.say(f"Muted for you in this project: {listed}. `kload on NAME` undoes one.")
    else:
        click.echo("kload is on in this project, with nothing muted.")
