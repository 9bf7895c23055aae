"""Paths in the arguments of tools that kload does not know."""

import json
import os
import random
import re

import pytest

from kload.hosts import other_tools
from kload.hosts.wiring import wiring_of
from tests.claude_mock import Claude
from tests.hosts.players import Player
from tests.rule_session import rule, words


@pytest.fixture
def touched(tmp_path):
    for name in ("a.py", "db/1.sql", "my file.txt", "vercel/next.js", "Makefile"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("")

    def describe(tool, arguments):
        found = other_tools.touched(tool, arguments, str(tmp_path))
        assert all(touch.tool == "other" for touch in found)
        return [f"{each.how} {os.path.relpath(each.path, tmp_path)} {each.text}".strip() for each in found]

    return describe


@pytest.mark.parametrize(
    ("tool", "arguments", "expected"),
    [
        ("mcp__fs__read_text_file", {"path": "db/1.sql"}, ["read db/1.sql"]),
        ("mcp__create__get_edit_history", {"file": "Makefile"}, ["read Makefile"]),
        ("fs-read_multiple_files", {"paths": ["a.py", "my file.txt"]}, ["read a.py", "read my file.txt"]),
        ("explain", {"what": {"at": ["db/1.sql:12"]}}, ["read db/1.sql"]),
        ("fs_put-file", {"path": "new/2.sql"}, ["write new/2.sql"]),
        ("store", {"filePath": "b.py", "content": "one"}, ["write b.py one"]),
        ("write_file", {"path": "Dockerfile", "content": "a.py"}, ["write Dockerfile a.py"]),
        ("edit_file", {"path": "a.py", "edits": [{"oldText": "x", "newText": "y"}]}, ["write a.py y"]),
        ("edit_file", {"path": "a.py", "dryRun": True}, ["read a.py"]),
        ("searchAndReplace", {"relative_path": "a.py", "search": "x", "replace": "y"}, ["write a.py y"]),
        (
            "push_files",
            {"files": [{"path": "b.py", "content": "one"}, {"path": "c.py", "content": "two"}]},
            ["write b.py one", "write c.py two"],
        ),
        ("save", {"files": {"b.py": "one", "db/2.sql": "two"}}, ["write b.py one", "write db/2.sql two"]),
        ("save", {"file": {"path": "b.py"}, "text": "one"}, ["write b.py one"]),
        ("save", {"directory": "db", "filename": "2.sql"}, ["write db/2.sql"]),
        ("save", {"directory": "new", "filename": "2.sql"}, ["write new/2.sql"]),
        ("read", {"cwd": "db", "path": "1.sql"}, ["read db/1.sql"]),
        ("move_file", {"source": "a.py", "destination": "db/a.py"}, ["write a.py", "write db/a.py"]),
        ("copy", {"from": "a.py", "to": "db/a.py"}, ["read a.py", "write db/a.py"]),
        ("copy", {"from": "a.py", "to": "b.py"}, ["read a.py", "write b.py"]),
        ("render", {"input": "a.py", "output_path": "db/a.png"}, ["read a.py", "write db/a.png"]),
        ("text_editor", {"command": "view", "path": "a.py"}, ["read a.py"]),
        ("text_editor", {"command": "create", "path": "b.py", "file_text": "one"}, ["write b.py one"]),
        ("apply", {"patch": "--- a/a.py\n+++ b/a.py\n@@\n+one"}, ["write a.py one"]),
        ("execute_command", {"command": "echo one > 2.sql", "cwd": "db"}, ["write db/2.sql one"]),
        ("search_files", {"path": "db", "pattern": "a.py"}, ["search db/*"]),
        ("delete", {"path": "db"}, ["write db/*"]),
        ("create_review_comment", {"path": "a.py", "body": "Why?"}, ["read a.py"]),
        ("find_symbol", {"name_path": "Order/total", "relative_path": "a.py"}, ["search a.py"]),
    ],
)
def test_paths_and_how_they_are_touched(touched, tool, arguments, expected):
    assert touched(tool, arguments) == expected


def test_file_uris(touched, tmp_path):
    uri = (tmp_path / "my file.txt").as_uri()
    assert touched("hover", {"textDocument": {"uri": uri + "#L3"}}) == ["read my file.txt"]
    assert touched("write", {"url": f"file://localhost{tmp_path}/b.py"}) == ["write b.py"]
    assert touched("write", {"uri": f"file://elsewhere{tmp_path}/a.py"}) == []


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("create_issue", {"repo": "vercel/next.js", "title": "a.py", "body": "db/1.sql"}),
        ("create_repository", {"name": "acme/shop.js", "homepage": "example.invalid/a.py"}),
        ("create_branch", {"from": "release/1.2", "branch": "db/1.sql"}),
        ("send", {"to": "a@example.invalid", "text": "see db/1.sql"}),
        ("update_note", {"note": "see db/1.sql", "target": "read and/or write db/1.sql"}),
        ("fetch", {"path": "https://example.invalid/db/1.sql"}),
        ("put", {"path": "/v1/users.json", "body": "{}"}),
        ("update_field", {"path": "user.name", "value": "x"}),
        ("query", {"sql": "db/1.sql", "database": "db", "query": "a.py"}),
        ("update_file", {"file_id": "1AbC", "fileType": "text/x.sql", "content": "one"}),
        ("get_file_contents", {"path": "not/here.py"}),
        ("list_directory", {"path": "."}),
        ("search", {"excludePaths": ["db/1.sql"]}),
    ],
)
def test_what_only_looks_like_a_path(touched, tool, arguments):
    assert touched(tool, arguments) == []


