"""Copilot CLI: hook payloads to events, and replies to hook output."""

from __future__ import annotations

from kload.hosts import TURNED_BACK, Moment, denial, folder, mapping, prompts, text, touches
from kload.hosts.copilot import transcript
from kload.hosts.copilot.profile import CONTEXT, DENIAL, PROFILE, PROMPT, TOOL_RESULT
from kload.model import (
    AfterTool,
    BeforeCompaction,
    BeforeTool,
    End,
    Event,
    HookCall,
    Prompt,
    Reply,
    SkillLoad,
    Start,
    Stop,
    Touch,
)
from kload.store import jsontext

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kload.hosts import Payload
    from kload.model import Tool


__all__ = ["PROFILE", "decode", "encode"]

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


def decode(payload: Payload, event: str) -> HookCall | None:
    event = event or _event_by_keys(payload)
    cwd = folder(payload, "cwd")
    moment = _moment(event, payload, cwd)
    if moment is None:
        return None
    # A subagent's `sessionId` is its parent's when it starts, and its own from then on.
    session, agent_id = text(payload, "parentAgentId", "sessionId"), text(payload, "agentId")
    record = transcript.locate(text(payload, "transcriptPath"), session, agent_id)
    agent = text(payload, "agentType", "agentName")
    if not agent and isinstance(moment.events[0], (Start, Prompt)):
        agent = transcript.main_agent(record)
    return HookCall(
        moment.events,
        session=session,
        cwd=cwd,
        agent_id=agent_id or (agent if event == "subagentStart" else ""),
        agent=agent,
        channels=moment.channels,
        transcript=record,
        payload=payload,
        arguments=payload.get("toolArgs"),
        issued=_issued(payload),
    )


def _issued(payload: Payload) -> float:
    """The calls of one reply are all stamped before the first of their hooks runs."""
    milliseconds = payload.get("timestamp")
    return milliseconds / 1000 if isinstance(milliseconds, int) and 0 < milliseconds < 1e15 else 0


def _event_by_keys(payload: Payload) -> str:
    for key, name in _TELLING_KEYS:
        if key in payload:
            return name
    return ""


def _moment(name: str, payload: Payload, cwd: str) -> Moment | None:
    if name == "sessionStart":
        return Moment((Start(cause="resumed" if text(payload, "source") == "resume" else "new"),), (CONTEXT,))
    if name == "subagentStart":
        return Moment((Start(),), (PROMPT,))
    if name in ("userPromptTransformed", "userPromptSubmitted"):
        return Moment(_prompt(prompts.without_ours(text(payload, "prompt"))), (PROMPT,))
    if name in ("preToolUse", "postToolUse"):
        tool, given = text(payload, "toolName"), payload.get("toolArgs")
        if name == "preToolUse":
            return Moment(_before_tool(tool, given, cwd), (CONTEXT, DENIAL))
        output = text(mapping(payload, "toolResult"), "textResultForLlm")
        return Moment((_after_tool(tool, given, output, cwd),), (TOOL_RESULT,))
    if name == "preCompact":  # nothing follows it, and what is sent from now on outlives the summary
        return Moment((BeforeCompaction(trigger=text(payload, "trigger")), Start(cause="compacted")))
    if name == "agentStop":
        return Moment((Stop(),))
    return Moment((End(),)) if name == "sessionEnd" else None


def _prompt(prompt: str) -> tuple[Event, ...]:
    """A typed skill is expanded in the interactive screen, and stays literal under `-p`."""
    words, *expansions = prompt.split(_SKILL_OPENS)
    skills = [expansion.partition('"')[0] for expansion in expansions]
    words += "".join(expansion.partition(_SKILL_CLOSES)[2] for expansion in expansions)
    return prompts.events(words, skills or prompts.mentions(words, "/"))


def encode(call: HookCall, reply: Reply) -> str:
    output: dict[str, object] = {}
    context = "\n\n".join(filter(None, (reply.deny, reply.append)))
    prompt = text(call.payload, "transformedPrompt")
    if context and prompt:
        output["modifiedTransformedPrompt"] = f"{prompt}\n\n<system_reminder>\n{context}\n</system_reminder>"
    elif context:
        before_task = "agentName" in call.payload
        output["additionalContext"] = f"{context}\n\n{prompts.TASK_FOLLOWS}" if before_task else context
    if reply.deny:
        output |= denial(TURNED_BACK)
    progress = {"type": "progress", "message": reply.report} if reply.report else {}
    return "\n".join(jsontext.dumps(line) for line in (progress, output) if line)


# Tool calls


_FILE_TOOLS: dict[str, Tool] = {
    "view": "read",
    "create": "create",
    "edit": "edit",
    "str_replace": "edit",
    "insert": "edit",
}
_SHELLS = ("bash", "powershell")
_SEARCHES = ("grep", "rg", "glob")


def _arguments(given: Any) -> dict[str, Any]:
    """They come as an object, as JSON text, or for `apply_patch` as the bare patch."""
    if isinstance(given, str):
        try:
            given = jsontext.loads(given) if given.startswith("{") else {"input": given}
        except ValueError:
            return {}
    return given if isinstance(given, dict) else {}


def _before_tool(tool: str, given: Any, cwd: str) -> tuple[Event, ...]:
    arguments = _arguments(given)
    if tool == "skill":
        return (SkillLoad(name=text(arguments, "skill")),)
    if tool == "str_replace_editor":
        tool = text(arguments, "command")
    touched: tuple[Touch, ...] = ()
    if tool in _FILE_TOOLS:
        touched = touches.of_file(text(arguments, "path"), _FILE_TOOLS[tool], cwd)
    elif tool == "apply_patch":
        touched = touches.of_patch(text(arguments, "input", "patch"), cwd)
    elif tool in _SHELLS:
        touched = touches.of_shell(text(arguments, "command"), cwd)
    elif tool in _SEARCHES:
        pattern = text(arguments, "pattern" if tool == "glob" else "glob")
        paths = arguments.get("paths")
        for path in paths if isinstance(paths, list) and paths else [text(arguments, "paths", "path")]:
            touched += touches.of_search(str(path), pattern, cwd)
    return (BeforeTool(touches=touched),)


def _after_tool(tool: str, given: Any, output: str, cwd: str) -> Event:
    if tool in _SHELLS:
        return touches.after_shell(text(_arguments(given), "command"), output, cwd)
    return touches.after_search(output, cwd) if tool in _SEARCHES else AfterTool()
