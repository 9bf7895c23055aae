"""Each rule and note, with what it has cost, how often it fired, and the command that mutes it."""

from __future__ import annotations

import os
import shlex
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from kload import model
from kload.engine import read, sources
from kload.explain.history import Arrival, ContextHistory
from kload.model import Want
from kload.project import Project
from kload.project.names import EVERYTHING, spellings
from kload.report.redaction import Redact
from kload.rules import RuleOptions, inventory, requirements
from kload.vault import note_paths, open_vault

_PAID_FOR = ("sent", "received", "cut", "native")


@dataclass
class Ranked:
    """A row of the table. `rankings.js` reads these fields."""

    kind: Literal["rule", "note"]
    name: str
    triggers: str
    bytes: int
    command: str
    muted: bool
    native: bool  # a host in use loads it by itself, which no mute of ours stops
    fired: int = 0
    spent: int = 0  # bytes
    last: int = 0


class Ranking:
    """`views` has the project as each host sees it."""

    def __init__(self, views: Sequence[Project], in_use: Collection[str], redact: Redact) -> None:
        self._redact = redact
        self._realpath = lru_cache(maxsize=65_536)(os.path.realpath)
        self._by_identity = _rules_and_notes(views, in_use, redact)
        self._rules_by_name = {row.name: row for row in self._by_identity.values() if row.kind == "rule"}

    def count(self, context: ContextHistory) -> None:
        """A rule's text, its reminder and the retry that follows them are one firing."""
        texts = {(each.time, each.path) for each in context.documents}
        for arrival, size in zip(context.documents, context.sizes, strict=True):
            row = self._row_of(arrival)
            # What the host failed to load has another row, if kload then sent it.
            if not row or arrival.status == "excluded" or arrival.is_cut_by_host:
                continue
            if not arrival.reminds_of or (arrival.time, arrival.reminds_of) not in texts:
                row.fired += 1
            row.last = max(row.last, int(arrival.time))
            if arrival.status in _PAID_FOR:
                row.spent += size
            if arrival.status == "native":
                row.native = True
        reminded = {(each.time, each.rule) for each in context.requirements if each.reminded}
        for time, name, path in {(each.time, each.rule, each.path) for each in context.requirements}:
            row = self._rule(name, path)
            if row:
                row.fired += (time, name) not in reminded
                row.last = max(row.last, int(time))

    def by_cost(self) -> list[Ranked]:
        """By what each has cost so far, then by its size."""
        return sorted(self._by_identity.values(), key=lambda row: (-row.spent, -row.bytes, row.name))

    def _row_of(self, arrival: Arrival) -> Ranked | None:
        if arrival.source == "rules":
            return self._rule(arrival.subject, arrival.reminds_of or arrival.path)
        identity = self._realpath(arrival.path) if arrival.path else f"{arrival.source}:{arrival.name}"
        return self._by_identity.get(identity)

    def _rule(self, name: str, path: str) -> Ranked | None:
        """One that fired in a worktree of the project has another path there."""
        identity = self._realpath(path) if path else f"rules:{name}"
        return self._by_identity.get(identity) or self._rules_by_name.get(self._redact(name))


@dataclass(frozen=True)
class _RuleOrNote:
    kind: Literal["rule", "note"]
    want: Want
    size: int
    triggers: str = ""


def _rules_and_notes(views: Sequence[Project], in_use: Collection[str], redact: Redact) -> dict[str, Ranked]:
    """Under the identity that each has in the ledger."""
    project = views[0]
    found: dict[str, _RuleOrNote] = {}
    names: dict[str, list[str]] = {}  # of all that can be muted, since a command must not catch others too
    native = set()
    for profile in [view.profile for view in views]:
        view = project.afresh(profile, mutes=False)
        triggers = _triggers(view)
        for want in sources.survey(view):
            document = read.document(want, view)
            identity = document.identity
            if want.source == "rules":
                when = ", ".join(triggers.get(identity, [want.reason]))
                # Under some host it may be left out, or sent in part.
                if identity not in found or found[identity].size < document.size:
                    found[identity] = _RuleOrNote("rule", want, document.size, when)
            else:
                names[identity] = [want.name]
            if want.owner:
                names[want.owner.label] = [want.owner.name]
            if want.native and profile.name in in_use:
                native.add(identity)
    found |= _notes(project)

    for identity, each in found.items():
        names[identity] = _names(each.want, project)
    matches = _count_matches(names.values())
    rows = {}
    for identity, each in found.items():
        rows[identity] = Ranked(
            kind=each.kind,
            name=redact(each.want.name),
            triggers=redact(each.triggers),
            bytes=each.size,
            command=_mute_command(names[identity], matches),
            muted=bool(project.mute_on(each.want)),
            native=identity in native,
        )
    return rows


def _triggers(view: Project) -> dict[str, list[str]]:
    """Each rule's triggers in words, such as `paths db/** | *.sql`, by its real path."""
    values_by_path: dict[str, dict[str, list[str]]] = {}
    for rule in inventory.every(view):
        values_by_kind = values_by_path.setdefault(os.path.realpath(rule.path), {})
        for trigger in rule.triggers:
            values = values_by_kind.setdefault(trigger.kind, [])
            if trigger.sample:
                values.append(trigger.shown(rule, view))
        values_by_kind |= _options(rule.options)
    described = {}
    for path, values_by_kind in values_by_path.items():
        described[path] = [f"{kind} {' | '.join(values)}".strip() for kind, values in values_by_kind.items()]
    return described


def _options(options: RuleOptions) -> dict[str, list[str]]:
    listed: dict[str, list[str]] = {
        "touches": list(options.touches),
        "contains": list(options.contains),
        "changed": list(options.changed),
        "requires": [requirements.label(alternatives) for alternatives in options.requires],
    }
    given = {key: values for key, values in listed.items() if values}
    if options.guard:
        given["guard"] = []
    return given


def _notes(project: Project) -> dict[str, _RuleOrNote]:
    vault = open_vault(project)
    if not vault:
        return {}
    found = {}
    for path in note_paths(vault):
        want = Want("memory", project.shown(path), "")
        size = os.path.getsize(path) if os.path.isfile(path) else 0
        found[f"{want.source}:{want.name}"] = _RuleOrNote("note", want, size)
    return found


# The shell command that mutes one rule or note, and as little else as can be


def _names(want: Want, project: Project) -> list[str]:
    """What `kload off` could call it, shortest first."""
    file_name = want.name.rpartition("/")[2]
    shown = project.shown(want.path) if want.path else want.name
    if os.path.isabs(want.name):
        return [file_name, shown]
    return [file_name, want.name, shown]


def _count_matches(names_of_each: Iterable[list[str]]) -> Counter[str]:
    """How many things each word would mute."""
    matches = Counter([*model.SOURCES, EVERYTHING])
    for names in names_of_each:
        words: set[str] = set()
        for name in names:
            words.update(spellings(name))
        matches.update(words)
    return matches


def _mute_command(names: list[str], matches: Counter[str]) -> str:
    word = min(names, key=lambda name: matches[name.lower()])
    if word.startswith("-"):
        return f"kload off -- {_quoted(word)}"
    return f"kload off {_quoted(word)}"


def _quoted(word: str) -> str:
    if word.isprintable():
        return shlex.quote(word)
    # A control character must not be pasted raw into a terminal. Bash and zsh read this form.
    escaped = ""
    for byte in os.fsencode(word):
        if 32 <= byte < 127 and byte not in b"'\\":
            escaped += chr(byte)
        else:
            escaped += f"\\x{byte:02x}"
    return f"$'{escaped}'"
