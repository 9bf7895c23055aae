"""What Gemini CLI, OpenCode and Grok say of a write's text, of a command's result and of a turn's end."""

import json

import pytest

from kload import registry
from kload.hosts.launching import add_file_patch
from kload.model import Reply, Stop
from tests.hosts.players import Player

SHELLS = {"gemini": "run_shell_command", "opencode": "bash", "grok": "run_terminal_command"}
STOPS = {"gemini": "AfterAgent", "opencode": "stop", "grok": "Stop"}
CONTINUED = {"gemini": "stop_hook_active", "opencode": "continued", "grok": "stopHookActive"}
LINT = {"command": "make lint"}


def payload(host, event, **fields):
    if host == "opencode":
        return {"event": event, "session": "s1", **fields}
    return {"hook_event_name": event, "session_id": "s1", **fields}


def decode(host, event, **fields):
    return registry.load(host).decode(payload(host, event, **fields), event)


def before(host, tool, arguments):
    if host == "opencode":
        return decode(host, "before", tool=tool, args=arguments)
    event = "BeforeTool" if host == "gemini" else "PreToolUse"
    return decode(host, event, tool_name=tool, tool_input=arguments)


def outcome(call):
    result = call.events[0]
    if not result.steps:
        return "unknown"
    assert [step.words for step in result.steps] == [("make", "lint")]
    return "failed" if result.failed else "passed"


@pytest.mark.parametrize(
    ("host", "tool", "arguments"),
    [
        ("gemini", "write_file", {"file_path": "a", "content": "one\ntwo"}),
        ("gemini", "replace", {"file_path": "a", "old_string": "old", "new_string": "one\ntwo"}),
        ("opencode", "write", {"filePath": "a", "content": "one\ntwo"}),
        ("opencode", "edit", {"filePath": "a", "oldString": "old", "newString": "one\ntwo"}),
        (
            "opencode",
            "multiedit",
            {"filePath": "a", "edits": [{"newString": "one"}, 7, {"newString": "two"}]},
        ),
        ("opencode", "apply_patch", {"patchText": add_file_patch("a", "one\ntwo")}),
        ("grok", "write", {"file_path": "a", "content": "one\ntwo"}),
        ("grok", "write", '{"file_path":"a","content":"one\\ntwo [truncated]'),
        ("grok", "search_replace", {"file_path": "a", "old_string": "old", "new_string": "one\ntwo"}),
    ],
)
def test_every_write_has_its_text(world, host, tool, arguments):
    [touch] = before(host, tool, arguments).events[0].touches

    assert (touch.how, touch.text) == ("write", "one\ntwo")


@pytest.mark.parametrize("host", SHELLS)
def test_a_command_that_writes_nothing_has_its_steps_and_can_be_turned_back(world, host):
    call = before(host, SHELLS[host], {"command": "make lint && git commit"})

    assert [step.words for step in call.events[0].steps] == [("make", "lint"), ("git", "commit")]
    assert call.channel("deny")


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("Output: (empty)\nProcess Group PGID: 7", "passed"),
        ("Output: Exit Code: 1\nExit Code: 1\nall mended\nProcess Group PGID: 7", "passed"),
        ("Output: (empty)\nExit Code: 3\nProcess Group PGID: 7", "failed"),
        ("Output: (empty)\nExit Code: 3\nBackground PIDs: 8, 9\nProcess Group PGID: 7", "failed"),
        ("Output: (empty)\nExit Code: 3", "failed"),
        ("Output: (empty)\nSignal: 9\nProcess Group PGID: 7", "failed"),
        ("Command was cancelled by user before it could complete.", "failed"),
        ("Command moved to background (PID: 7). Output hidden. Press Ctrl+B to view.", "unknown"),
        ("Command is running in background. PID: 7. Initial output:\n", "unknown"),
    ],
)
def test_geminis_results(world, said, expected):
    result = {"llmContent": f"<untrusted_context>\n{said}\n</untrusted_context>"}

    call = decode("gemini", "AfterTool", tool_name=SHELLS["gemini"], tool_input=LINT, tool_response=result)

    assert outcome(call) == expected


