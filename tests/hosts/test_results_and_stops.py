"""What Claude Code, Codex and Copilot say of a write's text, of a command's result and of a turn's end."""

import json
import threading

import pytest

from kload import registry
from kload.engine import multipart
from kload.hosts.launching import add_file_patch
from kload.hosts.wiring import wiring_of
from kload.model import Reply, Stop
from kload.store import session_path
from tests.hosts.players import Player

HOSTS = ("claude", "codex", "copilot")


def decode(host, event, **fields):
    payload = {"sessionId": "s1"} if host == "copilot" else {"session_id": "s1", "hook_event_name": event}
    return registry.load(host).decode(payload | fields, event)


def outcome(call):
    [result] = call.events
    if not result.steps:
        return "unknown"
    assert [step.words for step in result.steps] == [("make", "lint")]
    return "failed" if result.failed else "passed"


def write_lines(path, *entries):
    with open(path, "a") as file:
        file.writelines(json.dumps(entry, separators=(",", ":")) + "\n" for entry in entries)


@pytest.mark.parametrize(
    ("host", "tool", "arguments"),
    [
        ("claude", "Write", {"file_path": "a", "content": "one\ntwo"}),
        ("claude", "Edit", {"file_path": "a", "old_string": "old", "new_string": "one\ntwo"}),
        (
            "claude",
            "MultiEdit",
            {"file_path": "a", "edits": [{"new_string": "one"}, 7, {"new_string": "two"}]},
        ),
        ("claude", "NotebookEdit", {"notebook_path": "a", "new_source": "one\ntwo"}),
        ("codex", "apply_patch", {"command": add_file_patch("a", "one\ntwo")}),
        ("codex", "Bash", {"command": "printf 'one\\ntwo' > a"}),
        ("copilot", "create", {"path": "a", "file_text": "one\ntwo"}),
        ("copilot", "edit", {"path": "a", "old_str": "old", "new_str": "one\ntwo"}),
        ("copilot", "str_replace_editor", {"command": "insert", "path": "a", "new_str": "one\ntwo"}),
        ("copilot", "apply_patch", add_file_patch("a", "one\ntwo")),
    ],
)
def test_every_write_has_its_text(world, host, tool, arguments):
    if host == "copilot":
        call = decode(host, "preToolUse", toolName=tool, toolArgs=arguments)
    else:
        call = decode(host, "PreToolUse", tool_name=tool, tool_input=arguments)

    assert [(touch.how, touch.text) for touch in call.events[0].touches] == [("write", "one\ntwo")]


@pytest.mark.parametrize(
    ("event", "result", "expected"),
    [
        ("PostToolUse", {"stdout": "", "interrupted": False}, "passed"),
        ("PostToolUse", {"interrupted": True}, "failed"),
        ("PostToolUse", {"backgroundTaskId": "b1", "timedOutAfterMs": 500}, "unknown"),
        ("PostToolUse", {"returnCodeInterpretation": "Files differ"}, "failed"),
        (
            "PostToolUse",
            {"returnCodeInterpretation": "No matches found", "exitMeaning": "no_match"},
            "passed",
        ),
        ("PostToolUseFailure", None, "failed"),
    ],
)
def test_claudes_results(world, event, result, expected):
    call = decode(
        "claude", event, tool_name="Bash", tool_input={"command": "make lint"}, tool_response=result
    )

    assert outcome(call) == expected


def executed(call_id, status, output=""):
    item = {"type": "CommandExecution", "id": call_id, "aggregated_output": output, "exit_code": status}
    return {"type": "event_msg", "payload": {"type": "item_completed", "item": item}}


def codex_result(rollout, call_id):
    fields = {"tool_name": "Bash", "tool_input": {"command": "make lint"}, "tool_use_id": call_id}
    return outcome(decode("codex", "PostToolUse", transcript_path=str(rollout), **fields))


def test_codexs_result_is_read_from_its_rollout(world):
    rollout = world.base / "rollout.jsonl"
    assert codex_result(rollout, "bad") == "passed"  # nothing says otherwise
    write_lines(rollout, executed("bad", 3), executed("good", 0, '"id":"bad"'))

    assert [codex_result(rollout, name) for name in ("bad", "good")] == ["failed", "passed"]


def test_where_a_rule_may_ask_codexs_result_is_awaited_however_long_its_output(world, monkeypatch):
    monkeypatch.setattr("kload.hosts.codex._ROLLOUT_WAIT_SECONDS", 60)
    world.write(session_path("codex", "s1", multipart.WORK), "")
    rollout = world.base / "rollout.jsonl"
    write_lines(rollout, executed("earlier", 0))
    late = threading.Timer(0.05, write_lines, (rollout, executed("bad", 1, "x" * 1_000_000)))
    late.start()

    assert codex_result(rollout, "bad") == "failed"
    late.join()


