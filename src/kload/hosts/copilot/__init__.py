"""Copilot CLI, as measured on version 1.0.102: hook payloads to events, and replies to hook output."""

from __future__ import annotations

import os

from kload import hosts
from kload.engine import context as contexts
from kload.hosts import TURNED_BACK, Moment, denial, folder, mapping, prompts, stopping, text
from kload.hosts.copilot import transcript
from kload.model import (
    BeforeCompaction,
    BeforeTool,
    Channel,
    End,
    Event,
    HookCall,
    Profile,
    Prompt,
    Reply,
    SkillLoad,
    Start,
    Stop,
    Touch,
    UserFolder,
)
from kload.store import jsontext, session_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kload.hosts import Payload
    from kload.model import Tool


_UNCUT = 1_200_000

CONTEXT = Channel("context", "append", _UNCUT, "bytes", lost_on=("resumed",))
PROMPT = Channel("prompt", "append", _UNCUT, "bytes")
TOOL_RESULT = Channel("tool result", "append", 10_000, "bytes")  # of 10,240 that all hooks share
DENIAL = Channel("denial", "deny", _UNCUT, "bytes", lost_on=("resumed",))
STOP = Channel("stop", "deny", _UNCUT, "bytes")


PROFILE = Profile(
    "copilot",
    "Copilot CLI",
    channels=(CONTEXT, PROMPT, TOOL_RESULT, DENIAL, STOP),
    user_folders=(UserFolder("copilot", ".copilot", ("COPILOT_HOME",)),),
    project_folder=".github",
    configs=("{copilot}/kload.json", ".github/copilot/kload.json"),
    own_skills=("customize-cloud-agent", "github-pr-media"),
    skill_dirs=(".github/skills", ".agents/skills", "{copilot}/skills", "{skills}"),
    holds_subagent_stops=True,
    reloads_on_resume=True,
)


# A payload does not name its event. Without `--event`, the first of these keys tells.
_TELLING_KEYS = (
    ("toolResult", "postToolUse"),
    ("toolName", "preToolUse"),
    ("prompt", "userPromptTransformed"),
    ("source", "sessionStart"),
    ("trigger", "preCompact"),
    ("response", "subagentStop"),
    ("stopReason", "agentStop"),
    ("agentName", "subagentStart"),
    ("reason", "sessionEnd"),
)
_SKILL_OPENS, _SKILL_CLOSES = '<skill-context name="', "</skill-context>"
# The reason of a stop that is turned back returns to our hook as a prompt.
_NO_PROMPT = "<!-- kload: this is no prompt of the user's -->"
_DEEPEST_AGENT = 10


def decode(payload: Payload, event: str) -> HookCall | None:
    if "hook_event_name" in payload:
        return None  # VS Code runs these entries too, and drops what they say
    event = event or _event_by_keys(payload)
    cwd = folder(payload, "cwd")
    # A subagent's `sessionId` is its parent's when it starts, and its own from then on.
    session, agent_id = text(payload, "parentAgentId", "sessionId"), text(payload, "agentId")
    main_session = _main_session(session) if agent_id else session
    record = transcript.locate(text(payload, "transcriptPath"), main_session, agent_id)
    moment = _moment(event, payload, cwd, record)
    if moment is None:
        return None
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
        main_session=main_session,
        payload=payload,
        arguments=payload.get("toolArgs"),
        issued=_issued(payload),
    )


def _main_session(parent: str) -> str:
    """A payload names only a subagent's parent, which may be a subagent too. Our own state tells whose."""
    for _ in range(_DEEPEST_AGENT):
        grandparent = _parent_of(parent)
        if not grandparent:
            break
        parent = grandparent
    return parent


def _parent_of(session: str) -> str:
    if os.path.exists(contexts.path_of(PROFILE.name, session) + ".json"):
        return ""  # a main thread
    try:
        others = os.listdir(os.path.dirname(session_path(PROFILE.name, session)))
    except OSError:
        return ""
    for other in others:
        if os.path.exists(contexts.path_of(PROFILE.name, other, session) + ".json"):
            return other
    return ""


def _issued(payload: Payload) -> float:
    """The calls of one reply are all stamped before the first of their hooks runs."""
    milliseconds = payload.get("timestamp")
    return milliseconds / 1000 if isinstance(milliseconds, int) and 0 < milliseconds < 1e15 else 0


def _event_by_keys(payload: Payload) -> str:
    for key, name in _TELLING_KEYS:
        if key in payload:
            return name
    return ""


