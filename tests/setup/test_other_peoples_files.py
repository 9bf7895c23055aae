"""Setup removes and overwrites only what it can show to be its own, and says what it left."""

import hashlib
import json
import os

import pytest

from kload import registry
from kload.hosts import commands
from kload.hosts.wiring import OwnFile, wiring_of
from kload.setup import edits
from kload.setup.draft import Draft
from tests.setup.disk import agent, forget, pretend, snapshot

SHIM = ".config/opencode/plugins/kload.js"
LAUNCHERS = ".local/share/kload/bin"
OURS = commands.posix("gemini")


@pytest.mark.parametrize("host", ["claude", "codex", "copilot", "gemini", "grok"])
def test_hooks_that_name_our_command_stay_through_install_and_uninstall(world, host):
    [edit] = wiring_of(host).hooks("project")
    theirs = [
        {"command": "pgrep kload-hook >> ~/running.log"},
        {"command": f"kload-hook {host} | tee ~/replies.log"},
        {"command": f"KLOAD_DEBUG=1 {commands.posix(host)}"},
        {"command": "./notify.sh", "name": "after kload-hook"},
        {"command": commands.posix(host), "statusMessage": "Loading our rules"},
        {"command": commands.posix(host), "commandWindows": "my.ps1"},
        {"type": "prompt", "prompt": "Did kload-hook run?"},
    ]
    groups = theirs if host == "copilot" else [{"hooks": [hook]} for hook in theirs]
    event = next(iter(edit.arrays))[1]
    path = world.write(edit.path, {"hooks": {event: groups, "Other": groups}})
    before = snapshot(world)

    notes = world.json("install", host, "--project")["notes"]

    hooks = json.loads(path.read_text())["hooks"]
    assert hooks[event] == groups + edit.arrays["hooks", event] and hooks["Other"] == groups
    assert sum(f"Left the hook at {edit.path}:" in note for note in notes) == 2 * len(theirs)
    assert "Left the hook" in world.kload("uninstall", "--project").stdout
    assert snapshot(world) == before


def test_entries_that_another_system_wrote_are_ours(world):
    groups = [{"hooks": [{"command": line}]} for line in (commands.powershell("gemini --chores"), OURS)]
    path = world.write(".gemini/settings.json", {"theme": "dark", "hooks": {"SessionStart": groups}})
    world.kload("uninstall", "--project")
    assert json.loads(path.read_text()) == {"theme": "dark"}


@pytest.mark.parametrize(
    ("host", "name", "before", "comment"),
    [
        ("gemini", ".gemini/settings.json", '"timeout"', "/* ours is slow */"),
        ("gemini", ".gemini/settings.json", '"args"', "/* for the vault */"),
        ("codex", ".codex/config.toml", "args =", "# for the vault\n"),
    ],
)
def test_a_comment_inside_an_entry_of_ours_stays(world, host, name, before, comment):
    world.kload("install", host, "--project", "--mcp")
    path = world.project / name
    path.write_text(path.read_text().replace(before, comment + before, 1))
    assert "not as kload wrote it" in world.kload("uninstall", "--project").stdout
    assert comment in path.read_text()


@pytest.mark.parametrize("state_kept", [True, False])
def test_an_edited_shim_is_neither_renewed_nor_removed(world, state_kept):
    world.kload("install", "opencode")
    shim = world.home / SHIM
    edited = shim.read_text().replace("5_000", "9_000")
    shim.write_text(edited)
    if not state_kept:
        forget(world)

    assert "delete it to renew it" in world.kload("install", "opencode").stdout
    report = world.json("uninstall")

    assert shim.read_text() == edited and (world.home / LAUNCHERS / "kload-hook").exists()
    assert report["notes"] == [f"Left ~/{SHIM}: it is not as kload wrote it."]
    assert report["left"] == [f"OpenCode: ~/{SHIM}, which is yours to delete"]


