"""Budgets and times, at their edges."""

import pytest

from kload.engine import Budget, Cost
from kload.engine import context as contexts
from kload.engine.context import GIVE_UP_SECONDS, MENTION_SECONDS, PAUSE_SECONDS, Context, WriteGuard
from kload.engine.multipart import SAME_EVENT_SECONDS, Command, Outbox
from kload.hosts.codex import PROFILE
from kload.model import BatchEnd, BeforeTool, Document, HookCall, Touch, Want
from kload.project import Project
from tests.rule_session import CONFIG, rule


def document(name, size, version="1", source="rules", status="sent"):
    return Document(Want(source, name, ""), status, text="x", sha256=name + version, size=size)


def cost(source, size):
    return Cost(source, size, size)


def test_the_budget_takes_exactly_its_bytes():
    budget = Budget(1_000, 0)
    budget.spend(cost("map", 400))
    assert budget.objection(cost("rules", 600)) == ""
    assert budget.objection(cost("rules", 601)) == "no room for 601 bytes under maxContextBytes (1,000)"


def test_only_rules_count_against_their_tokens():
    budget = Budget(10_000, 100)
    budget.spend(cost("declared", 4_000))
    budget.spend(cost("rules", 200))
    assert (budget.objection(cost("rules", 201)), budget.objection(cost("map", 4_000))) == ("", "")
    assert budget.objection(cost("rules", 202)) == "no room for ~51 tokens under maxTokens (100)"


def test_what_a_context_has_spent(world):
    world.write(CONFIG, {"maxContextBytes": 2_000})
    project = Project(str(world.project), PROFILE)

    def room(context):
        budget = Budget.left_in(context, project)
        return max(size for size in range(2_001) if not budget.objection(cost("rules", size)))

    context = Context().holding([document("a", 500), document("host's", 900, status="native")])
    assert room(context) == room(context.holding([document("a", 500)])) == 1_500
    edited = context.holding([document("a", 300, version="2")])
    assert room(edited) == room(edited.after_start("resumed", ())) == 1_200
    assert room(edited.after_start("compacted", ())) == 2_000


def write(path, issued=0, text=""):
    event = BeforeTool(touches=(Touch(path, "write", "edit"),))
    return HookCall((event,), "s", "/", arguments={"path": path, "text": text}, issued=issued)


GUARD = WriteGuard().noting(write("/a"), ["rule"], 1_000, turned_back=True)


@pytest.mark.parametrize(
    ("call", "waited", "ends_batches", "is_over"),
    [
        (write("/b"), GIVE_UP_SECONDS, True, False),
        (write("/b"), GIVE_UP_SECONDS + 1, True, True),
        (write("/b"), PAUSE_SECONDS, False, False),
        (write("/b"), PAUSE_SECONDS + 1, False, True),
        (write("/a"), 0, True, True),
        (write("/a", text="other"), 0, True, False),
        (write("/b", issued=999), 60, False, False),
        (write("/b", issued=1_001), 2, False, True),
        (HookCall((BatchEnd(),), "s", "/"), 0, True, True),
    ],
)
def test_when_a_guard_is_over(call, waited, ends_batches, is_over):
    assert GUARD.is_over(call, 1_000 + waited, host_ends_batches=ends_batches) is is_over


@pytest.mark.parametrize(
    ("command", "joins"),
    [
        (Command("p", "1", SAME_EVENT_SECONDS), True),
        (Command("p", "1", SAME_EVENT_SECONDS + 1), False),
        (Command("p", "0", 0), False),
        (Command("q", "1", 0), False),
    ],
)
def test_which_commands_are_of_one_event(command, joins):
    assert Outbox().planned_by(Command("p", "0", 0)).has_planned(command) is joins


def test_a_mention_lapses():
    context = Context().with_mentions(["agent rev"], 0)
    assert context.recently_named(MENTION_SECONDS - 1) == {"agent rev"}
    assert context.recently_named(MENTION_SECONDS) == set()


def test_a_field_of_a_later_release_is_carried_along(tmp_path):
    want = Want.from_fields(Want("rules", "a", "", priority=(1, 2)).as_fields() | {"future": [1]})
    contexts.write(str(tmp_path / "main"), Context().wanting([want]))
    (stored,) = contexts.read(str(tmp_path / "main")).wanted.values()
    assert (stored, stored.as_fields()["future"]) == (Want("rules", "a", "", priority=(1, 2)), [1])


@pytest.mark.parametrize("paths", [("old.sql", "new.sql"), ("new.sql", "old.sql")])
def test_a_write_is_the_reason_where_a_read_fires_the_same_rule(world, paths):
    rule(world, "db.md", "paths: ['*.sql']")
    world.write("old.sql", "")
    shown = world.kload("why", "--path", paths[0], "--path", paths[1]).stdout
    assert "after the write" in shown and "write of new.sql" in shown
