"""Each rule and note, with what it has cost and how often it fired."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from kload.engine import due, knowledge, sources
from kload.explain.history import Context
from kload.model import Want
from kload.project import Project
from kload.report import muting
from kload.report.redaction import Redact
from kload.rules import DESCRIPTION, inventory
from kload.vault import notes
from kload.vault.location import open_vault

RULE = "rule"
NOTE = "note"
_PAID_FOR = ("sent", "received", "cut", "native")


@dataclass
class Ranked:
    kind: str
    name: str
    triggers: str
    bytes: int
    command: str
    muted: bool
    native: bool  # some host loads it by itself, which no mute of ours stops
    fired: int = 0
    spent: int = 0  # bytes
    last: int = 0


class Ranking:
    def __init__(self, views: Sequence[Project], redact: Redact) -> None:
        self._redact = redact
        self._real = lru_cache(maxsize=65_536)(os.path.realpath)
        self._ranked = _inventory(views, redact)
        # A rule that fired in a worktree of the project has another path there.
        self._rules = {each.name: each for each in self._ranked.values() if each.kind == RULE}

    def count(self, context: Context) -> None:
        for arrival in context.documents:
            identity = self._real(arrival.path) if arrival.path else f"{arrival.source}:{arrival.name}"
            namesake = self._rules.get(self._redact(arrival.name)) if arrival.source == "rules" else None
            each = self._ranked.get(identity, namesake)
            if each:
                each.fired += 1
                each.spent += arrival.bytes if arrival.status in _PAID_FOR else 0
                each.last = max(each.last, int(arrival.time))
                each.native |= arrival.status == "native"

    def by_cost(self) -> list[Ranked]:
        """By what each has cost so far, then by its size."""
        return sorted(self._ranked.values(), key=lambda each: (-each.spent, -each.bytes, each.name))


def _inventory(views: Sequence[Project], redact: Redact) -> dict[str, Ranked]:
    """Under the identity that each has in the ledger."""
    project = views[0]
    found: dict[str, tuple[Want, int, str]] = {}
    others: dict[str, tuple[str, ...]] = {}  # what a mute must not catch too
    native = set()
    for view in map(Project.unmuted, views):
        view.memo["project files"] = inventory.listing(project)
        triggers = _triggers(view)
        for want in sources.survey(view):
            document = knowledge.load(want, view)
            identity = document.identity
            if want.source == "rules":
                when = ", ".join(triggers.get(identity, [want.reason]))
                found.setdefault(identity, (want, document.size, when))
            else:
                others |= {identity: (want.name,), want.owner: (want.owner.partition(" ")[2],)}
            if want.native:
                native.add(identity)
    found |= {f"{want.source}:{want.name}": (want, size, "") for want, size in _notes(project)}

    names = {key: _names(want, project) for key, (want, _, _) in found.items()}
    claimed = muting.claims((others | names).values())
    return {
        key: Ranked(
            RULE if want.source == "rules" else NOTE,
            redact(want.name),
            redact(when),
            size,
            muting.command(names[key], claimed),
            due.is_muted(want, project),
            key in native,
        )
        for key, (want, size, when) in found.items()
    }


def _names(want: Want, project: Project) -> tuple[str, ...]:
    """Shortest first."""
    shown = project.shown(want.path) if want.path else want.name
    return want.name.rpartition("/")[2], shown if os.path.isabs(want.name) else want.name, shown


def _triggers(view: Project) -> dict[str, list[str]]:
    """By real path. A description is the rule's own text, so it is left out."""
    found: dict[str, dict[str, list[str]]] = {}
    for rule in inventory.every(view):
        kinds = found.setdefault(os.path.realpath(rule.path), {})
        for kind, value, _ in rule.triggers:
            kinds.setdefault(kind, []).append("" if kind == DESCRIPTION else value)
    return {
        path: [f"{kind} {' | '.join(filter(None, values))}".strip() for kind, values in kinds.items()]
        for path, kinds in found.items()
    }


def _notes(project: Project) -> Iterator[tuple[Want, int]]:
    vault = open_vault(project)
    for path in notes.paths(vault) if vault else ():
        size = os.path.getsize(path) if os.path.isfile(path) else 0
        yield Want("memory", project.shown(path), ""), size
