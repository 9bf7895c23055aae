"""`kload why` on a command, the finish, and the options that narrow `paths`."""

import pytest

from kload import registry
from tests.hosts.players import Player
from tests.rule_session import Session, rule

CI = """commands: [gh pr create, git commit]
changed: ["**/*.go"]
requires: [make lint, [make test, go test]]"""
TESTS = "make test or go test"


@pytest.fixture
def ci(world):
    rule(world, "ci.md", CI)


def demands(answer):
    return [(each["requirement"], each["outcome"]) for each in answer["requirements"]]


def miss(world, *arguments):
    answer = world.json("why", *arguments)
    (only,) = answer["misses"]
    return f"{only['outcome']}: {only['reason']}"


@pytest.mark.parametrize("host", [host for host in registry.NAMES if Player(None, host).denies])
def test_it_says_what_is_turned_back_and_what_is_missing(world, ci, host):
    question = ("why", "--host", host, "--path", "a.go", "--command", "make lint && git commit")
    answer = world.json(*question, "--expect", "ci")
    assert answer["turned_back"] == ["command"]
    assert demands(answer) == [("make lint", "met"), (TESTS, "missing")]
    assert [each["name"] for each in answer["documents"]] == ["reminder of ci.md", "ci.md"]
    text = world.kload(*question, "ci").stdout
    assert (
        "would be turned back once" in text and f"✗ missing  {TESTS} · ci.md, at command git commit" in text
    )
    assert "reminder of ci.md" in text


def test_show_prints_the_denial_of_the_hook_and_nothing_is_run_or_recorded(world, ci):
    script = "touch ran.txt && git commit"
    shown = world.kload("why", "--path", "a.go", "--command", script, "--show").stdout
    assert not (world.project / "ran.txt").exists() and not (world.state / "sessions").exists()
    session = Session(world)
    session.touch("Write", "a.go")
    assert shown == session.shell(script).denial


def test_met_requirements_are_silent_and_do_not_meet_expect(world, ci):
    question = ("--path", "a.go", "--command", "make lint && go test ./... && git commit")
    answer = world.json("why", *question)
    assert (answer["documents"], answer["turned_back"]) == ([], [])
    assert demands(answer) == [("make lint", "met"), (TESTS, "met")]
    assert miss(world, *question).startswith("met: command git commit; its requirements are met")
    done = world.kload("why", *question, "--expect", "ci", code=1)
    assert "would go through" in done.stdout and "ci would not arrive" in done.stderr


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("git commit", "`git commit` matches, but no file that matches changed (**/*.go) was written"),
        ("git commit", "name one with --path"),
        ("echo git commit", "`git commit` is only quoted"),
        ("git tag -m 'before git commit'", "`git commit` is only quoted"),
        ("cd x && git push", "it is for `git commit`, and this is `git push`"),
        ("git comit -m x", "the command has `comit`, but the rule's `git commit` has `commit`"),
        ("gti commit", "the command has `gti`"),
        ("sudo git -C x commit", "`git commit` matches, but no file"),
        ("gh pr craete", "the command has `craete`"),
    ],
)
def test_near_misses_of_a_command(world, ci, script, said):
    found = miss(world, "--path", "README.md", "--command", script)
    assert found.startswith("near miss: ") and said in found


def test_an_idle_rule_says_all_that_it_waits_for(world, ci):
    waits = "idle: it waits for the command gh pr create, git commit (after a change to **/*.go)"
    assert miss(world, "--command", "ls -l") == miss(world, "--finish") == miss(world) == waits


@pytest.mark.parametrize(
    ("script", "hint"),
    [
        ("git commit && make lint", "too late"),
        ("make lint && echo x > b.go && git commit", "a write comes after it"),
        ("make lnt && git commit", "has `lnt`"),
        ("git commit -m 'make lint'", "only quoted"),
    ],
)
def test_near_misses_of_a_requirement(world, ci, script, hint):
    lint = world.json("why", "--path", "a.go", "--command", script)["requirements"][0]
    assert lint["outcome"] == "missing" and hint in lint["hint"]


@pytest.mark.parametrize("context", [(), ("--agent", "Explore")])
def test_the_finish(world, context):
    rule(world, "done.md", "finish: true\nchanged: ['*.py']\nrequires: [pytest]")
    answer = world.json("why", *context, "--finish", "--path", "a.py", "--expect", "done")
    assert (answer["turned_back"], demands(answer)) == (["finish"], [("pytest", "missing")])
    answer = world.json("why", *context, "--finish", "--path", "a.py", "--command", "pytest -q")
    assert (answer["turned_back"], demands(answer)) == ([], [("pytest", "met")])
    assert world.json("why", *context, "--finish", "--command", "echo x > a.py")["turned_back"] == ["finish"]
    assert "changed (*.py) was written in this turn" in miss(world, *context, "--finish", "--path", "a.md")


def test_a_finish_without_a_write_suggests_path(world):
    rule(world, "done.md", "finish: true")
    assert miss(world, "--finish").endswith("was written in this turn; name one with --path")


def test_a_rule_that_the_context_has_or_that_is_muted_holds_nothing(world):
    rule(world, "infra.md", "commands: [terraform apply]\npaths: ['*.tf']\nguard: true")
    assert world.json("why", "--command", "terraform apply")["turned_back"] == ["command"]
    answer = world.json("why", "--command", "terraform apply", "--path", "a.tf", "--expect", "infra")
    assert answer["turned_back"] == [] and "write of a.tf" in answer["documents"][0]["reason"]
    world.kload("off", "infra")
    assert miss(world, "--command", "terraform apply").startswith("muted")


def test_touches_and_contains(world):
    rule(world, "metrics.md", "paths: ['*.ts']\ntouches: [write]\ncontains: [createCounter]")
    world.write("a.ts", "createCounter()")
    world.write("b.ts", "nothing")
    for question in (("--path", "a.ts"), ("--command", "echo 'createCounter()' >> b.ts")):
        (document,) = world.json("why", *question, "--expect", "metrics")["documents"]
        assert "write of" in document["reason"]
    assert miss(world, "--path", "b.ts").endswith("the file contains none of createCounter")
    assert miss(world, "--command", "cat a.ts").endswith("this is a read, and touches has only write")
    assert miss(world).endswith("*.ts (on a write, if it contains createCounter)")


def test_a_search_only_names_a_rule(world):
    rule(world, "db.md", "paths: ['db/**']")
    world.write("db/1.sql", "")
    assert miss(world, "--path", "db", "--expect", "db.md").startswith("named: path db/**: search of")
    assert "only names 1 rule" in world.kload("why", "--path", "db").stdout
    assert world.json("why", "--path", "db", "--path", "db/1.sql")["misses"] == []
