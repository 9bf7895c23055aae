"""What `init` commits, and the commands that stop in the shell, in the real hosts."""

import re

import pytest

from kload.hosts.commands import LAUNCHER_DIR
from kload.verify import samples
from kload.verify.samples import Sample
from kload.verify.script import Read, SpawnAgent
from tests.wire.checks import faults
from tests.world import BIN

CORE, GUIDE = Sample("core"), Sample("guide", 30_000)


@pytest.mark.parametrize(
    ("host", "own_file"),
    [("claude", "~/.claude/settings.json"), ("opencode", "~/.config/opencode/plugins/kload.js")],
)
def test_the_light_entries_deliver_by_themselves(stage, host, own_file):
    files = {"a.py": "", f".{host}/notes.txt": "", **samples.rule(CORE, always=True)}
    s = stage(host, files | samples.agent("rev", GUIDE))
    assert s.box.kload("init", "--yes").exit_code == 0
    s.box.path(own_file).unlink()

    run = s.run(SpawnAgent("rev", Read("a.py")))

    assert faults(run.turn(0), CORE) + faults(run.first("rev"), GUIDE) == []


def test_they_also_do_where_the_users_settings_are_left_out(stage):
    s = stage("claude", {"a.py": "", **samples.agent("rev", GUIDE)})
    assert s.box.kload("init", "--yes").exit_code == 0

    run = s.run(SpawnAgent("rev", Read("a.py")), arguments=["--setting-sources", "project"])

    assert faults(run.first("rev"), GUIDE) == []


def test_claudes_payloads_let_the_extra_commands_stop_in_the_shell(stage):
    s = stage("claude", samples.rule(CORE, always=True) | samples.skill("plain"))
    assert s.box.kload("init", "--yes").exit_code == 0
    launcher, log = s.box.path(f"~/{LAUNCHER_DIR}/kload-hook"), s.box.root / "verdicts"
    launcher.unlink()
    verdict = "~/.local/state/kload/sessions/claude/*/verdict"
    launcher.write_text(f'#!/bin/sh\n"{BIN}/kload-hook" "$@"\ncut -d" " -f1 {verdict} >> "{log}"\n')
    launcher.chmod(0o755)

    run = s.run(skill="plain")

    assert faults(run.turn(0), CORE) == []
    # Not how many started: on a busy machine the extra commands give up waiting.
    assert "done" in log.read_text() and "more" not in log.read_text()
    [last] = s.box.home.rglob("verdict")
    assert last.read_text().startswith("done ") and '"command_name":"plain"' in last.read_text()


def test_gemini_starts_python_once_for_a_silent_tool_call(stage):
    s = stage("gemini", {"a.py": "", "b.py": "", "c.py": "", **samples.rule(CORE, paths=["c.py"])})
    s.install()
    launcher, log = s.box.path(f"~/{LAUNCHER_DIR}/kload-hook"), s.box.root / "payloads"
    launcher.unlink()
    launcher.write_text(f'#!/bin/sh\ntee -a "{log}" | "{BIN}/kload-hook" "$@"\n')
    launcher.chmod(0o755)

    run = s.run(Read("a.py"), Read("b.py"), Read("c.py"))

    assert faults(run.turn(3), CORE) == []
    events = re.findall(r'"hook_event_name":"(\w+)"', log.read_text())
    from_first_call = events[events.index("BeforeTool") : events.index("AfterAgent")]
    assert from_first_call == [*["BeforeTool"] * 3, "AfterTool"]
