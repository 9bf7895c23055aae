"""What a person sees: the answer first, and lines that fit."""

import click
import pytest

from kload.cli import layout
from tests.rule_session import CONFIG, Session, rule

DEEP = "apps/storefront/app/components/checkout/payment-methods/stored-cards/StoredCardList.tsx"


@pytest.fixture
def shop(world):
    rule(world, "core.md", "always: true")
    rule(world, "storefront/components-and-their-styles.md", "paths: apps/**", "Use the tokens.")
    for name in "abcde":
        rule(world, f"{name}.md", f"paths: {name}/**")
    world.write(DEEP, "")
    return world


def test_the_answer_comes_first_and_the_rest_is_folded(shop):
    lines = shop.kload("why", "--path", "a/1.py").stdout.splitlines()
    assert lines[2].startswith("  ✓ a.md  would be sent") and len(lines) == 8
    assert lines[5:7] == [
        "  In every session: core.md",
        "  Waiting for something else: b.md, c.md, d.md and 2 more",
    ]
    assert shop.kload("why", "--command", "ls").stdout.splitlines()[2] == "  The command would go through."
    assert "✓ core.md" in shop.kload("why").stdout
    assert "✓ core.md" in shop.kload("why", "--path", "a/1.py", "--expect", "core").stdout


def test_a_skill_or_an_agent_does_not_make_an_always_on_rule_wait(shop):
    shop.write(".claude/skills/ship/SKILL.md", "---\nname: ship\ndescription: Ship\n---\nShip it.\n")
    shop.write(".claude/agents/rev.md", "---\nname: rev\ndescription: Review\n---\nReview it.\n")
    for question in (("--skill", "ship"), ("--agent", "rev")):
        assert "In every session: core.md\n" in shop.kload("why", *question).stdout


def test_a_failure_at_the_start_and_an_excluded_rule_that_matches_are_not_folded(shop):
    shop.write(CONFIG, {"maxTokens": 100})
    rule(shop, "core.md", "always: true", "word " * 400)
    rule(shop, "tabs.mdc", "globs: a/**", folder=".cursor/rules")
    rule(shop, "far.mdc", "globs: z/**", folder=".cursor/rules")
    shown = " ".join(shop.kload("why", "--path", "a/1.py").stdout.split())
    assert "core.md held" in shown and "tabs.mdc near miss" in shown
    assert "Kept out by a setting: .cursor/rules/far.mdc" in shown


def test_a_folders_agents_md_is_not_put_down_to_the_file_that_imports_it(world):
    world.write(CONFIG, {"ruleSources": ["claude", "agents-md"]})
    world.write("CLAUDE.md", "@AGENTS.md\n@docs/money.md\n")
    world.write("AGENTS.md", "Be brief.\n")
    world.write("docs/money.md", "Count in cents.\n")
    reasons = {each["name"]: each["reason"] for each in world.json("why", "--host", "codex")["documents"]}
    assert reasons == {"AGENTS.md": "always", "docs/money.md": "always, imported by CLAUDE.md"}


def test_screens_fit_the_terminal_and_log_can_show_only_the_last_session(shop):
    Session(shop, "first").read("a/1.py")
    Session(shop, "second").read(DEEP)
    shop.git("add", ".")
    shop.git("commit", "-qm", "Start")
    for command in (["log"], ["why", "--path", DEEP], ["replay", "--commits", "1"]):
        shown = shop.kload(*command, env={"COLUMNS": "72"}).stdout
        assert max(map(len, shown.splitlines())) <= 72 and "StoredCardList.tsx" in shown
    last = shop.kload("log", "--last").stdout
    assert "session second" in last and "session first" not in last and DEEP in last
    assert [each["session"] for each in shop.json("log", "--last")["contexts"]] == ["second"]


def test_log_shortens_a_long_path_and_explains_its_words_once(shop):
    rule(shop, "gate.md", "commands: [git commit]\nrequires: [make lint]")
    session = Session(shop, "one")
    session.read(DEEP)
    session.shell("git commit")
    shown = shop.kload("log", env={"COLUMNS": "90"}).stdout
    reasons = [line for line in shown.splitlines() if "read of" in line]
    assert "…" in reasons[0] and reasons[0].endswith("StoredCardList.tsx · 16 bytes")
    assert (shown.count("\nturned back: "), shown.count("\nreminder: ")) == (1, 1)


def test_an_error_fits_the_terminal_and_stays_one_line_in_a_pipe(world):
    narrow = world.kload("new", "sql", env={"COLUMNS": "50"}, code=2).stderr
    assert max(map(len, narrow.splitlines())) <= 50
    assert (
        world.kload("new", "sql", code=2).stderr.splitlines()[-1].split() == narrow.split("\n\n")[1].split()
    )


@pytest.mark.parametrize("text", [DEEP, "x" * 150, "run `kload on all of it` now " * 6, "` a " * 40])
def test_wrapping_loses_nothing_and_counts_no_colour(monkeypatch, text):
    monkeypatch.setenv("COLUMNS", "40")
    coloured = layout.wrapped("  " + click.style(text, dim=True))
    plain = layout.wrapped("  " + text)
    assert click.unstyle(coloured) == plain and coloured.count("\x1b") == 2
    assert max(map(len, plain.splitlines())) <= 40 and "".join(plain.split()) == "".join(text.split())


def test_boot_tells_a_newcomer_that_nothing_is_recorded_and_still_shows_a_breach(world):
    world.write(".knowledge/tides.md", "# Tides\n")
    shown = world.kload("vault", "boot").stdout
    assert "No work is recorded yet" in shown and "CONTRACT" not in shown
    world.write(".knowledge/meta/session-state.md", "## Active Work\n\nThe export.\n")
    assert "CONTRACT FAIL\n  the first section must be" in world.kload("vault", "boot").stdout
