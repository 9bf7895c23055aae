"""Which rules an event fires."""

from __future__ import annotations

import os

from kload.model import Touch
from kload.rules import ALWAYS, DESCRIPTION, LISTED, matching, options, shelves
from kload.store import cache
from kload.store.places import is_inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.engine.sources import Scene
    from kload.model import Event
    from kload.project import Project
    from kload.rules import Rule, Trigger

    Hit = tuple[Rule, Trigger, Touch | None]

_KEYWORD_RULES_PER_PROMPT = 3
_LABEL_BYTES = 300


def hits(event: Event, scene: Scene) -> list[Hit]:
    found: list[Hit] = []
    if event.kind == "start":
        found += _at_start(scene)
    if event.kind in ("start", "prompt"):
        found += _for_agent(scene)  # on some hosts the agent can change with any prompt
        scene.prompt_bytes += _likely_prompt_bytes(event, scene.project)
    if event.kind in ("prompt", "spawn") and event.text:
        found += _for_prompt(event.text, scene.project)
    if event.touches:
        found += _for_touches(event.touches, scene.project)
    return found


def _shelves(project: Project) -> list[shelves.Shelf]:
    chosen = options.of(project)
    return project.once("rule shelves", lambda: shelves.every(chosen.bridged_kinds, chosen, project))


def _at_start(scene: Scene) -> list[Hit]:
    project = scene.project
    rules = [rule for shelf in _shelves(project) for rule in shelf.filed_under([shelves.AT_START])]
    if kinds := options.of(project).bridged_kinds:
        from kload.rules import nested

        rules += nested.at_start(kinds, project)
    if listed := [rule for shelf in _shelves(project) if shelf.is_list for rule in shelf.rules()]:
        from kload.rules import conditions, names

        # Looked up now, so that a wrong name is reported before the day its trigger fires.
        unmet = [rule for rule in listed if conditions.unmet(rule, project) or not names.path(rule, project)]
        skipped = {rule.order for rule in unmet}
        rules = [rule for rule in rules if rule.kind != LISTED or rule.order not in skipped]
    return [
        (rule, each, None) for rule in rules for each in rule.triggers if each[0] in (ALWAYS, DESCRIPTION)
    ]


def _for_agent(scene: Scene) -> list[Hit]:
    key = shelves.AGENT_KEY + scene.agent.lower()
    rules = [rule for shelf in _shelves(scene.project) for rule in shelf.filed_under([key])]
    return [(rule, trigger, None) for rule in rules if (trigger := matching.for_agent(rule, scene.agent))]


def _for_prompt(prompt: str, project: Project) -> list[Hit]:
    words = matching.searchable(prompt, options.of(project)["triggerIgnoreTags"])
    found: list[Hit] = []
    for shelf in _shelves(project):
        present = [keyword for keyword in shelf.keywords if keyword in words]
        for rule in shelf.rules(number for keyword in present for number in shelf.keywords[keyword]):
            if trigger := matching.for_prompt(rule, words):
                found.append((rule, trigger, None))
    return found


def _for_touches(touches: tuple[Touch, ...], project: Project) -> list[Hit]:
    kinds = options.of(project).bridged_kinds
    by_folder: dict[str, list[Rule]] = {}
    found: dict[tuple[Rule, str, str], Hit] = {}  # one hit for each way of touching is enough
    for touch in (respelled(touch, project) for touch in touches):
        names = matching.names_from(project.root, touch.path)
        keys = shelves.keys_of(names or [os.path.basename(touch.path)])
        rules = [rule for shelf in _shelves(project) for rule in shelf.filed_under(keys)]
        if kinds:
            from kload.rules import nested

            for folder in nested.folders_along(names, project):
                if folder not in by_folder:
                    by_folder[folder] = nested.in_folder(folder, kinds, project)
                rules += by_folder[folder]
        for rule in rules:
            way = (rule, touch.how, touch.tool)
            if way not in found and (trigger := matching.for_path(rule, touch.path) or _description(rule)):
                found[way] = (rule, trigger, touch)
    return list(found.values())


def _description(rule: Rule) -> Trigger | None:
    """A subfolder's rule with only a description is indexed once anything in that folder is touched."""
    return next((trigger for trigger in rule.triggers if trigger[0] == DESCRIPTION), None)


def respelled(touch: Touch, project: Project) -> Touch:
    """By the project's real path. A host may know it by a link, as /tmp is one on macOS."""
    if is_inside(touch.path, project.root):
        return touch
    return Touch(os.path.realpath(touch.path), touch.how, touch.tool)


def _likely_prompt_bytes(event: Event, project: Project) -> int:
    sizes = []
    for shelf in _shelves(project):
        sizes += shelf.largest_keyword_rules
        if shelf.keywords and shelf.is_list:
            sizes += _listed_sizes(shelf, event, project)
    return sum(size + _LABEL_BYTES for size in sorted(sizes)[-_KEYWORD_RULES_PER_PROMPT:])


def _listed_sizes(shelf: shelves.Shelf, event: Event, project: Project) -> list[int]:
    """As of the context's start: this is a forecast, and too dear to make anew for each prompt."""
    name = f"keyword rule sizes {project.cwd}"
    sizes: list[int] = cache.load(name) or []
    if event.kind == "start":
        from kload.rules import names

        rules = shelf.rules(number for numbers in shelf.keywords.values() for number in numbers)
        paths = filter(os.path.isfile, {names.path(rule, project) for rule in rules})
        if (current := sorted(map(os.path.getsize, paths))[-_KEYWORD_RULES_PER_PROMPT:]) != sizes:
            cache.save(name, sizes := current)
    return sizes
