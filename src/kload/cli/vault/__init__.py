"""`kload vault`. Each subcommand is one module with a `command`, imported only when it runs."""

from __future__ import annotations

import os

import click

from kload.cli.lazy import LazyGroup
from kload.cli.output import WARN, project_here
from kload.store.text import one_line
from kload.vault.location import Vault, open_vault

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


def _use_vault(ctx: click.Context, param: click.Parameter, folder: str | None) -> None:
    if folder:
        os.environ["KNOWLEDGE_VAULT"] = os.path.abspath(os.path.expanduser(folder))


vault_option = click.option(
    "--vault",
    metavar="PATH",
    expose_value=False,
    callback=_use_vault,
    help="The vault, in place of KNOWLEDGE_VAULT.",
)


@click.group(cls=LazyGroup, package=__name__, sections={"Commands": _SUMMARIES})
@vault_option
def command() -> None:
    """Keep and search the memory vault: markdown notes in .knowledge/."""


def vault_here() -> Vault:
    """The vault for a command. Whatever is found wrong in its files is printed when the command ends."""
    project = project_here()

    def warn() -> None:
        for problem in project.problems:
            line = f":{problem.line}" if problem.line > 1 else ""
            message = f"{project.shown(problem.file)}{line}: {problem.message}"
            click.echo(f"{WARN} {one_line(message)}", err=True)

    known = len(project.problems)
    vault = open_vault(project)
    if vault is None:
        cause = next((p.message for p in project.problems[known:]), "no vault here; run `kload vault init`")
        raise click.ClickException(one_line(f"{project.shown(project.vault_dir)}: {cause}"))
    click.get_current_context().call_on_close(warn)
    return vault
