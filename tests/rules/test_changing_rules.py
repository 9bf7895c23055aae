"""Rules that change while a session runs."""

import os
import time

import pytest

from tests.rule_session import CONFIG, Session, rule, skills, words
from tests.samples import definition, prose

FOLDER = ".claude/knowledge"
HEADS = ["paths: ['db/**']", "keywords: [migration]", "always: true"]


def fire(session):
    time.sleep(0.03)  # a file that has only just been written has no stamp
    return words(session.start("resume") + session.prompt("a migration") + session.read("db/1.sql"))


@pytest.mark.parametrize("head", HEADS)
@pytest.mark.parametrize("compacts_while_away", [False, True])
def test_a_rule_outlives_a_visit_to_a_branch_without_it(world, head, compacts_while_away):
    world.git("commit", "-qm", "start", "--allow-empty")
    world.git("branch", "old")
    rule(world, "db.md", head)
    world.git("add", ".")
    world.git("commit", "-qm", "rule")
    session = Session(world)
    assert fire(session) == ["DB"]
    world.git("checkout", "-q", "old")
    assert session.prompt("Go on.").outputs == []
    assert not compacts_while_away or session.start("compact").outputs == []
    world.git("checkout", "-q", "main")
    assert words(session.prompt("Go on.")) == (["DB"] if compacts_while_away else [])
    assert words(session.start("compact")) == ["DB"]


@pytest.mark.parametrize("head", HEADS)
@pytest.mark.parametrize("fires_again", [False, True])
def test_a_renamed_rule_is_the_same_rule(world, head, fires_again):
    path = rule(world, "db.md", head)
    session = Session(world)
    assert fire(session) == ["DB"]
    path.rename(path.with_name("database.md"))
    assert not fires_again or fire(session) == []
    restored = session.start("compact")
    assert words(restored) == ["DB"] and "database.md" in restored.context
    assert fire(session) == []


@pytest.mark.parametrize("head", HEADS)
@pytest.mark.parametrize("change", ["excluded", "other trigger", "no trigger"])
def test_a_rule_that_applies_no_more_stays_away_after_a_compaction(world, head, change):
    rule(world, "db.md", head)
    session = Session(world)
    assert fire(session) == ["DB"]
    if change == "excluded":
        world.write(CONFIG, {"exclude": ["db.md"]})
    else:
        rule(world, "db.md", "paths: ['web/**']" if change == "other trigger" else "description: D")
    assert (session.start("compact") + session.prompt("Go on.")).outputs == []
    world.write(CONFIG, {})
    rule(world, "db.md", head)
    assert fire(session) == ["DB"]


def test_a_rule_whose_glob_grew_still_comes_back(world):
    rule(world, "db.md", "paths: ['db/*.sql']")
    session = Session(world)
    assert fire(session) == ["DB"]
    rule(world, "db.md", "paths: ['**/*.sql']")
    assert words(session.start("compact")) == ["DB"]


def test_a_skill_that_is_listed_no_more_takes_its_knowledge_with_it(world):
    skills(world, "other")
    world.write(".claude/skills/sql/SKILL.md", definition("sql", ["a.md"], "<SQL>"))
    world.write(f"{FOLDER}/a.md", "<ALPHA>\n")
    world.write(CONFIG, {"inject": True, "pathPatterns": {"db/**": ["sql"]}})
    session = Session(world)
    assert sorted(fire(session)) == sorted(words(session.start("compact"))) == ["ALPHA", "SQL"]
    world.write(CONFIG, {"inject": True, "pathPatterns": {"db/**": ["other"]}})
    assert words(session.start("compact")) == []


@pytest.mark.parametrize("cap", [{"maxContextBytes": 12_000}, {"maxTokens": 3_000}])
def test_old_copies_of_an_edited_rule_count_until_a_compaction(world, cap):
    world.write(CONFIG, cap)
    session = Session(world)
    rule(world, "db.md", "always: true", prose("EDITION0", 5_000))
    heard = [session.start().context]
    for number in range(1, 7):
        rule(world, "db.md", "always: true", prose(f"EDITION{number}", 5_000))
        heard.append(session.prompt("Go on.").context)
    assert ["EDITION" in text for text in heard] == [True, True] + [False] * 5
    assert all("db.md — no room" in text and "out of date" in text for text in heard[2:])
    assert session.prompt("Go on.").outputs == []
    assert "EDITION6" in session.start("compact").context


@pytest.mark.parametrize("head", ["paths: ['web/**']", "always: true"])
def test_a_rule_that_loses_its_first_trigger_stays_by_another(world, head):
    rule(world, "db.md", "paths: ['db/**', 'web/**']")
    session = Session(world)
    assert fire(session) + words(session.read("web/a.ts")) == ["DB"]
    rule(world, "db.md", head, "<EDITED>")
    assert words(session.prompt("Go on.")) == words(session.start("compact")) == ["EDITED"]


@pytest.mark.parametrize("head", HEADS)
def test_a_rule_comes_back_after_a_move_into_a_worktree(world, head):
    rule(world, "db.md", head)
    world.git("add", ".")
    world.git("commit", "-qm", "rule")
    world.git("worktree", "add", "-q", ".claude/worktrees/w")
    assert fire(Session(world)) == ["DB"]
    assert words(Session(world, cwd=world.project / ".claude/worktrees/w").start("compact")) == ["DB"]


@pytest.mark.parametrize("folder", [".", "src"])
@pytest.mark.parametrize("name", ["db", "DB.md", ".claude/knowledge/db.md", "relative", "absolute"])
def test_a_name_means_the_same_to_why_off_and_on(world, name, folder):
    path = rule(world, "db.md", "always: true")
    cwd = world.write(f"{folder}/a.py", "").parent
    name = {"relative": "./" + os.path.relpath(path, cwd), "absolute": str(path)}.get(name, name)
    world.kload("why", "--expect", name, cwd=cwd)
    assert world.kload("off", name, cwd=cwd).stderr == ""
    assert words(Session(world).start()) == []
    assert world.json("on", name, cwd=cwd)["muted"] == []
