"""`kload install`."""

import click

from kload import registry
from kload.chores import trust_notice
from kload.cli import drafts
from kload.cli.output import HOST, json_option, project_here
from kload.hosts.wiring import Scope, wiring_of
from kload.project import release
from kload.setup import install, presence
from kload.setup.draft import Draft

_HELP = f"""Wire kload into hosts: {", ".join(registry.NAMES)}.

With no HOST, into every one that is found. Your other settings and hooks keep every byte.
"""


@click.command(help=_HELP)
@click.argument("names", metavar="[HOST]...", nargs=-1, type=HOST)
@click.option("--project", is_flag=True, help="Wire this project, in files to commit, instead of yourself.")
@click.option("--inject", is_flag=True, help="Also turn on delivery of declared knowledge under Claude Code.")
@click.option("--mcp", is_flag=True, help="Also register kload's MCP server.")
@drafts.dry_run_option
@json_option
def command(
    names: tuple[str, ...], project: bool, inject: bool, mcp: bool, dry_run: bool, as_json: bool
) -> None:
    draft = drafts.draft_here(needs_project=project)
    if project:
        drafts.require_version()
    chosen = list(dict.fromkeys(names)) or _hosts_found(draft, also_in_project=project)
    if not chosen:
        raise click.ClickException("no host was found here; name one, as in `kload install claude`")
    scope: Scope = "project" if project else "user"
    done = install.install(draft, chosen, scope, inject=inject, mcp=mcp, spare_shared=True)
    is_news = as_json or bool(draft.changes)
    steps = drafts.trust_steps([host for host in done if is_news or not _is_trusted(host, scope)])
    for host in done:
        if not (inject or project_here(host).injects):
            again = f"{install.command_line(host, scope)} --inject"
            steps.append(
                f"{presence.title(host)}: declared knowledge is only displayed until you run `{again}`."
            )
    for problem in release.unmet(project_here().config):
        draft.notes.append(project_here().describe(problem))
    if done:
        draft.notes += trust_notice.lines(project_here())
    if done and is_news:
        steps.append(drafts.CHECK_STEP)
    drafts.finish(draft, dry_run=dry_run, as_json=as_json, next=[] if dry_run else steps)


def _is_trusted(host: str, scope: Scope) -> bool:
    return wiring_of(host).trust(project_here(host), scope).trusted is True


def _hosts_found(draft: Draft, *, also_in_project: bool) -> list[str]:
    found = []
    for host in registry.NAMES:
        if presence.on_machine(draft, host) or (also_in_project and presence.used_by_project(draft, host)):
            found.append(host)
    return found
