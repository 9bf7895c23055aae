"""What hosts drop or cut without a word, and that delivery itself has no need to know."""

from __future__ import annotations

from collections.abc import Iterable

from kload import registry
from kload.declared.definitions import AGENT, SKILL

MAX_DESCRIPTION = 1_024

# A flaw, the hosts that then leave out a skill, and those that leave out an agent.
# tests/wire/test_check.py holds this against the real hosts.
_DROPS = {
    "bom": ("codex", ""),
    "utf-16": ("opencode codex copilot grok", "claude copilot"),
    "cp1252": ("codex", "copilot"),
    "blank-start": ("opencode codex copilot gemini", "claude copilot"),
    "no-frontmatter": ("opencode codex copilot gemini", "claude copilot"),
    "no-name": ("opencode gemini", "claude"),
    "no-description": ("opencode codex gemini", "claude copilot"),
    "key-case": ("opencode codex", "claude copilot"),
    "repeated-key": ("opencode codex copilot", "copilot"),
    "long-description": ("copilot", ""),
    "file-case": ("claude opencode codex copilot gemini grok", ""),
    "flat": ("claude opencode codex copilot gemini grok", ""),
    "bare-colon": ("copilot", "copilot"),
    "not-yaml": ("opencode copilot", "copilot"),
}
DROPS = {
    SKILL: {flaw: names.split() for flaw, (names, _) in _DROPS.items()},
    AGENT: {flaw: names.split() for flaw, (_, names) in _DROPS.items()},
}

# Bytes of a SKILL.md that reach a model that picks the skill itself.
SKILL_BYTES = {"codex": 40_000, "opencode": 50 * 1024, "gemini": 64 * 1024}
SKILL_LINES = {"opencode": 2_000}
LISTING_CHARACTERS = 8_000  # Claude Code's list of skills, in a window of 200,000 tokens
FOLLOW_IMPORTS = ("claude", "copilot", "gemini")  # `@PATH` in CLAUDE.md or GEMINI.md, and in what that brings
CHAIN_BYTES = 32 * 1024  # Codex's AGENTS.md files together


def titles(names: Iterable[str]) -> str:
    *others, last = [registry.load(name).PROFILE.title for name in names]
    return f"{', '.join(others)} and {last}" if others else last
