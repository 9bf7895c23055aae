"""`kload vault init` and `checkpoint`: putting the vault into the project, and into its history."""

import sys
from collections import Counter
from dataclasses import asdict, replace

import click

from kload.chores.checkpoint import is_on, may_push
from kload.cli import drafts
from kload.cli.output import GOOD, NEUTRAL, WARN, echo_json, json_option, project_here
from kload.cli.vault.arguments import vault_here
from kload.hosts import generated
from kload.project import CURE
from kload.registry import NAMES
from kload.setup.draft import Draft, Link
from kload.store.text import counted, one_line
from kload.vault import Vault, scaffold, session
from kload.vault.checkpoint import CheckpointResult, dated
from kload.vault.checkpoint import make as make_checkpoint

_NEXT = (
    "Write what agents should remember as markdown files in {}, or ask an agent to use knowledge-save.",
    "`kload doctor` shows whether your hosts are wired.",
)
_TURN_ON = (
    "Automatic checkpoints are off. To turn them on, set "
    '"autoCheckpoint": true in .claude/kload.json and run `kload trust`.'
)
_ALLOW = "Your kload.json turns automatic checkpoints on; `kload trust` allows them here."


@click.command()
@click.argument("name", default="")
@json_option
def init(name: str, as_json: bool) -> None:
    """Create the vault, and install its skills for every host. NAME labels it in config.json.

    Run it again after an upgrade or in a fresh clone: it adds what is missing and keeps what you wrote.
    """
    vault = Vault(project_here())
    is_new = scaffold.is_new(vault)
    created = scaffold.create(vault, name)
    draft = _link_skills()
    links = [change.path for change in draft.changes]
    breaches = session.breaches(session.read(vault) or "")
    if as_json:
        report = {
            "vault": vault.folder,
            "written": created.written + created.skills + links,
            "kept": created.kept,
            "breaches": breaches,
            "errors": draft.errors,
        }
        echo_json(report)
    else:
        _describe_init(vault, created, links, breaches)
        drafts.show_remarks(draft)
        if is_new:
            steps = [step.format(vault.project.shown(vault.folder)) for step in _NEXT]
            steps.append(_ALLOW if is_on(vault) else _TURN_ON)
            drafts.show_list("Next", steps)
    if draft.errors:
        sys.exit(1)


def _describe_init(
    vault: Vault, created: scaffold.ScaffoldResult, links: list[str], breaches: list[str]
) -> None:
    shown = vault.project.shown
    for path in created.written:
        drafts.say(GOOD, f"wrote {shown(path)}")
    _describe_skills("installed", list(map(shown, created.skills)))
    _describe_skills("linked", list(map(shown, links)))
    for path in created.kept:
        drafts.say(NEUTRAL, f"kept your own {shown(path)}")
    if not (created.written or created.skills or links):
        click.echo("Nothing to change.")
    for breach in breaches:
        drafts.say(WARN, f"{shown(session.path_in(vault))}: {breach}")


def _describe_skills(verb: str, paths: list[str]) -> None:
    """One line for each folder of skills."""
    counts = Counter(path.removesuffix("/SKILL.md").rpartition("/")[0] for path in paths)
    for folder, count in counts.items():
        drafts.say(GOOD, f"{verb} {counted(count, 'skill')} in {folder}")


def _link_skills() -> Draft:
    """The links that `kload sync` keeps, also for hosts not wired here, since a vault is a team's."""
    draft = drafts.draft_here()
    for host in NAMES:
        found = generated.survey(host, "project", draft.root)
        for path in sorted(found.links.intersection(found.stale, found.wanted)):
            draft.write(path, Link(found.wanted[path]))
    draft.apply()
    return draft


@click.command()
@click.option("--message", "-m", default="", help="The commit's subject.")
@click.option("--no-push", is_flag=True, help="Only commit, even with pushCheckpoints on.")
@click.option("--strict", is_flag=True, help="Also fail where there is no repository, or the push fails.")
@json_option
def checkpoint(message: str, no_push: bool, strict: bool, as_json: bool) -> None:
    """Commit the vault, and nothing else.

    It pushes only with pushCheckpoints on in your own kload.json, in a project that you have trusted.
    """
    vault = vault_here()
    wanted = not no_push and vault.project.config.push_checkpoints
    push = wanted and may_push(vault.project)
    result = make_checkpoint(vault, message.strip() or dated("Checkpoint vault"), push=push)
    if wanted and not push:
        result = replace(result, push_failure=f"not pushed: this project is not trusted to; {CURE}")
    if as_json:
        echo_json(asdict(result))
    elif result.refusal:
        raise click.ClickException(one_line(result.refusal, 800))
    else:
        _describe_checkpoint(result)
    if result.refusal or (strict and (result.skipped or result.push_failure)):
        sys.exit(1)


def _describe_checkpoint(result: CheckpointResult) -> None:
    if result.commit:
        click.echo(f"{GOOD} committed {counted(len(result.files), 'file')} as {result.commit[:8]}")
    elif result.skipped:
        click.echo(f"{NEUTRAL} nothing to commit: {result.skipped}")
    else:
        click.echo(f"{NEUTRAL} nothing to commit")
    for name in result.left_staged:
        click.echo(f"{WARN} {one_line(name)} is part of your staged work, and is left to you")
    if result.push_failure:
        click.echo(f"{WARN} {one_line(result.push_failure)}")
    elif result.pushed:
        click.echo(f"{GOOD} pushed")
    else:
        click.echo(f"{NEUTRAL} not pushed")
