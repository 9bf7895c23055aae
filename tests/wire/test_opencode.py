"""What is special to OpenCode. The rows that all hosts share are in test_verify.py."""

import json

import pytest

from kload.hosts.launching import Call
from kload.verify import samples
from kload.verify.samples import Sample
from kload.verify.script import SUMMARY, Compact, Read, Shell, Skill, SpawnAgent, Write

LAUNCHER = "~/.local/share/kload/bin/kload-hook"
GUIDE, MANUAL, CORE, SQL = Sample("guide"), Sample("manual"), Sample("core"), Sample("sql")
NARROW = """---
name: narrow
description: Reads only.
model: sonnet
color: red
maxTurns: 2
tools: Read, Bash
knowledge_files: [guide.md, absent.md]
runtimes:
  opencode:
    top_p: 0.25
    options: {smuggled: true}
    permission: {bash: allow, task: {other: deny}}
---
NARROW BODY
"""


def skill(name):
    return f"---\nname: {name}\ndescription: About {name}.\n---\n{name.upper()} BODY\n"


def once(request, *wanted):
    return [sample.fault_in(request) for sample in wanted] == [None] * len(wanted)


@pytest.fixture(scope="module")
def both_scopes(module_stage):
    s = module_stage(
        "opencode",
        {
            ".claude/agents/narrow.md": NARROW,
            ".claude/agents/own.md": "---\nname: own\ndescription: d\n---\nCLAUDE'S BODY\n",
            ".opencode/agents/own.md": "---\nmode: subagent\ndescription: d\n---\nOPENCODE'S BODY\n",
            ".claude/knowledge/guide.md": GUIDE.text,
            "~/.config/opencode/opencode.json": {"permission": {"bash": "deny"}},
            ".knowledge/note.md": "# A note\n",
            "a.py": "pass\n",
            **samples.skill("helper", MANUAL),
            **samples.rule(CORE, always=True),
        },
    )
    s.install()
    s.install("--project", "--mcp")
    narrow = SpawnAgent("narrow", Read("a.py"), Read("a.py"))
    steps = (narrow, SpawnAgent("own"), Skill("helper"), Call("kload_map", {}))
    return s, s.run(*steps, arguments=["--format", "json"])


def test_two_installs_deliver_once(both_scopes):
    _, run = both_scopes
    assert once(run.first("narrow"), GUIDE, CORE)
    assert once(run.last(), CORE, MANUAL)


def test_there_is_one_system_message_as_strict_providers_demand(both_scopes):
    request = both_scopes[1].first()
    assert [message["role"] for message in request.body["messages"]].count("system") == 1
    assert CORE.text in request.system


def test_a_claude_agent_runs_with_its_options_and_nothing_else(both_scopes):
    _, run = both_scopes
    request = run.first("narrow")
    assert request.system.startswith("NARROW BODY")
    assert request.body["model"] == run.first().body["model"]
    assert request.body["top_p"] == 0.25
    assert not {"color", "knowledge_files", "runtimes", "options", "smuggled"} & set(request.body)
    assert "maximum steps" in run.turn(1, "narrow").text.lower()


def test_translation_adds_no_privilege(both_scopes):
    _, run = both_scopes
    assert "kload_map" in run.first().tools
    assert set(run.first("narrow").tools) - {"list_mcp_resources", "read_mcp_resource"} <= {
        "read",
        "loaded_skills",
        "list_mcp_resource_templates",
    }
    assert "read" in run.first("narrow").tools
    assert "a project's permission may only restrict" in run.output


def test_the_hosts_own_agent_is_not_replaced(both_scopes):
    assert both_scopes[1].first("own").system.startswith("OPENCODE'S BODY")


def test_the_user_sees_the_report_and_the_marks(both_scopes):
    _, run = both_scopes
    events = [json.loads(line) for line in run.output.splitlines() if line.startswith("{")]
    titles = [event["part"]["state"]["title"] for event in events if event["type"] == "tool_use"]
    assert titles[:3] == ["task · kload 1/2", "task", "Loaded skill: helper · kload 1/1"]
    assert run.output.count("Loading knowledge files · narrow agent") == 1


