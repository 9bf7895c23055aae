"""What commands share: `--json`, `--host`, the settings for this folder, and marks.

A command fails by raising `click.ClickException`, and passes users' text through `store.text.one_line`.
"""

from __future__ import annotations

import json
import os
from typing import TYPE_CHECKING

import click

from kload import hosts
from kload.model import Problem
from kload.settings import Settings
from kload.store import activity
from kload.store.text import one_line

if TYPE_CHECKING:
    from kload.audit.history import Arrival

HOST = click.Choice(hosts.NAMES, case_sensitive=False)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")

GOOD = click.style("✓", fg="green")
BAD = click.style("✗", fg="red")
WARN = click.style("⚠", fg="yellow")
NEUTRAL = click.style("·", dim=True)


def settings_here(host: str = "claude") -> Settings:
    return Settings(os.getcwd(), hosts.load(host).PROFILE)


def echo_json(data: object) -> None:
    click.echo(json.dumps(data, indent=2))


def _problems(settings: Settings) -> list[Problem]:
    return list({(p.file, p.line, p.message): p for p in settings.problems}.values())


def problem_lines(settings: Settings) -> list[str]:
    return [f"{WARN} {one_line(settings.describe(p))}" for p in _problems(settings)]


def problems_json(settings: Settings) -> list[dict[str, object]]:
    return [
        {"file": p.file, "line": p.line, "code": p.code, "message": p.message} for p in _problems(settings)
    ]


def arrival_json(arrival: Arrival) -> dict[str, object]:
    facts = {key: value if value != "" else None for key, value in vars(arrival).items() if key != "fleeting"}
    return facts | {"time": activity.timestamp(arrival.time)}
