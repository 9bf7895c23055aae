"""What real Claude Code loads by itself, and kload adds: each text is there once, and the log agrees."""

import json
import re
from collections import Counter

import pytest

from kload.hosts.claude import PROFILE, shell_reads
from kload.hosts.launching import Call
from kload.project import Project
from kload.verify.script import Compact, Meanwhile, Read, Shell, SpawnAgent, Write
from tests.formats.test_imports_claude import CASES
from tests.hosts.test_claude_loading import NOT_READING, READING

CONFIG = {".claude/kload.json": {"ruleSources": ["claude", "cursor", "copilot", "agents-md", "gemini"]}}
WORKTREE_TOOLS = ["--allowedTools", "EnterWorktree,ExitWorktree"]


@pytest.fixture
def claude(stage):
    made = []

    def make(files):
        made.append(stage("claude", CONFIG | files))
        made[-1].install()
        return made[-1]

    yield make
    assert [log.read_text() for s in made for log in s.box.home.rglob("errors.log")] == []


def says(word, head=""):
    return (f"---\n{head}\n---\n" if head else "") + f"Mind the codeword =={word}== at all times.\n"


def heard(request):
    return dict(Counter(re.findall(r"==([a-z0-9-]+)==", request.text)))


def once(words):
    return dict.fromkeys(words.split(), 1)


def rows(s):
    contexts = json.loads(s.box.kload("log", "--json").stdout)["contexts"]
    return [row for context in contexts for row in context["documents"]]


def logged(s):
    """The statuses of each name in turn. A `native` that no record confirms is `assumed`."""
    found = {}
    for row in rows(s):
        is_assumed = (row["detail"] or "").startswith("assumed")
        found.setdefault(row["name"], []).append("assumed" if is_assumed else row["status"])
    return found


def git(s, script):
    identity = "git config user.name test && git config user.email test@example.invalid"
    done = s.box.command(["sh", "-c", f"{identity} && {script}"])
    assert done.exit_code == 0, done.output


def test_the_host_reads_each_spelling_of_an_import_as_we_do(stage):
    files = {"CLAUDE.md": "".join(f"@{number}/in.md\n" for number in range(len(CASES)))}
    for number, (text, name, _) in enumerate(CASES):
        files |= {f"{number}/in.md": text, f"{number}/{name}": says(number)}
    arrived = heard(stage("claude", files).run().first())
    assert [(text, name, str(number) in arrived) for number, (text, name, _) in enumerate(CASES)] == CASES


def test_the_host_takes_the_same_shell_commands_for_a_read_as_we_do(stage):
    scripts = READING + NOT_READING
    s = stage("claude", {f"d{number}/CLAUDE.md": says(number) for number in range(len(scripts))})
    s.box.write({f"d{number}/f": "x\n" for number in range(len(scripts))} | {"other": "x\n"})
    typed = [script.replace("FILE", f"d{number}/f") for number, script in enumerate(scripts)]
    arrived = heard(s.run(*map(Shell, typed)).last())
    assert [script for number, script in enumerate(scripts) if str(number) in arrived] == READING
    project = Project(str(s.box.project), PROFILE)
    assert [each for each in typed if shell_reads.files_read(each, project.root, project)] == typed[
        : len(READING)
    ]


def test_shared_texts_come_once_and_excluded_ones_never(claude):
    s = claude(
        {
            ".claude/CLAUDE.md": "@../AGENTS.md\n",
            "AGENTS.md": says("agents"),
            "CLAUDE.md": says("claude") + "@.github/copilot-instructions.md\n",
            ".github/copilot-instructions.md": says("copilot"),
            "GEMINI.md": says("gemini") + "@./CLAUDE.md\n",
            "CLAUDE.local.md": "<!-- generated for Claude -->\n" + says("generated"),
            ".cursorrules": "<!-- generated for Cursor -->\n" + says("generated"),
            ".github/instructions/a.instructions.md": says("no", 'applyTo: "**"\nexcludeAgent: coding-agent'),
            ".claude/settings.json": {"claudeMdExcludes": ["**/legacy/CLAUDE.md", "**/rules/old.md"]},
            ".claude/settings.local.json": {"claudeMdExcludes": ["relative/CLAUDE.md"]},
            ".claude/rules/old.md": says("old"),
            ".claude/rules/sql.md": says("sql", "paths: ['**/*.sql']"),
            "legacy/CLAUDE.md": says("legacy"),
            "relative/CLAUDE.md": says("relative"),
            "shown/CLAUDE.md": says("shown"),
            "counted/CLAUDE.md": says("counted") + "@more.md\n",
            "counted/more.md": says("more"),
            "opened/CLAUDE.md": says("opened"),
            **{f"{folder}/a": "x\n" for folder in ("legacy", "relative", "shown", "counted")},
        }
    )
    run = s.run(
        Read("legacy/a"),
        Shell("wc -l legacy/a relative/a counted/a"),
        Shell("head -1 shown/a"),
        Read("opened/CLAUDE.md"),
        Write("db/1.sql"),
        Shell("wc -l shown/a db/1.sql"),
    )
    assert heard(run.last()) == once("agents claude copilot gemini generated shown counted more opened sql")
    log = logged(s)
    for name in ("legacy/CLAUDE.md", "relative/CLAUDE.md", ".claude/rules/old.md"):
        assert set(log[name]) == {"excluded"}
    for name in ("AGENTS.md", "CLAUDE.md", "shown/CLAUDE.md", ".claude/rules/sql.md"):
        assert log[name] == ["native"]
    assert log["GEMINI.md"] == log["counted/more.md"] == ["received"]


