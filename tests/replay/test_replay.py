"""`kload replay`, and its section of the report."""

import json
import os
import pty
import subprocess

import pytest

from tests.replay.transcripts import Claude, Codex
from tests.world import BIN

BEFORE_COMMIT = 'commands: [git commit]\nchanged: ["**/*.go"]\nrequires: [make lint, [make test, go test]]'
REJECTED = "The user doesn't want to proceed with this tool use."


def rule(world, name, keys, body=""):
    body = body or name.ljust(39, "x")
    world.write(f".claude/knowledge/{name}.md", f"---\n{keys}\n---\n{body}\n")


def rules(world, *arguments):
    return {each["name"].removesuffix(".md"): each for each in world.json("replay", *arguments)["rules"]}


def outcomes(row):
    return [(each["followed"], each["skipped"]) for each in row["requirements"]]


@pytest.fixture
def code(world):
    rule(world, "gate", BEFORE_COMMIT)
    return world.write("src/a.go", "package a\n")


def test_requirements_are_followed_or_skipped_at_each_commit(world, code):
    session = Claude(world.project).prompt().shell("git commit -m 'nothing written yet'")
    session.edit(code).shell("make lint").shell("go test ./... && git -C . commit -m one")
    session.edit(code).shell("make lint").shell("git commit -m two").save(world)

    gate = rules(world)["gate"]

    assert outcomes(gate) == [(2, 0), (1, 1)]
    assert (gate["due"], gate["all_followed"], gate["fired"], gate["turned_back"]) == (2, 1, 1, 1)
    assert gate["triggers"] == {"command git commit": 1}
    assert gate["requirements"][1]["last_skipped_in"] == session.session
    assert "✗ make test or go test  followed 1, skipped 1" in world.kload("replay").stdout


@pytest.mark.parametrize(
    "result",
    [{"error": "Exit code 1"}, {"error": REJECTED}, {"interrupted": True}, {"backgroundTaskId": "b"}],
)
def test_a_command_that_did_not_pass_meets_no_requirement(world, code, result):
    Claude(world.project).edit(code).shell("make lint", **result).shell("git commit").save(world)

    assert outcomes(rules(world)["gate"])[0] == (0, 1)


def test_calls_that_never_ran_do_not_count(world, code):
    session = Claude(world.project).edit(code).shell("make lint").shell("make test")
    session.edit(code, "<tool_use_error>String to replace not found").shell("git commit", REJECTED)
    session.shell("git commit").save(world)

    assert outcomes(rules(world)["gate"]) == [(1, 0), (1, 0)]


def test_a_rule_whose_only_command_was_turned_back_is_idle_and_replay_says_why(world, code):
    Claude(world.project).edit(code).shell("git commit", "PreToolUse:Bash hook error: kload").save(world)

    assert "Never fired: gate.md\n  A command that was turned back" in world.kload("replay").stdout


def test_a_call_without_a_result_keeps_its_place(world, code):
    session = Claude(world.project).call("Edit", file_path=str(code)).shell("make lint").answer()
    session.prompt().call("Bash", command="git commit").save(world)

    assert outcomes(rules(world)["gate"]) == [(1, 0), (0, 1)]


def test_a_rule_fires_once_in_a_context_and_again_after_a_compaction(world, code):
    rule(world, "go", "paths: ['src/**']")
    rule(world, "topic", "keywords: [invoice]")
    rule(world, "idle", "paths: ['db/**']")
    Claude(world.project).prompt("The invoice.").read(code).edit(code).compact().edit(code).save(world)
    Claude(world.project).prompt().edit(code).save(world)

    found = rules(world)

    assert found["go"]["triggers"] == {"path src/**": 2, "again after a compaction": 1}
    assert (found["go"]["paths"], found["go"]["tokens"], found["go"]["spent"]) == ({"src/a.go": 2}, 10, 30)
    assert found["topic"]["triggers"]["keyword invoice"] == 1
    assert "Never fired: gate.md, idle.md" in world.kload("replay").stdout


def test_copies_cost_once_and_what_a_setting_leaves_out_costs_nothing(world, code):
    for name in ("CLAUDE.md", "AGENTS.md"):
        world.write(name, "x" * 39 + "\n")
    world.write("src/CLAUDE.md", "Old.\n")
    world.write(".claude/settings.json", {"claudeMdExcludes": ["**/src/CLAUDE.md"]})
    world.write(".claude/kload.json", {"ruleSources": ["claude", "agents-md"]})
    Claude(world.project).prompt().read(code).save(world)

    found = rules(world)

    assert "src/CLAUDE" not in found and found["CLAUDE"]["spent"] + found["AGENTS"]["spent"] == 10


