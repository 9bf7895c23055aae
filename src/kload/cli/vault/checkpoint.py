"""`kload vault checkpoint`."""

import sys
from dataclasses import asdict

import click

from kload.chores.checkpoint import may_push
from kload.cli.output import GOOD, NEUTRAL, WARN, echo_json, json_option
from kload.cli.vault import vault_here
from kload.project.trust import CURE
from kload.store.text import counted, one_line
from kload.vault import checkpoint


@click.command()
@click.option("--message", "-m", default="", help="The commit's subject.")
@click.option("--no-push", is_flag=True, help="Only commit, even with pushCheckpoints on.")
@click.option("--strict", is_flag=True, help="Also fail where there is no repository, or the push fails.")
@json_option
def command(message: str, no_push: bool, strict: bool, as_json: bool) -> None:
    """Commit the vault, and nothing else.

    It pushes only with pushCheckpoints on in your own kload.json, in a project that you have trusted.
    """
    vault = vault_here()
    wanted = not no_push and vault.project["pushCheckpoints"]
    push = wanted and may_push(vault.project)
    outcome = checkpoint.make(vault, message.strip() or checkpoint.dated("Checkpoint vault"), push=push)
    if wanted and not push:
        outcome.push_failure = f"not pushed: this project is not trusted to; {CURE}"
    if as_json:
        echo_json(asdict(outcome))
    elif outcome.refusal:
        raise click.ClickException(one_line(outcome.refusal, 800))
    else:
        _describe(outcome)
    if outcome.refusal or (strict and (outcome.skipped or outcome.push_failure)):
        sys.exit(1)


def _describe(outcome: checkpoint.Outcome) -> None:
    if outcome.commit:
        click.echo(f"{GOOD} committed {counted(len(outcome.files), 'file')} as {outcome.commit[:8]}")
    else:
        click.echo(f"{NEUTRAL} nothing to commit" + (f": {outcome.skipped}" if outcome.skipped else ""))
    for name in outcome.left_staged:
        click.echo(f"{WARN} {one_line(name)} is part of your staged work, and is left to you")
    if outcome.push_failure:
        click.echo(f"{WARN} {one_line(outcome.push_failure)}")
    else:
        click.echo(f"{GOOD} pushed" if outcome.pushed else f"{NEUTRAL} not pushed")
