"""VS Code, through its installed entries. `vscode_chats.json` has what the real editor wrote."""

import json
import os
from datetime import UTC, datetime
from pathlib import Path

import pytest

from kload import registry
from tests.hosts.players import Player

CHATS = Path(__file__).with_name("vscode_chats.json")
FILES = (".github/hooks/kload-vscode.json", ".github/hooks/kload.json")
COPILOTS_NAMES = {"SessionStart": "sessionStart", "PreToolUse": "preToolUse", "Stop": "agentStop"}
BEGINNING = 1_700_000_000
# A line of the saved chat, cut down to what tells of a compaction in a turn that is over.
SUMMARY = {
    "kind": 1,
    "k": ["requests", 0, "result"],
    "v": {"metadata": {"summaries": [{"toolCallRoundId": "r1", "text": "So far."}]}},
}


def at(second):
    return datetime.fromtimestamp(BEGINNING + second, UTC).isoformat()


def chat_of(*requests):
    """The first line of a saved chat."""
    return {"kind": 0, "v": {"requests": [{"requestId": "r", **each} for each in requests]}}


def answered(second):
    return {"result": {"metadata": {"toolCallRounds": [{"timestamp": (BEGINNING + second) * 1000}]}}}


class Editor:
    """Runs a project's entries as VS Code does: in order, Copilot CLI's too, whatever their matchers."""

    def __init__(self, world, chat="losses"):
        self.world = world
        self.files = FILES
        self.commands_run = 0
        self.storage = world.home / "storage"
        text = (
            CHATS.read_text().replace("<project>", str(world.project)).replace("<storage>", str(self.storage))
        )
        self.chat = json.loads(text)[chat]
        self.transcript = Path(self.chat["payloads"][0]["transcript_path"])

    def payload(self, event, **fields):
        return next(each for each in self.chat["payloads"] if each["hook_event_name"] == event) | fields

    def replay(self):
        """The names of the rules that came with each payload."""
        return [(each["hook_event_name"], rules_in(self.fire(each))) for each in self.chat["payloads"]]

    def fire(self, payload, env=None):
        if not (self.world.project / FILES[0]).exists():
            self.world.kload("install", "vscode", "copilot", "--project")
        lines = [each for each in self.chat["transcript"] if each["timestamp"] <= payload["timestamp"]]
        self.world.write(self.transcript, "".join(f"{json.dumps(each)}\n" for each in lines))
        event, replies = payload["hook_event_name"], []
        for name in self.files:
            hooks = json.loads((self.world.project / name).read_text())["hooks"]
            for entry in hooks.get(event) or hooks.get(COPILOTS_NAMES.get(event), []):
                command = entry.get("linux") or entry["bash"]
                done = self.world.run("sh", "-c", command, stdin=json.dumps(payload), env=env)
                self.commands_run += 1
                assert (done.returncode, done.stderr) == (0, "")
                if done.stdout:
                    replies.append(json.loads(done.stdout)["hookSpecificOutput"])
        return replies

    def prompt(self, second, words="Go on."):
        return rules_in(self.fire(self.payload("UserPromptSubmit", timestamp=at(second), prompt=words)))

    def tool(self, second, path):
        return rules_in(
            self.fire(self.payload("PreToolUse", timestamp=at(second), tool_input={"filePath": path}))
        )

    def save(self, *lines, when=100):
        text = "".join(f"{json.dumps(each, separators=(',', ':'))}\n" for each in lines)
        path = self.world.write(self.storage / "chatSessions" / self.transcript.name, text)
        os.utime(path, (BEGINNING + when,) * 2)


def rule(world, name, when, text=""):
    world.write(f".claude/knowledge/{name}.md", f"---\n{when}\n---\nRULE-{name}\n{text}")


def rules_in(replies):
    words = " ".join(each.get("additionalContext", "") for each in replies).split()
    return sorted(word.removeprefix("RULE-") for word in words if word.startswith("RULE-"))


def logged(world):
    lines = [line for path in world.state.rglob("*.jsonl") for line in path.read_text().splitlines()]
    return [json.loads(line) for line in lines]


def decode(event, **fields):
    payload = {"hook_event_name": event, "transcript_path": "/GitHub.copilot-chat/transcripts/s.jsonl"}
    return registry.load("vscode").decode(payload | {"cwd": "/work"} | fields, "")


