"""What commands share: `--json`, `--host`, the project of this folder, and status symbols.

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
from kload.store.text import one_line, timestamp

if TYPE_CHECKING:  # most commands have no need to load the ledger's reader
    from kload.explain.compliance import Observation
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


def _distinct_problems(project: Project) -> list[Problem]:
    distinct = {}
    for problem in project.problems:
        distinct[problem.file, problem.line, problem.message] = problem
    return list(distinct.values())


def problem_lines(project: Project) -> list[str]:
    return [f"{WARN} {one_line(project.describe(problem))}" for problem in _distinct_problems(project)]


def problems_json(project: Project) -> list[dict[str, object]]:
    return [_problem_json(problem) for problem in _distinct_problems(project)]


def _problem_json(problem: Problem) -> dict[str, object]:
    return {"file": problem.file, "line": problem.line, "code": problem.code, "message": problem.message}


def arrival_json(arrival: Arrival) -> dict[str, object]:
    fields: dict[str, object] = {}
    for key, value in vars(arrival).items():
        if key != "fleeting":
            fields[key] = None if value == "" else value
    fields["time"] = timestamp(arrival.time)
    return fields


def observation_json(observation: Observation) -> dict[str, object]:
    return vars(observation) | {"time": timestamp(observation.time)}
