"""Grok: hook payloads to events, and replies to hook output. Only tool events reach its model."""

from __future__ import annotations

from kload.hosts import envelope, prompts
from kload.hosts.grok import transcript
from kload.hosts.grok.profile import DENIAL, PROFILE, TASK, TOOL_CONTEXT, WRITE_CONTEXT
from kload.hosts.payload import folder, mapping, text
from kload.model import Event, HookCall, Reply
from kload.profile import Channel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = ["PROFILE", "decode", "encode"]

_CAUSES = {"load": "resumed", "resume": "resumed", "fork": "forked", "clear": "cleared"}
_ENDINGS = {"Stop": "stop", "SubagentStop": "stop", "SessionEnd": "end"}


def decode(payload: dict[str, Any], event: str) -> HookCall | None:
    name, cwd = text(payload, "hook_event_name"), folder(payload, "cwd")
    events, channels = _moment(name, payload, cwd)
    if not events:
        return None
    session, agent = text(payload, "session_id", "sessionId"), text(payload, "subagentType")
    records = transcript.session_folder(text(payload, "transcript_path"), session, cwd)
    is_subagent = bool(agent)
    if not agent:  # a compaction never names its agent, nor does a session that `--agent` started
        agent, is_subagent = transcript.agent_of(records)
    return HookCall(
        events,
        session=session,
        cwd=cwd,
        agent_id=session if is_subagent else "",
        agent=agent,
        channels=channels,
        transcript=transcript.history(records),
        family=folder(payload, "workspaceRoot", "cwd"),  # a child has its own session, and names no parent
        payload=payload,
        call=payload.get("tool_input"),
    )


def _moment(name: str, payload: dict[str, Any], cwd: str) -> tuple[tuple[Event, ...], tuple[Channel, ...]]:
    if name == "SessionStart":
        return (Event("start", cause=_CAUSES.get(text(payload, "source"), "new")),), ()
    if name == "UserPromptSubmit":
        prompt = prompts.without_ours(text(payload, "prompt"))
        return prompts.events(prompt, prompts.mentions(prompt, "/")), ()
    if name == "PreToolUse" and text(payload, "tool_name") == "spawn_subagent":
        arguments = mapping(payload, "tool_input")
        task = text(arguments, "prompt")
        if not task or text(arguments, "resume_from"):  # Grok has cut the payload, or the child is not new
            return (), ()
        agent = text(arguments, "subagent_type") or "general-purpose"
        return (Event("spawn", name=agent, text=task),), (TASK,)
    if name == "PreToolUse":
        from kload.hosts.grok.tools import before

        events = before(payload, cwd)
        writes = any(touch.how == "write" for touch in events[0].touches)
        return events, (WRITE_CONTEXT, DENIAL) if writes else (TOOL_CONTEXT,)
    if name in ("PostToolUse", "PostToolUseFailure"):
        from kload.hosts.grok.tools import after

        # Every call of a reply is announced before any of them runs.
        return (after(payload, cwd), Event("batch end")), (TOOL_CONTEXT,)
    if name == "PreCompact":
        return (Event("before compaction", cause=text(payload, "source")),), ()
    if name == "PostCompact":
        return (Event("start", cause="compacted"),), ()
    if name == "Stop" and text(payload, "reason") in ("shutdown", "channel_closed"):
        return (), ()  # it only echoes the SessionEnd
    if name == "SessionEnd" and text(payload, "subagentType"):
        return (), ()
    return ((Event(_ENDINGS[name]),) if name in _ENDINGS else ()), ()


def encode(firing: HookCall, reply: Reply) -> str:
    """Grok shows nothing of a hook that lets the call go on, so the report is left to `kload log`."""
    specific: dict[str, Any] = {}
    if context := "\n\n".join(filter(None, (reply.deny, reply.append))):
        specific["additionalContext"] = context
    if reply.rewrite:
        arguments = mapping(firing.payload, "tool_input")
        task = f"{reply.rewrite}{prompts.TASK_FOLLOWS}\n{text(arguments, 'prompt')}"
        specific["updatedInput"] = arguments | {"prompt": task}
    if reply.deny:
        from kload.hosts.grok.tools import harmless

        specific["updatedInput"] = harmless(text(firing.payload, "tool_name"), firing.cwd)
    return envelope.dumps(firing.payload, specific)
