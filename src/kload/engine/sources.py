"""Sources turn events into wants. Each is one module, imported only where its files exist."""

from __future__ import annotations

import os
import sys

from kload import errorlog

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterator
    from typing import Protocol

    from kload.model import Event, Want
    from kload.project import Project

    class Source(Protocol):
        def wants(self, event: Event, scene: Scene) -> list[Want]:
            """What this event calls for. Writes nothing but caches; faults go to `project.problems`.

            A start comes for every context, subagents too, and again on resume and after compaction.
            """

        def survey(self, project: Project) -> list[Want]:
            """Every lasting want that it could ever raise here, having asked for all the trust it needs."""


class Scene:
    """What a source may know of the context that an event is about, and what it tells the plan in return."""

    __slots__ = ("project", "agent", "is_subagent", "has", "session", "token_caps", "prompt_bytes")

    def __init__(
        self,
        project: Project,
        agent: str = "",
        is_subagent: bool = False,
        has: Collection[str] = (),
        session: str = "",
    ) -> None:
        self.project = project
        self.agent = agent
        self.is_subagent = is_subagent
        self.has = has  # real paths, "SOURCE:NAME" of generated texts, and the `covers` of what was sent
        self.session = session
        self.token_caps: dict[str, int] = {}  # a source sets its own budget per context, on every event
        self.prompt_bytes = 0  # on a start or prompt, a source adds the most that a prompt is likely to draw


def _has_map(project: Project) -> bool:
    names = ("knowledge.yaml", "llms.txt")
    return any(os.path.lexists(os.path.join(folder, name)) for folder in project.chain for name in names)


def _has_vault(project: Project) -> bool:
    return os.path.isdir(project.vault_dir)


_REGISTRY: tuple[tuple[str, str, Callable[[Project], bool] | None], ...] = (
    ("declared.source", "declared", None),
    ("rules.source", "rules", None),
    ("codemap.source", "map", _has_map),
    ("vault.continuity", "memory", _has_vault),
    ("vault.source", "memory", _has_vault),
)


def _active(project: Project) -> Iterator[str]:
    for module, source, applies in _REGISTRY:
        if source not in project.muted and (applies is None or applies(project)):
            yield module


def _load(module: str) -> Source:
    __import__(f"kload.{module}")
    return sys.modules[f"kload.{module}"]


def wants(events: tuple[Event, ...], scene: Scene) -> list[Want]:
    found: list[Want] = []
    for module in _active(scene.project):
        try:
            for event in events:
                for want in _load(module).wants(event, scene):
                    want.moment = want.moment or event.kind
                    found.append(want)
        except Exception as error:  # one source's failure must not cost the others
            errorlog.note(f"source {module}", error)
    return found


def survey(project: Project) -> list[Want]:
    return [want for module in _active(project) for want in _load(module).survey(project)]
