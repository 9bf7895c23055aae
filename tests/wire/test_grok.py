"""What is special to Grok. `kload verify` covers what all hosts share."""

import json

import pytest

from kload.hosts.grok import transcript
from kload.hosts.launching import Call
from kload.verify import samples
from kload.verify.samples import Sample, markdown
from kload.verify.script import Compact, Shell, Skill, SpawnAgent, Write
from tests.wire.checks import failing_launcher, faults

AGENT, SKILL = Sample("agent", 100_000), Sample("skill", 50_000)
FITS, OVER = Sample("fits", 90_000), Sample("over", 120_000)
CORE, SQL, FLAT, DEEP = Sample("core"), Sample("sql", 30_000), Sample("flat"), Sample("deep")
FILES = {
    **samples.agent("rev", AGENT),
    **samples.skill("sk", SKILL),
    **samples.skill("large", FITS, OVER),
    **samples.rule(CORE, always=True),
    **samples.rule(SQL, paths=["db/**"]),
    ".claude/kload.json": {"inject": True, "guardWrites": True, "ruleSources": ["claude"]},
    "~/.grok/kload.json": {"maxContextBytes": 500_000},
    ".claude/rules/flat.md": FLAT.text,
    ".claude/rules/more/deep.md": DEEP.text,
    "db/README": "Migrations.\n",
}


@pytest.fixture(scope="module")
def grok(module_stage):
    """Installed for the user and the project, and so is Claude Code, whose hooks Grok runs."""
    grok = module_stage("grok", FILES)
    for scope in ((), ("--project",)):
        grok.install("claude", *scope)
    return grok


def test_every_install_together_delivers_once_and_the_hosts_record_proves_it(grok):
    run = grok.run(SpawnAgent("rev", Shell("true")), Skill("sk"))

    assert not faults(run.last("rev"), AGENT, CORE)
    assert not faults(run.turn(1), CORE, FLAT, DEEP)
    assert not faults(run.last(), SKILL, CORE)
    contexts = json.loads(grok.box.kload("log", "--json").stdout)["contexts"]
    assert {context["host"] for context in contexts} == {"grok"}
    assert (len(contexts), len({context["session"] for context in contexts})) == (2, 1)
    assert {d["status"] for c in contexts for d in c["documents"]} <= {"received", "native", "already"}


def test_a_skill_gets_what_parts_can_carry_and_the_rest_is_named(grok):
    run = grok.run(Shell("true"), Skill("large"))

    history = max(grok.box.home.rglob("chat_history.jsonl"), key=lambda path: path.stat().st_mtime)
    said = transcript.messages(str(history))
    assert [(each.role, each.text) for each in said] == [
        ("user", "Go on. [thread:main]"),
        ("assistant", "Done."),
    ]
    assert not faults(run.last(), FITS)
    assert not OVER.lines_in(run.last())
    assert f".claude/knowledge/{OVER.file}" in run.last().text.partition("NOT delivered")[2]


def test_each_kind_of_write_is_turned_back_without_a_trace(grok):
    edit = Call("search_replace", {"file_path": "db/README", "old_string": "Migr", "new_string": "Gyr"})

    run = grok.run([Write("db/1.sql"), edit, Shell("echo x > db/2.sql")], Write("db/3.sql"))

    assert not faults(run.turn(1), SQL)
    assert sorted(path.name for path in grok.box.path("db").iterdir()) == ["3.sql", "README"]
    assert grok.box.path("db/README").read_text() == "Migrations.\n"


def test_an_agent_as_the_main_thread_gets_its_knowledge_and_again_after_compaction(grok):
    run = grok.run(Shell("true"), Compact(), Shell("true"), agent="rev")

    assert not faults(run.turn(1), AGENT)
    assert not AGENT.lines_in(run.after_compaction())
    assert not faults(run.last(), AGENT)


def test_a_rewrite_that_another_hook_displaces_is_sent_again(stage):
    task = {"description": "d", "prompt": "Theirs. [thread:rev]", "subagent_type": "rev", "background": False}
    reply = json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": task}})
    group = {"matcher": "spawn_subagent", "hooks": [{"type": "command", "command": f"echo '{reply}'"}]}
    grok = stage("grok", FILES | {".grok/hooks/theirs.json": {"hooks": {"PreToolUse": [group]}}})
    grok.install()

    run = grok.run(SpawnAgent("rev", Shell("true")))

    assert not AGENT.lines_in(run.first("rev"))
    assert not faults(run.last("rev"), AGENT)


def test_the_largest_task_passes_even_where_json_triples_it(grok):
    text = "é" * 149_000
    grok.box.write(
        {
            ".claude/knowledge/wide.md": text,
            ".claude/agents/wide.md": markdown("", name="wide", description="d", knowledge_files=["wide.md"]),
        }
    )

    assert text in grok.run(SpawnAgent("wide")).first("wide").text


def test_claudes_entries_start_no_python_and_failing_hooks_block_nothing(grok):
    with failing_launcher(grok.box) as started:
        grok.run(Write("a.py"))

    assert set(started) == {"grok"}
    assert grok.box.path("a.py").exists()
