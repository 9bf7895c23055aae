"""Knowledge files that say for themselves when they apply."""

import json
import os
import time

import pytest

from kload.engine import ledger_reading
from tests.claude_mock import Claude
from tests.rule_session import CONFIG, Session, rule, words
from tests.world import BARE_HOOK


def test_each_trigger_fires_at_its_moment_and_the_frontmatter_is_not_sent(world):
    rule(world, "style.md", "always: true")
    rule(world, "off.md", "always: false")
    rule(world, "sql.md", 'paths: ["db/**/*.sql", "!db/seed/**"]')
    rule(world, "deploy.md", "keywords: [deploy, roll back]")
    rule(world, "review.md", "agents: [reviewer]")
    world.write(".claude/knowledge/plain.md", "<PLAIN>\n")
    session = Session(world)

    start = session.start()
    assert words(start) == ["STYLE"] and "always" not in start.context
    assert session.prompt("the redeployment failed").outputs == []
    assert words(session.prompt("Please ROLL\n back.")) == ["DEPLOY"]
    assert session.read("src/a.sql").outputs == session.read("db/seed/a.sql").outputs == []
    touched = session.read("db/v1/a.sql")
    assert words(touched) == ["SQL"] and "Applies to: db/**/*.sql" in touched.context
    assert session.read("db/v1/b.sql").outputs == []
    assert words(session.spawn("writer")) == ["STYLE"]
    assert words(session.spawn("reviewer")) == ["REVIEW", "STYLE"]


@pytest.mark.parametrize(
    ("keyword", "prompt", "fires"),
    [
        ("auth", "who is the author", False),
        ("auth", "the author broke (auth).", True),
        ("c++", "port it to C++!", True),
        ("c++", "abc++", False),
        ("straße", "STRASSE", True),
        ("数据库", "修改数据库表", True),
        ("auth", "<project-memory id=1>auth</project-memory> hello", False),
    ],
)
def test_keywords_are_whole_words(world, keyword, prompt, fires):
    rule(world, "k.md", f"keywords: {keyword}")
    assert words(Session(world).prompt(prompt)) == ["K"] * fires


@pytest.mark.parametrize(
    "saved",
    [
        b"---\npaths: **/*.py\n---\n<PY>",
        b"---\nglobs: **/*.py\ndescription: Use for: billing\n---\n<PY>\n",
        b"\xef\xbb\xbf---\r\nPaths:\r\n  - **/*.{py,pyi}\r\n---\r\n<PY>\r\n",
        "---\npaths: [*.md, *.py]\n---\n<PY>\n".encode("utf-16"),
        "---\npaths: “src\\*.py”\n---\n<PY>\n".encode("cp1252"),
    ],
)
def test_a_rule_loads_however_it_was_saved(world, saved):
    world.write(".claude/knowledge/py.md", saved)
    heard = Session(world).read("src/a.py")
    assert words(heard) == ["PY"] and "⚠" not in heard.report


def test_always_on_files_over_one_part_arrive_whole(world):
    bodies = [f"{'😀' * 600}{'x' * 2_800}\n<END{number}>" for number in range(3)]
    for number, body in enumerate(bodies):
        rule(world, f"{number}.md", "always: true", body)
    heard = Claude(world).start()
    assert len(heard.parts) > 1 and all(heard.context.count(body) == 1 for body in bodies)


def test_every_context_gets_its_own_copy(world):
    rule(world, "py.md", "paths: '*.py'")
    rule(world, "lead.md", "agents: lead")
    session = Session(world)
    assert words(session.start(agent_type="lead")) == ["LEAD"]
    assert words(session.read("x.py")) == ["PY"]
    for child in ("a", "b"):
        assert words(session.read("x.py", agent_id=child, agent_type="helper")) == ["PY"]
        assert words(session.read("y.py", agent_id=child, agent_type="helper")) == []


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("Write", {"file_path": "db/001.sql"}),
        ("Edit", {"file_path": "db/001.sql"}),
        ("Bash", {"command": "echo 'select 1' > db/001.sql"}),
        ("Bash", {"command": "apply_patch <<'E'\n*** Begin Patch\n*** Add File: db/001.sql\n+x\nE"}),
    ],
)
@pytest.mark.parametrize("guarded", [False, True])
def test_a_first_write_fires_and_the_ledger_says_when(world, tool, arguments, guarded):
    rule(world, "sql.md", "paths: db/**/*.sql")
    world.write(CONFIG, {"guardWrites": guarded})
    heard = Session(world).before(tool, arguments)
    assert words(heard) == ["SQL"] and bool(heard.denial) == guarded
    (entry,) = [d for record in ledger_reading.read(str(world.project)) for d in record.documents]
    assert entry.reason == "path db/**/*.sql: write of db/001.sql"
    assert entry.timing == ("before the write" if guarded else "after the write")