def test_flags_and_variables_keep_files_out(claude):
    files = {"CLAUDE.md": says("claude"), "CLAUDE.local.md": says("local"), "AGENTS.md": says("agents")}
    s = claude(
        files | {".claude/rules/a.md": says("rule"), ".claude/knowledge/own.md": says("own", "always: true")}
    )
    settings = json.dumps({"claudeMdExcludes": ["**/rules/*.md"]})
    run = s.run(Shell("true"), arguments=["--setting-sources", "user,project", "--settings", settings])
    assert heard(run.last()) == once("claude agents own")
    assert logged(s)["CLAUDE.local.md"] == ["excluded"]
    s.box.env["CLAUDE_CODE_DISABLE_CLAUDE_MDS"] = "1"
    assert heard(s.run(Shell("true")).last()) == once("own")


def test_each_kind_of_subagent_gets_what_it_lacks_unless_it_opts_out(claude):
    agent = "---\nname: lean\ndescription: d\nomitClaudeMd: true\n---\nWork.\n"
    s = claude(
        {"AGENTS.md": says("agents"), "a/AGENTS.md": says("a"), "a/f": "", ".claude/agents/lean.md": agent}
    )
    run = s.run(
        *(SpawnAgent(name, Read("a/f"), Shell("true")) for name in ("general-purpose", "Explore", "lean"))
    )
    assert heard(run.last("general-purpose")) == heard(run.last("Explore")) == once("agents a")
    assert heard(run.last("lean")) == once("a")  # which the host attaches all the same


def test_what_the_host_cuts_or_fails_to_load_is_sent(claude):
    filler = "".join(f"Line {number} of a long text, which goes on and on.\n" for number in range(1_000))
    s = claude({"long/CLAUDE.md": says("start") + filler + says("end"), "long/a": "", "b/a": ""})
    s.box.env["CLAUDE_CODE_DISABLE_1M_CONTEXT"] = "1"
    s.box.write({"b/CLAUDE.md": says("missed")})
    refusal = {"matcher": "Write", "hooks": [{"type": "command", "command": "echo Not now. >&2; exit 2"}]}
    s.box.write({".claude/settings.json": {"hooks": {"PreToolUse": [refusal]}}})
    run = s.run(Read("long/a"), Write("b/new"))
    assert heard(run.turn(1)) == once("start")
    assert heard(s.run(Shell("true"), resume=True).last()) == once("start end missed")
    log = logged(s)
    assert log["long/CLAUDE.md"] == log["b/CLAUDE.md"] == ["cut", "received"]


def test_the_log_says_assumed_until_the_transcript_confirms_it(claude):
    s = claude({"CLAUDE.md": says("old")})
    seen = []
    s.run(Meanwhile(lambda: seen.append(logged(s))), Shell("true"))
    assert (seen, logged(s)) == ([{"CLAUDE.md": ["assumed"]}], {"CLAUDE.md": ["native"]})
    s.box.write({"CLAUDE.md": says("new")})
    assert heard(s.run(Shell("true"), Shell("true"), resume=True).last()) == once("old new")


# Worktrees and packages

TEAM = {
    "CLAUDE.md": says("claude"),
    "AGENTS.md": says("agents"),
    ".claude/rules/always.md": says("always"),
    ".claude/rules/sql.md": says("sql", "paths: ['db/**/*.sql']"),
    ".claude/knowledge/own.md": says("own", "always: true"),
    ".claude/knowledge/own-sql.md": says("own-sql", "paths: ['db/**/*.sql']"),
    ".claude/agents/apart.md": "---\nname: apart\ndescription: d\nisolation: worktree\n---\nWork.\n",
    "db/CLAUDE.md": says("db"),
    "db/0.sql": "select 1;\n",
}
AT_START, FOR_SQL = "claude agents always own", " sql own-sql db"
WORKTREE = ".claude/worktrees/w"


