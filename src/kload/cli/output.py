"""What commands share: `--json`, `--host`, the settings for this folder, and marks.

A command fails by raising `click.ClickException`, and passes users' text through `store.text.one_line`.
"""

from __future__ import annotations

import json
import os
from typing import TYPE_CHECKING

import click

from kload import registry
from kload.model import Problem
from kload.project import Project
from kload.store import activity
from kload.store.text import one_line

if TYPE_CHECKING:
    from kload.explain.history import Arrival

HOST = click.Choice(registry.NAMES, case_sensitive=False)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")

GOOD = click.style("✓", fg="green")
BAD = click.style("✗", fg="red")
WARN = click.style("⚠", fg="yellow")
NEUTRAL = click.style("·", dim=True)


def project_here(host: str = "claude") -> Project:
    return Project(os.getcwd(), registry.load(host).PROFILE)


def echo_json(data: object) -> None:
    click.echo(json.dumps(data, indent=2))


def _problems(project: Project) -> list[Problem]:
    return list({(p.file, p.line, p.message): p for p in project.problems}.values())


def problem_lines(project: Project) -> list[str]:
    return [f"{WARN} {one_line(project.describe(p))}" for p in _problems(project)]


def problems_json(project: Project) -> list[dict[str, object]]:
    return [
        {"file": p.file, "line": p.line, "code": p.code, "message": p.message} for p in _problems(project)
    ]


def arrival_json(arrival: Arrival) -> dict[str, object]:
    facts = {key: value if value != "" else None for key, value in vars(arrival).items() if key != "fleeting"}
    return facts | {"time": activity.timestamp(arrival.time)}
