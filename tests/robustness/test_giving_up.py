"""An event on which the hook gave up, or was killed, is made good by a later one, and told."""

import os
import signal
import time

import pytest

from kload import hook, registry
from kload.engine import sources
from kload.project import Project
from kload.store.files import Lock
from tests.claude_mock import Claude
from tests.robustness import forked
from tests.rule_session import rule
from tests.samples import prose


def stalling(owner, name, then=lambda: time.sleep(60)):
    def prepare():
        hook.DEADLINE_SECONDS = 0.5
        setattr(owner, name, lambda *arguments, **options: then())

    return prepare


def expire():
    os.kill(os.getpid(), signal.SIGALRM)


STALLS = {"configuration": stalling(Project, "__init__", expire), "sources": stalling(sources, "wants")}


@pytest.fixture
def project(world):
    world.expects_errors = True
    rule(world, "always.md", "always: true", "EVERYWHERE")
    rule(world, "db.md", "paths: ['db/**']", "MIGRATIONS")
    rule(world, "money.md", "keywords: [refund]", "REFUNDS")
    return world


def play(session, *moments, prepare=None, **details):
    session.prepare = prepare
    return session.play(*moments, **details)


@pytest.mark.parametrize("stall", STALLS)
@pytest.mark.parametrize("host", [host for host in registry.NAMES if host != "gemini"])
def test_rules_come_back_though_the_start_after_a_compaction_gave_up(project, host, stall):
    session = forked.Session(project, host)
    assert "MIGRATIONS" in play(session, "start", "prompt", "write")
    assert play(session, "compact", prepare=STALLS[stall]) == ""
    assert "at the start after a compaction" in forked.command(project, "why", "db.md").output
    told = play(session, "prompt", "write", path="README.md")
    assert (told.count("EVERYWHERE"), told.count("MIGRATIONS")) == (1, 1)
    notices = "".join(session.outputs).count("gave up at the start after a compaction")
    assert notices == 1 or host in ("grok", "cursor")  # which show the user nothing
    assert play(session, "prompt", "write") == ""
    assert "gave up" not in forked.command(project, "why", "db.md").output


@pytest.mark.parametrize("host", registry.NAMES)
def test_a_prompt_and_a_tool_call_that_gave_up_bring_their_rules_late(project, host):
    session = forked.Session(project, host)
    play(session, "start", "prompt", "write", path="README.md")
    assert "REFUNDS" not in play(session, "prompt", words="A refund, please", prepare=STALLS["configuration"])
    play(session, "write", prepare=STALLS["configuration"])
    told = play(session, "prompt")
    assert (told.count("REFUNDS"), told.count("MIGRATIONS"), told.count("EVERYWHERE")) == (1, 1, 0)
    assert not [
        path for path in project.state.rglob("*") if path.is_file() and b"please" in path.read_bytes()
    ]


def test_a_hook_that_is_killed_leaves_its_event_too(project):
    session = forked.Session(project, "codex")
    play(session, "start", "write")
    session.prepare = stalling(Project, "__init__", lambda: os.kill(os.getpid(), signal.SIGKILL))
    assert session.launch(session.hooks("compact")[1].payload)().code == -signal.SIGKILL
    assert play(session, "prompt").count("MIGRATIONS") == 1


def test_an_event_that_is_always_too_slow_does_not_cost_the_rest_of_the_session(project):
    def slow_on_one_word():
        wants = sources.wants
        sources.wants = lambda events, *rest: (
            expire() if "molasses" in events[-1].text else wants(events, *rest)
        )

    session = forked.Session(project, "codex")
    play(session, "start")
    play(session, "prompt", words="molasses", prepare=slow_on_one_word)
    told = [play(session, "prompt", words="refund", prepare=slow_on_one_word) for _ in range(5)]
    assert "".join(told).count("REFUNDS") == 1
    assert "what was due then is not known" in "".join(session.outputs)


def test_a_large_rule_comes_back_whole_after_every_command_was_locked_out(project):
    text = prose("LARGE", 30_000)
    claude = Claude(project)
    claude.start()
    claude.prompt("Go on.")
    rule(project, "large.md", "paths: ['big/**']", text)
    assert text in claude.tool("Read", {"file_path": "big/a"}).context
    with Lock(str(project.state / "sessions/claude/s1/main.lock"), 1):
        claude.start("compact")
    heard = claude.tool("Read", {"file_path": "README.md"})
    assert heard.context.count(text) == 1 and heard.report.count("gave up") == 1


def test_where_one_command_of_an_event_gives_up_another_delivers_in_time(project):
    session = forked.Session(project, "claude")
    play(session, "start", "write")
    start = session.hooks("compact")[1].payload
    session.prepare = STALLS["configuration"]
    assert session.run(start, slot=0) == ""
    session.prepare = None
    assert session.run(start, slot=1).count("MIGRATIONS") == 1
    assert play(session, "prompt") == ""


def test_no_prompt_outlasts_its_session(project):
    session = forked.Session(project, "claude")
    play(session, "start")
    play(session, "prompt", words="It is hunter2", prepare=STALLS["configuration"])

    def copies():
        return [
            path for path in project.state.rglob("*") if path.is_file() and b"hunter2" in path.read_bytes()
        ]

    assert len(copies()) == 1
    session.prepare = None
    session.chores({"hook_event_name": "SessionEnd", "session_id": "s1"})
    assert copies() == []