def test_the_work_is_bounded_and_bulk_hides_no_path(touched):
    deep = "a.py"
    for _ in range(500):
        deep = {"inner": [deep]}
    assert touched("get", {"rows": ["x"] * 100_000, "deep": deep, "path": "db/1.sql"}) == ["read db/1.sql"]
    assert len(touched("delete", {"files": [f"db/{number}.sql" for number in range(9_000)]})) == 200


def test_no_arguments_break_it(tmp_path):
    pick = random.Random(1)
    keys = ["path", "files", "cwd", "content", "command", "patch", "to", "", "a.py", "directory", "file"]
    pieces = ["file:/", "/", "%00", "%", "\0", "\ud800", ".", "~", "a.py", ":1", " ", "\n", "x" * 300]

    def value(depth):
        kind = pick.randrange(6 if depth else 4)
        if kind == 5:
            return {pick.choice(keys): value(depth - 1) for _ in range(3)}
        if kind == 4:
            return [value(depth - 1) for _ in range(2)]
        return "".join(pick.choices(pieces, k=pick.randint(0, 4))) if kind else pick.choice([None, 1, True])

    for _ in range(2_000):
        arguments = {pick.choice(keys): value(3) for _ in range(3)}
        found = other_tools.touched(pick.choice(["write", "run", "get", ""]), arguments, str(tmp_path))
        assert all(os.path.isabs(touch.path) and "\0" not in touch.path for touch in found), arguments


def test_a_guarded_write_through_mcp_is_held_once(world):
    rule(world, "sql.md", "paths: ['db/**']\nguard: true\ncontains: [DROP]")
    claude = Claude(world)
    claude.start()
    assert words(claude.tool("mcp__fs__put", {"path": "db/1.sql", "content": "SELECT"})) == []
    call = ("mcp__fs__put", {"path": "db/1.sql", "content": "DROP"})
    assert words(claude.tool(*call).denial) == ["SQL"]
    assert claude.tool(*call).outputs == []


@pytest.mark.parametrize(
    ("host", "event", "other", "plain"),
    [
        ("claude", "PreToolUse", "mcp__fs__put", ["TodoWrite", "TaskCreate", "WebFetch"]),
        ("gemini", "BeforeTool", "mcp_fs_put", ["write_todos", "read_mcp_resource"]),
        ("gemini", "AfterTool", "mcp_fs_put", ["write_todos", "read_mcp_resource"]),
    ],
)
def test_a_plain_built_in_tool_starts_no_hook(host, event, other, plain):
    def matches(matcher, tool):
        is_list_of_names = re.fullmatch(r"[\w|]+", matcher)
        return tool in matcher.split("|") if is_list_of_names else bool(re.search(matcher, tool))

    matchers = [group["matcher"] for group in wiring_of(host).hooks("user")[0].arrays["hooks", event]]
    started = [sum(matches(matcher, tool) for matcher in matchers) for tool in (other, *plain)]
    assert started == [1] + [0] * len(plain)


def test_under_grok_the_rule_of_a_denied_write_comes_with_the_next_call(world):
    rule(world, "x" * 100 + ".md", "paths: ['db/**']\nguard: true", "<SQL>")
    grok = Player(world, "grok")
    arguments = {"tool_name": "fs__put", "tool_input": {"path": "db/1.sql"}}
    call = {
        "hook_event_name": "PreToolUse",
        "session_id": "s",
        "tool_name": "fs__put",
        "tool_input": arguments,
    }

    denied, retried = (json.loads(grok.run(call))["hookSpecificOutput"] for _ in range(2))

    assert len(denied["permissionDecisionReason"]) <= 256 and "additionalContext" not in denied
    assert words(retried["additionalContext"]) == ["SQL"] and "permissionDecision" not in retried
