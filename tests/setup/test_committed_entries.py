"""What a team commits: short, harmless in every shell, and never doubled by the user's own entries."""

import json
import os
import shutil

import pytest

from kload import registry
from kload.hosts.wiring import JsonEntries, wiring_of
from tests.claude_mock import Claude
from tests.powershell import powershell
from tests.release import recorded
from tests.samples import declare, prose
from tests.test_docs import CHECKOUT
from tests.world import BIN

FOR_POWERSHELL = ("commandWindows", "powershell", "windows")
PROJECT_FILE = ".claude/settings.json"
# Each line is a script of its own, so that one start of PowerShell runs them all.
RUN_EACH = """
foreach ($file in Get-ChildItem $args[0]) {
    $global:LASTEXITCODE = 99
    & $file.FullName
    if ($LASTEXITCODE -ne 0) { "$($file.Name) exited with $LASTEXITCODE" }
}
"""


def entries(host):
    for edit in wiring_of(host).hooks("project"):
        if isinstance(edit, JsonEntries):
            for items in edit.arrays.values():
                yield from (entry for item in items for entry in item.get("hooks", [item]))


def powershell_lines(host):
    lines = []
    for entry in entries(host):
        own = [entry[key] for key in FOR_POWERSHELL if key in entry]
        lines += [entry["command"], *own] if host == "claude" else own or [entry.get("command")]
    return list(dict.fromkeys(filter(None, lines)))


def init(world, *folders):
    for folder in folders:
        world.write(f"{folder}/notes.txt", "")
    world.kload("init", "--yes")


def test_init_commits_short_files_that_name_kload_early(world):
    init(world, ".claude", ".opencode", ".codex", ".github/agents", ".gemini", ".grok")

    of_claude = [(world.project / path).read_text() for path in (PROJECT_FILE, ".claude/kload.json")]
    assert len("".join(of_claude).splitlines()) <= 150
    for entry in (entry for host in registry.NAMES for entry in entries(host)):
        lines = [line for line in entry.values() if "kload-hook" in str(line)]
        assert lines and all("kload" in line[:40] for line in lines)
    assert not [each for each in world.json("doctor")["findings"] if "out of date" in each["message"]]


def test_the_manual_states_how_many_lines_each_host_adds(world):
    world.kload("init", "--yes", "--hosts", ",".join(registry.NAMES))

    paths = [
        world.project / edit.path for host in registry.NAMES for edit in wiring_of(host).hooks("project")
    ]
    row = " | ".join(str(len(path.read_text().splitlines())) for path in paths)
    assert f"| {row} |" in (CHECKOUT / "docs/setup.md").read_text("utf-8")


def test_a_projects_mcp_entry_is_renewed_to_the_one_for_every_system(world):
    path = world.write(".mcp.json", recorded.load("installed")[".mcp.json"]["text"])

    world.kload("install", "claude", "--project", "--mcp")

    server = json.loads(path.read_text())["mcpServers"]["kload"]
    assert [server["command"], *server["args"]] == ["kload", "mcp"]


def test_install_writes_the_full_set_and_init_keeps_it(world):
    init(world, ".claude", ".opencode")
    changed = world.json("install", "claude", "opencode", "--project")["changes"]

    assert len(changed) == 2
    assert (world.project / PROJECT_FILE).read_text().count("kload-hook") == (
        world.home / PROJECT_FILE
    ).read_text().count("kload-hook")
    assert world.json("init", "--yes")["changes"] == []


