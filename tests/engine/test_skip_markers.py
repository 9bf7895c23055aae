"""Commands that are not needed start no Python, and those that are needed always do."""

import json
import os

import pytest

from tests.claude_mock import Claude
from tests.samples import declare, prose
from tests.world import counting_launcher

MAP = "project: p\nunits:\n- {id: u, path: pay.py, intent: Takes the money}\n"


@pytest.fixture
def starts(world):
    return counting_launcher(world)


def test_where_one_part_will_do_each_event_starts_at_most_one_process(world, starts):
    declare(world, {"a.md": "ALPHA"})
    claude = Claude(world)
    claude.start()
    starts()
    claude.prompt("hi")
    assert starts() == 1
    claude.tool("Bash", {"command": "git status"})
    assert starts() == 1
    claude.spawn("Explore")
    assert starts() == 1
    assert "ALPHA" in claude.fire("SubagentStart", agent_id="unannounced", agent_type="rev").context
    starts()
    assert "ALPHA" in claude.spawn("rev").context
    assert starts() == 2


def test_a_silent_spawn_does_not_mute_a_parallel_one(world):
    declare(world, {"a.md": "ALPHA"})
    claude = Claude(world)
    for name in ("Explore", "rev", "Explore"):
        claude.before("Agent", {"prompt": "p", "subagent_type": name})
    assert "ALPHA" in claude.fire("SubagentStart", agent_id="a", agent_type="rev").context


def test_a_plain_command_does_not_mute_the_result_of_a_parallel_search(world):
    world.write("knowledge.yaml", MAP)
    world.write("pay.py", "")
    claude = Claude(world)
    claude.start()
    for command in ("ls", "rg -l money"):
        claude.before("Bash", {"command": command})
    claude.prompt("meanwhile")
    claude.before("Bash", {"command": "ls -a"})
    call = {"tool_name": "Bash", "tool_input": {"command": "rg -l money"}}
    assert "Takes the money" in claude.fire("PostToolUse", tool_response={"stdout": "pay.py"}, **call).context


def test_a_rule_that_grew_between_prompts_is_named_and_then_arrives_whole(world):
    claude = Claude(world)
    claude.start()
    text = prose("ALPHA", 30_000)
    world.write(".claude/knowledge/big.md", "---\nkeywords: [refund]\n---\n" + text)
    first = claude.prompt("a refund").context
    assert "- big.md — no room" in first and "alpha 0" not in first
    assert claude.tool("Bash", {"command": "true"}).context.count(text) == 1


def one_after_another(claude, event, **fields):
    """So that the first command's verdict is there in time, however busy the machine is."""
    payload = {"session_id": claude.session, "cwd": str(claude.cwd), "hook_event_name": event, **fields}
    for hook in claude.wirings[0]["hooks", event][0]["hooks"]:
        claude.world.run("sh", "-c", hook["command"], env=claude.env, stdin=json.dumps(payload))


def typed(name, prompt_id="p1"):
    return {"prompt_id": prompt_id, "command_name": name, "command_args": "SECRET", "prompt": "/x SECRET"}


def test_a_start_of_one_part_and_a_plain_slash_command_start_one_process(world, starts):
    world.write(".claude/knowledge/core.md", "---\nalways: true\n---\nALPHA")
    claude = Claude(world)
    one_after_another(claude, "SessionStart", source="startup")
    assert starts() == 1
    one_after_another(claude, "UserPromptExpansion", **typed("plain"))
    assert starts() == 1
    assert not any(b"SECRET" in path.read_bytes() for path in world.state.rglob("*") if path.is_file())


def test_an_earlier_verdict_keeps_back_no_part(world):
    text = prose("ALPHA", 30_000)
    declare(world, {"a.md": text})
    world.write(".claude/skills/sk/SKILL.md", "---\nname: sk\nknowledge_files: [a.md]\n---\nBody.\n")
    claude = Claude(world)
    claude.start("compact")
    rule = prose("BRAVO", 30_000)
    world.write(".claude/knowledge/big.md", "---\nalways: true\n---\n" + rule)
    assert claude.start("compact").context.count(rule) == 1
    claude.fire("UserPromptExpansion", **typed("plain"))
    assert claude.fire("UserPromptExpansion", **typed("sk")).context.count(text) == 1


@pytest.mark.parametrize(
    "env",
    [{"CURSOR_VERSION": "3", "CLAUDE_PROJECT_DIR": "/p"}, {"VSCODE_CWD": "/"}, {"GROK_HOOK_EVENT": "x"}],
    ids=["Cursor", "VS Code", "Grok"],
)
def test_under_another_host_claudes_entries_start_none(world, starts, env):
    claude = Claude(world)
    claude.env = env
    claude.start()
    claude.prompt("hi")
    claude.tool("Bash", {"command": "ls"})
    assert starts() == 0


@pytest.mark.parametrize(
    "place",
    [".claude/knowledge", "it's/.claude/knowledge", "it's/new/.claude/knowledge", "~/.claude/knowledge"],
)
def test_with_no_files_a_tool_call_starts_none_until_a_rule_appears(world, starts, place):
    path = world.write("it's/a.py", "").with_name("new") / "b.py"
    for folder in (world.project, world.project / "it's"):
        os.utime(folder, (0, 0))
    claude = Claude(world)
    claude.prompt("hi")
    starts()
    claude.tool("Read", {"file_path": str(path)})
    claude.tool("Bash", {"command": "grep -r x ."})
    assert starts() == 0
    world.write(f"{place}/py.md", "---\npaths: ['**/*.py']\n---\nALPHA")
    assert "ALPHA" in claude.tool("Read", {"file_path": str(path)}).context
