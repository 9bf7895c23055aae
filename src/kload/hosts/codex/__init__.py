"""Codex, as measured on version 0.177.3: hook payloads to events, and replies to hook output."""

from __future__ import annotations

import os

from kload import hosts
from kload.engine import context as contexts
from kload.engine import multipart
from kload.hosts import (
    TURNED_BACK,
    Moment,
    denial,
    envelope,
    folder,
    mapping,
    prompts,
    stopping,
    text,
)
from kload.hosts.codex import transcript
from kload.model import (
    AfterTool,
    BatchEnd,
    BeforeCompaction,
    BeforeTool,
    Channel,
    End,
    HookCall,
    Profile,
    Start,
    Stop,
    UserFolder,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.hosts import Payload
    from kload.model import Event, HostsCopy, Reply, StartCause


# Our hook entries lift the host's limit, which would cut at 10,000 bytes.
CONTEXT = Channel("context", "append", 1_200_000, "bytes")
DENIAL = Channel("denial", "deny", 1_200_000, "bytes")
# No entry can lift the limit at a stop.
STOP = Channel("stop", "deny", 10_000, "bytes", escapes=(("&", "&amp;"), ("<", "&lt;"), (">", "&gt;")))

PROFILE = Profile(
    "codex",
    "Codex",
    channels=(CONTEXT, DENIAL, STOP),
    user_folders=(UserFolder("codex", ".codex", ("KLOAD_CODEX_DIR", "CODEX_HOME")),),
    project_folder=".codex",
    instruction_names=("AGENTS.override.md",),
    configs=("{codex}/kload.json", ".codex/kload.json"),
    skill_dirs=(".agents/skills", ".codex/skills", "{skills}", "{codex}/skills"),
    overrides={"AGENTS.md": "AGENTS.override.md"},
    framed=True,
    holds_subagent_stops=True,
)


_CAUSES: dict[str, StartCause] = {
    "resume": "resumed",
    "fork": "forked",
    "clear": "cleared",
    "compact": "compacted",
}
_ROLLOUT_WAIT_SECONDS = 0.25
_VIEWERS = ("cat ", "head ", "tail ", "nl ", "sed -n ")


def decode(payload: Payload, event: str) -> HookCall | None:
    moment = _moment(text(payload, "hook_event_name"), payload)
    if moment is None:
        return None
    return HookCall(
        moment.events,
        session=text(payload, "session_id"),
        cwd=_session_folder(payload),
        agent_id=text(payload, "agent_id"),
        agent=text(payload, "agent_type"),
        channels=moment.channels,
        transcript=text(payload, "agent_transcript_path", "transcript_path"),
        payload=payload,
        arguments=payload.get("tool_input"),
        hosts_copy=_agents_copy(payload),
    )


def _agents_copy(payload: Payload) -> HostsCopy | None:
    if text(payload, "hook_event_name") != "SubagentStart":
        return None
    from kload.hosts.codex import agent_files

    return agent_files.copy_of(text(payload, "agent_type"), folder(payload, "cwd"))


def _session_folder(payload: Payload) -> str:
    """A shell call's `cwd` is its own, and may lie elsewhere. Codex runs us in the session's."""
    if text(payload, "tool_name") == "Bash" and os.path.exists(text(payload, "transcript_path")):
        return os.getcwd()
    return folder(payload, "cwd")


def _moment(name: str, payload: Payload) -> Moment | None:
    if name == "SessionStart":
        return Moment((Start(cause=_CAUSES.get(text(payload, "source"), "new")),), (CONTEXT,))
    if name == "SubagentStart":
        is_fork = transcript.is_fork(text(payload, "transcript_path"))
        return Moment((Start(cause="forked" if is_fork else "new"),), (CONTEXT,))
    if name == "UserPromptSubmit":
        prompt = text(payload, "prompt")
        skills = transcript.skill_files(text(payload, "transcript_path"), prompts.mentions(prompt, "$"))
        return Moment(prompts.events(prompt, skills), (CONTEXT,))
    if name == "PreToolUse":
        return Moment(_before_tool(payload), (CONTEXT, DENIAL))
    if name == "PostToolUse":
        return None if _was_plain_read(payload) else Moment((_after_tool(payload),), (CONTEXT,))
    if name == "PreModelRequest" and text(payload, "kind") == "sampling":
        return Moment((BatchEnd(),)) if _awaits_batch_end(payload) else None
    if name == "PreCompact":
        return Moment((BeforeCompaction(trigger=text(payload, "trigger")),))
    if name == "PostCompact" and text(payload, "agent_id"):  # the main thread gets a SessionStart instead
        return Moment((Start(cause="compacted"),))
    if name in ("Stop", "SubagentStop"):
        return stopping(payload, STOP)
    return Moment((End(),)) if name == "SessionEnd" else None


def _awaits_batch_end(payload: Payload) -> bool:
    """It comes before every request and takes no text, so it is not worth reading the project for."""
    context = contexts.path_of(PROFILE.name, text(payload, "session_id"), text(payload, "agent_id"))
    return os.path.exists(context + multipart.DUE)


def answer(payload: Payload) -> str:
    """Refuse a call that a translated agent's tool list does not grant, since Codex has no such list."""
    agent = text(payload, "agent_type")
    if not agent or text(payload, "hook_event_name") != "PreToolUse":
        return ""
    from kload.hosts.codex.denials import refusal

    command = text(mapping(payload, "tool_input"), "command")
    reason = refusal(agent, text(payload, "tool_name"), command, _session_folder(payload), PROFILE)
    return envelope(payload, denial(reason)) if reason else ""


def encode(call: HookCall, reply: Reply) -> str:
    if reply.deny and call.event(Stop):
        return envelope(call.payload, {}, reply.report, decision="block", reason=reply.deny)
    specific = denial(TURNED_BACK) if reply.deny else {}
    # A denial's reason is a tool result, which Codex shortens; context beside it arrives whole.
    context = "\n\n".join(filter(None, (reply.deny, reply.append)))
    if context:
        specific["additionalContext"] = context
    return envelope(call.payload, specific, reply.report)


# Tool calls


def _before_tool(payload: Payload) -> tuple[Event, ...]:
    tool, arguments, cwd = text(payload, "tool_name"), mapping(payload, "tool_input"), folder(payload, "cwd")
    if tool == "Bash":
        event = hosts.shell.before(text(arguments, "command"), cwd)
    elif tool == "apply_patch":
        event = BeforeTool(touches=hosts.touches.of_patch(text(arguments, "command"), cwd))
    elif tool == "view_image":
        event = BeforeTool(touches=hosts.touches.of_file(text(arguments, "path"), "read", cwd))
    else:
        event = BeforeTool(touches=hosts.other_tools.touched(tool, arguments, cwd))
    return (event, *hosts.touches.skill_events(event.touches))


def _was_plain_read(payload: Payload) -> bool:
    """Codex reads files through the shell. All that such a call brings has gone before it ran."""
    script = text(mapping(payload, "tool_input"), "command")
    is_plain = script.startswith(_VIEWERS) and not any(sign in script for sign in ";&|>`$(\n")
    return is_plain and not _may_be_required(payload)


def _may_be_required(payload: Payload) -> bool:
    return multipart.Markers(PROFILE.name, text(payload, "session_id")).is_set(multipart.WORK)


def _after_tool(payload: Payload) -> AfterTool:
    """For a command that outlasts its call, this comes when the model polls it and finds it over."""
    if text(payload, "tool_name") != "Bash":
        return AfterTool()
    script, output = text(mapping(payload, "tool_input"), "command"), text(payload, "tool_response")
    return hosts.shell.after(script, output, folder(payload, "cwd"), failed=_has_failed(payload))


def _has_failed(payload: Payload) -> bool:
    """Only the rollout has the exit status. It is worth waiting for where a rule may ask for it."""
    seconds = _ROLLOUT_WAIT_SECONDS if _may_be_required(payload) else 0
    return transcript.has_failed(text(payload, "transcript_path"), text(payload, "tool_use_id"), seconds)
