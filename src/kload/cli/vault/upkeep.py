"""`kload vault scan`, `index` and `miss`."""

import sys
from dataclasses import asdict

import click

from kload.cli.output import GOOD, WARN, echo_json, json_option
from kload.cli.vault.arguments import TextCommand, note_named, vault_here
from kload.store import files, secrets
from kload.store.text import counted, one_line
from kload.vault import Vault, editorial, notes, upkeep
from kload.vault import index as search_index
from kload.vault.editorial import NoteDescription


@click.command()
@click.argument("term", default="")
@click.option("--stale", is_flag=True, help="List only notes that may be stale, and exit 1 if there are any.")
@json_option
def scan(term: str, stale: bool, as_json: bool) -> None:
    """List the notes, or those that hold TERM, each with its first lines.

    A note is flagged if it cites a path that is gone or, in a trusted project, one that changed in git after
    the note did.
    """
    scanned = upkeep.scan(vault_here(), term)
    doubtful = [note for note in scanned if note.may_be_stale]
    listed = doubtful if stale else scanned
    if as_json:
        echo_json({"notes": [asdict(note) for note in listed]})
    else:
        for note in listed:
            _echo_scanned(note)
        click.echo(f"{counted(len(scanned), 'note')}; {len(doubtful) or 'none'} may be stale.")
    if stale and doubtful:
        sys.exit(1)


def _echo_scanned(note: upkeep.ScannedNote) -> None:
    click.secho(one_line(note.path), bold=True)
    for line in note.opening:
        click.echo(f"    {one_line(line, 160)}")
    for path in note.gone:
        click.echo(f"    {WARN} cites {one_line(path)}, which is gone")
    for path in note.changed:
        click.echo(f"    {WARN} cites {one_line(path)}, which changed after the note did")


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def index(context: click.Context, as_json: bool) -> None:
    """Update the search index, and list the notes that lack a current summary and keywords.

    Every note is searched, with or without them; they add the words that a note does not use itself.
    """
    if context.invoked_subcommand:
        return
    vault = vault_here()
    search_index.use(vault, lambda db: None)
    coverage = upkeep.coverage(vault)
    needed = sorted(coverage.new + coverage.outdated)
    counts = _counts(vault, coverage)
    if as_json:
        echo_json(counts | {"needs_index": needed})
        return
    for path in needed:
        click.echo(f"NEEDS_INDEX: {one_line(path)}")
    click.echo(
        f"{GOOD} Notes searchable: {counts['notes']:,}; with a current summary: {counts['current']:,}."
    )


def _counts(vault: Vault, coverage: upkeep.EditorialCoverage) -> dict[str, int]:
    return {
        "notes": len(coverage.current) + len(coverage.outdated) + len(coverage.new),
        "current": len(coverage.current),
        "outdated": len(coverage.outdated),
        "new": len(coverage.new),
        "orphaned": len(coverage.orphaned),
        "misses": len(upkeep.misses(vault)),
    }


def _read(vault: Vault, name: str) -> notes.NoteFile:
    path = note_named(vault, name)
    try:
        return notes.read(path)
    except OSError as error:
        raise click.ClickException(one_line(f"{name}: {files.cause(error)}")) from None


def _description(vault: Vault, note: notes.NoteFile) -> NoteDescription | None:
    return editorial.merged(editorial.by_note(vault).get(note.path, []), note.text)


def _items(values: tuple[str, ...]) -> list[str]:
    """Each item once, of an option that may be repeated and may hold several."""
    items = [item.strip() for item in ",".join(values).split(",")]
    return list(dict.fromkeys(filter(None, items)))


@index.command("set")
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
    note = _read(vault, path)
    before = _description(vault, note)
    if not (before or summary or keywords):
        raise click.UsageError("give --summary, --keywords or both")
    entry = before or NoteDescription("", [], [])
    if summary is not None:
        entry = entry.replace(summary=" ".join(summary.split()))
    if keywords:
        entry = entry.replace(keywords=_items(keywords))
    if related:
        others = [vault.project.shown(note_named(vault, name)) for name in _items(related)]
        entry = entry.replace(related=others)
    # A record stays for good, so no secret may get into one.
    entry = entry.replace(
        summary=secrets.redact(entry.summary),
        keywords=[secrets.redact(keyword) for keyword in entry.keywords],
        current=True,
    )
    editorial.record(vault, note.path, note.text, entry.summary, entry.keywords, entry.related)
    shown = vault.project.shown(note.path)
    if as_json:
        echo_json({"path": shown, **entry.as_fields()})
    else:
        click.echo(f"{GOOD} Indexed {one_line(shown)}")


@index.command()
@click.argument("path")
@json_option
def show(path: str, as_json: bool) -> None:
    """Show the entry of the note at PATH."""
    vault = vault_here()
    note = _read(vault, path)
    shown = vault.project.shown(note.path)
    entry = _description(vault, note)
    if entry is None:
        raise click.ClickException(one_line(f"{shown} has no entry; `kload vault index set` writes one"))
    if as_json:
        echo_json({"path": shown, **entry.as_fields()})
        return
    remark = "" if entry.current else " (the note has changed since)"
    click.echo(one_line(shown) + remark)
    click.echo(f"  summary:  {one_line(entry.summary)}")
    click.echo(f"  keywords: {one_line(', '.join(entry.keywords), 2000) or 'none'}")
    click.echo(f"  related:  {one_line(', '.join(entry.related), 2000) or 'none'}")


@index.command()
@json_option
def stats(as_json: bool) -> None:
    """Count the notes whose entry is current, outdated or absent."""
    vault = vault_here()
    counts = _counts(vault, upkeep.coverage(vault))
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


@click.command(cls=TextCommand)
@click.argument("query", required=False)
@click.argument("path", required=False)
@click.option("--reason", default="", help="Why the search failed.")
@json_option
def miss(query: str | None, path: str | None, reason: str, as_json: bool) -> None:
    """Record that a search for QUERY should have found the note at PATH. With neither, list the misses."""
    if query is None:
        _list_misses(as_json)
        return
    if path is None:
        raise click.UsageError("give the PATH of the note that should have been found")
    vault = vault_here()
    added = upkeep.add_miss(vault, query, vault.project.shown(note_named(vault, path)), reason)
    if as_json:
        echo_json({"misses": [asdict(added)]})
    else:
        click.echo(f"{GOOD} Recorded. `kload vault index set` gives the note keywords that would find it.")


def _list_misses(as_json: bool) -> None:
    misses = upkeep.misses(vault_here())
    if as_json:
        echo_json({"misses": [asdict(each) for each in misses]})
        return
    for each in misses:
        line = f"{each.timestamp[:10]}  “{each.query}” missed {each.expected_path}"
        if each.reason:
            line += f" ({each.reason})"
        click.echo(one_line(line))
    if not misses:
        click.echo("No misses are recorded.")
