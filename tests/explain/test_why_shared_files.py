"""Explaining imports, copies, what a host cuts or is told to leave out, and other worktrees."""

import pytest

from tests.check.helpers import lines
from tests.rule_session import CONFIG, Session, rule
from tests.rules.test_checkouts_and_packages import add_worktree, everywhere, in_worktree


def outcomes(world, *arguments):
    answer = world.json("why", *arguments)
    found = {each["name"]: each["status"] for each in answer["documents"]}
    return found | {each["name"]: each["outcome"] for each in answer["misses"]}


def test_an_imported_file_is_known_by_its_name(world):
    world.write("CLAUDE.md", "# CLAUDE.md\n@docs/money.md\n")
    world.write("docs/money.md", "Count in cents.\n")
    world.write("web/CLAUDE.md", "Use the router. @ui.md\n")
    world.write("web/ui.md", "No inline styles.\n")
    world.kload("why", "--expect", "money", "--expect", "CLAUDE.md")
    world.kload("why", "--host", "codex", "--expect", "money", code=1)

    world.write(CONFIG, {"ruleSources": ["claude"]})
    assert outcomes(world, "--host", "codex") == {
        "docs/money.md": "sent",
        "CLAUDE.md": "copy",
        "web/CLAUDE.md": "idle",
        "web/ui.md": "idle",
    }
    world.kload("why", "--host", "codex", "--expect", "money", "--expect", "CLAUDE.md")
    Session(world).start()
    assert "left to the host" in world.json("why", "money")["verdict"]
    assert "web/CLAUDE.md imports it" in world.json("why", "ui")["verdict"]


def test_a_file_whose_import_is_refused_does_not_arrive_whole(world):
    world.write("~/notes.md", "Mine.\n")
    world.write("CLAUDE.md", "Ours.\n@docs/a.md\n")
    world.write("docs/a.md", "More.\n@~/notes.md\n")
    world.write(CONFIG, {"ruleSources": ["claude"]})
    world.kload("why", "--host", "codex", "--expect", "CLAUDE.md", code=1)
    world.kload("trust")
    world.kload("why", "--host", "codex", "--expect", "CLAUDE.md")


@pytest.mark.parametrize(
    ("config", "code"),
    [
        ({}, 1),
        ({"ruleSources": ["agents-md"]}, 0),
        ({"ruleSources": ["agents-md"], "exclude": ["AGENTS.md"]}, 1),
    ],
)
def test_a_file_that_the_host_cuts_is_expected_in_vain_unless_the_rest_is_sent(world, config, code):
    world.write("AGENTS.md", lines("root", 40_000))
    world.write("web/AGENTS.md", "Use the router.\n")
    world.write(CONFIG, config)
    world.kload("why", "--host", "codex", "--path", "web/a.ts", "--expect", "AGENTS.md", code=code)


def test_what_a_setting_leaves_out_is_shown_and_never_counted(world):
    world.write("CLAUDE.md", "Old.\n")
    world.write(".claude/settings.json", {"claudeMdExcludes": ["**/CLAUDE.md"]})
    world.write(CONFIG, {"ruleSources": ["claude"]})
    assert (
        "· CLAUDE.md  excluded: claudeMdExcludes"
        in world.kload("why", "--expect", "CLAUDE.md", code=1).stdout
    )
    Session(world).start()
    assert "kept out by a setting: claudeMdExcludes" in world.json("why", "CLAUDE.md")["verdict"]


@everywhere
@pytest.mark.parametrize("committed", [(), (".",)], ids=["uncommitted", "committed"])
def test_a_path_in_another_worktree(world, place, committed):
    rule(world, "sql.md", "paths: db/**\ntouches: write")
    rule(world, "all.md", "always: true")
    tree = add_worktree(world, place, *committed)
    path = str(tree / "db/0.sql")
    assert world.kload("why", "--path", path, "--expect", "sql").stderr == ""
    assert list(outcomes(world, "--path", path).values()) == ["sent", "sent"]


@everywhere
def test_a_session_is_found_from_the_worktree_that_it_entered(world, place):
    rule(world, "sql.md", "paths: db/**")
    tree = add_worktree(world, place)
    Session(world).start()
    in_worktree(world, tree).read(tree / "db/0.sql")
    (context,) = world.json("log", cwd=tree)["contexts"]
    assert [each["name"] for each in context["documents"]] == ["sql.md"]
    assert "was sent" in world.json("why", "sql", cwd=tree)["verdict"]