def test_stored_text_is_proven_and_the_system_prompt_is_not(both_scopes):
    s, _ = both_scopes
    log = s.box.kload("log").stdout
    assert "manual.md" in log and "guide.md" in log, log
    statuses = json.dumps(json.loads(s.box.kload("log", "--json").stdout))
    assert '"received"' in statuses and '"sent"' in statuses and '"cut"' not in statuses


@pytest.mark.parametrize("method", ["systemPrompt", "chatMessage"])
def test_injection_methods(stage, method):
    config = {"skills": ["base"], "fileTypeSkills": {".py": ["snake"]}, "injectionMethod": method}
    files = {f".opencode/skills/{name}/SKILL.md": skill(name) for name in ("base", "snake")}
    s = stage("opencode", {**files, ".opencode/preload-skills.json": config, "a.py": "pass\n"})
    s.box.write({".knowledge/note.md": "# A note\n"})
    s.install()

    # With no session to resume, this starts one that has no title yet.
    run = s.run(Read("a.py"), Call("loaded_skills", {}), Compact(), prompt="Mind the heron.", resume=True)

    in_system = method == "systemPrompt"
    for body, request in (("BASE BODY", run.first()), ("SNAKE BODY", run.turn(1))):
        assert (request.text.count(body), body in request.system) == (1, in_system)
        assert run.after_compaction().text.count(body) == 1
    assert "SNAKE BODY" not in run.first().text
    others = {request.kind: "BASE BODY" in request.text for request in run.requests if request.kind != "turn"}
    assert others == {"side": False, "compaction": False}
    listing = run.turn(2).messages[-1].text
    assert "About base." in listing and "About snake." in listing
    [recovery] = s.box.home.glob(".local/state/kload/projects/*/recovery/*.json")
    assert "Mind the heron." in recovery.read_text() and SUMMARY not in recovery.read_text()


def test_a_patch_is_guarded_and_an_attached_file_fires_its_rule(stage):
    files = {**samples.rule(SQL, paths=["db/*.sql"]), **samples.rule(GUIDE, paths=["*.py"]), "a.py": "pass\n"}
    s = stage("opencode", {**files, ".opencode/kload.json": {"guardWrites": True}}, variant="patch")
    s.install()

    run = s.run([Write("db/1.sql"), Write("db/2.sql")], Write("db/3.sql"), arguments=["--file", "a.py"])

    assert once(run.first(), GUIDE)
    assert once(run.last(), SQL)
    assert [path.name for path in s.box.path("db").iterdir()] == ["3.sql"]


def test_only_the_rule_whose_tool_result_is_pruned_comes_back(stage):
    rules = samples.rule(SQL, paths=["*.sql"]) | samples.rule(GUIDE, keywords=["heron"])
    s = stage("opencode", rules | {"opencode.json": {"compaction": {"prune": True}}})
    s.install()
    filler = [Shell(f"seq {n * 10**24} {n * 10**24 + 1800}") for n in range(1, 9)]
    s.run(Write("a.sql"), filler, prompt="Mind the heron.")
    s.run(resume=True)
    s.run(resume=True)  # the host spares the two latest turns

    request = s.run(resume=True).first()

    assert "Old tool result content cleared" in request.text
    assert once(request, SQL, GUIDE)
    assert SQL.text in request.system and GUIDE.text not in request.system


@pytest.mark.parametrize(
    ("program", "message"),
    [("#!/bin/sh\necho $$ >> calls\nexec sleep 600\n", "gave no answer"), (None, "is not installed")],
)
def test_a_slow_or_absent_python_does_not_stall_the_host(stage, program, message):
    s = stage("opencode", samples.rule(CORE, always=True))
    s.install("--project")
    s.box.path(LAUNCHER).unlink(missing_ok=True)
    s.box.env["PATH"] = "/usr/bin:/bin"
    if program:
        s.box.write({LAUNCHER: program})
        s.box.path(LAUNCHER).chmod(0o755)

    run = s.run(Write("a.py"), Read("a.py"))

    assert (run.exit_code, len(run.turns())) == (0, 3)
    assert run.output.count(message) == 1
    if program:
        assert len(s.box.path("~/calls").read_text().split()) == 1
