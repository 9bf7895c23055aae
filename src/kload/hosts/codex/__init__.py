"""Codex: hook payloads to events, and replies to hook output."""

from __future__ import annotations

import os

from kload import model
from kload.hosts import envelope
from kload.hosts.codex.profile import CONTEXT, DENIAL, PROFILE
from kload.hosts.payload import folder, mapping, text
from kload.model import Event, HookCall, Reply
from kload.profile import Channel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = ["PROFILE", "answer", "decode", "encode"]

_CAUSES = {"resume": "resumed", "fork": "forked", "clear": "cleared", "compact": "compacted"}
_ENDINGS = {"Stop": "stop", "SubagentStop": "stop", "SessionEnd": "end"}


def decode(payload: dict[str, Any], event: str) -> HookCall | None:
    name = text(payload, "hook_event_name")
    events, channels = _moment(name, payload)
    if not events:
        return None
    return HookCall(
        events,
        session=text(payload, "session_id"),
        cwd=_session_folder(payload),
        agent_id=text(payload, "agent_id"),
        agent=text(payload, "agent_type"),
        channels=channels,
        transcript=text(payload, "agent_transcript_path", "transcript_path"),
        payload=payload,
        call=payload.get("tool_input"),
    )


def _session_folder(payload: dict[str, Any]) -> str:
    """A shell call's `cwd` is its own, and may lie elsewhere. Codex runs us in the session's."""
    if text(payload, "tool_name") == "Bash" and os.path.exists(text(payload, "transcript_path")):
        return os.getcwd()
    return folder(payload, "cwd")


def _moment(name: str, payload: dict[str, Any]) -> tuple[tuple[Event, ...], tuple[Channel, ...]]:
    if name == "SessionStart":
        return (Event("start", cause=_CAUSES.get(text(payload, "source"), "new")),), (CONTEXT,)
    if name == "SubagentStart":
        from kload.hosts.codex.transcript import is_fork

        inherits = is_fork(text(payload, "transcript_path"))
        return (Event("start", cause="forked" if inherits else "new"),), (CONTEXT,)
    if name == "UserPromptSubmit":
        from kload.hosts import prompts

        prompt = text(payload, "prompt")
        return prompts.events(prompt, prompts.mentions(prompt, "$")), (CONTEXT,)
    if name == "PreToolUse":
        return _before_tool(payload), (CONTEXT, DENIAL)
    if name == "PostToolUse":
        return (_after_tool(payload),), (CONTEXT,)
    if name == "PreModelRequest" and text(payload, "kind") == "sampling":
        return (Event("batch end"),), ()
    if name == "PreCompact":
        return (Event("before compaction", cause=text(payload, "trigger")),), ()
    if name == "PostCompact" and text(payload, "agent_id"):  # the main thread gets a SessionStart instead
        return (Event("start", cause="compacted"),), ()
    return ((Event(_ENDINGS[name]),) if name in _ENDINGS else ()), ()


def _before_tool(payload: dict[str, Any]) -> tuple[Event, ...]:
    from kload.hosts import touches

    tool, arguments, cwd = text(payload, "tool_name"), mapping(payload, "tool_input"), folder(payload, "cwd")
    touched: tuple[model.Touch, ...] = ()
    if tool == "Bash":
        touched = touches.of_shell(text(arguments, "command"), cwd)
    elif tool == "apply_patch":
        touched = touches.of_patch(text(arguments, "command"), cwd)
    elif tool == "view_image":
        touched = touches.of_file(text(arguments, "path"), "read", cwd)
    return (Event("before tool", touches=touched), *touches.skill_events(touched))


def _after_tool(payload: dict[str, Any]) -> Event:
    from kload.hosts import touches

    command = text(mapping(payload, "tool_input"), "command") if text(payload, "tool_name") == "Bash" else ""
    return touches.after_shell(command, text(payload, "tool_response"), folder(payload, "cwd"))


def answer(payload: dict[str, Any]) -> str:
    """Refuse a call that a translated agent's tool list does not grant, since Codex has no such list."""
    agent = text(payload, "agent_type")
    if not agent or text(payload, "hook_event_name") != "PreToolUse":
        return ""
    from kload.hosts.codex.denials import refusal

    command = text(mapping(payload, "tool_input"), "command")
    reason = refusal(agent, text(payload, "tool_name"), command, _session_folder(payload))
    return envelope.dumps(payload, envelope.denial(reason)) if reason else ""


def encode(firing: HookCall, reply: Reply) -> str:
    specific = envelope.denial(envelope.TURNED_BACK) if reply.deny else {}
    # A denial's reason is a tool result, which Codex shortens; context beside it arrives whole.
    if context := "\n\n".join(filter(None, (reply.deny, reply.append))):
        specific["additionalContext"] = context
    return envelope.dumps(firing.payload, specific, reply.report)
