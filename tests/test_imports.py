"""Imports are the hook's whole cost, so this lists what a warm run may load. No clock is needed."""

import json
import sys
import time

import pytest

from kload import registry
from tests.hosts.players import Player
from tests.samples import declare

# Beyond what `python -I -S -c "import os"` has loaded, and the interpreter's built-in modules.
STANDARD_LIBRARY = {"__future__", "_json", "fcntl", "zlib"}
SILENT = {"kload", "errorlog", "hook", "model", "record", "registry"}
for package, modules in {
    "store": "cache cpython files jsonc jsontext text",
    "formats": "",
    "project": "config folders names walk",
    "rules": "index source triggers",
    "engine": "commit context decide ledger multipart respond sources unfinished",
    "hosts": "claude",
}.items():
    SILENT |= {package, *(f"{package}.{module}" for module in modules.split())}
PROMPT = {"hook_event_name": "UserPromptSubmit", "prompt": "How do weather refunds get paid?"}
READ = {"hook_event_name": "PreToolUse", "tool_name": "Read", "tool_input": {"file_path": "README.md"}}
SPAWN = {"hook_event_name": "SubagentStart", "agent_id": "a", "agent_type": "rev"}
FIRES = READ | {"tool_input": {"file_path": "db/1.sql"}}


@pytest.fixture
def project(world):
    declare(world, {"a.md": "ALPHA"})
    world.write(".claude/knowledge/db.md", "---\npaths: ['db/**']\nkeywords: [migration]\n---\nBRAVO\n")
    world.kload("install", "claude")
    return world


def warm_run(world, payload, host="claude", *arguments):
    """What the installed launcher says and imports, the second time that it sees such a payload."""

    def imported(*words, stdin=""):
        done = world.run(sys.executable, "-IS", "-X", "importtime", *words, stdin=stdin)
        return done.stdout, {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}

    time.sleep(0.05)  # a file that has only just been written is never taken from the cache
    launcher = world.home / ".local/share/kload/bin/kload-hook"
    for session in ("cold", "warm"):
        world.hook("claude", {"hook_event_name": "SessionStart", "session_id": session})
        said, modules = imported(
            launcher, host, *arguments, stdin=json.dumps(payload | {"session_id": session})
        )
    modules -= imported("-c", "import os")[1] | set(sys.builtin_module_names)
    ours = {module for module in modules if module.startswith("kload")}
    return said, {module.removeprefix("kload.") for module in ours}, modules - ours


@pytest.mark.parametrize(
    ("payload", "own"), [(PROMPT, "formats.keywords"), (READ, "hosts.touches")], ids=["prompt", "tool call"]
)
def test_the_silent_path(project, payload, own):
    said, ours, others = warm_run(project, payload)
    assert said == "" and "engine.commit" in ours
    assert (ours - SILENT, others - STANDARD_LIBRARY) == ({own}, set())


@pytest.mark.parametrize("host", registry.NAMES[1:])
def test_no_other_hosts_silent_tool_call_loads_a_slow_module(project, host):
    hook = Player(project, host).hooks("write", path="a.txt")[0]
    said, ours, others = warm_run(project, hook.payload, host, "--event", hook.event)
    assert "BRAVO" not in said and "engine.commit" in ours
    for_timestamps = {"datetime", "_datetime", "math", "operator"} if host == "vscode" else set()
    assert others - STANDARD_LIBRARY - for_timestamps <= {"_sha256", "_sha2"}


@pytest.mark.parametrize(
    ("payload", "word"), [(SPAWN, "ALPHA"), (FIRES, "BRAVO")], ids=["spawn", "path rule"]
)
def test_a_delivery_adds_only_the_hash(project, payload, word):
    said, _, others = warm_run(project, payload)
    assert word in said and others - STANDARD_LIBRARY <= {"_sha256", "_sha2"}


def test_associations_add_only_sqlite_and_what_it_needs(project):
    project.write(".knowledge/refunds.md", "# Refunds\n\nWeather refunds get paid in full.\n")
    said, _, others = warm_run(project, PROMPT)
    assert "refunds.md" in said and "_sqlite3" in others
    assert not others & {"re", "json", "typing", "dataclasses", "pathlib", "logging", "yaml", "datetime"}


def test_a_name_beyond_ascii_adds_only_the_unicode_tables(project):
    said, _, others = warm_run(project, READ | {"tool_input": {"file_path": "db/cafe\u0301.sql"}})
    assert "BRAVO" in said and others - STANDARD_LIBRARY - {"_sha256", "_sha2"} <= {"unicodedata"}


def test_a_silent_mcp_call_adds_only_the_reader_of_its_arguments(project):
    call = READ | {"tool_name": "mcp__fs__put", "tool_input": {"path": "ui/a.ts", "content": "x"}}
    said, ours, others = warm_run(project, call)
    assert (said, ours - SILENT, others - STANDARD_LIBRARY) == (
        "",
        {"hosts.touches", "hosts.other_tools"},
        set(),
    )
