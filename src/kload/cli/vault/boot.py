"""`kload vault boot`."""

import os
import re
from typing import Any

import click

from kload.cli.output import echo_json, json_option
from kload.cli.vault import vault_here
from kload.cli.vault.state import ABSENT, verdict
from kload.store import activity, files, secrets
from kload.store.text import one_line, printable
from kload.vault import journal, notes, recovery, session
from kload.vault.journal import showing
from kload.vault.location import Vault


@click.command()
@click.option("--full", is_flag=True, help="Print all of the conversation that was saved for recovery.")
@json_option
def command(full: bool, as_json: bool) -> None:
    """Print the session state, the newest recovery data and the last journal entries."""
    vault = vault_here()
    state = session.read(vault)
    breaches = [ABSENT] if state is None else session.breaches(state)
    lessons = session.items(state or "", session.LESSONS)
    saved = _recovery_data(vault, full)
    entries = journal.entries(vault)
    recent, note_count = entries[:-6:-1], len(notes.paths(vault))
    if as_json:
        report = {"session_state": state, "breaches": breaches, "lessons": lessons, "recovery": saved}
        echo_json(report | {"entries": [entry.as_json() for entry in recent], "notes": note_count})
        return
    _section(
        f"Session state ({vault.project.shown(session.path_in(vault))})",
        f"{state or ''}\n{verdict(breaches)}",
    )
    if saved:
        said = "\n\n".join(f"{message['role']}: {message['text']}" for message in saved["messages"])
        _section(f"Recovery data ({saved['time']})", said)
    if recent:
        _section("Recent journal", "\n".join(map(showing.in_brief, recent)))
    click.echo(f"Notes: {note_count:,}. Journal entries: {len(entries):,}. Lessons to file: {len(lessons)}.")


def _section(title: str, text: str) -> None:
    click.secho(f"── {one_line(title)}", bold=True)
    click.echo("\n".join(printable(line) for line in text.strip().expandtabs(4).splitlines()) + "\n")


def _recovery_data(vault: Vault, full: bool) -> dict[str, Any] | None:
    if record := recovery.latest(vault.project):
        time = activity.timestamp(record["time"])
        messages = (
            record["messages"] if full else [("assistant", text) for text in recovery.last_words(record)]
        )
    elif older := _older_tools_file(vault):
        time = os.path.basename(older).removeprefix("recovery-").removesuffix(".md")
        texts = re.split(r"(?m)^### Message \d+\s*$", secrets.redact(files.read_text(older)))[1:]
        messages = [("assistant", text.strip()) for text in texts]
    else:
        return None
    return {"time": time, "messages": [{"role": role, "text": text} for role, text in messages]}


def _older_tools_file(vault: Vault) -> str:
    folder = os.path.join(vault.folder, "meta", "precompact")
    names = os.listdir(folder) if os.path.isdir(folder) else []
    paths = [os.path.join(folder, name) for name in names if re.fullmatch(r"recovery-[\d-]+\.md", name)]
    return max((path for path in paths if not vault.refusal(path)), default="")
