"""`kload sync`."""

import sys

import click

from kload import registry
from kload.cli import drafts
from kload.cli.output import echo_json, json_option
from kload.setup import block, presence
from kload.setup.sync import sync


@click.command()
@click.option("--check", is_flag=True, help="Write nothing; exit 1 if anything is out of date.")
@json_option
def command(check: bool, as_json: bool) -> None:
    """Write agents, skill links and Cursor's path rules for hosts that cannot read the originals.

    Run it after a change to an agent, after a new or removed skill and, for Cursor, after a change to a path
    rule. Where links do not work, skills are copied, so run it after a change to a skill too.
    """
    draft = drafts.draft_here()
    drafts.require_version()
    sync(draft)
    stale_blocks = block.stale(draft)
    for name in stale_blocks:
        draft.notes.append(f"The managed block in {name} is out of date; `{block.CURE}` renews it.")
    if not check:
        if not any(presence.scopes(draft, host) for host in registry.NAMES):
            draft.notes.append("kload is not wired into any host; `kload install` does that, and syncs.")
        drafts.finish(draft, dry_run=False, as_json=as_json)
        return
    if as_json:
        echo_json(drafts.as_data(draft, applied=False))
    else:
        drafts.show_changes(draft, applied=False)
        drafts.show_remarks(draft)
        if draft.changes:
            click.echo("Out of date: run `kload sync`.")
        elif not (draft.errors or stale_blocks):
            click.echo("Up to date.")
    sys.exit(bool(draft.changes or draft.errors))
