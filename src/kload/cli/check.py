"""`kload check`: the linter."""

from __future__ import annotations

import os
import sys
from dataclasses import asdict
from importlib.resources import files

import click

from kload.check import linter
from kload.check.findings import CODES, Finding
from kload.check.options import Ignore
from kload.cli.findings import echo_annotations, echo_findings, echo_summary, failed, strict_option
from kload.cli.output import echo_json, json_option, project_here
from kload.store.text import counted


def _complete_code(ctx: click.Context, param: click.Parameter, incomplete: str) -> list[str]:
    return [code for code in CODES if code.startswith(incomplete)]


def _print_schema(ctx: click.Context, _: click.Parameter, asked: bool) -> None:
    if asked and not ctx.resilient_parsing:
        click.echo(files("kload").joinpath("assets/kload.schema.json").read_text(encoding="utf-8"), nl=False)
        ctx.exit()


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(exists=True), metavar="[PATH]...")
@strict_option
@click.option(
    "--ignore",
    "ignores",
    multiple=True,
    type=Ignore,
    metavar="CODE|GLOB|CODE:GLOB",
    shell_complete=_complete_code,
    help="Leave these findings out; repeatable.",
)
@click.option("--github", is_flag=True, help="Print GitHub annotations. The default inside GitHub Actions.")
@json_option
@click.option(
    "--schema",
    is_flag=True,
    expose_value=False,
    callback=_print_schema,
    help="Print the JSON Schema of kload.json and of a rule's frontmatter, and exit.",
)
def command(
    paths: tuple[str, ...], strict: bool, ignores: tuple[Ignore, ...], github: bool, as_json: bool
) -> None:
    """Lint the project's agent files, for CI.

    Reads agents, skills, rules, instruction files, notes and the map as each host would. It needs no host
    and no `kload init`. With PATHs, reports only what is found in them. Errors exit with 1.
    """
    if github and as_json:
        raise click.UsageError("choose --json or --github, not both")
    project_here()  # which says so where the current folder is gone
    try:
        result = linter.run(paths or ["."], ignores, whole=not paths)
    except linter.SeveralProjects as error:
        raise click.UsageError(str(error)) from None
    listed, folded = result.for_people(strict=strict)
    verdict = f"checked {counted(result.files, 'file')}"
    if result.ignored:
        verdict += f" ({counted(result.ignored, 'finding')} ignored)"
    if as_json:
        findings = list(map(asdict, result.findings))
        echo_json({"findings": findings, "files": result.files, "ignored": result.ignored})
    elif github or os.environ.get("GITHUB_ACTIONS") == "true":
        echo_annotations(listed, result.root)
        echo_summary(listed, verdict, strict=strict, aside=_size_advice(folded))
    else:
        echo_findings(listed, verdict, strict=strict, aside=_size_advice(folded))
    sys.exit(failed(result.findings, strict=strict))


def _size_advice(folded: list[Finding]) -> str:
    if not folded:
        return ""
    files = counted(len({finding.file for finding in folded}), "file")
    return f"advice on the size of {files} is left out; `kload check --strict` lists it"
