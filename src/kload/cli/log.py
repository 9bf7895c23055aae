"""`kload log`."""

from __future__ import annotations

import posixpath
import re
from datetime import datetime

import click

from kload import model, registry
from kload.cli import layout, output
from kload.explain import history
from kload.explain.compliance import Observation
from kload.store.text import counted, one_line, timestamp

_SESSIONS = 5
_SYMBOLS = {"received": output.GOOD, "sent": click.style("?", fg="yellow")}
_SYMBOLS |= dict.fromkeys(model.FAILURES, output.BAD)
_MEANINGS = {
    "received": "the host's own transcript has the whole text.",
    "sent": "kload handed it over, and no transcript of the host's confirms it.",
    "native": "the host loads this text by itself, so kload does not send it.",
    "confirmed": "the host's own record shows that it did.",
    "assumed": "the host's settings say so, and no record of its own confirms it.",
    "turned back": "kload held the call, or the end of the turn, once, so that the model read this first.",
    "reminder": "kload's list of the rule's required commands that had not passed.",
    "escaped": "the host spells some characters in its own way, such as &lt; for <.",
}
_SHORTEST_PATH = 20
_BELOW = len("    14:02:11 ✓ ") + 2  # the indent of what does not fit on its row


@click.command()
@click.option("--session", default="", metavar="ID", help="Only this session; the start of its id will do.")
@click.option("--last", is_flag=True, help="Only the latest session.")
@output.json_option
def command(session: str, last: bool, as_json: bool) -> None:
    """Show what each context got in this project's last five sessions, and the evidence.

    "received" means that the text is whole in the host's own transcript; "sent", that nothing confirms it.
    Each requirement that came due is "followed" or "skipped".
    """
    root = output.project_here().root
    latest = history.latest(root, 1 if last else _SESSIONS, session)
    contexts, unread_before = latest.contexts, latest.unread_before
    if last and contexts:  # one that came here from another worktree is among them too
        newest = max(contexts, key=lambda context: max(context.times, default=0))
        contexts = [context for context in contexts if context.session == newest.session]
    if session and not contexts:
        raise click.ClickException(
            f"no session {one_line(session)} in this project; `kload log` lists the latest"
        )
    if unread_before:
        note = (
            f"Read back to {one_line(unread_before)}. For a session that was resumed from before then, "
            "`kload log --session ID` shows the rest."
        )
        layout.say(click.style(note, dim=True), err=True)
    if as_json:
        output.echo_json({"contexts": [_as_json(context) for context in contexts]})
    elif contexts:
        _show(contexts)
    else:
        layout.say(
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
        layout.say(click.style(_session_heading(members), bold=True))
        for context in members:
            _show_context(context)
    arrivals = [arrival for context in contexts for arrival in context.documents]
    statuses = {arrival.status for arrival in arrivals}
    for arrival in arrivals:
        statuses.update((arrival.timing, _remark(arrival), "reminder" if arrival.reminds_of else ""))
    notes = [f"{status}: {meaning}" for status, meaning in _MEANINGS.items() if status in statuses]
    if len(by_session) > 1:
        notes.append("`kload log --last` shows only the latest session.")
    if notes:
        layout.say("\n" + "\n".join(click.style(note, dim=True) for note in notes), 2)


def _session_heading(contexts: list[history.ContextHistory]) -> str:
    host = contexts[0].host
    title = registry.load(host).PROFILE.title if host in registry.NAMES else host
    heading = f"{title} session {contexts[0].session}"
    times = []
    for context in contexts:
        times += context.times
    started = min(times, default=0)
    if started:
        heading += f" · {datetime.fromtimestamp(started):%Y-%m-%d}"
    return one_line(heading)


def _show_context(context: history.ContextHistory) -> None:
    names = [arrival.name for arrival in context.documents] + [each.rule for each in context.requirements]
    longest = max((len(one_line(name, 50)) for name in names), default=0)
    width = min(longest, layout.columns() - _BELOW - len("received"))
    rows = []
    for time in context.compactions:
        rows.append((time, [f"{_clock(time)} {click.style('── compacted ──', dim=True)}"]))
    for arrival in context.documents:
        rows.append((arrival.time, _arrival_lines(arrival, width)))
    for observation in context.requirements:
        rows.append((observation.time, _requirement_lines(observation, width)))
    rows.sort(key=lambda row: row[0])
    layout.say("  " + click.style(one_line(context.title), fg="cyan"))
    for _, lines in rows:
        layout.say("\n".join(lines), _BELOW)


def _clock(time: float) -> str:
    return f"    {datetime.fromtimestamp(time):%H:%M:%S}"


def _row(time: float, symbol: str, name: str, width: int, status: str, facts: str) -> list[str]:
    head = f"{_clock(time)} {symbol} {one_line(name, 50):{width}}  {one_line(status):8}"
    if layout.fits(f"{head}  {facts}"):
        return [f"{head}  {facts}".rstrip()]
    return [head.rstrip(), " " * _BELOW + facts] if facts else [head.rstrip()]


def _requirement_lines(observation: Observation, width: int) -> list[str]:
    symbol = output.GOOD if observation.outcome == "followed" else output.BAD
    circumstances = click.style(one_line(f" · {observation.circumstances}"), dim=True)
    facts = one_line(observation.requirement) + circumstances
    return _row(observation.time, symbol, observation.rule, width, observation.outcome, facts)


def _remark(arrival: history.Arrival) -> str:
    """One word for a detail that is the same on many rows, and is explained once, below them all."""
    if arrival.status == "native" and arrival.detail.startswith("assumed"):
        return "assumed"
    if arrival.status == "native" and arrival.detail.endswith("'s own record has it"):
        return "confirmed"
    return "escaped" if arrival.status == "received" and "escaped" in arrival.detail else ""


def _fitted(facts: str) -> str:
    """The path that fired a rule loses its middle, if the facts then fit on one line with the file's name."""
    excess = _BELOW + len(facts) - layout.columns()
    touched = re.search(r"(?<= of )\S+", facts)
    if excess <= 0 or not touched or len(touched[0]) - excess < _SHORTEST_PATH:
        return facts
    path = layout.without_middle(touched[0], len(touched[0]) - excess)
    if not path.endswith(f"/{posixpath.basename(touched[0])}"):
        return facts
    return facts[: touched.start()] + path + facts[touched.end() :]


def _arrival_lines(arrival: history.Arrival, width: int) -> list[str]:
    symbol = _SYMBOLS.get(arrival.status, output.NEUTRAL)
    status = "display only" if arrival.status == "ok" else arrival.status
    size = counted(arrival.bytes, "byte") if arrival.sha256 else ""
    remark = _remark(arrival)
    facts = _fitted(one_line(" · ".join(filter(None, (remark, arrival.reason, arrival.timing, size)))))
    lines = _row(arrival.time, symbol, arrival.name, width, status, facts and click.style(facts, dim=True))
    if arrival.detail and not remark:
        lines.append(" " * _BELOW + one_line(arrival.detail))
    return lines
