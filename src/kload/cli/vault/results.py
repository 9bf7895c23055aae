"""What the commands that take a text or a note, or print hits, share."""

from __future__ import annotations

import os

import click

from kload.cli import stdin
from kload.cli.output import WARN, echo_json
from kload.store.text import near_match, one_line
from kload.vault import notes
from kload.vault.hits import Hit
from kload.vault.location import Vault

_MAX_QUERY_BYTES = 16 * 1024 * 1024


def text_of(words: tuple[str, ...]) -> str:
    if words == ("-",):
        return stdin.read_at_most(_MAX_QUERY_BYTES).decode("utf-8", "replace")
    return " ".join(words)


def note_named(vault: Vault, name: str) -> str:
    """The note that `name` means, counting from here, the project or the vault."""
    known = notes.paths(vault)
    spelled = os.path.expanduser(name.replace("\\", "/"))
    places = [os.path.normpath(os.path.join(s, spelled)) for s in (os.getcwd(), vault.base, vault.folder)]
    places += [os.path.realpath(place) for place in places]
    if found := next((place for place in places if place in known), None):
        return found
    match = near_match(name, [vault.project.shown(path) for path in known])
    cure = f"did you mean {match}?" if match else "`kload vault scan` lists them"
    raise click.ClickException(one_line(f"{name} is not a note of this vault; {cure}"))


def show(hits: list[Hit], as_json: bool, otherwise: str) -> None:
    if as_json:
        echo_json({"results": [hit.as_json() for hit in hits]})
        return
    for hit in hits:
        click.echo(f"{click.style(one_line(hit.path), bold=True)}  {one_line(hit.summary, 140)}")
        if hit.snippet and hit.snippet != hit.summary:
            click.secho(f"    {one_line(hit.snippet)}", dim=True)
        if hit.gone:
            click.echo(f"    {WARN} {hit.warning}")
    if not hits:
        click.echo(otherwise)
