"""Gemini CLI's installed commands start Python once for a silent tool call, and keep back no text."""

import json
import os
import re
import sys
import time

import pytest

from kload.hosts.gemini.install import WIRING
from tests.hosts.test_gemini import OPENING, RULE, Session
from tests.world import counting_launcher

SILENT, FIRING = {"file_path": "a.txt"}, {"file_path": "db/a.sql"}


class WiredSession(Session):
    def payload(self, event, **fields):
        base = {"session_id": "s", "transcript_path": str(self.path), "cwd": str(self.world.project)}
        return json.dumps({**base, "hook_event_name": event, **fields})

    def fire(self, event, **fields):
        [edit] = WIRING.hooks("user")
        payload = self.payload(event, **fields)
        said = ""
        for group in edit.arrays["hooks", event]:
            if re.search(group.get("matcher", ""), fields.get("tool_name") or fields.get("trigger", "")):
                line, env = group["hooks"][0]["command"], {"GEMINI_SESSION_ID": "s"}
                said += self.world.run("bash", "-c", line, stdin=payload, env=env).stdout
        return said

    def request(self):
        return self.fire("PreCompress", trigger="auto") + self.fire("BeforeModel", llm_request=OPENING)


@pytest.fixture
def session(world):
    world.write(".claude/knowledge/sql.md", RULE)
    session = WiredSession(world)
    session.starts = counting_launcher(world)
    session.fire("BeforeAgent", prompt="Go.")
    session.starts()
    return session


@pytest.mark.parametrize(
    ("tool", "arguments", "starts"),
    [("read_file", SILENT, 1), ("write_file", SILENT, 1), ("run_shell_command", {"command": "ls"}, 2)],
)
def test_a_silent_call_spares_the_hooks_up_to_one_request(session, tool, arguments, starts):
    assert session.use(tool, arguments) + session.request() == ""
    assert session.starts() == starts

    session.request()
    assert session.starts() == 2


@pytest.mark.parametrize("calls", [(FIRING, SILENT), (SILENT, FIRING)])
def test_a_silent_call_does_not_mute_a_parallel_one(session, calls):
    for arguments in calls:
        session.fire("BeforeTool", tool_name="read_file", tool_input=arguments)

    assert "SQL RULE" in session.fire("AfterTool", tool_name="read_file", tool_input=FIRING)


def test_what_the_host_drops_after_a_silent_call_is_in_the_next_request_and_all_later_ones(session):
    session.use("read_file", FIRING)
    session.use("read_file", SILENT)
    thanks = [{"text": "Got it. Thanks for the additional context!"}]
    session.record({"id": "summary", "type": "gemini", "content": thanks})
    assert "SQL RULE" in session.request()

    session.use("read_file", SILENT)
    assert "SQL RULE" in session.request()


def test_so_is_a_result_that_it_shortens_before_any_hook_has_seen_it(session):
    session.use("read_file", FIRING)
    session.record({"id": "carrier", "type": "user", "content": [{"text": "<hook_context>x</hook_context>"}]})
    session.request()
    session.use("read_file", SILENT)
    session.record({"$patch": {"updates": [{"id": "carrier", "content": [{"text": "Shortened."}]}]}})

    assert "SQL RULE" in session.request()


@pytest.mark.parametrize(("trigger", "tokens"), [("manual", 10), ("auto", 900_000)])
def test_the_chores_run_before_a_compression(session, trigger, tokens):
    session.record({"id": "reply", "type": "gemini", "content": "", "tokens": {"input": tokens}})
    session.use("read_file", SILENT)
    session.starts()

    session.fire("PreCompress", trigger=trigger)

    assert session.starts() == 1


def test_no_hook_of_a_subagents_is_spared(session):
    session.calls(("1", "invoke_agent", {"agent_name": "rev", "prompt": "Go."}), ("2", "read_file", SILENT))

    session.use("read_file", SILENT)
    session.request()

    assert session.starts() == 4


def test_a_rule_that_changes_after_a_silent_call_is_in_the_next_request(session, world):
    os.utime(world.project / ".claude/knowledge/sql.md", (0, 1))
    time.sleep(0.1)  # a file's stamp counts only once a clock tick has passed
    session.use("read_file", FIRING)
    session.request()
    session.starts()
    session.use("read_file", SILENT)
    assert (session.request(), session.starts()) == ("", 1)

    session.use("read_file", SILENT)
    world.write(".claude/knowledge/sql.md", RULE + "AND MORE\n")

    assert "AND MORE" in session.request()


def test_so_is_what_a_parallel_hook_was_killed_over(session, world):
    session.fire("BeforeTool", tool_name="read_file", tool_input=SILENT)
    killed = "from kload import hook; from kload.engine import commit; import os; "
    killed += "commit.run = lambda *_: os._exit(9); hook.main()"
    payload = session.payload("BeforeTool", tool_name="read_file", tool_input=FIRING)
    assert world.run(sys.executable, "-c", killed, "gemini", stdin=payload).returncode == 9

    said = session.fire("AfterTool", tool_name="read_file", tool_input=FIRING) + session.request()

    assert "SQL RULE" in said
