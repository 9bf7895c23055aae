"""`kload map`: the codebase map as a model gets it, and the protocol's verdict on its manifest."""

from __future__ import annotations

import os
import sys
from dataclasses import asdict

import click

from kload import codemap
from kload.check.findings import from_problem
from kload.cli.findings import echo_findings, failed, strict_option
from kload.cli.output import echo_json, json_option, project_here
from kload.codemap import conformance
from kload.codemap.reading import NAME, Reader, items
from kload.codemap.units import Clock, MapText, Unit, compact
from kload.store.text import counted, one_line, tokens

_NO_MANIFEST = f"""\
this project has no {NAME}. Start one at its root:

project: my-project
units:
  - id: setup
    path: README.md
    intent: How do I build this and run its tests?
    scope: global
    audience: [human, agent]"""


@click.group()
def command() -> None:
    """Show or check the codebase map, which knowledge.yaml describes.

    The map lists the project's documents, each with the question that it answers.
    """


@command.command()
@json_option
def show(as_json: bool) -> None:
    """Print the map that every context starts with."""
    project = project_here()
    manifest = codemap.load(project)
    clock = Clock()
    rendered = compact(manifest, project, clock)
    for problem in project.problems:
        click.echo(one_line(project.describe(problem)), err=True)
    if not manifest.path:
        raise click.ClickException(_NO_MANIFEST)
    shown_path = project.shown(manifest.path)
    if not manifest.units:
        raise click.ClickException(f"{one_line(shown_path)} has no usable unit; run `kload map check`")
    cost = tokens(len(rendered.text.encode()))
    if as_json:
        units = [_unit_json(unit, rendered, clock) for unit in manifest.units]
        echo_json({"manifest": shown_path, "text": rendered.text, "tokens": cost, "units": units})
        return
    click.echo(rendered.text, nl=False)
    share = f"{len(rendered.listed):,} of {counted(len(manifest.units), 'unit')}"
    summary = f"{share}, about {counted(cost, 'token')}"
    click.secho(f"\n{summary}", dim=True, err=True)
    hidden = [unit for unit in manifest.units if unit.hidden(clock)]
    for unit in hidden[:10]:
        click.secho(f"left out: {unit.id} ({unit.hidden(clock)})", dim=True, err=True)


def _unit_json(unit: Unit, rendered: MapText, clock: Clock) -> dict[str, object]:
    listed = unit in rendered.listed
    reason = unit.hidden(clock)
    if not reason and not listed:
        reason = "no room; comes with a matching prompt"
    return {
        "id": unit.id,
        "path": unit.path,
        "intent": unit.intent,
        "eager": unit.rank_at(clock) == "eager",
        "listed": listed,
        "reason": reason,
    }


@command.command(short_help="Validate the project's knowledge.yaml, or another.")
@click.argument("file", required=False, type=click.Path(exists=True))
@strict_option
@json_option
def check(file: str | None, strict: bool, as_json: bool) -> None:
    """Validate the project's manifest, or FILE, against the Knowledge Context Protocol."""
    project = project_here()
    if file and os.path.isdir(file):
        file = os.path.join(file, NAME)
    named = os.path.abspath(file) if file else ""
    reader = Reader(project, named=named)
    path = named or reader.locate()
    if path:
        problems = conformance.problems(path, reader)
    elif reader.problems:
        problems = reader.problems
    else:
        raise click.ClickException(_NO_MANIFEST)
    findings = [from_problem(problem, project) for problem in problems]
    valid = not failed(findings, strict=False)
    if as_json:
        parsed = reader.parsed.get(path)
        data = parsed.data if parsed else {}
        echo_json(
            {
                "valid": valid,
                "unit_count": len(items(data.get("units"))),
                "relationship_count": len(items(data.get("relationships"))),
                "findings": [asdict(finding) for finding in findings],
            }
        )
    else:
        verdict = "valid" if valid else "not valid"
        echo_findings(findings, f"{one_line(project.shown(path)) or NAME} is {verdict}", strict=strict)
    sys.exit(failed(findings, strict=strict))
