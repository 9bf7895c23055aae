"""Copilot CLI as data, as measured on version 1.0.102."""

from __future__ import annotations

from kload.model import Channel, NativeRule, Profile, UserFolder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.model import Tool

_UNCUT = 1_200_000

CONTEXT = Channel("context", "append", _UNCUT, "bytes", lost_on=("resumed",))
PROMPT = Channel("prompt", "append", _UNCUT, "bytes")
TOOL_RESULT = Channel("tool result", "append", 10_000, "bytes")  # of 10,240 that all hooks share
DENIAL = Channel("denial", "deny", _UNCUT, "bytes", lost_on=("resumed",))
STOP = Channel("stop", "deny", _UNCUT, "bytes")

_LEAN_AGENTS = ("*", "!general-purpose")
_VIEW: tuple[Tool, ...] = ("read",)
_UNREAD = (".claude/CLAUDE.md", "CLAUDE.local.md")

PROFILE = Profile(
    "copilot",
    "Copilot CLI",
    channels=(CONTEXT, PROMPT, TOOL_RESULT, DENIAL),
    user_folders=(UserFolder("copilot", ".copilot", ("COPILOT_HOME",)),),
    project_folder=".github",
    configs=("{copilot}/kload.json", ".github/copilot/kload.json"),
    skill_dirs=(".github/skills", ".agents/skills", "{copilot}/skills", "{skills}"),
    loads=(
        NativeRule("copilot-md", scoped=False, not_for=_LEAN_AGENTS),
        NativeRule("copilot-instructions", scoped=False, not_for=_LEAN_AGENTS),
        NativeRule("copilot-instructions", scoped=True, tools=_VIEW, once=True),
        NativeRule("claude-rules", scoped=False, not_for=_LEAN_AGENTS),
        NativeRule("claude-rules", scoped=True, tools=_VIEW, once=True, dialect="floating"),
        NativeRule("claude-md", scoped=False, not_for=_LEAN_AGENTS, skips=_UNREAD),
        NativeRule("claude-md", scoped=True, tools=_VIEW, once=True, skips=_UNREAD),
        NativeRule("agents-md", scoped=False, not_for=_LEAN_AGENTS),
        NativeRule("agents-md", scoped=True, tools=_VIEW, once=True),
    ),
)
