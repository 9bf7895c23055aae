"""Holding what we assumed the host would load against its own record, as soon as it has one."""

from __future__ import annotations

import os

from kload.engine import Decision, ledger
from kload.rules import native
from kload.store import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.engine.context import Context
    from kload.model import HookCall
    from kload.project import Project


def checked(call: HookCall, context: Context, project: Project) -> Decision:
    """What the record lacks becomes ours to send. The entries correct what the ledger says of it."""
    situation, host = context.situation(call), project.profile
    entries = []
    for want in context.assumed:
        touched = want.assumed_for
        if not os.path.isfile(want.path) or not native.has_record(touched, situation, project):
            continue
        asker = (want.origin or want.path) if want.by_project else ""
        loading = native.recorded(want.path, asker, touched, situation, project)
        detail = loading.detail(host.title) if loading else f"{host.title} did not load it"
        last = context.attempts.get(want.key)
        if loading and not loading.lines:
            context, status = context.having_confirmed(want, detail), "native"
        elif last and last.stamp != files.stamp(last.path):
            continue  # edited since, so the record has an earlier text
        else:
            context, status = context.having_refuted(want, loading.lines if loading else ()), "cut"
        if last and last.entry:
            verdicts: list[list[str] | None] = [None] * last.position
            receipt = ledger.entry(host.name, call, "receipt")
            entries.append(receipt.replace(of=last.entry, verdicts=[*verdicts, [status, detail]]))
    return Decision(context, entries=tuple(entries))
