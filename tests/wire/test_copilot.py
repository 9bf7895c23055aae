"""What is special to Copilot CLI. `kload verify` covers what all hosts share."""

import json

import pytest

from kload.verify import samples
from kload.verify.samples import Sample, markdown
from kload.verify.script import Compact, Read, Shell, Skill, Spawn, Write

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


def faults(request, *wanted):
    return [fault for sample in wanted if (fault := sample.fault_in(request))]


@pytest.fixture(scope="module")
def copilot(module_stage):
    """Installed for the user and the project, and so is Claude Code, whose project hooks Copilot runs."""
    copilot = module_stage("copilot", FILES)
    for scope in ((), ("--project",)):
        copilot.install("claude", *scope)
    return copilot


def test_every_install_together_delivers_once_and_the_hosts_record_proves_it(copilot):
    steps = (Spawn("rev"), Skill("sk"), [Write("db/1.sql"), Write("db/2.sql")], Write("db/3.sql"))

    run = copilot.run(*steps, prompt="The invoice.")

    assert not faults(run.first(), CORE, TOPIC, ROOT)
    assert "FROM ANOTHER HOOK" in run.first().text
    assert not faults(run.first("rev"), AGENT, CORE, ROOT)
    assert not faults(run.last(), SKILL, SQL, CORE)
    assert [path.name for path in copilot.box.path("db").glob("*.sql")] == ["3.sql"]
    assert "Loading knowledge files" in run.output
    contexts = json.loads(copilot.box.kload("log", "--json").stdout)["contexts"]
    assert {context["host"] for context in contexts} == {"copilot"}
    assert {d["status"] for context in contexts for d in context["documents"]} == {"received", "native"}


def test_an_agent_as_the_main_thread_and_a_users_agent_get_their_knowledge(copilot):
    run = copilot.run(Spawn("own"), Spawn("general-purpose"), agent="rev")

    assert not faults(run.first(), AGENT)
    assert not faults(run.first("own"), MINE)
    assert {"view", "bash", "grep"} <= set(run.first("own").tools)
    assert not {"create", "edit", "task"} & set(run.first("own").tools)
    assert not faults(run.first("general-purpose"), ROOT, CORE)


def test_a_rule_that_copilot_attaches_only_once_is_back_after_compaction(copilot):
    run = copilot.run(Read("api/app.py"), Compact(), Shell("true"), Read("api/app.py"))

    assert not faults(run.turn(1), SCOPED)
    assert not faults(run.last(), SCOPED, ROOT)


def test_hooks_that_outlive_kload_block_nothing(stage):
    copilot = stage("copilot")
    copilot.install("claude", "--project")
    for hooks in map(copilot.box.path, (".github/hooks/kload.json", ".claude/settings.json")):
        hooks.write_text(hooks.read_text().replace("kload-hook", "kload-gone"))

    run = copilot.run(Write("a.py"))

    assert copilot.box.path("a.py").exists()
    assert "not installed" in run.output
