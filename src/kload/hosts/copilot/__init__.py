"""Copilot CLI: hook payloads to events, and replies to hook output."""

from __future__ import annotations

from kload.hosts import envelope, prompts
from kload.hosts.copilot import transcript
from kload.hosts.copilot.profile import CONTEXT, DENIAL, PROFILE, PROMPT, TOOL_RESULT
from kload.hosts.payload import folder, mapping, text
from kload.model import Event, HookCall, Reply
from kload.profile import Channel
from kload.store import fastjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = ["PROFILE", "decode", "encode"]

_ENDINGS = {"agentStop": "stop", "sessionEnd": "end"}
# A payload does not name its event. Without `--event`, the first of these keys tells.
_TELLING_KEYS = (
    ("toolResult", "postToolUse"),
    ("toolName", "preToolUse"),
    ("prompt", "userPromptTransformed"),
    ("source", "sessionStart"),
    ("trigger", "preCompact"),
    ("stopReason", "agentStop"),
    ("agentName", "subagentStart"),
    ("reason", "sessionEnd"),
)
_SKILL_OPENS, _SKILL_CLOSES = '<skill-context name="', "</skill-context>"


def decode(payload: dict[str, Any], event: str) -> HookCall | None:
    event = event or next((name for key, name in _TELLING_KEYS if key in payload), "")
    cwd = folder(payload, "cwd")
    events, channels = _moment(event, payload, cwd)
    if not events:
        return None
    # A subagent's `sessionId` is its parent's when it starts, and its own from then on.
    session, agent_id = text(payload, "parentAgentId", "sessionId"), text(payload, "agentId")
    record = transcript.locate(text(payload, "transcriptPath"), session, agent_id)
    agent = text(payload, "agentType", "agentName")
    if not agent and events[0].kind in ("start", "prompt"):
        agent = transcript.main_agent(record)
    return HookCall(
        events,
        session=session,
        cwd=cwd,
        agent_id=agent_id or (agent if event == "subagentStart" else ""),
        agent=agent,
        channels=channels,
        transcript=record,
        payload=payload,
        call=payload.get("toolArgs"),
        issued=_issued(payload),
    )


def _issued(payload: dict[str, Any]) -> float:
    """The calls of one reply are all stamped before the first of their hooks runs."""
    milliseconds = payload.get("timestamp")
    return milliseconds / 1000 if isinstance(milliseconds, int) and 0 < milliseconds < 1e15 else 0


def _moment(name: str, payload: dict[str, Any], cwd: str) -> tuple[tuple[Event, ...], tuple[Channel, ...]]:
    if name == "sessionStart":
        cause = "resumed" if text(payload, "source") == "resume" else "new"
        return (Event("start", cause=cause),), (CONTEXT,)
    if name == "subagentStart":
        return (Event("start", cause="new"),), (PROMPT,)
    if name in ("userPromptTransformed", "userPromptSubmitted"):
        return _prompt(prompts.without_ours(text(payload, "prompt"))), (PROMPT,)
    if name == "preToolUse":
        from kload.hosts.copilot.tools import before

        return before(text(payload, "toolName"), payload.get("toolArgs"), cwd), (CONTEXT, DENIAL)
    if name == "postToolUse":
        from kload.hosts.copilot.tools import after

        output = text(mapping(payload, "toolResult"), "textResultForLlm")
        return (after(text(payload, "toolName"), payload.get("toolArgs"), output, cwd),), (TOOL_RESULT,)
    if name == "preCompact":  # nothing follows it, and what is sent from now on outlives the summary
        before_it = Event("before compaction", cause=text(payload, "trigger"))
        return (before_it, Event("start", cause="compacted")), ()
    return ((Event(_ENDINGS[name]),) if name in _ENDINGS else ()), ()


def _prompt(prompt: str) -> tuple[Event, ...]:
    """A typed skill is expanded in the interactive screen, and stays literal under `-p`."""
    words, *expansions = prompt.split(_SKILL_OPENS)
    skills = [expansion.partition('"')[0] for expansion in expansions]
    words += "".join(expansion.partition(_SKILL_CLOSES)[2] for expansion in expansions)
    return prompts.events(words, skills or prompts.mentions(words, "/"))


def encode(firing: HookCall, reply: Reply) -> str:
    output: dict[str, str] = {}
    context = "\n\n".join(filter(None, (reply.deny, reply.append)))
    if context and (prompt := text(firing.payload, "transformedPrompt")):
        output["modifiedTransformedPrompt"] = f"{prompt}\n\n<system_reminder>\n{context}\n</system_reminder>"
    elif context:
        before_task = "agentName" in firing.payload
        output["additionalContext"] = f"{context}\n\n{prompts.TASK_FOLLOWS}" if before_task else context
    if reply.deny:
        output |= envelope.denial(envelope.TURNED_BACK)
    progress = {"type": "progress", "message": reply.report} if reply.report else {}
    return "\n".join(fastjson.dumps(line) for line in (progress, output) if line)
