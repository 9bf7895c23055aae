import json

import pytest

from kload.hosts.grok import transcript


def before(world, tool, arguments):
    payload = {"hook_event_name": "PreToolUse", "session_id": "s", "cwd": str(world.project)}
    output = world.hook("grok", payload | {"tool_name": tool, "tool_input": arguments})
    return json.loads(output)["hookSpecificOutput"] if output else {}


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("read_file", {"target_file": "db/a.sql"}),
        ("search_replace", {"file_path": "db/a.sql"}),
        ("run_terminal_command", {"command": "cat db/a.sql"}),
        ("grep", {"pattern": "x", "path": "db", "glob": "*.sql"}),
        ("write", '{"file_path":"db/a.sql","content":"cut in an escape \\u00 [truncated]'),
    ],
)
def test_every_way_of_touching_a_file_brings_its_rule(world, tool, arguments):
    world.write(
        ".claude/knowledge/sql.md",
        "---\npaths: ['db/*.sql']\ntouches: [read, write, search]\n---\nSQL RULE\n",
    )

    assert "SQL RULE" in before(world, tool, arguments)["additionalContext"]


def test_a_task_that_grok_has_cut_is_never_rewritten(world):
    world.write(".claude/knowledge/core.md", "---\nalways: true\n---\nCORE\n")

    assert before(world, "spawn_subagent", '{"prompt":"long [truncated]') == {}
    assert before(world, "spawn_subagent", {"prompt": "short"})["updatedInput"]["prompt"].endswith("\nshort")


@pytest.mark.parametrize(
    ("line", "sent"),
    [
        ("@docs/a.md and (@docs/a.md:L1-L2", "＠docs/a.md and (＠docs/a.md:L1-L2"),
        ("@ docs/a.md @@docs/a.md", "＠ docs/a.md @＠docs/a.md"),
        ("@../anywhere @a.md @HOME/private", "＠../anywhere ＠a.md ＠HOME/private"),
        ("@pytest.fixture @scope/name me@docs/a.md @docs @",) * 2,
    ],
)
def test_text_before_a_task_makes_grok_attach_no_file(world, line, sent):
    world.write("docs/a.md", "A\n")
    world.write("~/private", "PRIVATE\n")
    world.write(
        ".claude/knowledge/core.md", "---\nalways: true\n---\n" + line.replace("HOME", str(world.home))
    )

    reply = before(world, "spawn_subagent", {"prompt": "See @docs/a.md", "cwd": str(world.project / "docs")})

    assert f"\n{sent}\n".replace("HOME", str(world.home)) in reply["updatedInput"]["prompt"]
    assert reply["updatedInput"]["prompt"].endswith("\nSee @docs/a.md")


@pytest.mark.parametrize("size", [100, 1_300, 9_000, 30_000])
def test_a_turned_back_write_says_no_more_than_one_command_may(world, size):
    world.write(".claude/kload.json", {"guardWrites": True})
    world.write(".claude/knowledge/core.md", "---\nalways: true\n---\n" + "c" * 9_500)
    world.write(".claude/knowledge/sql.md", "---\npaths: ['db/*']\n---\n" + "s" * size)

    reply = before(world, "write", {"file_path": "db/a.sql", "content": "x"})

    assert reply["updatedInput"] == {"file_path": str(world.project), "content": ""}
    assert len(reply["additionalContext"]) <= 10_000


def test_a_history_that_grok_is_still_writing_proves_nothing_about_its_end(world):
    entries = [
        {"type": "user", "content": "preamble"},
        {"type": "user", "content": "task", "prompt_index": 0},
        {"type": "user", "content": "part 1"},
        {"type": "assistant", "content": "Done."},
    ]

    def texts(count):
        lines = "\n".join(json.dumps(entry, separators=(",", ":")) for entry in entries[:count])
        return transcript.texts(str(world.write("history.jsonl", lines)))

    assert texts(1) is None
    assert texts(2) == texts(3) == ["preamble", "task"]
    assert texts(4) == ["preamble", "task", "part 1"]
