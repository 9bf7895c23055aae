"""`kload vault state`."""

import sys

import click

from kload.cli.output import echo_json, json_option
from kload.cli.vault import vault_here
from kload.cli.vault.freetext import TextCommand
from kload.store.text import one_line, printable
from kload.vault import session

ABSENT = "there is no session state yet; `kload vault init` writes an empty one"


@click.group()
def command() -> None:
    """Work on meta/session-state.md, which comes back after a compaction or a clear."""


@command.command()
@json_option
def check(as_json: bool) -> None:
    """Check that the session state is fit to resume from."""
    vault = vault_here()
    text = session.read(vault)
    breaches = [ABSENT] if text is None else session.breaches(text)
    if as_json:
        echo_json({"path": vault.project.shown(session.path_in(vault)), "breaches": breaches})
    else:
        click.echo(verdict(breaches))
    if breaches:
        sys.exit(1)


@command.command(cls=TextCommand)
@click.argument("kind", type=click.Choice(("feedback", "project", "reference"), case_sensitive=False))
@click.argument("text")
def lesson(kind: str, text: str) -> None:
    """Queue a lesson, to be made into a note later."""
    if not text.strip():
        raise click.UsageError("the lesson is empty")
    session.queue_lesson(vault_here(), kind, text)
    click.echo("Queued.")


@command.command("clear-lessons")
def clear_lessons() -> None:
    """Empty the queue of lessons, and print what was in it."""
    lessons = session.clear_lessons(vault_here())
    click.echo("\n".join(f"Cleared: {printable(text)}" for text in lessons) or "No lessons were queued.")


def verdict(breaches: list[str]) -> str:
    return "\n".join(
        ["CONTRACT FAIL" if breaches else "CONTRACT OK", *(f"  {one_line(b)}" for b in breaches)]
    )