def test_guarded_writes_wait_for_the_next_reply(world):
    rule(world, "sql.md", "paths: db/*.sql")
    world.write(CONFIG, {"guardWrites": True})
    session = Session(world)
    assert not session.touch("Write", "notes.md").denial
    assert words(session.touch("Write", "db/1.sql").denial) == ["SQL"]
    assert session.touch("Write", "db/2.sql").denial
    session.end_batch()
    assert session.touch("Write", "db/1.sql").outputs == session.touch("Write", "db/2.sql").outputs == []
    reading = Session(world, "s2").read("db/1.sql")
    assert words(reading) == ["SQL"] and not reading.denial


def test_no_write_is_turned_back_where_that_cannot_be_remembered(world):
    rule(world, "sql.md", "paths: db/*.sql")
    world.write(CONFIG, {"guardWrites": True})
    world.expects_errors = True
    blocked = world.write("~/a-file", "")
    heard = Session(world, env={"KLOAD_HOME": str(blocked / "state")}).touch("Write", "db/1.sql")
    assert not heard.denial and words(heard) == ["SQL"]


def test_searches_fire_by_their_glob_and_by_their_results(world):
    rule(world, "sql.md", "paths: db/**/*.sql\ntouches: [read, write, search]")
    world.write("db/a.sql", "select 1")
    assert words(Session(world, "a").before("Glob", {"pattern": "**/*.sql", "path": "db"})) == ["SQL"]
    assert words(Session(world, "b").before("Grep", {"pattern": "select"})) == []
    found = Session(world, "b").tool("Grep", {"pattern": "select"}, {"filenames": ["db/a.sql"]})
    assert words(found) == ["SQL"]


def test_rules_come_back_after_compaction_and_clear_but_not_on_resume(world):
    rule(world, "api.md", "paths: api/**")
    session = Session(world)
    assert words(session.read("api/a.py")) == ["API"]
    assert words(session.start("resume") + session.read("api/b.py")) == []
    assert words(session.start("compact")) == ["API"]
    assert words(session.read("api/b.py")) == []
    assert words(session.start("clear")) == []
    assert words(session.read("api/b.py")) == ["API"]


def test_the_budget_goes_to_listed_rules_and_then_the_more_specific(world):
    filler = "\n" + "x" * 380
    for name, glob in {"a": "**/*", "b": "**/*.py", "c": "src/api/*.py"}.items():
        rule(world, f"{name}.md", f"paths: '{glob}'", f"<{name.upper()}>{filler}")
    world.write(".claude/knowledge/z.md", f"<Z>{filler}")
    config = {"fileTypeSkills": {".py": "z"}, "maxTokens": 300}
    world.write(CONFIG, config)
    session = Session(world)
    heard = session.touch("Write", "src/api/x.py")
    assert words(heard) == ["Z", "C", "B"] and "a.md — no room" in heard.context and "a.md" in heard.report
    world.write(CONFIG, config | {"maxTokens": 400})
    assert words(session.prompt("go on")) == ["A"]


def test_a_rule_pack_works_as_a_git_submodule(world):
    pack = world.base / "pack"
    pack.mkdir()
    (pack / "README.md").write_text("<README>\n")
    (pack / "sql.md").write_text('---\npaths: ["db/**/*.sql"]\n---\n<SQL>\n')
    for command in (("init", "-q"), ("add", "."), ("commit", "-qm", "Rules")):
        world.git(*command, cwd=pack)
    local = ("-c", "protocol.file.allow=always")
    world.git(*local, "submodule", "add", pack, ".claude/knowledge/acme")
    world.git("commit", "-qm", "Use the pack")
    world.git(*local, "clone", "-q", "--recurse-submodules", world.project, world.base / "clone")
    heard = Session(world, cwd=world.base / "clone").before("Write", {"file_path": "db/1.sql"})
    assert words(heard) == ["SQL"] and "acme/sql.md" in heard.context