@pytest.mark.parametrize(
    ("fields", "expected"),
    [({"exit": 0}, "passed"), ({"exit": 3}, "failed"), ({"exit": None}, "failed"), ({}, "passed")],
)
def test_opencodes_results(world, fields, expected):
    assert outcome(decode("opencode", "after", tool="bash", args=LINT, output="", **fields)) == expected


@pytest.mark.parametrize(
    ("tool", "result", "expected"),
    [
        (SHELLS["grok"], {"type": "Bash", "exit_code": 0}, "passed"),
        (SHELLS["grok"], {"type": "Bash", "exit_code": 3}, "failed"),
        (SHELLS["grok"], {"type": "BackgroundTaskStarted", "status": "running"}, "unknown"),
        (SHELLS["grok"], '{"output":[49],"output_for_prompt":"exit: 0\\n1 [truncated]', "passed"),
        (SHELLS["grok"], '{"output":[49],"output_for_prompt":"exit: 127\\n1 [truncated]', "failed"),
        (SHELLS["grok"], '{"output":[49,50 [truncated]', "unknown"),
        ("get_command_or_subagent_output", {"Result": {**LINT, "exit_code": 0}}, "passed"),
        ("get_command_or_subagent_output", {"Result": {**LINT, "exit_code": 2}}, "failed"),
        ("get_command_or_subagent_output", {"Result": {**LINT, "exit_code": None}}, "unknown"),
    ],
)
def test_groks_results(world, tool, result, expected):
    call = decode("grok", "PostToolUse", tool_name=tool, tool_input=LINT, tool_response=result)

    assert outcome(call) == expected


@pytest.mark.parametrize("host", STOPS)
def test_a_stop_that_was_turned_back_offers_no_channel(world, host):
    first, second = (decode(host, STOPS[host], **{CONTINUED[host]: flag}) for flag in (False, True))

    assert first.events == (Stop(),) and first.channel("deny")
    assert (second.events, second.channels) == ((Stop(continued=True),), ())


@pytest.mark.parametrize("host", STOPS)
def test_the_chores_command_never_turns_a_stop_back(world, host):
    world.write(".claude/knowledge/last.md", "---\nfinish: true\n---\nLAST CHECK\n")
    player, stop = Player(world, host), payload(host, STOPS[host], cwd=str(world.project))
    player.play("start", "prompt", "write")

    assert world.hook(host, stop, "--chores") == ""
    assert "LAST CHECK" in player.run(stop, STOPS[host])
    assert player.run(stop, STOPS[host]) == ""  # even where the host does not say that it is the second


def test_the_reason_that_gemini_replays_is_no_prompt(world):
    reply = registry.load("gemini").encode(decode("gemini", "AfterAgent"), Reply(deny="An invoice."))
    reason = json.loads(reply)["reason"]

    assert decode("gemini", "BeforeAgent", prompt=f"Another hook's.\n{reason}\nAnd a third's.") is None
    assert decode("gemini", "BeforeAgent", prompt="An invoice.").events[0].text == "An invoice."


def test_groks_notice_of_a_background_task_has_no_words_of_the_users(world):
    call = decode("grok", "UserPromptSubmit", prompt="An invoice.", promptId="task-completed-1")

    assert call.events[0].text == ""


def test_groks_subagents_find_the_main_session_through_parents_and_worktrees(world):
    sessions = world.home / ".grok/sessions"
    for folder in ("project/0", "project/1/subagents/2", "project/2/subagents/3", "worktree/3", "project/4"):
        (sessions / folder).mkdir(parents=True)
    world.write(sessions / "project/2/summary.json", {"agent_name": "rev", "session_kind": "subagent"})

    def main_session(folder):
        history = str(sessions / folder / "updates.jsonl")
        return decode("grok", "SubagentStop", subagentType="rev", transcript_path=history).main_session

    assert [main_session(each) for each in ("project/2", "worktree/3", "project/4")] == ["1", "1", ""]
