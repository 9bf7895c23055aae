"""Rules at a command and at the finish, beyond the rows of `kload verify`."""

import json

import pytest

from kload import registry
from kload.hosts.launching import Call
from kload.verify import samples
from kload.verify.samples import Sample, markdown
from kload.verify.script import EndTurn, Shell, SpawnAgent, Write
from tests.wire.checks import faults

HOSTS = ("claude", "codex", "copilot")
FINISHING, SHIPPING = Sample("finishing"), Sample("shipping")
REQUIREMENT = {
    **samples.rule(SHIPPING, commands=["touch"], changed=["*.py"], requires=["sh lint.sh"]),
    **samples.agent("rev"),
    "lint.sh": 'sleep 1; exit "$1"\n',
}


def made(host):
    return sorted(path.stem for path in host.box.project.glob("*.made"))


@pytest.mark.parametrize("name", HOSTS)
def test_two_installs_hold_a_writing_subagent_once_and_not_its_parent(stage, name):
    host = stage(name, samples.rule(FINISHING, finish=True) | samples.agent("rev"))
    host.install()
    host.install("--project")

    run = host.run(SpawnAgent("rev", Write("a.py"), EndTurn(), EndTurn()))

    assert [FINISHING.lines_in(turn) > 0 for turn in run.turns("rev")] == [False, False, True]
    assert not faults(run.last("rev"), FINISHING)
    assert not FINISHING.lines_in(run.last())


@pytest.mark.parametrize("name", HOSTS)
def test_a_finish_rule_that_nearly_fills_its_channel_is_received(stage, name):
    capacity = next(each.capacity for each in registry.load(name).PROFILE.channels if each.name == "stop")
    large = Sample("large", min(capacity, 150_000) - 700, plain=True)
    rule = markdown(f"Prefer List<int> & co.\n{large.text}", finish=True)
    host = stage(name, {".claude/knowledge/large.md": rule})
    host.install()

    run = host.run(Write("a.py"))

    assert not faults(run.turn(2), large)
    [context] = json.loads(host.box.kload("log", "--json").stdout)["contexts"]
    assert [document["status"] for document in context["documents"]] == ["received"]


@pytest.mark.parametrize("name", HOSTS)
def test_a_subagents_write_and_lint_count_for_its_parent(stage, name):
    host = stage(name, REQUIREMENT)
    host.install()

    host.run(
        SpawnAgent("rev", Write("a.py"), thread="writer"),
        Shell("touch early.made"),
        SpawnAgent("rev", Write("b.py"), Shell("sh lint.sh 0"), thread="linter"),
        Shell("touch late.made"),
    )

    assert made(host) == ["late"]


def test_the_write_of_a_subagents_subagent_counts_under_copilot(stage):
    copilot = stage("copilot", REQUIREMENT)
    copilot.install()

    run = copilot.run(
        SpawnAgent("rev", SpawnAgent("general-purpose", Write("a.py"))), Shell("touch early.made")
    )

    assert copilot.box.path("a.py").exists() and made(copilot) == []
    assert not faults(run.last(), SHIPPING)


def test_a_command_in_claudes_background_has_not_passed(stage):
    claude = stage("claude", REQUIREMENT)
    claude.install()
    lint = Call("Bash", {"command": "sh lint.sh 0", "run_in_background": True})

    run = claude.run(Write("a.py"), lint, Shell("touch early.made"))

    assert made(claude) == [] and not faults(run.turn(3), SHIPPING)


def polled_by_codex(status):
    start = f'const started = await tools.exec_command({{cmd: "sh lint.sh {status}", yield_time_ms: 250}});'
    poll = 'text(await tools.write_stdin({session_id: started.session_id, chars: ""}));'
    return [Call("exec", start + poll)]


def polled_by_copilot(status):
    shell = {"shellId": f"lint{status}"}
    start = Call("bash", {"command": f"sh lint.sh {status}", "description": "d", "mode": "async", **shell})
    return [start, Call("read_bash", {"delay": 20, **shell})]


@pytest.mark.parametrize(("name", "polled"), [("codex", polled_by_codex), ("copilot", polled_by_copilot)])
def test_a_command_that_outlasts_its_call_counts_by_how_it_ends(stage, name, polled):
    host = stage(name, REQUIREMENT)
    host.install()

    host.run(Write("a.py"), *polled(0), Shell("touch passed.made"), *polled(3), Shell("touch failed.made"))

    assert made(host) == ["passed"]
