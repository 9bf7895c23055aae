"""Why a rule or file is no document of a plan."""

from __future__ import annotations

import os
from dataclasses import replace

from kload.engine import due, sources
from kload.engine.sources import Scene
from kload.model import Document, Event
from kload.project import Project
from kload.rules import copies, verdicts
from kload.rules import source as rules
from kload.rules.verdicts import Verdict

COPY = "copy"


def beside(events: tuple[Event, ...], documents: list[Document], scene: Scene) -> list[Verdict]:
    project = scene.project
    found = {}
    loud = Scene(project.unmuted(), scene.agent, scene.is_subagent)
    for want in sources.wants(events, loud) if project.muted else ():
        if mute := due.mute_on(want, project):
            undo = f"`kload on {mute}` undoes that"
            found[want.path or want.name] = Verdict(
                want.name, want.path, want.origin, want.line, verdicts.MUTED, undo
            )
    shown = {document.real: document.want.name for document in documents if document.path}
    for verdict in rules.explain(events, scene):
        if verdict.outcome == verdicts.FIRES and os.path.realpath(verdict.path) not in shown:
            verdict = as_copy(verdict, shown, project) or verdict
        if not verdict.path or os.path.realpath(verdict.path) not in shown:
            found.setdefault(verdict.path or verdict.name, verdict)
    return list(found.values())


def as_copy(verdict: Verdict, others: dict[str, str], project: Project) -> Verdict | None:
    """The verdict on a rule that has the text of one of `others`, which are names by their paths."""
    text = verdict.path and copies.text_of(verdict.path, project)
    for path, name in others.items() if text else ():
        if copies.text_of(path, project) == text:
            return replace(verdict, outcome=COPY, why=f"it has the same text as {name}", carrier=name)
    return None
