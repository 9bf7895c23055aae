"""What `kload why` says of the rules that are not sent as documents of their own."""

import pytest

from tests.rule_session import CONFIG, Session, rule, words
from tests.samples import declare

MANIFEST = """\
project: shop
units:
  - {id: refunds, path: docs/refunds.md, intent: When is a refund allowed}
  - {id: drafts, path: docs/drafts.md, intent: Unfinished pricing, hints: {load_strategy: never}}
  - {id: far, path: docs/far.md, intent: Shares its name with a rule}
"""


@pytest.fixture
def project(world):
    world.write(CONFIG, {"ruleSources": ["cursor"], "exclude": ["old"]})
    rule(world, "sql.md", "paths: db/**")
    rule(world, "old.md", "paths: db/**")
    rule(world, "far.md", "paths: web/**")
    rule(world, "twin.mdc", "globs: db/*", "<SQL>", folder=".cursor/rules")
    rule(world, "tips.mdc", "description: Tips", folder=".cursor/rules")
    rule(world, "own.md", "paths: db/**", folder=".claude/rules")
    rule(world, "hub.instructions.md", "applyTo: db/**", folder=".github/instructions")
    world.write("knowledge.yaml", MANIFEST)
    return world


def outcomes(world, *arguments, **options):
    misses = world.json("why", *arguments, **options)["misses"]
    return {miss["name"].rpartition("/")[2].partition(".")[0]: miss["outcome"] for miss in misses}


def test_every_rule_is_accounted_for_and_expect_knows_which_arrive(project):
    expected = [f"--expect={name}" for name in ("sql", "twin", "tips", "own", "refunds")]
    assert outcomes(project, "--path", "db/1.sql", *expected) == {
        "twin": "copy",
        "tips": "indexed",
        "own": "native",
        "hub": "near miss",
        "old": "excluded",
        "far": "idle",
        "refunds": "mapped",
    }
    expected = [f"--expect={name}" for name in ("hub", "old", "far", "drafts", "sqll")]
    error = project.kload("why", "--path", "db/1.sql", *expected, code=1).stderr
    assert "hub, old, far, drafts, sqll would not arrive" in error and "did you mean sql?" in error


def test_the_maps_units_are_explained_for_a_path_and_a_prompt(project):
    shown = project.kload("why", "--path", "docs/refunds.md", "--prompt", "the unfinished pricing").stdout
    assert "the map lists docs/refunds.md" in shown and "docs/drafts.md (load_strategy is never)" in shown


def test_a_name_gets_a_true_verdict_where_the_ledger_has_no_word_of_it(project):
    session = Session(project)
    session.start()
    session.read("db/1.sql")
    rule(project, "late.md", "always: true")
    for name, expected in [
        ("old", "it is listed in exclude"),
        ("hub", 'ruleSources does not list "copilot"'),
        ("tips", "index of rules was sent"),
        ("twin", "same text as sql.md"),
        ("late", "the next session gets it"),
        ("drafts", "load_strategy is never"),
        ("./.claude/knowledge/sql.md", "sql.md was sent"),
    ]:
        verdict, fired = project.kload("why", name).stdout.splitlines()
        assert "last fired" in fired and expected in verdict


def test_a_name_that_is_no_rule_gets_the_question_that_was_meant(world):
    declare(world, {"a.md": "ALPHA"})
    world.write(".claude/knowledge/plain.md", "text")
    for name, hint in [("rev", "--agent rev"), ("db/1.sql", "--path db/1.sql"), ("plain", "has no trigger")]:
        assert hint in world.kload("why", name, code=1).stderr
    rule(world, "core.md", "always: true")
    assert "no agent named nope" in world.kload("why", "--agent", "nope").stderr
    assert world.json("why", env={"KLOAD_OFF": "1"})["off"] is True


def test_the_budget_is_spent_in_the_order_of_a_real_session(world):
    world.write(CONFIG, {"maxTokens": 150})
    rule(world, "core.md", "always: true", "<CORE>\n" + "c " * 200)
    rule(world, "sql.md", "paths: db/**", "<SQL>\n" + "s " * 200)
    session = Session(world)
    assert words(session.start() + session.read("db/1.sql")) == ["CORE"]
    documents = world.json("why", "--path", "db/1.sql", "--expect", "sql", code=1)["documents"]
    assert [(d["name"], d["status"]) for d in documents] == [("core.md", "sent"), ("sql.md", "held")]


@pytest.mark.parametrize(("guard", "when"), [(False, "after"), (True, "before")])
def test_it_says_when_and_in_what_form_a_rule_comes(world, guard, when):
    world.write(CONFIG, {"guardWrites": guard, "useSummaries": True})
    rule(world, "sql.md", "paths: db/**")
    assert f"{when} the write · summary, 1 line," in world.kload("why", "--path", "db/1.sql").stdout


def test_idle_rules_are_abridged_but_not_the_one_asked_for(world):
    for number in range(10, 25):
        rule(world, f"r{number}.md", f"paths: d{number}/**")
    rule(world, "verb.md", "keywords: migrations")
    shown = world.kload("why", "--prompt", "Migrate it", "--expect", "r24", code=1).stdout
    assert "d24/**" in shown and "d23/**" not in shown and "r10.md, r11.md, r12.md and 11 more" in shown
    assert 'the prompt has "migrate", but the keyword is "migrations"' in shown


def test_a_muted_line_of_the_index_is_gone_and_said_to_be(project):
    project.kload("off", "tips")
    answer = project.json("why", "--show")
    assert "Tips" not in answer["text"] and outcomes(project)["tips"] == "muted"


@pytest.mark.parametrize(
    ("mute", "name"), [("tips", "tips"), ("SQL", "sql"), ("rules", "sql"), ("map", "knowledge.yaml")]
)
def test_the_cure_for_a_mute_names_it_as_it_was_made(project, mute, name):
    project.kload("off", mute)
    cure = f"`kload on {mute.lower()}` undoes that"
    assert cure in project.kload("why", name).stdout
    failed = project.kload("why", "--path", "db/1.sql", "--expect", name, code=1)
    assert cure in failed.stdout and failed.stderr == f"Error: {name} would not arrive\n"


def test_a_folder_and_a_path_outside_the_project(world):
    rule(world, "sql.md", "paths: db/**/*.sql")
    world.write("db/README", "")
    done = world.kload("why", "--path", "db", "--path", "../1.sql")
    assert "only some of the files in db" in done.stdout and "../1.sql is outside the project" in done.stderr
