"""Commands that are not needed start no Python, and those that are needed always do."""

import pytest

from tests.claude_mock import Claude
from tests.samples import declare, prose
from tests.world import BIN

MAP = "project: p\nunits:\n- {id: u, path: pay.py, intent: Takes the money}\n"


@pytest.fixture
def starts(world):
    """How many hook processes have started since the last call."""
    log = world.write("~/starts", "")
    script = f'#!/bin/sh\necho >> "{log}"\nexec "{BIN}/kload-hook" "$@"\n'
    world.write("~/.local/share/kload/bin/kload-hook", script).chmod(0o755)

    def count():
        lines = len(log.read_text())
        log.write_text("")
        return lines

    return count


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
