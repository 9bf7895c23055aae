"""What kload would have to hold back: the budget and the host's roomiest channel, as delivery spends them."""

from __future__ import annotations

import copy
from collections.abc import Iterator

from kload import model, sources
from kload.audit.check.hostfacts import titles
from kload.audit.check.project import Project
from kload.delivery.budget import Budget
from kload.delivery.context import ContextState
from kload.delivery.message import Slot
from kload.library import knowledge
from kload.model import Document, Event, Problem
from kload.settings import Settings

_CHANNELS = {
    "agent": (model.APPEND, model.STANDING, model.REWRITE),
    "skill": (model.APPEND, model.DENY),
    "start": (model.APPEND, model.STANDING),
    "rule": (model.APPEND,),
}


def problems(project: Project) -> Iterator[Problem]:
    held: dict[tuple[str, int, str], dict[str, str]] = {}
    for view in project.views:
        scene = sources.Scene(view)
        for occasion, documents in _arrivals(project, scene):
            for document in _held(documents, occasion, scene):
                want = document.want
                held.setdefault((want.origin, want.line, want.name), {})[view.profile.name] = document.detail
    for (file, line, name), details in held.items():
        message = f"{name} is held back on {titles(details)}: {next(iter(details.values()))}"
        yield Problem(file, line, "over-capacity", message)


def at_start(scene: sources.Scene) -> list[Document]:
    """What kload sends to every session of this host."""
    wants = sources.wants((Event(model.START, cause=model.NEW),), scene)
    lasting = (want for want in wants if not want.native and want.source in (model.RULES, model.MAP))
    return [knowledge.load(want, scene.settings) for want in lasting]


def _arrivals(project: Project, scene: sources.Scene) -> Iterator[tuple[str, list[Document]]]:
    """Each set of documents that is due at once."""
    yield "start", at_start(scene)
    declared: dict[tuple[str, str], list[Document]] = {}
    for document in project.documents[scene.settings]:
        want = document.want
        if want.owner:
            declared.setdefault((want.owner, want.origin), []).append(document)
        elif want.source == model.RULES and not want.native:
            yield "rule", [document]
    yield from ((owner.partition(" ")[0], documents) for (owner, _), documents in declared.items())


def _held(documents: list[Document], occasion: str, scene: sources.Scene) -> list[Document]:
    settings = scene.settings
    budget = Budget(ContextState(), settings.limit("maxContextBytes"), scene.token_caps)
    due = [copy.copy(document) for document in documents if document.status == model.OK]
    due.sort(key=lambda d: (model.SOURCES.index(d.want.source), d.want.priority))
    for document in due:
        if objection := budget.objection(document.want.source, document.size):
            document.status, document.detail = model.HELD, objection
        else:
            budget.spend(document.want.source, document.size)
    _roomiest(occasion, settings).fill([d for d in due if d.status == model.OK], [], settings, set())
    return [document for document in due if document.status == model.HELD]


def _roomiest(occasion: str, settings: Settings) -> Slot:
    usable = [channel for channel in settings.profile.channels if channel.kind in _CHANNELS[occasion]]
    channel = max(usable, key=lambda channel: channel.capacity * channel.parts)
    return Slot(channel, channel.parts)
