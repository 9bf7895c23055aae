"""`kload trust`."""

from __future__ import annotations

import os

import click

from kload.cli import output
from kload.explain import asks
from kload.store.places import is_inside, tilde
from kload.store.text import one_line


@click.command()
@click.option("--revoke", is_flag=True, help="Take the trust back.")
@click.option("--dry-run", is_flag=True, help="Only list what the project asks for.")
@output.json_option
def command(revoke: bool, dry_run: bool, as_json: bool) -> None:
    """Let this project reach outside itself and run chores.

    Trust covers what the project asks for now. What it asks for later is refused until you run this again.
    """
    project = output.project_here()
    asked = [] if revoke else asks.of_project(project.cwd)
    if project.cwd != project.root and not revoke:
        # Other folders' asks are not seen from here.
        asked = list(dict.fromkeys(project.trust.grants + asked))
    asked = [ask for ask in asked if not any(other != ask and is_inside(ask, other) for other in asked)]
    if revoke and not dry_run:
        project.trust.revoke()
    elif not dry_run:
        project.trust.grant(asked)
    name = one_line(tilde(project.root))
    if as_json:
        output.echo_json({"project": project.root, "trusted": not (revoke or dry_run), "allows": asked})
    elif revoke:
        click.echo(f"{name} {'would no longer be' if dry_run else 'is no longer'} trusted.")
    elif not asked:
        click.echo(f"{name} asks for nothing that needs trust. If it does later, kload will say so.")
    else:
        click.echo(f"{name} asks to:" if dry_run else f"Trusted. {name} may now:")
        for ask in asked:
            click.echo(f"  {one_line('read ' + tilde(ask) if os.path.isabs(ask) else ask)}")
        click.echo("`kload trust` allows that." if dry_run else "`kload trust --revoke` takes that back.")
