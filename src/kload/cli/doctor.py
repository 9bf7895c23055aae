"""`kload doctor`."""

import sys
import time
from dataclasses import asdict
from typing import Any

import click

from kload.cli import drafts
from kload.cli.output import BAD, GOOD, WARN, echo_json, json_option, project_here
from kload.setup import doctor, presence
from kload.store.activity import timestamp

_HEADINGS = ("Host", "Installed", "Configured", "Trusted", "Command", "Last fired here")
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
        findings = [asdict(finding) for finding in diagnosis.findings]
        echo_json(
            {"hosts": [*map(_as_data, diagnosis.hosts)], "findings": findings, "errors": diagnosis.errors}
        )
    else:
        _show(diagnosis)
    sys.exit(any(finding.severity == doctor.ERROR for finding in diagnosis.findings))


def _show(diagnosis: doctor.Diagnosis) -> None:
    rows = [_HEADINGS, *map(_row, diagnosis.hosts)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        line = "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        click.secho(line.rstrip(), bold=row is _HEADINGS)
    click.echo()
    for finding in sorted(diagnosis.findings, key=lambda finding: finding.severity != doctor.ERROR):
        subject = f"{presence.title(finding.host)}: " if finding.host else ""
        drafts.say(BAD if finding.severity == doctor.ERROR else WARN, subject + finding.message)
        drafts.say("  →", finding.cure)
    if not diagnosis.findings:
        drafts.say(GOOD, "Nothing to cure.")
    drafts.show_list("Latest errors", diagnosis.errors)


def _row(health: doctor.Health) -> tuple[str, ...]:
    trusted = {True: "yes", False: "no", None: "unknown" if health.scopes else "-"}[health.trusted]
    runs = {True: "runs", False: "fails", None: "-"}[health.command_runs]
    fired = _ago(health.fired_here) if health.fired_here else "never"
    if health.fired_anywhere and not health.fired_here:
        fired += f" (elsewhere {_ago(health.fired_anywhere)})"
    installed = "yes" if health.program else "not on PATH"
    return presence.title(health.host), installed, ", ".join(health.scopes) or "no", trusted, runs, fired


def _ago(moment: float) -> str:
    seconds = int(time.time() - moment)
    return next((f"{seconds // size} {unit} ago" for unit, size in _UNITS if seconds >= 2 * size), "just now")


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
