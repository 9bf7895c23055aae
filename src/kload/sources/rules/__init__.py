"""What applies to this path, prompt, agent or project. Where there are no rules, nothing else is imported."""

from __future__ import annotations

from kload.library.rules import LISTING_KEYS, preload_file
from kload.model import COMPACTED, RULES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from kload.model import Event, Want
    from kload.settings import Settings
    from kload.sources import Scene
    from kload.sources.rules.verdicts import Verdict

_KEYS = {*LISTING_KEYS, "ruleSources", "groups"}


def wants(event: Event, scene: Scene) -> list[Want]:
    if not _has_rules(scene.settings):
        return []
    from kload.library.rules import options

    if budget := options.of(scene.settings)["maxTokens"]:
        scene.token_caps[RULES] = budget
    from kload.sources.rules import firing

    hits = firing.hits(event, scene)
    if not hits:
        return []
    from kload.sources.rules import choosing

    found = choosing.of_hits(hits, scene)
    return [want for want in found if event.cause != COMPACTED or want.restore or want.native]


def survey(settings: Settings) -> list[Want]:
    from kload.sources.rules import choosing

    return choosing.of_every_rule(settings) if _has_rules(settings) else []


def explain(events: tuple[Event, ...], scene: Scene) -> list[Verdict]:
    """One verdict on every rule, for `kload why`."""
    from kload.sources.rules import verdicts

    return verdicts.verdicts(events, scene)


def tools_enabled(settings: Settings) -> bool:
    """Whether the model is offered `loaded_skills`."""
    from kload.library.rules import options

    return _has_rules(settings) and bool(options.of(settings)["enableTools"])


def shows_toasts(settings: Settings) -> bool:
    from kload.library.rules import options

    return bool(options.of(settings)["showToasts"])


def loaded_skills(settings: Settings, has: Collection[str]) -> str:
    """The answer of the `loaded_skills` tool. `has` holds the real paths of what the context was sent."""
    from kload.sources.rules import loaded

    return loaded.listing(settings, has)


def _has_rules(settings: Settings) -> bool:
    def look() -> bool:
        configured = any(not _KEYS.isdisjoint(layer.values) for layer in settings.layers)
        return bool(configured or settings.candidate_roots("knowledge") or preload_file(settings))

    return settings.once("has rules", look)
