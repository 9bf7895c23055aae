"""Every route by which declared knowledge reaches real Claude Code, and what happens when it cannot."""

import json
import sys

import pytest

from kload.hosts.commands import LAUNCHER_DIR
from kload.hosts.launching import Call
from kload.verify import samples
from kload.verify.samples import Sample, markdown
from kload.verify.scenarios import AGENT_FILES, SKILL_FILES, fault
from kload.verify.script import Compact, Read, Shell, Skill, SpawnAgent, marker
from tests.world import BIN

SMALL = Sample("small", 3_000)


@pytest.fixture
def claude(stage):
    def make(*files, **settings):
        s = stage("claude", {".claude/kload.json": {"inject": True, **settings}, "app.py": "pass\n"})
        for each in files:
            s.box.write(each)
        s.install()
        made.append(s)
        return s

    made = []
    yield make
    assert [log.read_text() for s in made for log in s.box.home.rglob("errors.log")] == []


def hook(event, matcher, command):
    return {"hooks": {event: [{"matcher": matcher, "hooks": [{"type": "command", "command": command}]}]}}


def statuses(s):
    """What `kload log` says of each name, wherever its JSON mentions one."""
    found = {}

    def note(item):
        if "name" in item and "status" in item:
            found.setdefault(item["name"], []).append(item["status"])
        return item

    json.loads(s.box.kload("log", "--json").stdout, object_hook=note)
    return found


def shown_to_user(s, *steps):
    run = s.run(*steps, arguments=["--output-format", "stream-json", "--verbose"])
    events = [json.loads(line) for line in run.output.splitlines() if line.startswith("{")]
    return run, json.dumps([event for event in events if event["type"] == "system"], ensure_ascii=False)


@pytest.mark.parametrize("via", [None, "prompt"])
def test_100_kb_reach_each_subagent_whole_and_once_and_again_after_compaction(claude, via):
    s = claude(samples.agent("rev", *AGENT_FILES), injectVia=via)

    run = s.run(
        SpawnAgent("rev", Read("app.py"), Shell("true"), Compact(), Read("app.py"), thread="alone"),
        [SpawnAgent("rev", Read("app.py"), thread=thread) for thread in ("left", "right")],
    )

    for thread in ("alone", "left", "right"):
        assert [fault(request, AGENT_FILES) for request in run.turns(thread)] == [None] * len(
            run.turns(thread)
        )
        assert len(run.turns(thread)) > 1
    assert fault(run.after_compaction("alone"), AGENT_FILES) is None
    assert not any(sample.lines_in(run.last()) for sample in AGENT_FILES)
    task = next(m.text for m in run.first("left").messages if marker("left") in m.text)
    assert (AGENT_FILES[0].text.strip() in task) == (via == "prompt")
    assert set(statuses(s)["first.md"]) == {"received"}


def test_50_kb_reach_a_skill_by_either_route_and_a_second_use_repeats_nothing(claude):
    s = claude(samples.skill("sk", *SKILL_FILES))

    called, typed = s.run(Skill("sk"), Skill("sk")), s.run(Skill("sk"), skill="sk")

    assert not SKILL_FILES[0].lines_in(called.first())
    for request in (called.turn(1), called.turn(2), typed.first(), typed.turn(1)):
        assert fault(request, SKILL_FILES) is None


@pytest.mark.parametrize("typed", [False, True])
def test_a_forked_skill_has_its_knowledge_in_the_fork(claude, typed):
    files = [sample.file for sample in SKILL_FILES]
    fork = markdown(
        f"Work. {marker('fork')}\n", name="sk", description="d", context="fork", knowledge_files=files
    )
    # With a place for the arguments that holds none of them, the typed prompt's marker stays out of the fork.
    s = claude(samples.knowledge(*SKILL_FILES), {".claude/skills/sk/SKILL.md": f"{fork}$0\n"})

    run = s.run(skill="sk") if typed else s.run(Skill("sk"))

    assert fault(run.first("fork"), SKILL_FILES) is None
    assert not any(SKILL_FILES[0].lines_in(request) for request in run.turns())


def test_an_agent_as_the_main_thread_keeps_one_copy_through_resume_and_compaction(claude):
    s = claude(samples.agent("rev", *AGENT_FILES, skills=["sk"]), samples.skill("sk", SMALL))

    run, resumed = s.run(agent="rev"), s.run(Compact(), resume=True)

    for request in (run.first(), resumed.first(), resumed.after_compaction()):
        assert fault(request, [*AGENT_FILES, SMALL]) is None