def test_a_search_only_names_a_rule(world, code):
    rule(world, "go", "paths: ['src/**']")
    Claude(world.project).shell("grep -rl package", stdout="src/a.go").save(world)

    assert "go.md (only named by searches)" in world.kload("replay").stdout


def test_a_finish_rule_comes_at_each_turn_with_writes_unless_it_was_interrupted(world, code):
    rule(world, "done", "finish: true\nrequires: [make test]")
    session = Claude(world.project).prompt().edit(code).answer().prompt().answer()
    session.prompt().edit(code).answer().prompt("[Request interrupted by user]")
    session.prompt().edit(code).shell("make test").answer().save(world)

    assert outcomes(rules(world)["done"]) == [(1, 1)]


@pytest.mark.parametrize("kept_as", ["file", "progress", "both"])
def test_a_subagent_has_its_own_context_and_shares_the_sessions_work(world, code, kept_as):
    rule(world, "go", "paths: ['src/**']")
    rule(world, "role", "agents: [fixer]")
    rule(world, "topic", "keywords: [invoice]")
    main = Claude(world.project).prompt().edit(code).shell("make lint")
    main.call("Agent", subagent_type="fixer", prompt="Fix the invoice.")
    child = Claude(world.project, main.session, "a1").prompt("Fix the invoice.").edit(code).shell("make test")
    if kept_as != "progress":
        child.save(world)
    for row in child.rows if kept_as != "file" else ():
        main.row("progress", data={"type": "agent_progress", "agentId": "a1", "message": row})
    main.result(agentId="a1", status="completed").shell("git commit").save(world)

    found = rules(world)

    assert outcomes(found["gate"]) == [(0, 1), (1, 0)]
    assert [found[name]["fired"] for name in ("go", "role", "topic")] == [2, 1, 1]


def test_what_a_resumed_session_copies_counts_once_but_still_bears_on_it(world, code):
    first = Claude(world.project).prompt().edit(code).shell("git commit").shell("make lint")
    first.save(world)
    second = Claude(world.project)
    second.rows = list(first.rows)
    second.prompt().shell("git commit").save(world)

    assert outcomes(rules(world)["gate"]) == [(1, 1), (0, 2)]


def test_codex_sessions_and_their_subagents(world, code):
    rule(world, "role", "agents: [fixer]")
    main = Codex(world.project).prompt().edit(code).shell("make lint", "failed").shell("make test")
    main.edit(code, "declined").shell("git commit").plain_shell("make lint").plain_shell("git commit")
    Codex(world.project, main, "fixer").edit(code).plain_shell("make lint", code=2).answer().save(world)
    main.shell("git commit").row("compacted").answer().save(world)

    result = world.json("replay")

    assert (result["sessions"], result["contexts"]) == ({"codex": 1}, 2)
    assert outcomes(rules(world)["gate"]) == [(1, 2), (2, 1)]
    assert rules(world)["role"]["fired"] == 1


def test_by_default_only_this_projects_sessions_count_with_its_worktrees(world, code):
    world.git("add", "-A")
    world.git("commit", "-qm", "start")
    worktree, neighbour = world.base / "tree", world.base / "project-2"
    world.git("worktree", "add", "-q", str(worktree))
    deleted = world.project / ".claude/worktrees/gone"
    for cwd, root in [(world.project / "src", world.project), *((each,) * 2 for each in (worktree, deleted))]:
        Claude(cwd).edit(root / "src/a.go").shell("git commit").save(world)
    Claude(neighbour).edit(neighbour / "src/a.go").shell("git commit").save(world)
    Codex(neighbour).edit(neighbour / "src/a.go").shell("git commit").save(world)

    assert world.json("replay")["sessions"] == {"claude": 3}
    assert rules(world)["gate"]["due"] == 3


@pytest.mark.parametrize(
    ("cwd", "path"),
    [
        ("/Users/u/app", "/Users/u/app/src/a.go"),
        ("/Users/u/app/src", "/Users/u/app/src/a.go"),
        ("/Users/u/src", "/Users/u/src/src/a.go"),
        ("/Users/u/app/since/deleted", "/Users/u/app/src/a.go"),
        ("C:\\Users\\u\\app", "C:\\Users\\u\\app\\src\\a.go"),
    ],
)
def test_another_machines_root_is_mapped_onto_this_project(world, code, cwd, path):
    rule(world, "go", "paths: ['src/*.go']")
    world.write("~/team/deep/one.jsonl", Claude(cwd).edit(path).text())

    assert rules(world, "--transcripts", world.home / "team")["go"]["paths"] == {"src/a.go": 1}


