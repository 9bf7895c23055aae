"""What the setup commands share: starting a draft, and showing what came of it."""

import sys
from collections.abc import Sequence
from typing import Any

import click

from kload.cli import layout
from kload.cli.output import BAD, GOOD, NEUTRAL, WARN, echo_json, project_here
from kload.hosts.wiring import wiring_of
from kload.project import release
from kload.setup import presence, sync
from kload.setup.draft import Draft
from kload.store.text import one_line, printable

dry_run_option = click.option("--dry-run", is_flag=True, help="Show the changes as a diff, and make none.")

CHECK_STEP = "Start a new session; `kload doctor` then shows whether the hook fired."

_BY_HAND = (
    "Merge this into the source of {}, in place of kload's earlier entries; then run this command again."
)
_DONE = {"create": "created", "update": "updated", "remove": "removed"}
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def draft_here(*, needs_project: bool = False) -> Draft:
    draft = Draft(project_here().cwd)
    if needs_project and not draft.has_project:
        raise click.UsageError("this folder is not a project; change to one first")
    return draft


def require_version() -> None:
    """An earlier kload would put its own entries and generated files in place of the team's newer ones."""
    project = project_here()
    for problem in release.unmet(project.config):
        raise click.ClickException(printable(project.describe(problem)))


def say(mark: str, text: str, *, err: bool = False) -> None:
    click.echo(f"{mark} {printable(text)}", err=err)


def say_wrapped(mark: str, text: str) -> None:
    layout.say(f"{mark} {printable(text)}")


def trust_steps(names: Sequence[str]) -> list[str]:
    steps = []
    for host in names:
        step = wiring_of(host).trust_step
        if step:
            steps.append(f"{presence.title(host)}: {step}")
    return steps


def show_changes(draft: Draft, *, applied: bool, diff: bool = False) -> None:
    for change in draft.changes:
        name = draft.shown(change.path)
        if diff:
            for line in change.diff(name):
                click.secho(one_line(line.expandtabs(4), 2000), fg=_DIFF_COLOURS.get(line[:1]))
        elif applied:
            say(GOOD, f"{_DONE[change.action]} {name}")
        else:
            say(NEUTRAL, f"would {change.action} {name}")


def show_remarks(draft: Draft) -> None:
    for note in sync.unsaid_notes(draft):
        say_wrapped(WARN, note)
    for error in dict.fromkeys(draft.errors):
        say(BAD, error, err=True)
    for path, text in draft.by_hand.items():
        heading = _BY_HAND.format(printable(draft.shown(path)))
        click.secho(f"\n{heading}", bold=True)
        click.echo(text.rstrip("\n"))
    if draft.by_hand:  # the entries fill many screens
        names = ", ".join(draft.shown(path) for path in draft.by_hand)
        say(
            WARN,
            f"Read-only: {names}. Merge in what is printed above, which --json has as by_hand.",
            err=True,
        )


def as_data(draft: Draft, *, applied: bool) -> dict[str, Any]:
    return {
        "applied": applied,
        "changes": [{"path": change.path, "action": change.action} for change in draft.changes],
        "notes": list(dict.fromkeys(draft.notes)),
        "errors": list(dict.fromkeys(draft.errors)),
        "by_hand": [{"path": path, "text": text} for path, text in draft.by_hand.items()],
    }


def finish(draft: Draft, *, dry_run: bool, as_json: bool, **lists: list[str]) -> None:
    """Apply the draft and report it, followed by each list under its name."""
    if not dry_run:
        draft.apply()
    elif draft.by_hand:
        draft.excuse_read_only_files()
    if as_json:
        echo_json(as_data(draft, applied=not dry_run) | lists)
    else:
        show_changes(draft, applied=not dry_run, diff=dry_run)
        if not (draft.changes or draft.errors or draft.by_hand):
            click.echo("Nothing to change.")
        show_remarks(draft)
        for name, lines in lists.items():
            layout.show_section(name.capitalize(), lines)
    if draft.errors:
        sys.exit(1)


def show_list(heading: str, lines: Sequence[str]) -> None:
    if lines:
        layout.say(click.style(f"\n{heading}", bold=True), 0)
    for line in lines:
        say(" ", line)
