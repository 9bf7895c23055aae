"""A state folder that also holds the user's files."""

import os

import pytest

from tests.claude_mock import Claude
from tests.samples import declare

THEIRS = (
    "cache/thesis.pdf",
    "cache/model-0123456789abcdef",
    "cache/photos/1.jpg",
    "sessions/2020/talk.md",
    "sessions/claude/notes/main.json",
    "sessions/claude/export.jsonl",
    "projects/shop/ledger/2020-01-01.jsonl",
    "projects/shop/recovery/key.json",
    "projects/shop/search-ideas.md",
    "projects/shop-0123456789abcdef/ledger/2020.csv",
    "evidence/claude.json",
    "pruned",
    "setup.json",
    "errors.log.old",
)
CONTENT = '{"version":1,"mine":true}'


@pytest.fixture
def shared(world):
    folder = world.home / "shared"
    world.env["KLOAD_HOME"] = str(folder)
    for name in THEIRS:
        world.write(folder / name, CONTENT).chmod(0o600)
    declare(world, {"a.md": "ALPHA"})
    Claude(world, "old").spawn("rev")
    return folder


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def test_pruning_takes_our_old_files_and_no_others(world, shared):
    [ledger] = shared.glob("projects/*_project-*/ledger")
    for name in ("sessions/claude/old/some.marker", ledger / "index/2020-01-01.bin"):
        world.write(shared / name, "of any format").chmod(0o600)
    note = world.write(shared / "sessions/claude/old/note.txt", "Mine.")
    note.chmod(0o644)
    world.kload("off", "some-rule")
    old = files_in(shared)
    for path in shared.rglob("*"):
        os.utime(path, (0, 0))

    Claude(world, "new").start()

    untouched = {name for name in old & files_in(shared) if (shared / name).stat().st_mtime == 0}
    assert {name.rpartition("/")[2] for name in untouched - set(THEIRS)} - {"fired-claude.json"} == {
        "note.txt",
        "muted.json",
    }
    assert [(shared / name).read_text() for name in THEIRS] == [CONTENT] * len(THEIRS)


def test_uninstall_takes_all_our_state_and_names_what_it_leaves(world, shared):
    assert "setup.json is not as kload wrote it" in world.kload("install", "grok").stdout
    left = world.json("uninstall", "--all")["left"]
    assert any(line.startswith("~/shared: files that kload did not write (cache, ") for line in left)
    assert {name: (shared / name).read_text() for name in files_in(shared)} == dict.fromkeys(THEIRS, CONTENT)


@pytest.mark.parametrize("name", ["errors.log", "errors.log.old"])
def test_another_programs_error_log_is_not_written_rotated_or_shown(world, name):
    world.expects_errors = True
    text = "2020-01-01T00:00:00Z backup: disk full\n" * 10_000
    theirs = world.write(world.state / name, text)

    world.write(world.state / "sessions", "in the way")
    declare(world, {"a.md": "ALPHA"})

    Claude(world).spawn("rev")

    assert theirs.read_text() == text
    errors = world.json("doctor", code=1)["errors"]
    assert errors == (world.state / "kload-errors.log").read_text().splitlines()[-5:]
