"""What commands share: `--json`, `--host`, the settings for this folder, and marks.

A command fails by raising `click.ClickException`, and passes users' text through `store.text.one_line`.
"""

from __future__ import annotations

import json
import os

import click

from kload import hosts
from kload.settings import Settings

HOST = click.Choice(hosts.NAMES, case_sensitive=False)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")

GOOD = click.style("✓", fg="green")
BAD = click.style("✗", fg="red")
WARN = click.style("⚠", fg="yellow")
NEUTRAL = click.style("·", dim=True)


def settings_here(host: str = "claude", *, surveying: bool = False) -> Settings:
    try:
        cwd = os.getcwd()
    except FileNotFoundError:
        raise click.ClickException("the current folder no longer exists; change to another one") from None
    return Settings(cwd, hosts.load(host).PROFILE, surveying=surveying)


def echo_json(data: object) -> None:
    click.echo(json.dumps(data, indent=2))
