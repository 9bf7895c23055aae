"""Names that lead to no file or only to one of the user's, and knowledge that nothing asks for."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from kload.check.pages import Page
from kload.check.repository import Repository, unmuted
from kload.declared import definitions, plugins
from kload.declared import source as declared
from kload.declared.definitions import Definition
from kload.engine import read
from kload.formats.frontmatter import strings
from kload.model import Document, Problem
from kload.store import is_inside, tilde
from kload.store.text import near_match

_CODES = {"refused": "refused", "held": "over-capacity"}


def problems(repository: Repository) -> Iterator[Problem]:
    documents = list(repository.own_documents)
    for page in repository.of_kind("agent", "skill", "command"):
        if "knowledgefiles" in page.head.fields or "config" in page.head.fields:
            definition = definitions.at("agent" if page.kind == "agent" else "skill", page.path)
            if not _is_found_from_root(page, repository):
                documents += _declared_documents(page, definition, repository)
            if definition.stale and repository.project.config.warn_stale:
                message = "; ".join(definition.stale)
                yield Problem(page.path, page.line_of("knowledgefiles"), "stale-block", message)
        else:
            yield from _misspelt(page)
        if page.kind == "agent" and page.home == repository.root:
            yield from _preloads(page, repository)
    reported = set()
    for document in documents:
        problem = _judge(document, repository)
        if problem is None:
            continue
        key = (problem.file, problem.line, problem.code, document.want.name)
        if key not in reported:  # every host has the document, and the first one's words will do
            reported.add(key)
            yield problem
    for path in sorted(
        {each.real for each in documents if each.is_also_rule and repository.holds(each.path)}
    ):
        message = "is declared, and a rule too: a prompt with one of its keywords sends it to any agent"
        yield Problem(path, 1, "also-a-rule", message)
    yield from _unused(repository, {document.real for document in documents})


def _misspelt(page: Page) -> Iterator[Problem]:
    for key, spelled in page.head.spellings.items():
        if "fi" in key and near_match(key, ["knowledgefiles"]):
            message = f"{spelled} declares nothing; did you mean knowledge_files?"
            yield Problem(page.path, page.line_of(key), "rule-key", message)


def _is_found_from_root(page: Page, repository: Repository) -> bool:
    """A session at the root does not find a package's definition, a plugin's, or a command."""
    if page.home != repository.root or page.kind == "command":
        return False
    origins = {document.want.origin for document in repository.own_documents}
    return any(os.path.realpath(origin) == page.path for origin in origins)


def _declared_documents(page: Page, definition: Definition, repository: Repository) -> list[Document]:
    project = repository.project
    plugin = ""
    if not page.home:
        two_up = os.path.dirname(os.path.dirname(page.skill_folder or page.path))
        offered = (root for root in plugins.offered_by(project) if is_inside(page.path, root))
        plugin = repository.plugin_of(page) or next(offered, two_up)
    elif page.home != repository.root:
        project = unmuted(page.home, project.profile.name)
    if not is_inside(plugin, repository.root):
        plugin = ""
    wants = declared.of_definition(definition, project, base=plugin)
    repository.project.report(*definition.problems)
    return [read.document(want, project) for want in wants]


def _judge(document: Document, repository: Repository) -> Problem | None:
    want = document.want
    if want.text or want.withheld or want.native or want.source == "memory" or want.origin == document.path:
        return None
    if document.status != "ok":
        detail = document.detail.replace(tilde(repository.root) + os.sep, "")
        code = _CODES.get(document.status, "unresolved")
        return Problem(want.origin, want.line, code, f"{want.name}: {detail}")
    if not repository.holds(document.path) and repository.project.is_users(document.path):
        return Problem(
            want.origin, want.line, "home-only", f"{want.name} is found only at {tilde(document.path)}"
        )
    return None


def _preloads(agent: Page, repository: Repository) -> Iterator[Problem]:
    """A skill that is nowhere may still come with a plugin or the host, so that is no finding."""
    for name in strings(agent.head.fields.get("skills")):
        skill = definitions.find("skill", name, repository.project)
        if skill and not repository.holds(skill.path):
            message = f"the skill {name} is found only at {tilde(skill.path)}"
            yield Problem(agent.path, agent.line_of("skills"), "home-only", message)


def _unused(repository: Repository, used: set[str]) -> Iterator[Problem]:
    used |= {os.path.realpath(rule.path) for rule in repository.rules if rule.path}
    for page in repository.of_kind("knowledge"):
        name = os.path.basename(page.path)
        if page.path in used or name.lower() == "readme.md":
            continue
        mention = re.compile(rf"(?<![\w-]){re.escape(name)}")  # rest-api.md is no mention of api.md
        others = (other.text for other in repository.pages if other is not page and name in other.text)
        if not any(map(mention.search, others)):
            yield Problem(
                page.path, 1, "unused-knowledge", "nothing declares or mentions it, and it has no trigger"
            )
