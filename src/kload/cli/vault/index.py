"""`kload vault index`."""

from __future__ import annotations

from typing import Any

import click

from kload.cli.output import GOOD, echo_json, json_option
from kload.cli.vault import results, vault_here
from kload.store import files, secrets
from kload.store.text import one_line
from kload.vault import editorial, index, misses, notes, overview
from kload.vault.location import Vault


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def command(context: click.Context, as_json: bool) -> None:
    """Update the search index, and list the notes that lack a current summary and keywords.

    Every note is searched, with or without them; they add the words that a note does not use itself.
    """
    if context.invoked_subcommand:
        return
    vault = vault_here()
    index.use(vault, lambda db: None)
    coverage = overview.coverage(vault)
    needed = sorted(coverage["new"] + coverage["outdated"])
    counts = _counts(vault, coverage)
    if as_json:
        echo_json(counts | {"needs_index": needed})
        return
    for path in needed:
        click.echo(f"NEEDS_INDEX: {one_line(path)}")
    click.echo(
        f"{GOOD} Notes searchable: {counts['notes']:,}; with a current summary: {counts['current']:,}."
    )


def _counts(vault: Vault, coverage: dict[str, list[str]]) -> dict[str, int]:
    counts = {state: len(paths) for state, paths in coverage.items()}
    return {"notes": sum(counts.values()) - counts["orphaned"], **counts, "misses": len(misses.read(vault))}


def _read(vault: Vault, name: str) -> tuple[str, str]:
    path = results.note_named(vault, name)
    try:
        return path, notes.read(path)[0]
    except OSError as error:
        raise click.ClickException(one_line(f"{name}: {files.cause(error)}")) from None


def _items(values: tuple[str, ...]) -> list[str]:
    return list(dict.fromkeys(item.strip() for value in values for item in value.split(",") if item.strip()))


@command.command("set")
@click.argument("path")
@click.option("--summary", help="One line that says what the note holds.")
@click.option("--keywords", multiple=True, metavar="A,B", help="Words and phrases that should find it.")
@click.option("--related", multiple=True, metavar="PATH,PATH", help="Notes to read with it.")
@json_option
def set_entry(
    path: str, summary: str | None, keywords: tuple[str, ...], related: tuple[str, ...], as_json: bool
) -> None:
    """Store the summary, keywords and related notes of the note at PATH. What is left out stays as it was."""
    vault = vault_here()
    path, text = _read(vault, path)
    before = editorial.merged(editorial.by_note(vault).get(path, []), text) or {}
    if not (before or summary or keywords):
        raise click.UsageError("give --summary, --keywords or both")
    others = [vault.project.shown(results.note_named(vault, name)) for name in _items(related)]
    entry: dict[str, Any] = {
        "summary": before.get("summary", "") if summary is None else " ".join(summary.split()),
        "keywords": _items(keywords) if keywords else before.get("keywords", []),
        "related": others if related else before.get("related", []),
    }
    entry["summary"] = secrets.redact(entry["summary"])  # a record stays for good
    entry["keywords"] = [secrets.redact(keyword) for keyword in entry["keywords"]]
    editorial.record(vault, path, text, entry["summary"], entry["keywords"], entry["related"])
    if as_json:
        echo_json({"path": vault.project.shown(path), **entry, "current": True})
    else:
        click.echo(f"{GOOD} Indexed {one_line(vault.project.shown(path))}")


@command.command()
@click.argument("path")
@json_option
def show(path: str, as_json: bool) -> None:
    """Show the entry of the note at PATH."""
    vault = vault_here()
    path, text = _read(vault, path)
    shown = vault.project.shown(path)
    entry = editorial.merged(editorial.by_note(vault).get(path, []), text)
    if entry is None:
        raise click.ClickException(one_line(f"{shown} has no entry; `kload vault index set` writes one"))
    if as_json:
        echo_json({"path": shown, **entry})
        return
    click.echo(one_line(shown) + ("" if entry["current"] else " (the note has changed since)"))
    click.echo(f"  summary:  {one_line(entry['summary'])}")
    for key in ("keywords", "related"):
        click.echo(f"  {key + ':':9} {one_line(', '.join(entry[key]), 2000) or 'none'}")


@command.command()
@json_option
def stats(as_json: bool) -> None:
    """Count the notes whose entry is current, outdated or absent."""
    vault = vault_here()
    counts = _counts(vault, overview.coverage(vault))
    if as_json:
        echo_json(counts)
        return
    labels = {
        "notes": "notes",
        "current": "with a current entry",
        "outdated": "changed since their entry",
        "new": "without an entry",
        "orphaned": "entries whose note is gone; these are never served",
        "misses": "recorded misses",
    }
    for key, label in labels.items():
        click.echo(f"{counts[key]:>7,}  {label}")
