"""Which file a listed name means, a skill or else a knowledge file, and whether its conditions hold."""

from __future__ import annotations

import os

from kload.declared import definitions
from kload.declared import source as declared
from kload.formats import frontmatter, is_skill_file
from kload.model import Problem, Want
from kload.project import lookup, once_per_project
from kload.project.folders import expand
from kload.project.lookup import Place
from kload.project.walk import files_below
from kload.store import cache, files
from kload.store.text import did_you_mean

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kload.declared.definitions import Definition
    from kload.project import Project
    from kload.rules import Condition, Rule

_MAX_HINTS = 20  # a near match is slow to find
_MANIFESTS = ("package.json", "pyproject.toml", "Cargo.toml", "go.mod")


def with_path(rule: Rule, project: Project) -> Rule:
    """Its path stays empty where no file has the name, which is reported."""
    known = _places_by_name(project)
    if rule.name not in known:
        known[rule.name] = _skill(rule.name, project) or _knowledge_file(rule, project)
        if not known[rule.name]:
            message = f"no skill or knowledge file is named {rule.name}{_hint(rule.name, project)}"
            project.report(Problem(rule.origin, rule.line, "unknown-skill", message))
    place = known[rule.name]
    return rule.replace(path=place.path, by_project=rule.by_project or place.by_project) if place else rule


@once_per_project
def _places_by_name(project: Project) -> dict[str, Place | None]:
    """Filled as names are looked up, so that one that is listed many times is reported once."""
    return {}


@once_per_project
def _skill_roots(project: Project) -> list[str]:
    """The four folders of preload-skills.json, in its order, and then all others."""
    roots = []
    for folder in project.chain:
        roots += [expand(".opencode/skills", folder), expand(".claude/skills", folder)]
    roots += [expand("{opencode}/skills", project.root), expand("{claude}/skills", project.root)]
    return [root for root in dict.fromkeys(roots + project.roots("skills")) if os.path.isdir(root)]


@once_per_project
def _readable_skill_roots(project: Project) -> list[str]:
    return [root for root in _skill_roots(project) if not project.refusal(root, by_project=False)]


def _skill(name: str, project: Project) -> Place | None:
    if name.lower().endswith(".md") or os.path.isabs(name) or ".." in name:
        return None
    for root in _skill_roots(project):
        path = os.path.join(root, name.replace("/", os.sep), "SKILL.md")
        if os.path.lexists(path):
            return Place(path, by_project=False)
    found = definitions.find("skill", name, project, _readable_skill_roots(project))
    return Place(found.path, by_project=False) if found else None


def _knowledge_file(rule: Rule, project: Project) -> Place | None:
    for name in (rule.name, rule.name + ".md"):
        place = lookup.locate(Want("rules", name, "", by_project=rule.by_project), project)
        if place and not os.path.isdir(place.path):
            return place
    return None


def _hint(name: str, project: Project) -> str:
    if sum(problem.code == "unknown-skill" for problem in project.problems) >= _MAX_HINTS:
        return ""
    known = []
    for root in _readable_skill_roots(project):
        known += [skill.stem for skill in definitions.below("skill", root, project)]
    for root in project.roots("knowledge"):
        known += [os.path.basename(path) for path in files_below(root, project)]
    return did_you_mean(name, known)


# A listed skill has a name of its own, and may declare knowledge


def skill_of(rule: Rule, project: Project) -> Definition | None:
    """None too where no part of it is needed, since the first parse of a skill doubles the hook's time."""
    if not is_skill_file(rule.path) or project.refusal(rule.path, by_project=False):
        return None
    try:
        head = frontmatter.split(files.read_text(rule.path))[0] or ""
    except OSError:
        return None  # its delivery will say why
    if "knowledge" not in head.lower() and not project.config.skill_settings:
        return None
    return definitions.at("skill", rule.path)


def declared_by(skill: Definition, brought_by: Want, project: Project) -> list[Want]:
    """They come and go with the want that brought the skill."""
    wants = declared.of_definition(skill, project, f"declared by preloaded skill {skill.name}")
    lifetime, moment, causes = brought_by.lifetime, brought_by.moment, brought_by.causes
    return [want.replace(lifetime=lifetime, moment=moment, causes=causes) for want in wants]


# The conditions of `conditionalSkills`


def unmet_condition(rule: Rule, project: Project) -> Condition | None:
    for condition in rule.conditions:
        if condition.test == "envVar":
            holds = bool(os.environ.get(condition.subject))
        elif condition.test == "fileExists":
            holds = any(
                _exists(os.path.join(folder, condition.subject), rule, project) for folder in project.chain
            )
        else:
            holds = _package_name(condition.subject) in _dependencies(project)
        if not holds:
            return condition
    return None


def _exists(path: str, rule: Rule, project: Project) -> bool:
    real = os.path.realpath(path)
    may_look = project.in_reach(path, rule.origin) or not rule.by_project or project.trust.allows(real)
    return may_look and os.path.exists(real)


@once_per_project
def _dependencies(project: Project) -> set[str]:
    """Of the manifests from the session's folder up to the project's root."""
    paths = []
    for folder in project.chain:
        paths += [os.path.join(folder, name) for name in _MANIFESTS]
    readable = [path for path in paths if os.path.isfile(path) and not project.refusal(path)]
    found: set[str] = set()
    for stored in cache.parsed(f"manifests {project.cwd}", readable, _read_manifest).values():
        found.update(map(_package_name, stored["names"]))
        project.report(*map(Problem.from_fields, stored["problems"]))
    return found


def _read_manifest(path: str) -> dict[str, list[Any]]:
    from kload.formats import dependencies

    try:
        return {"names": dependencies.of_manifest(path), "problems": []}
    except dependencies.Unusable as fault:
        message = f"{fault}; packageHasDependency finds nothing in it"
        return {"names": [], "problems": [Problem(path, fault.line, "config-syntax", message).as_fields()]}


def _package_name(name: str) -> str:
    return name.strip().lower().replace("_", "-").replace(".", "-")
