"""`kload install`."""

import click

from kload import registry
from kload.cli import drafts
from kload.cli.output import HOST, json_option, project_here
from kload.setup import install, presence


@click.command()
@click.argument("names", metavar="[HOST]...", nargs=-1, type=HOST)
@click.option("--project", is_flag=True, help="Wire this project, in files to commit, instead of yourself.")
@click.option("--inject", is_flag=True, help="Also turn on delivery of declared knowledge under Claude Code.")
@click.option("--mcp", is_flag=True, help="Also register kload's MCP server.")
@drafts.dry_run_option
@json_option
def command(
    names: tuple[str, ...], project: bool, inject: bool, mcp: bool, dry_run: bool, as_json: bool
) -> None:
    """Wire kload into hosts: claude, opencode, codex, copilot, gemini, grok.

    With no HOST, into every one that is found. Your other settings and hooks keep every byte.
    """
    draft = drafts.draft_here(needs_project=project)
    found = [
        host
        for host in registry.NAMES
        if not names
        and (presence.on_machine(draft, host) or (project and presence.used_by_project(draft, host)))
    ]
    if not (names or found):
        raise click.ClickException("no host was found here; name one, as in `kload install claude`")
    chosen = list(dict.fromkeys(names)) or found
    done = install.install(draft, chosen, "project" if project else "user", inject=inject, mcp=mcp)
    steps = drafts.trust_steps(done)
    for host in done:
        if not (inject or project_here(host).injects):
            again = f"kload install {host}{' --project' if project else ''} --inject"
            steps.append(
                f"{presence.title(host)}: declared knowledge is only displayed until you run `{again}`."
            )
    if done:
        steps.append(drafts.CHECK_STEP)
    drafts.finish(draft, dry_run=dry_run, as_json=as_json, next=[] if dry_run else steps)
