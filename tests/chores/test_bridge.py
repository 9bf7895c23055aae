import os
import re
import shutil

import pytest

from kload.vault import journal
from kload.vault.automemory import MARKER
from tests.vault.sample import STATE, STATE_FILE, TOKEN, chore, trust, vault_at


@pytest.fixture
def memory(world):
    world.write(STATE_FILE, STATE)
    folder = world.home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(world.project)) / "memory"
    folder.mkdir(parents=True)
    trust(world.project)
    return folder


def start(world, **env):
    return chore(world, "SessionStart", env=env, source="startup")


def remember(folder, count):
    for n in range(count):
        path = folder / f"feedback_{n:03}.md"
        path.write_text(f'---\ndescription: "Preference {n}: {"long " * 20}"\n---\nBody\n')
        os.utime(path, (n + 1, n + 1))


def test_the_index_is_a_view_of_the_vault(world, memory):
    added = [
        journal.add(vault_at(world.project), "decision", f"Choice {n}", "HIDDEN REASON") for n in range(7)
    ]
    world.write(STATE_FILE, STATE.replace("feed.py:88.", f"feed.py:88 with {TOKEN}"))
    remember(memory, 2)
    (memory / "plain note.md").write_text("\n# Likes [tea]\n")

    assert start(world) == ""

    text = (memory / "MEMORY.md").read_text()
    headings = [line[3:].partition(" —")[0] for line in text.splitlines() if line.startswith("## ")]
    assert headings == [
        "HUMAN DIRECTIONS IN FORCE",
        "Standing operator preferences (pre-boot)",
        "Recent journal",
        "Live state",
        "Key vault references",
    ]
    assert re.findall(r"`j:(\w+)`", text) == [entry.id for entry in added[:1:-1]]
    links = re.findall(r"- \[(.*)\]\((.*)\)", text)
    assert [name for _, name in links] == ["plain%20note.md", "feedback_001.md", "feedback_000.md"]
    assert links[0][0] == "Likes (tea)" and len(links[1][0]) == 48
    assert "No releases on Fridays" in text and "feed.py:88" in text
    assert not any(left_out in text for left_out in (TOKEN, "HIDDEN REASON", "Rounding fixed"))
    assert start(world) == "" and (memory / "MEMORY.md").read_text() == text


def test_it_needs_trust_and_can_be_switched_off_and_leaves_the_users_index(world, memory):
    start(world, KNOWLEDGE_AUTO_MEMORY_BRIDGE="0")
    vault_at(world.project).project.trust.revoke()
    start(world)
    assert list(memory.iterdir()) == []

    trust(world.project)
    (memory / "MEMORY.md").write_text("# Mine\n")
    start(world)
    assert (memory / "MEMORY.md").read_text() == "# Mine\n"


@pytest.mark.parametrize(
    ("config", "env", "lines", "size"),
    [
        ({}, {}, 190, 22_000),
        ({"max_lines": 900, "max_bytes": -4}, {"KNOWLEDGE_AUTO_MEMORY_MAX_LINES": "800"}, 190, 22_000),
        ({"max_lines": 60}, {}, 60, 22_000),
        ({"max_bytes": 9000}, {"KNOWLEDGE_AUTO_MEMORY_MAX_BYTES": "3000"}, 190, 3000),
    ],
)
def test_what_exceeds_the_budget_moves_to_a_second_file(world, memory, config, env, lines, size):
    world.write(".knowledge/config.json", {"auto_memory": config})
    remember(memory, 200)

    said = start(world, **env)

    index, more = (memory / "MEMORY.md").read_text(), (memory / "MEMORY-more.md").read_text()
    used = index.count("\n"), len(index.encode())
    assert used[0] <= lines and used[1] <= size and (used[0] == lines or used[1] > size - 100)
    assert re.findall(r"\(feedback_(\d+)", index + more) == [f"{n:03}" for n in reversed(range(200))]
    assert ("max_bytes must be" in said) == (config.get("max_bytes") == -4)
    for path in list(memory.glob("feedback_*"))[2:]:
        path.unlink()
    start(world, **env)
    assert not (memory / "MEMORY-more.md").exists()


def test_long_or_missing_directions_are_marked_and_the_users_second_file_stays(world, memory):
    (memory / "MEMORY-more.md").write_text("Mine\n")
    world.write(STATE_FILE, "## HUMAN DIRECTIONS IN FORCE\n" + "- Do this.\n" * 45)
    start(world)
    assert "… TRUNCATED (5 lines)" in (memory / "MEMORY.md").read_text()

    world.write(STATE_FILE, "## Active Work\n- x\n")
    start(world)
    assert "## HUMAN DIRECTIONS IN FORCE — MISSING" in (memory / "MEMORY.md").read_text()
    assert (memory / "MEMORY-more.md").read_text() == "Mine\n"


ADDED = ["- [db](db.md) — never on Fridays", "- [Ask before a migration](db.md)", "- Tabs, not spaces."]
ADDED_FILE = "# Lines added to MEMORY.md\n\n" + "".join(line + "\n" for line in ADDED)


@pytest.mark.parametrize("lost", ["nothing", "the state", "the record too"])
def test_what_the_model_adds_to_the_generated_index_is_kept(world, memory, lost):
    (memory / "db.md").write_text("About the database.\n")
    journal.add(vault_at(world.project), "decision", "Choice", "Reason")
    start(world)
    index = memory / "MEMORY.md"
    marker, *rest = index.read_text().splitlines()
    index.write_text("\n".join([marker, ADDED[0], *rest, "", *ADDED[1:]]))
    if lost != "nothing":
        shutil.rmtree(world.state)
        trust(world.project)
    if lost == "the record too":
        (memory / ".kload-lines.json").unlink()
    else:
        world.write(STATE_FILE, STATE.replace("feed.py:88", "feed.py:99"))

    assert "added-to-index.md" in start(world)

    assert (memory / "added-to-index.md").read_text() == ADDED_FILE
    assert "(added-to-index.md)" in index.read_text() and start(world) == ""


def test_lines_added_to_the_second_file_are_kept_when_it_goes(world, memory):
    remember(memory, 30)
    start(world, KNOWLEDGE_AUTO_MEMORY_MAX_LINES="30")
    more = memory / "MEMORY-more.md"
    more.write_text(more.read_text() + "\n".join(ADDED))
    start(world)
    assert not more.exists() and (memory / "added-to-index.md").read_text() == ADDED_FILE


def test_lines_added_to_the_older_tools_index_are_kept(world, memory):
    frame = [MARKER, "<!-- Last regenerated: 2026-01-01T00:00:00Z -->", "## Key vault references"]
    index = world.write(memory / "MEMORY.md", "\n".join([*frame, "- No releases on Fridays.", *ADDED]))
    before = index.read_text()
    (memory / "added-to-index.md").mkdir()
    assert "left as it is" in start(world) and index.read_text() == before

    (memory / "added-to-index.md").rmdir()
    start(world)
    assert (memory / "added-to-index.md").read_text() == ADDED_FILE
