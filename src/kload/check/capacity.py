"""What kload would have to hold back: the budget and the host's roomiest channel, as delivery spends them."""

from __future__ import annotations

import copy
from collections.abc import Iterator

from kload import model
from kload.check.hostfacts import titles
from kload.check.repository import Repository
from kload.engine import knowledge, sources
from kload.engine.budget import Budget
from kload.engine.context import ContextState
from kload.engine.message import Slot
from kload.model import Document, Event, Problem
from kload.project import Project

_CHANNELS = {
    "agent": ("append", "standing", "rewrite"),
    "skill": ("append", "deny"),
    "start": ("append", "standing"),
    "rule": ("append",),
}


def problems(repository: Repository) -> Iterator[Problem]:
    held: dict[tuple[str, int, str], dict[str, str]] = {}
    for view in repository.views:
        scene = sources.Scene(view)
        for occasion, documents in _arrivals(repository, scene):
            for document in _held(documents, occasion, scene):
                want = document.want
                held.setdefault((want.origin, want.line, want.name), {})[view.profile.name] = document.detail
    for (file, line, name), details in held.items():
        message = f"{name} is held back on {titles(details)}: {next(iter(details.values()))}"
        yield Problem(file, line, "over-capacity", message)


def at_start(scene: sources.Scene) -> list[Document]:
    """What kload sends to every session of this host."""
    wants = sources.wants((Event("start", cause="new"),), scene)
    lasting = (want for want in wants if not want.native and want.source in ("rules", "map"))
    return [knowledge.load(want, scene.project) for want in lasting]


def _arrivals(repository: Repository, scene: sources.Scene) -> Iterator[tuple[str, list[Document]]]:
    """Each set of documents that is due at once."""
    yield "start", at_start(scene)
    declared: dict[tuple[str, str], list[Document]] = {}
    for document in repository.documents[scene.project]:
        want = document.want
        if want.owner:
            declared.setdefault((want.owner, want.origin), []).append(document)
        elif want.source == "rules" and not want.native:
            yield "rule", [document]
    yield from ((owner.partition(" ")[0], documents) for (owner, _), documents in declared.items())


def _held(documents: list[Document], occasion: str, scene: sources.Scene) -> list[Document]:
    project = scene.project
    budget = Budget(ContextState(), project.limit("maxContextBytes"), scene.token_caps)
    due = [copy.copy(document) for document in documents if document.status == "ok"]
    due.sort(key=lambda d: (model.SOURCES.index(d.want.source), d.want.priority))
    for document in due:
        if objection := budget.objection(document.want.source, document.size):
            document.status, document.detail = "held", objection
        else:
            budget.spend(document.want.source, document.size)
    _roomiest(occasion, project).fill([d for d in due if d.status == "ok"], [], project, set())
    return [document for document in due if document.status == "held"]


def _roomiest(occasion: str, project: Project) -> Slot:
    usable = [channel for channel in project.profile.channels if channel.kind in _CHANNELS[occasion]]
    channel = max(usable, key=lambda channel: channel.capacity * channel.parts)
    return Slot(channel, channel.parts)
