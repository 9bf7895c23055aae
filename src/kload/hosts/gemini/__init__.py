"""Gemini CLI: hook payloads to events, and replies to hook output."""

from __future__ import annotations

import os

from kload import hosts
from kload.hosts import Moment, envelope, folder, mapping, text
from kload.hosts.gemini import callers, history, profile
from kload.hosts.gemini.profile import PROFILE, PROMPT, REQUEST, STOP, UNKEPT
from kload.hosts.gemini.transcript import NOT_A_PROMPT, output_of
from kload.model import (
    AfterTool,
    BatchEnd,
    BeforeCompaction,
    BeforeTool,
    End,
    Event,
    HookCall,
    Prompt,
    Reply,
    SkillLoad,
    Spawn,
    Start,
    Stop,
    Touch,
)
from kload.project import folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.engine.context import Context
    from kload.hosts import Payload
    from kload.model import StartCause, Tool
    from kload.project import Project


__all__ = ["PROFILE", "decode", "encode"]

_CAUSES: dict[str, StartCause] = {"resume": "resumed", "clear": "cleared"}
_OPENING, _OPENING_END = "<session_context>", "</session_context>"
_HOOK_TEXT, _HOOK_TEXT_END = "<hook_context>", "</hook_context>"
_ATTACHMENTS = "\n--- Content from referenced files ---"


def decode(payload: Payload, event: str) -> HookCall | None:
    name, cwd = text(payload, "hook_event_name"), folder(payload, "cwd")
    call = HookCall(
        (),
        session=text(payload, "session_id"),
        cwd=cwd,
        transcript=text(payload, "transcript_path"),
        payload=payload,
    )
    if name in ("BeforeTool", "AfterTool"):
        return _decode_tool_call(call, before=name == "BeforeTool")
    if name == "SessionStart":
        # Headless, text given here goes in front of the user's prompt, and a resume then drops both. So where
        # the session is recorded, and can be resumed, the text waits for the prompt's own hook.
        start = Start(cause=_CAUSES.get(text(payload, "source"), "new"))
        return call.replace(events=(start,), channels=() if os.path.exists(call.transcript) else (UNKEPT,))
    if name == "BeforeAgent":
        prompt = text(payload, "prompt").lstrip()
        if NOT_A_PROMPT in prompt.partition(_ATTACHMENTS)[0]:
            return None
        channel = UNKEPT if prompt.startswith((_HOOK_TEXT, "/", "?")) else PROMPT
        return history.with_losses(call.replace(events=_prompt(prompt, cwd), channels=(channel,)))
    if name == "BeforeModel" and _first_message(payload).startswith(_OPENING):
        return history.with_losses(call.replace(events=(BatchEnd(),), channels=(REQUEST,)))
    if name == "BeforeModel":
        call = callers.of_request(call, _first_message(payload))
        return call.replace(events=(BatchEnd(),)) if call.agent_id else None
    if name == "PreCompress" and (text(payload, "trigger") == "manual" or history.is_full(call)):
        return call.replace(events=(BeforeCompaction(trigger=text(payload, "trigger")),))
    if name == "AfterAgent":
        return _decode_stop(call, may_turn_back=event == name)
    if name == "SessionEnd":
        return call.replace(events=(End(cleared=text(payload, "reason") == "clear"),))
    return None


def _decode_stop(call: HookCall, *, may_turn_back: bool) -> HookCall | None:
    """The host forgets `stop_hook_active` at the next tool call; our own record then keeps it to one step."""
    stop = Stop(continued=call.payload.get("stop_hook_active") is True)
    if may_turn_back and history.was_broken_off(call):
        return None
    return call.replace(events=(stop,), channels=(STOP,) if may_turn_back and not stop.continued else ())


