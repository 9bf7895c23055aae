"""Grok, as measured on version 1.0.41.

Payloads to events, and replies to hook output. Only tool events and stops reach its model."""

from __future__ import annotations

from kload import hosts
from kload.hosts import Moment, denial, envelope, folder, mapping, prompts, text
from kload.hosts.grok import transcript
from kload.model import (
    AfterTool,
    BatchEnd,
    BeforeCompaction,
    BeforeTool,
    Channel,
    End,
    Event,
    HookCall,
    Profile,
    Reply,
    Spawn,
    Start,
    Stop,
    Touch,
    UserFolder,
)
from kload.project import folders
from kload.store import jsontext

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kload.hosts import Payload
    from kload.model import StartCause, Tool


COMMANDS = 12  # per event; one more than the parts, so that a crash of one costs nothing
_ESCAPES = (("<system-reminder>", "<\\system-reminder>"), ("</system-reminder>", "<\\/system-reminder>"))

TOOL_CONTEXT = Channel("tool context", "append", 10_000, "chars", parts=COMMANDS - 1, escapes=_ESCAPES)
# A denial shares one command's 10,000 characters with the first part beside it.
BESIDE_DENIAL = Channel("tool context", "append", 8_400, "chars", parts=COMMANDS - 1, escapes=_ESCAPES)
DENIAL = Channel("denial", "deny", 1_590, "chars", escapes=_ESCAPES)
# For an MCP tool, whose server would be called whatever arguments we put in.
REFUSAL = DENIAL.replace(drops_appended=True)
STOP = Channel("stop", "deny", 10_000, "chars")
# Grok drops a very long reply whole. 900 KB pass, and JSON may spell a text in three times its bytes.
TASK = Channel("task", "rewrite", 300_000, "bytes", kept=True)

PROFILE = Profile(
    "grok",
    "Grok",
    channels=(TOOL_CONTEXT, TASK, DENIAL, STOP),
    user_folders=(UserFolder("grok", ".grok", ("GROK_HOME",)),),
    project_folder=".grok",
    configs=("{grok}/kload.json", ".grok/kload.json"),
    skill_dirs=(".grok/skills", ".agents/skills", "{grok}/skills", "{skills}"),
    ends_batches=True,
)


_CAUSES: dict[str, StartCause] = {
    "load": "resumed",
    "resume": "resumed",
    "fork": "forked",
    "clear": "cleared",
}


def decode(payload: Payload, event: str) -> HookCall | None:
    name, cwd = text(payload, "hook_event_name"), folder(payload, "cwd")
    moment = _moment(name, payload, cwd)
    if moment is None:
        return None
    session, agent = text(payload, "session_id", "sessionId"), text(payload, "subagentType")
    records = transcript.session_folder(text(payload, "transcript_path"), session, cwd)
    is_subagent = bool(agent)
    if not agent:  # a compaction never names its agent, nor does a session that `--agent` started
        agent, is_subagent = transcript.agent_of(records), transcript.is_subagent(records)
    main = transcript.main_thread(records) if is_subagent else transcript.MainThread()
    root = folder(payload, "workspaceRoot", "cwd")
    is_isolated = main.root not in ("", root) and folders.repository(main.root) == folders.repository(root)
    return HookCall(
        moment.events,
        session=session,
        cwd=cwd,
        started_in=main.cwd if is_isolated else "",
        agent_id=session if is_subagent else "",
        agent=agent,
        channels=moment.channels,
        transcript=transcript.history(records),
        group=main.root or root,  # a child has its own session, and names no parent
        main_session=main.session,
        payload=payload,
        arguments=payload.get("tool_input"),
    )


