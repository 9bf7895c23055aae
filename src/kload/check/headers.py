"""Frontmatter, and ways of saving a file, that kload reads and some host does not."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from kload.check.findings import titles
from kload.check.pages import LINT_FACTS, TOOL_FOLDERS, Page, PageKind, is_below
from kload.check.repository import Repository
from kload.hosts import flaws
from kload.hosts.lint import Flaw
from kload.model import Problem
from kload.store.files import ParseFault

_WITH_FRONTMATTER: tuple[PageKind, ...] = (
    "agent",
    "skill",
    "command",
    "knowledge",
    "claude-rules",
    "cursor-rules",
    "copilot-instructions",
)
_DECLARATION = re.compile(r"^knowledge_?files[ \t]*[:=]", re.MULTILINE | re.IGNORECASE)


def problems(repository: Repository) -> Iterator[Problem]:
    for page in repository.focus:
        if page.kind in _WITH_FRONTMATTER and page.head.fault:
            yield from _not_strict_yaml(page, page.head.fault)
        if page.kind == "skill" and not page.skill_folder and page.field("description"):
            yield from _flat_skill(page)
        if page.kind in ("agent", "skill"):
            yield from _skipped(page)
        yield from _declaration_in_strict_folder(page)


def _not_strict_yaml(page: Page, fault: ParseFault) -> Iterator[Problem]:
    if page.kind == "knowledge" and not page.head.fields:
        return  # there a --- may be a mere rule across the page
    found = flaws.of_yaml(page.text, fault)
    cause = found.words
    if page.head.fields:
        hosts = _hosts_that_skip(page, found.flaw)
        if hosts:
            cause += f"; kload reads it, but {titles(hosts)} will skip it"
        else:
            cause += "; kload reads it, but a strict YAML parser rejects it"
    yield Problem(page.path, found.line, "frontmatter", cause)


def _flat_skill(page: Page) -> Iterator[Problem]:
    name = os.path.basename(page.path)
    if name.lower() != "skill.md" and os.path.basename(os.path.dirname(page.folder)) in TOOL_FOLDERS:
        hosts = [host for host, facts in LINT_FACTS.items() if "flat" in facts.skips_skills]
        message = f"it is not {name[:-3]}/SKILL.md, so {titles(hosts)} will skip it"
        yield Problem(page.path, 1, "host-drops", message)


def _skipped(page: Page) -> Iterator[Problem]:
    for found in (
        *flaws.of_file(page.path, page.data, page.text),
        *flaws.of_frontmatter(page.text, page.head),
    ):
        hosts = _hosts_that_skip(page, found.flaw)
        if hosts:
            message = f"{found.words}, so {titles(hosts)} will skip it"
            yield Problem(page.path, found.line, "host-drops", message)


def _declaration_in_strict_folder(page: Page) -> Iterator[Problem]:
    for host, facts in LINT_FACTS.items():
        folder = facts.strict_agent_folder.replace("/", os.sep)
        if not folder or not page.folder.endswith(folder):
            continue
        key = _DECLARATION.search(page.text)
        if key:
            message = (
                f"{titles([host])} skips an agent with knowledge_files; keep it in .claude/agents, "
                "and let `kload sync` write this one"
            )
            yield Problem(page.path, page.line_at(key.start()), "host-drops", message)


def _hosts_that_skip(page: Page, flaw: Flaw) -> list[str]:
    if page.kind == "skill" and os.path.basename(page.path).lower() == "skill.md":
        return [host for host, facts in LINT_FACTS.items() if flaw in facts.skips_skills]
    if page.kind == "agent":
        return [host for host in _readers_of_agent(page) if flaw in LINT_FACTS[host].skips_agents]
    return []


def _readers_of_agent(page: Page) -> list[str]:
    """An agent in one host's own folder or format is that host's alone."""
    for host, facts in LINT_FACTS.items():
        if page.path.endswith(facts.own_agent_endings) or is_below(page.path, facts.own_agent_folder):
            return [host]
    if not page.home or is_below(page.path, ".claude"):
        return list(LINT_FACTS)
    return []
