"""Side effects. They have a hook entry of their own, since a timeout would discard a delivery beside them."""

from __future__ import annotations

import sys

from kload import errorlog

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.model import HookCall
    from kload.project import Project

# Each module has `run(firing, settings) -> str`, which returns a line for the user or nothing. One that needs
# the project's trust also has `survey(settings)`, which asks for it.
_REGISTRY = (
    ("recovery", ("before compaction", "end")),
    ("receipts", ("before compaction", "stop", "end")),
    ("bridge", ("start",)),
    ("analytics", ("stop", "end")),
    ("drift", ("start",)),
    ("prune", ("start",)),
    ("checkpoint", ("before compaction", "stop", "end")),
)


def run(firing: HookCall, project: Project) -> str:
    said = []
    for name, kinds in _REGISTRY:
        if any(event.kind in kinds for event in firing.events):
            try:
                __import__(f"kload.chores.{name}")
                said.append(sys.modules[f"kload.chores.{name}"].run(firing, project))
            except Exception as error:  # one chore's failure must not cost the others
                errorlog.note(f"chore {name}", error)
    return "\n".join(filter(None, said))


def survey(project: Project) -> None:
    for name, _ in _REGISTRY:
        __import__(f"kload.chores.{name}")
        if ask := getattr(sys.modules[f"kload.chores.{name}"], "survey", None):
            ask(project)