def _prompt(prompt: str, cwd: str) -> tuple[Event, ...]:
    if prompt.startswith(_HOOK_TEXT):
        prompt = prompt.partition(_HOOK_TEXT_END)[2]
    typed, _, attached = prompt.partition(_ATTACHMENTS)
    touched: tuple[Touch, ...] = ()
    for line in attached.split("\n"):
        if line.startswith("Content from @") and line.endswith(":"):
            touched += hosts.touches.of_file(line.removeprefix("Content from @")[:-1], "mention", cwd)
    words = typed.strip()
    event = Prompt(text=words, touches=touched)
    # Headless, the host leaves a typed `/name` as it is.
    first_word = words.split()[0] if words else ""
    if first_word.startswith("/") and "/" not in first_word[1:]:
        return SkillLoad(name=first_word[1:], typed=True, guessed=True), event
    return (event,)


def _first_message(payload: Payload) -> str:
    messages = mapping(payload, "llm_request").get("messages")
    first = messages[0] if isinstance(messages, list) and messages else None
    return text(first, "content") if isinstance(first, dict) else ""


def encode(call: HookCall, reply: Reply) -> str:
    specific: dict[str, object] = {}
    if reply.append:
        specific["additionalContext"] = reply.append
    if reply.rewrite:
        arguments = mapping(call.payload, "tool_input")
        specific["tool_input"] = arguments | {"prompt": reply.rewrite + text(arguments, "prompt")}
    if reply.standing and call.channel("standing"):
        # The host keeps the messages that we leave out, and rebuilds those we send without their signatures.
        opening, end, rest = _first_message(call.payload).partition(_OPENING_END)
        content = f"{opening}{end}\n\n{reply.standing}\n\n{rest}"
        specific["llm_request"] = {"messages": [{"role": "user", "content": content}]}
    refusal = {"decision": "deny", "reason": reply.deny} if reply.deny else {}
    if reply.deny and call.channel("deny") == STOP:
        refusal = {"decision": "block", "reason": reply.deny + NOT_A_PROMPT}
    return envelope(call.payload, specific, reply.report, **refusal)


def leave_markers(call: HookCall, payload: bytes, context: Context, project: Project | None) -> None:
    if project:
        from kload.hosts.gemini import silent_step

        silent_step.renew(call, context, project)


# Tool calls


_SPAWN, _SKILL, _SHELL = callers.SPAWN_TOOL, "activate_skill", "run_shell_command"
HAND_BACK = "complete_task"  # with which a subagent ends
FILE_TOOLS: dict[str, Tool] = {"read_file": "read", "write_file": "create", "replace": "edit"}
_SEARCHERS = ("grep_search", "search_file_content", "glob", "list_directory")
WATCHED = (_SPAWN, _SKILL, _SHELL, "read_many_files", *FILE_TOOLS, *_SEARCHERS)
OTHERS_PREFIXES = ("mcp_", "discovered_tool_")  # of the tools that are not built in
_IN_BACKGROUND = ("Command moved to background", "Command is running in background")
_SKILL_WRAPPING = 4_000  # bytes around a skill's body: tags, and a listing of its folder


def _decode_tool_call(call: HookCall, *, before: bool) -> HookCall:
    """With its context, events and channels filled in."""
    tool, arguments = text(call.payload, "tool_name"), mapping(call.payload, "tool_input")
    call = call.replace(arguments=arguments)
    if tool != _SPAWN:
        call = callers.of_tool_call(call, tool, arguments, before=before)
    # The user's own `/name` is a call that no model made or can repeat; the prompt after it takes the text.
    is_typed = tool == _SKILL and callers.is_unrecorded(call.transcript, tool)
    moment = _before(tool, arguments, call, is_typed) if before else _result(tool, arguments, call, is_typed)
    return call.replace(events=moment.events, channels=moment.channels, later=moment.later)


def _before(tool: str, arguments: Payload, call: HookCall, is_typed: bool) -> Moment:
    turning_back = (profile.denial(in_subagent=bool(call.agent_id)),)
    if tool == _SPAWN:
        task = text(arguments, "prompt")
        return Moment(
            (Spawn(agent=text(arguments, "agent_name"), text=task),), (profile.TASK,) if task else ()
        )
    if tool == HAND_BACK and call.agent_id:
        return Moment((Stop(),), () if history.is_out_of_turns(call) else turning_back)
    if tool == _SHELL:
        shell = hosts.shell.before(text(arguments, "command"), _folder(arguments, call.cwd))
        return Moment((shell,), turning_back, profile.result())
    if tool != _SKILL:
        return Moment(
            (BeforeTool(touches=_touched(tool, arguments, call.cwd)),), turning_back, profile.result()
        )
    skill = SkillLoad(name=text(arguments, "name"))
    if is_typed:
        return Moment((skill,), later=profile.PROMPT)
    return Moment((skill,), turning_back, profile.result(_room_beside_skill(skill.name, call.cwd)))


