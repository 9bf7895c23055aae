"""`kload vault boot`, `state`, `recycle`, `vitals` and `grade`."""

import os
import re
import subprocess
import sys
import time
from dataclasses import asdict, dataclass
from typing import get_args

import click

from kload.chores import trust_notice
from kload.cli.output import WARN, echo_json, json_option
from kload.cli.vault.arguments import TextCommand, vault_here
from kload.model import Utterance
from kload.store import files, secrets
from kload.store.text import one_line, printable, timestamp
from kload.vault import Vault, journal, note_paths, session
from kload.vault.vitals import (
    Grade,
    GradedAnswer,
    Quiz,
    calibrations,
    gauges,
    listed,
    recommendation,
    record_quiz,
    weakest_layers,
)

_RECENT_ENTRIES = 5
_RECYCLE_LINES = ("/clear", "Use the knowledge-boot skill and carry on.")
_PAUSE_SECONDS = 0.3  # a host takes an Enter that comes with the text for part of a paste


@dataclass(frozen=True)
class _ShownRecovery:
    time: str
    messages: list[Utterance]

    def as_json(self) -> dict[str, object]:
        return {"time": self.time, "messages": [message.as_fields() for message in self.messages]}


@click.command()
@click.option("--full", is_flag=True, help="Print all of the conversation that was saved for recovery.")
@json_option
def boot(full: bool, as_json: bool) -> None:
    """Print the session state, the newest recovery data and the last journal entries."""
    vault = vault_here()
    text = session.read(vault)
    breaches = _breaches(text)
    lessons = session.items(text or "", session.LESSONS)
    recovery = _our_recovery(vault, full) or _older_tools_recovery(vault)
    entries = journal.entries(vault)
    recent = entries[::-1][:_RECENT_ENTRIES]
    note_count = len(note_paths(vault))
    if as_json:
        report = {
            "session_state": text,
            "breaches": breaches,
            "lessons": lessons,
            "recovery": recovery.as_json() if recovery else None,
            "entries": [entry.as_json() for entry in recent],
            "notes": note_count,
        }
        echo_json(report)
        return
    shown = vault.project.shown(session.path_in(vault))
    _section(f"Session state ({shown})", _state_for_boot(text, breaches))
    if recovery:
        said = "\n\n".join(f"{message.role}: {message.text}" for message in recovery.messages)
        _section(f"Recovery data ({recovery.time})", said)
    if recent:
        _section("Recent journal", "\n".join(entry.in_brief() for entry in recent))
    to_file = f" Lessons to file: {len(lessons)}." if lessons else ""
    click.echo(f"Notes: {note_count:,}. Journal entries: {len(entries):,}.{to_file}")
    for stalled in trust_notice.stalled_chores(vault.project):
        click.echo(f"{WARN} {stalled} until the user runs `kload trust`")


def _state_for_boot(text: str | None, breaches: list[str]) -> str:
    """A new vault has only the outline, and a fresh clone has no state, since git ignores it."""
    if text is None or text.split() == session.TEMPLATE.split():
        start = "\n`kload vault init` writes its outline." if text is None else ""
        return f"No work is recorded yet. An agent records it with the skill knowledge-save.{start}"
    advice = "\nRepair this file: it is what an agent resumes from after a compaction." if breaches else ""
    return f"{text}\n{_verdict(breaches)}{advice}"


def _section(title: str, text: str) -> None:
    click.secho(f"── {one_line(title)}", bold=True)
    lines = text.strip().expandtabs(4).splitlines()
    click.echo("\n".join(map(printable, lines)) + "\n")


def _our_recovery(vault: Vault, full: bool) -> _ShownRecovery | None:
    recovery = session.latest_recovery(vault.project)
    if recovery is None:
        return None
    if full:
        messages = list(recovery.messages)
    else:
        messages = [Utterance("assistant", text) for text in recovery.last_words()]
    return _ShownRecovery(timestamp(recovery.time), messages)


def _older_tools_recovery(vault: Vault) -> _ShownRecovery | None:
    folder = os.path.join(vault.folder, "meta", "precompact")
    if not os.path.isdir(folder):
        return None
    for name in sorted(os.listdir(folder), reverse=True):
        path = os.path.join(folder, name)
        dated = re.fullmatch(r"recovery-([\d-]+)\.md", name)
        if dated and not vault.refusal(path):
            _, *texts = re.split(r"(?m)^### Message \d+\s*$", secrets.redact(files.read_text(path)))
            return _ShownRecovery(dated[1], [Utterance("assistant", text.strip()) for text in texts])
    return None


@click.group()
def state() -> None:
    """Work on meta/session-state.md, which comes back after a compaction or a clear."""


@state.command()
@json_option
def check(as_json: bool) -> None:
    """Check that the session state is fit to resume from."""
    vault = vault_here()
    breaches = _breaches(session.read(vault))
    if as_json:
        echo_json({"path": vault.project.shown(session.path_in(vault)), "breaches": breaches})
    else:
        click.echo(_verdict(breaches))
    if breaches:
        sys.exit(1)


@state.command(cls=TextCommand)
@click.argument("kind", type=click.Choice(("feedback", "project", "reference"), case_sensitive=False))
@click.argument("text")
def lesson(kind: str, text: str) -> None:
    """Queue a lesson, to be made into a note later."""
    if not text.strip():
        raise click.UsageError("the lesson is empty")
    session.queue_lesson(vault_here(), kind, text)
    click.echo("Queued.")


