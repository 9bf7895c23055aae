"""`wanted − has`: which wants need reading at this event, and which results are news."""

from __future__ import annotations

from kload import model
from kload.project.mutes import spellings
from kload.store import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kload.engine.budget import Budget
    from kload.engine.context import ContextState
    from kload.model import Document, Want
    from kload.project import Project

_HEADING_ALLOWANCE = 500


def is_muted(want: Want, project: Project) -> bool:
    return bool(project.muted and mute_on(want, project))


def mute_on(want: Want, project: Project) -> str:
    """The name by which the user has muted it, or nothing."""
    names = {want.source, want.owner.partition(" ")[2].lower(), *spellings(want.name)}
    if want.path:
        names |= {project.shown(want.path).lower(), *spellings(want.path)} - {"skill", "skill.md"}
    return next((name for name in project.muted if name in names), "")


def wants(state: ContextState, budget: Budget, capacity: int, *, retry_failures: bool) -> list[Want]:
    """Those that are new, lost or edited, or were held and may fit now."""
    return [
        model.Want(*fields)
        for key, fields in state.wanted.items()
        if key not in state.settled
        or _needs_another_try(state.settled[key], state, budget, capacity, retry_failures)
    ]


def _needs_another_try(
    last: dict[str, Any], state: ContextState, budget: Budget, capacity: int, retry_failures: bool
) -> bool:
    if last["status"] in model.FAILURES and not last["characters"]:
        return retry_failures
    if last["path"] and not (last["stamp"] and last["stamp"] == files.stamp(last["path"])):
        return True
    if last["status"] == "held":
        fits = last["characters"] + _HEADING_ALLOWANCE <= capacity
        return fits and not budget.objection(last["source"], last["bytes"])
    return last["identity"] not in state.has


def is_news(document: Document, state: ContextState) -> bool:
    """Whether the context has yet to be told of this outcome."""
    last = state.settled.get(document.want.key)
    if last is None:
        return True
    if document.status in model.FAILURES:
        return bool(last["status"] != document.status)
    return document.status != "already"


def reopen_if_edited(document: Document, state: ContextState) -> None:
    """A file that is held back is named again each time that it changes."""
    last = state.settled.get(document.want.key)
    if last and last["status"] == "held" and last.get("sha256", document.sha256) != document.sha256:
        del state.settled[document.want.key]


def settle(document: Document, state: ContextState) -> None:
    key = document.want.key
    if document.want.fleeting:
        state.forget([key])
    elif key in state.wanted:
        state.settled[key] = {
            "status": document.status,
            "identity": document.identity,
            "source": document.want.source,
            "path": document.path,
            "stamp": document.stamp,
            "sha256": document.sha256,
            "bytes": document.size,
            "characters": len(document.text),
        }
