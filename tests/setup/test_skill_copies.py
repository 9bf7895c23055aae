"""Skills for hosts that need links, on a machine or in a checkout where links do not work."""

import json
import os

import pytest

from tests.setup.disk import agent, forget, snapshot

NO_PRIVILEGE = """
import os
def refuse(*_, **__):
    raise OSError(22, "A required privilege is not held by the client")
os.symlink = refuse
"""


@pytest.fixture
def skill(world):
    world.write(".claude/skills/ship/scripts/go.sh", "#!/bin/sh\n")
    world.write(".claude/skills/ship/logo.png", b"\x89PNG\r\n\0\xff")
    return world.write(".claude/skills/ship/SKILL.md", agent("ship")).parent


@pytest.fixture
def no_links(world):
    world.env["PYTHONPATH"] = str(world.write("~/site/sitecustomize.py", NO_PRIVILEGE).parent)
    world.env["PYTHONDONTWRITEBYTECODE"] = "1"


def wire(world, *hosts):
    """As a teammate's commit would, since the launchers of Linux are links too."""
    env = {"PYTHONPATH": ""}
    world.kload("install", *hosts, "--project", env=env)


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and path.name != ".gitignore")
    return {path.relative_to(folder): path.read_bytes() for path in paths}


def test_a_copy_follows_its_original_and_gives_way_to_a_link(world, skill, no_links):
    wire(world, "codex", "gemini")
    (world.project / ".agents/skills/ship").unlink()
    world.kload("sync")
    copy = world.project / ".codex/skills/ship"
    assert files_in(copy) == files_in(skill) == files_in(world.project / ".gemini/skills/ship")
    assert os.access(copy / "scripts/go.sh", os.X_OK)

    (skill / "logo.png").unlink()
    world.write(".claude/skills/ship/scripts/go.sh", "#!/bin/sh\necho\n")
    payload = {"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(world.project)}
    assert "kload sync" in json.loads(world.hook("codex", payload, "--chores"))["systemMessage"]
    world.kload("sync")
    assert files_in(copy) == files_in(skill)

    world.kload("sync", env={"PYTHONPATH": ""})
    assert not copy.exists() and (world.project / ".agents/skills/ship").is_symlink()


def test_a_link_checked_out_as_text_gets_a_copy_and_the_checkout_stays_clean(world, skill):
    wire(world, "codex")
    world.git("add", "-A")
    world.git("commit", "-qm", "Add a skill")
    world.git("config", "core.symlinks", "false")
    (world.project / ".agents/skills/ship").unlink()
    world.git("checkout", ".")
    forget(world)
    assert "symlink-as-text" in world.kload("check", code=1).stdout
    assert ".codex/skills/ship/SKILL.md" in world.kload("sync", "--check", code=1).stdout

    world.kload("install", "codex", "gemini")  # the second is this user's alone

    for host in ("codex", "gemini"):
        assert files_in(world.project / f".{host}/skills/ship") == files_in(skill)
    assert world.git("status", "--porcelain") == ""
    world.kload("sync", "--check")
    assert world.json("check")["findings"] == []
    (skill / "SKILL.md").write_text("---\nname: ship\ndescription: Ships: all of it.\n---\nShip.\n")
    world.kload("sync")
    assert [each["file"] for each in world.json("check")["findings"]] == [".claude/skills/ship/SKILL.md"]
    world.kload("uninstall", "--project")
    world.kload("uninstall")
    assert not (world.project / ".codex/skills").exists()


def test_no_file_of_the_users_is_replaced_or_removed(world, skill, no_links):
    wire(world, "codex", "gemini")
    (world.project / ".agents/skills/ship").unlink()
    world.write(".gemini/skills/ship/SKILL.md", "theirs")
    assert "already has .gemini/skills/ship/SKILL.md" in world.kload("sync").stdout
    world.write(".codex/skills/ship/SKILL.md", "edited")
    world.write(".claude/skills/ship/new.md", "New.")
    before = snapshot(world)
    assert ".codex/skills/ship is not as kload wrote it" in world.kload("sync").stdout
    assert snapshot(world) == before


def test_a_copy_reaches_nothing_outside(world, skill, no_links):
    wire(world, "codex")
    (world.project / ".agents/skills/ship").unlink()
    outside = world.write("~/notes.txt", "#!/bin/sh\n")
    (skill / "notes.txt").symlink_to(outside)
    world.kload("sync")
    listing = world.project / ".codex/skills/ship/.gitignore"
    assert not listing.with_name("notes.txt").exists()
    listing.write_text(listing.read_text().replace("scripts/go.sh", str(outside)))
    world.kload("sync")
    assert outside.exists()


def test_sync_names_a_linked_skill_that_the_host_will_skip(world, skill):
    world.write(".claude/skills/ship/SKILL.md", "\ufeff" + agent("ship"))
    notes = world.json("install", "codex", "gemini", "--project")["notes"]
    assert [note for note in notes if "skip" in note] == [
        "Codex: .claude/skills/ship/SKILL.md: it starts with a byte order mark, so the host will skip it."
    ]
