"""What the vault's and the journal's commands are given: the vault, a note's name, and free text."""

import os

import click

from kload.cli.output import WARN, project_here
from kload.store.text import near_match, one_line
from kload.vault import Vault, note_paths, open_vault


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
        refusals = project.problems[known:]
        cause = refusals[0].message if refusals else "no vault here; run `kload vault init`"
        raise click.ClickException(one_line(f"{project.shown(project.vault_dir)}: {cause}"))
    click.get_current_context().call_on_close(warn)
    return vault


def note_named(vault: Vault, name: str) -> str:
    """The note that `name` means, counting from here, the project or the vault."""
    known = note_paths(vault)
    spelled = os.path.expanduser(name.replace("\\", "/"))
    starts = (os.getcwd(), vault.base, vault.folder)
    places = [os.path.normpath(os.path.join(start, spelled)) for start in starts]
    for place in [*places, *map(os.path.realpath, places)]:
        if place in known:
            return place
    match = near_match(name, map(vault.project.shown, known))
    cure = f"did you mean {match}?" if match else "`kload vault scan` lists them"
    raise click.ClickException(one_line(f"{name} is not a note of this vault; {cure}"))


class TextCommand(click.Command):
    """A command whose arguments are free text, which may open with a dash, as a list or a flag's name does.

    Click would find `-h` inside any such text, print the help and exit 0 with nothing done.
    """

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.ignore_unknown_options = True
        ctx.help_option_names = ["--help"]
        return super().parse_args(ctx, ["--help"] if args == ["-h"] else args)
