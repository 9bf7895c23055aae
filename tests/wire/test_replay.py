"""`kload replay` on the transcripts that the real hosts write."""

import json

import pytest

from kload.hosts.launching import Call
from kload.verify.samples import markdown
from kload.verify.script import Compact, Shell, SpawnAgent, Write, marker

FILES = {
    ".claude/knowledge/gate.md": markdown("Lint.", commands=["git commit"], requires=["sh lint.sh"]),
    ".claude/knowledge/done.md": markdown("Done.", finish=True, requires=["sh lint.sh"]),
    ".claude/knowledge/sql.md": markdown("Sql.", paths=["db/**"], contains=["ALTER"]),
    ".claude/knowledge/role.md": markdown("Role.", agents=["rev"]),
    ".claude/knowledge/topic.md": markdown("Topic.", keywords=["invoice"]),
    ".claude/agents/rev.md": markdown("Review.", name="rev", description="d"),
    "lint.sh": "exit $1\n",
}


@pytest.mark.parametrize(("host", "variant"), [("claude", None), ("codex", "v2"), ("codex", "plain")])
def test_a_session_that_ran_without_rules_is_judged_by_todays(stage, host, variant):
    real = stage(host, {name: text for name, text in FILES.items() if "knowledge" not in name}, variant)
    real.install()
    commit = Shell("git commit --dry-run")
    real.run(
        *(Write("db/1.sql", "ALTER\n"), Shell("sh lint.sh 3"), commit, Shell("sh lint.sh 0"), commit),
        *(SpawnAgent("rev", Shell("true")), Compact(), Write("db/2.sql")),
        prompt="The invoice.",
    )
    real.box.write(FILES)
    real.box.path("db/1.sql").unlink()

    result = json.loads(real.box.kload("replay", "--json").stdout)

    rules = {each["name"]: each for each in result["rules"]}
    assert (result["sessions"], result["contexts"], result["passed_over"]) == ({host: 1}, 2, [])
    assert [(rules[name]["due"], rules[name]["all_followed"]) for name in ("gate.md", "done.md")] == [
        (2, 1),
        (1, 0),
    ]
    assert rules["sql.md"]["paths"] == {"db/1.sql": 1}
    assert rules["role.md"]["fired"] == 1
    assert rules["topic.md"]["triggers"] == {"keyword invoice": 1, "again after a compaction": 1}


def test_a_forked_codex_subagent_has_its_parents_rules_and_repeats_none_of_its_calls(stage):
    codex = stage("codex", FILES | {".claude/knowledge/core.md": markdown("Core.", always=True)}, "plain")
    codex.install()
    task = {"message": f"Go. {marker('fork')}", "fork_context": True}
    spawn = Call("spawn_agent", task, "multi_agent_v1")
    steps = (Shell("sh lint.sh 0"), Shell("git commit --dry-run"), spawn, Shell("sleep 2"))
    codex.run(*steps, threads={"fork": []})

    result = json.loads(codex.box.kload("replay", "--json").stdout)

    rules = {each["name"]: each for each in result["rules"]}
    assert (result["contexts"], rules["core.md"]["fired"], rules["gate.md"]["due"]) == (2, 1, 1)
