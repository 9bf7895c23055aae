"""What each rule came to. Nothing here holds a prompt or a typed command."""

from __future__ import annotations

import os
from collections import Counter
from dataclasses import dataclass, field

from kload.engine import Decision, read
from kload.model import Check, Document, HookCall, Start
from kload.project import Project
from kload.rules import Rule, inventory, requirements
from kload.rules.triggers import Always, Description
from kload.store.text import tokens

_PAID_FOR = ("sent", "native")


@dataclass
class ReplayedRequirement:
    followed: int = 0
    skipped: int = 0
    last_skipped_in: str = ""  # a session's id


@dataclass
class RuleTally:
    name: str
    path: str  # as it is shown; empty for the index of rules that have only a description
    tokens: int  # of one copy
    kinds: set[str] = field(default_factory=set)  # of its triggers
    requirements: dict[str, ReplayedRequirement] = field(default_factory=dict)
    fired: int = 0
    spent: int = 0  # tokens
    turned_back: int = 0
    no_room: int = 0
    native: int = 0  # firings that the host makes by itself
    named: int = 0  # by a search, without its text
    due: int = 0  # moments at which its requirements were judged
    all_followed: int = 0  # of those
    triggers: Counter[str] = field(default_factory=Counter)
    paths: Counter[str] = field(default_factory=Counter)

    @property
    def never_fired(self) -> bool:
        """A rule whose requirements were always met was silent, but not idle."""
        return not (self.fired or self.due)


class Tally:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._by_identity: dict[str, RuleTally] = {}
        for want in inventory.every_want(project):
            if want.source == "rules" and not want.withheld:
                self._row_of(read.document(want, project))
        for rule in inventory.every(project):
            self._describe(rule)

    @property
    def rules(self) -> list[RuleTally]:
        """The most skipped first, then the most costly."""
        return sorted(
            self._by_identity.values(), key=lambda row: (row.all_followed - row.due, -row.spent, row.name)
        )

    def _describe(self, rule: Rule) -> None:
        row = self._by_identity.get(os.path.realpath(rule.path))
        if row:
            row.kinds.update(trigger.kind for trigger in rule.triggers)
            for alternatives in rule.options.requires:
                row.requirements[requirements.label(alternatives)] = ReplayedRequirement()

    def _row_of(self, document: Document) -> RuleTally:
        if document.identity not in self._by_identity:
            want = document.want
            row = RuleTally(
                want.name, self._project.shown(want.path) if want.path else "", tokens(document.size)
            )
            if not want.path:
                row.kinds.add(Description.kind)
            self._by_identity[document.identity] = row
        return self._by_identity[document.identity]

    def count(self, decision: Decision, call: HookCall | None = None) -> None:
        start = call.event(Start) if call else None
        is_restoring = start is not None and start.cause == "compacted"
        counted: list[RuleTally] = []  # a rule and its reminder are one firing
        left_to_host: set[str] = set()  # it loads one file for all the rules with that text
        for document in decision.news:
            row = self._fired_row(document)
            if row is None:
                continue
            is_copy = document.status == "native" and document.essence in left_to_host
            if document.status == "native":
                left_to_host.add(document.essence)
            if document.status in _PAID_FOR and not is_copy:
                row.spent += tokens(document.size)
            if not any(row is each for each in counted):
                counted.append(row)
                self._count_firing(row, document, is_restoring=is_restoring)
                row.turned_back += bool(decision.reply.deny and document.want.guards)
        self._count_checks(decision.checks, call.session if call else "")

    def _fired_row(self, document: Document) -> RuleTally | None:
        want = document.want
        if want.source != "rules" or want.withheld:
            return None
        if want.lifetime != "once":
            return self._row_of(document)
        if want.origin:  # a reminder
            return self._by_identity.get(os.path.realpath(want.origin))
        for key in want.covers:
            named = self._by_identity.get(key.removeprefix("named:"))
            if named:
                named.named += 1
        return None

    def _count_firing(self, row: RuleTally, document: Document, *, is_restoring: bool) -> None:
        row.fired += 1
        row.no_room += document.status == "held"
        row.native += document.status == "native"
        trigger = document.want.reason
        cause = document.want.causes[0] if document.want.causes else None
        if cause and is_restoring and cause.trigger not in (Always.kind, Description.kind):
            trigger = "again after a compaction"
        elif cause and cause.path:
            trigger = trigger.partition(f": {cause.how} of ")[0]
            if not os.path.isabs(cause.path):  # which it is outside the project
                row.paths[cause.path.replace(os.sep, "/")] += 1
        row.triggers[trigger] += 1

    def _count_checks(self, checks: tuple[Check, ...], session: str) -> None:
        for path in {check.path for check in checks}:
            row = self._by_identity.get(os.path.realpath(path))
            if row is None:
                continue
            own = [check for check in checks if check.path == path]
            row.due += 1
            row.all_followed += all(check.outcome == "followed" for check in own)
            for check in own:
                requirement = row.requirements.setdefault(check.requirement, ReplayedRequirement())
                if check.outcome == "followed":
                    requirement.followed += 1
                else:
                    requirement.skipped += 1
                    requirement.last_skipped_in = session