@pytest.fixture(params=["committed", "uncommitted"])
def team(request, claude):
    s = claude(TEAM)
    git(s, f"git add {'.' if request.param == 'committed' else '*'} && git commit -qm first")
    return s


def assert_all_proven(s):
    assert {
        name: log for name, log in logged(s).items() if not set(log) <= {"native", "received", "already"}
    } == {}


def test_a_worktree_that_is_entered_has_each_rule_once_and_again_after_a_compaction(team):
    read = Read(f"{WORKTREE}/db/0.sql")
    enter = Call("EnterWorktree", {"name": "w"})
    run = team.run(enter, read, Shell("true"), Compact(), read, Shell("true"), arguments=WORKTREE_TOOLS)
    assert heard(run.turn(3)) == heard(run.last()) == once(AT_START + FOR_SQL)
    assert heard(run.after_compaction()).items() >= once(AT_START).items()
    assert_all_proven(team)


def test_subagents_have_the_files_of_an_entered_worktree_where_those_differ(claude):
    s = claude({"CLAUDE.md": says("committed")})
    git(s, "git add . && git commit -qm first")
    s.box.write({"CLAUDE.md": says("edited")})
    early, late = (SpawnAgent("general-purpose", Shell("true"), thread=name) for name in ("early", "late"))
    run = s.run(
        Call("EnterWorktree", {"name": "w"}),
        early,
        Compact(),
        Shell("sleep 0.5"),
        late,
        arguments=WORKTREE_TOOLS,
    )
    assert heard(run.last("early")) == once("edited committed")
    assert heard(run.last("late")) == heard(run.last()) == once("committed")


def test_receipts_outlast_the_move_of_the_transcript(claude):
    s = claude(TEAM)
    git(s, "git add . && git commit -qm first")
    seen = []
    enter = Call("EnterWorktree", {"name": "w"})
    s.run(enter, Shell("sleep 0.5"), Meanwhile(lambda: seen.append(logged(s))), arguments=WORKTREE_TOOLS)
    assert seen[0]["AGENTS.md"] == ["received"]


def test_an_isolated_subagent_has_each_rule_once(team):
    steps = Shell("pwd"), Shell("cat db/0.sql"), Shell("wc -l db/0.sql")
    run = team.run(SpawnAgent("apart", *steps))
    assert "/.claude/worktrees/agent-" in run.last("apart").text
    assert heard(run.first("apart")) == once(AT_START)
    assert heard(run.last("apart")) == once(AT_START + FOR_SQL)
    assert_all_proven(team)


def test_a_session_that_starts_in_a_worktree_has_each_rule_once(team):
    run = team.run(Read(f"{WORKTREE}/db/0.sql"), Shell("true"), arguments=["--worktree", "w"])
    assert heard(run.first()) == once(AT_START)
    assert heard(run.last()) == once(AT_START + FOR_SQL)
    assert_all_proven(team)


@pytest.mark.parametrize("worktree", [".worktrees/w", "../beside", WORKTREE])
def test_a_file_counts_from_its_own_worktree(claude, worktree):
    s = claude(
        {name: text for name, text in TEAM.items() if name not in ("CLAUDE.md", ".claude/rules/always.md")}
    )
    git(s, f"git add . && git commit -qm first && git worktree add -q {worktree}")
    folder = s.box.path(worktree).resolve()
    run = s.run(Write(f"{folder}/db/1.sql"), Shell("true"), arguments=["--add-dir", str(folder)])
    assert (folder / "db/1.sql").exists()
    assert heard(run.last()) == once("agents own" + FOR_SQL)
    assert_all_proven(s)


@pytest.mark.parametrize("step", [Read("apps/web/src/a.ts"), Shell("wc -l apps/web/src/a.ts")])
def test_a_package_has_its_rules_once_it_is_touched(claude, step):
    s = claude(
        {
            "apps/web/.claude/CLAUDE.md": says("web"),
            "apps/web/.claude/rules/plain.md": says("plain"),
            "apps/web/.claude/rules/ts.md": says("ts", "paths: ['src/*.ts']"),
            "apps/web/.claude/rules/css.md": says("css", "paths: ['**/*.css']"),
            "apps/web/.claude/knowledge/own.md": says("own", "paths: ['src/**']"),
            "apps/api/.claude/CLAUDE.md": says("api"),
            "apps/web/src/a.ts": "",
        }
    )
    run = s.run(step, Shell("true"))
    assert (heard(run.first()), heard(run.last())) == ({}, once("web plain ts own"))
    assert_all_proven(s)
    assert "no trigger" not in s.box.kload("check").output
