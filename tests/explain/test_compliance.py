"""`kload log` and `kload why NAME` on requirements, reminders and the line that a search brings."""

import json

import pytest

from tests.rule_session import Session, rule
from tests.rules.test_requirements import Agent


@pytest.fixture
def agent(world):
    rule(world, "team/ci.md", "commands: [git commit]\nrequires: [make lint]")
    return Agent(world)


def outcomes(found):
    return [(each["outcome"], each["reminded"]) for each in found["requirements"]]


def test_a_session_that_was_silent_still_shows(world, agent):
    assert agent.run("make lint && git commit -m private").outputs == []
    (context,) = world.json("log")["contexts"]
    assert context["documents"] == [] and outcomes(context) == [("followed", False)]
    log = world.kload("log").stdout
    assert "✓ team/ci.md  followed  make lint · at command git commit, with no reminder" in log
    assert "private" not in log and " · 20" in log.splitlines()[0]
    assert world.kload("why", "ci").stdout.splitlines()[:-1] == [
        "team/ci.md came due and stayed silent, since its requirements were met.",
        "  ✓ make lint: followed once, with no reminder",
    ]


def test_followed_and_skipped_with_and_without_a_reminder(world, agent):
    rule(world, "other.md", "commands: [git push]\nrequires: [make docs]")
    for command in ("git commit", "git commit", "git commit", "make lint", "git commit", "git commit"):
        agent.run(command)
    agent.run("make docs && git push")
    expected = [("skipped", True), ("followed", True), ("followed", False)]
    assert outcomes(world.json("log")["contexts"][0]) == [*expected, ("followed", False)]
    account = world.json("why", "team/ci.md")
    assert outcomes(account) == expected
    assert account["verdict"].startswith("team/ci.md was sent") and "got 2 reminders" in account["verdict"]
    tally = "✗ make lint: followed 2 times, 1 of them after a reminder; skipped once, after a reminder"
    assert tally in world.kload("why", "ci").stdout
    assert "skipped   make lint · at command git commit, after a reminder" in world.kload("log").stdout


@pytest.mark.parametrize(
    "damage", [None, 7, ["x"], [{}], {"outcome": "maybe"}, {"reminded": "yes"}, {"at": 1}]
)
def test_a_damaged_check_costs_only_its_line(world, agent, damage):
    agent.run("make lint && git commit")
    (day,) = world.state.rglob("ledger/*.jsonl")
    entry = json.loads(day.read_text())
    checks = [entry["checks"][0] | damage] if isinstance(damage, dict) else damage
    with day.open("a") as file:
        print(json.dumps(entry | {"id": "other", "checks": checks}, separators=(",", ":")), file=file)
    assert outcomes(world.json("log")["contexts"][0]) == [("followed", False)]


def test_a_rule_that_a_search_only_named(world):
    rule(world, "db.md", "paths: ['db/**']")
    world.write("db/1.sql", "")
    Session(world).before("Grep", {"pattern": "x", "path": str(world.project / "db")})
    assert "names only: db.md" in world.kload("log").stdout
    assert "db.md was only named, after a search" in world.kload("why", "db.md").stdout
