"""The tools that kload replaces: their files, which it reads, and their installs, which double it."""

import os
import re
from dataclasses import dataclass

from kload.declared import definitions
from kload.project import Project, folders
from kload.setup import block, presence
from kload.setup.draft import Draft
from kload.store.text import counted


@dataclass(frozen=True)
class _Sign:
    """How an install of a tool shows."""

    tool: str
    templates: tuple[str, ...]  # of the files that can switch it on
    pattern: str  # its first group is the `{match}` of the cure
    cure: str


_OPENCODE = (
    "opencode.json",
    "opencode.jsonc",
    ".opencode/opencode.json",
    ".opencode/opencode.jsonc",
    "{opencode}/opencode.json",
    "{opencode}/opencode.jsonc",
)
_CLAUDE = ("{claude}/settings.json", ".claude/settings.json", ".claude/settings.local.json")
_CODEX = ("{codex}/config.toml", ".codex/config.toml")
_HOOKS = (*_CLAUDE, "{codex}/hooks.json", ".codex/hooks.json")
_SHIMS = (
    ".opencode/plugin/kload.js",
    ".opencode/plugins/kload.js",
    "{opencode}/plugin/kload.js",
    "{opencode}/plugins/kload.js",
)
_LISTED = r'^(?![ \t]*//).*?"({}(?:@[^"]*)?)"'
_ENABLED = r'"({})"\s*:\s*true'
_TABLE = r'^\[plugins\."({})"\](?!\s*enabled\s*=\s*false)'
_OLD_KLOAD = r'kload@(?!kload")[\w.-]+'
_OLD_KLOAD_SCRIPT = r"(scripts[/\\]+kload\.js|kload\S*[/\\]codex\.js)"
_VAULT = r"knowledge@agiterra[\w.-]*"
_PRELOAD = "opencode-plugin-preload-skills"

_SIGNS = (
    _Sign(
        "the original kload", _CLAUDE, _ENABLED.format(_OLD_KLOAD), "run `claude plugin uninstall {match}`"
    ),
    _Sign("the original kload", _CODEX, _TABLE.format(_OLD_KLOAD), "run `codex plugin remove {match}`"),
    _Sign("the original kload", _HOOKS, _OLD_KLOAD_SCRIPT, "delete its hooks there"),
    _Sign("knowledge-vault", _CLAUDE, _ENABLED.format(_VAULT), "run `claude plugin uninstall {match}`"),
    _Sign("knowledge-vault", _CODEX, _TABLE.format(_VAULT), "run `codex plugin remove {match}`"),
    _Sign("knowledge-vault", ("{grok}/hooks/knowledge.json",), r'("hooks")', "delete that file"),
    _Sign("preload-skills", _OPENCODE, _LISTED.format(_PRELOAD), "delete {match} there"),
    _Sign("the KCP plugin", _OPENCODE, _LISTED.format("opencode-kcp-plugin"), "delete {match} there"),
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
    found = []
    for sign in _SIGNS:
        for template in sign.templates:
            match = re.search(sign.pattern, presence.text_of(draft, template), re.MULTILINE)
            if match:
                found.append(Install(sign.tool, _shown(draft, template), sign.cure.format(match=match[1])))
    for template in _SHIMS:
        exists = os.path.lexists(folders.expand(template, draft.root))
        if exists and "kload-hook" not in presence.text_of(draft, template):
            found.append(Install("the original kload", _shown(draft, template), "delete that file"))
    return list(dict.fromkeys(found))


def files(draft: Draft, project: Project) -> list[str]:
    """One line for each thing here that kload reads."""
    known = _FILES | {project.vault_dir: "the memory vault"}
    found = []
    for template, what in known.items():
        if os.path.exists(folders.expand(template, draft.root)):
            found.append(f"{_shown(draft, template)}: {what}")
    for kind in definitions.KINDS:
        declaring = [each for each in definitions.every(kind, project) if each.declared]
        if declaring:
            found.append(f"{counted(len(declaring), kind)} with knowledge_files")
    for name in block.holders(draft, "<!-- KIYO:BEGIN"):
        found.append(f"{name}: a Kiyo block, which is kept")
    return found


def _shown(draft: Draft, template: str) -> str:
    return draft.shown(folders.expand(template, draft.root))