def test_a_rule_that_went_with_a_failed_call_is_logged_as_cut_and_goes_again(world):
    rule(world, "core", "always: true")
    rule(world, "python", "paths: ['*.py']")

    told = Editor(world).replay()

    assert [each for each in told if each[1]] == [
        ("SessionStart", ["core"]),
        ("PreToolUse", ["python"]),
        ("PreToolUse", ["python"]),
    ]
    assert {entry["host"] for entry in logged(world)} == {"vscode"}
    log = world.kload("log").stdout
    assert "the tool call failed" in log
    assert "received" not in log


def test_each_of_two_subagents_and_their_parent_has_a_context_of_its_own(world):
    world.write(
        ".claude/agents/reviewer.md", "---\nname: reviewer\nknowledge_files: [habits.md]\n---\nBody.\n"
    )
    world.write(".claude/knowledge/habits.md", "RULE-habits\n")
    rule(world, "python", "paths: ['*.py']")
    editor = Editor(world, "parallel")

    told = [each for each in editor.replay() if each[1]]
    parents = editor.payload("PreToolUse", tool_name="read_file", tool_input={"filePath": "app.py"})

    assert told == [("SubagentStart", ["habits"])] * 2 + [("PreToolUse", ["python"])] * 2
    assert rules_in(editor.fire(parents)) == ["python"]


def test_a_prompt_after_a_subagent_that_never_ended_is_the_main_threads(world):
    editor = Editor(world, "parallel")
    editor.fire(editor.payload("SubagentStart"))
    with open(editor.transcript, "a") as transcript:
        transcript.write(json.dumps({"type": "user.message", "data": {"content": "Start again."}}) + "\n")

    call = decode("PreToolUse", transcript_path=str(editor.transcript), tool_use_id="later")

    assert call.agent_id == ""


def test_a_long_rule_comes_whole_in_parts_that_the_host_keeps(world):
    lines = [f"line {number:04} {'é' * 70}" for number in range(400)]
    rule(world, "python", "paths: ['*.py']", "\n".join(lines))
    editor = Editor(world)

    parts = [each["additionalContext"] for each in editor.fire(editor.payload("PreToolUse"))]

    assert [line for part in parts for line in part.splitlines() if line.startswith("line ")] == lines
    assert all(len(f"\n<PreToolUse-context>\n{part}\n</PreToolUse-context>") <= 8_192 for part in parts)


@pytest.mark.parametrize("turn_is_over", [False, True])
def test_a_compaction_with_no_hook_is_made_good_once_the_chat_is_saved(world, turn_is_over):
    rule(world, "core", "always: true")
    editor = Editor(world)
    line = SUMMARY if turn_is_over else editor.chat["running"]
    editor.fire(editor.payload("SessionStart"))

    editor.save(chat_of({}), line)
    first = editor.prompt(1)
    # The host writes the end of an answer again when a part of it changes.
    editor.save(chat_of({}), line, editor.chat["running"] | {"i": 0}, SUMMARY)

    assert (first, editor.tool(2, "a.txt")) == (["core"], [])


def test_a_compaction_is_noticed_after_an_earlier_one_was_undone_and_the_log_written_afresh(world):
    rule(world, "core", "always: true")
    editor = Editor(world)
    editor.fire(editor.payload("SessionStart"))
    editor.save(chat_of({}), SUMMARY)
    first = editor.prompt(1)

    editor.save(chat_of({"requestId": "another", "response": editor.chat["running"]["v"]}))

    assert (first, editor.tool(2, "a.txt")) == (["core"], ["core"])


@pytest.mark.parametrize("succeeded", [True, False])
def test_a_compaction_that_a_hook_announced_is_no_news_when_it_is_saved(world, succeeded):
    rule(world, "core", "always: true")
    editor = Editor(world)
    editor.fire(editor.payload("SessionStart", timestamp=at(0)))
    editor.fire(editor.payload("UserPromptSubmit", hook_event_name="PreCompact", timestamp=at(1)))
    first = editor.prompt(2)

    if not succeeded:
        editor.save(chat_of(answered(1)))
        assert editor.tool(3, "a.txt") == []
    editor.save(chat_of(answered(1), {}), SUMMARY | {"k": ["requests", 1, "result"]})

    assert (first, editor.tool(4, "a.txt")) == (["core"], [] if succeeded else ["core"])


def test_a_later_command_of_an_event_leaves_a_loss_to_the_next_event(world):
    editor = Editor(world)

    def causes(second):
        call = registry.load("vscode").decode(editor.payload("UserPromptSubmit", timestamp=at(second)), "")
        return [event.cause for event in call.events if event.kind == "start"]

    causes(1)
    editor.save(chat_of({}), SUMMARY)

    assert (causes(1), causes(2)) == ([], ["compacted"])


