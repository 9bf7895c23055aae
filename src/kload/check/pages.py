"""Telling which of a repository's files a model may be given, in any tool's layout or in none."""

from __future__ import annotations

import os
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from kload import registry
from kload.formats import frontmatter, markdown
from kload.hosts.lint import LintFacts
from kload.hosts.wiring import wiring_of
from kload.project import folders
from kload.rules import FORMATS

if TYPE_CHECKING:
    from kload.model import ImportStyle

PageKind = Literal[
    "agent",
    "skill",
    "command",
    "instructions",
    "knowledge",
    "claude-rules",
    "cursor-rules",
    "copilot-instructions",
    "reference",  # lies beside a SKILL.md
    "note",
    "other",
    "candidate",  # an agent or command, if its content says so
]

LINT_FACTS: dict[str, LintFacts] = {host: wiring_of(host).lint for host in registry.NAMES}
TOOL_FOLDERS = folders.tool_folders()
_FORMAT_OF_FILE = {os.path.basename(name): each for each in FORMATS.values() for name in each.files}
_INSTRUCTION_NAMES = (*folders.instruction_names(), *_FORMAT_OF_FILE)
_FOR_PEOPLE = ("readme.", "changelog.", "license.", "contributing.")
_TEST_DATA = {"fixtures", "__fixtures__", "testdata", "test-data", "test_data"}


@dataclass
class Page:
    path: str
    kind: PageKind
    data: bytes
    text: str
    home: str  # the folder whose sessions get it; empty in a collection, which is written for other projects
    skill_folder: str = ""  # of the skill that it belongs to
    import_style: ImportStyle | None = None  # how `@PATH` is read in it, if at all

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
            if is_code:
                numbers.update(range(first, last + 1))
            first = last + 1
        return numbers

    @property
    def folder(self) -> str:
        return os.path.dirname(self.path)

    def line_at(self, position: int) -> int:
        return self.text.count("\n", 0, position) + 1

    def line(self, number: int) -> str:
        return "".join(self.text.split("\n")[number - 1 : number])

    def line_of(self, key: str) -> int:
        return self.head.lines.get((key,), 1)

    def field(self, key: str) -> str:
        return str(self.head.fields.get(key) or "").strip()


def is_test_data(name: str) -> bool:
    """Files there are often broken on purpose."""
    return not _TEST_DATA.isdisjoint(name.split("/"))


def kind_of(name: str, in_skill: bool) -> PageKind | None:
    """By a path from the root, with forward slashes. None for a file that no agent is given."""
    file = name.rpartition("/")[2]
    lower = file.lower()
    path = "/" + name
    if lower.startswith(_FOR_PEOPLE) or is_test_data(name):
        return None
    if lower == "skill.md":
        return "skill"
    if in_skill:
        return "reference" if lower.endswith(".md") else None
    if file in _INSTRUCTION_NAMES:
        return "instructions"
    if lower.endswith(".mdc"):
        return "cursor-rules"
    if lower.endswith(".toml") and _is_in_toml_agent_folder(path):
        return "other"
    if not lower.endswith(".md") or "/.github/workflows/" in path:
        return None
    if "/.claude/rules/" in path:
        return "claude-rules"
    if lower.endswith(".instructions.md"):
        return "copilot-instructions"
    if any(lower.endswith(facts.own_agent_endings) for facts in LINT_FACTS.values()):
        return "agent"
    if lower.endswith(".prompt.md") or any(f"/{tool}/commands/" in path for tool in TOOL_FOLDERS):
        return "command"
    if "/.claude/knowledge/" in path:
        return "knowledge"
    if any(f"/{tool}/rules/" in path for tool in TOOL_FOLDERS):
        return "other"
    if any(path.endswith(f"/{tool}/agents/{file}") for tool in TOOL_FOLDERS):
        return "agent"
    return "candidate"


def import_style_of(path: str, kind: PageKind) -> ImportStyle | None:
    if kind == "instructions":  # a name that no format has is that of a stand-in for AGENTS.md
        return _FORMAT_OF_FILE.get(os.path.basename(path), FORMATS["agents-md"]).imports
    return FORMATS["claude-rules"].imports if kind == "claude-rules" else None


def _is_in_toml_agent_folder(path: str) -> bool:
    for facts in LINT_FACTS.values():
        if facts.toml_agent_folder and f"/{facts.toml_agent_folder}/" in path:
            return True
    return False


def kind_by_content(page: Page) -> PageKind | None:
    """Many a web page has a name and a description too, so an agent needs a further sign."""
    keys = page.head.fields.keys()
    if "knowledgefiles" in keys:
        return "agent"
    parent, folder = os.path.split(page.folder)
    if folder == "commands" and os.path.isdir(os.path.join(parent, ".claude-plugin")):
        return "command"
    has_further_sign = "tools" in keys or "agents" in page.path.split(os.sep)[-3:]
    if "name" in keys and "description" in keys and has_further_sign:
        return "agent"
    return None


def home_of(name: str, kind: PageKind) -> str | None:
    """The folder whose sessions get the file, from the root; None where no host looks for it."""
    steps = name.split("/")[:-1]
    for depth, step in enumerate(steps):
        if step in TOOL_FOLDERS:
            return "/".join(steps[:depth])
    if kind == "instructions":
        return "/".join(steps)
    return None


def is_below(path: str, folder: str) -> bool:
    """Whether a folder of this name is on the path. False for no name."""
    return bool(folder) and f"{os.sep}{folder}{os.sep}" in path
