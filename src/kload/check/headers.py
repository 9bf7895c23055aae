"""Frontmatter, and ways of saving a file, that kload reads and some host does not."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass

from kload.check.findings import titles
from kload.check.pages import LINT_FACTS, TOOL_FOLDERS, Page, PageKind, is_below
from kload.check.repository import Repository
from kload.formats import frontmatter
from kload.hosts.lint import MAX_DESCRIPTION, Flaw
from kload.model import Problem

_WITH_FRONTMATTER: tuple[PageKind, ...] = (
    "agent",
    "skill",
    "command",
    "knowledge",
    "claude-rules",
    "cursor-rules",
    "copilot-instructions",
)
_KEY = re.compile(r"^([\w-]+)[ \t]*:", re.MULTILINE)
_DECLARATION = re.compile(r"^knowledge_?files[ \t]*[:=]", re.MULTILINE | re.IGNORECASE)


@dataclass(frozen=True)
class _FlawFound:
    flaw: Flaw
    line: int
    words: str


def problems(repository: Repository) -> Iterator[Problem]:
    for page in repository.focus:
        if page.kind in _WITH_FRONTMATTER and page.head.fault:
            yield from _not_strict_yaml(page, page.head.fault.line, page.head.fault.message)
        if page.kind == "skill" and not page.skill_folder and page.field("description"):
            yield from _flat_skill(page)
        if page.kind in ("agent", "skill"):
            yield from _skipped(page)
        yield from _declaration_in_strict_folder(page)


def _not_strict_yaml(page: Page, line: int, cause: str) -> Iterator[Problem]:
    if page.kind == "knowledge" and not page.head.fields:
        return  # there a --- may be a mere rule across the page
    key, _, value = page.line(line).partition(":")
    first = value.lstrip()[:1]
    flaw: Flaw = "not-yaml"
    if first in ("*", "@", "`") or (first == "[" and "] " in value):
        cause = f"the value of {key.strip()} starts with {first}, and needs quotes"
    elif "mapping values" in cause and ": " in value + " ":
        flaw = "bare-colon"
        cause = f"the value of {key.strip()} holds a colon, and needs quotes"
    if page.head.fields:
        hosts = _hosts_that_skip(page, flaw)
        if hosts:
            cause += f"; kload reads it, but {titles(hosts)} will skip it"
        else:
            cause += "; kload reads it, but a strict YAML parser rejects it"
    yield Problem(page.path, line, "frontmatter", cause)


def _flat_skill(page: Page) -> Iterator[Problem]:
    name = os.path.basename(page.path)
    if name.lower() != "skill.md" and os.path.basename(os.path.dirname(page.folder)) in TOOL_FOLDERS:
        hosts = [host for host, facts in LINT_FACTS.items() if "flat" in facts.skips_skills]
        message = f"it is not {name[:-3]}/SKILL.md, so {titles(hosts)} will skip it"
        yield Problem(page.path, 1, "host-drops", message)


def _skipped(page: Page) -> Iterator[Problem]:
    for found in (*_flaws_of_file(page), *_flaws_of_frontmatter(page)):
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


def _flaws_of_file(page: Page) -> Iterator[_FlawFound]:
    name = os.path.basename(page.path)
    if name != "SKILL.md" and name.lower() == "skill.md":
        yield _FlawFound("file-case", 1, "its name is not SKILL.md")
    if b"\0" in page.data:
        yield _FlawFound("utf-16", 1, "it is saved as UTF-16, not UTF-8")
    elif page.data.startswith(b"\xef\xbb\xbf"):
        yield _FlawFound("bom", 1, "it starts with a byte order mark")
    elif not page.data.isascii() and page.text.encode() != page.data:
        yield _FlawFound("cp1252", 1, "it is saved as cp1252, not UTF-8")


def _flaws_of_frontmatter(page: Page) -> Iterator[_FlawFound]:
    head = frontmatter.split(page.text)[0]
    if head is None:
        if not page.head.fault:
            yield _FlawFound("no-frontmatter", 1, "it has no frontmatter with `name` and `description`")
        return
    if page.text[0].isspace():
        yield _FlawFound("blank-start", 1, "there is blank space before its first ---")
    if page.head.fields:
        yield from _flaws_of_key(page, "name", missing="no-name")
        yield from _flaws_of_key(page, "description", missing="no-description")
    length = len(page.field("description"))
    if length > MAX_DESCRIPTION:
        words = f"its description has {length:,} characters, over {MAX_DESCRIPTION:,}"
        yield _FlawFound("long-description", page.line_of("description"), words)
    if not page.head.fault:
        written = _KEY.findall(head)
        for key in sorted(set(page.head.spellings.values())):
            if written.count(key) > 1:
                yield _FlawFound(
                    "repeated-key", page.line_of(frontmatter.normal_key(key)), f"it has `{key}` twice"
                )


def _flaws_of_key(page: Page, key: str, missing: Flaw) -> Iterator[_FlawFound]:
    if not page.field(key):
        yield _FlawFound(missing, 1, f"it has no `{key}`")
    elif page.head.spellings[key] != key:
        yield _FlawFound("key-case", page.line_of(key), f"`{page.head.spellings[key]}` is not in lower case")