def test_paths_in_commands_move_too_even_into_a_root_with_a_space(world):
    root = world.base / "my app"
    world.write(root / ".claude/knowledge/go.md", "---\npaths: ['src/*.go']\n---\nText.\n")
    world.write(root / "src/a.go", "")
    scripts = ["cat /home/u/app/src/a.go", 'cat "/home/u/app/src/a.go"', "cd ~/app/src && cat a.go"]
    for number, script in enumerate(scripts):
        world.write(f"~/team/{number}.jsonl", Claude("/home/u/app").shell(script).text())

    [row] = world.json("replay", "--transcripts", world.home / "team", cwd=root)["rules"]

    assert row["paths"] == {"src/a.go": 3}


def test_copies_count_once_and_bad_files_are_named_and_passed_over(world, code):
    session = Claude("/srv/app").edit("/srv/app/src/a.go").shell("git commit")
    world.write("~/team/short.jsonl", session.text())
    session.shell("git commit")
    world.write("~/team/long.jsonl", session.text().replace("}\n", "}", 1) + '{"type": "us')
    world.write("~/team/torn.jsonl", session.text() + "{oh\n" + session.shell("git commit").text())
    other = Claude("/srv/other")
    for number in range(6):
        other.edit(f"/srv/other/lib/{number}.go")
    world.write("~/team/other.jsonl", other.shell("git commit").text())
    world.write("~/team/log.jsonl", '{"level": "info"}\n')
    world.write("~/team/binary\x1b.jsonl", b"\xff\x00\x01")
    world.write("~/team/empty.jsonl", "")
    os.mkfifo(world.home / "team/pipe.jsonl")

    result = world.json("replay", "--transcripts", world.home / "team")

    assert (result["sessions"], result["rules"][0]["due"]) == ({"claude": 1}, 2)
    assert {os.path.basename(each["file"]): each["cause"] for each in result["passed_over"]} == {
        "torn.jsonl": "line 7 is not a JSON object",
        "other.jsonl": "is of another project: 0 of 6 files that it touched are here",
        "log.jsonl": "is not a transcript of Claude Code or Codex",
        "binary\x1b.jsonl": "line 1 is not a JSON object",
        "pipe.jsonl": "is not a regular file",
    }
    assert "Passed over ~/team/binary\\x1b.jsonl" in world.kload("replay", "--transcripts", world.home).stdout


def test_fields_of_the_wrong_type_cost_only_their_own_call(world, code):
    def with_each_field_wrong(value):
        for key in value if isinstance(value, dict) else range(len(value)):
            inner = with_each_field_wrong(value[key]) if isinstance(value[key], (dict, list)) else ()
            for wrong in (None, 7, [[]], {"a": {}}, "\0\ud800", *inner):
                copy = value.copy()
                copy[key] = wrong
                yield copy

    for make in (Claude, Codex):
        good = make("/srv/app").prompt().edit("/srv/app/src/a.go").shell("cat /srv/app/src/a.go").answer()
        for number, rows in enumerate(with_each_field_wrong(good.rows)):
            text = "".join(json.dumps(row) + "\n" for row in rows).replace('"id', f'"n{number}-')
            world.write(f"~/team/{make.__name__}{number}.jsonl", text.replace(f'"n{number}-":', '"id":'))

    result = world.json("replay", "--transcripts", world.home / "team")

    assert min(result["sessions"].values()) > 100


def test_it_changes_nothing_and_repeats_nothing_that_was_typed(world, code):
    rule(world, "go", "paths: ['**/*.go']\nguard: true")
    rule(world, "topic", "keywords: [invoice]")
    world.write(".knowledge/note.md", "About the invoice.\n")
    world.git("add", "-A")
    world.git("commit", "-qm", "The private invoice")
    for make in (Claude, Codex):
        session = make(world.project).prompt("A private invoice").edit(code).shell("make lint X=private")
        session.edit("/private/b.go").shell("git commit -m private").answer().save(world)

    def files():
        paths = [path for path in world.base.rglob("*") if path.is_file()]
        return {path: path.read_bytes() for path in paths if world.state / "cache" not in path.parents}

    before = files()
    printed = ""
    for arguments in ((), ("--json",), ("--commits", "5"), ("--commits", "5", "--json")):
        printed += world.kload("replay", *arguments).stdout

    assert files() == before
    assert "keyword invoice" in printed
    assert "private" not in printed + world.kload("report", "-o", "-").stdout.split('id="replay"')[1]


# A first run


