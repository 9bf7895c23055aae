import json

import pytest

from tests.rule_session import PRELOAD, Session, skills

FILE = ".opencode/preload-skills-analytics.json"


@pytest.fixture
def work(world):
    skills(world, "a", "b")
    world.write(PRELOAD, {"skills": ["a"], "fileTypeSkills": {".py": ["b"]}, "analytics": True})

    def work(name):
        session = Session(world, name)
        session.read("x.py")
        session.start("compact")
        stop = {"session_id": name, "cwd": str(world.project), "hook_event_name": "Stop"}
        return world.hook("claude", stop, "--chores")

    return work


def test_sessions_add_up_and_every_load_counts(world, work):
    for name in ("one", "two"):
        work(name)
    sessions = json.loads((world.project / FILE).read_text())
    assert [entry["sessionId"] for entry in sessions.values()] == ["one", "two"]
    usage = sessions["one"]["skillUsage"]
    assert [(u["skillName"], u["loadCount"], u["triggerType"]) for u in usage.values()] == [
        ("a", 2, "initial"),
        ("b", 2, "fileType"),
    ]
    assert usage["a"]["firstLoaded"] < usage["a"]["lastLoaded"]


def test_nothing_is_written_unless_asked_for(world, work):
    world.write(PRELOAD, {"skills": ["a"]})
    assert work("one") == "" and not (world.project / FILE).exists()


@pytest.mark.parametrize("target", ["~/settings.json", "data.json"])
def test_a_link_is_followed_only_in_a_trusted_project(world, work, target):
    victim = world.write(target, "{}")
    (world.project / FILE).symlink_to(victim)
    assert "kload trust" in work("one") and victim.read_text() == "{}"
    world.kload("trust", stdin="y\n")
    work("two")
    assert "two" in json.loads(victim.read_text())


@pytest.mark.parametrize("text", ['{"old": ', '{"one": {"note": "mine"}}', "{} // mine"])
def test_a_file_that_holds_anything_but_analytics_is_left_alone(world, work, text):
    path = world.write(FILE, text)
    assert "left as it is" in work("one") and path.read_text() == text
