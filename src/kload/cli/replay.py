"""`kload replay`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TypeVar

import click
from rich.console import Console
from rich.progress import track

from kload import registry
from kload.cli import layout, output
from kload.hosts import recordings
from kload.project import Project
from kload.replay import commits, finding, sessions
from kload.replay.habits import COMMIT
from kload.replay.outcome import Replayed
from kload.replay.tally import RuleTally
from kload.store import tilde
from kload.store.text import counted, first_few, one_line, printable
from kload.vault.git import GitFailed

T = TypeVar("T")

_JSON_VERSION = 1
_MOST_SHOWN = 3  # of a rule's triggers and paths, and of the folders
_LONGEST_NAME = 100
_MOST_CHECKS = 5
_MOST_LISTED = 20  # of the files passed over and the rules that never fired; and of paths in the JSON


@click.command()
@click.option(
    "--transcripts",
    "folder",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False),
    help="Replay the transcripts in and below this folder, from any machine.",
)
@click.option(
    "--commits",
    "count",
    metavar="N",
    type=click.IntRange(1, 1_000_000),
    help="Replay the last N commits: each subject is a prompt, and each file a write.",
)
@output.json_option
def command(folder: str | None, count: int | None, as_json: bool) -> None:
    """Run today's rules over the past: how often each would fire, at what cost, and whether it was followed.

    By default the past is this project's Claude Code and Codex transcripts. Nothing is changed.
    """
    if folder and count:
        raise click.UsageError("give only one of --transcripts and --commits")
    project = output.project_here()
    result = _of_commits(count, project) if count else _of_transcripts(folder, project)
    if as_json:
        output.echo_json(_as_json(result, "commits" if count else "transcripts"))
        return
    if result.contexts:
        paragraphs = [_heading_lines(result), *map(_rule_lines, result.fired), _idle_lines(result)]
        paragraphs += [_habit_lines(result), _next_lines(result)]
    else:
        paragraphs = [_nothing_lines(folder, count)]
    paragraphs.append(_passed_over_lines(result) + output.problem_lines(result.project))
    layout.say("\n\n".join("\n".join(lines) for lines in paragraphs if lines))


def _of_commits(count: int, project: Project) -> Replayed:
    try:
        latest = commits.latest(project.root, count)
    except GitFailed as error:
        raise click.ClickException(one_line(str(error))) from None
    return commits.replay(_with_progress(latest), project)


def _of_transcripts(folder: str | None, project: Project) -> Replayed:
    archive = finding.in_folder(folder, project.root) if folder else finding.of_project(project.root)
    result = sessions.replay(_with_progress(archive.sessions), project)
    result.passed_over += archive.passed_over
    return result


def _with_progress(items: Sequence[T]) -> Iterable[T]:
    console = Console(stderr=True)
    return track(items, "Replaying", console=console, transient=True) if console.is_terminal else items


# For people


def _heading_lines(result: Replayed) -> list[str]:
    days = " to ".join(dict.fromkeys((result.first_day, result.last_day)))
    if result.commits:
        heading = click.style(one_line(f"{counted(result.commits, 'commit')}, {days}"), bold=True)
        return [heading, "Each counts as a session: its subject is the prompt, and its files are writes."]
    by_host = []
    for host, number in result.sessions.items():
        by_host.append(counted(number, f"{registry.load(host).PROFILE.title} session"))
    past = ", ".join(filter(None, (" and ".join(by_host), days)))
    sizes = f"{counted(result.contexts, 'context')}, {counted(result.tool_calls, 'tool call')}"
    return [click.style(one_line(f"{past}: {sizes}"), bold=True)]


def _rule_lines(rule: RuleTally) -> list[str]:
    facts = [
        "would fire once" if rule.fired == 1 else f"would fire {counted(rule.fired, 'time')}",
        f"~{counted(rule.spent, 'token')} ({rule.tokens:,} a copy)",
    ]
    for number, words in (
        (rule.turned_back, "turned back"),
        (rule.native, "loaded by the host"),
        (rule.no_room, "with no room"),
    ):
        if number:
            facts.append(f"{number:,} {words}")
    rule_name = click.style(one_line(rule.name), fg="cyan")
    lines = [f"{rule_name}  {' · '.join(facts)}"]
    if not layout.fits(lines[0]):
        lines = [rule_name, f"  {' · '.join(facts)}"]
    for title, counts in (("on", rule.triggers), ("at", rule.paths)):
        if counts:
            lines.append("  " + click.style(_most_common(title, counts), dim=True))
    if not rule.due:
        return lines
    width = max(len(one_line(name, 80)) for name in rule.requirements)
    for name, each in rule.requirements.items():
        mark = output.BAD if each.skipped else output.GOOD
        lines.append(
            f"  {mark} {one_line(name, 80):{width}}  followed {each.followed:,}, skipped {each.skipped:,}"
        )
    if len(rule.requirements) > 1:
        lines.append(f"  All were followed {rule.all_followed:,} of {counted(rule.due, 'time')}.")
    return lines


def _most_common(title: str, counts: Counter[str]) -> str:
    """As many as fit on one line. A long path loses its middle, since its end says most."""
    longest = min(_LONGEST_NAME, layout.columns() - len("  at  ×100 and 100 more"))
    named = []
    for name, number in counts.most_common():
        named.append(f"{layout.without_middle(printable(name), longest)} ×{number:,}")
    return layout.few_that_fit(f"  {title} ", named, _MOST_SHOWN).lstrip()


def _idle_lines(result: Replayed) -> list[str]:
    lines = []
    names = []
    for rule in result.never_fired:
        names.append(one_line(rule.name, 100) + (" (only named by searches)" if rule.named else ""))
    if names:
        lines.append(f"Never fired: {first_few(names, _MOST_LISTED)}")
    if result.has_idle_command_rule:
        lines.append("  A command that was turned back, and not made again, never ran and does not count.")
    if result.left_out:
        lines.append(f"Left out: {counted(result.left_out, 'rule')} that only a session can fire.")
    if not result.rules and not result.left_out:
        lines.append(
            "This project has no rules yet. `kload init` finds those that you wrote for other tools."
        )
    return lines


def _habit_lines(result: Replayed) -> list[str]:
    habits, lines = result.habits, []
    if habits.folders:
        unit = "commit" if result.commits else "session"
        named = []
        for folder, number in habits.folders.most_common(_MOST_SHOWN):
            named.append(f"{one_line(folder, 100)}/ ({counted(number, unit)})")
        lines.append(f"Most written: {', '.join(named)}")
    if habits.commits:
        verdict = "Each time, a well-known test, linter or formatter had passed since."
        if habits.unchecked:
            verdict = f"For {habits.unchecked:,}, no well-known test, linter or formatter had passed since."
        lines.append(f"Your agents ran {COMMIT} {counted(habits.commits, 'time')} after a write. {verdict}")
    checks = habits.runs.most_common(_MOST_CHECKS)
    if checks and not habits.commits:
        lines.append("Your agents made no commit after a write. They ran:")
    for check, runs in checks:
        line = f"  {check:{max(len(name) for name, _ in checks)}}  {counted(runs, 'run')}"
        if habits.commits:
            line += f"; had passed before {habits.before_commit[check]:,} of those commits"
        lines.append(line)
    return lines


def _next_lines(result: Replayed) -> list[str]:
    """A first rule to try, made of what the agents did."""
    habits = result.habits
    if habits.runs and not any(rule.requirements for rule in result.rules):
        moment = f"commands: [{COMMIT}]" if habits.commits else "finish: true"
        keys = [moment, f"requires: [{habits.runs.most_common(1)[0][0]}]"]
        purpose, body = (
            "To see how often a step is skipped, and to remind agents of it",
            "Say why it matters.",
        )
    elif habits.folders and not result.rules:
        glob = one_line(habits.folders.most_common(1)[0][0]).replace("'", "''") + "/**"
        keys = [f"paths: ['{glob}']"]
        purpose, body = "To try a rule", "Say what an agent should know here."
    else:
        return []
    sample = [f"  {line}" for line in ("---", *keys, "---", body)]
    return [f"{purpose}, save this as .claude/knowledge/NAME.md and replay again:", *sample]


def _nothing_lines(folder: str | None, count: int | None) -> list[str]:
    if count:
        return ["There is no commit to replay."]
    where = f"in {one_line(folder)}" if folder else "on this machine"
    return [
        f"There is no {recordings.titles()} transcript of this project {where}.",
        "Try:",
        "  kload replay --commits 100      your rules over the latest commits",
        "  kload replay --transcripts DIR  another machine's sessions, as *.jsonl files",
    ]


def _passed_over_lines(result: Replayed) -> list[str]:
    lines = []
    for each in result.passed_over[:_MOST_LISTED]:
        lines.append(f"{output.WARN} Passed over {one_line(tilde(each.path))}: {one_line(each.cause)}")
    if len(result.passed_over) > _MOST_LISTED:
        lines.append(f"  … and {len(result.passed_over) - _MOST_LISTED:,} more, which --json lists.")
    return lines


# For scripts


def _as_json(result: Replayed, source: str) -> dict[str, object]:
    habits = result.habits
    checks = []
    for check, runs in habits.runs.most_common():
        checks.append({"command": check, "runs": runs, "passed_before_commit": habits.before_commit[check]})
    return {
        "version": _JSON_VERSION,
        "source": source,
        "sessions": result.sessions,
        "commits": result.commits,
        "contexts": result.contexts,
        "tool_calls": result.tool_calls,
        "first_day": result.first_day or None,
        "last_day": result.last_day or None,
        "rules": [_rule_json(rule) for rule in result.rules],
        "habits": {
            "commits": habits.commits,
            "unchecked_commits": habits.unchecked,
            "checks": checks,
            "folders": dict(habits.folders.most_common(_MOST_LISTED)),
        },
        "passed_over": [{"file": each.path, "cause": each.cause} for each in result.passed_over],
        "problems": output.problems_json(result.project),
    }


def _rule_json(rule: RuleTally) -> dict[str, object]:
    requirements = []
    for name, each in rule.requirements.items():
        requirements.append(
            {
                "requirement": name,
                "followed": each.followed,
                "skipped": each.skipped,
                "last_skipped_in": each.last_skipped_in or None,
            }
        )
    return {
        "name": rule.name,
        "path": rule.path or None,
        "tokens": rule.tokens,
        "spent": rule.spent,
        "fired": rule.fired,
        "never_fired": rule.never_fired,
        "turned_back": rule.turned_back,
        "native": rule.native,
        "no_room": rule.no_room,
        "named": rule.named,
        "triggers": dict(rule.triggers.most_common()),
        "paths": dict(rule.paths.most_common(_MOST_LISTED)),
        "due": rule.due,
        "all_followed": rule.all_followed,
        "requirements": requirements,
    }
