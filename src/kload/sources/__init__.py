"""Sources turn events into wants. Each is one module, imported only where its files exist."""

from __future__ import annotations

import os
import sys

from kload import errorlog
from kload.model import DECLARED, MAP, MEMORY, RULES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterator
    from typing import Protocol

    from kload.model import Event, Want
    from kload.settings import Settings

    class Source(Protocol):
        def wants(self, event: Event, scene: Scene) -> list[Want]:
            """What this event calls for. Writes nothing but caches; faults go to `settings.problems`.

            A start comes for every context, subagents too, and again on resume and after compaction.
            """

        def survey(self, settings: Settings) -> list[Want]:
            """Every lasting want that it could ever raise here, having asked for all the trust it needs."""


class Scene:
    """What a source may know of the context that an event is about, and what it tells the plan in return."""

    __slots__ = ("settings", "agent", "is_subagent", "has", "session", "token_caps", "prompt_bytes")

    def __init__(
        self,
        settings: Settings,
        agent: str = "",
        is_subagent: bool = False,
        has: Collection[str] = (),
        session: str = "",
    ) -> None:
        self.settings = settings
        self.agent = agent
        self.is_subagent = is_subagent
        self.has = has  # real paths, "SOURCE:NAME" of generated texts, and the `covers` of what was sent
        self.session = session
        self.token_caps: dict[str, int] = {}  # a source sets its own budget per context, on every event
        self.prompt_bytes = 0  # on a start or prompt, a source adds the most that a prompt is likely to draw


def _has_map(settings: Settings) -> bool:
    names = ("knowledge.yaml", "llms.txt")
    return any(os.path.lexists(os.path.join(folder, name)) for folder in settings.chain for name in names)


def _has_vault(settings: Settings) -> bool:
    return os.path.isdir(settings.vault_dir)


_REGISTRY: tuple[tuple[str, str, Callable[[Settings], bool] | None], ...] = (
    ("declared", DECLARED, None),
    ("rules", RULES, None),
    ("map", MAP, _has_map),
    ("continuity", MEMORY, _has_vault),
    ("memory", MEMORY, _has_vault),
)


def _active(settings: Settings) -> Iterator[str]:
    for module, source, applies in _REGISTRY:
        if source not in settings.muted and (applies is None or applies(settings)):
            yield module


def _load(module: str) -> Source:
    __import__(f"kload.sources.{module}")
    return sys.modules[f"kload.sources.{module}"]


def wants(events: tuple[Event, ...], scene: Scene) -> list[Want]:
    found: list[Want] = []
    for module in _active(scene.settings):
        try:
            for event in events:
                for want in _load(module).wants(event, scene):
                    want.moment = want.moment or event.kind
                    found.append(want)
        except Exception as error:  # one source's failure must not cost the others
            errorlog.note(f"source {module}", error)
    return found


def survey(settings: Settings) -> list[Want]:
    return [want for module in _active(settings) for want in _load(module).survey(settings)]
