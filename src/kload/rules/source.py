"""What applies to this path, prompt, agent or project. Where there are no rules, nothing else is imported."""

from __future__ import annotations

from kload.rules import LISTING_KEYS, preload_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from kload.engine.sources import Scene
    from kload.model import Event, Want
    from kload.project import Project
    from kload.rules.verdicts import Verdict

_KEYS = {*LISTING_KEYS, "ruleSources", "groups"}


def wants(event: Event, scene: Scene) -> list[Want]:
    if not _has_rules(scene.project):
        return []
    from kload.rules import options

    if budget := options.of(scene.project)["maxTokens"]:
        scene.token_caps["rules"] = budget
    from kload.rules import firing

    hits = firing.hits(event, scene)
    if not hits:
        return []
    from kload.rules import choosing

    found = choosing.of_hits(hits, scene)
    return [want for want in found if event.cause != "compacted" or want.restore or want.native]


def survey(project: Project) -> list[Want]:
    from kload.rules import choosing

    return choosing.of_every_rule(project) if _has_rules(project) else []


def explain(events: tuple[Event, ...], scene: Scene) -> list[Verdict]:
    """One verdict on every rule, for `kload why`."""
    from kload.rules import verdicts

    return verdicts.verdicts(events, scene)


def tools_enabled(project: Project) -> bool:
    """Whether the model is offered `loaded_skills`."""
    from kload.rules import options

    return _has_rules(project) and bool(options.of(project)["enableTools"])


def shows_toasts(project: Project) -> bool:
    from kload.rules import options

    return bool(options.of(project)["showToasts"])


def loaded_skills(project: Project, has: Collection[str]) -> str:
    """The answer of the `loaded_skills` tool. `has` holds the real paths of what the context was sent."""
    from kload.rules import loaded

    return loaded.listing(project, has)


def _has_rules(project: Project) -> bool:
    def look() -> bool:
        configured = any(not _KEYS.isdisjoint(layer.values) for layer in project.layers)
        return bool(configured or project.candidate_roots("knowledge") or preload_file(project))

    return project.once("has rules", look)
