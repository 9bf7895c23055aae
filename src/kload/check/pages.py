"""Telling which of a repository's files a model may be given, in any tool's layout or in none."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from functools import cached_property

from kload import rules
from kload.declared.definitions import AGENT, SKILL
from kload.formats import frontmatter, markdown

COMMAND = "command"
INSTRUCTIONS = "instructions"
REFERENCE = "reference"  # lies beside a SKILL.md
NOTE = "note"
OTHER = "other"
CANDIDATE = "candidate"  # an agent, if its frontmatter says so

TOOL_FOLDERS = (".claude", ".agents", ".codex", ".cursor", ".gemini", ".github", ".grok", ".opencode")
_INSTRUCTION_NAMES = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "AGENTS.override.md", "GEMINI.md")
_FOR_PEOPLE = ("readme.", "changelog.", "license.", "contributing.")
_IMPORT = re.compile(r"(?<!\S)@([\w./-]+\.md)\b")
_TEST_DATA = {"fixtures", "__fixtures__", "testdata", "test-data", "test_data"}


@dataclass
class Page:
    path: str
    kind: str
    data: bytes
    text: str
    home: str  # the folder whose sessions get it; empty in a collection, which is written for other projects
    bundle: str = ""  # the folder of the skill that it belongs to
    imported: bool = False  # so its own imports are followed too

    @cached_property
    def head(self) -> frontmatter.Frontmatter:
        return frontmatter.parse(self.text)

    @cached_property
    def code_lines(self) -> set[int]:
        """The numbers of the lines in code blocks, where examples live."""
        numbers: set[int] = set()
        first = 1
        for is_code, run in markdown.blocks(self.text):
            last = first + run.count("\n")
            numbers.update(range(first, last + 1) if is_code else ())
            first = last + 1
        return numbers

    @property
    def folder(self) -> str:
        return os.path.dirname(self.path)

    @property
    def import_matches(self) -> list[re.Match[str]]:
        """Each `@PATH` that pulls a file into a CLAUDE.md or GEMINI.md. In a code block it is mere text."""
        if not (self.imported or os.path.basename(self.path).startswith(("CLAUDE.", "GEMINI."))):
            return []
        return [m for m in _IMPORT.finditer(self.text) if self.line_at(m.start()) not in self.code_lines]

    @property
    def imports(self) -> list[str]:
        return [os.path.normpath(os.path.join(self.folder, match[1])) for match in self.import_matches]

    def line_at(self, position: int) -> int:
        return self.text.count("\n", 0, position) + 1

    def line_of(self, key: str) -> int:
        return self.head.lines.get((key,), 1)

    def field(self, key: str) -> str:
        return str(self.head.fields.get(key) or "").strip()


def is_test_data(name: str) -> bool:
    """Files there are often broken on purpose."""
    return not _TEST_DATA.isdisjoint(name.split("/"))


def kind_of(name: str, in_skill: bool) -> str:
    """By a path from the root, with forward slashes. Empty for a file that no agent is given."""
    file = name.rpartition("/")[2]
    lower, path = file.lower(), "/" + name
    if lower.startswith(_FOR_PEOPLE) or is_test_data(name):
        return ""
    if lower == "skill.md":
        return SKILL
    if in_skill:
        return REFERENCE if lower.endswith(".md") else ""
    if file in _INSTRUCTION_NAMES or file in ("copilot-instructions.md", ".cursorrules"):
        return INSTRUCTIONS
    if lower.endswith(".mdc"):
        return rules.CURSOR_RULES
    if lower.endswith(".toml"):
        return OTHER if "/.codex/agents/" in path else ""
    if not lower.endswith(".md") or "/.github/workflows/" in path:
        return ""
    if "/.claude/rules/" in path:
        return rules.CLAUDE_RULES
    if lower.endswith(".instructions.md"):
        return rules.COPILOT_INSTRUCTIONS
    if lower.endswith((".agent.md", ".chatmode.md")):
        return AGENT
    if lower.endswith(".prompt.md") or any(f"/{tool}/commands/" in path for tool in TOOL_FOLDERS):
        return COMMAND
    if "/.claude/knowledge/" in path:
        return rules.KNOWLEDGE
    if any(f"/{tool}/rules/" in path for tool in TOOL_FOLDERS):
        return OTHER
    return AGENT if any(path.endswith(f"/{tool}/agents/{file}") for tool in TOOL_FOLDERS) else CANDIDATE


def kind_by_content(page: Page) -> str:
    """Many a web page has a name and a description too, so an agent needs a further sign."""
    keys, folder = page.head.fields.keys(), os.path.basename(page.folder)
    if "knowledgefiles" in keys:
        return AGENT
    if folder == "commands" and os.path.isdir(os.path.join(os.path.dirname(page.folder), ".claude-plugin")):
        return COMMAND
    named = {"name", "description"} <= keys
    return AGENT if named and ("tools" in keys or "agents" in page.path.split(os.sep)[-3:]) else ""


def home_of(name: str, kind: str) -> str | None:
    """From the root; None for a file that lies where no host looks."""
    folders = name.split("/")[:-1]
    if tool := next((folder for folder in folders if folder in TOOL_FOLDERS), None):
        return "/".join(folders[: folders.index(tool)])
    return "/".join(folders) if kind == INSTRUCTIONS else None
