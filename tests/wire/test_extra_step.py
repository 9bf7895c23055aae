"""Stops and exit statuses on the hosts whose ways with them differ most from Claude Code's."""

import json
import re
import sys
import time

import pytest

from kload.hosts.launching import Call
from kload.verify import samples
from kload.verify.protocols import APIS
from kload.verify.samples import Sample, markdown
from kload.verify.script import EndTurn, Meanwhile, Shell, SpawnAgent, Write

HOSTS = ("gemini", "opencode", "grok")
CORE, BILLING = Sample("core"), Sample("billing")
LAST_CHECK = "Reread each invoice <total> before you finish."
MISSING = "have not passed"
FILES = {
    **samples.agent("writer", Sample("style")),
    **samples.rule(CORE, always=True),
    **samples.rule(BILLING, keywords=["invoice"]),
    ".claude/knowledge/last.md": markdown(LAST_CHECK, finish=True, changed=["*.txt"], requires=["sh lint"]),
    "lint": "exit $1\n",
}


def checks(stage):
    """What the ledger says of each requirement that came due, as (outcome, reminded)."""
    found = []
    for path in sorted(stage.box.home.rglob("*.jsonl")):
        if "kload" in path.parts:
            for line in path.read_text().splitlines():
                found += [(each["outcome"], each["reminded"]) for each in json.loads(line).get("checks", [])]
    return found


@pytest.mark.parametrize("host", HOSTS)
def test_the_extra_step_is_no_prompt_and_no_new_turn(stage, host):
    s = stage(host, FILES)
    s.install()
    s.install("--project")

    run = s.run(Write("a.txt"), EndTurn(), Write("b.txt"), Shell("sh lint 0"), Write("c.txt"))

    assert (len(run.turns()), run.exit_code) == (6, 0)
    assert LAST_CHECK not in run.turn(1).text
    assert run.turn(2).text.count(LAST_CHECK) == run.last().text.count(LAST_CHECK) == 1
    assert not BILLING.lines_in(run.last())
    assert CORE.fault_in(run.last()) is None
    assert checks(s) == [("skipped", True)]


@pytest.mark.parametrize("host", HOSTS)
def test_a_subagent_gets_its_own_extra_step_and_its_parent_none(stage, host):
    s = stage(host, FILES)
    s.install()

    run = s.run(SpawnAgent("writer", Write("a.txt"), EndTurn("FIRST"), Shell("sh lint 0"), EndTurn("SECOND")))

    assert len(run.turns("writer")) == 4
    assert LAST_CHECK in run.turn(2, "writer").text
    assert len(run.turns()) == 2
    assert "SECOND" in run.last().text
    assert checks(s) == [("followed", True)]


IN_BACKGROUND = {
    "gemini": Call("run_shell_command", {"command": "sh lint 0", "is_background": True}),
    "opencode": Call("bash", {"command": "sh lint 0; sleep 5", "timeout": 200}),  # it can only time out
    "grok": Call("run_terminal_command", {"command": "sh lint 0", "description": "d", "background": True}),
}


@pytest.mark.parametrize("host", HOSTS)
def test_only_a_command_that_ended_well_counts_whichever_context_ran_it(stage, host):
    rule = markdown("Lint first.", commands=["git status"], changed=["*.txt"], requires=["sh lint"])
    s = stage(host, {**FILES, ".claude/knowledge/last.md": rule})
    s.install()
    held = (Shell("git status"), Shell("git status"))

    run = s.run(
        SpawnAgent("writer", Write("a.txt")),
        Shell("sh lint 3"),
        *held,
        IN_BACKGROUND[host],
        *held,
        Shell("seq 100000; sh lint 3"),
        *held,
        SpawnAgent("writer", Shell("seq 100000; sh lint 0"), thread="second"),
        Shell("git status"),
    )

    assert MISSING in run.turn(3).text
    assert checks(s) == [*[("skipped", True)] * 3, ("followed", False)]


def test_opencode_run_does_not_wait_for_a_permission_in_the_extra_step(stage):
    s = stage("opencode", {**FILES, "~/.config/opencode/opencode.json": {"permission": {"bash": "ask"}}})
    s.install()

    run = s.run(Write("a.txt"), EndTurn(), Shell("touch ran"))

    assert LAST_CHECK in run.turn(2).text
    assert not s.box.path("ran").exists()


