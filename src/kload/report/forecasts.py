"""What sessions, agents and skills would be given on each host today, by the code that delivers."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kload import engine as pipeline
from kload import model
from kload.check import capacity, ceilings
from kload.check.repository import Repository
from kload.declared import definitions
from kload.engine import sources
from kload.model import Document, Event
from kload.project import Project
from kload.project.keys import switch
from kload.report.redaction import Redact

BY_HOST = "host"  # in place of a source, for what the host loads by itself
SHARES = (BY_HOST, *model.SOURCES)


@dataclass(frozen=True)
class Piece:
    name: str
    share: str
    bytes: int
    fault: str = ""  # why it would not arrive


@dataclass(frozen=True)
class Load:
    """All that one host gives on one occasion."""

    pieces: tuple[Piece, ...]

    @property
    def bytes(self) -> int:
        return sum(self.shares.values())

    @property
    def shares(self) -> dict[str, int]:
        arriving = [piece for piece in self.pieces if not piece.fault]
        sizes = {share: sum(piece.bytes for piece in arriving if piece.share == share) for share in SHARES}
        return {share: size for share, size in sizes.items() if size}

    @property
    def faults(self) -> int:
        return sum(bool(piece.fault) for piece in self.pieces)


@dataclass(frozen=True)
class Recipient:
    """The agents, or the skills, that are all given the same."""

    kind: str
    names: list[str]
    loads: tuple[Load, ...]  # one for each host

    @property
    def most(self) -> int:
        return max(load.bytes for load in self.loads)

    @property
    def by_name(self) -> dict[str, list[Piece | None]]:
        """Each document, and what becomes of it on each host."""
        named = [{piece.name: piece for piece in load.pieces} for load in self.loads]
        return {name: [each.get(name) for each in named] for pieces in named for name in pieces}


def before_typing(views: Sequence[Project], redact: Redact) -> list[Load]:
    repository = Repository(views[0].root)
    loads = []
    for view, unmuted in zip(views, repository.views, strict=True):
        documents = pipeline.simulate(view, (Event("start", cause="new"),)).documents
        ours = {d.real for d in (*documents, *capacity.at_start(sources.Scene(unmuted)))}
        pieces = list(_pieces(documents, redact))
        pieces += [
            Piece(redact(page.path), BY_HOST, len(page.text.encode(errors="replace")))
            for page in ceilings.always_on(unmuted, repository)
            if page.path not in ours
        ]
        pieces += _skill_listing(repository)
        loads.append(Load(tuple(sorted(pieces, key=lambda piece: -piece.bytes))))
    return loads


def _skill_listing(repository: Repository) -> list[Piece]:
    """An estimate: each host words its list of names and descriptions in its own way."""
    lines = {
        f"- {os.path.basename(page.folder)}: {page.field('description')}\n"
        for page in repository.of_kind(definitions.SKILL)
        if page.home == repository.root and not switch(page.field("disablemodelinvocation"))
    }
    size = len("".join(lines).encode(errors="replace"))
    return [Piece("the list of skills", BY_HOST, size)] if lines else []


def recipients(views: Sequence[Project], redact: Redact) -> list[Recipient]:
    """Every agent and skill, the most costly first."""
    alike: dict[tuple[str, tuple[Load, ...]], list[str]] = {}
    for kind in (definitions.AGENT, definitions.SKILL):
        defined = (d for view in views for d in definitions.every(kind, view) if d.stem.lower() != "readme")
        for name in sorted({definition.name for definition in defined}):
            given = (pipeline.forecast(view, kind, name).documents for view in views)
            loads = tuple(Load(tuple(_pieces(documents, redact))) for documents in given)
            alike.setdefault((kind, loads), []).append(redact(name))
    found = (Recipient(kind, names, loads) for (kind, loads), names in alike.items())
    return sorted(found, key=lambda recipient: -recipient.most)


def _pieces(documents: list[Document], redact: Redact) -> Iterator[Piece]:
    for document in documents:
        status, fault = document.status, ""
        if status == "ok":
            fault = "inject is off"
        elif status in model.FAILURES:
            fault = f"{status}: {document.detail}"
        if status != "already":
            share = BY_HOST if status == "native" else document.want.source
            yield Piece(redact(document.want.name), share, document.size, redact(fault))
