import os
import random
import shutil
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from kload import registry
from kload.project import Project
from kload.store.files import Lock
from kload.vault import IndexingUnfinished, associations, editorial, index, indexing, open_vault, search
from tests.claude_mock import Claude

QUESTION = "Is a cancelled sailing refunded?"


def vault_of(world):
    return open_vault(Project(str(world.project), registry.load("claude").PROFILE))


def found(world, query):
    return sorted(
        (hit.path, hit.summary, round(hit.score, 6)) for hit in search.search(vault_of(world), query, 50)
    )


def settled(world):
    """With files old enough for their stamps to be trusted, and an index that holds those stamps."""
    time.sleep(0.03)
    found(world, "anything")


def test_an_unchanged_vault_is_not_indexed_again(world, monkeypatch):
    world.write(".knowledge/sub/a.md", "ferry")
    settled(world)
    monkeypatch.delattr(indexing, "update")
    assert found(world, "ferry")


def test_an_edit_of_the_same_size_and_time_is_seen(world):
    note = world.write(".knowledge/a.md", "ferry")
    settled(world)
    before = note.stat()
    note.write_text("lorry")
    os.utime(note, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert found(world, "lorry") and not found(world, "ferry")


def test_a_branch_switch_is_seen(world):
    for branch in ("ferry", "lorry"):
        world.git("checkout", "-qb", branch)
        world.write(".knowledge/a.md", branch)
        world.git("add", ".")
        world.git("commit", "-qm", branch)
    settled(world)
    world.git("checkout", "-q", "ferry")
    assert found(world, "ferry") and not found(world, "lorry")


def test_cached_equals_uncached_after_any_changes(world, monkeypatch):
    rng, words = random.Random(5), ["ferry", "lorry", "kiosk", "storm", "quay"]
    folder = world.project / ".knowledge"
    folder.mkdir()
    for step in range(60):
        name = rng.choice(["", "x/", "x/y/", "z/"]) + rng.choice("abc") + ".md"
        notes, action = sorted(folder.rglob("*.md")), rng.random()
        if action < 0.45 or not notes:
            world.write(folder / name, " ".join(rng.choices(words, k=rng.choice([0, 3, 3, 300]))))
        elif action < 0.6:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            rng.choice(notes).replace(folder / name)
        elif action < 0.7:
            rng.choice(notes).unlink()
        elif action < 0.8:
            shutil.rmtree(folder / rng.choice("xz"), ignore_errors=True)
        else:
            note = rng.choice(notes)
            editorial.record(
                vault_of(world), str(note), note.read_text(), f"s{step}", rng.sample(words, 1), []
            )
        time.sleep(rng.choice([0, 0.025]))
        cached = found(world, " ".join(words))
        with monkeypatch.context() as fresh:
            fresh.setenv("KLOAD_HOME", str(world.base / f"state{step}"))
            assert cached == found(world, " ".join(words))


@pytest.mark.parametrize("damage", ["garbage", "truncated", "overwritten", "older", "unwritable"])
def test_a_damaged_index_is_rebuilt(world, damage):
    for number in range(60):
        world.write(f".knowledge/{number}.md", f"ferry number{number} " * 20)
    settled(world)
    expected, path = found(world, "number7"), world.project / index.location(vault_of(world))
    data = path.read_bytes()
    if damage == "older":
        with closing(sqlite3.connect(path)) as db:
            db.executescript("UPDATE notes SET summary = 'stale'; PRAGMA user_version = 7")
    elif damage == "unwritable":
        path.unlink()
        path.mkdir()
    else:
        spoiled = {"garbage": b"no database" * 99, "truncated": data[: len(data) // 2]}
        path.write_bytes(spoiled.get(damage, data[:4096] + b"\xff" * (len(data) - 4096)))
    assert found(world, "number7") == expected != []


def test_an_index_too_big_for_one_call_is_built_across_calls(world, monkeypatch):
    for number in range(100):
        world.write(f".knowledge/{number}.md", f"# Route{number}\n\nIt sails daily.")
    time.sleep(0.03)
    clock = iter(range(10**6))
    monkeypatch.setattr(time, "monotonic", lambda: next(clock))  # a second passes at every look
    told = []
    for _ in range(10):
        try:
            hits = associations.find(vault_of(world), "when does route29 sail?", "normal", seconds=10)
            break
        except IndexingUnfinished as error:
            told.append(str(error))
    assert len(set(told)) == len(told) > 1 and all(
        "of 100 notes" in t and "kload vault index" in t for t in told
    )
    assert hits[0].path == ".knowledge/29.md"


@pytest.fixture
def ferry(world):
    world.write(".knowledge/refunds.md", "# Refunds\n\nA cancelled sailing is refunded.")
    world.write(".claude/knowledge/rule.md", "---\nkeywords: [sailing]\n---\nRULE-TEXT")
    return world


def assert_served(context):
    assert "RULE-TEXT" in context and ".knowledge/refunds.md" in context


def test_twenty_hooks_at_once_on_an_empty_store_all_answer_and_leave_no_process(ferry):
    def prompt(number):
        payload = {"hook_event_name": "UserPromptSubmit", "session_id": f"s{number}", "prompt": QUESTION}
        return ferry.hook("claude", payload | {"cwd": str(ferry.project)})

    with ThreadPoolExecutor(20) as pool:
        for output in pool.map(prompt, range(20)):
            assert_served(output)
    processes = [entry for entry in os.listdir("/proc") if entry.isdigit()] if os.path.isdir("/proc") else []
    here = [int(pid) for pid in processes if _folder_of(pid) == str(ferry.project)]
    assert here in ([], [os.getpid()])


def _folder_of(pid):
    try:
        return os.readlink(f"/proc/{pid}/cwd")
    except OSError:
        return ""


def test_a_hook_answers_while_the_index_is_locked_or_garbage(ferry):
    settled(ferry)
    path = index.location(vault_of(ferry))
    with Lock(path + ".lock", 1):
        assert_served(Claude(ferry, "a").prompt(QUESTION).context)
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.execute("BEGIN EXCLUSIVE")
        assert_served(Claude(ferry, "b").prompt(QUESTION).context)
    ferry.write(path, "garbage" * 999)
    assert_served(Claude(ferry, "c").prompt(QUESTION).context)
    assert (ferry.project / path).read_bytes().startswith(b"SQLite format 3")