@state.command("clear-lessons")
def clear_lessons() -> None:
    """Empty the queue of lessons, and print what was in it."""
    lessons = session.clear_lessons(vault_here())
    for text in lessons:
        click.echo(f"Cleared: {printable(text)}")
    if not lessons:
        click.echo("No lessons were queued.")


def _breaches(text: str | None) -> list[str]:
    if text is None:
        return ["there is no session state yet; `kload vault init` writes an empty one"]
    return session.breaches(text)


def _verdict(breaches: list[str]) -> str:
    lines = ["CONTRACT FAIL" if breaches else "CONTRACT OK"]
    for breach in breaches:
        lines.append(f"  {one_line(breach)}")
    return "\n".join(lines)


@click.command()
def recycle() -> None:
    """Type /clear, and a prompt to resume, into this tmux or screen window.

    It refuses unless the session state has content and meets its contract, since nothing else survives.
    """
    text = session.read(vault_here())
    if text is None or session.is_blank(text):
        raise click.ClickException("the session state is empty; write down where the work stands first")
    breaches = session.breaches(text)
    if breaches:
        raise click.ClickException(_verdict(breaches))
    if not (os.environ.get("TMUX_PANE") or os.environ.get("STY")):
        click.echo(
            "The session state is ready. This is no tmux or screen window, so ask the user to type /clear."
        )
        return
    for line in _RECYCLE_LINES:
        _type(line)
        _type("\r")
    click.echo("Typed /clear. End your turn, so that the host can act on it.")


def _type(text: str) -> None:
    pane = os.environ.get("TMUX_PANE")
    if pane:
        argv = ["tmux", "send-keys", "-t", pane, "-l", text]
    else:
        argv = ["screen", "-S", os.environ["STY"], "-p", os.environ.get("WINDOW", "0"), "-X", "stuff", text]
    done = subprocess.run(argv, capture_output=True, text=True, errors="replace", timeout=10, check=False)
    if done.returncode:
        said = one_line((done.stderr or done.stdout).strip())
        raise click.ClickException(f"{argv[0]} could not type ({said}); ask the user to type /clear")
    time.sleep(_PAUSE_SECONDS)


@click.command()
@click.option("--context", type=click.IntRange(0, 100), metavar="PERCENT", help="How full the context is.")
@click.option("--messages", type=click.IntRange(min=0), metavar="N", help="Messages with other agents today.")
@json_option
def vitals(context: int | None, messages: int | None, as_json: bool) -> None:
    """Report how the vault and the session are doing, with one recommendation."""
    readings = gauges(vault_here(), context, messages)
    advice = recommendation(readings)
    if as_json:
        echo_json({"gauges": [asdict(gauge) for gauge in readings], "recommendation": advice})
        return
    for gauge in readings:
        click.echo(f"{gauge.name:<12} {one_line(gauge.level, 40):<14} {gauge.detail}")
    click.echo(f"\n{advice}")


def _graded(ctx: click.Context, param: click.Parameter, words: tuple[str, ...]) -> list[GradedAnswer]:
    answers = []
    for word in words:
        layer, _, named = word.lower().rpartition("=")
        if not re.fullmatch(r"(\w[\w-]*)?", layer):
            raise click.BadParameter(f"the layer in {word!r} must be one word")
        answers.append(GradedAnswer(click.Choice(get_args(Grade)).convert(named, param, ctx), layer))
    return answers


@click.command()
@click.argument("quiz", type=click.Choice(get_args(Quiz), case_sensitive=False))
@click.argument("grades", nargs=-1, metavar="[[LAYER=]GRADE]...", callback=_graded)
@click.option("--remarks", default="", help="What was missed, and why.")
@json_option
def grade(quiz: Quiz, grades: list[GradedAnswer], remarks: str, as_json: bool) -> None:
    """Score a quiz from one grade per question (pass, partial or fail), and journal the result.

    A partial answer counts half. A handoff passes with no fail and at most one partial, or exits 1.
    A calibration without grades shows the earlier scores, and the weakest layer.
    """
    if not grades:
        if quiz == "handoff" or remarks:
            raise click.UsageError("give one grade for each question: pass, partial or fail")
        _show_calibrations(vault_here(), as_json)
        return
    result = record_quiz(vault_here(), quiz, grades, remarks)
    if as_json:
        echo_json({"passed": result.passed, "entry": result.entry.as_json()})
    else:
        click.echo(f"{result.entry.summary} [j:{result.entry.id}]")
        weakest = weakest_layers(calibrations([result.entry]))
        if weakest:
            click.echo(f"Weakest: {listed(weakest)}")
    if not result.passed:
        sys.exit(1)


def _show_calibrations(vault: Vault, as_json: bool) -> None:
    runs = calibrations(journal.entries(vault))
    weakest = weakest_layers(runs)
    if as_json:
        scores = []
        for run in runs:
            layers = {layer: asdict(score) for layer, score in run.layers.items()}
            scores.append({**asdict(run.score), "layers": layers, "entry": run.entry.as_json()})
        echo_json({"scores": scores, "weakest": list(weakest)})
        return
    for run in runs:
        click.echo(run.entry.in_brief())
        click.echo(f"  {one_line(listed(run.layers) or run.entry.context, 300)}")
    if weakest:
        click.echo(f"Weakest over all runs: {listed(weakest)}")
    if not runs:
        click.echo("No calibration has been scored.")
