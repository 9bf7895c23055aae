"""Claude Code: hook payloads to events, and replies to hook output."""

from __future__ import annotations

import os

from kload.engine import spares
from kload.hosts import envelope
from kload.hosts.claude.profile import CONTEXT, DENIAL, ONE_PART, PROFILE, TASK, TOOL_CONTEXT
from kload.hosts.payload import folder, mapping, text
from kload.model import Event, HookCall, Reply
from kload.profile import Channel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = ["PROFILE", "decode", "encode"]

_CAUSES = {"resume": "resumed", "fork": "forked", "clear": "cleared", "compact": "compacted"}
_ENDINGS = {"Stop": "stop", "SubagentStop": "stop", "SessionEnd": "end"}
# Grok, Cursor and Copilot run Claude's hooks too, with payloads that pass for Claude's but for these keys.
_FOREIGN_KEYS = (
    "workspaceRoot",
    "workspace_roots",
    "cursor_version",
    "conversation_id",
    "sessionId",
)
_REPORT_CHARACTERS = 9_000  # the host cuts a message to the user at 10,000 too


def decode(payload: dict[str, Any], event: str) -> HookCall | None:
    if any(key in payload for key in _FOREIGN_KEYS) or (
        "timestamp" in payload and not _is_own_session(payload)
    ):
        return None
    name, cwd = text(payload, "hook_event_name"), folder(payload, "cwd")
    agent_id, agent = text(payload, "agent_id"), text(payload, "agent_type")
    if name == "SubagentStop" and not agent:
        return None  # the summariser
    events, channels = _moment(name, payload, cwd)
    if not events:
        return None
    return HookCall(
        events,
        session=text(payload, "session_id"),
        cwd=cwd,
        started_in=os.environ.get("CLAUDE_PROJECT_DIR", ""),
        agent_id=agent_id or (agent if name == "SubagentStart" else ""),
        agent=agent,
        channels=channels,
        later=CONTEXT if events[0].kind == "spawn" else None,
        transcript=_transcript(payload, agent_id),
        payload=payload,
        call=payload.get("tool_input"),
    )


def _is_own_session(payload: dict[str, Any]) -> bool:
    return os.environ.get("CLAUDE_CODE_SESSION_ID") == text(payload, "session_id")


def _moment(name: str, payload: dict[str, Any], cwd: str) -> tuple[tuple[Event, ...], tuple[Channel, ...]]:
    if name == "SessionStart":
        return (Event("start", cause=_CAUSES.get(text(payload, "source"), "new")),), (CONTEXT,)
    if name == "SubagentStart":
        cause = "cloned" if text(payload, "agent_type") == "fork" else "new"
        if not text(payload, "agent_id"):
            cause = "cleared"  # with nothing to tell one launch from the next, each starts afresh
        return (Event("start", cause=cause),), (_gated(payload, spares.SPAWN_CALM),)
    if name == "UserPromptSubmit":
        prompt = text(payload, "prompt")
        typed = "" if prompt.lstrip().startswith("<task-notification>") else prompt
        return (Event("prompt", text=typed),), (_gated(payload, spares.PROMPT_CALM),)
    if name == "UserPromptExpansion":
        return (Event("skill", name=text(payload, "command_name"), cause="prompt"),), (CONTEXT,)
    if name == "PreToolUse":
        return _before_tool(text(payload, "tool_name"), mapping(payload, "tool_input"), cwd)
    if name == "PostToolUse":
        from kload.hosts.claude.tools import after

        return (after(payload, cwd),), (TOOL_CONTEXT,)
    if name == "PostToolBatch":
        return (Event("batch end"),), (CONTEXT,)
    if name == "PreCompact":
        return (Event("before compaction", cause=text(payload, "trigger")),), ()
    cause = "cleared" if text(payload, "reason") == "clear" else ""
    return ((Event(_ENDINGS[name], cause=cause),) if name in _ENDINGS else ()), ()


def _gated(payload: dict[str, Any], marker: str) -> Channel:
    """The same test that the spare commands make in the shell."""
    alone = _is_own_session(payload) and spares.is_set(PROFILE.name, text(payload, "session_id"), marker)
    return ONE_PART if alone else CONTEXT


def _before_tool(
    tool: str, arguments: dict[str, Any], cwd: str
) -> tuple[tuple[Event, ...], tuple[Channel, ...]]:
    if tool in ("Agent", "Task"):
        agent, task = text(arguments, "subagent_type", "agent_type"), text(arguments, "prompt")
        cause = "cloned" if agent in ("fork", "") else ""  # with no name, the host may choose to fork
        spawn = Event("spawn", cause=cause, name=agent or "general-purpose", text=task)
        return (spawn,), ((TASK,) if task else ())
    if tool == "Workflow":
        return (Event("spawn"),), ()  # it launches agents that it does not name
    if tool == "Skill":
        return (Event("skill", name=text(arguments, "skill", "name", "skill_name")),), (TOOL_CONTEXT,)
    from kload.hosts.claude.tools import before

    return (before(tool, arguments, cwd),), (TOOL_CONTEXT, DENIAL)


def _transcript(payload: dict[str, Any], agent_id: str) -> str:
    main = text(payload, "transcript_path")
    if not agent_id or not main:
        return main
    return text(payload, "agent_transcript_path") or (
        f"{main.removesuffix('.jsonl')}/subagents/agent-{agent_id}.jsonl"
    )


def encode(firing: HookCall, reply: Reply) -> str:
    specific: dict[str, Any] = {}
    if reply.append:
        specific["additionalContext"] = reply.append
    if reply.rewrite:
        arguments = mapping(firing.payload, "tool_input")
        specific["updatedInput"] = arguments | {"prompt": reply.rewrite + text(arguments, "prompt")}
    if reply.deny:
        specific |= envelope.denial(reply.deny)
    return envelope.dumps(firing.payload, specific, _shortened(reply.report))


def _shortened(report: str) -> str:
    if CONTEXT.measure(report) <= _REPORT_CHARACTERS:
        return report
    start = report[: _REPORT_CHARACTERS // 2 - 100].rpartition("\n")[0]
    return f"{start}\n   … `kload log` has the rest"