def test_a_gemini_subagent_that_is_out_of_turns_keeps_its_result(stage):
    hasty = markdown("Be quick.", name="hasty", description="d", maxTurns=1)
    s = stage("gemini", {**FILES, ".claude/agents/hasty.md": hasty})
    s.install()

    run = s.run(SpawnAgent("hasty", Write("a.txt"), EndTurn("RESULT")))

    assert "RESULT" in run.turn(1).text
    assert LAST_CHECK in run.turn(2).text


@pytest.mark.parametrize("host", HOSTS)
def test_a_turn_that_ends_in_an_error_gets_no_extra_step(stage, host, monkeypatch):
    s = stage(host, FILES)
    s.install()
    api, refused = type(APIS[s.launch.protocol]), []
    parse = api.parse

    def refuse_after_the_write(self, body):
        if s.box.path("a.txt").exists():
            refused.append(json.dumps(body))
            raise ValueError("the stand-in answers this with status 400")
        return parse(self, body)

    monkeypatch.setattr(api, "parse", refuse_after_the_write)

    s.run(Write("a.txt"))

    assert refused and not any(MISSING in body for body in refused)
    assert checks(s) == []


# As the terminal UI does, it keeps a server running after the turn. A file named `abort` interrupts the turn.
OPENCODE_CLIENT = """#!{python}
import json, os, subprocess, time, urllib.request
server = subprocess.Popen([{opencode!r}, "serve", "--port", "0"], stdout=subprocess.PIPE, text=True)
url = next(line for line in server.stdout if "http://" in line).split()[-1]

def ask(path, body=None):
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(url + path, data, {{"Content-Type": "application/json"}})
    return json.loads(urllib.request.urlopen(request).read() or "null")

session = "/session/" + ask("/session", {{"title": "t"}})["id"]
ask(session + "/prompt_async", {{"agent": "mine", "parts": [{{"type": "text", "text": "[thread:main]"}}]}})
idle_since = time.time() + 30
while time.time() < idle_since + 6:
    if ask("/session/status"):
        idle_since = time.time()
    if os.path.exists("abort"):
        ask(session + "/abort", {{}})
        os.remove("abort")
    time.sleep(0.2)
server.terminate()
"""


@pytest.mark.parametrize("interrupted", [False, True])
def test_an_opencode_that_stays_open_takes_the_extra_step_unless_interrupted(stage, interrupted):
    s = stage("opencode", {**FILES, ".opencode/agents/mine.md": markdown("MY AGENT", mode="primary")})
    s.install()
    s.box.write({"~/client": OPENCODE_CLIENT.format(python=sys.executable, opencode=str(s.executable))})
    s.executable = s.box.path("~/client")
    s.executable.chmod(0o755)

    def interrupt():
        s.box.write({"abort": ""})
        while s.box.path("abort").exists():
            time.sleep(0.1)

    run = s.run(Write("a.txt"), *[Meanwhile(interrupt)] * interrupted, EndTurn(), Shell("sh lint 0"))

    assert len(run.turns()) == (2 if interrupted else 4), run.output
    assert "MY AGENT" in run.last().system
    assert checks(s) == ([] if interrupted else [("followed", True)])


def test_a_command_in_groks_background_counts_once_its_result_is_fetched(stage, monkeypatch):
    s = stage("grok", FILES)
    s.install()
    fetch = Call("get_command_or_subagent_output", {"task_ids": [], "timeout_ms": 20_000})

    api = type(APIS[s.launch.protocol])
    parse = api.parse

    def note_the_task(self, body):
        request = parse(self, body)
        fetch.arguments["task_ids"] = re.findall("<task-id>(.+?)</task-id>", request.text)[:1]
        return request

    monkeypatch.setattr(api, "parse", note_the_task)

    s.run(Write("a.txt"), IN_BACKGROUND["grok"], fetch)

    assert checks(s) == [("followed", False)]


@pytest.mark.parametrize(("host", "size"), [("gemini", 390_000), ("opencode", 990_000), ("grok", 9_000)])
def test_a_rule_as_long_as_the_stop_has_room_for_comes_whole(stage, host, size):
    long = Sample("long", size)
    limits = {"maxContextBytes": 1_048_576, "maxFileBytes": 1_048_576}
    s = stage(host, {"~/.claude/kload.json": limits, **samples.rule(long, finish=True)})
    s.install()

    assert long.fault_in(s.run(Write("a.txt")).turn(2)) is None
