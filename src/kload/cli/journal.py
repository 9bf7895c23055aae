"""`kload journal`."""

import os
from collections import Counter

import click

from kload.cli import streams
from kload.cli.output import WARN, echo_json, json_option
from kload.cli.vault.arguments import TextCommand, vault_here, vault_option
from kload.store import files
from kload.store.text import one_line
from kload.vault import journal
from kload.vault.journal import legacy
from kload.vault.journal.entry import MAX_BYTES, JournalEntry, plain_id


@click.group()
@vault_option
def command() -> None:
    """Record and look up why things are as they are. Entries are never changed or removed."""


@command.command(cls=TextCommand)
@click.argument("category")
@click.argument("summary")
@click.argument("context")
@click.option("--source", default="", help="Who or what this came from.")
@click.option("--tags", multiple=True, metavar="A,B", help="Tags, separated by commas.")
@click.option(
    "--refs", multiple=True, metavar="ID,NOTE.md", help="Earlier entries and notes that this is about."
)
@json_option
def add(
    category: str,
    summary: str,
    context: str,
    source: str,
    tags: tuple[str, ...],
    refs: tuple[str, ...],
    as_json: bool,
) -> None:
    """Add an entry, and print how to cite it.

    CATEGORY is any word; the usual ones are learning, correction, decision, experiment and conversation.
    CONTEXT says why; give - to read it from standard input.
    """
    for word in (category, summary, context):
        if word.startswith("--") and len(word.split()) == 1:
            raise click.NoSuchOption(word)
    vault = vault_here()
    if context == "-":
        context = files.decode(streams.read_at_most(MAX_BYTES))
    try:
        entry = journal.add(vault, category, summary, context, source, tags, refs)
    except ValueError as error:
        raise click.UsageError(str(error)) from None
    if journal.was_redacted(entry, summary + context):
        click.echo(f"{WARN} an apparent secret was redacted from the entry", err=True)
    referred = {plain_id(ref) for ref in entry.refs if not ref.lower().endswith(".md")}
    if referred:
        known = {other.id for other in journal.find(vault, referred)}
        for name in sorted(referred - known):
            click.echo(f"{WARN} it refers to j:{one_line(name)}, which is not in this journal", err=True)
    if as_json:
        echo_json(entry.as_json())
    else:
        click.echo(f"Added [j:{entry.id}]")


@command.command("list")
@click.option("--category", default="", help="Only this category.")
@click.option("--tag", default="", help="Only entries with this tag.")
@click.option(
    "--ref", default="", metavar="ID|NOTE.md", help="Only entries that refer to this one, or a note's."
)
@click.option(
    "--limit", "-n", type=click.IntRange(min=0), default=0, help="The most to show; all by default."
)
@json_option
def list_entries(category: str, tag: str, ref: str, limit: int, as_json: bool) -> None:
    """List entries, newest first."""
    found = journal.select(vault_here(), category, tag, ref)
    _echo_lines(found, limit, as_json)
    if found and not (as_json or limit or category or ref):
        counts = Counter(entry.category or "none" for entry in found).most_common()
        by_category = ", ".join(f"{count} {name}" for name, count in counts)
        click.secho(one_line(f"{len(found):,} in all: {by_category}"), dim=True)


@command.command(cls=TextCommand)
@click.argument("words", nargs=-1, required=True)
@click.option(
    "--limit", "-n", type=click.IntRange(min=0), default=20, help="The most to show; 20 by default."
)
@json_option
def search(words: tuple[str, ...], limit: int, as_json: bool) -> None:
    """Find entries by their summary, context and tags, best first."""
    _echo_lines(journal.search(vault_here(), " ".join(words)), limit, as_json)


@command.command()
@click.argument("ids", nargs=-1, required=True)
@json_option
def show(ids: tuple[str, ...], as_json: bool) -> None:
    """Print entries in full. An id may be written 7, j:7 or [j:7]."""
    wanted = [plain_id(word) for word in " ".join(ids).replace(",", " ").split()]
    found = journal.find(vault_here(), wanted)
    if as_json:
        echo_json({"entries": [entry.as_json() for entry in found]})
    elif found:
        click.echo("\n\n".join(entry.in_full() for entry in found))
    found_ids = {entry.id for entry in found}
    missing = [f"j:{name}" for name in wanted if name not in found_ids]
    if missing:
        message = f"no entry {', '.join(missing)}; `kload journal list` shows the ids"
        raise click.ClickException(one_line(message))


@command.command("export", short_help="Print the whole journal as SQL.")
@click.option("--output", "-o", type=click.Path(dir_okay=False), help="Write this file, not standard output.")
def export_entries(output: str | None) -> None:
    """Print the whole journal as a journal.sql, for the knowledge plugin by Agiterra."""
    vault = vault_here()
    known_problems = len(vault.project.problems)
    text = legacy.as_dump(journal.every_copy(vault))
    originals = []
    for name in (legacy.DATABASE, legacy.DUMP):
        originals.append(os.path.realpath(os.path.join(vault.folder, name)))
    if output in (None, "-"):
        streams.echo_verbatim(text)
    elif os.path.exists(output) and os.path.realpath(output) in originals:
        raise click.UsageError(f"{output} is one of the journal's sources; export to another file")
    else:
        streams.write(streams.writable(output, legacy.DUMP_HEAD), text.encode("utf-8", "replace"))
    if len(vault.project.problems) > known_problems:
        raise click.ClickException("the export lacks what could not be read")


def _echo_lines(found: list[JournalEntry], limit: int, as_json: bool) -> None:
    shown = found[: limit or None]
    if as_json:
        echo_json({"entries": [entry.as_json() for entry in shown]})
    else:
        click.echo("\n".join(entry.in_brief() for entry in shown) or "No entries.")
