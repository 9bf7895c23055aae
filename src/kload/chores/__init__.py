"""Side effects. They have a hook entry of their own, since a timeout would discard a delivery beside them."""

from __future__ import annotations

import sys

from kload import errorlog
from kload.model import BeforeCompaction, End, Reply, Start, Stop

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

    from kload.model import Event, HookCall
    from kload.project import Project

# Each module has `run(call, project) -> str`, which returns a line for the user, or nothing if all was
# routine. One that needs the project's trust also has `survey(project)`, which asks for it.
_EVENTS: dict[str, tuple[type[Event], ...]] = {
    "recovery": (BeforeCompaction, End),
    "receipts": (BeforeCompaction, Stop, End),
    "bridge": (Start,),
    "trust_notice": (Start,),
    "analytics": (Stop, End),
    "drift": (Start,),
    "prune": (Start, End),
    "checkpoint": (BeforeCompaction, Stop, End),
}


def _load(name: str) -> ModuleType:
    __import__(f"kload.chores.{name}")
    return sys.modules[f"kload.chores.{name}"]


def run(call: HookCall, project: Project) -> Reply:
    said = []
    for name, kinds in _EVENTS.items():
        if any(isinstance(event, kinds) for event in call.events):
            try:
                said.append(_load(name).run(call, project))
            except Exception as error:  # one chore's failure must not cost the others
                errorlog.note(f"chore {name}", error)
    return Reply(report="\n".join(filter(None, said)))


def survey(project: Project) -> None:
    for name in _EVENTS:
        chore = _load(name)
        if hasattr(chore, "survey"):
            chore.survey(project)
