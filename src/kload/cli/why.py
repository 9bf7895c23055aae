from __future__ import annotations

import sys
from dataclasses import asdict
from typing import Any

import click

from kload import model
from kload.audit import why
from kload.cli import output
from kload.delivery.report import token_text
from kload.model import Document
from kload.settings import Settings
from kload.store.text import one_line, tokens

_WORDS = {
    model.SENT: "would be sent",
    model.ALREADY: "would be sent once",
    model.NATIVE: "the host loads it",
    model.OK: "display only",
}


@click.command()
@click.argument("name", required=False)
@click.option("--host", type=output.HOST, help="The host to answer for.  [default: claude]")
@click.option("--agent", default="", metavar="NAME", help="In this subagent.")
@click.option("--skill", default="", metavar="NAME", help="When this skill loads.")
@click.option("--path", "paths", multiple=True, metavar="PATH", help="When this file is touched.")
@click.option("--prompt", default="", metavar="TEXT", help="When the user types this.")
@click.option("--show", is_flag=True, help="Print the exact text that the model gets.")
@click.option("--expect", multiple=True, metavar="NAME", help="Exit 1 unless this would arrive.")
@output.json_option
def command(
    name: str | None,
    host: str | None,
    agent: str,
    skill: str,
    paths: tuple[str, ...],
    prompt: str,
    show: bool,
    expect: tuple[str, ...],
    as_json: bool,
) -> None:
    """Explain what an agent, skill, path or prompt is given, and why.

    With no options: what every session starts with. With NAME alone: what happened to that rule or file in
    the latest session here.
    """
    settings = output.settings_here(host or "claude")
    question = why.Question(agent, skill, paths, prompt)
    try:
        if name and question == why.Question() and not (show or expect):
            return _verdict(why.last_session(name, host, settings), as_json)
        answer = why.ask(question, settings)
    except why.Unknown as unknown:
        raise click.ClickException(one_line(str(unknown))) from None
    documents = [] if settings.off else answer.decision.documents
    text = "" if settings.off else answer.decision.text
    arriving = [document for document in documents if document.status in why.ARRIVES]
    unmet = [each for each in expect if not any(why.is_named(d, each, settings) for d in arriving)]
    asked = [name, *unmet] if name else unmet
    misses = [
        m
        for m in answer.misses
        if any(why.answers_to(each, m.name) for each in asked) or not (name or m.outcome == "idle")
    ]
    documents = [d for d in documents if not name or why.is_named(d, name, settings)]
    if as_json:
        result: dict[str, Any] = {
            "host": settings.profile.name,
            "documents": [_as_json(d) for d in documents],
        }
        result |= {"misses": [asdict(miss) for miss in misses], "problems": output.problems_json(settings)}
        output.echo_json(result | ({"text": text} if show else {}))
    else:
        for line in _lines(documents, misses, settings):
            click.echo(line, err=show)
        if show:
            _show(text)
    if unmet:
        raise click.ClickException(f"{one_line(', '.join(unmet))} would not arrive")


def _as_json(document: Document) -> dict[str, Any]:
    want = document.want
    return {
        "name": want.name,
        "path": document.path or None,
        "status": document.status,
        "reason": document.detail if document.status in model.FAILURES else want.reason,
        "sha256": document.sha256 or None,
        "source": want.source,
        "bytes": document.size,
        "file": want.origin or None,
        "line": want.line or None,
    }


def _lines(documents: list[Document], misses: list[why.Miss], settings: Settings) -> list[str]:
    lines = [click.style(f"Under {settings.profile.title}", bold=True), ""]
    width = max(
        (len(one_line(n, 60)) for n in [d.want.name for d in documents] + [m.name for m in misses]), default=0
    )
    for document in documents:
        want, failed = document.want, document.status in model.FAILURES
        mark = output.BAD if failed else output.NEUTRAL if document.status == model.OK else output.GOOD
        size = f"{document.lines} lines, {token_text(tokens(document.size))}"
        outcome = f"{document.status}: {document.detail}" if failed else f"{_WORDS[document.status]} · {size}"
        where = f" ({settings.shown(want.origin)}:{want.line or 1})" if want.origin else ""
        lines.append(f"  {mark} {one_line(want.name, 60):{width}}  {one_line(outcome)}")
        lines.append(f"    {'':{width}}  {click.style(one_line(want.reason + where), dim=True)}")
    for miss in misses:
        lines.append(
            f"  {output.NEUTRAL} {one_line(miss.name, 60):{width}}  {miss.outcome}: {one_line(miss.reason)}"
        )
    if settings.off:
        lines.append("  kload is off here; `kload on` undoes that, unless KLOAD_OFF is set.")
    elif not documents:
        lines.append("  Nothing would be sent.")
    if any(document.status == model.OK for document in documents):
        lines += ["", 'Declared files are only displayed until "inject": true is set in .claude/kload.json.']
    for owner, definition in settings.memo.get("definitions", {}).items():
        if definition.stale and settings["warnStale"]:
            reasons = "; ".join(definition.stale)
            lines.append(f"{output.WARN} " + one_line(f"stale self-load block in {owner}: {reasons}"))
    return lines + output.problem_lines(settings)


def _show(text: str) -> None:
    if sys.stdout.isatty():  # where a file's control characters would be obeyed
        lines = text.replace("\r\n", "\n").expandtabs().split("\n")
        click.echo("\n" + "\n".join(one_line(line, len(line)) for line in lines))
    else:
        sys.stdout.buffer.write(text.encode("utf-8", "replace"))


def _verdict(verdict: why.Verdict, as_json: bool) -> None:
    if as_json:
        result = {"fired": verdict.fired, "host": verdict.host or None, "session": verdict.session or None}
        documents = [output.arrival_json(arrival) for arrival in verdict.arrivals]
        output.echo_json(result | {"verdict": verdict.summary, "documents": documents})
    else:
        click.echo(one_line(verdict.hook_line) + "\n" + one_line(verdict.summary, 1000))
