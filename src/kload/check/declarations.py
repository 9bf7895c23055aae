"""Names that lead to no file or only to one of the user's, and knowledge that nothing asks for."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from kload import rules
from kload.check.pages import COMMAND, Page
from kload.check.repository import Repository, unmuted
from kload.declared import definitions
from kload.declared import source as declared
from kload.declared.definitions import AGENT, SKILL, Definition
from kload.engine import knowledge
from kload.formats.frontmatter import strings
from kload.model import Document, Problem
from kload.project import Project
from kload.store.places import is_inside, tilde
from kload.store.text import near_match

_CODES = {"refused": "refused", "held": "over-capacity"}


def problems(repository: Repository) -> Iterator[Problem]:
    asked = list(repository.every_document())
    for page in repository.of_kind(AGENT, SKILL, COMMAND):
        if "knowledgefiles" in page.head.fields or "config" in page.head.fields:
            definition = definitions.at(SKILL if page.kind == COMMAND else page.kind, page.path)
            asked += _off_the_path(page, definition, repository)
            if definition.stale and repository.project["warnStale"]:
                yield Problem(
                    page.path, page.line_of("knowledgefiles"), "stale-block", "; ".join(definition.stale)
                )
        else:
            yield from _misspelt(page)
        if page.kind == AGENT and page.home == repository.root:
            yield from _preloads(page, repository)
    judged = {
        (p.file, p.line, p.code, d.want.name): p for _, d in asked[::-1] if (p := _judge(d, repository))
    }
    yield from judged.values()
    yield from _unused(repository, {document.real for _, document in asked})


def _misspelt(page: Page) -> Iterator[Problem]:
    for key, spelled in page.head.spellings.items():
        if "fi" in key and near_match(key, ["knowledgefiles"]):
            message = f"{spelled} declares nothing; did you mean knowledge_files?"
            yield Problem(page.path, page.line_of(key), "rule-key", message)


def _off_the_path(
    page: Page, definition: Definition, repository: Repository
) -> list[tuple[Project, Document]]:
    """For a definition that a session at the root would not find: a package's, a plugin's or a command."""
    if page.home == repository.root and page.kind != COMMAND:
        known = (d.want.origin for _, d in repository.every_document())
        if any(os.path.realpath(origin) == page.path for origin in set(known)):
            return []
    project = repository.project if page.home in ("", repository.root) else unmuted(page.home, "claude")
    plugin = (
        ""
        if page.home
        else repository.plugin_of(page) or os.path.dirname(os.path.dirname(page.bundle or page.path))
    )
    wants = declared.of_definition(
        definition, project, plugin_root=plugin if is_inside(plugin, repository.root) else ""
    )
    repository.project.problems += definition.problems
    return [(project, knowledge.load(want, project)) for want in wants]


def _judge(document: Document, repository: Repository) -> Problem | None:
    want = document.want
    if want.text or want.source == "memory" or want.origin == document.path:
        return None
    if document.status != "ok":
        detail = document.detail.replace(tilde(repository.root) + os.sep, "")
        return Problem(
            want.origin, want.line, _CODES.get(document.status, "unresolved"), f"{want.name}: {detail}"
        )
    if not repository.holds(document.path) and repository.project.is_users(document.path):
        return Problem(
            want.origin, want.line, "home-only", f"{want.name} is found only at {tilde(document.path)}"
        )
    return None


def _preloads(agent: Page, repository: Repository) -> Iterator[Problem]:
    """A skill that is nowhere may still come with a plugin or the host, so that is no finding."""
    for name in strings(agent.head.fields.get("skills")):
        if (skill := definitions.find(SKILL, name, repository.project)) and not repository.holds(skill.path):
            message = f"the skill {name} is found only at {tilde(skill.path)}"
            yield Problem(agent.path, agent.line_of("skills"), "home-only", message)


def _unused(repository: Repository, used: set[str]) -> Iterator[Problem]:
    used |= {os.path.realpath(rule.path) for rule in repository.rules if rule.path}
    for page in repository.of_kind(rules.KNOWLEDGE):
        name = os.path.basename(page.path)
        if page.path in used or name.lower() == "readme.md":
            continue
        mention = re.compile(rf"(?<![\w-]){re.escape(name)}")  # rest-api.md is no mention of api.md
        others = (other.text for other in repository.pages if other is not page and name in other.text)
        if not any(map(mention.search, others)):
            yield Problem(
                page.path, 1, "unused-knowledge", "nothing declares or mentions it, and it has no trigger"
            )
