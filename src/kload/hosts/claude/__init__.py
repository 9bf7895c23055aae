"""Claude Code, as measured on version 2.1.358: hook payloads to events, and replies to hook output."""

from __future__ import annotations

import os

from kload import hosts
from kload.engine import multipart, sources
from kload.hosts import Moment, denial, envelope, folder, mapping, stopping, text
from kload.model import (
    BatchEnd,
    BeforeCompaction,
    BeforeTool,
    Channel,
    End,
    HookCall,
    Mention,
    Profile,
    Prompt,
    SkillLoad,
    Spawn,
    Start,
    Stop,
)
from kload.project import folders
from kload.store import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.engine.context import Context
    from kload.hosts import Payload
    from kload.model import AfterTool, Channel, Reply, StartCause, Tool
    from kload.project import Project


COMMANDS = 12  # per event; one more than the parts, so that a crash of one costs nothing
_ESCAPES = (("<system-reminder>", "&lt;system-reminder>"), ("</system-reminder>", "&lt;/system-reminder>"))

CONTEXT = Channel("context", "append", 10_000, parts=COMMANDS - 1, escapes=_ESCAPES)
ONE_PART = Channel("context", "append", 10_000, escapes=_ESCAPES)  # while the extra commands are skipped
TOOL_CONTEXT = Channel("tool context", "append", 10_000, parts=COMMANDS - 1, relayed=True, escapes=_ESCAPES)
TASK = Channel("task", "rewrite", 1_000_000)
DENIAL = Channel("denial", "deny", 50_000)
STOP = Channel("stop", "deny", 10_000, escapes=_ESCAPES)

_OWN_SKILLS = """
    batch claude-api code-review dataviz debug deep-research doctor fewer-permission-prompts init insights
    keybindings-help loop plugin-authoring review run run-skill-generator schedule security-review simplify
    statusline team-onboarding update-config verify workflow-authoring
"""

PROFILE = Profile(
    "claude",
    "Claude Code",
    channels=(CONTEXT, TOOL_CONTEXT, TASK, DENIAL, STOP),
    project_folder=".claude",
    instruction_names=("CLAUDE.md", "CLAUDE.local.md"),
    own_skills=tuple(_OWN_SKILLS.split()),
    context_bytes=1_048_576,
    needs_inject=True,
    reads_mentions=True,
    subagent_start=CONTEXT,
    colour=True,
    forks_skills=True,
    prefers_user_skills=True,
    finds_nested_skills=True,
    ends_batches=True,
    holds_subagent_stops=True,
)


_CAUSES: dict[str, StartCause] = {
    "resume": "resumed",
    "fork": "forked",
    "clear": "cleared",
    "compact": "compacted",
}
# Grok, Cursor and Copilot run Claude's hooks too, with payloads that pass for Claude's but for these keys.
_FOREIGN_KEYS = ("workspaceRoot", "workspace_roots", "cursor_version", "conversation_id", "sessionId")
_SIGNS_OF_EXTRA_COMMANDS = (b"claude --slot any11 ", b"claude --slot 11 ", b'"kload@kload": true')
_REPORT_CHARACTERS = 9_000  # the host cuts a message to the user at 10,000 too
_MOST_MENTIONS = 10
_SCANNED_FOR_MENTIONS = 100_000
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-:"


def decode(payload: Payload, event: str) -> HookCall | None:
    if any(key in payload for key in _FOREIGN_KEYS) or (
        "timestamp" in payload and not _is_own_session(payload)
    ):
        return None
    name, cwd = text(payload, "hook_event_name"), folder(payload, "cwd")
    agent_id, agent = text(payload, "agent_id"), text(payload, "agent_type")
    if name == "SubagentStop" and not agent:
        return None  # the summariser
    moment = _moment(name, payload, cwd)
    if moment is None:
        return None
    if (moment.channels or moment.later) and _is_wired_lightly():
        moment = _in_one_part(moment)
    return HookCall(
        moment.events,
        session=text(payload, "session_id"),
        cwd=cwd,
        started_in=os.environ.get("CLAUDE_PROJECT_DIR", ""),
        agent_id=agent_id or (agent if name == "SubagentStart" else ""),
        agent=agent,
        channels=moment.channels,
        later=moment.later,
        transcript=_transcript(payload, agent_id),
        payload=payload,
        arguments=payload.get("tool_input"),
    )


def _is_wired_lightly() -> bool:
    """Whether the project's light entries run with no extra commands beside them."""
    started_in = os.environ.get("CLAUDE_PROJECT_DIR", "")
    shared = _bytes_of(os.path.join(started_in, ".claude", "settings.json")) if started_in else b""
    if b"kload-hook claude --slot any0" not in shared or _has_extra_commands(shared):
        return False
    if not _has_extra_commands(_bytes_of(folders.expand("{claude}/settings.json", started_in))):
        return True
    if os.environ.get("CLAUDE_CODE_ENTRYPOINT", "cli") == "cli":
        return False
    from kload.project import command_line

    sources = command_line.values_of(command_line.of_claude(), "--setting-sources")
    return bool(sources) and "user" not in sources[-1]


