import json
import threading

import pytest

from kload.formats import frontmatter
from kload.hosts.copilot import PROFILE, transcript
from kload.hosts.launching import add_file_patch
from kload.hosts.wiring import wiring_of
from kload.project import Project


def hook(world, event, **fields):
    output = world.hook("copilot", {"sessionId": "s", "cwd": str(world.project), **fields}, "--event", event)
    return [json.loads(line) for line in output.splitlines()]


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("view", {"path": "db/a.sql"}),
        ("edit", '{"path": "db/a.sql"}'),
        ("str_replace_editor", {"command": "create", "path": "db/a.sql"}),
        ("apply_patch", add_file_patch("db/a.sql", "x")),
        ("bash", {"command": "echo x > db/a.sql"}),
        ("grep", {"pattern": "x", "paths": ["src", "db"], "glob": "*.sql"}),
        ("glob", {"pattern": "*.sql", "paths": "db"}),
    ],
)
def test_every_way_of_touching_a_file_brings_its_rule(world, tool, arguments):
    world.write(
        ".claude/knowledge/sql.md",
        "---\npaths: ['db/*.sql']\ntouches: [read, write, search]\n---\nSQL RULE\n",
    )

    assert "SQL RULE" in hook(world, "preToolUse", toolName=tool, toolArgs=arguments)[-1]["additionalContext"]


def test_the_main_threads_agent_is_known_though_the_record_is_written_late(world):
    record = world.write("~/.copilot/session-state/s/workspace.yaml", "").with_name("events.jsonl")
    lines = [{"type": "session.start"}, {"type": "subagent.selected", "data": {"agentName": "rev"}}]
    writer = threading.Timer(0.05, record.write_text, ["".join(json.dumps(line) + "\n" for line in lines)])
    writer.start()

    assert transcript.main_agent(str(record)) == "rev"


def test_an_expanded_skill_is_loaded_and_its_body_is_not_the_users_words(world):
    world.write(".github/skills/sk/SKILL.md", "---\nname: sk\nknowledge_files: [a.md]\n---\n")
    world.write(".claude/knowledge/a.md", "KNOWN")
    world.write(".claude/knowledge/billing.md", "---\nkeywords: [invoice]\n---\nBILLING\n")
    prompt = 'Go. <skill-context name="sk">An invoice.</skill-context>'

    progress, reply = hook(world, "userPromptTransformed", prompt=prompt, transformedPrompt="AS SENT")

    assert progress["type"] == "progress" and "a.md" in progress["message"]
    assert reply["modifiedTransformedPrompt"].startswith("AS SENT\n")
    assert "KNOWN" in reply["modifiedTransformedPrompt"]
    assert "BILLING" not in reply["modifiedTransformedPrompt"]


@pytest.mark.parametrize(
    ("head", "tools"),
    [
        ("", None),
        ("tools: []", []),
        ("tools: Read, Bash(git *), Mystery, mcp__db__query", ["view", "db/query"]),
        ("tools: Read, Edit, mcp__db\ndisallowedTools: Edit, mcp__db__drop", ["view"]),
    ],
)
def test_a_users_agent_gets_no_tool_that_its_list_withholds(world, head, tools):
    world.write("~/.claude/agents/rev.md", f"---\nname: rev\ndescription: 'Use: \"x\"'\n{head}\n---\nBody.\n")

    world.kload("install", "copilot")

    made = frontmatter.parse((world.home / ".copilot/agents/rev.agent.md").read_text())
    assert (made.fields["description"], made.fields.get("tools")) == ('Use: "x"', tools)


def test_trust_is_read_from_copilots_own_files(world):
    def trusted(scope):
        return wiring_of("copilot").trust(Project(str(world.project), PROFILE), scope).trusted

    assert (trusted("user"), trusted("project")) == (True, False)
    world.write(
        "~/.copilot/config.json", "// Managed.\n" + json.dumps({"trustedFolders": [str(world.project)]})
    )
    assert trusted("project")
    world.write(".github/copilot/settings.json", {"disableAllHooks": True})
    assert not trusted("user")
