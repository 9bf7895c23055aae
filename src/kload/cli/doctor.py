"""`kload doctor`."""

import sys
import time
from dataclasses import asdict
from typing import Any

import click

from kload.cli import drafts, layout
from kload.cli.output import BAD, GOOD, WARN, echo_json, json_option, project_here
from kload.setup import doctor, presence
from kload.store.text import timestamp

_HEADINGS = ("Host", "Installed", "Configured", "Trusted", "Command", "Last fired here")
_MARKS = {"error": BAD, "warning": WARN}
_UNITS = (("days", 86_400), ("hours", 3_600), ("minutes", 60))


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Show whether each host is wired and trusted, and when it last fired.

    It also runs each hook command, and gives a cure for every complaint. It exits 1 on an error, not on a
    warning.
    """
    diagnosis = doctor.examine(project_here().cwd)
    if as_json:
        hosts = [_as_data(health) for health in diagnosis.hosts]
        complaints = [asdict(complaint) for complaint in diagnosis.complaints]
        echo_json({"hosts": hosts, "findings": complaints, "errors": diagnosis.errors})
    else:
        _show(diagnosis)
    sys.exit(any(complaint.severity == "error" for complaint in diagnosis.complaints))


def _show(diagnosis: doctor.Diagnosis) -> None:
    _show_table([health for health in diagnosis.hosts if health.host in diagnosis.in_use])
    for fault in diagnosis.faults:
        message = fault.message
        if fault.host:
            message = f"{presence.title(fault.host)}: {message}"
        drafts.say_wrapped(_MARKS[fault.severity], message)
        drafts.say_wrapped("  →", fault.cure)
    if not diagnosis.faults:
        drafts.say(GOOD, "Nothing to cure.")
    layout.show_section("Next", diagnosis.steps)
    layout.show_section("Latest errors", diagnosis.errors)


def _show_table(hosts: list[doctor.Health]) -> None:
    if not hosts:
        return
    rows = [_HEADINGS, *map(_row, hosts)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        line = "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        click.secho(line.rstrip(), bold=row is _HEADINGS)
    click.echo()


def _row(health: doctor.Health) -> tuple[str, ...]:
    trusted = "-"
    if health.scopes and health.is_in_use:
        trusted = {True: "yes", False: "no", None: "unknown"}[health.trusted]
    runs = {True: "runs", False: "fails", None: "-"}[health.command_runs]
    fired = "never"
    if health.fired_here:
        fired = _ago(health.fired_here)
    elif health.fired_anywhere:
        fired = "only elsewhere"
    installed = "yes" if health.program else "not on PATH"
    return presence.title(health.host), installed, ", ".join(health.scopes) or "no", trusted, runs, fired


def _ago(moment: float) -> str:
    seconds = int(time.time() - moment)
    for unit, size in _UNITS:
        if seconds >= 2 * size:
            return f"{seconds // size} {unit} ago"
    return "just now"


def _as_data(health: doctor.Health) -> dict[str, Any]:
    return {
        "host": health.host,
        "installed": bool(health.program),
        "configured": bool(health.scopes),
        "scopes": health.scopes,
        "trusted": health.trusted,
        "command_runs": health.command_runs,
        "last_fired": health.fired_here and timestamp(health.fired_here),
        "last_fired_anywhere": health.fired_anywhere and timestamp(health.fired_anywhere),
    }