def test_the_users_own_rules_apply_in_every_project_and_through_a_link_to_it(world):
    rule(world, "mine.md", "paths: src/**", folder="~/.claude/knowledge")
    (world.base / "link").symlink_to(world.project)
    session = Session(world, cwd=world.base / "link")
    assert words(session.before("Read", {"file_path": str(world.home / "src/a.py")})) == []
    assert words(session.before("Read", {"file_path": str(world.base / "link/src/a.py")})) == ["MINE"]


def test_the_index_is_never_stale(world):
    path = rule(world, "r.md", "paths: aa/**")
    time.sleep(0.05)  # so that the index is stored as settled
    assert words(Session(world, "1").read("aa/x")) == ["R"]
    before = path.stat()
    rule(world, "r.md", "paths: bb/**")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    time.sleep(0.05)
    assert words(Session(world, "2").read("aa/x")) == []
    path.rename(path.with_name("renamed.md"))
    assert "renamed.md" in Session(world, "3").read("bb/x").context
    rule(world, "deep/new.md", "paths: cc/**", "<NEW>")
    assert words(Session(world, "4").read("cc/x")) == ["NEW"]


def test_a_warm_hook_fires_a_rule_without_a_parser(world):
    rule(world, "sql.md", "paths: db/*.{sql,ddl}")
    world.write(CONFIG, {"ruleSources": ["cursor", "agents-md"], "pathPatterns": {"x/**": "sql.md"}})
    time.sleep(0.05)
    Session(world).start()
    payload = {"session_id": "s1", "cwd": str(world.project), "hook_event_name": "PreToolUse"}
    payload |= {"tool_name": "Bash", "tool_input": {"command": "echo > db/1.sql"}}
    done = world.run(*BARE_HOOK, "claude", stdin=json.dumps(payload))
    imported = {line.split("|")[-1].strip() for line in done.stderr.partition("| site\n")[2].splitlines()}
    assert "<SQL>" in done.stdout and "kload.formats.globs" in imported
    assert imported.isdisjoint({"re", "json", "yaml", "shlex", "typing", "kload.rules.listed"})


def test_faults_are_reported_once_with_file_and_line_and_cost_only_themselves(world):
    rule(world, "typo.md", "title: T\nkeyword: deploy")
    rule(world, "huge.md", f"paths:\n  - '{'{a,b}' * 12}'\n  - src/**")
    rule(world, "word.md", "always: sometimes")
    rule(world, "binary.md", "always: true", "a\0b")
    session = Session(world)
    heard = session.read("src/a.py")
    assert words(heard) == ["HUGE"] and "binary.md:1" in heard.report
    for expected in ("typo.md:3", "did you mean keywords?", "huge.md:3", "256 alternatives", "word.md:2"):
        assert heard.report.count(expected) == 1
    assert session.prompt("hello").outputs == []


def test_a_rule_that_links_outside_an_untrusted_project_is_refused(world):
    (world.project / ".claude/knowledge").mkdir(parents=True)
    (world.project / ".claude/knowledge/x.md").symlink_to(rule(world, "x.md", "always: true", folder="~/far"))
    heard = Session(world).start()
    assert words(heard) == [] and "kload trust" in heard.report


def test_a_deleted_rule_is_dropped_without_alarming_the_model(world):
    path = rule(world, "sql.md", "paths: db/**")
    session = Session(world)
    assert words(session.read("db/1.sql")) == ["SQL"]
    path.unlink()
    assert (session.prompt("Go on.") + session.start("compact")).outputs == []


def test_globs_that_only_take_paths_out_are_reported(world):
    rule(world, "most.md", "paths: ['!tests/**']")
    assert "most.md:2: globs with ! only take paths out" in Session(world).start().report
