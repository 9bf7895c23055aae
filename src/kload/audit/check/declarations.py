"""Names that lead to no file or only to one of the user's, and knowledge that nothing asks for."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from kload import model
from kload.audit.check.pages import COMMAND, Page
from kload.audit.check.project import Project, unmuted
from kload.library import definitions, knowledge, rules
from kload.library.definitions import AGENT, SKILL, Definition
from kload.library.frontmatter import strings
from kload.model import Document, Problem
from kload.settings import Settings
from kload.sources import declared
from kload.store.places import is_inside, tilde
from kload.store.text import near_match

_CODES = {model.REFUSED: "refused", model.HELD: "over-capacity"}


def problems(project: Project) -> Iterator[Problem]:
    asked = list(project.every_document())
    for page in project.of_kind(AGENT, SKILL, COMMAND):
        if "knowledgefiles" in page.head.fields or "config" in page.head.fields:
            definition = definitions.at(SKILL if page.kind == COMMAND else page.kind, page.path)
            asked += _off_the_path(page, definition, project)
            if definition.stale and project.settings["warnStale"]:
                yield Problem(
                    page.path, page.line_of("knowledgefiles"), "stale-block", "; ".join(definition.stale)
                )
        else:
            yield from _misspelt(page)
        if page.kind == AGENT and page.home == project.root:
            yield from _preloads(page, project)
    judged = {(p.file, p.line, p.code, d.want.name): p for _, d in asked[::-1] if (p := _judge(d, project))}
    yield from judged.values()
    yield from _unused(project, {document.real for _, document in asked})


def _misspelt(page: Page) -> Iterator[Problem]:
    for key, spelled in page.head.spellings.items():
        if "fi" in key and near_match(key, ["knowledgefiles"]):
            message = f"{spelled} declares nothing; did you mean knowledge_files?"
            yield Problem(page.path, page.line_of(key), "rule-key", message)


def _off_the_path(page: Page, definition: Definition, project: Project) -> list[tuple[Settings, Document]]:
    """For a definition that a session at the root would not find: a package's, a plugin's or a command."""
    if page.home == project.root and page.kind != COMMAND:
        known = (d.want.origin for _, d in project.every_document())
        if any(os.path.realpath(origin) == page.path for origin in set(known)):
            return []
    settings = project.settings if page.home in ("", project.root) else unmuted(page.home, "claude")
    plugin = (
        ""
        if page.home
        else project.plugin_of(page) or os.path.dirname(os.path.dirname(page.bundle or page.path))
    )
    wants = declared.of_definition(
        definition, settings, plugin_root=plugin if is_inside(plugin, project.root) else ""
    )
    project.settings.problems += definition.problems
    return [(settings, knowledge.load(want, settings)) for want in wants]


def _judge(document: Document, project: Project) -> Problem | None:
    want = document.want
    if want.text or want.source == model.MEMORY or want.origin == document.path:
        return None
    if document.status != model.OK:
        detail = document.detail.replace(tilde(project.root) + os.sep, "")
        return Problem(
            want.origin, want.line, _CODES.get(document.status, "unresolved"), f"{want.name}: {detail}"
        )
    if not project.holds(document.path) and project.settings.is_users(document.path):
        return Problem(
            want.origin, want.line, "home-only", f"{want.name} is found only at {tilde(document.path)}"
        )
    return None


def _preloads(agent: Page, project: Project) -> Iterator[Problem]:
    """A skill that is nowhere may still come with a plugin or the host, so that is no finding."""
    for name in strings(agent.head.fields.get("skills")):
        if (skill := definitions.find(SKILL, name, project.settings)) and not project.holds(skill.path):
            message = f"the skill {name} is found only at {tilde(skill.path)}"
            yield Problem(agent.path, agent.line_of("skills"), "home-only", message)


def _unused(project: Project, used: set[str]) -> Iterator[Problem]:
    used |= {os.path.realpath(rule.path) for rule in project.rules if rule.path}
    for page in project.of_kind(rules.KNOWLEDGE):
        name = os.path.basename(page.path)
        if page.path in used or name.lower() == "readme.md":
            continue
        mention = re.compile(rf"(?<![\w-]){re.escape(name)}")  # rest-api.md is no mention of api.md
        others = (other.text for other in project.pages if other is not page and name in other.text)
        if not any(map(mention.search, others)):
            yield Problem(
                page.path, 1, "unused-knowledge", "nothing declares or mentions it, and it has no trigger"
            )
