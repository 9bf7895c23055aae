"""A touched file counts from the worktree and the packages that it lies in."""

import pytest

from tests.rule_session import CONFIG, Session, rule, words

PLACES = [".claude/worktrees/w", ".worktrees/w", "../beside"]
everywhere = pytest.mark.parametrize("place", PLACES)


def add_worktree(world, place, *committed):
    world.write("db/0.sql", "")
    world.git("add", "db", *committed)
    world.git("commit", "-qm", "start")
    world.git("worktree", "add", "-q", place)
    return (world.project / place).resolve()


def in_worktree(world, tree):
    return Session(world, cwd=tree, env={"CLAUDE_PROJECT_DIR": str(world.project)})


def statuses(world):
    return [(each["name"], each["status"]) for c in world.json("log")["contexts"] for each in c["documents"]]


@everywhere
@pytest.mark.parametrize("committed", [(), (".",)], ids=["uncommitted", "committed"])
def test_a_write_in_another_worktree_gets_its_rule_and_no_second_copy(world, place, committed):
    rule(world, "sql.md", "paths: db/**/*.sql")
    rule(world, "any.md", "paths: '*.sql'")
    world.write(".cursorrules", "<ROOT>\n")
    world.write(CONFIG, {"ruleSources": ["cursor"]})
    tree = add_worktree(world, place, *committed)
    session = Session(world)
    assert words(session.start()) == ["ROOT"]
    assert sorted(words(session.touch("Write", tree / "db/1.sql"))) == ["ANY", "SQL"]
    assert words(session.touch("Write", "db/1.sql")) == []
    assert session.touch("Write", tree / "db/2.sql").outputs == []
    assert sorted(words(session.start("compact"))) == ["ANY", "ROOT", "SQL"]


@everywhere
def test_a_worktrees_own_version_of_a_rule_wins(world, place):
    rule(world, "sql.md", "paths: '*.sql'", "<MAIN>")
    rule(world, "all.md", "always: true", "<ALLMAIN>")
    tree = add_worktree(world, place, ".")
    rule(world, "sql.md", "paths: '*.sql'", "<BRANCH>", folder=tree / ".claude/knowledge")
    rule(world, "all.md", "always: true", "<ALLBRANCH>", folder=tree / ".claude/knowledge")
    session = Session(world)
    assert words(session.start()) == ["ALLMAIN"]
    heard = session.read(tree / "db/0.sql")
    assert words(heard) == ["BRANCH", "ALLBRANCH"] and f"{tree.name}/**" in heard.context
    assert words(session.read("db/0.sql")) == ["MAIN"]


@everywhere
@pytest.mark.parametrize("committed", [(), (".",)], ids=["uncommitted", "committed"])
def test_a_session_that_enters_a_worktree_keeps_each_rule_once(world, place, committed):
    rule(world, "sql.md", "paths: db/**")
    rule(world, "all.md", "always: true")
    tree = add_worktree(world, place, *committed)
    outside = Session(world)
    assert words(outside.start() + outside.read("db/0.sql")) == ["ALL", "SQL"]
    inside = in_worktree(world, tree)
    assert inside.read(tree / "db/0.sql").outputs == []
    for _ in range(2):
        heard = inside.start("compact") + inside.read(tree / "db/0.sql")
        assert sorted(words(heard)) == ["ALL", "SQL"] and "⚠" not in heard.report
    assert statuses(world).count(("sql.md", "sent")) == 3


@everywhere
def test_an_isolated_subagent_gets_the_rules_that_are_not_committed(world, place):
    rule(world, "old.md", "always: true")
    tree = add_worktree(world, place, ".")
    rule(world, "new.md", "always: true")
    rule(world, "cursor.mdc", "globs: db/**", folder=".cursor/rules")
    world.write(CONFIG, {"ruleSources": ["cursor"]})
    Session(world).start()
    agent = {"agent_id": "a", "agent_type": "general-purpose"}
    inside = in_worktree(world, tree)
    assert sorted(words(inside.fire("SubagentStart", **agent))) == ["NEW", "OLD"]
    assert words(inside.read(tree / "db/0.sql", **agent)) == ["CURSOR"]


@everywhere
def test_a_session_that_begins_in_a_worktree_borrows_only_a_folder_that_it_lacks(world, place):
    tree = add_worktree(world, place)
    rule(world, "main.md", "always: true")
    assert words(Session(world, cwd=tree).start()) == ["MAIN"]
    rule(world, "own.md", "always: true", folder=tree / ".claude/knowledge")
    assert words(Session(world, "s2", cwd=tree).start()) == ["OWN"]


