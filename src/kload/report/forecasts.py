"""What sessions, agents and skills would be given on each host today, by the code that delivers.

`views` has the project as each host sees it.
"""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from kload import model
from kload.check import sizes
from kload.check.repository import Repository
from kload.declared import definitions
from kload.engine import forecast
from kload.model import Document, Situation, Start
from kload.project import Project
from kload.project.config import switch
from kload.report.redaction import Redact

if TYPE_CHECKING:
    from kload.model import DefinitionKind

# The parts of a bar in the chart: what the host loads by itself, then each of our sources.
_SHARES = ("host", *model.SOURCES)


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
        """The bytes that would arrive, for each share that has any."""
        sizes = {}
        for share in _SHARES:
            size = sum(piece.bytes for piece in self.pieces if piece.share == share and not piece.fault)
            if size:
                sizes[share] = size
        return sizes

    @property
    def faults(self) -> int:
        return len([piece for piece in self.pieces if piece.fault])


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
        rows: dict[str, list[Piece | None]] = {}
        for column, load in enumerate(self.loads):
            for piece in load.pieces:
                row = rows.setdefault(piece.name, [None] * len(self.loads))
                row[column] = piece
        return rows


def before_typing(views: Sequence[Project], redact: Redact) -> list[Load]:
    repository = Repository(views[0].root)
    loads = []
    for view in views:
        documents = forecast.of_events((Start(),), view).documents
        # The host's share comes from its own list, as several rules may have the text of one of its files.
        pieces = _pieces([each for each in documents if each.status != "native"], redact)
        names = {document.real: document.want.name for document in documents if document.status == "native"}
        for file in sizes.hosts_own(view, repository, Situation()):
            name = names.get(os.path.realpath(file.path), file.path)
            pieces.append(Piece(redact(name), "host", len(file.text.encode(errors="replace"))))
        listing_bytes = _skill_listing_bytes(repository)
        if listing_bytes:
            pieces.append(Piece("the list of skills", "host", listing_bytes))
        pieces.sort(key=lambda piece: -piece.bytes)
        loads.append(Load(tuple(pieces)))
    return loads


def _skill_listing_bytes(repository: Repository) -> int:
    """An estimate: each host words its list of names and descriptions in its own way."""
    lines = set()
    for page in repository.of_kind("skill"):
        if page.home == repository.root and not switch(page.field("disablemodelinvocation")):
            lines.add(f"- {os.path.basename(page.folder)}: {page.field('description')}\n")
    return len("".join(lines).encode(errors="replace"))


def recipients(views: Sequence[Project], redact: Redact) -> list[Recipient]:
    """Every agent and skill, the most costly first."""
    found = []
    for kind in definitions.KINDS:
        names_by_loads: dict[tuple[Load, ...], list[str]] = {}
        for name in _defined_names(kind, views):
            loads = tuple(_load_of(kind, name, view, redact) for view in views)
            names_by_loads.setdefault(loads, []).append(redact(name))
        for loads, names in names_by_loads.items():
            found.append(Recipient(kind, names, loads))
    return sorted(found, key=lambda recipient: -recipient.most)


def _defined_names(kind: DefinitionKind, views: Sequence[Project]) -> list[str]:
    names = set()
    for view in views:
        for definition in definitions.every(kind, view):
            if definition.stem.lower() != "readme":
                names.add(definition.name)
    return sorted(names)


def _load_of(kind: DefinitionKind, name: str, view: Project, redact: Redact) -> Load:
    documents = forecast.of_name(kind, name, view).documents
    return Load(tuple(_pieces(documents, redact)))


def _pieces(documents: Sequence[Document], redact: Redact) -> list[Piece]:
    pieces = []
    for document in documents:
        status = document.status
        if status in ("already", "excluded"):
            continue
        fault = ""
        if status == "ok":
            fault = "inject is off"
        elif status in model.FAILURES:
            fault = f"{status}: {document.detail}"
        share = "host" if status == "native" else document.want.source
        pieces.append(Piece(redact(document.want.name), share, document.size, redact(fault)))
    return pieces
