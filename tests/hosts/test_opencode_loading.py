"""What OpenCode loads by itself: by its settings, and by what the plugin reports."""

import json
import time

import pytest

from kload.hosts.opencode import PROFILE
from kload.hosts.opencode.install import WIRING
from kload.project import Project
from tests.hosts.test_opencode import ask
from tests.world import BARE_HOOK

TEXT = "Keep all money in cents.\n"
RULE, USER = ".github/copilot-instructions.md", "~/.config/opencode"
LISTED = {"instructions": [RULE]}


@pytest.fixture(autouse=True)
def bridged(world):
    world.write(".claude/kload.json", {"ruleSources": ["agents-md", "claude", "copilot"]})
    world.write("db/a.sql", "")


def listing(*entries):
    return {"opencode.json": {"instructions": entries}}


def seen(**fields):
    return {"listed": [], "system": [], "at": time.time() * 1_000, "loaded": [], "reading": 0} | fields


def start(world, **fields):
    return str(ask(world, "prompt", start="new", text="Go.", **fields))


def read(world, path="db/a.sql", **fields):
    return str(ask(world, "after", tool="read", args={"filePath": path}, output="", **fields))


def details(world):
    return [row["detail"] or "" for context in world.json("log")["contexts"] for row in context["documents"]]


@pytest.mark.parametrize(
    ("files", "env", "is_loaded"),
    [
        ({}, {}, False),
        (listing(RULE), {}, True),
        (listing("**/*.{md,txt}"), {}, True),
        (listing(".github/**"), {}, True),
        (listing(".github", "*.md", "\0", "[", "/", "~/", "", 5, "https://example.invalid/a.md"), {}, False),
        ({f"{USER}/opencode.json": {"instructions": ["../a.md"]}, "../a.md": TEXT}, {}, True),
        ({f"{USER}/opencode.json": {"instructions": ["~/g/*.md"]}, "~/g/a.md": TEXT}, {}, True),
        ({f"{USER}/opencode.json": {"instructions": ["~/g/**/*.md"]}, "~/g/h/a.md": TEXT}, {}, False),
        (listing("{env:NAME}"), {"NAME": RULE}, True),
        (listing("{file:name.txt}") | {"name.txt": f"{RULE}\n"}, {}, True),
        (listing(RULE), {"OPENCODE_DISABLE_PROJECT_CONFIG": "1"}, False),
        ({"opencode.json": '{"instructions": ['}, {}, False),
        ({".opencode/opencode.jsonc": f'// ours\n{{"instructions": ["{RULE}",]}}'}, {}, True),
        ({f"{USER}/opencode.json": LISTED} | listing("other.md"), {}, True),
        ({f"{USER}/opencode.json": LISTED, f"{USER}/opencode.jsonc": {"instructions": []}}, {}, False),
        ({"~/x.json": LISTED}, {"OPENCODE_CONFIG": "../home/x.json"}, True),
        ({}, {"OPENCODE_CONFIG_CONTENT": f'{{"instructions": ["{RULE}"]}}'}, True),
        ({"../etc/opencode.json": LISTED}, {"OPENCODE_TEST_MANAGED_CONFIG_DIR": "../etc"}, True),
        ({"CONTEXT.md": TEXT}, {}, True),
        ({"CONTEXT.md": TEXT, "AGENTS.md": ""}, {}, False),
        ({"../AGENTS.md": TEXT}, {}, False),
        ({"~/.claude/CLAUDE.md": TEXT}, {}, True),
        ({"~/.claude/CLAUDE.md": TEXT, f"{USER}/AGENTS.md": "Other."}, {}, False),
        ({"CLAUDE.md": TEXT}, {"OPENCODE_DISABLE_CLAUDE_CODE": "1"}, False),
    ],
)
def test_without_a_report_the_settings_say_what_is_loaded(world, files, env, is_loaded):
    world.env |= env
    for name, content in {RULE: TEXT, **files}.items():
        world.write(name, content)

    assert ("in cents" not in start(world)) == is_loaded
    assert details(world)[0].startswith("assumed") == is_loaded


def test_why_reads_the_settings_too(world):
    world.write(RULE, TEXT)
    world.write("opencode.json", LISTED)

    assert "the host loads this text (assumed" in world.kload("why", "--host", "opencode").stdout


@pytest.mark.parametrize("is_there", [True, False])
def test_the_hosts_own_list_is_held_against_its_system_prompt(world, is_there):
    world.write(RULE, TEXT)
    assert "in cents" not in start(world, instructions={"listed": [RULE]})

    reply = read(world, instructions=seen(listed=[RULE], system=[TEXT] if is_there else []))

    assert ("in cents" not in reply) == is_there
    assert details(world)[0] == ("OpenCode's own record has it" if is_there else "OpenCode did not load it")


def test_a_system_prompt_says_nothing_of_a_file_that_was_written_after_it(world):
    earlier = seen(listed=[RULE], at=time.time() * 1_000 - 5_000)
    world.write(RULE, f"---\napplyTo: db/**\n---\n{TEXT}")
    world.write(".github/instructions/db.instructions.md", f"---\napplyTo: db/**\n---\n{TEXT}")

    assert "in cents" not in read(world, instructions=earlier)


@pytest.mark.parametrize(("path", "is_loaded"), [("db/a.sql", True), ("db/a.png", False)])
def test_an_older_plugin_leaves_a_folders_file_to_the_host(world, path, is_loaded):
    world.write("db/AGENTS.md", TEXT)
    world.write("db/CLAUDE.md", "Hidden by its neighbour.\n")
    world.write(path, "")

    reply = read(world, path)

    assert ("in cents" not in reply) == is_loaded and "Hidden" in reply


def test_a_folders_file_is_sent_once_no_read_can_still_bring_it(world):
    world.write("db/AGENTS.md", TEXT)

    assert "in cents" not in read(world, instructions=seen(reading=1))
    assert "in cents" in read(world, instructions=seen())


@pytest.mark.parametrize(
    ("variable", "scope", "stops"),
    [
        ("OPENCODE_PURE", "user", True),
        ("OPENCODE_DISABLE_PROJECT_CONFIG", "project", True),
        ("OPENCODE_DISABLE_PROJECT_CONFIG", "user", False),
    ],
)
def test_the_cure_names_the_variable_that_stops_the_plugin(world, monkeypatch, variable, scope, stops):
    monkeypatch.setenv(variable, "TRUE")

    state = WIRING.trust(Project(str(world.project), PROFILE), scope)

    assert (state.cure == f"unset {variable}") == stops


def test_asking_the_host_imports_nothing_slow(world):
    world.write("db/AGENTS.md", TEXT)
    world.write("opencode.json", {"instructions": ["**/*.{md,txt}"]})
    payload = {"event": "after", "cwd": str(world.project), "tool": "read", "args": {"filePath": "db/a.sql"}}
    ask(world, "prompt", start="new")

    done = world.run(*BARE_HOOK, "opencode", stdin=json.dumps(payload | {"session": "ses_1"}))

    modules = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "kload.hosts.opencode.host_settings" in modules
    assert modules.isdisjoint({"re", "json", "dataclasses", "pathlib", "typing"})
