"""`kload log`."""

from __future__ import annotations

from datetime import datetime

import click

from kload import model
from kload.cli import output
from kload.explain import history
from kload.explain.compliance import Observation
from kload.store.text import counted, one_line, timestamp

_SESSIONS = 5
_SYMBOLS = {"received": output.GOOD, "sent": click.style("?", fg="yellow")}
_SYMBOLS |= dict.fromkeys(model.FAILURES, output.BAD)


@click.command()
@click.option("--session", default="", metavar="ID", help="Only this session; the start of its id will do.")
@output.json_option
def command(session: str, as_json: bool) -> None:
    """Show what each context got in this project's last five sessions, and the evidence.

    "received" means that the text is whole in the host's own transcript; "sent", that nothing confirms it.
    Each requirement that came due is "followed" or "skipped".
    """
    root = output.project_here().root
    latest = history.latest(root, _SESSIONS, session)
    contexts, unread_before = latest.contexts, latest.unread_before
    if session and not contexts:
        raise click.ClickException(
            f"no session {one_line(session)} in this project; `kload log` lists the latest"
        )
    if unread_before:
        click.secho(
            f"Read back to {one_line(unread_before)}. For a session that was resumed from before then, "
            "`kload log --session ID` shows the rest.",
            dim=True,
            err=True,
        )
    if as_json:
        output.echo_json({"contexts": [_as_json(context) for context in contexts]})
    elif contexts:
        _show(contexts)
    else:
        click.echo(
            "Nothing has been delivered in this project yet. `kload doctor` shows whether the hook fires."
        )


def _as_json(context: history.ContextHistory) -> dict[str, object]:
    return {
        "host": context.host,
        "session": context.session,
        "agent_id": context.agent_id or None,
        "agent": context.agent or None,
        "documents": [output.arrival_json(arrival) for arrival in context.documents],
        "compactions": [timestamp(time) for time in context.compactions],
        "requirements": [output.observation_json(each) for each in context.requirements],
    }


def _show(contexts: list[history.ContextHistory]) -> None:
    by_session: dict[str, list[history.ContextHistory]] = {}
    for context in contexts:
        by_session.setdefault(context.session, []).append(context)
    for index, members in enumerate(by_session.values()):
        if index:
            click.echo()
        click.secho(_session_heading(members), bold=True)
        for context in members:
            _show_context(context)


def _session_heading(contexts: list[history.ContextHistory]) -> str:
    heading = f"{contexts[0].host} session {contexts[0].session}"
    times = []
    for context in contexts:
        times += context.times
    started = min(times, default=0)
    if started:
        heading += f" · {datetime.fromtimestamp(started):%Y-%m-%d}"
    return one_line(heading)


def _show_context(context: history.ContextHistory) -> None:
    names = [arrival.name for arrival in context.documents] + [each.rule for each in context.requirements]
    width = max((len(one_line(name, 50)) for name in names), default=0)
    rows = []
    for time in context.compactions:
        rows.append((time, click.style("── compacted ──", dim=True)))
    for arrival in context.documents:
        rows.append((arrival.time, _row(arrival, width)))
    for observation in context.requirements:
        rows.append((observation.time, _requirement_row(observation, width)))
    rows.sort(key=lambda row: row[0])
    click.echo("  " + click.style(one_line(context.title), fg="cyan"))
    for time, row in rows:
        click.echo(f"    {datetime.fromtimestamp(time):%H:%M:%S} {row}")


def _requirement_row(observation: Observation, width: int) -> str:
    symbol = output.GOOD if observation.outcome == "followed" else output.BAD
    row = f"{symbol} {one_line(observation.rule, 50):{width}}  {observation.outcome:8}  "
    circumstances = click.style(one_line(f" · {observation.circumstances}"), dim=True)
    return row + one_line(observation.requirement) + circumstances


def _row(arrival: history.Arrival, width: int) -> str:
    symbol = _SYMBOLS.get(arrival.status, output.NEUTRAL)
    status = "display only" if arrival.status == "ok" else arrival.status
    facts = []
    if arrival.sha256:
        facts.append(f"{counted(arrival.bytes, 'byte')}, {arrival.sha256[:8]}")
    if arrival.reason:
        facts.append(arrival.reason)
    if arrival.timing:
        facts.append(arrival.timing)
    row = f"{symbol} {one_line(arrival.name, 50):{width}}  {one_line(status):8}  "
    row += click.style(one_line(" · ".join(facts)), dim=True)
    if arrival.detail:
        indent = " " * (width + 17)  # to the column of the status
        row += f"\n{indent}{one_line(arrival.detail)}"
    return row
