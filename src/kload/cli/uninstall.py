"""`kload uninstall`."""

import os
import sys

import click

from kload import registry
from kload.cli import drafts, layout, streams
from kload.cli.output import HOST, json_option
from kload.hosts.wiring import Scope
from kload.setup import install
from kload.setup.draft import Draft
from kload.store import ownership, state_path, tilde
from kload.store.text import counted, first_few


@click.command()
@click.argument("names", metavar="[HOST]...", nargs=-1, type=HOST)
@click.option("--project", is_flag=True, help="Unwire this project instead of yourself.")
@click.option(
    "--all", "everything", is_flag=True, help="Unwire both, delete kload's state, list what is left."
)
@drafts.dry_run_option
@json_option
def command(names: tuple[str, ...], project: bool, everything: bool, dry_run: bool, as_json: bool) -> None:
    """Take kload out of hosts, and give their files back as they were.

    With no HOST, out of every one. Your knowledge, your vault and the managed block always stay.
    At a terminal it asks before it changes files that git tracks, unless you give --project.
    """
    if project and everything:
        raise click.UsageError("--all includes --project; give only one of them")
    draft = drafts.draft_here(needs_project=project)
    scopes: list[Scope] = ["project" if project else "user"]
    if everything and draft.has_project:
        scopes.append("project")
    chosen = names or registry.NAMES
    wholly = everything and not names
    install.uninstall(draft, chosen, scopes, everything=wholly)
    if not project and streams.is_at_terminal() and not (dry_run or as_json):
        _ask_about_tracked_files(draft, names, everything=everything)
    left = install.wiring_left(draft, chosen)
    if wholly:
        left += install.files_left(draft)
        left += _delete_state_too(draft, dry_run=dry_run)
    drafts.finish(draft, dry_run=dry_run, as_json=as_json, left=left)


def _ask_about_tracked_files(draft: Draft, names: tuple[str, ...], *, everything: bool) -> None:
    """Even the user's own uninstall takes the agents that their install generated, which may be committed."""
    changes = install.tracked_changes(draft)
    if not changes:
        return
    layout.show_line("This also changes files of the project that your team shares:", 0, 0)
    for change in sorted(changes, key=lambda change: change.path):
        drafts.say(" ", f"{change.action} {draft.shown(change.path)}")
    try:
        if click.confirm(f"Change {counted(len(changes), 'tracked file')}?", default=False):
            return
    except click.Abort:
        click.echo()
    instead = f" `{' '.join(['kload uninstall', *names])}` unwires only you." if everything else ""
    sys.exit(f"Nothing was changed.{instead}")


def _delete_state_too(draft: Draft, *, dry_run: bool) -> list[str]:
    """Gives what will be left of the state folder."""
    if not os.path.isdir(state_path()):
        return []
    folder = tilde(state_path())
    if draft.errors:
        return [f"{folder}: kload's state"]
    draft.deletes_state = True
    verb = "would go" if dry_run else "went"
    draft.notes.append(f"The history of deliveries, your trust and the caches in {folder} {verb} too.")
    foreign = ownership.foreign_entries(registry.NAMES)
    if foreign:
        return [f"{folder}: files that kload did not write ({first_few(foreign, 3)})"]
    return []
