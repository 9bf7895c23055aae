"""`kload vault init` and `checkpoint`: putting the vault into the project, and into its history."""

import os
import sys
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, replace

import click

from kload.chores import trust_notice
from kload.chores.checkpoint import is_on, may_defer, may_push
from kload.cli import drafts, layout
from kload.cli.output import GOOD, NEUTRAL, WARN, echo_json, json_option, project_here
from kload.cli.vault.arguments import vault_here
from kload.engine import ledger
from kload.hosts.wiring import Scope
from kload.project import CURE, folders
from kload.registry import NAMES
from kload.setup import vault_skills
from kload.setup.draft import Draft, Link
from kload.store.text import counted, one_line, printable
from kload.vault import Vault, scaffold, session, skills
from kload.vault.checkpoint import CheckpointRequest, CheckpointResult, dated, leave_request
from kload.vault.checkpoint import make as make_checkpoint

_NEXT = (
    "Write what agents should remember as markdown files in {}, or ask an agent to use the skill "
    "knowledge-save.",
    "`kload doctor` shows whether your hosts are wired.",
)
_TURN_ON = (
    "Automatic checkpoints (git commits of the vault alone) are off. To turn them on, set "
    '"autoCheckpoint": true in .claude/kload.json and run `kload trust`.'
)
_NEXT_FOR_USER = "In any project, /knowledge:init or the skill knowledge-init makes a vault."
_ASKS_FIRST = (
    "The vault comes with skills, such as knowledge-save. Claude Code asks before each step that they take, "
    "and refuses it under `claude -p`."
)
_OUTSIDE_SANDBOX = "If this is a sandbox, ask for approval to run the command outside it"


@click.command()
@click.argument("name", default="")
@click.option("--user", is_flag=True, help="Make no vault, and install the skills for you in every project.")
@click.option(
    "--minimal/--full",
    default=None,
    help="Only the skills save, search, journal and boot, or all 17. A later run keeps the choice.",
)
@click.option(
    "--allow", is_flag=True, help="Add the allow rules with which Claude Code runs the skills unasked."
)
@json_option
def init(name: str, user: bool, minimal: bool | None, allow: bool, as_json: bool) -> None:
    """Create the vault, and install its skills for every host. NAME labels it in config.json.

    Run it again after an upgrade or in a fresh clone: it adds what is missing and keeps what you wrote.
    """
    if user and name:
        raise click.UsageError("--user makes no vault, so it takes no NAME")
    vault = Vault(project_here())
    scope: Scope = "user" if user else "project"
    is_new = not user and scaffold.is_new(vault)
    changes = skills.for_user(minimal) if user else skills.for_project(vault.project, minimal)
    created = [] if user else scaffold.create(vault, name)
    changes.apply()

    draft = drafts.draft_here()
    vault_skills.link(draft, scope)
    rules = vault_skills.missing_rules(draft, vault, scope)
    rule_file = draft.shown(folders.expand(vault_skills.RULE_FILES[scope], draft.root))
    is_asked = not (allow or as_json) and os.isatty(0) and os.isatty(1)
    if rules and (allow or (is_asked and _consents(rules, rule_file))):
        vault_skills.allow(draft, rules, scope)
    ignore_file = "" if user else vault_skills.hide_rules_from_git(draft, vault.project)
    draft.apply()
    links = [change.path for change in draft.changes if isinstance(change.after, Link)]
    offered = vault_skills.missing_rules(draft, vault, scope)
    allowed = [rule for rule in rules if rule not in offered]
    breaches = []
    if not user:
        breaches = session.breaches(session.read(vault) or "")
        draft.notes += trust_notice.lines(vault.project)

    if as_json:
        report = {
            "vault": None if user else vault.folder,
            "written": [*created, *changes.to_write, *links],
            "removed": changes.to_remove,
            "kept": changes.kept,
            "allowed": allowed,
            "offered": offered,
            "breaches": breaches,
            "notes": draft.notes,
            "errors": draft.errors,
        }
        echo_json(report)
    else:
        _describe_files(draft, created, changes, links)
        if allowed:
            drafts.say(GOOD, f"added {counted(len(allowed), 'allow rule')} to {rule_file}")
        if ignore_file:
            drafts.say(GOOD, f"git ignores {rule_file}, by a line in {ignore_file}")
        if not (allowed or ignore_file or created or changes.to_write or changes.to_remove or links):
            click.echo("Nothing to change.")
        for breach in breaches:
            drafts.say(WARN, f"{draft.shown(session.path_in(vault))}: {breach}")
        drafts.show_remarks(draft)
        steps = _first_steps(vault) if is_new else []
        if user:
            steps.append(_NEXT_FOR_USER)
        if offered and not allow:
            again = "kload vault init --user --allow" if user else "kload vault init --allow"
            if not is_asked:
                steps.append(_ASKS_FIRST)
            steps.append(f"`{again}` allows the skills' commands, and edits to notes, in {rule_file}.")
        if steps:
            click.secho("\nNext", bold=True)
        for step in steps:
            layout.say(f"  {printable(step)}")
    if draft.errors:
        sys.exit(1)