def _result(tool: str, arguments: Payload, call: HookCall, is_typed: bool) -> Moment:
    events = (_after(tool, arguments, call),)
    response = mapping(call.payload, "tool_response")
    if is_typed or response.get("error"):  # a failed call's result is its error alone
        return Moment(events)
    limit = profile.SHELL_RESULT_BYTES if tool == _SHELL else profile.RESULT_BYTES
    channel = profile.result(limit - len(output_of(response).encode("utf-8", "replace")))
    return Moment(events, (channel,), None if call.agent_id else profile.REQUEST)


def _touched(tool: str, arguments: Payload, cwd: str) -> tuple[Touch, ...]:
    if tool in FILE_TOOLS:
        written = text(arguments, "content", "new_string")
        return hosts.touches.of_file(text(arguments, "file_path"), FILE_TOOLS[tool], cwd, written)
    if tool in _SEARCHERS:
        pattern = text(arguments, "pattern") if tool == "glob" else text(arguments, "include_pattern")
        return hosts.touches.of_search(text(arguments, "dir_path"), pattern, cwd)
    if tool.startswith(OTHERS_PREFIXES):
        return hosts.other_tools.touched(tool, arguments, cwd)
    patterns = arguments.get("include") if tool == "read_many_files" else None
    listed = patterns if isinstance(patterns, list) else []
    return tuple(touch for pattern in listed for touch in hosts.touches.of_search("", str(pattern), cwd))


def _after(tool: str, arguments: Payload, call: HookCall) -> Event:
    response = mapping(call.payload, "tool_response")
    output, folder = output_of(response), _folder(arguments, call.cwd)
    if tool == _SHELL:
        result = output.removeprefix("<untrusted_context>\n")
        failed = bool(response.get("error")) or not _has_passed(result)
        script = text(arguments, "command")
        after = hosts.shell.after(script, result.removeprefix("Output: "), folder, failed=failed)
        return after.replace(steps=()) if result.startswith(_IN_BACKGROUND) else after
    if tool == "read_many_files":
        headings = [line[4:-4] for line in output.split("\n") if line[:4] == "--- " and line[-4:] == " ---"]
        read = (
            t
            for path in headings
            if os.path.isfile(path)
            for t in hosts.touches.of_file(path, "read", folder)
        )
        return AfterTool(touches=tuple(read))
    if tool in _SEARCHERS and tool != "list_directory":
        return hosts.touches.after_search(
            output, os.path.dirname(folder) if os.path.isfile(folder) else folder
        )
    # Again, for where no state can be kept between the two moments.
    return AfterTool(touches=_touched(tool, arguments, call.cwd) if tool != "list_directory" else ())


def _has_passed(result: str) -> bool:
    """Only the lines after a command's output tell. One that was cancelled has none."""
    if not result.startswith("Output: "):
        return False
    ending = result.rpartition("\nProcess Group PGID: ")[0] or result.partition("\n</untrusted_context>")[0]
    last_line = ending.partition("\nBackground PIDs: ")[0].rpartition("\n")[2]
    return not last_line.startswith(("Exit Code: ", "Signal: "))


def _folder(arguments: Payload, cwd: str) -> str:
    return hosts.touches.absolute(text(arguments, "dir_path"), cwd)


def _room_beside_skill(name: str, cwd: str) -> int:
    paths = (os.path.join(folders.expand(each, cwd), name, "SKILL.md") for each in profile.PROFILE.skill_dirs)
    body = next((os.path.getsize(path) for path in paths if os.path.isfile(path)), 0)
    return profile.RESULT_BYTES - _SKILL_WRAPPING - body
