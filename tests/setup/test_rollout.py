"""A team's least version and source, its choice of hosts, a teammate's checkout, and read-only settings."""

import json
import re
import shutil
import tomllib

import pytest

from kload import __version__
from tests.setup.disk import agent, forget, pretend, snapshot
from tests.world import BARE_HOOK

SOURCE = "git+https://git.example.invalid/tools/kload.git@v99"
UPGRADE = f'pipx install --force "{SOURCE}"'
START = {"hook_event_name": "SessionStart", "source": "startup", "session_id": "s"}
RULE = "---\nalways: true\n---\nPELICAN\n"


def complaints(world, **options):
    return {each["message"]: each["cure"] for each in world.json("doctor", **options)["findings"]}


def status(world):
    return world.git("status", "--porcelain", "--untracked-files=all").splitlines()


def commit(world):
    world.git("add", "-A")
    world.git("commit", "-qm", "change")


# The least version, and the place to install from


def test_an_old_kload_still_delivers_and_tells_the_user_once_but_not_the_model(world):
    world.write(".claude/knowledge/a.md", RULE)
    world.write(".claude/kload.json", {"minVersion": "99.1", "installFrom": SOURCE})

    reply = json.loads(world.hook("claude", START))

    assert f"kload 99.1 or later is needed, and this is {__version__}" in reply["systemMessage"]
    assert UPGRADE in reply["systemMessage"]
    for_model = reply["hookSpecificOutput"]["additionalContext"]
    assert "PELICAN" in for_model and "example.invalid" not in for_model
    assert world.hook("claude", START | {"hook_event_name": "UserPromptSubmit", "prompt": "Hi"}) == ""


def test_an_old_kload_fails_doctor_and_check_and_leaves_the_teams_files_alone(world):
    pretend(world, "claude")
    pipx = world.write(world.base / "programs/pipx", f"#!/bin/sh\ntouch {world.project}/ran\n")
    pipx.chmod(0o755)
    world.kload("install", "codex", "--project")
    hooks = world.project / ".codex/hooks.json"
    hooks.write_text(hooks.read_text().replace('"Stop"', '"LaterEvent"'))
    world.write(".claude/agents/rev.md", agent("rev"))
    world.write(".claude/kload.json", {"minVersion": "99", "installFrom": SOURCE})
    commit(world)

    for command in ("init --yes", "install codex --project", "sync", "sync --check"):
        assert UPGRADE in world.kload(*command.split(), code=1).stderr
    assert world.kload("install", "claude", "codex").stdout.count(UPGRADE) == 1
    cures = complaints(world, code=1)
    findings = [each for each in world.json("check", code=1)["findings"] if each["code"] == "kload-too-old"]

    assert UPGRADE in cures[f".claude/kload.json:2: kload 99 or later is needed, and this is {__version__}"]
    assert not [message for message in cures if "out of date" in message]
    assert [(each["line"], UPGRADE in each["message"]) for each in findings] == [(2, True)]
    assert status(world) == []


def test_versions_compare_by_number_and_a_package_cannot_lower_the_roots(world):
    major, minor, patch = map(int, re.findall(r"\d+", __version__)[:3])
    world.write("web/.claude/kload.json", {"minVersion": "0"})
    for least, is_met in {
        __version__: True,
        f"{major}.{minor}": True,
        "0.0.99": True,
        f"{major}.{minor}.{patch + 1}": False,
        f"{major}.{minor + 10}": False,
    }.items():
        world.write(".claude/kload.json", {"minVersion": least})
        said = world.hook("claude", START | {"session_id": least}, cwd=world.project / "web")
        assert ("or later is needed" not in said) == is_met, least


@pytest.mark.parametrize(
    "source",
    ['x"; EVIL; "', "$(EVIL)", "`EVIL`", "x EVIL", "--pip-args=EVIL", "x\nEVIL", "x\x1b[2JEVIL", "EVIL" * 51],
)
def test_a_source_that_is_not_one_plain_word_is_never_shown(world, source):
    world.write(".claude/kload.json", {"minVersion": "99", "installFrom": source})
    said = world.hook("claude", START)
    assert "installFrom must be" in said and "99 or later" in said and "EVIL" not in said


def test_the_hook_loads_the_check_only_where_a_version_is_stated(world):
    for settings, is_loaded in (({"inject": True}, False), ({"minVersion": "0.1"}, True)):
        world.write(".claude/kload.json", settings)
        imports = world.run(*BARE_HOOK, "claude", stdin=json.dumps(START)).stderr
        assert ("kload.project.release" in imports) == is_loaded


# Choosing hosts


def test_init_wires_the_chosen_hosts_alone_and_names_the_source_in_no_entry(world):
    pretend(world, "claude", "codex")
    world.write("opencode.json", {})
    world.write(".claude/agents/rev.md", agent("rev"))
    world.write(".claude/kload.json", {"installFrom": SOURCE})
    commit(world)
    assert "'vim' is not one of" in world.kload("init", "--hosts", "claude,vim", code=2).stderr

    done = world.json("init", "--yes", "--hosts", "Claude, copilot")

    assert done["hosts"] == ["claude", "copilot"] and f'pipx install "{SOURCE}"' in done["teammates"][0]
    changed = [line[3:] for line in status(world)]
    assert changed == [".claude/kload.json", ".claude/settings.json", ".github/hooks/kload.json"]
    assert sorted(path.name for path in world.home.iterdir()) == [".claude", ".local"]
    assert [name for name, entry in snapshot(world).items() if SOURCE in str(entry)] == [
        "project/.claude/kload.json"
    ]
    assert "kload uninstall copilot --project" in world.kload("init", "--hosts", "claude").stdout


