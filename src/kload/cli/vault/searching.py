"""`kload vault search`, `associate` and `vectorize`."""

import click

from kload.cli import layout, streams
from kload.cli.output import GOOD, WARN, echo_json, json_option
from kload.cli.vault.arguments import TextCommand, note_named, vault_here
from kload.store.text import one_line
from kload.vault import associations, embedding, journal, note_paths
from kload.vault.ranking import SearchHit
from kload.vault.search import search as search_vault

_MAX_QUERY_BYTES = 16 * 1024 * 1024


@click.command(cls=TextCommand)
@click.argument("query", nargs=-1, required=True)
@click.option(
    "--limit", type=click.IntRange(1, 1000), default=10, show_default=True, help="At most this many."
)
@click.option("--deep", is_flag=True, help="Search by meaning too; needs the `semantic` extra.")
@click.option("--expand", default="", metavar="WORDS", help="Related words, which count for less.")
@click.option("--no-journal", is_flag=True, help="Search the notes alone.")
@json_option
def search(
    query: tuple[str, ...], limit: int, deep: bool, expand: str, no_journal: bool, as_json: bool
) -> None:
    """Search the notes and the journal, best first. QUERY is plain words, or - for standard input."""
    vault = vault_here()
    hits = search_vault(vault, _text_of(query), limit, deep, not no_journal, expand)
    advice = "" if deep else " Try other words, or --deep to search by meaning."
    if not hits and not as_json and not note_paths(vault):
        advice = f" There is no note yet in {one_line(vault.project.shown(vault.folder))}."
    _show(hits, as_json, f"Nothing found.{advice}")


@click.command(cls=TextCommand)
@click.argument("text", nargs=-1, required=True)
@click.option(
    "--limit",
    type=click.IntRange(1, 1000),
    default=associations.LIMIT,
    show_default=True,
    help="At most this many.",
)
@json_option
def associate(text: tuple[str, ...], limit: int, as_json: bool) -> None:
    """Show the notes that TEXT would bring up as a prompt. TEXT may be - for standard input."""
    vault = vault_here()
    strictness = vault.project.config.associations.replace("off", "normal")  # `off` silences the hook alone
    hits = associations.find(vault, _text_of(text), strictness, limit)
    hits = [hit.checked(vault) for hit in hits]
    _show(hits, as_json, "No note is close enough to be named; `kload vault search` shows weaker matches.")


@click.command()
@click.argument("paths", nargs=-1)
@click.option("--stats", is_flag=True, help="Only count what is and is not embedded.")
@json_option
def vectorize(paths: tuple[str, ...], stats: bool, as_json: bool) -> None:
    """Embed what is new or changed in the notes and the journal, or in the notes at PATHS.

    Needs the `semantic` extra. The first run downloads all-MiniLM-L6-v2 (23 MB) from Hugging Face.
    """
    vault = vault_here()
    named = {note_named(vault, path) for path in paths}
    items = embedding.items(vault, journal.entries(vault))
    if named:
        items = [item for item in items if item.file in named]
    store = embedding.VectorStore(vault)
    missing = store.missing(items)
    counts = {"passages": len(embedding.distinct_texts(items))}
    if stats:
        counts["missing"] = len(missing)
        said = f"Passages: {counts['passages']:,}; not embedded yet: {len(missing):,}."
    else:
        _embed(store, missing)
        counts["embedded"] = len(missing)
        counts["dropped"] = 0 if named else store.keep_only(items)
        said = f"{GOOD} Passages: {counts['passages']:,}; newly embedded: {len(missing):,}."
    if as_json:
        echo_json(counts)
    else:
        click.echo(said)


def _embed(store: embedding.VectorStore, texts: list[str]) -> None:
    # rich is slow to import, and a search has no use for it.
    from rich.console import Console
    from rich.progress import track

    try:
        model = embedding.EmbeddingModel()
    except embedding.ModelUnavailable as error:
        raise click.ClickException(one_line(str(error))) from None
    console = Console(stderr=True)
    store.add(model, track(texts, "Embedding", console=console, disable=not console.is_terminal))


def _text_of(words: tuple[str, ...]) -> str:
    if words == ("-",):
        return streams.read_at_most(_MAX_QUERY_BYTES).decode("utf-8", "replace")
    return " ".join(words)


def _show(hits: list[SearchHit], as_json: bool, otherwise: str) -> None:
    if as_json:
        echo_json({"results": [hit.as_json() for hit in hits]})
        return
    for hit in hits:
        layout.say(f"{click.style(one_line(hit.path), bold=True)}  {one_line(hit.summary, 140)}")
        if hit.snippet and hit.snippet != hit.summary:
            layout.say("    " + click.style(one_line(hit.snippet), dim=True), 4)
        if hit.gone:
            layout.say(f"    {WARN} {hit.warning}")
    if not hits:
        layout.say(otherwise)
