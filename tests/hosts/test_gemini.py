"""The Gemini CLI adapter, with session records shaped as the host writes them."""

import json

import pytest
import yaml

from kload.hosts.gemini import PROFILE
from kload.hosts.gemini.install import WIRING
from kload.project import Project

RULE = "---\npaths: ['db/**/*.sql']\ntouches: [read, write, search]\n---\nSQL RULE\n"
OPENING = {"messages": [{"role": "user", "content": "<session_context>x</session_context>Go."}]}


class Session:
    def __init__(self, world):
        self.world = world
        self.path = world.write("~/chats/main.jsonl", '{"sessionId":"s"}\n')

    def record(self, record, child=""):
        path = self.path.parent / "s" / f"{child}.jsonl" if child else self.path
        if not path.exists():
            self.world.write(path, '{"kind":"subagent"}\n')
        with path.open("a") as file:
            file.write(json.dumps(record, separators=(",", ":")) + "\n")

    def calls(self, *calls, child="", status="scheduled"):
        listed = [{"id": i, "name": name, "args": args, "status": status} for i, name, args in calls]
        self.record({"id": "reply", "type": "gemini", "content": "", "toolCalls": listed}, child)

    def fire(self, event, **fields):
        base = {"session_id": "s", "transcript_path": str(self.path), "cwd": str(self.world.project)}
        return self.world.hook("gemini", {**base, "hook_event_name": event, **fields})

    def use(self, tool, arguments, **response):
        self.fire("BeforeTool", tool_name=tool, tool_input=arguments)
        return self.fire("AfterTool", tool_name=tool, tool_input=arguments, tool_response=response)


@pytest.fixture
def session(world):
    world.write("db/a.sql", "select 1;\n")
    world.write(".claude/knowledge/sql.md", RULE)
    return Session(world)


@pytest.mark.parametrize(
    ("tool", "arguments", "output"),
    [
        ("read_file", {"file_path": "db/a.sql"}, ""),
        ("write_file", {"file_path": "db/new.sql"}, ""),
        ("replace", {"file_path": "db/a.sql"}, ""),
        ("run_shell_command", {"command": "echo x > new.sql", "dir_path": "db"}, ""),
        ("run_shell_command", {"command": "rg -l select"}, "<untrusted_context>\nOutput: db/a.sql\n"),
        ("grep_search", {"pattern": "select", "dir_path": "db"}, "Found 1 match\n---\nFile: a.sql\nL1: x"),
        ("glob", {"pattern": "db/**/*.sql"}, ""),
        ("read_many_files", {"include": ["db/*.sql"]}, ""),
    ],
)
def test_every_way_of_touching_a_file_fires_its_rule(session, tool, arguments, output):
    assert "SQL RULE" in session.use(tool, arguments, llmContent=output)


@pytest.mark.parametrize("response", [{"error": {"message": "no"}}, {"llmContent": "x" * 65_500}])
def test_a_result_that_cannot_carry_a_rule_does_not_spend_it(session, response):
    assert "SQL RULE" not in session.use("read_file", {"file_path": "db/a.sql"}, **response)
    assert "SQL RULE" in session.use("run_shell_command", {"command": "true"})


def test_keywords_match_the_users_words_and_attachments_count_as_read(session):
    for word in ("typed", "hooked", "attached"):
        session.world.write(f".claude/knowledge/{word}.md", f"---\nkeywords: [{word}]\n---\n{word.upper()}\n")
    attachment = "\n--- Content from referenced files ---\nContent from @db/a.sql:\nattached\n"

    reply = session.fire("BeforeAgent", prompt=f"<hook_context>hooked</hook_context>\n\ntyped{attachment}")

    assert "TYPED" in reply and "SQL RULE" in reply
    assert "HOOKED" not in reply and "ATTACHED" not in reply


@pytest.mark.parametrize(("prompt", "kept"), [("Go.", True), ("/go", False)])
def test_a_resume_repeats_only_what_the_host_drops(session, prompt, kept):
    session.world.write(".claude/knowledge/core.md", "---\nalways: true\n---\nCORE RULE\n")
    assert "CORE RULE" not in session.fire("SessionStart", source="startup")
    assert "CORE RULE" in session.fire("BeforeAgent", prompt=prompt)

    session.fire("SessionStart", source="resume")

    assert ("CORE RULE" not in session.fire("BeforeAgent", prompt="More.")) == kept


def test_a_session_without_a_record_is_served_at_its_start(session):
    session.world.write(".claude/knowledge/core.md", "---\nalways: true\n---\nCORE RULE\n")

    assert "CORE RULE" in session.fire("SessionStart", source="startup", transcript_path="")


