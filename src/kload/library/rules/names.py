"""Which file a listed name means: a skill, or else a knowledge file."""

from __future__ import annotations

import os

from kload.model import RULES, Problem, Want
from kload.settings.folders import expand

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.library.rules import Rule
    from kload.settings import Settings

_HINTS = 20  # a near match is slow to find


def path(rule: Rule, settings: Settings) -> str:
    """Nothing, and a problem, where no file has the name."""
    known: dict[str, tuple[str, bool]] = settings.memo.setdefault("listed names", {})
    if rule.name not in known:
        skill = _skill(rule.name, settings)
        known[rule.name] = (skill, False) if skill else _knowledge(rule, settings)
        if not known[rule.name][0]:
            message = f"no skill or knowledge file is named {rule.name}{_hint(rule.name, settings)}"
            settings.problems.append(Problem(rule.origin, rule.line, "unknown-skill", message))
    found, by_project = known[rule.name]
    rule.by_project |= by_project
    return found


def _skill_roots(settings: Settings) -> list[str]:
    """The four folders of preload-skills.json, in its order, and then all others."""

    def find() -> list[str]:
        roots = [expand(name, f) for f in settings.chain for name in (".opencode/skills", ".claude/skills")]
        roots += [expand(name, settings.root) for name in ("{opencode}/skills", "{claude}/skills")]
        roots += settings.roots("skills")
        return [root for root in dict.fromkeys(roots) if os.path.isdir(root)]

    return settings.once("listed roots", find)


def _readable_roots(settings: Settings) -> list[str]:
    def find() -> list[str]:
        return [root for root in _skill_roots(settings) if not settings.refusal(root, by_project=False)]

    return settings.once("readable listed roots", find)


def _skill(name: str, settings: Settings) -> str:
    if name.lower().endswith(".md") or os.path.isabs(name) or ".." in name:
        return ""
    for root in _skill_roots(settings):
        if os.path.lexists(file := os.path.join(root, name.replace("/", os.sep), "SKILL.md")):
            return file
    from kload.library import definitions

    found = definitions.find(definitions.SKILL, name, settings, _readable_roots(settings))
    return found.path if found else ""


def _knowledge(rule: Rule, settings: Settings) -> tuple[str, bool]:
    from kload.library import lookup

    for name in (rule.name, rule.name + ".md"):
        found = lookup.locate(Want(RULES, name, "", by_project=rule.by_project), settings)
        if found[0] and not os.path.isdir(found[0]):
            return found
    return "", False


def _hint(name: str, settings: Settings) -> str:
    if sum(problem.code == "unknown-skill" for problem in settings.problems) >= _HINTS:
        return ""
    from kload.library import definitions
    from kload.library.walk import files_below
    from kload.store.text import did_you_mean

    roots = _readable_roots(settings)
    known = [skill.stem for root in roots for skill in definitions.below(definitions.SKILL, root, settings)]
    known += [
        os.path.basename(p) for root in settings.roots("knowledge") for p in files_below(root, settings)
    ]
    return did_you_mean(name, known)
