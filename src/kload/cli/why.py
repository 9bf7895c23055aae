"""`kload why`."""

from __future__ import annotations

from typing import Any

import click

from kload.cli import answers, layout, output, streams
from kload.explain import last_session, why
from kload.explain.compliance import Tallies
from kload.explain.moments import Demand
from kload.explain.why import Unknown
from kload.model import Document
from kload.project import Project
from kload.rules.verdicts import Verdict
from kload.store.text import one_line


@click.command()
@click.argument("name", required=False)
@click.option("--host", type=output.HOST, help="The host to answer for.  [default: claude]")
@click.option("--agent", default="", metavar="NAME", help="In this subagent.")
@click.option("--skill", default="", metavar="NAME", help="When this skill loads.")
@click.option("--path", "paths", multiple=True, metavar="PATH", help="When this file is touched.")
@click.option("--prompt", default="", metavar="TEXT", help="When the user types this.")
@click.option("--command", "script", default="", metavar="TEXT", help="When the agent runs this in a shell.")
@click.option("--finish", is_flag=True, help="When the agent ends its turn.")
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
    script: str,
    finish: bool,
    show: bool,
    expect: tuple[str, ...],
    as_json: bool,
) -> None:
    """Explain what an agent, skill, path, prompt or command is given, and why.

    With no options: what every session starts with. With NAME alone: what happened to that rule or file in
    the latest session here. With --command or --finish, each --path is a file that was written earlier.
    Nothing is run.
    """
    project = output.project_here(host or "claude")
    question = why.Question(agent, skill, paths, prompt, script, finish)
    names = (name, *expect) if name else expect
    try:
        if name and question == why.Question() and not (show or expect):
            return _show_account(last_session.account_of(name, host, project), as_json)
        answer = why.ask(question, project, names)
    except Unknown as unknown:
        raise click.ClickException(one_line(str(unknown))) from None
    for warning in answer.warnings:
        layout.say(f"{output.WARN} {one_line(warning)}", 2, err=True)
    if project.off:
        answer = why.Answer([], "", [])
    unmet = [each for each in expect if not answer.brings(each, project)]
    shown = answer.about(name, project) if name else answer
    if as_json:
        result: dict[str, Any] = {
            "host": project.profile.name,
            "off": project.off,
            "documents": [_as_json(document) for document in shown.documents],
            "misses": [_miss_json(miss) for miss in shown.misses],
            "turned_back": [moment for moment, is_so in shown.turned_back.items() if is_so],
            "requirements": [_demand_json(demand) for demand in shown.demands],
            "problems": output.problems_json(project),
        }
        output.echo_json(result | ({"text": answer.text} if show else {}))
    else:
        asked = why.Answer([], "", [])
        for each in names:
            named = answer.about(each, project)
            asked.documents.extend(named.documents)
            asked.misses.extend(named.misses)
        for line in answers.as_lines(shown, asked, project, is_about_start=question == why.Question()):
            layout.say(line, err=show)
        if show:
            streams.echo_verbatim(answer.text)
    _judge(names, unmet, answer, project)


def _judge(names: tuple[str, ...], unmet: list[str], answer: why.Answer, project: Project) -> None:
    complaints = [f"{', '.join(unmet)} would not arrive"] if unmet else []
    for name in () if project.off else names:
        named = answer.about(name, project)
        unknown = None if named.documents or named.misses else why.if_unknown(name, answer, project)
        if unknown:
            complaints.append(str(unknown))
    if complaints:
        raise click.ClickException(one_line(": ".join(complaints), 1000))


def _miss_json(miss: Verdict) -> dict[str, Any]:
    return {"name": miss.name, "path": miss.path, "outcome": miss.outcome, "reason": miss.why}


def _demand_json(demand: Demand) -> dict[str, Any]:
    return {
        "rule": demand.rule,
        "path": demand.path,
        "at": demand.at,
        "requirement": demand.requirement,
        "outcome": "met" if demand.is_met else "missing",
        "hint": demand.hint or None,
    }


def _as_json(document: Document) -> dict[str, Any]:
    want = document.want
    return {
        "name": want.name,
        "path": document.path or None,
        "status": document.status,
        "reason": document.detail if document.failed or want.withheld else want.reason,
        "detail": want.detail or None,
        "sha256": document.sha256 or None,
        "source": want.source,
        "bytes": document.size,
        "file": want.origin or None,
        "line": want.line or None,
    }


def _show_account(account: last_session.Account, as_json: bool) -> None:
    if as_json:
        result = {"fired": account.fired, "host": account.host or None, "session": account.session or None}
        documents = [output.arrival_json(arrival) for arrival in account.arrivals]
        requirements = [output.observation_json(each) for each in account.requirements]
        details = {"verdict": account.summary, "documents": documents, "requirements": requirements}
        output.echo_json(result | details)
        return
    layout.say(one_line(account.summary, 1000))
    tallies = Tallies(account.requirements).most_skipped_first()
    is_one_rule = len({tally.rule for tally in tallies}) == 1
    for tally in tallies:
        subject = tally.requirement if is_one_rule else f"{tally.requirement} ({tally.rule})"
        layout.say(f"  {output.BAD if tally.skipped else output.GOOD} {one_line(subject)}: {tally.in_words}")
    layout.say(one_line(account.hook_line))
