"""`kload new`. It has one flag for each kind of trigger that frontmatter can name."""

import os
import shlex
from collections.abc import Callable
from typing import Any

import click

from kload import registry
from kload.cli import drafts, layout, streams
from kload.cli.output import GOOD, echo_json, json_option
from kload.declared import definitions
from kload.formats import frontmatter
from kload.project import Project
from kload.rules import Rule, Trigger, inventory, select, triggers
from kload.setup import block, init, new_rule, presence, sync
from kload.setup.draft import Draft
from kload.store import files
from kload.store.text import counted, did_you_mean, one_line

_KINDS = [kind for kind in triggers.KINDS if kind.key]
_MOST_FILES_SHOWN = 5


def _trigger_options(function: Callable[..., None]) -> Callable[..., None]:
    for kind in reversed(_KINDS):
        shape: dict[str, Any] = {"is_flag": True}
        if kind.written_as != "switch":
            shape = {"multiple": True, "metavar": _metavar(kind)}
        function = click.option(f"--{kind.kind}", _parameter(kind), help=_help(kind), **shape)(function)
    return function


def _parameter(kind: type[Trigger]) -> str:
    return "by_" + kind.kind.replace("-", "_")


def _metavar(kind: type[Trigger]) -> str:
    return "GLOB" if kind.written_as == "globs" else kind.kind.upper()


def _help(kind: type[Trigger]) -> str:
    """From the first sentence of the class's docstring, which says when it fires."""
    sentence = (kind.__doc__ or "").partition(".")[0]
    if sentence:
        return f"When {sentence[0].lower()}{sentence[1:]}."
    return f"At {(kind.awaits or kind.kind).format(_metavar(kind))}."


@click.command()
@click.argument("name")
@_trigger_options
@click.option("--text", metavar="TEXT", help="What the rule says; - reads it from standard input.")
@json_option
def command(name: str, text: str | None, as_json: bool, **given: bool | tuple[str, ...]) -> None:
    """Write a rule from its triggers, and show what it would match.

    The file is .claude/knowledge/NAME.md, and is never overwritten. Any one trigger is enough to send the
    rule, and a flag may be repeated. Put a glob in quotes.
    """
    wanted = _triggers(given)
    draft = drafts.draft_here(needs_project=True)
    project = init.project_of(draft)
    try:
        path = new_rule.path_of(name, draft.root)
        new_rule.require_free(path, project)  # before the user types a text for nothing
        body = _body(text, may_ask=not as_json)
        rule, project = new_rule.write(path, wanted, body, project)
    except new_rule.NotWritten as reason:
        raise click.ClickException(one_line(f"no rule was written: {reason}")) from None
    matched = inventory.matched_files(rule, project)
    warnings = _warnings(rule, project)
    if frontmatter.parse(body).fields:
        warnings.append("The text has frontmatter of its own, which is sent as text and triggers nothing.")
    if as_json:
        found = [{"kind": each.kind, "value": each.value or None} for each in rule.triggers]
        echo_json({"path": path, "triggers": found, "files": matched, "notes": warnings})
        return
    drafts.say(GOOD, f"wrote {project.shown(path)}")
    _show_matches(rule, matched)
    draft.notes += warnings
    if warnings:
        click.echo()
    drafts.show_remarks(draft)
    steps = [] if body.strip() else ["Write what the agent should know into that file, below the second ---."]
    layout.show_section("Next", steps + _steps(rule, draft, project))


def _triggers(given: dict[str, bool | tuple[str, ...]]) -> new_rule.Triggers:
    wanted: dict[type[Trigger], tuple[str, ...]] = {}
    for kind in _KINDS:
        values = given[_parameter(kind)]
        if isinstance(values, tuple) and not all(value.strip() for value in values):
            raise click.UsageError(f"--{kind.kind} is empty")
        if values:
            wanted[kind] = values if isinstance(values, tuple) else ()
    if not wanted:
        flags = ", ".join(f"--{kind.kind}" for kind in _KINDS)
        raise click.UsageError(f"say when the rule applies, with any of {flags}")
    return wanted


def _body(text: str | None, *, may_ask: bool) -> str:
    if text == "-":
        try:
            return files.decode(streams.read_at_most(files.DEFAULT_LIMIT))
        except OSError as error:
            raise new_rule.NotWritten(f"standard input: {files.cause(error)}") from None
    if text is None and may_ask and streams.is_at_terminal():
        click.echo("What should the agent know? Type one line, or press Enter to write it later.")
        return str(click.prompt(">", default="", show_default=False, prompt_suffix=" "))
    return text or ""


def _show_matches(rule: Rule, matched: list[str]) -> None:
    lines = []
    for kind in _KINDS:
        values = rule.values(kind)
        if not values:
            continue
        line = _help(kind).removesuffix(".")
        if kind.written_as != "switch":
            line += f": {', '.join(values)}"
        lines.append(f"{line} (the agent is held up once, to read it)" if kind.turns_back else line)
    layout.show_section("It is sent", lines)
    names = matched[:_MOST_FILES_SHOWN]
    if len(matched) > len(names):
        names.append(f"and {len(matched) - len(names):,} more")
    layout.show_section(f"It matches {counted(len(matched), 'file')} today", names)


def _warnings(rule: Rule, project: Project) -> list[str]:
    warnings = []
    for each in rule.triggers:
        is_glob = isinstance(each, triggers.PathGlob) and not each.value.startswith("!")
        if is_glob and not inventory.matched_files(rule.replace(triggers=(each,)), project):
            warnings.append(_of_idle_glob(each.value, project))
    for agent in rule.values(triggers.Agent):
        known = [definition.name for definition in definitions.every("agent", project)]
        if agent.lower() not in map(str.lower, known):
            warnings.append(f"No agent named {agent} is defined here{did_you_mean(agent, known) or '.'}")
    if select.is_excluded(rule, project):
        warnings.append("`exclude` in kload.json covers this rule, so it is not sent.")
    return warnings


def _sync_steps(rule: Rule, project: Project) -> list[str]:
    """A rule with no text yet has no copy to be out of date, but will need one."""
    for profile in registry.profiles():
        has_copies = profile.rule_copies and os.path.isdir(os.path.join(project.root, profile.rule_copies))
        if has_copies and rule.values(triggers.PathGlob):
            return [
                f"Run `kload sync` once it is written, and after each edit: "
                f"{profile.title} takes path rules only as copies in {profile.rule_copies}."
            ]
    return ["`kload sync` brings the project's generated files up to date."] if sync.drift(project) else []


def _of_idle_glob(glob: str, project: Project) -> str:
    if not glob.endswith("/") and os.path.isdir(os.path.join(project.root, glob)):
        return f"{glob} is a folder; write {glob}/** for the files in it."
    return f"{glob} matches no file yet; globs start from the project's root."


def _steps(rule: Rule, draft: Draft, project: Project) -> list[str]:
    steps = []
    if not any(presence.scopes(draft, host) for host in presence.hosts_in_use(draft)):
        steps.append("`kload init` wires kload into your hosts; until then no rule is sent.")
    else:
        steps += _sync_steps(rule, project)
    if block.stale(draft):
        steps.append(f"`{block.CURE}` brings the managed block up to date.")
    if any(each.turns_back for each in rule.triggers):
        steps.append("To have a check pass first, name it in the frontmatter: `requires: [npm test]`.")
    steps.append("`kload replay` shows how often it would have fired in your past sessions.")
    steps.append(f"`kload why {shlex.quote(rule.name)}` tells you after a session whether it fired.")
    return steps
