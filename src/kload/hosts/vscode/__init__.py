"""VS Code's own chat agent, as measured on version 1.139.1: payloads to events, and replies to output."""

from __future__ import annotations

import sys

from kload import hosts
from kload.hosts import Moment, denial, envelope, folder, mapping, prompts, stopping, text
from kload.hosts.vscode import callers, losses, transcript
from kload.model import (
    AfterTool,
    BeforeCompaction,
    BeforeTool,
    Channel,
    Event,
    HookCall,
    Profile,
    Reply,
    Start,
    Touch,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kload.hosts import Payload
    from kload.model import StartCause, Tool


COMMANDS = 8  # before a tool call. They run one after another, and each costs a shell
# On Windows that shell is PowerShell, which is too slow to start for a part that is seldom there.
_PARTS = 1 if sys.platform == "win32" else COMMANDS
_UNCUT = 1_200_000
_RESULT = 8_100  # of 8,192 with the host's wrapping; more becomes the path of a file
# A chat starts again, empty but under the same id, when its first prompt is edited or retried.
_LOST_ON: tuple[StartCause, ...] = ("new", "pruned")

CONTEXT = Channel("context", "append", _UNCUT, "bytes", lost_on=_LOST_ON)
TOOL_CONTEXT = Channel("tool context", "append", _RESULT, parts=_PARTS, lost_on=_LOST_ON)
DENIAL = Channel("denial", "deny", _RESULT, lost_on=_LOST_ON)
STOP = Channel("stop", "deny", _UNCUT, "bytes", lost_on=_LOST_ON)

PROFILE = Profile(
    "vscode",
    "VS Code",
    channels=(CONTEXT, TOOL_CONTEXT, DENIAL, STOP),
    configs=(".vscode/kload.json",),
    skill_dirs=(".github/skills", ".agents/skills", "~/.copilot/skills", "{skills}"),
    has_quiet_line=False,
    holds_subagent_stops=True,
)

_STOPS = ("Stop", "SubagentStop")


def decode(payload: Payload, event: str) -> HookCall | None:
    name, cwd, record = (
        text(payload, "hook_event_name"),
        folder(payload, "cwd"),
        text(payload, "transcript_path"),
    )
    # Copilot CLI runs these entries too, with payloads of the same shape, and has entries of its own.
    moment = _moment(name, payload, cwd) if transcript.is_vscodes(record) else None
    if moment is None:
        return None
    tool_call = transcript.call_id(text(payload, "tool_use_id"))
    if name.startswith("Subagent"):
        caller = callers.Caller(transcript.call_id(text(payload, "agent_id")), text(payload, "agent_type"))
    elif name == "UserPromptSubmit":
        caller = callers.of_prompt(record, text(payload, "prompt"))
    elif tool_call:
        caller = callers.of_tool_call(record, tool_call)
    elif name in ("PreCompact", "Stop"):
        caller = callers.of_request(record)
    else:
        caller = callers.MAIN
    carrier = tool_call if name == "PreToolUse" else ""
    call = HookCall(
        moment.events,
        session=text(payload, "session_id"),
        cwd=cwd,
        agent_id=caller.id,
        agent=caller.agent,
        channels=moment.channels,
        transcript=record,
        payload=payload,
        arguments=payload.get("tool_input"),
        issued=transcript.issued(record, carrier) if carrier else 0,
        carrier=carrier,
    )
    return losses.noticed(call) if call.session and not caller.id and name in losses.EVENTS else call


def _moment(name: str, payload: Payload, cwd: str) -> Moment | None:
    if name in ("SessionStart", "SubagentStart"):
        return Moment((Start(),), (CONTEXT,))
    if name == "UserPromptSubmit":
        prompt = text(payload, "prompt")
        return Moment(prompts.events(prompt, prompts.mentions(prompt, "/")), (CONTEXT,))
    tool, arguments = text(payload, "tool_name"), mapping(payload, "tool_input")
    if name == "PreToolUse":
        return Moment(_before_tool(tool, arguments, cwd), (TOOL_CONTEXT, DENIAL))
    if name == "PostToolUse":
        # The host does not wait for this hook, so its text would miss the request. The next call takes it.
        after = _after_tool(tool, arguments, text(payload, "tool_response"), cwd)
        return Moment((after,)) if after else None
    if name == "PreCompact":
        return Moment((BeforeCompaction(trigger=text(payload, "trigger")), Start(cause="compacted")))
    return stopping(payload, STOP) if name in _STOPS else None


def encode(call: HookCall, reply: Reply) -> str:
    specific: dict[str, object] = {}
    if reply.deny and text(call.payload, "hook_event_name") in _STOPS:
        specific = {"decision": "block", "reason": reply.deny}
    elif reply.deny:
        specific = denial(reply.deny)
    if reply.append:
        specific["additionalContext"] = reply.append
    return envelope(call.payload, specific, reply.report)


# Tool calls


_FILE_TOOLS: dict[str, Tool] = {
    "read_file": "read",
    "view_image": "read",
    "create_file": "create",
    "replace_string_in_file": "edit",
    "insert_edit_into_file": "edit",
    "edit_notebook_file": "edit",
}
_SHELL = "run_in_terminal"
_SEARCHES = {"grep_search": "includePattern", "file_search": "query"}  # with the key of the glob
_FAILED = "Command exited with code "
# How a line of the result begins where the command was skipped, changed by the user, or has not ended.
_NOT_RUN_THROUGH = (
    "The user chose to skip the tool call",
    "Command is running in terminal",
    "Command is now running in terminal",
    "Note: The user manually edited the command",
    "Note: This terminal execution was moved to the background",
    "Note: The command is running in terminal",
    "Note: The command in terminal ID",
    "Note: The command produced no new output",
    "Note: Command timed out",
)


def _before_tool(tool: str, arguments: dict[str, Any], cwd: str) -> tuple[Event, ...]:
    if tool == _SHELL:
        before = hosts.shell.before(text(arguments, "command"), cwd)
        return (before, *hosts.touches.skill_events(before.touches))
    touched: tuple[Touch, ...] = ()
    if tool in _FILE_TOOLS:
        touched = _of_file(arguments, _FILE_TOOLS[tool], cwd)
    elif tool == "multi_replace_string_in_file":
        replacements = arguments.get("replacements")
        for each in replacements if isinstance(replacements, list) else []:
            touched += _of_file(each, "edit", cwd) if isinstance(each, dict) else ()
    elif tool == "apply_patch":
        touched = hosts.touches.of_patch(text(arguments, "input"), cwd)
    elif tool == "list_dir":
        touched = hosts.touches.of_search(text(arguments, "path"), "", cwd)
    elif tool in _SEARCHES:
        touched = hosts.touches.of_search("", text(arguments, _SEARCHES[tool]), cwd)
    elif tool not in callers.SPAWN_TOOLS:
        touched = hosts.other_tools.touched(tool, arguments, cwd)
    return (BeforeTool(touches=touched), *hosts.touches.skill_events(touched))


def _of_file(arguments: dict[str, Any], tool: Tool, cwd: str) -> tuple[Touch, ...]:
    new_text = text(arguments, "content", "newString", "code", "newCode")
    return hosts.touches.of_file(text(arguments, "filePath"), tool, cwd, new_text)


def _after_tool(tool: str, arguments: dict[str, Any], response: str, cwd: str) -> AfterTool | None:
    output = response.partition("\n<PreToolUse-context>")[0]  # which is our own text
    if tool in _SEARCHES:
        return hosts.touches.after_search(output, cwd)
    if tool != _SHELL:
        return None
    after = hosts.shell.after(text(arguments, "command"), output, cwd, failed=_FAILED in output)
    is_async = text(arguments, "mode") == "async" or arguments.get("isBackground") is True
    if is_async or any(line.startswith(_NOT_RUN_THROUGH) for line in output.split("\n", 3)[:3]):
        return after.replace(steps=())
    return after
