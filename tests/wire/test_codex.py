"""What is special to Codex. `kload verify` covers what all hosts share."""

import json

import pytest

from kload.hosts.codex import PROFILE, transcript
from kload.hosts.launching import Call
from kload.hosts.wiring import wiring_of
from kload.project import Project
from kload.verify import samples
from kload.verify.samples import Sample, markdown
from kload.verify.script import Read, Shell, Skill, SpawnAgent, Write, marker
from tests.wire.checks import faults

AGENT, SKILL = Sample("agent", 100_000), Sample("skill", 50_000)
CORE, SQL, TOPIC = Sample("core"), Sample("sql", 30_000), Sample("topic")
FILES = {
    **samples.agent("rev", AGENT),
    **samples.skill("sk", SKILL),
    **samples.rule(CORE, always=True),
    **samples.rule(SQL, paths=["db/**"]),
    ".claude/agents/reader.md": markdown("Read.", description="d", tools="Read, Grep"),
    ".claude/agents/mute.md": markdown(
        "Think.", description="d", tools=[], runtimes={"codex": {"model_reasoning_effort": "high"}}
    ),
    "db/README": "Migrations.\n",
}


def statuses(codex):
    contexts = json.loads(codex.box.kload("log", "--json").stdout)["contexts"]
    return {(context["agent"], d["name"], d["status"]) for context in contexts for d in context["documents"]}


@pytest.mark.parametrize("variant", ["v2", "v1", "plain"])
def test_two_installs_deliver_once_under_each_tool_set(stage, variant):
    codex = stage("codex", FILES | {".claude/kload.json": {"guardWrites": True}}, variant)
    codex.install()
    codex.install("--project")

    run = codex.run(SpawnAgent("rev"), Skill("sk"), [Write("db/1.sql"), Write("db/2.sql")], Write("db/3.sql"))

    assert not faults(run.first("rev"), AGENT, CORE)
    assert not faults(run.last(), SKILL, CORE, SQL)
    assert [path.name for path in codex.box.path("db").glob("*.sql")] == ["3.sql"]
    assert {status for _, _, status in statuses(codex)} == {"received"}
    assert ("rev", AGENT.file, "received") in statuses(codex)


def test_a_child_that_inherits_history_has_each_text_once(stage):
    codex = stage("codex", FILES | samples.rule(TOPIC, keywords=["invoice"]))
    codex.install()
    task = {"agent_type": "rev", "message": f"Go. {marker('fork')}", "task_name": "fork"}
    wait = Call("wait_agent", {"timeout_ms": 20_000}, "collaboration")

    run = codex.run(
        Call("spawn_agent", task, "collaboration"), wait, threads={"fork": []}, prompt="The invoice."
    )

    assert not faults(run.first("fork"), AGENT, CORE, TOPIC)


def test_a_translated_agent_has_no_tool_that_its_list_withholds(stage):
    codex = stage("codex", FILES)
    codex.install()

    program = Shell("""awk 'BEGIN { print 1 > "c.py" }'""")
    reader = SpawnAgent("reader", Read("db/README"), Write("a.py"), Shell("echo x > b.py"), program)
    run = codex.run(reader, SpawnAgent("mute", Read("db/README")))

    assert "Migrations." in run.last("reader").text
    assert not list(codex.box.project.glob("*.py"))
    assert "Migrations." not in run.last("mute").text
    assert run.last("mute").body["reasoning"]["effort"] == "high"


def test_a_command_run_in_another_folder_gets_this_projects_rules(stage):
    codex = stage("codex", FILES, "plain")
    codex.install()
    arguments = {"cmd": "cat ../project/db/README", "workdir": str(codex.box.home)}

    assert not faults(codex.run(Call("exec_command", arguments)).last(), SQL)
    [rollout] = codex.box.home.rglob("rollout-*.jsonl")
    said = transcript.messages(str(rollout))
    assert [(each.role, each.text) for each in said] == [
        ("user", "Go on. [thread:main]"),
        ("assistant", "Done."),
    ]


def test_trust_is_told_from_codexs_own_record_and_survives_a_second_install(stage, monkeypatch):
    codex = stage("codex", FILES)
    codex.install()
    monkeypatch.setenv("CODEX_HOME", str(codex.box.path("~/.codex")))
    hooks = codex.box.path("~/.codex/hooks.json")

    def trusted():
        return wiring_of("codex").trust(Project(str(codex.box.project), PROFILE), "user").trusted

    assert trusted() is False
    codex.run()
    codex.install()
    assert trusted() is True
    assert not faults(codex.run(trusted=False).first(), CORE)
    hooks.write_text(hooks.read_text().replace('"timeout": 20', '"timeout": 21'))
    assert trusted() is False
    assert not CORE.lines_in(codex.run(trusted=False).first())
