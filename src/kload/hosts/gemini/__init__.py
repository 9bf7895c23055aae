"""Gemini CLI: hook payloads to events, and replies to hook output."""

from __future__ import annotations

import os

from kload import model
from kload.hosts import envelope
from kload.hosts.gemini import history
from kload.hosts.gemini.profile import PROFILE, PROMPT, REQUEST, UNKEPT
from kload.hosts.payload import folder, mapping, text
from kload.model import Event, HookCall, Reply
from kload.profile import Channel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = ["PROFILE", "decode", "encode"]

_CAUSES = {"resume": "resumed", "clear": "cleared"}
_OPENING, _OPENING_END = "<session_context>", "</session_context>"
_HOOK_TEXT, _HOOK_TEXT_END = "<hook_context>", "</hook_context>"
_ATTACHMENTS = "\n--- Content from referenced files ---"


def decode(payload: dict[str, Any], event: str) -> HookCall | None:
    name, cwd = text(payload, "hook_event_name"), folder(payload, "cwd")
    firing = HookCall(
        (),
        session=text(payload, "session_id"),
        cwd=cwd,
        transcript=text(payload, "transcript_path"),
        payload=payload,
    )
    if name in ("BeforeTool", "AfterTool"):
        from kload.hosts.gemini import tools

        tools.describe(firing, before=name == "BeforeTool")
    else:
        firing.events, firing.channels = _moment(name, firing)
    return firing if firing.events else None


def _moment(name: str, firing: HookCall) -> tuple[tuple[Event, ...], tuple[Channel, ...]]:
    payload = firing.payload
    if name == "SessionStart":
        # Headless, text given here goes in front of the user's prompt, and a resume then drops both. So where
        # the session is recorded, and can be resumed, the text waits for the prompt's own hook.
        start = Event("start", cause=_CAUSES.get(text(payload, "source"), "new"))
        return (start,), () if os.path.exists(firing.transcript) else (UNKEPT,)
    if name == "BeforeAgent":
        prompt = text(payload, "prompt").lstrip()
        channel = UNKEPT if prompt.startswith((_HOOK_TEXT, "/", "?")) else PROMPT
        return (*history.losses(firing), *_prompt(prompt, firing.cwd)), (channel,)
    if name == "BeforeModel" and _first_message(payload).startswith(_OPENING):
        return (*history.losses(firing), Event("batch end")), (REQUEST,)
    if name == "BeforeModel":
        from kload.hosts.gemini import callers

        callers.identify_request(firing, _first_message(payload))
        return (Event("batch end"),) if firing.agent_id else (), ()
    if name == "PreCompress" and (text(payload, "trigger") == "manual" or history.is_full(firing)):
        return (Event("before compaction", cause=text(payload, "trigger")),), ()
    if name == "AfterAgent":
        return (Event("stop"),), ()
    if name == "SessionEnd":
        return (Event("end", cause="cleared" if text(payload, "reason") == "clear" else ""),), ()
    return (), ()


def _prompt(prompt: str, cwd: str) -> tuple[Event, ...]:
    if prompt.startswith(_HOOK_TEXT):
        prompt = prompt.partition(_HOOK_TEXT_END)[2]
    typed, _, attached = prompt.partition(_ATTACHMENTS)
    touched: tuple[model.Touch, ...] = ()
    for line in attached.split("\n"):
        if line.startswith("Content from @") and line.endswith(":"):
            from kload.hosts.touches import of_file

            touched += of_file(line.removeprefix("Content from @")[:-1], "mention", cwd)
    words = typed.strip()
    event = Event("prompt", text=words, touches=touched)
    # Headless, the host leaves a typed `/name` as it is.
    if words.startswith("/") and "/" not in (name := words.split()[0][1:]):
        return Event("skill", name=name, cause="prompt"), event
    return (event,)


def _first_message(payload: dict[str, Any]) -> str:
    messages = mapping(payload, "llm_request").get("messages")
    first = messages[0] if isinstance(messages, list) and messages else None
    return text(first, "content") if isinstance(first, dict) else ""


def encode(firing: HookCall, reply: Reply) -> str:
    specific: dict[str, Any] = {}
    if reply.append:
        specific["additionalContext"] = reply.append
    if reply.rewrite:
        arguments = mapping(firing.payload, "tool_input")
        specific["tool_input"] = arguments | {"prompt": reply.rewrite + text(arguments, "prompt")}
    if reply.standing and firing.channel("standing"):
        # The host keeps the messages that we leave out, and rebuilds those we send without their signatures.
        opening, end, rest = _first_message(firing.payload).partition(_OPENING_END)
        content = f"{opening}{end}\n\n{reply.standing}\n\n{rest}"
        specific["llm_request"] = {"messages": [{"role": "user", "content": content}]}
    denial = {"decision": "deny", "reason": reply.deny} if reply.deny else {}
    return envelope.dumps(firing.payload, specific, reply.report, **denial)
