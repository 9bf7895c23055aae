"""The hook fails open."""

import json
import os
import subprocess

import pytest

from kload import registry
from tests.claude_mock import Claude
from tests.samples import declare, prose
from tests.world import BIN

EVENTS = [
    "SessionStart",
    "UserPromptSubmit",
    "UserPromptExpansion",
    "SubagentStart",
    "PreToolUse",
    "PostToolUse",
]
FIELDS = [
    "session_id",
    "cwd",
    "agent_id",
    "agent_type",
    "prompt",
    "tool_input",
    "tool_response",
    "command_name",
]


def start(world, **fields):
    payload = {"hook_event_name": "SubagentStart", "session_id": "s", "cwd": str(world.project)}
    return payload | {"agent_id": "a", "agent_type": "rev"} | fields


def raw_hook(world, data, *arguments):
    done = subprocess.run([BIN / "kload-hook", *arguments], input=data, capture_output=True, timeout=60)
    assert done.returncode == 0
    return done.stdout


@pytest.mark.parametrize("host", registry.NAMES)
def test_input_that_is_no_payload_meets_silence(world, host):
    for data in (
        b"",
        b"not json",
        b"[1]",
        b"null",
        b"{}",
        b"\xff\0",
        b"[" * 100_000,
        b'{"a":' + b"9" * 9000 + b"}",
    ):
        assert raw_hook(world, data, host) == b""


@pytest.mark.parametrize(
    "arguments", [(), ("--help",), ("nonsense",), ("claude", "--slot"), ("claude", "--new", "x")]
)
def test_no_command_line_makes_it_fail(world, arguments):
    assert raw_hook(world, b"{}", *arguments) == b""


@pytest.mark.parametrize("wrong", [None, 7, ["x"], {"prompt": 1, "subagent_type": {}}, "\0/../\ud800"])
def test_fields_of_the_wrong_type(world, wrong):
    declare(world, {"a.md": "ALPHA"})
    for event in EVENTS:
        payload = {"hook_event_name": event, "tool_name": "Agent"} | dict.fromkeys(FIELDS, wrong)
        assert world.hook("claude", payload) == ""


def test_a_payload_of_50_mb_still_gets_its_answer(world):
    declare(world, {"a.md": "ALPHA"})
    payload = start(world, hook_event_name="UserPromptSubmit", prompt="word /x @agent-y " * 3_000_000)
    assert "ALPHA" in world.hook("claude", payload)


def test_input_that_never_ends_meets_the_deadline(world):
    world.expects_errors = True
    with subprocess.Popen([BIN / "kload-hook", "claude"], stdin=subprocess.PIPE) as hook:
        assert hook.wait(timeout=60) == 0
    assert "gave up" in (world.state / "errors.log").read_text()


@pytest.mark.parametrize(
    "mark", [{"workspaceRoot": "/x"}, {"cursor_version": "2"}, {"timestamp": "2026-01-01T00:00:00Z"}]
)
def test_other_hosts_that_run_claudes_hooks_get_nothing_and_leave_nothing(world, mark):
    declare(world, {"a.md": "ALPHA"})
    assert world.hook("claude", start(world) | mark, env={"KLOAD_DEBUG": "1"}) == ""
    assert list(world.home.iterdir()) == []


def test_with_no_state_each_command_prints_the_part_of_its_number(world):
    text = prose("ALPHA", 40_000)
    declare(world, {"a.md": text})
    claude = Claude(world, env={"KLOAD_HOME": str(world.write("~/file", "") / "state")})
    assert claude.spawn("rev").context.count(text) == 1


def test_damaged_state_and_cache_are_rebuilt(world):
    declare(world, {"a.md": "ALPHA"})
    claude = Claude(world)
    claude.start(agent_type="rev")
    for path in [*world.state.glob("cache/*"), *world.state.glob("sessions/claude/s1/*.json")]:
        path.write_bytes(path.read_bytes()[:-9] + b"garbage!!")
    assert claude.prompt("hi", agent_type="rev").context.count("ALPHA") == 1


def test_the_debug_log_has_raw_payloads_only_on_request(world):
    log = world.home / ".claude/kload-debug.log"
    payload = start(world, hook_event_name="UserPromptSubmit", prompt="MY WORDS")
    world.hook("claude", payload)
    assert not log.exists()
    world.hook("claude", payload, env={"KLOAD_DEBUG": "1"})
    assert "UserPromptSubmit" in log.read_text() and "MY WORDS" not in log.read_text()
    world.hook(
        "claude", payload, env={"KLOAD_DEBUG": "payloads", "KLOAD_PROBE_OUT": str(world.base / "probe")}
    )
    assert "MY WORDS" in log.read_text()
    assert json.loads((world.base / "probe").read_text()) == payload


def test_state_is_private_and_old_state_is_pruned(world):
    declare(world, {"a.md": "ALPHA"})
    Claude(world, "old").spawn("rev")
    assert {path.stat().st_mode & 0o077 for path in [world.state, *world.state.rglob("*")]} == {0}
    os.utime(world.state / "sessions/claude/old", (0, 0))
    Claude(world, "new").start()
    assert [path.name for path in (world.state / "sessions/claude").iterdir()] == ["new"]