def test_a_chat_whose_first_prompt_is_edited_starts_again(world):
    rule(world, "core", "always: true")
    editor = Editor(world)

    told = [editor.fire(editor.payload("SessionStart", timestamp=at(second))) for second in (0, 5)]

    assert [rules_in(each) for each in told] == [["core"], ["core"]]


@pytest.mark.parametrize(
    ("change", "again"),
    [
        ({"kind": 2, "k": ["requests"], "v": [{}]}, []),
        ({"kind": 2, "k": ["requests"], "v": [{}], "i": 1}, ["sql"]),
        ({"kind": 3, "k": ["requests", 0, "result"]}, ["core"]),
    ],
    ids=["kept", "undone", "saved without its result"],
)
def test_only_what_came_in_a_turn_that_is_gone_comes_again(world, change, again):
    rule(world, "core", "always: true")
    rule(world, "sql", "keywords: [table]")
    editor = Editor(world)
    editor.fire(editor.payload("SessionStart", timestamp=at(0)))
    editor.prompt(1)
    assert editor.prompt(10, "Add a table.") == ["sql"]
    editor.save(chat_of(answered(2), {}), when=11)
    assert editor.prompt(20) == []  # the copy is older than the end of that turn

    editor.save(chat_of(answered(2), answered(12)), change)

    assert (editor.tool(21, "a.txt"), editor.tool(22, "a.txt")) == (again, [])


@pytest.mark.parametrize("line", [7, {"kind": 0, "v": {"requests": 7}}, {"k": ["requests", 9, "result"]}])
def test_a_saved_chat_of_another_shape_is_no_loss(world, line):
    editor = Editor(world)
    editor.save(
        chat_of({"response": [7], "result": {"metadata": {"toolCallRounds": [{"timestamp": "x"}]}}}), line
    )

    call = registry.load("vscode").decode(editor.payload("UserPromptSubmit"), "")

    assert [event.kind for event in call.events] == ["prompt"]


@pytest.mark.parametrize("in_same_reply", [True, False])
def test_a_changed_call_is_turned_back_only_in_the_same_reply(world, in_same_reply):
    rule(world, "deploying", "commands: [deploy]")
    editor = Editor(world)

    def is_denied(call, replied):
        data = {"toolRequests": [{"toolCallId": call}]}
        editor.chat["transcript"].append({"type": "assistant.message", "timestamp": replied, "data": data})
        arguments = {"tool_name": "run_in_terminal", "tool_input": {"command": f"deploy {call}"}}
        payload = editor.payload(
            "PreToolUse", tool_use_id=f"{call}__vscode-1", timestamp=replied, **arguments
        )
        return any(each.get("permissionDecision") == "deny" for each in editor.fire(payload))

    assert is_denied("one", at(0))
    assert is_denied("two", at(0) if in_same_reply else datetime.now(UTC).isoformat()) == in_same_reply
    assert decode("PreToolUse", transcript_path=str(editor.transcript), tool_use_id="one").issued == BEGINNING


@pytest.mark.parametrize("tool", ["search_subagent", "execution_subagent"])
def test_a_subagent_that_has_no_start_is_not_taken_for_the_main_thread(world, tool):
    path = world.home / "GitHub.copilot-chat/transcripts/s.jsonl"
    lines = [{"type": "tool.execution_start", "data": {"toolCallId": "child", "toolName": tool}}]

    def callers():
        world.write(path, "".join(f"{json.dumps(each)}\n" for each in lines))
        read = decode("PreToolUse", transcript_path=str(path), tool_use_id="read")
        return read.agent_id, decode("Stop", transcript_path=str(path)).agent_id

    assert callers() == ("child", "child")
    lines.append({"type": "tool.execution_complete", "data": {"toolCallId": "child"}})
    assert callers() == ("", "")


def test_copilot_clis_entries_say_and_record_nothing_here(world):
    """The editor drops their field on most events, so whatever they recorded as sent would be lost."""
    rule(world, "core", "always: true")
    rule(world, "python", "paths: ['*.py']")
    editor = Editor(world)
    editor.files = FILES[1:]

    assert [editor.fire(each) for each in editor.chat["payloads"]] == [[]] * len(editor.chat["payloads"])
    assert editor.commands_run >= 4
    assert logged(world) == []


