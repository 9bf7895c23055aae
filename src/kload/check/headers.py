"""Frontmatter, and ways of saving a file, that kload reads and some host does not."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from kload import rules
from kload.check import hostfacts
from kload.check.pages import COMMAND, TOOL_FOLDERS, Page
from kload.check.repository import Repository
from kload.declared.definitions import AGENT, SKILL
from kload.formats import frontmatter
from kload.model import Problem

_RULES = (rules.KNOWLEDGE, rules.CLAUDE_RULES, rules.CURSOR_RULES, rules.COPILOT_INSTRUCTIONS)
_KEY = re.compile(r"^([\w-]+)[ \t]*:", re.MULTILINE)
_DECLARATION = re.compile(r"^knowledge_?files[ \t]*[:=]", re.MULTILINE | re.IGNORECASE)
_STRICT_FOLDERS = {"gemini": ".gemini", "codex": ".codex"}  # whose agents may have no key that the host lacks


def problems(repository: Repository) -> Iterator[Problem]:
    for page in repository.focus:
        if page.kind in (AGENT, SKILL, COMMAND, *_RULES) and page.head.fault:
            yield from _not_strict(page, *page.head.fault)
        if page.kind == SKILL and not page.bundle and page.field("description"):
            yield from _flat(page)
        for flaw, line, words in _flaws(page) if page.kind in (AGENT, SKILL) else ():
            if names := [host for host in hostfacts.DROPS[page.kind][flaw] if _is_read_by(host, page)]:
                yield Problem(
                    page.path, line, "host-drops", f"{words}, so {hostfacts.titles(names)} will skip it"
                )
        for host, folder in _STRICT_FOLDERS.items():
            if page.folder.endswith(os.path.join(folder, "agents")) and (
                key := _DECLARATION.search(page.text)
            ):
                message = f"{hostfacts.titles([host])} skips an agent with knowledge_files; keep it in "
                message += ".claude/agents, and let `kload sync` write this one"
                yield Problem(page.path, page.line_at(key.start()), "host-drops", message)


def _not_strict(page: Page, line: int, cause: str) -> Iterator[Problem]:
    text = "".join(page.text.split("\n")[line - 1 : line])
    key, _, value = text.partition(":")
    flaw = "not-yaml"
    if (first := value.lstrip()[:1]) in ("*", "@", "`") or (first == "[" and "] " in value):
        cause = f"the value of {key.strip()} starts with {first}, and needs quotes"
    elif "mapping values" in cause and ": " in value + " ":
        flaw, cause = "bare-colon", f"the value of {key.strip()} holds a colon, and needs quotes"
    if page.head.fields:
        names = [host for host in hostfacts.DROPS.get(page.kind, {}).get(flaw, ()) if _is_read_by(host, page)]
        who = f"{hostfacts.titles(names)} will skip it" if names else "a strict YAML parser rejects it"
        cause += f"; kload reads it, but {who}"
    if page.head.fields or page.kind != rules.KNOWLEDGE:  # where a --- may be a mere rule across the page
        yield Problem(page.path, line, "frontmatter", cause)


def _flat(page: Page) -> Iterator[Problem]:
    name = os.path.basename(page.path)
    if name.lower() != "skill.md" and os.path.basename(os.path.dirname(page.folder)) in TOOL_FOLDERS:
        skipping = hostfacts.titles(hostfacts.DROPS[SKILL]["flat"])
        yield Problem(
            page.path, 1, "host-drops", f"it is not {name[:-3]}/SKILL.md, so {skipping} will skip it"
        )


def _is_read_by(host: str, page: Page) -> bool:
    """Skills travel between all hosts. An agent in one host's own folder or format is that host's alone."""
    if page.kind == SKILL:
        return host == "claude" or os.path.basename(page.path).lower() == "skill.md"
    if page.path.endswith((".agent.md", ".chatmode.md")) or f"{os.sep}.github{os.sep}" in page.path:
        return host == "copilot"
    return not page.home or f"{os.sep}.claude{os.sep}" in page.path


def _flaws(page: Page) -> Iterator[tuple[str, int, str]]:
    name, head = os.path.basename(page.path), frontmatter.split(page.text)[0]
    if name != "SKILL.md" and name.lower() == "skill.md":
        yield "file-case", 1, "its name is not SKILL.md"
    if b"\0" in page.data:
        yield "utf-16", 1, "it is saved as UTF-16, not UTF-8"
    elif page.data.startswith(b"\xef\xbb\xbf"):
        yield "bom", 1, "it starts with a byte order mark"
    elif not page.data.isascii() and page.text.encode() != page.data:
        yield "cp1252", 1, "it is saved as cp1252, not UTF-8"
    if head is None:
        if not page.head.fault:
            yield "no-frontmatter", 1, "it has no frontmatter with `name` and `description`"
        return
    if page.text[0].isspace():
        yield "blank-start", 1, "there is blank space before its first ---"
    for key in ("name", "description") if page.head.fields else ():
        if not page.field(key):
            yield f"no-{key}", 1, f"it has no `{key}`"
        elif page.head.spellings[key] != key:
            yield "key-case", page.line_of(key), f"`{page.head.spellings[key]}` is not in lower case"
    if (length := len(page.field("description"))) > hostfacts.MAX_DESCRIPTION:
        words = f"its description has {length:,} characters, over {hostfacts.MAX_DESCRIPTION:,}"
        yield "long-description", page.line_of("description"), words
    keys = [] if page.head.fault else _KEY.findall(head)
    for key in sorted({key for key in keys if keys.count(key) > 1} & set(page.head.spellings.values())):
        yield "repeated-key", page.line_of(frontmatter.normal_key(key)), f"it has `{key}` twice"