def _has_extra_commands(settings: bytes) -> bool:
    return any(sign in settings for sign in _SIGNS_OF_EXTRA_COMMANDS)


def _bytes_of(path: str) -> bytes:
    try:
        return files.read_bytes(path)
    except OSError:
        return b""


def _in_one_part(moment: Moment) -> Moment:
    """So that a subagent's task is rewritten, and any other text that is too long is named."""
    channels = tuple(each.replace(parts=1, relayed=False) for each in moment.channels)
    return moment.replace(channels=channels, later=ONE_PART if moment.later else None)


def _is_own_session(payload: Payload) -> bool:
    return os.environ.get("CLAUDE_CODE_SESSION_ID") == text(payload, "session_id")


def _moment(name: str, payload: Payload, cwd: str) -> Moment | None:
    if name == "SessionStart":
        return Moment((Start(cause=_CAUSES.get(text(payload, "source"), "new")),), (CONTEXT,))
    if name == "SubagentStart":
        cause: StartCause = "cloned" if text(payload, "agent_type") == "fork" else "new"
        if not text(payload, "agent_id"):
            cause = "cleared"  # with nothing to tell one launch from the next, each starts afresh
        return Moment((Start(cause=cause),), (_channel_unless(multipart.SPAWN_NEEDS_ONE, payload),))
    if name == "UserPromptSubmit":
        words = text(payload, "prompt")
        if words.lstrip().startswith("<task-notification>"):
            words = ""
        prompt = Prompt(text=words, mentions=_mentions(words[:_SCANNED_FOR_MENTIONS]))
        return Moment((prompt,), (_channel_unless(multipart.PROMPT_NEEDS_ONE, payload),))
    if name == "UserPromptExpansion":
        return Moment((SkillLoad(name=text(payload, "command_name"), typed=True),), (CONTEXT,))
    if name in ("PreToolUse", "PostToolUse", "PostToolUseFailure"):
        return _tool_call(payload, cwd, before=name == "PreToolUse")
    if name == "PostToolBatch":
        return Moment((BatchEnd(),), (CONTEXT,))
    if name == "PreCompact":
        return Moment((BeforeCompaction(trigger=text(payload, "trigger")),))
    if name in ("Stop", "SubagentStop"):
        return stopping(payload, STOP)
    if name == "SessionEnd":
        return Moment((End(cleared=text(payload, "reason") == "clear"),))
    return None


def _channel_unless(marker: str, payload: Payload) -> Channel:
    """The extra commands make the same test in the shell, and do not start where the marker is set."""
    markers = multipart.Markers(PROFILE.name, text(payload, "session_id"))
    return ONE_PART if _is_own_session(payload) and markers.is_set(marker) else CONTEXT


def _tool_call(payload: Payload, cwd: str, *, before: bool) -> Moment:
    tool, arguments = text(payload, "tool_name"), mapping(payload, "tool_input")
    if before and tool in ("Agent", "Task"):
        agent, task = text(arguments, "subagent_type", "agent_type"), text(arguments, "prompt")
        # With no name, the host may choose to fork.
        spawn = Spawn(agent=agent or "general-purpose", text=task, may_clone=agent in ("fork", ""))
        return Moment((spawn,), (TASK,) if task else (), later=CONTEXT)
    if before and tool == "Workflow":
        return Moment((Spawn(),), later=CONTEXT)
    if before and tool == "Skill":
        return Moment((SkillLoad(name=text(arguments, "skill", "name", "skill_name")),), (TOOL_CONTEXT,))

    if before:
        return Moment((_before_tool(tool, arguments, cwd),), (TOOL_CONTEXT, DENIAL))
    failed = text(payload, "hook_event_name") == "PostToolUseFailure"
    result = mapping(payload, "tool_response") or {"stdout": text(payload, "error")}
    after = _after_tool(tool, arguments, result, cwd)
    return Moment((after.replace(failed=after.failed or failed, awaited=True),), (TOOL_CONTEXT,))


def _mentions(prompt: str) -> tuple[Mention, ...]:
    """`@agent-NAME`, `@"NAME (agent)"` and `/NAME`."""
    if "@" not in prompt and "/" not in prompt:
        return ()
    names = [_leading_name(rest) for rest in prompt.split("@agent-")[1:]]
    for rest in prompt.split('@"')[1:]:
        name, _, kind = rest.partition('"')[0].rpartition(" ")
        if kind in ("(agent)", "(skill)"):
            names.append(name)
    for word in prompt.split():
        if word[0] == "/" and "/" not in word[1:]:
            names.append(_leading_name(word[1:]))
    found = []
    for name in list(dict.fromkeys(filter(None, names)))[:_MOST_MENTIONS]:
        is_skill = f"/{name}" in prompt or f"{name} (skill)" in prompt
        found.append(Mention(name, "skill" if is_skill else "agent"))
    return tuple(found)


