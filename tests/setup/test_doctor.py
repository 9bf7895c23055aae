import functools
import json
import os
import shlex
import sqlite3

from kload import hook, registry
from kload.store import cpython
from tests.robustness import forked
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


def test_after_init_only_the_users_own_steps_are_left_each_once(world):
    pretend(world, "claude", "codex")
    world.write("CLAUDE.md", "# Ours\n")
    world.write(".cursor/rules/a.mdc", "---\nalwaysApply: true\n---\nBe brief.\n")
    world.write(".vscode/settings.json", {})
    forked.command(world, "init", "--yes")

    done = forked.command(world, "doctor")

    table, faults, steps = done.output.split("\n\n")
    assert [line.split("  ")[0] for line in table.splitlines()[1:]] == ["Claude Code", "Codex", "Cursor"]
    assert (done.code, "⚠" in faults, done.output.count("Trust all")) == (1, False, 1)
    assert steps == "Next\n  Claude Code: run `claude` here and send a prompt\n"


def test_kloads_own_files_are_no_sign_of_the_host_in_whose_folder_they_lie(world):
    world.write(".claude/knowledge/a.md", "---\nalways: true\n---\nBe brief.\n")
    forked.command(world, "install", "vscode")
    forked.command(world, "install", "vscode", "--project")
    shown = forked.command(world, "doctor").output
    assert "VS Code" in shown and "Copilot" not in shown and "Claude" not in shown


def test_a_host_that_the_project_does_not_use_is_no_fault(world):
    pretend(world, "claude", "grok", "gemini")
    forked.command(world, "init", "--yes", "--hosts", "claude")
    shown = forked.command(world, "doctor").output
    assert "Nothing to cure" in shown and "If you also use Gemini CLI, Grok here" in shown
    world.write("GEMINI.md", "# Ours\n")
    assert "⚠ Gemini CLI: installed, but not configured" in forked.command(world, "doctor").output


def without_fts5():
    """SQLite itself then answers as a build without that module does."""

    class Connection(sqlite3.Connection):
        def execute(self, sql, *values):
            return super().execute(sql.replace("USING fts5", "USING absent"), *values)

        def executescript(self, sql):
            return super().executescript(sql.replace("USING fts5", "USING absent"))

    sqlite3.connect = cpython.sqlite().connect = functools.partial(sqlite3.connect, factory=Connection)


def test_a_missing_fts5_gets_its_cure_wherever_it_is_met(world):
    cure = "pipx reinstall kload --python"
    assert cure not in forked.command(world, "doctor", prepare=without_fts5).output  # there is no vault
    world.write(".knowledge/berths.md", "# Berths\n\nThe harbour master assigns berths.\n")
    forked.command(world, "journal", "add", "learning", "Berths", "Because")
    assert cure not in forked.command(world, "doctor").output

    for line in ("doctor", "vault search berths", "vault index", "journal search berths"):
        done = forked.command(world, *line.split(), prepare=without_fts5)
        assert done.code == 1 and cure in done.output, line
    prompt = {"hook_event_name": "UserPromptSubmit", "prompt": "Who assigns berths in the harbour?"}
    stdin = json.dumps(prompt | {"session_id": "s", "cwd": str(world.project)})
    reply = forked.start(world, hook.main, ["claude"], stdin, without_fts5)().output
    assert cure in json.loads(reply)["systemMessage"]


def test_a_teammate_with_only_the_light_entries_is_told_what_they_lack(world):
    def is_told():
        return "`kload install claude` adds" in " ".join(forked.command(world, "doctor").output.split())

    pretend(world, "claude")
    forked.command(world, "init", "--yes", "--hosts", "claude")
    assert not is_told()
    forked.command(world, "uninstall", "claude")
    assert is_told()
    forked.command(world, "install", "claude", "--project")
    assert not is_told()
