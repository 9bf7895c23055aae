"""`kload init`."""

import json
import shlex
import sys
from typing import Any

import click

from kload import registry
from kload.cli import drafts, streams
from kload.cli.output import BAD, HOST, echo_json, json_option, project_here
from kload.project import release
from kload.rules.inventory import Bridgeable
from kload.setup import init, presence
from kload.setup.draft import Draft
from kload.store.text import counted, one_line

_FIRST_RULE = "Write .claude/knowledge/NAME.md with `always: true` or `paths:` in its frontmatter."


def _host_names(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> list[str]:
    words = " ".join(values).replace(",", " ").split()
    if values and not words:
        raise click.BadParameter(f"name some of {', '.join(registry.NAMES)}")
    return list(dict.fromkeys(HOST.convert(word, param, ctx) for word in words))


def _complete_host(ctx: click.Context, param: click.Parameter, incomplete: str) -> list[str]:
    earlier, comma, last = incomplete.rpartition(",")
    return [earlier + comma + host for host in registry.NAMES if host.startswith(last)]


@click.command()
@click.option(
    "--hosts",
    metavar="HOST,...",
    multiple=True,
    callback=_host_names,
    shell_complete=_complete_host,
    help="Set up these hosts, instead of those that are found.",
)
@click.option("--yes", "-y", is_flag=True, help="Do it without asking.")
@click.option("--block", is_flag=True, help="Also write the managed block, for editors that run no hooks.")
@json_option
def command(hosts: list[str], yes: bool, block: bool, as_json: bool) -> None:
    """Look at this project and set it up.

    It says what it found and what it would change, and asks first. With --json it changes nothing unless
    --yes is given too.
    """
    draft = drafts.draft_here(needs_project=True)
    drafts.require_version()
    setup = init.init(draft, with_block=block, chosen=hosts)
    if as_json:
        if yes:
            draft.apply()
        echo_json(drafts.as_data(draft, applied=yes) | _as_data(draft, setup))
    else:
        _show_plan(draft, setup)
        _confirm(yes or not draft.changes)
        _finish(draft, setup)
    sys.exit(bool(draft.errors))


def _show_plan(draft: Draft, setup: init.ProjectSetup) -> None:
    click.secho(f"Project {one_line(draft.root, 4096)}", bold=True)
    drafts.show_list("Hosts", [f"{presence.title(host)}: {where}" for host, where in setup.hosts.items()])
    drafts.show_list("Read as they are", setup.files)
    width = min(60, max((len(rule.name) for rule in setup.rule_files), default=0))
    drafts.show_list("Rule files of other tools", [_rule_line(rule, width) for rule in setup.rule_files])
    if draft.changes:
        drafts.show_list("Settings", [f"{key}: {json.dumps(value)}" for key, value in setup.settings.items()])
    drafts.show_list("Changes", [f"{change.action} {draft.shown(change.path)}" for change in draft.changes])
    click.echo()
    drafts.show_remarks(draft)


def _rule_line(rule: Bridgeable, width: int) -> str:
    scope = "always on" if rule.always else "by description"
    if rule.matches is not None:
        scope = f"matches {counted(rule.matches, 'file')}"
    if rule.excluded:
        scope += "; excluded"
    if rule.copy_of:
        scope += f"; the same text as {rule.copy_of}, sent once"
    for reason in dict.fromkeys(rule.left_out.values()):
        hosts = [presence.title(host) for host, each in rule.left_out.items() if each == reason]
        where = "" if len(hosts) == len(registry.NAMES) else f" to {', '.join(hosts)}"
        scope += f"; not sent{where}: {reason}"
    return f"{rule.name:{width}}  {rule.tokens:>7,} tok  {scope}"


def _confirm(yes: bool) -> None:
    try:
        if yes or streams.confirm("Make these changes?"):
            return
    except click.Abort:
        click.echo()
    sys.exit("Nothing was changed. `kload init --yes` does it without asking.")


def _finish(draft: Draft, setup: init.ProjectSetup) -> None:
    foreseen = len(draft.errors)
    draft.apply()
    for error in draft.errors[foreseen:]:
        drafts.say(BAD, error, err=True)
    count = len(draft.changes)
    click.echo(f"Changed {counted(count, 'file')}." if count else "Nothing to change.")
    steps = []
    if count:
        steps += drafts.trust_steps(list(setup.hosts))
    if not setup.files and not setup.rule_files:
        steps.append(_FIRST_RULE)
    drafts.show_list("Next", [*steps, drafts.CHECK_STEP])
    paths = init.to_commit(draft)
    if paths:
        drafts.show_list("Commit, from the project's root", [shlex.join(["git", "add", *paths])])
    drafts.show_list("Teammates run", _teammates_commands())


def _teammates_commands() -> list[str]:
    config = project_here().config
    first = "pipx install .    # once, in a clone of kload"
    if config.install_from:
        first = f"pipx install {release.quoted_source(config)}    # once; the source that installFrom names"
    return [first, "kload install     # in this project"]


def _as_data(draft: Draft, setup: init.ProjectSetup) -> dict[str, Any]:
    return {
        "hosts": list(setup.hosts),
        "found": setup.files,
        "rules": [_rule_as_data(rule) for rule in setup.rule_files],
        "settings": setup.settings,
        "commit": init.to_commit(draft),
        "teammates": _teammates_commands(),
        "next": drafts.trust_steps(list(setup.hosts)),
    }


def _rule_as_data(rule: Bridgeable) -> dict[str, Any]:
    return {
        "name": rule.name,
        "source": rule.source,
        "tokens": rule.tokens,
        "matches": rule.matches,
        "always": rule.always,
        "excluded": rule.excluded,
        "copy_of": rule.copy_of or None,
        "left_out": rule.left_out,
    }