@pytest.mark.parametrize("own", ["none", "today's", "the release's"])
def test_the_light_set_delivers_once_beside_any_of_the_users_entries(world, own):
    agents, core = prose("ALPHA", 30_000), prose("BRAVO", 15_000)
    declare(world, {"a.md": agents})
    world.write(".claude/knowledge/core.md", "---\nalways: true\n---\n" + core)
    world.write(".claude/knowledge/db.md", "---\npaths: ['db/**']\n---\nCHARLIE")
    init(world, ".claude")
    settings = [world.project / PROJECT_FILE, world.home / PROJECT_FILE]
    if own == "none":
        settings.pop().unlink()
    elif own == "the release's":
        settings[1].write_text(recorded.load("installed")[f"~/{PROJECT_FILE}"]["text"])
    claude = Claude(world, env={"CLAUDE_PROJECT_DIR": str(world.project)}, scopes=(), settings=settings)

    start = claude.start().context
    assert "core.md — no room" in start if own == "none" else start.count(core) == 1
    assert claude.tool("Read", {"file_path": "db/1.sql"}).context.count("CHARLIE") == 1
    spawn = claude.spawn("rev")
    assert (spawn.context + (spawn.rewritten or {}).get("prompt", "")).count(agents) == 1


@pytest.mark.parametrize(
    ("host", "event", "fields"),
    [
        ("gemini", "BeforeAgent", {"prompt": "Go on."}),
        ("grok", "PreToolUse", {"tool_name": "list_dir", "tool_input": {}, "workspaceRoot": "."}),
    ],
)
def test_a_projects_entry_beside_the_releases_own_doubles_nothing(world, host, event, fields):
    world.write(".claude/knowledge/core.md", "---\nalways: true\n---\nALPHA")
    [edit] = wiring_of(host).hooks("project")
    released = json.loads(recorded.load("installed")[f"~/{edit.path}"]["text"])["hooks"][event]
    payload = json.dumps({"hook_event_name": event, "session_id": "s1", "cwd": str(world.project), **fields})

    lines = [groups[0]["hooks"][0]["command"] for groups in (edit.arrays["hooks", event], released)]

    assert [world.run("sh", "-c", line, stdin=payload).stdout.count("ALPHA") for line in lines] == [1, 0]


def test_without_kload_opencodes_light_plugin_only_says_so(world):
    [edit] = wiring_of("opencode").hooks("project")
    world.write("light.mjs", edit.light)
    script = """
    const { default: plugin } = await import("./light.mjs")
    const client = { tui: { showToast: ({ body }) => console.log(body.message) } }
    console.log(await plugin.server({ client, directory: process.cwd() }))
    """

    done = world.run(shutil.which("node"), world.write("driver.mjs", script), env={"PATH": os.defpath})

    assert "not installed" in done.stdout and done.stdout.endswith("{}\n")


@pytest.mark.parametrize("is_installed", [True, False], ids=["with kload", "without"])
def test_every_entry_is_harmless_under_powershell_and_reaches_kload(world, is_installed):
    lines = [line for host in registry.NAMES for line in powershell_lines(host)]
    for number, line in enumerate(lines):
        world.write(f"~/lines/{number}.ps1", line)
    calls = world.write("~/calls", "")
    if is_installed:
        world.write("~/bin/kload-hook", f'#!/bin/sh\necho "$@" >> "{calls}"\n').chmod(0o755)
    env = {"PATH": f"{world.home}/bin:{os.defpath}", "CLAUDE_CODE_SESSION_ID": "s1"}

    done = powershell(world, "-File", world.write("~/all.ps1", RUN_EACH), world.home / "lines", env=env)

    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    calling = [line for line in lines if "kload-hook" in line]
    assert len(calls.read_text().splitlines()) == len(calling) * is_installed
    assert os.listdir(world.project) == [".git"]


@pytest.mark.parametrize("host", ["claude", "gemini"])
def test_the_one_line_for_all_shells_delivers_under_powershell(world, host):
    world.write(".claude/knowledge/core.md", "---\nalways: true\n---\nALPHA é ✓")
    _, payload = wiring_of(host).probe(str(world.project))
    env = {"PATH": f"{BIN}:{os.defpath}", "CLAUDE_CODE_SESSION_ID": "doctor"}

    done = powershell(world, "-Command", powershell_lines(host)[0], env=env, stdin=payload)

    assert (done.returncode, done.stderr) == (0, "")
    assert "ALPHA é ✓" in json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]
