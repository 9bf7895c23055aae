"""The tools that kload replaces: their files, which it reads, and their installs, which double it."""

import os
import re
from dataclasses import dataclass

from kload.declared import definitions
from kload.project import Project, folders
from kload.setup import block, presence
from kload.setup.draft import Draft
from kload.store.text import counted

_OPENCODE = tuple(
    f"{folder}opencode.{ending}"
    for folder in ("", ".opencode/", "{opencode}/")
    for ending in ("json", "jsonc")
)
_CLAUDE = ("{claude}/settings.json", ".claude/settings.json", ".claude/settings.local.json")
_CODEX = ("{codex}/config.toml", ".codex/config.toml")
_HOOKS = (*_CLAUDE, "{codex}/hooks.json", ".codex/hooks.json")
_SHIMS = tuple(f"{f}/{p}/kload.js" for f in (".opencode", "{opencode}") for p in ("plugin", "plugins"))
_LISTED = r'^(?![ \t]*//).*?"({}(?:@[^"]*)?)"'
_ENABLED = r'"({})"\s*:\s*true'
_TABLE = r'^\[plugins\."({})"\](?!\s*enabled\s*=\s*false)'
_OLD_KLOAD, _VAULT = r'kload@(?!kload")[\w.-]+', r"knowledge@agiterra[\w.-]*"

# The tool, the files that can switch it on, how they do, and the cure.
_INSTALLS = (
    ("the Node kload", _CLAUDE, _ENABLED.format(_OLD_KLOAD), "run `claude plugin uninstall {match}`"),
    ("the Node kload", _CODEX, _TABLE.format(_OLD_KLOAD), "run `codex plugin remove {match}`"),
    ("the Node kload", _HOOKS, r"(scripts[/\\]+kload\.js|kload\S*[/\\]codex\.js)", "delete its hooks there"),
    ("knowledge-vault", _CLAUDE, _ENABLED.format(_VAULT), "run `claude plugin uninstall {match}`"),
    ("knowledge-vault", _CODEX, _TABLE.format(_VAULT), "run `codex plugin remove {match}`"),
    ("knowledge-vault", ("{grok}/hooks/knowledge.json",), r'("hooks")', "delete that file"),
    ("preload-skills", _OPENCODE, _LISTED.format("opencode-plugin-preload-skills"), "delete {match} there"),
    ("the KCP plugin", _OPENCODE, _LISTED.format("opencode-kcp-plugin"), "delete {match} there"),
)
_FILES = {
    ".claude/kload.json": "settings",
    ".opencode/kload.json": "settings for OpenCode",
    ".codex/kload.json": "settings for Codex",
    ".claude/knowledge": "knowledge",
    ".opencode/preload-skills.json": "rules, from preload-skills",
    "preload-skills.json": "rules, from preload-skills",
    "{opencode}/preload-skills.json": "rules, from preload-skills",
    "knowledge.yaml": "the codebase map, from KCP",
}


@dataclass(frozen=True)
class Install:
    tool: str
    file: str
    cure: str

    @property
    def complaint(self) -> str:
        return f"{self.tool} is still installed ({self.file}) and would deliver twice"


def installs(draft: Draft) -> list[Install]:
    found = [
        Install(tool, _shown(draft, template), cure.format(match=match[1]))
        for tool, templates, pattern, cure in _INSTALLS
        for template in templates
        if (match := re.search(pattern, presence.text_of(draft, template), re.MULTILINE))
    ]
    for template in _SHIMS:
        exists = os.path.lexists(folders.expand(template, draft.root))
        if exists and "kload-hook" not in presence.text_of(draft, template):
            found.append(Install("the Node kload", _shown(draft, template), "delete that file"))
    return list(dict.fromkeys(found))


def files(draft: Draft, project: Project) -> list[str]:
    """One line for each thing here that kload reads."""
    known = _FILES | {project.vault_dir: "the memory vault"}
    found = [
        f"{_shown(draft, template)}: {what}"
        for template, what in known.items()
        if os.path.exists(folders.expand(template, draft.root))
    ]
    for kind in (definitions.AGENT, definitions.SKILL):
        if count := sum(bool(each.declared) for each in definitions.every(kind, project)):
            found.append(f"{counted(count, kind)} with knowledge_files")
    return found + [
        f"{name}: a Kiyo block, which is kept" for name in block.holders(draft, "<!-- KIYO:BEGIN")
    ]


def _shown(draft: Draft, template: str) -> str:
    return draft.shown(folders.expand(template, draft.root))
