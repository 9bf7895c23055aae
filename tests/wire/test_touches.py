"""Files that are touched through an MCP server, through git, or by a name in the other Unicode form."""

import json
import sys
from pathlib import Path

import pytest

from kload.hosts.launching import Call, add_file_patch
from kload.verify.script import Meanwhile, Read, Shell
from tests.wire.hosts import HOSTS

SERVER = Path(__file__).parents[1] / "mcp_server.py"


def rule(name, glob, more=""):
    return {f".claude/knowledge/{name}.md": f"---\npaths: ['{glob}']\n{more}---\nCODEWORD-{name}\n"}


def counts(request, *names):
    return [request.text.count(f"CODEWORD-{name}") for name in names]


def serve(session):
    """Gives the host the server, and returns the file in which that notes its calls."""
    log = session.box.root / "calls"
    log.touch()
    server = {"command": sys.executable, "args": [str(SERVER), str(log)]}
    settings = {
        "claude": (".mcp.json", "mcpServers", server),
        "codex": ("~/.codex/config.toml", "mcp_servers", server),
        "copilot": ("~/.copilot/mcp-config.json", "mcpServers", server | {"type": "stdio", "tools": ["*"]}),
        "gemini": (".gemini/settings.json", "mcpServers", server),
        "grok": ("~/.grok/config.toml", "mcp_servers", server),
        "opencode": ("opencode.json", "mcp", {"type": "local", "command": [sys.executable, *server["args"]]}),
    }
    path, section, entry = settings[session.host]
    if path.startswith("~/"):
        session.box.merge({path[2:]: {section: {"fs": entry}}})
    else:
        session.box.write({path: {section: {"fs": entry}}})
    return log


def mcp(host, tool, **arguments):
    if host == "codex":
        return Call("exec", f"text(await tools.mcp__fs__{tool}({json.dumps(arguments)}));")
    if host == "grok":
        return Call("use_tool", {"tool_name": f"fs__{tool}", "tool_input": arguments})
    prefixes = {"claude": "mcp__fs__", "copilot": "fs-", "gemini": "mcp_fs_", "opencode": "fs_"}
    return Call(prefixes[host] + tool, arguments)


@pytest.mark.parametrize("host", HOSTS)
def test_an_mcp_tool_brings_rules_and_its_write_is_held_once(stage, host):
    files = rule("sql", "db/**", "contains: [DROP]\n") | rule("ui", "ui/**") | rule("other", "api/**")
    session = stage(host, files | {"ui/a.ts": "x\n", ".claude/kload.json": {"guardWrites": True}})
    log = serve(session)
    session.install()
    get = mcp(host, "get", path=str(session.box.path("ui/a.ts")))
    put = mcp(host, "put", path="db/1.sql", content="DROP api/a.py")
    allowed = ["--allowedTools", "mcp__fs"] if host == "claude" else []

    # Grok shows only the short reason of this denial, which asks for another call.
    asked_for = [Shell("true")] if host == "grok" else []

    run = session.run(get, put, *asked_for, put, arguments=allowed)

    seen = [counts(request, "ui", "sql", "other") for request in run.requests if request.kind == "turn"]
    assert seen == [[0, 0, 0], *[[1, 0, 0]] * (1 + len(asked_for)), [1, 1, 0], [1, 1, 0]]
    assert log.read_text().splitlines() == [f"get {session.box.path('ui/a.ts')}", "put db/1.sql"]


def test_opencodes_cut_of_a_long_mcp_result_takes_no_rule_with_it(stage):
    session = stage("opencode", rule("ui", "ui/**") | {"ui/a.ts": "a line\n" * 3_000})
    serve(session)
    session.install()
    run = session.run(mcp("opencode", "get", path=str(session.box.path("ui/a.ts"))))
    assert "truncated" in run.last().text and counts(run.last(), "ui") == [1]


@pytest.mark.parametrize("host", HOSTS)
def test_a_reviewer_gets_the_rules_of_what_it_reads_through_git(stage, host):
    names = ("shown", "changed", "listed", "accent")
    files = rule("accent", "caf\u00e9/**") | {"cafe\u0301/a.txt": "x\n", "sub/keep": ""}
    for name in names[:3]:
        files |= rule(name, f"{name}/**") | {f"{name}/a.txt": "old\n"}
    session = stage(host, files)
    commit = "git init -q && git add . && git -c user.name=t -c user.email=t@example.invalid commit -qm one"
    assert session.box.command(["sh", "-c", commit]).exit_code == 0
    session.box.write({"changed/a.txt": "new\n"})
    session.install()

    run = session.run(
        Shell("git -C sub show HEAD:shown/a.txt"),
        Shell("git -C sub diff"),
        Shell("git -C sub show --stat --format=%s"),
        Read("cafe\u0301/a.txt"),
    )

    turns = [request for request in run.requests if request.kind == "turn"]
    expected = [[1, 0, 0, 0], [1, 1, 0, 0], [1, 1, 0, 0], [1, 1, 0, 1]]
    assert [counts(request, *names) for request in turns[1:]] == expected
    assert ["read or write them: listed.md" in request.text for request in turns[2:4]] == [False, True]


GROKS_WRITES = {
    "hashline": Call(
        "hashline_edit", {"file_path": "db/1.sql", "edits": [{"op": "write", "content": "DROP"}]}
    ),
    "codex": Call("apply_patch", {"patch": add_file_patch("db/1.sql", "DROP")}),
    "opencode": Call("edit", {"filePath": "db/0.sql", "oldString": "old", "newString": "DROP"}),
    "grok-build-concise": Call("run_terminal_cmd", {"command": "echo DROP > db/1.sql", "description": "d"}),
}


@pytest.mark.parametrize("tools", GROKS_WRITES)
def test_groks_other_sets_of_tools_are_guarded_too(stage, tools):
    session = stage("grok", rule("sql", "db/**", "contains: [DROP]\nguard: true\n") | {"db/0.sql": "old\n"})
    if tools == "hashline":
        session.box.merge({".grok/config.toml": {"toolset": {"file_toolset": "hashline"}}})
    session.install()
    written = []

    def look():
        written.append(any("DROP" in path.read_text() for path in session.box.path("db").iterdir()))

    write = GROKS_WRITES[tools]
    run = session.run(
        write, Meanwhile(look), write, Meanwhile(look), agent=None if tools == "hashline" else tools
    )

    assert (written, counts(run.last(), "sql")) == ([False, True], [1])


def test_groks_hashline_read_and_search(stage):
    files = rule("ui", "ui/**") | rule("sql", "db/**") | {"ui/a.ts": "x\n", "db/1.sql": "needle\n"}
    session = stage("grok", files)
    session.box.merge({".grok/config.toml": {"toolset": {"file_toolset": "hashline"}}})
    session.install()
    read, search = (
        Call("hashline_read", {"target_file": "ui/a.ts"}),
        Call("hashline_grep", {"pattern": "needle"}),
    )
    last = session.run(read, search).last()
    assert counts(last, "ui", "sql") == [1, 0] and "sql.md" in last.text
