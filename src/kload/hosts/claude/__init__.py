"""Claude Code: hook payloads to events, and replies to hook output."""

from __future__ import annotations

from kload import model
from kload.hosts.claude.profile import CONTEXT, DENIAL, PROFILE, TASK, TOOL_CONTEXT
from kload.hosts.payload import folder, mapping, text
from kload.model import Channel, Event, Firing, Reply
from kload.store import fastjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = ["PROFILE", "decode", "encode"]

_CAUSES = {"resume": model.RESUMED, "fork": model.FORKED, "clear": model.CLEARED, "compact": model.COMPACTED}
_ENDINGS = {"Stop": model.STOP, "SubagentStop": model.STOP, "SessionEnd": model.END}
# Grok, Cursor and Copilot run Claude's hooks too, with payloads that pass for Claude's but for these keys.
_FOREIGN_KEYS = (
    "workspaceRoot",
    "workspace_roots",
    "cursor_version",
    "conversation_id",
    "sessionId",
    "timestamp",
)
_REPORT_CHARACTERS = 9_000  # the host cuts a message to the user at 10,000 too


def decode(payload: dict[str, Any], event: str) -> Firing | None:
    if any(key in payload for key in _FOREIGN_KEYS):
        return None
    name, cwd = text(payload, "hook_event_name"), folder(payload, "cwd")
    agent_id, agent = text(payload, "agent_id"), text(payload, "agent_type")
    if name == "SubagentStop" and not agent:
        return None  # the summariser
    if name == "SubagentStart" and not agent_id:
        agent_id = agent
    events, channels = _moment(name, payload, cwd)
    if not events:
        return None
    return Firing(
        events,
        session=text(payload, "session_id"),
        cwd=cwd,
        agent_id=agent_id,
        agent=agent,
        channels=channels,
        later=CONTEXT if events[0].kind == model.SPAWN else None,
        transcript=_transcript(payload, agent_id),
        payload=payload,
    )


def _moment(name: str, payload: dict[str, Any], cwd: str) -> tuple[tuple[Event, ...], tuple[Channel, ...]]:
    if name == "SessionStart":
        return (Event(model.START, cause=_CAUSES.get(text(payload, "source"), model.NEW)),), (CONTEXT,)
    if name == "SubagentStart":
        inherits = text(payload, "agent_type") == "fork"
        return (Event(model.START, cause=model.FORKED if inherits else model.NEW),), (CONTEXT,)
    if name == "UserPromptSubmit":
        prompt = text(payload, "prompt")
        typed = "" if prompt.lstrip().startswith("<task-notification>") else prompt
        return (Event(model.PROMPT, text=typed),), (CONTEXT,)
    if name == "UserPromptExpansion":
        return (Event(model.SKILL, name=text(payload, "command_name"), cause=model.PROMPT),), (CONTEXT,)
    if name == "PreToolUse":
        return _before_tool(text(payload, "tool_name"), mapping(payload, "tool_input"), cwd)
    if name == "PostToolUse":
        from kload.hosts.claude.tools import after

        return (after(payload, cwd),), (TOOL_CONTEXT,)
    if name == "PostToolBatch":
        return (Event(model.BATCH_END),), (CONTEXT,)
    if name == "PreCompact":
        return (Event(model.BEFORE_COMPACT, cause=text(payload, "trigger")),), ()
    return ((Event(_ENDINGS[name]),) if name in _ENDINGS else ()), ()


def _before_tool(
    tool: str, arguments: dict[str, Any], cwd: str
) -> tuple[tuple[Event, ...], tuple[Channel, ...]]:
    if tool in ("Agent", "Task"):
        agent = text(arguments, "subagent_type", "agent_type") or "general-purpose"
        task = text(arguments, "prompt")
        return (Event(model.SPAWN, name=agent, text=task),), (TASK,) if task else ()
    if tool == "Workflow":
        return (Event(model.SPAWN),), ()  # it launches agents that it does not name
    if tool == "Skill":
        return (Event(model.SKILL, name=text(arguments, "skill", "name", "skill_name")),), (TOOL_CONTEXT,)
    from kload.hosts.claude.tools import before

    return (before(tool, arguments, cwd),), (TOOL_CONTEXT, DENIAL)


def _transcript(payload: dict[str, Any], agent_id: str) -> str:
    main = text(payload, "transcript_path")
    if not agent_id or not main:
        return main
    return text(payload, "agent_transcript_path") or (
        f"{main.removesuffix('.jsonl')}/subagents/agent-{agent_id}.jsonl"
    )


def encode(firing: Firing, reply: Reply) -> str:
    specific: dict[str, Any] = {}
    if reply.append:
        specific["additionalContext"] = reply.append
    if reply.rewrite:
        arguments = mapping(firing.payload, "tool_input")
        specific["updatedInput"] = arguments | {"prompt": reply.rewrite + text(arguments, "prompt")}
    if reply.deny:
        specific |= {"permissionDecision": "deny", "permissionDecisionReason": reply.deny}
    output: dict[str, Any] = {}
    if reply.report:
        output["systemMessage"] = _shortened(reply.report)
    if specific:
        output["hookSpecificOutput"] = {"hookEventName": firing.payload["hook_event_name"], **specific}
    return fastjson.dumps(output) if output else ""


def _shortened(report: str) -> str:
    if CONTEXT.measure(report) <= _REPORT_CHARACTERS:
        return report
    start = report[: _REPORT_CHARACTERS // 2 - 100].rpartition("\n")[0]
    return f"{start}\n   … `kload log` has the rest"