# A teammate's checkout


@pytest.fixture
def clone(world):
    """Of a project that someone else set up for Claude Code."""
    world.write(".claude/agents/rev.md", agent("rev"))
    world.write(".claude/skills/ship [it]/SKILL.md", agent("ship"))
    world.kload("init", "--yes", "--hosts", "claude")
    commit(world)
    forget(world)
    shutil.rmtree(world.home / ".local")
    return world.project


def test_a_teammates_own_host_gets_its_files_and_git_sees_none(world, clone):
    pretend(world, "codex", "gemini")
    world.kload("install")
    assert (clone / ".gemini/agents/rev.md").exists() and (clone / ".agents/skills/ship [it]").exists()
    assert status(world) == [] and world.json("install")["changes"] == []
    world.kload("sync", "--check")

    (clone / ".claude/agents/rev.md").rename(clone / ".claude/agents/new.md")
    world.write(".claude/agents/new.md", agent("new"))
    commit(world)
    world.kload("sync")
    assert sorted(path.name for path in (clone / ".codex/agents").iterdir()) == [".gitignore", "new.toml"]
    assert world.json("init", "--yes")["commit"] == [] and status(world) == []

    mine = world.write(".codex/agents/mine.toml", 'name = "mine"\n')
    assert status(world) == ["?? .codex/agents/mine.toml"]
    mine.unlink()
    world.kload("uninstall")
    assert sorted(path.name for path in clone.iterdir()) == [".claude", ".git"]


def test_wiring_that_host_for_the_project_hands_its_files_to_git(world, clone):
    world.kload("install", "codex", "gemini")
    world.kload("init", "--yes", "--hosts", "claude,codex")
    assert [line[3:].strip('"') for line in status(world)] == [
        ".agents/skills/ship [it]",
        ".codex/agents/rev.toml",
        ".codex/hooks.json",
    ]
    world.kload("sync", "--check")


def test_a_teammates_install_leaves_the_teams_stale_files_and_a_foreign_list_to_sync(world, clone):
    world.kload("install", "codex", "--project")
    world.write(".claude/agents/rev.md", agent("rev") + "More.\n")
    world.write(".claude/agents/new.md", agent("new"))
    world.write(".gemini/agents/.gitignore", "*.bak\n")
    commit(world)

    [note] = world.json("install", "codex", "gemini")["notes"]

    assert ".codex/agents/new.toml" in note and "`kload sync`" in note and status(world) == []
    world.kload("sync")
    assert len(status(world)) == 4 and (clone / ".gemini/agents/.gitignore").read_text() == "*.bak\n"


# Settings that another program makes


def test_settings_in_a_read_only_store_get_their_entries_shown_and_those_work(world):
    stored = world.write("~/store/settings.json", {"env": {"TOKEN": "PRIVATE"}})
    stored.chmod(0o444)
    (world.home / ".claude").mkdir()
    (world.home / ".claude/settings.json").symlink_to(stored)
    before = snapshot(world)

    shown = world.kload("install", "claude", "--dry-run").stdout
    refused = world.kload("install", "claude", code=1)

    assert snapshot(world) == before and "read-only" in refused.stderr
    assert "Read-only: ~/.claude/settings.json." in refused.stderr.splitlines()[-1]
    assert "Merge this into the source of ~/.claude/settings.json" in shown and "PRIVATE" not in shown
    entries = json.loads(shown[shown.index("\n{") :])
    assert json.loads(refused.stdout[refused.stdout.index("\n{") :]) == entries

    def rebuild():
        stored.chmod(0o644)
        stored.write_text(json.dumps(entries, sort_keys=True))
        stored.chmod(0o444)

    rebuild()
    world.kload("install", "claude")
    assert world.json("doctor")["hosts"][0]["command_runs"]
    del entries["hooks"]["Stop"]
    rebuild()
    assert "kload install claude --dry-run" in complaints(world, code=1).values()


def test_each_file_of_a_read_only_folder_is_shown_in_its_own_format(world):
    for name in (".codex", ".claude", ".config/opencode"):
        (world.home / name).mkdir(mode=0o555, parents=True)

    report = world.json("install", "codex", "opencode", "grok", "--mcp", "--inject", "--dry-run")

    texts = {each["path"].removeprefix(f"{world.home}/"): each["text"] for each in report["by_hand"]}
    assert "SessionStart" in json.loads(texts[".codex/hooks.json"])["hooks"]
    assert "kload" in tomllib.loads(texts[".codex/config.toml"])["mcp_servers"]
    assert texts[".config/opencode/plugins/kload.js"].startswith("// Generated by kload")
    assert json.loads(texts[".claude/kload.json"]) == {"inject": True}


def test_doctor_names_a_plugin_file_that_install_will_not_renew(world):
    world.kload("install", "opencode")
    shim = world.home / ".config/opencode/plugins/kload.js"
    shim.write_text(shim.read_text() + "// mine\n")
    assert "delete it, then: kload install opencode" in complaints(world).values()
    shim.unlink()
    world.kload("install", "opencode")
    assert not [message for message in complaints(world) if "kload.js" in message]