def test_every_way_of_launching_a_subagent_delivers(claude):
    s = claude(samples.agent("my-rev", AGENT_FILES[1], skills=["sk"]), samples.skill("sk", SMALL))
    background = {"description": "d", "subagent_type": "my-rev", "prompt": marker("background")}
    workflow = (
        "export const meta = {name: 'w', description: 'd'}\n"
        f"await agent('{marker('workflow')}', {{agentType: 'my-rev'}})"
    )

    run = s.run(
        SpawnAgent("My Rev", thread="loose"),
        SpawnAgent("general-purpose", SpawnAgent("my-rev", thread="nested")),
        Call("Agent", background),
        Call("Workflow", {"script": workflow}),
        arguments=["--allowedTools", "Workflow"],
    )

    for thread in ("loose", "nested", "background", "workflow"):
        assert fault(run.first(thread), [AGENT_FILES[1], SMALL]) is None, thread


def test_from_a_subfolder_the_projects_settings_and_files_apply(claude):
    s = claude(samples.agent("rev", SMALL), samples.skill("sk", SKILL_FILES[1]), {"a/b/c.py": ""})

    run = s.run(SpawnAgent("rev"), Skill("sk"), cwd="a/b")

    assert fault(run.first("rev"), [SMALL]) is None
    assert fault(run.turn(2), [SKILL_FILES[1]]) is None


def test_what_the_parts_cannot_hold_goes_by_the_prompt(claude):
    large = Sample("large", 180_000, plain=True)

    run = claude(samples.agent("rev", large)).run(SpawnAgent("rev", Read("app.py")))

    assert [fault(request, [large]) for request in run.turns("rev")] == [None, None]


def test_a_rewrite_that_another_hook_displaces_is_sent_again(claude):
    rewrite = (
        "import json, sys, time; given = json.load(sys.stdin)['tool_input']; time.sleep(3); "
        "print(json.dumps({'hookSpecificOutput': {'hookEventName': 'PreToolUse', 'updatedInput': given}}))"
    )
    other = {
        ".claude/settings.json": hook("PreToolUse", "Agent", f"{sys.executable} other.py"),
        "other.py": rewrite,
    }
    s = claude(samples.agent("rev", SMALL), other, injectVia="prompt")

    run = s.run(SpawnAgent("rev", Read("app.py"), Shell("true")))

    task = next(m.text for m in run.first("rev").messages if marker("rev") in m.text)
    assert "small.md" not in task
    assert fault(run.turn(1, "rev"), [SMALL]) is None
    assert fault(run.last("rev"), [SMALL]) is None
    assert statuses(s)["small.md"].count("received") == 1


def test_a_file_past_what_the_channels_hold_is_named_and_never_ticked(claude):
    huge = Sample("huge", 1_020_000, plain=True)
    s = claude(samples.agent("rev", huge, SMALL), samples.skill("sk", huge, SMALL))

    run, shown = shown_to_user(s, SpawnAgent("rev"), Skill("sk"))

    for request in (run.first("rev"), run.last()):
        assert fault(request, [SMALL]) is None
        assert not huge.lines_in(request)
        assert ".claude/knowledge/huge.md" in request.text.partition("## kload: NOT delivered")[2]
    assert "✓  small.md" in shown
    assert "huge.md" in shown
    assert "✓  huge.md" not in shown
    assert set(statuses(s)["huge.md"]) == {"held"}


def test_an_agent_that_declares_nothing_gets_no_trace(claude):
    s = claude(samples.agent("plain"), samples.skill("bare"), samples.agent("rev", SMALL))

    run = s.run(SpawnAgent("plain", Read("app.py"), Compact()), Skill("bare"), SpawnAgent("rev"))

    assert "kload" in run.first("rev").text
    assert len(run.turns("plain")) == 3
    for request in run.requests:
        assert request.thread == "rev" or "kload" not in json.dumps(request.body).lower()


def test_with_inject_off_the_user_sees_the_report_and_the_model_nothing(claude):
    run, shown = shown_to_user(claude(samples.agent("rev", SMALL), inject=False), SpawnAgent("rev"))

    assert "display only" in shown
    assert "kload" not in run.first("rev").text.lower()


def test_the_log_says_cut_when_the_host_kept_only_a_preview(claude):
    s = claude(samples.agent("rev", SMALL))
    pad = """sed 's/"}}$/PADDING&/'""".replace("PADDING", "." * 10_000)
    launcher = s.box.path(f"~/{LAUNCHER_DIR}/kload-hook")
    launcher.unlink()
    launcher.write_text(f'#!/bin/sh\n"{BIN}/kload-hook" "$@" | {pad}\n')
    launcher.chmod(0o755)

    run = s.run(SpawnAgent("rev"))

    assert "<persisted-output>" in run.first("rev").text
    assert statuses(s)["small.md"] == ["cut"]
