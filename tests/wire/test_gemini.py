"""What is special to Gemini CLI. The rows that all hosts share are in test_verify.py."""

import json
import os
import shutil

import pytest

from kload.verify import samples
from kload.verify.samples import Sample
from kload.verify.script import Compact, Read, Search, Shell, Skill, SpawnAgent, Write

GUIDE, CORE, SQL, PYTHON = Sample("guide"), Sample("core"), Sample("sql", 5_000), Sample("python")
HUGE = Sample("huge", 100_000)
NARROW = """---
name: Narrow One
description: "Reads: only."
model: sonnet
color: red
tools: Read, NotebookEdit
knowledge_files: [guide.md]
runtimes: {gemini: {model: inherit, temperature: 0.25, max_turns: 5, timeout_mins: 2}}
---
Run ${TOOLS}/lint on `${file}`.
"""


def once(request, *wanted):
    return [sample.fault_in(request) for sample in wanted] == [None] * len(wanted)


@pytest.fixture(scope="module")
def both_scopes(module_stage):
    s = module_stage(
        "gemini",
        {
            ".claude/agents/narrow.md": NARROW,
            ".claude/knowledge/guide.md": GUIDE.text,
            ".knowledge/note.md": "# A note\n",
            "a.py": "needle = 1\n",
            **samples.skill("helper", HUGE),
            **samples.rule(CORE, always=True),
            **samples.rule(PYTHON, paths=["*.py"], touches=["read", "search"]),
        },
    )
    s.install()
    s.install("--project", "--mcp")
    steps = (SpawnAgent("narrow-one", Read("a.py")), Search("needle"), Skill("helper"), Skill("helper"))
    return s, s.run(*steps, prompt="Mind the heron.")


def test_two_installs_deliver_once(both_scopes):
    _, run = both_scopes
    assert once(run.last("narrow-one"), GUIDE, CORE, PYTHON)
    assert once(run.last(), CORE, PYTHON)


def test_what_a_subagent_touches_is_not_charged_to_its_parent(both_scopes):
    _, run = both_scopes
    assert not PYTHON.lines_in(run.turn(1))
    assert once(run.turn(2), PYTHON)


def test_a_claude_agent_loads_and_has_only_its_tools(both_scopes):
    _, run = both_scopes
    request = run.first("narrow-one")
    assert request.system.startswith("Run $TOOLS/lint on `${ file }`.")
    assert sorted(request.tools) == ["complete_task", "read_file"]
    assert "mcp_kload_map" in run.first().tools


def test_knowledge_too_large_for_a_skills_result_comes_by_turning_the_call_back(both_scopes):
    _, run = both_scopes
    assert once(run.turn(3), HUGE) and once(run.turn(4), HUGE)
    assert "<activated_skill" not in run.turn(3).messages[-1].text
    assert "<activated_skill" in run.turn(4).messages[-1].text


def test_the_hosts_records_prove_receipt(both_scopes):
    log = json.dumps(json.loads(both_scopes[0].box.kload("log", "--json").stdout))
    assert '"received"' in log and '"sent"' not in log and '"cut"' not in log


def test_a_resume_keeps_the_users_first_prompt_and_recovery_precedes_a_compression(both_scopes):
    s, _ = both_scopes
    saved = ".local/state/kload/projects/*/recovery/*.json"
    assert not list(s.box.home.glob(saved))

    s.box.write(samples.rule(SQL, keywords=["migration"]))

    # The host summarises the long first turn, and keeps this one with its rule.
    run = s.run(Compact(), Shell("echo one"), prompt="Now the migration.", resume=True)

    assert "Mind the heron." in run.first().text
    assert once(run.first(), CORE)
    after = run.since_compaction()
    assert all(once(request, CORE, PYTHON, SQL) for request in after)
    assert SQL.text not in after[0].messages[0].text
    assert after[0].messages[0] == after[1].messages[0]
    assert len(list(s.box.home.glob(saved))) == 1


def test_a_subagents_writes_are_guarded(stage):
    files = {**samples.rule(SQL, paths=["*.sql"]), **samples.agent("writer", GUIDE)}
    s = stage("gemini", {**files, ".gemini/kload.json": {"guardWrites": True}})
    s.install()

    run = s.run(SpawnAgent("writer", [Write("1.sql"), Write("2.sql")], Write("3.sql")), Write("4.sql"))

    assert once(run.last("writer"), SQL) and once(run.last(), SQL)
    assert [path.name for path in s.box.project.glob("*.sql")] == ["3.sql"]


def test_a_rule_outlives_a_full_result_and_the_collapse_of_old_ones(stage):
    big = "".join(f"{'x' * 90} {number}\n" for number in range(670))
    files = {f"{number}.txt": big for number in range(5)} | {"big.py": big}
    s = stage("gemini", files | samples.rule(SQL, paths=["*.sql"]) | samples.rule(HUGE, paths=["*.py"]))
    s.install()

    reads = [Read(name) for name in files]
    run = s.run(Write("a.sql"), *reads, Shell("echo one"))

    assert SQL.text not in run.last().messages[1].text
    assert [request.text.count(SQL.text) for request in run.turns()] == [0] + [1] * 8
    assert once(run.turn(7), HUGE)
    assert "no room" not in run.output + run.last().text


def test_hooks_that_outlive_kload_block_nothing(stage):
    s = stage("gemini", samples.rule(CORE, always=True))
    s.install("--project")
    s.box.path("~/.local/share/kload/bin/kload-hook").unlink(missing_ok=True)
    folders = s.box.env["PATH"].split(os.pathsep)
    s.box.env["PATH"] = os.pathsep.join(each for each in folders if not shutil.which("kload-hook", path=each))

    run = s.run(Write("a.py"))

    assert run.exit_code == 0 and s.box.path("a.py").exists()
    assert not CORE.lines_in(run.last())
    assert "which is not installed" in run.output and "not found" not in run.output
