"""`kload init`."""

import json
import posixpath
import sys
from typing import Any

import click

from kload import registry
from kload.cli import drafts, layout, streams
from kload.cli.output import BAD, HOST, echo_json, json_option, project_here
from kload.hosts.commands import LAUNCHER_DIR
from kload.hosts.wiring import Scope
from kload.project import Project, release
from kload.rules import inventory
from kload.rules.inventory import BROAD_TOKENS, BUDGET_TOKENS, Bridgeable, BudgetNeeds
from kload.setup import edits, init, presence
from kload.setup.draft import Change, Draft
from kload.store.text import counted, first_few, one_line

_BRIDGING = "kload can bridge them: send them to each host that does not load them itself."
_OF_PROJECT = "These add hooks: commands by which a host asks kload for the rules that apply."
_OF_USER = "These add the hooks for you too, since a host may skip a project's own, as in a subfolder."
_TOOLS = {
    "claude": "Claude Code",
    "cursor": "Cursor",
    "copilot": "Copilot",
    "agents-md": "AGENTS.md",
    "gemini": "Gemini CLI",
}
_UNCHANGED = "Nothing was changed. `kload init --yes` does it without asking."
_FIRST_RULE = "`kload new NAME --path GLOB` writes your first rule."
_ANOTHER_RULE = "`kload new NAME --path GLOB` writes a new rule."
_REPLAY = (
    "`kload replay` shows what these rules would have sent in your past sessions, "
    "and `kload replay --commits 100` in the latest commits. It changes nothing."
)
_REPLAY_LATER = "`kload replay` then shows how often it would have fired in your past sessions."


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

    It says what it found and what it would change, and asks first. At a terminal it also asks which other
    tools' rules to bridge; --yes takes them all. With --json it changes nothing unless --yes is given too.
    """
    draft = drafts.draft_here(needs_project=True)
    drafts.require_version()
    project = init.project_of(draft)
    if not as_json:
        click.secho(f"Project {one_line(draft.root, 4096)}", bold=True)
    declined = _declined_sources(project) if streams.is_at_terminal() and not (yes or as_json) else []
    setup = init.init(draft, project, with_block=block, chosen=hosts, declined=declined)
    if as_json:
        if yes:
            draft.apply()
        echo_json(drafts.as_data(draft, applied=yes) | _as_data(draft, setup))
    else:
        _show_plan(draft, setup)
        _confirm(yes or not draft.changes)
        _finish(draft, setup, project)
    sys.exit(bool(draft.errors))


def _declined_sources(project: Project) -> list[str]:
    """Asks about each tool that has rule files here."""
    by_source = init.open_sources(project)
    if by_source:
        layout.show_section("Other tools' rules", [_BRIDGING])
    declined = []
    for source, rules in by_source.items():
        names = [rule.name for rule in rules]
        click.echo()
        layout.show_line(
            f"{_TOOLS.get(source, source)}, {counted(len(rules), 'file')}: {first_few(names, 2)}"
        )
        try:
            if not click.confirm(f"  Bridge {'it' if len(rules) == 1 else 'them'}?", default=True):
                declined.append(source)
        except click.Abort:
            click.echo()
            sys.exit(_UNCHANGED)
    return declined


def _show_plan(draft: Draft, setup: init.ProjectSetup) -> None:
    layout.show_section("Hosts", [f"{presence.title(host)}: {where}" for host, where in setup.hosts.items()])
    layout.show_section("Read as they are", setup.files)
    _show_rules([rule for rule in setup.rule_files if rule.source in setup.sources], setup)
    if draft.changes and setup.settings:
        layout.show_heading(f"Settings for {edits.OPTION_FILES['project']}")
        for key, value in setup.settings.items():
            layout.show_line(f"{key}: {json.dumps(value, ensure_ascii=False)}")
            for reason in _reasons(key, setup):
                layout.show_line(reason, indent=4, hanging=4)
    of_project = [change for change in draft.changes if draft.in_project(change.path)]
    of_user = [change for change in draft.changes if not draft.in_project(change.path)]
    layout.show_section("Changes in this project", _change_lines(draft, of_project))
    _show_purposes(draft, of_project, "project")
    layout.show_section("Changes for you alone", _change_lines(draft, of_user))
    _show_purposes(draft, of_user, "user")
    click.echo()
    drafts.show_remarks(draft)


def _show_purposes(draft: Draft, changes: list[Change], scope: Scope) -> None:
    """What the files are for, where their names do not tell."""
    if not changes:
        return
    purposes = []
    before = Draft(draft.root)
    if set(presence.wired_hosts(draft, scope)) - set(presence.wired_hosts(before, scope)):
        purposes.append(_OF_PROJECT if scope == "project" else _OF_USER)
    folders = {posixpath.dirname(draft.shown(change.path)) for change in changes}
    if f"~/{LAUNCHER_DIR}" in folders:
        purposes.append(f"The hooks start kload through the files in ~/{LAUNCHER_DIR}.")
    for profile in registry.profiles():
        if profile.rule_copies and profile.rule_copies in folders:
            purposes.append(
                f"{profile.rule_copies} is for copies of path rules: {profile.title} needs them as files."
            )
    for purpose in purposes:
        layout.say(click.style(f"  {purpose}", dim=True), 2)


def _show_rules(rules: list[Bridgeable], setup: init.ProjectSetup) -> None:
    if not rules:
        return
    layout.show_heading("Rule files of other tools")
    idle = [rule.name for rule in rules if not rule.has_trigger]
    rules = [rule for rule in rules if rule.has_trigger]
    width = min(44, max((len(rule.name) for rule in rules), default=0))
    by_name = {rule.name: rule for rule in setup.rule_files}
    for rule in rules:
        scope = "always on" if rule.always else "by description"
        if rule.matches is not None:
            scope = f"matches {counted(rule.matches, 'file')}"
        if rule.excluded:
            is_new = rule.name in setup.settings.get("exclude", ())
            scope += "; excluded for its size" if is_new else "; listed under `exclude`"
        if rule.copy_of and not rule.excluded and by_name[rule.copy_of] in rules:
            scope += f"; the same text as {rule.copy_of}, sent once"
        scope += _left_out(rule, list(setup.hosts) or list(registry.NAMES))
        layout.show_line(f"{rule.name:{width}}  {rule.tokens:>6,} tok  {scope}", hanging=width + 16)
    if idle:
        layout.show_line(f"Never sent, for want of a trigger such as a glob: {first_few(idle, 2)}")


def _left_out(rule: Bridgeable, hosts: list[str]) -> str:
    by_reason: dict[str, list[str]] = {}
    for host in hosts:
        if host in rule.left_out:
            by_reason.setdefault(rule.left_out[host], []).append(presence.title(host))
    text = ""
    for reason, titles in by_reason.items():
        where = "" if len(titles) == len(hosts) else f" to {', '.join(titles)}"
        text += f"; not sent{where}: {reason}"
    return text


def _reasons(key: str, setup: init.ProjectSetup) -> list[str]:
    """Why a setting has its value."""
    if key == "inject":
        on_whom = " under Claude Code" if "claude" in setup.hosts else ""
        return [f"If an agent or a skill lists files as `knowledge_files`, their text is sent{on_whom}."]
    if key == "ruleSources" and setup.sources:
        return ["These tools' rule files go to each host that does not load them itself."]
    if key == "ruleSources":
        return ["No other tool's rules are bridged. Delete this key to be asked again."]
    if key == "exclude":
        return _exclusion_reasons([rule for rule in setup.rule_files if rule.name in setup.settings[key]])
    return [_budget_reason(setup.budget)] if key == "maxTokens" else []


def _exclusion_reasons(rules: list[Bridgeable]) -> list[str]:
    reasons = []
    for rule in rules:
        scope = "is always on" if rule.always else "matches nearly every file"
        reasons.append(f"{rule.name} {scope}, and takes {counted(rule.tokens, 'token')}.")
    reasons.append(
        f"Such rules share {BROAD_TOKENS:,} tokens, and the largest are left out until the rest fit. "
        "To have one sent, shorten it or narrow its globs, and take it off this list."
    )
    return reasons


def _budget_reason(budget: BudgetNeeds) -> str:
    meaning = "The most that rules may take in one context:"
    if budget.for_largest_read > budget.for_standing:
        return (
            f"{meaning} {budget.largest_read:,} for {budget.largest} and all that comes with it, "
            "plus a third to leave room for other rules, rounded up."
        )
    if not budget.standing:
        return f"{meaning} kload's usual {BUDGET_TOKENS:,}."
    return (
        f"{meaning} kload's usual {BUDGET_TOKENS:,}, plus {budget.standing:,} "
        f"for what is always on ({first_few(budget.standing_names, 3)}), rounded up."
    )


def _change_lines(draft: Draft, changes: list[Change]) -> list[str]:
    """New files that are many in one folder share a line."""
    groups: dict[tuple[str, str], list[str]] = {}
    for change in sorted(changes, key=lambda change: change.path):
        name = draft.shown(change.path)
        groups.setdefault((change.action, posixpath.dirname(name)), []).append(name)
    lines = []
    for (action, folder), names in groups.items():
        if action == "create" and len(names) > 2 and folder not in ("", ".claude"):
            lines.append(f"create {counted(len(names), 'file')} in {folder}")
        else:
            lines += [f"{action} {name}" for name in names]
    return lines


def _confirm(yes: bool) -> None:
    try:
        if yes or streams.confirm("Make these changes?"):
            return
    except click.Abort:
        click.echo()
    sys.exit(_UNCHANGED)


def _finish(draft: Draft, setup: init.ProjectSetup, project: Project) -> None:
    foreseen = len(draft.errors)
    draft.apply()
    for error in draft.errors[foreseen:]:
        drafts.say(BAD, error, err=True)
    count = len(draft.changes)
    click.echo(f"Changed {counted(count, 'file')}." if count else "Nothing to change.")
    paths = init.to_commit(draft)
    if paths:  # commands are not wrapped, so that they can be pasted
        commands = layout.commands_that_fit("git add", paths)
        drafts.show_list("Commit, from the project's root", commands)
        drafts.show_list("Teammates run", _teammates_commands())
    steps = [f"{presence.title(host)}: {step}" for host, step in init.steps_for_user(draft, setup).items()]
    if count:
        steps.append(drafts.CHECK_STEP)
    has_rules = any(rule.source in setup.sources for rule in setup.rule_files) or inventory.every(project)
    steps += [_ANOTHER_RULE, _REPLAY] if has_rules else [_FIRST_RULE, _REPLAY_LATER]
    layout.show_section("Next", steps)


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