@everywhere
def test_exclude_counts_in_every_worktree(world, place):
    world.write("db/.cursorrules", "<OUT>\n")
    world.write(CONFIG, {"ruleSources": ["cursor"], "exclude": ["db/.cursorrules"]})
    tree = add_worktree(world, place)
    assert Session(world).read(tree / "db/0.sql").outputs == []


def test_a_folder_that_only_claims_to_be_a_worktree_borrows_nothing(world):
    rule(world, "private.md", "always: true")
    add_worktree(world, "../beside")
    stranger = world.write(
        world.base / "unpacked/.git", f"gitdir: {world.project}/.git/worktrees/beside\n"
    ).parent
    assert Session(world, cwd=stranger).start().outputs == []


def test_a_repository_that_only_claims_a_worktree_does_not_reach_into_it(world):
    world.write("~/notes/private.md", "<PRIVATE>\n")
    world.git("init", "-q", str(world.home / "notes"))
    world.write(".git/worktrees/x/gitdir", f"{world.home}/notes/.git\n")
    world.write("GEMINI.md", f"Rules.\n@{world.home}/notes/private.md\n")
    world.write(CONFIG, {"ruleSources": ["gemini"]})
    heard = Session(world).start()
    assert words(heard) == [] and "kload trust" in heard.report


@pytest.fixture
def monorepo(world):
    rule(world, "own.md", "paths: src/*.ts", folder="apps/web/.claude/knowledge")
    rule(world, "all.md", "always: true", folder="apps/web/.claude/knowledge")
    return world


def test_a_packages_knowledge_comes_with_its_files_even_where_the_root_has_none(monorepo):
    session = Session(monorepo)
    assert (session.start() + session.read("src/a.ts") + session.read("apps/api/src/a.ts")).outputs == []
    heard = session.read("apps/web/README")
    assert words(heard) == ["ALL"] and "Applies to: apps/web/**" in heard.context
    assert words(session.read("apps/web/src/a.ts")) == ["OWN"]
    assert sorted(words(session.start("compact"))) == ["ALL", "OWN"]
    monorepo.kload("why", "--path", "apps/web/src/a.ts", "--expect", "own.md")


def test_every_kind_of_rule_counts_in_a_package(monorepo):
    files = {
        "CLAUDE.md": "",
        ".claude/CLAUDE.md": "",
        "CLAUDE.local.md": "",
        "AGENTS.md": "",
        "GEMINI.md": "",
        ".cursorrules": "",
        ".claude/rules/a.md": "---\npaths: src/**\n---\n",
        ".cursor/rules/a.mdc": "---\nalwaysApply: true\n---\n",
        ".github/copilot-instructions.md": "",
        ".github/instructions/a.instructions.md": "---\napplyTo: src/*.ts\n---\n",
    }
    for number, (name, head) in enumerate(files.items()):
        monorepo.write(f"apps/web/{name}", f"{head}<R{number}>\n")
    monorepo.write(CONFIG, {"ruleSources": ["claude", "cursor", "copilot", "agents-md", "gemini"]})
    heard = Session(monorepo).shell("touch apps/web/src/a.ts")
    assert sorted(words(heard)) == ["ALL", "OWN", *(f"R{number}" for number in range(len(files)))]


@pytest.mark.parametrize(
    ("folder", "beside", "expected"),
    [
        ("node_modules/x", "", []),
        (".venv/lib/site-packages/x", "", []),
        ("vendor/x", "go.mod", []),
        ("vendor/x", "package.json", ["THEIRS"]),
    ],
)
def test_dependencies_stay_out(world, folder, beside, expected):
    rule(world, "theirs.md", "always: true", folder=f"{folder}/.claude/knowledge")
    world.write(beside or "README", "")
    assert words(Session(world).read(f"{folder}/a.go")) == expected


@everywhere
def test_a_worktrees_rules_count_where_the_sessions_checkout_has_none(world, place):
    tree = add_worktree(world, place)
    rule(world, "sql.md", "paths: db/**", folder=tree / ".claude/knowledge")
    rule(world, "own.md", "always: true", folder=tree / "db/.claude/knowledge")
    assert sorted(words(Session(world).read(tree / "db/0.sql"))) == ["OWN", "SQL"]


@pytest.mark.parametrize("way", ["exclude", "off"])
def test_a_name_with_a_folder_means_the_same_rule_in_a_worktree(world, way):
    rule(world, "team/sql.md", "paths: db/**")
    world.write("db/.cursorrules", "<OUT>\n")
    names = ["team/sql.md", "db/.cursorrules"]
    world.write(CONFIG, {"ruleSources": ["cursor"], "exclude": names if way == "exclude" else []})
    tree = add_worktree(world, "../beside", ".")
    for name in names if way == "off" else ():
        world.kload("off", name)
    assert words(Session(world).read(tree / "db/0.sql")) == []
