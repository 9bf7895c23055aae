"""`kload trust`."""

from __future__ import annotations

import os

import click

from kload.cli import layout, output
from kload.explain import trust_requests
from kload.project import Project
from kload.store import is_inside, tilde
from kload.store.text import one_line


@click.command()
@click.option("--revoke", is_flag=True, help="Take the trust back.")
@click.option("--dry-run", is_flag=True, help="Only list what the project asks for.")
@output.json_option
def command(revoke: bool, dry_run: bool, as_json: bool) -> None:
    """Let this project reach outside itself and run chores.

    Outside means files beyond its folder that its rules or settings name. A chore is a side effect that it
    asks for, such as a commit of the vault.

    Trust covers what the project asks for now. What it asks for later is refused until you run this again.
    """
    project = output.project_here()
    if revoke:
        requests = []
        if not dry_run:
            project.trust.revoke()
    else:
        requests = _requests(project)
        if not dry_run:
            project.trust.grant(requests)

    name = one_line(tilde(project.root))
    if as_json:
        output.echo_json({"project": project.root, "trusted": not (revoke or dry_run), "allows": requests})
    elif revoke and dry_run:
        layout.say(f"{name} would no longer be trusted.")
    elif revoke:
        layout.say(f"{name} is no longer trusted.")
    elif not requests:
        layout.say(f"{name} asks for nothing that needs trust. If it does later, kload will say so.")
    elif dry_run:
        _show(f"{name} asks to:", requests, "`kload trust` allows that.")
    else:
        _show(f"Trusted. {name} may now:", requests, "`kload trust --revoke` takes that back.")


def _requests(project: Project) -> list[str]:
    """What the project needs trust for, less any path that lies inside another of them."""
    requests = trust_requests.of_project(project.cwd)
    if project.cwd != project.root:
        # What other folders of the project need is not seen from here, so earlier grants stay.
        requests = list(dict.fromkeys(project.trust.grants + requests))
    outermost = []
    for request in requests:
        if not any(other != request and is_inside(request, other) for other in requests):
            outermost.append(request)
    return outermost


def _show(heading: str, requests: list[str], advice: str) -> None:
    layout.say(heading)
    for request in requests:
        if os.path.isabs(request):
            request = f"read {tilde(request)}"
        layout.say(f"  {one_line(request)}")
    layout.say(advice)
