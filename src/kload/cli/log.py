"""`kload log`."""

from __future__ import annotations

from datetime import datetime
from itertools import groupby

import click

from kload import model
from kload.cli import output
from kload.explain import history
from kload.store import activity
from kload.store.text import one_line

_SESSIONS = 5
_MARKS = {"received": output.GOOD, "sent": click.style("?", fg="yellow")}
_MARKS |= dict.fromkeys(model.FAILURES, output.BAD)


@click.command()
@click.option("--session", default="", metavar="ID", help="Only this session; the start of its id will do.")
@output.json_option
def command(session: str, as_json: bool) -> None:
    """Show what each context got in this project's last five sessions, and the evidence.

    "received" means that the text is whole in the host's own transcript; "sent", that nothing confirms it.
    """
    root = output.project_here().root
    contexts, unread_before = history.latest(root, _SESSIONS, session)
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
        return output.echo_json({"contexts": [_as_json(context) for context in contexts]})
    if not contexts:
        click.echo(
            "Nothing has been delivered in this project yet. `kload doctor` shows whether the hook fires."
        )
    order = list(dict.fromkeys(context.session for context in contexts))
    contexts.sort(key=lambda context: order.index(context.session))
    for index, (each, group) in enumerate(groupby(contexts, lambda context: context.session)):
        members = list(group)
        started = min((a.time for c in members for a in c.documents), default=0)
        day = f" · {datetime.fromtimestamp(started):%Y-%m-%d}" if started else ""
        if index:
            click.echo()
        click.secho(one_line(f"{members[0].host} session {each}{day}"), bold=True)
        for context in members:
            click.echo("\n".join(_lines(context)))


def _as_json(context: history.Context) -> dict[str, object]:
    return {
        "host": context.host,
        "session": context.session,
        "agent_id": context.agent_id or None,
        "agent": context.agent or None,
        "documents": [output.arrival_json(arrival) for arrival in context.documents],
        "compactions": [activity.timestamp(time) for time in context.compactions],
    }


def _lines(context: history.Context) -> list[str]:
    width = max((len(one_line(arrival.name, 50)) for arrival in context.documents), default=0)
    rows = [(time, click.style("── compacted ──", dim=True)) for time in context.compactions]
    rows += [(arrival.time, _row(arrival, width)) for arrival in context.documents]
    rows.sort(key=lambda row: row[0])
    title = "  " + click.style(one_line(context.title), fg="cyan")
    return [title, *(f"    {datetime.fromtimestamp(time):%H:%M:%S} {row}" for time, row in rows)]


def _row(arrival: history.Arrival, width: int) -> str:
    mark = _MARKS.get(arrival.status, output.NEUTRAL)
    status = "display only" if arrival.status == "ok" else arrival.status
    size = f"{arrival.bytes:,} bytes, {arrival.sha256[:8]}" if arrival.sha256 else ""
    facts = click.style(one_line(" · ".join(filter(None, (size, arrival.reason, arrival.timing)))), dim=True)
    row = f"{mark} {one_line(arrival.name, 50):{width}}  {one_line(status):8}  {facts}"
    return f"{row}\n{'':{width + 17}}{one_line(arrival.detail)}" if arrival.detail else row