def test_twins_that_make_the_same_call_each_get_the_rule_whichever_ends_first(session):
    spawn, read = {"agent_name": "rev", "prompt": "Go."}, {"file_path": "db/a.sql"}
    session.calls(("1", "invoke_agent", spawn), ("2", "invoke_agent", spawn))
    for child in "ab":
        session.record({"id": "task", "type": "user", "content": [{"text": "Go."}]}, child)
        session.calls(("3", "read_file", read), child=child)
    hook = {"tool_name": "read_file", "tool_input": read}
    session.fire("BeforeTool", **hook)
    session.fire("BeforeTool", **hook)

    first = session.fire("AfterTool", **hook)
    session.calls(("3", "read_file", read), child="b", status="success")
    second = session.fire("AfterTool", **hook)

    assert "SQL RULE" in first and "SQL RULE" in second
    session.calls(("4", "read_file", read))
    assert "SQL RULE" in session.use("read_file", read)


@pytest.mark.parametrize(("target", "lost"), [("carrier", True), ("later", False)])
def test_a_rewind_brings_back_only_what_it_took(session, target, lost):
    session.use("read_file", {"file_path": "db/a.sql"})
    session.record({"id": "carrier", "type": "user", "content": [{"text": "<hook_context>x</hook_context>"}]})
    session.record({"id": "later", "type": "user", "content": [{"text": "Oops."}]})
    session.record({"$rewindTo": target})

    assert ("SQL RULE" in session.fire("BeforeAgent", prompt="Again.")) == lost
    assert "SQL RULE" not in session.fire("BeforeAgent", prompt="Once more.")


def test_the_users_own_skill_call_is_never_turned_back(session):
    session.world.write(".claude/knowledge/big.md", "BIG LINE\n" * 10_000)
    session.world.write(".claude/skills/big/SKILL.md", "---\nname: big\nknowledge_files: [big.md]\n---\nx\n")

    assert "deny" not in session.fire("BeforeTool", tool_name="activate_skill", tool_input={"name": "big"})
    assert session.fire("BeforeAgent", prompt="Use the skill big").count("BIG LINE") == 10_000


def test_a_request_is_left_alone_where_there_is_nothing_to_restore(session):
    session.use("read_file", {"file_path": "db/a.sql"})

    assert session.fire("BeforeModel", llm_request=OPENING) == ""


def translated(world, head):
    world.write(".claude/agents/rev.md", f"---\nname: rev\ndescription: Reviews.\n{head}\n---\nBODY\n")
    said = world.kload("install", "gemini", "--project").stdout
    return yaml.safe_load((world.project / ".gemini/agents/rev.md").read_text().split("---\n")[1]), said


def test_an_agent_gets_known_keys_only(world):
    world.write(".gemini/kload.json", {"agentOverrides": {"rev": {"model": "gemini-2.5-flash"}}})

    fields, said = translated(world, "model: opus\nmaxTurns: 4\nknowledge_files: [a.md]\nhooks: {Stop: x}")

    assert fields == {"name": "rev", "description": "Reviews.", "max_turns": 4, "model": "gemini-2.5-flash"}
    assert "hooks" in said


@pytest.mark.parametrize(
    ("head", "tools"),
    [
        ("tools: Grep, Bash(git *), mcp__db__query", ["grep_search", "mcp_db_query"]),
        ("tools: Grep, Write, mcp__db\ndisallowedTools: Write, mcp__db__drop", ["grep_search"]),
        ("tools: []", []),
    ],
)
def test_a_tool_list_never_widens(world, head, tools):
    assert translated(world, head)[0]["tools"] == tools


def test_disallowed_tools_alone_become_a_list_of_the_rest(world):
    tools = translated(world, "disallowedTools: Bash")[0]["tools"]

    assert {"read_file", "write_file", "mcp_*"} <= set(tools) and "run_shell_command" not in tools


@pytest.mark.parametrize(
    ("levels", "trusted"),
    [
        ({}, False),
        ({"": "TRUST_FOLDER"}, True),
        ({"/x": "TRUST_PARENT"}, True),
        ({"": "DO_NOT_TRUST"}, False),
    ],
)
def test_folder_trust_is_read_as_the_host_reads_it(world, levels, trusted):
    listed = {f"{world.project}{tail}": level for tail, level in levels.items()}
    world.write("~/.gemini/trustedFolders.json", listed)

    assert WIRING.trust(Project(str(world.project), PROFILE), "user").trusted is trusted
