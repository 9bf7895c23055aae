import json
import os
import shlex

from kload import registry
from tests.setup.disk import agent, pretend
from tests.world import BIN


def examine(world, host, **options):
    report = world.json("doctor", **options)
    [row] = [row for row in report["hosts"] if row["host"] == host]
    return row, {finding["message"]: finding["cure"] for finding in report["findings"]}


def test_configured_is_neither_trusted_nor_seen_to_fire(world):
    pretend(world, "codex")
    row, cures = examine(world, "codex", code=1)
    assert (row["installed"], row["configured"]) == (True, False)
    assert cures["installed, but not configured"] == "kload install codex"

    assert "Trust all" in world.kload("install", "codex").stdout
    world.kload("doctor", code=1)  # its own probe must not count as a firing
    row, cures = examine(world, "codex", code=1)
    assert [row[key] for key in ("configured", "trusted", "command_runs", "last_fired")] == [
        True,
        False,
        True,
        None,
    ]
    assert "configured, never seen to fire" in cures
    assert "Trust all" in cures["the host does not trust kload's hooks"]

    world.hook("codex", {"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(world.project)})
    row, cures = examine(world, "codex", code=1)
    assert row["last_fired"] and "configured, never seen to fire" not in cures


def test_the_command_of_every_host_runs(world):
    world.kload("install", *registry.NAMES)
    assert [row["command_runs"] for row in world.json("doctor")["hosts"]] == [True] * len(registry.NAMES)


def test_each_cure_cures(world):
    pretend(world, "claude", "codex")
    world.kload("install", "claude")
    world.kload("install", "codex")
    world.write(".claude/agents/rev.md", agent("rev", "knowledge_files: [a.md]"))
    settings = world.home / ".claude/settings.json"
    data = json.loads(settings.read_text())
    del data["hooks"]["SubagentStart"]
    settings.write_text(json.dumps(data))
    world.kload("off")

    complaints = ("incomplete", "generated files", "not delivered", "switched off")
    cures = examine(world, "claude", code=1)[1]
    for complaint in complaints:
        [cure] = [cure for message, cure in cures.items() if complaint in message]
        world.kload(*shlex.split(cure.removeprefix("kload ")))
    remaining = "\n".join(examine(world, "claude", code=1)[1])
    assert not [complaint for complaint in complaints if complaint in remaining]


def test_a_launcher_whose_kload_is_gone(world):
    bare = {"PATH": os.defpath}
    world.kload("install", "claude")
    launcher = world.home / ".local/share/kload/bin/kload-hook"
    launcher.write_text(launcher.read_text().replace(str(BIN), str(world.home / "old-venv/bin")))
    row, cures = examine(world, "claude", code=1, env=bare)
    assert row["command_runs"] is False
    assert cures["the launcher points at ~/old-venv/bin/kload-hook, which is gone"] == "kload install"
    world.kload("install", env=bare)
    assert examine(world, "claude", env=bare)[0]["command_runs"]


def test_it_shows_the_hooks_own_errors_and_a_file_gone_bad(world):
    world.expects_errors = True
    world.kload("install", "claude")
    (world.state / "errors.log").write_text("2026-01-01T00:00:00Z hook claude: KeyError \x1b[2J\n")
    settings = world.home / ".claude/settings.json"
    settings.write_text(settings.read_text().replace("{", "{,", 1))
    shown = world.kload("doctor", code=1).stdout
    assert "KeyError \\x1b[2J" in shown and "settings.json:1: not valid JSON" in shown


def test_a_plugin_alone_is_a_whole_install(world):
    pretend(world, "claude")
    world.write("~/.claude/settings.json", {"enabledPlugins": {"kload@kload": True}})

    row, cures = examine(world, "claude")

    assert (row["scopes"], list(cures)) == (["plugin"], ["configured, never seen to fire"])