def _consents(rules: list[str], rule_file: str) -> bool:
    drafts.show_list(f"{_ASKS_FIRST} These permissions would let the steps run unasked:", rules)
    try:
        return click.confirm(f"Add them to {one_line(rule_file)}?", default=False)
    except click.Abort:
        click.echo()
        return False


def _first_steps(vault: Vault) -> list[str]:
    steps = [step.format(vault.project.shown(vault.folder)) for step in _NEXT]
    if not is_on(vault):
        steps.append(_TURN_ON)
    return steps


def _describe_files(draft: Draft, created: list[str], changes: skills.SkillChanges, links: list[str]) -> None:
    for path in created:
        drafts.say(GOOD, f"wrote {draft.shown(path)}")
    _describe_skills("installed", map(draft.shown, changes.to_write))
    _describe_skills("removed", map(draft.shown, changes.to_remove))
    _describe_skills("linked", map(draft.shown, links))
    if changes.left_to_user:
        count = counted(len(changes.left_to_user), "skill")
        drafts.say(NEUTRAL, f"made no copy of {count} that you have for every project")
    for path in changes.kept:
        drafts.say(NEUTRAL, f"kept your own {draft.shown(path)}")


def _describe_skills(verb: str, paths: Iterable[str]) -> None:
    """One line for each folder of skills or commands."""
    counts = Counter(path.removesuffix("/SKILL.md").rpartition("/")[0] for path in paths)
    for folder, count in counts.items():
        noun = "command" if folder.endswith("commands/knowledge") else "skill"
        drafts.say(GOOD, f"{verb} {counted(count, noun)} in {folder}")


@click.command()
@click.option("--message", "-m", default="", help="The commit's subject.")
@click.option("--no-push", is_flag=True, help="Only commit, even with pushCheckpoints on.")
@click.option("--strict", is_flag=True, help="Also fail where no commit can be made now, or the push fails.")
@json_option
def checkpoint(message: str, no_push: bool, strict: bool, as_json: bool) -> None:
    """Commit the vault, and nothing else.

    It pushes only with pushCheckpoints on in your own kload.json, in a project that you have trusted.
    """
    vault = vault_here()
    wanted = not no_push and vault.project.config.push_checkpoints
    push = wanted and may_push(vault.project)
    message = message.strip() or dated("Checkpoint vault")
    result = make_checkpoint(vault, message, push=push)
    if result.read_only:
        result = _leave_to_hook(vault, result, CheckpointRequest(message, push))
    elif wanted and not push:
        result = replace(result, push_failure=f"not pushed: this project is not trusted to; {CURE}")
    if as_json:
        echo_json(asdict(result))
    elif result.refusal:
        raise click.ClickException(one_line(result.refusal, 800))
    else:
        _describe_checkpoint(result)
    if result.refusal or (strict and (result.skipped or result.deferred or result.push_failure)):
        sys.exit(1)


def _leave_to_hook(vault: Vault, result: CheckpointResult, request: CheckpointRequest) -> CheckpointResult:
    """The hook runs outside the sandbox, so only the user's trust lets a command inside call on it."""
    if not may_defer(vault.project):
        cure = "or ask the user to run `kload trust`, which lets kload's hook commit for you"
    elif not ledger.last_call(list(NAMES), vault.project.root):
        cure = "kload's hook could commit for you, but has never run here (`kload doctor` says why)"
    else:
        leave_request(vault, request)
        return replace(result, refusal="", deferred=True)
    return replace(result, refusal=f"{result.refusal}. {_OUTSIDE_SANDBOX}; {cure}")


def _describe_checkpoint(result: CheckpointResult) -> None:
    if result.deferred:
        click.echo(f"{GOOD} the repository is read-only here, so kload's hook commits when this turn ends")
        return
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