def test_claudes_entries_start_no_python_at_any_event(world):
    editor = Editor(world)
    world.kload("install", "claude", "--project")
    starts = world.write("~/starts", "")
    world.write("~/.local/share/kload/bin/kload-hook", f'#!/bin/sh\necho >> "{starts}"\n').chmod(0o755)
    hooks = json.loads((world.project / ".claude/settings.json").read_text())["hooks"]
    entries = [entry for groups in hooks.values() for group in groups for entry in group["hooks"]]
    commands = {entry[field] for entry in entries for field in ("bash", "command")}  # it prefers the first

    def count(commands, env):
        for command in commands:
            world.run("sh", "-c", command, stdin=json.dumps(editor.payload("SessionStart")), env=env)
        return len(starts.read_text())

    assert count(commands, {"VSCODE_CWD": "/"}) == 0
    # Claude Code, run inside the editor, has that variable too.
    assert (
        count(
            [hooks["SessionStart"][0]["hooks"][0]["command"]], {"VSCODE_CWD": "/", "CLAUDE_PROJECT_DIR": "/"}
        )
        == 1
    )


def test_under_copilot_cli_these_entries_say_and_record_nothing(world):
    rule(world, "core", "always: true")
    editor = Editor(world)
    start = editor.payload("SessionStart")
    copilots = {key: value for key, value in start.items() if key != "transcript_path"}

    assert editor.fire(start, env={"COPILOT_PROJECT_DIR": str(world.project)}) == []
    assert editor.fire(copilots) == []
    assert logged(world) == []


def test_it_sends_only_what_the_editor_does_not_load(world):
    world.write(".claude/kload.json", {"ruleSources": ["claude", "copilot", "agents-md"]})
    world.write(".vscode/settings.json", '{\n// no\n"chat.useAgentsMdFile": false}')
    for name in ("AGENTS.md", "CLAUDE.md", "db/AGENTS.md", ".claude/rules/all.md"):
        world.write(name, f"RULE-{name}\n")
    world.write(".github/instructions/all.instructions.md", "---\napplyTo: '**'\n---\nRULE-everywhere\n")
    world.write(".github/instructions/db.instructions.md", "---\napplyTo: 'db/**'\n---\nRULE-scoped\n")

    told = Player(world, "vscode").play("start", "prompt", "write")

    assert rules_in([{"additionalContext": told}]) == ["AGENTS.md", "db/AGENTS.md", "scoped"]


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("create_file", {"filePath": "a", "content": "new"}),
        ("replace_string_in_file", {"filePath": "a", "oldString": "old", "newString": "new"}),
        ("insert_edit_into_file", {"filePath": "a", "code": "new"}),
        ("multi_replace_string_in_file", {"replacements": [7, {"filePath": "a", "newString": "new"}]}),
        ("apply_patch", {"input": "*** Begin Patch\n*** Add File: /work/a\n+new\n*** End Patch"}),
    ],
)
def test_every_write_has_its_path_and_text(world, tool, arguments):
    [touch] = decode("PreToolUse", tool_name=tool, tool_input=arguments).events[0].touches

    assert (touch.path, touch.how, touch.text) == ("/work/a", "write", "new")


@pytest.mark.parametrize(
    ("response", "failed"),
    [
        ("one", False),
        ("\nCommand produced no output\nCommand exited with code 3", True),
        ("one\n<PreToolUse-context>\nCommand exited with code 3\n</PreToolUse-context>", False),
    ],
)
def test_a_commands_result(world, response, failed):
    arguments = {"command": "make lint", "mode": "sync"}

    call = decode("PostToolUse", tool_name="run_in_terminal", tool_input=arguments, tool_response=response)

    assert (call.events[0].failed, call.channels) == (failed, ())


@pytest.mark.parametrize(
    ("response", "counts"),
    [
        ("All good.", True),
        (
            "Note: The tool simplified the command to `make lint` (terminal ID=1). This is the output:\nok",
            True,
        ),
        ("The user chose to skip the tool call, they want to proceed without running it", False),
        ("Note: This terminal execution was moved to the background using the ID 1\n", False),
        ("Note: The command is running in terminal ID 1 and may be waiting for input.\n", False),
        (
            "Note: The user manually edited the command to `true` (terminal ID=1), and this is the output",
            False,
        ),
    ],
)
def test_a_command_that_did_not_run_to_its_end_has_not_passed(world, response, counts):
    arguments = {"command": "make lint", "mode": "sync"}

    call = decode("PostToolUse", tool_name="run_in_terminal", tool_input=arguments, tool_response=response)

    assert bool(call.events[0].steps) == counts