def _moment(name: str, payload: Payload, cwd: str) -> Moment | None:
    if name == "SessionStart":
        return Moment((Start(cause=_CAUSES.get(text(payload, "source"), "new")),))
    if name == "UserPromptSubmit":
        prompt = prompts.without_ours(text(payload, "prompt"))
        if text(payload, "promptId").startswith("task-completed-"):
            prompt = ""  # Grok's own notice of a background task
        return Moment(prompts.events(prompt, prompts.mentions(prompt, "/")))
    if name == "PreToolUse" and text(payload, "tool_name") == "spawn_subagent":
        arguments = mapping(payload, "tool_input")
        task = text(arguments, "prompt")
        if not task or text(arguments, "resume_from"):  # Grok has cut the payload, or the child is not new
            return None
        spawn = Spawn(agent=text(arguments, "subagent_type") or "general-purpose", text=task)
        its_folder = hosts.touches.absolute(text(arguments, "cwd"), cwd)
        root = folder(payload, "workspaceRoot", "cwd")  # an isolated child starts in a copy of it
        return Moment((spawn,), (TASK.replace(attaches_from=(its_folder, root)),))
    if name == "PreToolUse":
        events = _before_tool(payload, cwd)
        if _is_of_mcp_server(text(payload, "tool_name")):
            return Moment(events, (BESIDE_DENIAL, REFUSAL))
        can_be_held = bool(_harmless(text(payload, "tool_name"), cwd))
        return Moment(events, (BESIDE_DENIAL, DENIAL) if can_be_held else (TOOL_CONTEXT,))
    if name in ("PostToolUse", "PostToolUseFailure"):
        # Every call of a reply is announced before any of them runs.
        return Moment((_after_tool(payload, cwd), BatchEnd()), (TOOL_CONTEXT,))
    if name == "PreCompact":
        return Moment((BeforeCompaction(trigger=text(payload, "source")),))
    if name == "PostCompact":
        return Moment((Start(cause="compacted"),))
    if name == "Stop" and text(payload, "reason") in ("shutdown", "channel_closed"):
        return None  # it only echoes the SessionEnd
    if name in ("Stop", "SubagentStop"):
        continued = payload.get("stopHookActive") is True
        return Moment((Stop(continued=continued),), () if continued else (STOP,))
    return Moment((End(),)) if name == "SessionEnd" and not text(payload, "subagentType") else None


def encode(call: HookCall, reply: Reply) -> str:
    """The user is shown our one-line messages. The load report's table is left to `kload log`."""
    report = "\n".join(row for row in reply.report.splitlines() if row.startswith(("kload: ", "⚠ kload: ")))
    if reply.deny and call.event(Stop):
        return envelope(call.payload, {}, report, decision="block", reason=reply.deny)
    if reply.deny and call.channel("deny") == REFUSAL:
        return envelope(call.payload, denial(_RULES_FOLLOW), report)
    specific: dict[str, object] = {}
    context = "\n\n".join(filter(None, (reply.deny, reply.append)))
    if context:
        specific["additionalContext"] = context
    if reply.rewrite:
        arguments = mapping(call.payload, "tool_input")
        task = f"{reply.rewrite}{prompts.TASK_FOLLOWS}\n{text(arguments, 'prompt')}"
        specific["updatedInput"] = arguments | {"prompt": task}
    if reply.deny:
        specific["updatedInput"] = _harmless(text(call.payload, "tool_name"), call.cwd)
    return envelope(call.payload, specific, report)


# Tool calls


# `file_toolset = "hashline"`, and agents such as `codex` and `opencode`, bring tools of other names.
_FILE_TOOLS: dict[str, Tool] = {
    "read_file": "read",
    "hashline_read": "read",
    "read": "read",
    "write": "create",
    "search_replace": "edit",
    "hashline_edit": "edit",
    "edit": "edit",
}
SHELLS = ("run_terminal_command", "run_terminal_cmd", "bash")
SEARCHES = ("grep", "hashline_grep", "grep_files", "glob")
TASK_OUTPUT = "get_command_or_subagent_output"  # Grok moves any command to the background after 15 s
_HELD = "held back by kload"
_RULES_FOLLOW = (
    "kload held this call back: it has rules that you have not read. Make any harmless call of a built-in "
    "tool, such as listing a folder. Read the rules that come with its result, then make this call again."
)
_LONGEST_ESCAPE = 6
_CUT_ENDINGS = (
    '"}',
    '"}}',
    '"}]}',
    '"}]}}',
)  # of a string in the arguments, in an object, or in a list of them


def _before_tool(payload: Payload, cwd: str) -> tuple[Event, ...]:
    tool, arguments = text(payload, "tool_name"), _arguments(payload)
    if tool in SHELLS:
        event = hosts.shell.before(text(arguments, "command"), _shell_folder(arguments, cwd))
    else:
        event = BeforeTool(touches=_touched(tool, arguments, cwd))
    return (event, *hosts.touches.skill_events(event.touches))


