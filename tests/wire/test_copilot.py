"""What is special to Copilot CLI. `kload verify` covers what all hosts share."""

import json

import pytest

from kload.hosts.launching import Call, add_file_patch
from kload.verify import samples
from kload.verify.samples import Sample, markdown
from kload.verify.script import Compact, Read, Shell, Skill, SpawnAgent, Write
from tests.wire.checks import failing_launcher, faults

AGENT, SKILL, MINE = Sample("agent", 100_000), Sample("skill", 50_000), Sample("mine")
CORE, SQL, TOPIC = Sample("core"), Sample("sql", 30_000), Sample("topic")
ROOT, SCOPED = Sample("root"), Sample("scoped", plain=True)  # Copilot escapes what it attaches
STRANGER = {"type": "command", "bash": """echo '{"additionalContext": "FROM ANOTHER HOOK"}'"""}
FILES = {
    **samples.agent("rev", AGENT),
    **samples.skill("sk", SKILL),
    **samples.rule(CORE, always=True),
    **samples.rule(SQL, paths=["db/**"]),
    **samples.rule(TOPIC, keywords=["invoice"]),
    ".claude/kload.json": {"inject": True, "guardWrites": True, "ruleSources": ["claude", "agents-md"]},
    ".claude/rules/api.md": markdown(SCOPED.text, paths=["api/**"]),
    ".github/hooks/theirs.json": {"version": 1, "hooks": {"userPromptSubmitted": [STRANGER]}},
    "~/.claude/knowledge/mine.md": MINE.text,
    "~/.claude/agents/own.md": markdown(
        "Mine.", name="own", description="d", tools="Read, Bash, Grep", knowledge_files=["mine.md"]
    ),
    "AGENTS.md": ROOT.text,
    "api/app.py": "pass\n",
    "db/README": "Migrations.\n",
}


@pytest.fixture(scope="module")
def copilot(module_stage):
    """Installed for the user and the project, and so is Claude Code, whose project hooks Copilot runs."""
    copilot = module_stage("copilot", FILES)
    for scope in ((), ("--project",)):
        copilot.install("claude", *scope)
    return copilot


def test_every_install_together_delivers_once_and_the_hosts_record_proves_it(copilot):
    steps = (SpawnAgent("rev"), Skill("sk"), [Write("db/1.sql"), Write("db/2.sql")], Write("db/3.sql"))

    run = copilot.run(*steps, prompt="The invoice.")

    assert not faults(run.first(), CORE, TOPIC, ROOT)
    assert "FROM ANOTHER HOOK" in run.first().text
    assert not faults(run.first("rev"), AGENT, CORE, ROOT)
    assert not faults(run.last(), SKILL, SQL, CORE)
    assert [path.name for path in copilot.box.path("db").glob("*.sql")] == ["3.sql"]
    assert "Loading knowledge files" in run.output
    contexts = json.loads(copilot.box.kload("log", "--json").stdout)["contexts"]
    assert {context["host"] for context in contexts} == {"copilot"}
    statuses = {d["name"]: d["status"] for context in contexts for d in context["documents"]}
    assert [statuses[sample.file] for sample in (CORE, TOPIC, AGENT, SKILL)] == [*["received"] * 3, "sent"]


def test_an_agent_as_the_main_thread_and_a_users_agent_get_their_knowledge(copilot):
    run = copilot.run(SpawnAgent("own"), SpawnAgent("general-purpose"), agent="rev")

    assert not faults(run.first(), AGENT)
    assert not faults(run.first("own"), MINE)
    assert {"view", "bash", "grep"} <= set(run.first("own").tools)
    assert not {"create", "edit", "task"} & set(run.first("own").tools)
    assert not faults(run.first("general-purpose"), ROOT, CORE)


def test_a_rule_that_copilot_attaches_only_once_is_back_after_compaction(copilot):
    run = copilot.run(Read("api/app.py"), Compact(), Shell("true"), Read("api/app.py"))

    assert not faults(run.turn(1), SCOPED)
    assert not faults(run.last(), SCOPED, ROOT)


def test_a_patch_brings_its_rule_in_a_subfolder(copilot, monkeypatch):
    monkeypatch.setitem(copilot.box.env, "COPILOT_MODEL", "gpt-5.5")
    patch = add_file_patch("patched.sql", "x")

    run = copilot.run(Call("apply_patch", {"input": patch}), cwd="db")

    assert "apply_patch" in run.first().tools
    assert not faults(run.last(), SQL)


def test_claudes_entries_start_no_python_and_failing_hooks_block_nothing(copilot):
    with failing_launcher(copilot.box) as started:
        copilot.run(Write("a.py"))

    assert set(started) == {"copilot"}
    assert copilot.box.path("a.py").exists()


def test_vs_codes_entries_which_it_runs_too_add_and_record_nothing(stage):
    copilot = stage("copilot", {**samples.rule(CORE, always=True), "app.py": "pass\n"})
    copilot.install("vscode", "--project")

    run = copilot.run(Read("app.py"))

    assert not faults(run.last(), CORE)
    assert [path.name for path in copilot.box.path("~/.local/state/kload/sessions").iterdir()] == ["copilot"]
