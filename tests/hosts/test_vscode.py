"""VS Code, through its installed entries. `vscode_chats.json` has what the real editor wrote."""

import json
from pathlib import Path

import pytest

from kload import registry
from tests.hosts.players import Player

CHATS = Path(__file__).with_name("vscode_chats.json")
FILES = (".github/hooks/kload-vscode.json", ".github/hooks/kload.json")
COPILOTS_NAMES = {"SessionStart": "sessionStart", "PreToolUse": "preToolUse", "Stop": "agentStop"}
# A line of the saved chat, cut down to what tells of a compaction in a turn that is over.
RESULT = {"kind": 1, "v": {"metadata": {"summaries": [{"toolCallRoundId": "r1", "text": "So far."}]}}}


class Editor:
    """Runs a project's entries as VS Code does: in order, Copilot CLI's too, whatever their matchers."""

    def __init__(self, world, chat="losses"):
        self.world = world
        self.storage = world.home / "storage"
        text = (
            CHATS.read_text().replace("<project>", str(world.project)).replace("<storage>", str(self.storage))
        )
        self.chat = json.loads(text)[chat]
        self.transcript = Path(self.chat["payloads"][0]["transcript_path"])
        world.kload("install", "vscode", "copilot", "--project")

    def payload(self, event, **fields):
        return next(each for each in self.chat["payloads"] if each["hook_event_name"] == event) | fields

    def replay(self):
        """The names of the rules that came with each payload."""
        return [(each["hook_event_name"], rules_in(self.fire(each))) for each in self.chat["payloads"]]

    def fire(self, payload, env=None):
        lines = [each for each in self.chat["transcript"] if each["timestamp"] <= payload["timestamp"]]
        self.world.write(self.transcript, "".join(f"{json.dumps(each)}\n" for each in lines))
        event, replies = payload["hook_event_name"], []
        for name in FILES:
            hooks = json.loads((self.world.project / name).read_text())["hooks"]
            for entry in hooks.get(event) or hooks.get(COPILOTS_NAMES.get(event), []):
                command = entry.get("linux") or entry["bash"]
                done = self.world.run("sh", "-c", command, stdin=json.dumps(payload), env=env)
                assert (done.returncode, done.stderr) == (0, "")
                if done.stdout:
                    replies.append(json.loads(done.stdout)["hookSpecificOutput"])
        return replies

    def save(self, text):
        self.world.write(self.storage / "chatSessions" / self.transcript.name, text)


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
    prompt = editor.payload("UserPromptSubmit")
    line = json.dumps(RESULT if turn_is_over else editor.chat["running"], separators=(",", ":"))
    editor.fire(editor.payload("SessionStart"))

    editor.save(f"{line}\n")
    first = editor.fire(prompt)
    editor.save(f"{line}\n{{}}\n")

    assert (rules_in(first), rules_in(editor.fire(prompt))) == (["core"], [])


def test_a_compaction_that_a_hook_announced_is_no_news_when_it_is_saved(world):
    rule(world, "core", "always: true")
    editor = Editor(world)
    prompt = editor.payload("UserPromptSubmit")

    editor.fire(editor.payload("SessionStart"))
    editor.fire(prompt | {"hook_event_name": "PreCompact", "trigger": "auto"})
    first = editor.fire(prompt)
    editor.save(json.dumps(RESULT, separators=(",", ":")))

    assert (rules_in(first), rules_in(editor.fire(prompt))) == (["core"], [])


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
