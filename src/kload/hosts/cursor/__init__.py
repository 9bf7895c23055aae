"""Cursor's editor and CLI, as documented. Neither runs without Cursor's service, so nothing here is measured.

Only the two channels whose text users have seen arrive are used: a chat's start, and a prompt. Tool calls are
only watched, and what they call for goes with the next prompt, unless Cursor has attached a copy by itself.
"""

from __future__ import annotations

import os

from kload import hosts
from kload.hosts import Moment, folder, mapping, prompts, text, texts
from kload.model import (
    BeforeCompaction,
    BeforeTool,
    Channel,
    End,
    Event,
    HookCall,
    Profile,
    Reply,
    Start,
    Stop,
    Touch,
    UserFolder,
)
from kload.store import home, jsontext

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.hosts import Payload

# Past 10,000 characters, Cursor puts a prompt's text into a file. No limit is known for a start's, which it
# attaches to every request of the chat.
CHAT_CONTEXT = Channel("chat context", "append", 10_000, kept=True)
PROMPT_CONTEXT = Channel("prompt context", "append", 10_000)

PROFILE = Profile(
    "cursor",
    "Cursor",
    channels=(PROMPT_CONTEXT, CHAT_CONTEXT),
    user_folders=(UserFolder("cursor", ".cursor"),),
    project_folder=".cursor",
    configs=("{cursor}/kload.json", ".cursor/kload.json"),
    skill_dirs=(".cursor/skills", ".agents/skills", "{cursor}/skills", "{skills}"),
    map_bytes=8_000,
    reaches_subagents=False,
    rule_copies=".cursor/rules/kload",
)

# Editors, up to the first that was seen to keep a start's text. The CLI's version is a date.
_DROPS_START_TEXT = ((2, 0), (3, 20))
_MOST_ATTACHMENTS = 50


def decode(payload: Payload, event: str) -> HookCall | None:
    if "cursor_version" not in payload:
        return None
    workspace = _workspace(payload)
    moment = _moment(text(payload, "hook_event_name"), payload, workspace)
    if moment is None:
        return None
    return HookCall(
        moment.events,
        session=text(payload, "conversation_id", "session_id"),
        cwd=workspace,
        channels=moment.channels,
        payload=payload,
        arguments=payload.get("tool_input"),
    )


def encode(call: HookCall, reply: Reply) -> str:
    """Cursor has no way to show the report, so that is left to `kload log`."""
    if not reply.append:
        return ""
    output: dict[str, object] = {"additional_context": reply.append}
    if call.channel("append") == PROMPT_CONTEXT:
        output["continue"] = True
    return jsontext.dumps(output)


def _moment(name: str, payload: Payload, workspace: str) -> Moment | None:
    if name == "sessionStart":
        return Moment((Start(),), () if _drops_start_text(payload) else (CHAT_CONTEXT,))
    if name == "beforeSubmitPrompt":
        words = text(payload, "prompt")
        prompt, *skills = prompts.events(words, prompts.mentions(words, "/"))
        return Moment((prompt.replace(touches=_attached(payload, workspace)), *skills), (PROMPT_CONTEXT,))
    if name == "preToolUse":
        event = _before_tool(text(payload, "tool_name"), mapping(payload, "tool_input"), workspace)
        return Moment((event, *hosts.touches.skill_events(event.touches)))
    if name == "postToolUse" and text(payload, "tool_name") == "Shell":
        return Moment((_after_shell(payload, workspace),))
    if name == "preCompact":  # no event follows it
        return Moment((BeforeCompaction(trigger=text(payload, "trigger")), Start(cause="compacted")))
    if name == "stop":
        return Moment((Stop(),))
    return Moment((End(),)) if name == "sessionEnd" else None


def _workspace(payload: Payload) -> str:
    """Of several folders, the first. The user's own hooks run in `~/.cursor`, which is no project."""
    roots = texts(payload, "workspace_roots")
    return folder({"root": _local(roots[0]) if roots else home()}, "root")


def _local(path: str) -> str:
    """On Windows, the editor spells a path as in a URI: `/c:/work`."""
    return path[1:] if os.name == "nt" and path[:1] == "/" and path[2:3] == ":" else path


def _drops_start_text(payload: Payload) -> bool:
    numbers = text(payload, "cursor_version")[:20].split(".")[:2]
    if not all(number.isdecimal() for number in numbers):
        return False
    first, mended = _DROPS_START_TEXT
    return first <= tuple(map(int, numbers)) < mended


def _attached(payload: Payload, workspace: str) -> tuple[Touch, ...]:
    attachments = payload.get("attachments")
    found: list[Touch] = []
    for each in attachments[:_MOST_ATTACHMENTS] if isinstance(attachments, list) else ():
        if isinstance(each, dict) and each.get("type") == "file":
            found += hosts.touches.of_file(_local(text(each, "file_path")), "mention", workspace)
    return tuple(found)


def _before_tool(tool: str, arguments: Payload, workspace: str) -> Event:
    path = _local(text(arguments, "file_path"))
    if tool == "Shell":
        return hosts.shell.before(text(arguments, "command"), _shell_folder(arguments, workspace))
    if tool == "Read":
        return BeforeTool(touches=hosts.touches.of_file(path, "read", workspace))
    if tool == "Write":  # edits come as this tool too
        exists = os.path.exists(hosts.touches.absolute(path, workspace))
        content = text(arguments, "content")
        return BeforeTool(
            touches=hosts.touches.of_file(path, "edit" if exists else "create", workspace, content)
        )
    return BeforeTool(touches=hosts.other_tools.touched(tool.removeprefix("MCP:"), arguments, workspace))


def _shell_folder(arguments: Payload, workspace: str) -> str:
    return hosts.touches.absolute(_local(text(arguments, "cwd")), workspace)


def _after_shell(payload: Payload, workspace: str) -> Event:
    """A command with no exit status, as in the background, has neither passed nor failed."""
    try:
        result = mapping({"result": jsontext.loads(text(payload, "tool_output"))}, "result")
    except ValueError:
        result = {}
    arguments, status = mapping(payload, "tool_input"), result.get("exitCode")
    script, cwd = text(arguments, "command"), _shell_folder(arguments, workspace)
    after = hosts.shell.after(script, "", cwd, failed=status not in (0, None))
    return after.replace(steps=()) if status is None else after
