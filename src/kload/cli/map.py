"""`kload map`: the codebase map as a model gets it, and the protocol's verdict on its manifest."""

from __future__ import annotations

import os
import sys
from dataclasses import asdict

import click

from kload import codemap as manifest
from kload.check.findings import from_problem
from kload.cli.findings import echo_findings, failed, strict_option
from kload.cli.output import echo_json, json_option, project_here
from kload.codemap import conformance, render
from kload.codemap.reading import NAME, Reader, items
from kload.codemap.unit import EAGER, Clock
from kload.store.text import one_line, tokens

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
    """Show or check the codebase map, which knowledge.yaml describes."""


@command.command()
@json_option
def show(as_json: bool) -> None:
    """Print the map that every context starts with."""
    project = project_here()
    found, clock = manifest.load(project), Clock()
    text, listed = render.compact(found, project, clock)
    for problem in project.problems:
        click.echo(one_line(project.describe(problem)), err=True)
    if not found.path:
        raise click.ClickException(_NO_MANIFEST)
    if not found.units:
        raise click.ClickException(
            f"{one_line(project.shown(found.path))} has no usable unit; run `kload map check`"
        )
    cost, hidden = tokens(len(text.encode())), [unit for unit in found.units if unit.hidden(clock)]
    if as_json:
        units = [
            {
                "id": unit.id,
                "path": unit.path,
                "intent": unit.intent,
                "eager": unit.rank_at(clock) == EAGER,
                "listed": unit in listed,
                "reason": unit.hidden(clock)
                or ("" if unit in listed else "no room; comes with a matching prompt"),
            }
            for unit in found.units
        ]
        echo_json({"manifest": project.shown(found.path), "text": text, "tokens": cost, "units": units})
        return
    click.echo(text, nl=False)
    click.secho(f"\n{len(listed):,} of {len(found.units):,} units, about {cost:,} tokens", dim=True, err=True)
    for unit in hidden[:10]:
        click.secho(f"left out: {unit.id} ({unit.hidden(clock)})", dim=True, err=True)


@command.command()
@click.argument("file", required=False, type=click.Path(exists=True))
@strict_option
@json_option
def check(file: str | None, strict: bool, as_json: bool) -> None:
    """Validate the project's manifest, or FILE, against the Knowledge Context Protocol."""
    project = project_here()
    named = os.path.abspath(os.path.join(file, NAME) if os.path.isdir(file) else file) if file else ""
    reader = Reader(project, named=named)
    path = named or reader.locate()
    if not path and not reader.problems:
        raise click.ClickException(_NO_MANIFEST)
    problems = conformance.problems(path, reader) if path else reader.problems
    findings = [from_problem(problem, project) for problem in problems]
    data = sheet.data if (sheet := reader.sheets.get(path)) else {}
    valid, units = not failed(findings, strict=False), len(items(data.get("units")))
    if as_json:
        counts = {"unit_count": units, "relationship_count": len(items(data.get("relationships")))}
        echo_json({"valid": valid, **counts, "findings": [asdict(finding) for finding in findings]})
    else:
        verdict = f"{one_line(project.shown(path)) or NAME} is {'valid' if valid else 'not valid'}"
        echo_findings(findings, verdict, strict=strict)
    sys.exit(failed(findings, strict=strict))
