"""The managed block's text: where the knowledge lies and when it applies, never what it says."""

import os
import re
from collections.abc import Collection

from kload.declared import definitions
from kload.engine import knowledge
from kload.model import Want
from kload.project import Project
from kload.rules import exclusion, inventory
from kload.setup import block
from kload.store.places import is_inside

_OPENING = (
    "## Project knowledge",
    "",
    "Read each file below when its condition holds, unless its text is already in your context. Paths start"
    " at the project's root. If you cannot read one, name it and stop the work that depends on it.",
    "",
)
_CONDITIONS = {
    "path": "before touching {}",
    "extension": "before touching {} files",
    "keyword": "when the task mentions {}",
    "agent": "as agent {}",
    definitions.SKILL: "with skill {}",
}
_PLACES = {
    ".claude/knowledge/": "the other files here say in their frontmatter when they apply",
    "knowledge.yaml": "before exploring; it maps the codebase",
    ".knowledge/": "search these notes before deciding something anew",
}
_ONLY_PLACE = "- `.claude/knowledge/`: each file here says in its frontmatter when it applies"
_MOST_VALUES = 3


def lines(project: Project, words: int, bridged: Collection[str]) -> list[str]:
    """At most `words` words. Always-on files come first; the folders stand in for files that do not fit.

    `bridged` names the rules of other tools that are about to be switched on.
    """
    places = [f"- `{p}`: {when}" for p, when in _PLACES.items() if os.path.exists(f"{project.root}/{p}")]
    places = places or [_ONLY_PLACE]
    room = words - len(" ".join([*_OPENING, *places]).split())
    chosen, found = [], _conditions(project, bridged)
    for path, conditions in sorted(found.items(), key=lambda item: ("always" not in item[1], item[0])):
        line = f"- `{path}`: " + ("always" if "always" in conditions else "; ".join(conditions))
        if len(line.split()) <= room:
            room -= len(line.split())
            chosen.append(line)
    return [*_OPENING, *chosen, *places]


def is_ours(line: str) -> bool:
    """Whether `lines` could have written it."""
    places = [f"- `{place}`: {when}" for place, when in _PLACES.items()]
    values = "`[^`]*`(?:, `[^`]*`)*(?: and more)?"
    phrase = "(?:" + "|".join(template.format(values) for template in _CONDITIONS.values()) + ")"
    locator = re.fullmatch(f"- `[^`]+`: (?:always|{phrase}(?:; {phrase})*)", line)
    return bool(locator) or line in (*_OPENING, *places, _ONLY_PLACE)


def _conditions(project: Project, bridged: Collection[str]) -> dict[str, list[str]]:
    found: dict[str, dict[str, list[str]]] = {}
    coming = [rule for rule in inventory.every(project, every_source=True) if rule.name in bridged]
    for rule in (*inventory.every(project), *coming):
        for kind, value, _ in () if exclusion.is_excluded(rule, project) else rule.triggers:
            found.setdefault(rule.path, {}).setdefault(kind, []).append(value)
    for kind in (definitions.AGENT, definitions.SKILL):
        for owner in definitions.every(kind, project):
            for name, _ in owner.declared if project.in_project(owner.path) else ():
                path = knowledge.load(Want("declared", name, "", origin=owner.path), project).path
                found.setdefault(path, {}).setdefault(kind, []).append(owner.name)
    return {
        project.shown(path): phrases
        for path, triggers in found.items()
        if _is_shared(path, project)
        and project.shown(path) not in block.instruction_files()
        and (phrases := _phrases(triggers))
    }


def _is_shared(path: str, project: Project) -> bool:
    inside = is_inside(path, project.root) and is_inside(os.path.realpath(path), project.root)
    return inside and os.path.isfile(path) and not project.refusal(path) and _is_plain(project.shown(path))


def _phrases(triggers: dict[str, list[str]]) -> list[str]:
    phrases = ["always"] if "always" in triggers else []
    for kind, template in _CONDITIONS.items():
        if values := [f"`{value}`" for value in dict.fromkeys(triggers.get(kind, ())) if _is_plain(value)]:
            more = " and more" if len(values) > _MOST_VALUES else ""
            phrases.append(template.format(", ".join(values[:_MOST_VALUES]) + more))
    return phrases


def _is_plain(text: str) -> bool:
    """Whether it stays text between backticks."""
    return text.isprintable() and len(text) <= 200 and "`" not in text and "<!--" not in text
