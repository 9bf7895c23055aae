"""`kload vault`. A subcommand's module is imported only when it runs."""

import click

from kload.cli.lazy import LazyGroup
from kload.cli.vault.arguments import vault_option

_SUMMARIES = {
    "init": "Create a vault here, and install its skills.",
    "scan": "List the notes, and those whose cited files changed or are gone.",
    "search": "Search the notes and the journal.",
    "associate": "Show the notes that a prompt would bring up.",
    "index": "Keep summaries and keywords for notes.",
    "miss": "Record or list searches that failed to find a note.",
    "vectorize": "Embed the notes and the journal for `search --deep`.",
    "boot": "Show where work stood: session state, recovery data, journal.",
    "state": "Check the session state, or queue a lesson in it.",
    "checkpoint": "Commit the vault, and nothing else.",
    "vitals": "Show how the session is going.",
    "grade": "Score a calibration or handoff quiz and journal it.",
    "recycle": "Clear the context of the agent in this terminal.",
}
_MODULES = {
    **dict.fromkeys(("search", "associate", "vectorize"), "searching"),
    **dict.fromkeys(("scan", "index", "miss"), "upkeep"),
    **dict.fromkeys(("boot", "state", "vitals", "grade", "recycle"), "session"),
    **dict.fromkeys(("init", "checkpoint"), "repository"),
}


@click.group(cls=LazyGroup, package=__name__, sections={"Commands": _SUMMARIES}, modules=_MODULES)
@vault_option
def command() -> None:
    """Keep and search the memory vault: markdown notes in .knowledge/."""