def _moment(name: str, payload: Payload, cwd: str, record: str) -> Moment | None:
    if name == "sessionStart":
        return Moment((Start(cause="resumed" if text(payload, "source") == "resume" else "new"),), (CONTEXT,))
    if name == "subagentStart":
        return Moment((Start(),), (PROMPT,))
    if name in ("userPromptTransformed", "userPromptSubmitted"):
        prompt = text(payload, "prompt")
        return None if _NO_PROMPT in prompt else Moment(_prompt(prompts.without_ours(prompt)), (PROMPT,))
    if name in ("preToolUse", "postToolUse"):
        tool, given = text(payload, "toolName"), payload.get("toolArgs")
        if name == "preToolUse":
            return Moment(_before_tool(tool, given, cwd), (CONTEXT, DENIAL))
        output = text(mapping(payload, "toolResult"), "textResultForLlm")
        return Moment((_after_tool(tool, given, output, cwd, record),), (TOOL_RESULT,))
    if name == "preCompact":  # nothing follows it, and what is sent from now on outlives the summary
        return Moment((BeforeCompaction(trigger=text(payload, "trigger")), Start(cause="compacted")))
    if name == "agentStop" and text(payload, "agentId"):
        return Moment((Stop(),))  # the host ignores a reply, and asks again at `subagentStop`
    if name in ("agentStop", "subagentStop"):
        return stopping(payload, STOP)
    return Moment((End(),)) if name == "sessionEnd" else None


def _prompt(prompt: str) -> tuple[Event, ...]:
    """A typed skill is expanded in the interactive screen, and stays literal under `-p`."""
    words, *expansions = prompt.split(_SKILL_OPENS)
    skills = [expansion.partition('"')[0] for expansion in expansions]
    words += "".join(expansion.partition(_SKILL_CLOSES)[2] for expansion in expansions)
    return prompts.events(words, skills or prompts.mentions(words, "/"), guessed=not skills)


def encode(call: HookCall, reply: Reply) -> str:
    output: dict[str, object] = {}
    context = "\n\n".join(filter(None, (reply.deny, reply.append)))
    prompt = text(call.payload, "transformedPrompt")
    if reply.deny and call.event(Stop):
        output = {"decision": "block", "reason": f"{reply.deny}\n{_NO_PROMPT}"}
    elif context and prompt:
        output["modifiedTransformedPrompt"] = f"{prompt}\n\n<system_reminder>\n{context}\n</system_reminder>"
    elif context:
        before_task = "agentName" in call.payload
        output["additionalContext"] = f"{context}\n\n{prompts.TASK_FOLLOWS}" if before_task else context
    if reply.deny and not call.event(Stop):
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
_SHELL_READERS = ("read_bash", "read_powershell")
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
    if tool in _SHELLS:
        return (hosts.shell.before(text(arguments, "command"), cwd, tool=tool),)
    touched: tuple[Touch, ...] = ()
    if tool == "view" and os.path.isdir(hosts.touches.absolute(text(arguments, "path"), cwd)):
        touched = hosts.touches.of_search(text(arguments, "path"), "", cwd)  # it lists the folder
    elif tool in _FILE_TOOLS:
        new_text = text(arguments, "file_text", "new_str", "insert_text")
        touched = hosts.touches.of_file(text(arguments, "path"), _FILE_TOOLS[tool], cwd, new_text)
    elif tool == "apply_patch":
        touched = hosts.touches.of_patch(text(arguments, "input", "patch"), cwd)
    elif tool in _SEARCHES:
        pattern = text(arguments, "pattern" if tool == "glob" else "glob")
        paths = arguments.get("paths")
        for path in paths if isinstance(paths, list) and paths else [text(arguments, "paths", "path")]:
            touched += hosts.touches.of_search(str(path), pattern, cwd)
    else:
        touched = hosts.other_tools.touched(tool, arguments, cwd)
    return (BeforeTool(touches=touched),)


def _after_tool(tool: str, given: Any, output: str, cwd: str, record: str) -> Event:
    if tool in _SEARCHES:
        return hosts.touches.after_search(output, cwd)
    status = transcript.exit_status(output)
    script = ""
    if tool in _SHELLS:
        script = text(_arguments(given), "command")
    elif tool in _SHELL_READERS and status:
        script = transcript.running_command(record, text(_arguments(given), "shellId"))
    after = hosts.shell.after(
        script, output, cwd, tool=tool.removeprefix("read_"), failed=status not in ("", "0")
    )
    return after if status else after.replace(steps=())  # it is still running