def test_without_rules_it_says_what_agents_did_and_its_suggestion_works(world):
    code = world.write("src/a.py", "")
    session = Claude(world.project).edit(code).shell("uv run pytest -q").shell("git commit")
    session.edit(code).shell("pytest", "Exit code 1").shell("git commit").shell("git commit --amend").save(
        world
    )

    printed = world.kload("replay").stdout

    assert "git commit 2 times after a write. For 1, no well-known" in printed
    assert "pytest  2 runs; had passed before 1 of those commits" in printed
    assert "Most written: src/ (1 session)" in printed
    suggestion = printed.partition("replay again:\n")[2].replace("\n  ", "\n").lstrip()
    world.write(".claude/knowledge/first.md", suggestion)
    assert outcomes(rules(world)["first"]) == [(1, 2)]


def test_without_a_past_it_says_what_to_try(world):
    assert "kload replay --commits 100" in world.kload("replay").stdout
    assert "no commit" in world.kload("replay", "--commits", "3").stdout
    assert world.json("replay")["contexts"] == 0
    assert "not a git repository" in world.kload("replay", "--commits", "3", cwd=world.home, code=1).stderr
    assert "only one" in world.kload("replay", "--commits", "3", "--transcripts", ".", code=2).stderr
    assert "does not exist" in world.kload("replay", "--transcripts", "nowhere", code=2).stderr


def test_only_a_terminal_gets_a_progress_bar(world, code):
    Claude(world.project).edit(code).save(world)
    terminal, end = pty.openpty()

    subprocess.run(
        [BIN / "kload", "replay"], stdout=subprocess.DEVNULL, stderr=end, env=world.env, check=True
    )

    assert b"Replaying" in os.read(terminal, 65_536)
    assert world.kload("replay").stderr == ""
    os.close(terminal)
    os.close(end)


# Commits


def commit(world, subject, files):
    for name, content in files.items():
        world.write(name, content)
    world.git("add", "-A", "--", "src")
    world.git("commit", "-q", "--allow-empty", "--allow-empty-message", "-m", subject)


def test_each_commit_is_a_context_judged_by_its_files_as_they_were(world):
    rule(world, "gate", BEFORE_COMMIT)
    rule(world, "all", "paths: ['src/**']")
    rule(world, "metrics", "paths: ['src/**']\ncontains: [Counter]")
    rule(world, "topic", "keywords: [invoice]")
    commit(world, "Add both", {"src/a.go": "one", "src/b é.go": "Counter"})
    commit(world, ": the invoice", {"src/a.go": "two"})
    commit(world, "", {"src/b é.go": "Counter\nmore"})
    commit(world, "Take it out", {"src/b é.go": "more"})
    commit(world, "Nothing", {})
    world.write("src/a.go", "Counter, but only today")

    found = rules(world, "--commits", "100")

    assert {name: row["fired"] for name, row in found.items()} == {"all": 4, "metrics": 2, "topic": 1}
    assert found["metrics"]["paths"] == {"src/b é.go": 2}
    assert rules(world, "--commits", "2")["all"]["fired"] == 1
    assert "followed" not in world.kload("replay", "--commits", "100").stdout


def test_the_first_commit_of_a_shallow_clone_is_left_out(world):
    for number in range(3):
        commit(world, "Change", {f"src/{number}.go": ""})
    world.git("clone", "-q", "--depth=2", world.project.as_uri(), str(world.base / "clone"))

    assert world.json("replay", "--commits", "9", cwd=world.base / "clone")["commits"] == 1


# The report


def test_the_report_replays_the_latest_sessions_and_keeps_names_as_text(world, code):
    rule(world, "<b>go", "paths: ['src/**']")
    rule(world, "idle", "paths: ['db/**']")
    for _ in range(52):
        Claude(world.project).edit(code).shell("make lint").shell("git commit").save(world)

    page = world.kload("report", "-o", "-").stdout
    section = " ".join(page.partition('<section id="replay">')[2].partition("</section>")[0].split())

    assert "over 50 past sessions" in section
    assert "Without 2 older" in section
    assert "<code>make lint</code> followed 50" in section
    assert "skipped 50" in section
    assert "&lt;b&gt;go.md" in section
    assert "<b>Never fired</b>: idle.md" in section


def test_the_report_has_no_column_for_requirements_that_never_came_due(world, code):
    rule(world, "go", "paths: ['src/**']")
    Claude(world.project).edit(code).save(world)

    section = world.kload("report", "-o", "-").stdout.partition('<section id="replay">')[2]

    assert "go.md" in section and "Requirements" not in section.partition("</section>")[0]