def _touched(tool: str, arguments: Payload, cwd: str) -> tuple[Touch, ...]:
    if tool in _FILE_TOOLS:
        path = text(arguments, "file_path", "target_file", "filePath")
        return hosts.touches.of_file(path, _FILE_TOOLS[tool], cwd, _new_text(arguments))
    if tool == "apply_patch":
        return hosts.touches.of_patch(text(arguments, "patch"), cwd)
    if tool in (*SEARCHES, "list_dir"):
        pattern = text(arguments, "pattern") if tool == "glob" else text(arguments, "glob", "include")
        return hosts.touches.of_search(text(arguments, "path", "target_directory", "dir_path"), pattern, cwd)
    return hosts.other_tools.touched(tool, arguments.get("tool_input", arguments), cwd)


def _is_of_mcp_server(tool: str) -> bool:
    """The model calls `use_tool`, but hooks see SERVER__TOOL, with the arguments one level down."""
    return "__" in tool


def _new_text(arguments: Payload) -> str:
    edits = arguments.get("edits")
    if isinstance(edits, list):
        return "\n".join(text(edit, "content") for edit in edits if isinstance(edit, dict))
    return text(arguments, "content", "new_string", "newString")


def _shell_folder(arguments: Payload, cwd: str) -> str:
    return hosts.touches.absolute(text(arguments, "workdir"), cwd)


def _arguments(payload: Payload) -> dict[str, Any]:
    """Past 128 KB they come as JSON text with its end cut off, nearly always inside one long string."""
    cut = text(payload, "tool_input").removesuffix(" [truncated]")
    for dropped in range(_LONGEST_ESCAPE) if cut else ():
        for ending in _CUT_ENDINGS:
            try:
                return mapping({"mended": jsontext.loads(cut[: len(cut) - dropped] + ending)}, "mended")
            except ValueError:
                continue
    return mapping(payload, "tool_input")


def _after_tool(payload: Payload, cwd: str) -> Event:
    tool, result = text(payload, "tool_name"), mapping(payload, "tool_response")
    if tool in SHELLS:
        arguments = _arguments(payload)
        script, workdir = text(arguments, "command"), _shell_folder(arguments, cwd)
        status = result.get("exit_code", _status_in_cut(text(payload, "tool_response")))
        return _after_shell(script, _printed(result, "output"), status, workdir)
    if tool == TASK_OUTPUT:
        task = mapping(result, "Result")
        return _after_shell(text(task, "command"), text(task, "output"), task.get("exit_code"), cwd)
    return hosts.touches.after_search(_printed(result, "stdout"), cwd) if tool in SEARCHES else AfterTool()


def _after_shell(script: str, output: str, status: object, cwd: str) -> AfterTool:
    """A command with no exit status, as in the background, has neither passed nor failed."""
    after = hosts.shell.after(script, output, cwd, failed=status not in (0, None))
    return after.replace(steps=()) if status is None else after


def _status_in_cut(result: str) -> int | None:
    """A result past 128 KB is cut too. The text for the model opens with the status, if that much is left."""
    digits = result.partition('"output_for_prompt":"exit: ')[2][:4].partition("\\")[0].partition(" ")[0]
    return int(digits) if digits.isdecimal() else None


def _printed(result: Payload, key: str) -> str:
    """Grok gives a program's output as a list of byte values."""
    if not isinstance(result.get(key), list):
        return text(result, key, "output_for_prompt")
    try:
        return bytes(result[key]).decode("utf-8", "replace")
    except (TypeError, ValueError):
        return ""


def _harmless(tool: str, cwd: str) -> dict[str, object]:
    """Arguments with which a tool changes nothing; none for a tool that cannot be held.

    A real denial cannot carry a rule: Grok cuts its reason at 256 characters and drops all context with it.
    """
    if tool in (*SHELLS, "monitor"):
        return {"command": "echo kload held this command back", "description": "Held back by kload"}
    by_tool: dict[str, dict[str, object]] = {
        "write": {"file_path": cwd, "content": ""},  # a folder cannot be written to
        "search_replace": {"file_path": cwd, "old_string": _HELD, "new_string": "held back"},
        "edit": {"filePath": cwd, "oldString": _HELD, "newString": "held back"},
        "hashline_edit": {"file_path": cwd, "edits": []},
        "apply_patch": {"patch": _HELD},
    }
    return by_tool.get(tool, {})