def copilot_result(tool, arguments, said, **fields):
    result = {"resultType": "success", "textResultForLlm": said}
    return outcome(
        decode("copilot", "postToolUse", toolName=tool, toolArgs=arguments, toolResult=result, **fields)
    )


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("<shellId: 0 completed with exit code 1>\n<shellId: 1 completed with exit code 0>", "passed"),
        ("bad\n<shellId: 1 completed with exit code 10>", "failed"),
        ("ended with exit code 0\n<command started in background with shellId: 1>", "unknown"),
    ],
)
def test_copilots_results(world, said, expected):
    assert copilot_result("bash", {"command": "make lint"}, said) == expected


def test_copilots_background_command_counts_when_its_end_is_first_read(world):
    path = world.base / "events.jsonl"
    over = "<shellId: 1 completed with exit code 0>"

    def record(call_id, arguments, said):
        start = {"type": "tool.execution_start", "data": {"toolCallId": call_id, "arguments": arguments}}
        end = {
            "type": "tool.execution_complete",
            "data": {"toolCallId": call_id, "result": {"content": said}},
        }
        write_lines(path, start, end)

    def read():
        return copilot_result("read_bash", {"shellId": "1"}, over, transcriptPath=str(path))

    record("a", {"command": "make lint"}, "<command started in background with shellId: 1>")
    record("b", {"command": "make docs"}, "<command with shellId: 12 is still running after 30 seconds.>")
    assert read() == "passed"
    record("c", {"shellId": "1"}, over)
    assert read() == "unknown"


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("is_subagent", [False, True])
def test_a_stop_has_a_channel_only_once(world, host, is_subagent):
    event = {"copilot": ("agentStop", "subagentStop")}.get(host, ("Stop", "SubagentStop"))[is_subagent]
    agent = {"agent_id": "c1", "agent_type": "rev", "agentId": "c1"} if is_subagent else {}

    first, second = (decode(host, event, stop_hook_active=again, **agent) for again in (False, True))

    assert (first.events, [channel.kind for channel in first.channels]) == ((Stop(),), ["deny"])
    assert (second.events, second.channels) == ((Stop(continued=True),), ())


def test_copilots_echo_of_a_stops_reason_is_no_prompt(world):
    stop = decode("copilot", "agentStop")
    reason = json.loads(registry.load("copilot").encode(stop, Reply(deny="Mind the invoice.")))["reason"]

    assert decode("copilot", "userPromptTransformed", prompt=reason) is None
    assert decode("copilot", "userPromptTransformed", prompt="Mind the invoice.")


@pytest.mark.parametrize("host", HOSTS)
def test_the_chores_never_hold_a_turn(world, host):
    world.write(".claude/knowledge/done.md", "---\nfinish: true\n---\nFINISHING\n")
    Player(world, host).play("start", "prompt", "write")
    event = "agentStop" if host == "copilot" else "Stop"
    stop = dict(decode(host, event, cwd=str(world.project)).payload)

    assert world.hook(host, stop, "--event", event, "--chores") == ""
    assert "FINISHING" in world.hook(host, stop, "--event", event)


def test_a_notice_of_claudes_in_mid_turn_does_not_cost_the_finish_rule(world):
    world.write(".claude/knowledge/done.md", "---\nfinish: true\n---\nFINISHING\n")
    player = Player(world, "claude")
    player.play("start", "prompt", "write")
    player.play("prompt", words="<task-notification>done</task-notification>")

    assert "FINISHING" in player.run({"hook_event_name": "Stop", "session_id": "s1"})


@pytest.mark.parametrize("event", ["Stop", "SubagentStop"])
def test_claudes_stop_entry_starts_nothing_until_the_session_has_work(world, event):
    world.write("~/.local/share/kload/bin/kload-hook", "#!/bin/sh\necho started\n").chmod(0o755)
    [edit] = wiring_of("claude").hooks("user")
    [entry] = edit.arrays["hooks", event][-1]["hooks"]

    def said():
        return world.run("sh", "-c", entry["command"], env={"CLAUDE_CODE_SESSION_ID": "s1"}).stdout

    world.write(session_path("claude", "s2", multipart.WORK), "")
    assert said() == ""
    world.write(session_path("claude", "s1", multipart.WORK), "")
    assert said() == "started\n"
