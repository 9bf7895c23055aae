"""Which file a listed name means: a skill, or else a knowledge file."""

from __future__ import annotations

import os

from kload.model import Problem, Want
from kload.project.folders import expand

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.project import Project
    from kload.rules import Rule

_HINTS = 20  # a near match is slow to find


def path(rule: Rule, project: Project) -> str:
    """Nothing, and a problem, where no file has the name."""
    known: dict[str, tuple[str, bool]] = project.memo.setdefault("listed names", {})
    if rule.name not in known:
        skill = _skill(rule.name, project)
        known[rule.name] = (skill, False) if skill else _knowledge(rule, project)
        if not known[rule.name][0]:
            message = f"no skill or knowledge file is named {rule.name}{_hint(rule.name, project)}"
            project.problems.append(Problem(rule.origin, rule.line, "unknown-skill", message))
    found, by_project = known[rule.name]
    rule.by_project |= by_project
    return found


def _skill_roots(project: Project) -> list[str]:
    """The four folders of preload-skills.json, in its order, and then all others."""

    def find() -> list[str]:
        roots = [expand(name, f) for f in project.chain for name in (".opencode/skills", ".claude/skills")]
        roots += [expand(name, project.root) for name in ("{opencode}/skills", "{claude}/skills")]
        roots += project.roots("skills")
        return [root for root in dict.fromkeys(roots) if os.path.isdir(root)]

    return project.once("listed roots", find)


def _readable_roots(project: Project) -> list[str]:
    def find() -> list[str]:
        return [root for root in _skill_roots(project) if not project.refusal(root, by_project=False)]

    return project.once("readable listed roots", find)


def _skill(name: str, project: Project) -> str:
    if name.lower().endswith(".md") or os.path.isabs(name) or ".." in name:
        return ""
    for root in _skill_roots(project):
        if os.path.lexists(file := os.path.join(root, name.replace("/", os.sep), "SKILL.md")):
            return file
    from kload.declared import definitions

    found = definitions.find(definitions.SKILL, name, project, _readable_roots(project))
    return found.path if found else ""


def _knowledge(rule: Rule, project: Project) -> tuple[str, bool]:
    from kload.project import lookup

    for name in (rule.name, rule.name + ".md"):
        found = lookup.locate(Want("rules", name, "", by_project=rule.by_project), project)
        if found[0] and not os.path.isdir(found[0]):
            return found
    return "", False


def _hint(name: str, project: Project) -> str:
    if sum(problem.code == "unknown-skill" for problem in project.problems) >= _HINTS:
        return ""
    from kload.declared import definitions
    from kload.project.walk import files_below
    from kload.store.text import did_you_mean

    roots = _readable_roots(project)
    known = [skill.stem for root in roots for skill in definitions.below(definitions.SKILL, root, project)]
    known += [os.path.basename(p) for root in project.roots("knowledge") for p in files_below(root, project)]
    return did_you_mean(name, known)
