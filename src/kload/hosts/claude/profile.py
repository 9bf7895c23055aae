"""Claude Code as data, as measured on version 2.1.358."""

from __future__ import annotations

from kload.model import Channel, NativeRule, Profile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.model import Tool

COMMANDS = 12  # per event; one more than the parts, so that a crash of one costs nothing
_ESCAPES = (("<system-reminder>", "&lt;system-reminder>"), ("</system-reminder>", "&lt;/system-reminder>"))

CONTEXT = Channel("context", "append", 10_000, parts=COMMANDS - 1, escapes=_ESCAPES)
ONE_PART = Channel("context", "append", 10_000, escapes=_ESCAPES)  # while the extra commands are skipped
TOOL_CONTEXT = Channel("tool context", "append", 10_000, parts=COMMANDS - 1, relayed=True, escapes=_ESCAPES)
TASK = Channel("task", "rewrite", 1_000_000)
DENIAL = Channel("denial", "deny", 50_000)
STOP = Channel("stop", "deny", 10_000, escapes=_ESCAPES)

_FILE_TOOLS: tuple[Tool, ...] = ("read", "edit", "create", "cat", "mention")
_HIDES_AGENTS_MD = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md")
_LEAN_AGENTS = ("Explore", "Plan")

PROFILE = Profile(
    "claude",
    "Claude Code",
    channels=(CONTEXT, TOOL_CONTEXT, TASK, DENIAL),
    project_folder=".claude",
    instruction_names=("CLAUDE.md", "CLAUDE.local.md"),
    loads=(
        NativeRule("claude-rules", scoped=False, user=True, not_for=_LEAN_AGENTS),
        NativeRule("claude-rules", scoped=True, tools=_FILE_TOOLS, user=True),
        NativeRule("claude-md", scoped=False, user=True, not_for=_LEAN_AGENTS),
        NativeRule("claude-md", scoped=True, tools=_FILE_TOOLS),
        NativeRule("agents-md", scoped=False, unless=_HIDES_AGENTS_MD, not_for=_LEAN_AGENTS),
        NativeRule("agents-md", scoped=True, tools=("read",), unless=_HIDES_AGENTS_MD),
    ),
    context_bytes=1_048_576,
    needs_inject=True,
    reads_mentions=True,
    subagent_start=CONTEXT,
    colour=True,
    forks_skills=True,
    prefers_user_skills=True,
    finds_nested_skills=True,
    ends_batches=True,
    holds_subagent_stops=True,
)