def _leading_name(words: str) -> str:
    words = words[:200]
    return words.removesuffix(words.lstrip(_NAME_CHARACTERS)).rstrip(":")


def _transcript(payload: Payload, agent_id: str) -> str:
    main = text(payload, "transcript_path")
    if not agent_id or not main:
        return main
    return (
        text(payload, "agent_transcript_path")
        or f"{main.removesuffix('.jsonl')}/subagents/agent-{agent_id}.jsonl"
    )


def encode(call: HookCall, reply: Reply) -> str:
    if reply.deny and call.event(Stop):
        # This too gets one more step. `decision: block` would send the text twice, and call it an error.
        return envelope(call.payload, {"additionalContext": reply.deny}, _shortened(reply.report))
    specific: dict[str, object] = {}
    if reply.append:
        specific["additionalContext"] = reply.append
    if reply.rewrite:
        arguments = mapping(call.payload, "tool_input")
        specific["updatedInput"] = arguments | {"prompt": reply.rewrite + text(arguments, "prompt")}
    if reply.deny:
        specific |= denial(reply.deny)
    return envelope(call.payload, specific, _shortened(reply.report))


def _shortened(report: str) -> str:
    if CONTEXT.measure(report) <= _REPORT_CHARACTERS:
        return report
    start = report[: _REPORT_CHARACTERS // 2 - 100].rpartition("\n")[0]
    return f"{start}\n   … `kload log` has the rest"


# What the installed commands test in the shell


def leave_markers(call: HookCall, payload: bytes, context: Context, project: Project | None) -> None:
    if project is None or not _is_own_session(call.payload):
        return
    if text(call.payload, "hook_event_name") in ("SessionStart", "UserPromptExpansion"):
        _give_verdict(call, payload, more=bool(context.outbox.parts))
    if project.off or context.wanted or sources.may_concern_tools(project):
        multipart.Markers(PROFILE.name, call.session).has_files()
    elif not call.agent_id:
        from kload.engine import no_files

        no_files.renew(call.session, project)


def _give_verdict(call: HookCall, payload: bytes, *, more: bool) -> None:
    """A payload that can recur gets "more", which is safe for its next occurrence to find."""
    beginning = payload.strip()
    is_unique = text(call.payload, "source") in ("startup", "clear", "fork")
    if call.event(SkillLoad):
        # What the user typed is never stored.
        beginning = beginning.partition(b'"command_args"')[0].partition(b'"prompt"')[0]
        is_unique = b'"prompt_id"' in beginning and b'"command_name"' in beginning
    subject = os.environ.get("CLAUDE_PID", "").encode() + b":" + beginning
    multipart.Markers(PROFILE.name, call.session).give_verdict(subject, more=more or not is_unique)


# Tool calls


_SHELLS = ("Bash", "PowerShell")
_FILE_TOOLS: dict[str, Tool] = {
    "Read": "read",
    "Write": "create",
    "Edit": "edit",
    "MultiEdit": "edit",
    "NotebookEdit": "edit",
}


def _before_tool(tool: str, arguments: Payload, cwd: str) -> BeforeTool:
    if tool in _FILE_TOOLS:
        path = text(arguments, "file_path", "notebook_path")
        return BeforeTool(touches=hosts.touches.of_file(path, _FILE_TOOLS[tool], cwd, _new_text(arguments)))
    if tool in _SHELLS:
        return hosts.shell.before(text(arguments, "command"), cwd, tool=tool, tells_searches=True)
    if tool in ("Grep", "Glob"):
        pattern = text(arguments, "glob" if tool == "Grep" else "pattern")
        return BeforeTool(
            touches=hosts.touches.of_search(text(arguments, "path"), pattern, cwd), searches=True
        )
    return BeforeTool(touches=hosts.other_tools.touched(tool, arguments, cwd))


def _new_text(arguments: Payload) -> str:
    edits = arguments.get("edits")
    if isinstance(edits, list):
        return "\n".join(text(edit, "new_string") for edit in edits if isinstance(edit, dict))
    return text(arguments, "content", "new_string", "new_source")


def _after_tool(tool: str, arguments: Payload, result: Payload, cwd: str) -> AfterTool:
    if tool not in _SHELLS:
        names = result.get("filenames")
        listed = "\n".join(map(str, names)) if isinstance(names, list) else ""
        return hosts.touches.after_search(text(result, "content") or listed, cwd)
    failed = result.get("interrupted") is True or _is_excused_failure(result)
    after = hosts.shell.after(
        text(arguments, "command"), text(result, "stdout"), cwd, tool=tool, failed=failed
    )
    if result.get("backgroundTaskId") or arguments.get("run_in_background") is True:
        return after.replace(steps=())  # they have neither passed nor failed
    return after


def _is_excused_failure(result: Payload) -> bool:
    """The host reports status 1 of `diff` or `test` as a success. A `grep` that finds nothing is one."""
    return bool(text(result, "returnCodeInterpretation")) and text(result, "exitMeaning") != "no_match"
