"""Frontmatter that nothing reads; and frontmatter, or a way of saving a file, that some host does not."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from functools import partial

from kload.check.findings import HostProblem, titles
from kload.check.pages import LINT_FACTS, TOOL_FOLDERS, Page, PageKind, is_below
from kload.check.repository import Repository
from kload.formats import frontmatter
from kload.hosts import flaws
from kload.hosts.flaws import FlawFound
from kload.hosts.lint import Flaw
from kload.model import Problem
from kload.rules.headers import KEYS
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
_READ_KEYS = {*KEYS["knowledge"], "name", "description", "knowledgefiles"}
_KEYS_THEN_DASHES = re.compile(
    r"^(?P<opening>---[ \t\r]*\n)?"
    r"(?P<keys>[\w-]+:.*\n(?:(?:[\w-]+:|[ \t#]|- ).*\n|\r?\n){0,100}+)---[ \t\r]*$",
    re.MULTILINE,
)
_SEARCHED_CHARACTERS = 8_000


def problems(repository: Repository) -> Iterator[Problem]:
    for page in repository.focus:
        if page.kind in _WITH_FRONTMATTER and page.head.fault:
            yield from _not_strict_yaml(page, page.head.fault, repository)
        if page.kind in (*_WITH_FRONTMATTER, "note"):
            yield from _misplaced(page)
        if page.kind == "skill" and not page.skill_folder and page.field("description"):
            yield from _flat_skill(page, repository)
        if page.kind in ("agent", "skill"):
            for found in (
                *flaws.of_file(page.path, page.data, page.text),
                *flaws.of_frontmatter(page.text, page.head),
            ):
                skipping = _hosts_that_skip(page, found.flaw)
                yield from repository.on_hosts(partial(_skipped, page, found, skipping))
        yield from _declaration_in_strict_folder(page)


def _not_strict_yaml(page: Page, fault: ParseFault, repository: Repository) -> Iterator[Problem]:
    found = flaws.of_yaml(page.text, fault)
    problem = Problem(page.path, found.line, "frontmatter", found.words)
    if not page.head.fields:
        if page.kind != "knowledge":  # there a --- may be a mere rule across the page
            yield problem
        return
    skipping = _hosts_that_skip(page, found.flaw)
    if skipping:
        yield from repository.on_hosts(partial(_skipped_for_yaml, problem, skipping))
        return
    problem = problem.replace(message=f"{found.words}; kload reads it, but a strict YAML parser rejects it")
    if page.kind == "cursor-rules" and found.line == page.line_of("globs") and "globs" in page.head.fields:
        # Cursor itself writes them without quotes.
        problem = HostProblem(**problem.as_fields(), for_team=None)
    yield problem


def _skipped_for_yaml(problem: Problem, skipping: list[str], hosts: Sequence[str]) -> Problem | None:
    concerned = [host for host in skipping if host in hosts]
    if not concerned:
        return None
    return problem.replace(message=f"{problem.message}; kload reads it, but {titles(concerned)} will skip it")


def _misplaced(page: Page) -> Iterator[Problem]:
    """Frontmatter below a heading, a comment or other frontmatter, or without its opening line."""
    body = page.head.body
    above = len(page.text) - len(body)
    for block in _KEYS_THEN_DASHES.finditer(body[:_SEARCHED_CHARACTERS]):
        line = page.line_at(above + block.start())
        is_first = not body[: block.start()].strip()
        is_opened = bool(block["opening"])
        if line in page.code_lines or not (is_first or (is_opened and not above)):
            continue
        head = frontmatter.parse(f"---\n{block['keys']}---\n")
        # In capitals, "Description: …" between two rules across the page is prose.
        lost = [
            spelled
            for key, spelled in head.spellings.items()
            if key in _READ_KEYS and spelled[:1].islower() and key not in page.head.fields
        ]
        if lost:
            fault = "is not at the top of the file" if is_opened or above else "has no opening --- line"
            message = f"this frontmatter {fault}, so nothing reads its {', '.join(lost)}"
            yield Problem(page.path, line, "misplaced-frontmatter", message)
            return


def _flat_skill(page: Page, repository: Repository) -> Iterator[Problem]:
    name = os.path.basename(page.path)
    if name.lower() != "skill.md" and os.path.basename(os.path.dirname(page.folder)) in TOOL_FOLDERS:
        found = FlawFound("flat", 1, f"it is not {name[:-3]}/SKILL.md")
        skipping = [host for host, facts in LINT_FACTS.items() if found.flaw in facts.skips_skills]
        yield from repository.on_hosts(partial(_skipped, page, found, skipping))


def _skipped(page: Page, found: FlawFound, skipping: list[str], hosts: Sequence[str]) -> Problem | None:
    concerned = [host for host in skipping if host in hosts]
    if not concerned:
        return None
    return Problem(page.path, found.line, "host-drops", f"{found.words}, so {titles(concerned)} will skip it")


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