def test_a_link_in_the_shims_place_stays_and_other_line_ends_are_no_edit(world):
    world.kload("install", "opencode")
    shim = world.home / SHIM
    copy = world.write("~/dotfiles/kload.js", shim.read_text().replace("\n", "\r\n"))
    shim.unlink()
    shim.symlink_to(copy)
    world.kload("uninstall")
    assert shim.is_symlink()
    copy.replace(shim)
    world.kload("uninstall")
    assert not shim.exists()


def test_a_later_kload_renews_this_shim(world):
    """If this fails after a change to the shim, add its SHA-256 to the list in OpenCode's wiring."""
    world.kload("install", "opencode")
    [edit] = wiring_of("opencode").hooks("user")
    assert hashlib.sha256(edit.text.encode()).hexdigest() in edit.released
    draft = Draft(str(world.project))
    edits.make(draft, OwnFile(edit.path, "// later\n", edit.released), ())
    draft.apply()
    assert (world.home / SHIM).read_text() == "// later\n"


def test_launchers_that_the_user_wrote_or_edited_stay(world):
    world.kload("install", "grok")
    fast, wrapper = world.home / LAUNCHERS / "kload-hook.py", world.home / LAUNCHERS / "kload"
    edited = fast.read_text().replace("import sys\n", "import sys\nsys.dont_write_bytecode = True\n")
    fast.write_text(edited)
    wrapper.unlink()
    wrapper.write_text("#!/bin/sh\n")

    assert world.kload("install", "grok").stdout.count("is kept") == 2
    assert world.kload("uninstall", "--all").stdout.count("not as kload wrote it") == 2

    assert (fast.read_text(), wrapper.read_text()) == (edited, "#!/bin/sh\n")
    assert not os.path.lexists(world.home / LAUNCHERS / "kload-hook")


@pytest.mark.parametrize(
    "marker",
    [
        "# Generated by kload for Codex, then tuned by hand",
        "# Generated by kload for Codex; edit the original and run `kload sync`",
    ],
)
def test_a_generated_agent_whose_marker_was_edited_stays(world, marker):
    world.write(".claude/agents/rev.md", agent("rev"))
    world.kload("install", "codex", "--project")
    path = world.project / ".codex/agents/rev.toml"
    edited = f'{marker}\nmodel = "mine"\n' + path.read_text().partition("\n")[2]
    path.write_text(edited)
    assert "not as kload wrote it" in world.kload("sync").stdout
    world.kload("uninstall", "--project")
    assert path.read_text() == edited


def test_the_node_kloads_agent_without_an_original_and_the_users_link_stay(world):
    world.write(".codex/agents/old.toml", '# Generated by kload for Codex; do not edit\nname = "old"\n')
    world.write("~/shared/tool/SKILL.md", agent("tool"))
    (world.project / ".agents/skills").mkdir(parents=True)
    (world.project / ".agents/skills/tool").symlink_to(f"{world.home}/shared/./tool")
    before = snapshot(world)
    assert "old.toml is the original kload's" in world.kload("install", "codex", "--project").stdout
    world.kload("uninstall", "--project")
    assert snapshot(world) == before


def test_a_line_added_to_the_block_moves_below_it(world):
    pretend(world, *registry.NAMES[:1])
    rule = world.write(".claude/knowledge/a.md", "---\npaths: [a/**, b/**]\nkeywords: [heron]\n---\nText\n")
    world.kload("init", "--block", "--yes")
    path, end = world.project / "AGENTS.md", "<!-- KLOAD:END project-context -->\n"
    added = "- `docs/db.md`: never on Fridays\n"
    path.write_text(path.read_text().replace(end, added + end))
    rule.unlink()

    assert "go below the block" in world.kload("init", "--block", "--yes").stdout

    assert path.read_text().endswith(end + added) and "heron" not in path.read_text()


@pytest.mark.parametrize("command", [("report",), ("journal", "export")])
def test_output_replaces_only_earlier_output(world, command):
    world.write(".knowledge/config.json", {})
    mine, empty = world.write("notes.txt", "Mine.\n"), world.write("empty", "")
    assert "notes.txt, which is kept" in world.kload(*command, "-o", mine, code=1).stderr
    assert mine.read_text() == "Mine.\n"
    for _ in range(2):
        world.kload(*command, "-o", empty)
    assert empty.read_text()
