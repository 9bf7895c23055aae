"""Showing findings: to a terminal, or as GitHub's workflow commands."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

import click

from kload.check.findings import Finding, Severity
from kload.cli import layout
from kload.cli.output import BAD, GOOD, NEUTRAL, WARN
from kload.store.text import counted, one_line

_COLOURS: dict[Severity, str] = {"error": "red", "warning": "yellow"}

strict_option = click.option("--strict", is_flag=True, help="Fail on warnings too.")


def failed(findings: Sequence[Finding], *, strict: bool) -> int:
    """The exit code."""
    return int(any(strict or finding.severity == "error" for finding in findings))


def echo_findings(findings: Sequence[Finding], verdict: str, *, strict: bool, aside: str = "") -> None:
    """By code, with each cure said once. Errors come last, where the eye is when the output ends."""
    ordered = sorted(findings, key=lambda finding: (finding.severity == "error", finding.code))
    for code, same in groupby(ordered, key=lambda finding: finding.code):
        group = list(same)
        severity = group[0].severity
        label = click.style(f"{severity} {code}", fg=_COLOURS[severity])
        for finding in group:
            place = click.style(f"{one_line(finding.file)}:{finding.line}:", bold=True)
            layout.say(f"{place} {label}: {finding.message}", 4)
        click.secho(layout.wrapped(f"  → {group[0].cure}") + "\n", dim=True)
    echo_summary(findings, verdict, strict=strict, aside=aside)


def echo_summary(findings: Sequence[Finding], verdict: str, *, strict: bool, aside: str = "") -> None:
    if aside:
        layout.say(f"{NEUTRAL} {aside}")
    counts = Counter(finding.severity for finding in findings)
    tallies = []
    for severity in ("error", "warning"):
        if counts[severity]:
            tallies.append(counted(counts[severity], severity))
    if failed(findings, strict=strict):
        mark = BAD
    elif findings:
        mark = WARN
    else:
        mark = GOOD
    click.echo(f"{mark} {verdict}: {', '.join(tallies) or 'no findings'}")


def echo_annotations(findings: Sequence[Finding], root: str) -> None:
    """Errors first, as GitHub shows only the first few. Its paths start at the workspace."""
    workspace = os.path.realpath(os.environ.get("GITHUB_WORKSPACE") or root)
    for finding in sorted(findings, key=lambda finding: finding.severity != "error"):
        file = os.path.relpath(os.path.join(root, finding.file), workspace).replace(os.sep, "/")
        file = _escaped(file).replace(":", "%3A").replace(",", "%2C")
        message = _escaped(f"{finding.message}\n{finding.cure}")
        click.echo(
            f"::{finding.severity} file={file},line={finding.line},title=kload {finding.code}::{message}"
        )


def _escaped(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
