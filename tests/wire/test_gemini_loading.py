"""What Gemini CLI loads by itself, held against the real host."""

import json

import pytest

from kload.formats import imports
from kload.verify import samples
from kload.verify.samples import Sample
from kload.verify.script import Compact, Read, Shell, SpawnAgent, Write
from tests.wire.checks import faults

SHARED = {".claude/kload.json": {"ruleSources": ["claude", "agents-md", "copilot", "gemini", "cursor"]}}
LISTED = {".gemini/settings.json": {"context": {"fileName": ["AGENTS.md"]}}}
AGENTS, CLAUDE, MONEY, COPILOT, OURS, BARRED, LEGACY, MINE, FLAGGED = map(
    Sample, ["agents", "claude", "money", "copilot", "ours", "barred", "legacy", "mine", "flagged"]
)
READ, BATCH, SHELLED, FIRST, RETRIED, ATTACHED = map(
    Sample, ["read", "batch", "shelled", "first", "retried", "attached"]
)
CUT, LOST = Sample("cut", 18_000), Sample("lost")


def rows(s, name):
    log = json.loads(s.box.kload("log", "--json").stdout)
    found = [row for context in log["contexts"] for row in context["documents"] if row["name"] == name]
    assert found
    return found


@pytest.fixture(scope="module")
def shared(module_stage):
    big = f"{'🦉' * 100}\n" * 145  # the host's cut is very slow on as many bytes of ASCII
    s = module_stage(
        "gemini",
        {
            **SHARED,
            **LISTED,
            **samples.agent("helper"),
            **samples.rule(Sample("guard"), paths=["retried/*.py"], guard=True),
            "AGENTS.md": AGENTS.text,
            ".claude/CLAUDE.md": "@../AGENTS.md\n",
            "GEMINI.md": "See @CLAUDE.md for the rest.\n",
            "CLAUDE.md": f"# CLAUDE.md\n{CLAUDE.text}@docs/money.md\n",
            "docs/money.md": MONEY.text,
            ".github/copilot-instructions.md": f"<!-- generated -->\n{AGENTS.text}",
            ".cursorrules": OURS.text,
            ".github/instructions/review.instructions.md": samples.markdown(
                BARRED.text, applyTo="**", excludeAgent="coding-agent"
            ),
            ".claude/settings.json": {"claudeMdExcludes": ["**/legacy/CLAUDE.md"]},
            "legacy/CLAUDE.md": LEGACY.text,
            "~/.gemini/AGENTS.md": MINE.text,
            "CLAUDE.local.md": MINE.text,
            "../included/GEMINI.md": FLAGGED.text,
            ".claude/rules/flagged.md": FLAGGED.text,
            **{
                f"{each.name}/AGENTS.md": each.text
                for each in (READ, BATCH, SHELLED, FIRST, RETRIED, ATTACHED)
            },
            **{f"{name}/a.py": "" for name in ("read", "batch", "shelled", "first", "attached", "legacy")},
            "batch/b.py": "",
            "cut/AGENTS.md": CUT.text,
            "cut/big.txt": big,
            "lost/GEMINI.md": LOST.text,
            "lost/big.txt": big * 2,
        },
    )
    s.install()
    run = s.run(
        Read("read/a.py"),
        [Read("batch/a.py"), Read("batch/b.py")],
        Shell("wc -l shelled/a.py legacy/a.py"),
        Write("retried/a.py"),
        Write("retried/a.py"),
        SpawnAgent("helper", Read("first/a.py"), Read("read/a.py")),
        Read("first/a.py"),
        Read("cut/big.txt"),
        Read("lost/big.txt"),
        prompt="See @attached/a.py now.",
        arguments=["--include-directories", "../included"],
    )
    return s, run


def test_what_the_host_loads_at_the_start_under_any_name_is_there_once(shared):
    _, run = shared
    for request in (run.first(), run.last(), run.last("helper")):
        assert not faults(request, AGENTS, CLAUDE, MONEY, OURS, MINE, FLAGGED)


def test_a_folders_file_is_there_once_however_the_folder_is_touched(shared):
    assert not faults(shared[1].last(), READ, SHELLED, RETRIED, ATTACHED)


def test_reads_of_one_reply_get_no_copy_from_us(shared):
    """The host itself may add the text to both."""
    s, run = shared
    assert BATCH.lines_in(run.last())
    assert [row["status"] for row in rows(s, "batch/AGENTS.md")] == ["native"]


def test_a_file_that_the_host_gave_to_another_thread_is_sent(shared):
    _, run = shared
    assert not faults(run.last("helper"), FIRST, READ)
    assert not faults(run.last(), FIRST)


def test_what_the_host_cuts_off_with_a_long_result_is_sent(shared):
    last = shared[1].last()
    copies = [last.text.count(line) for line in CUT.text.splitlines()]
    assert min(copies) == 1 and copies[0] == 1 and sum(copies) < len(copies) + 5
    assert not faults(last, LOST)


def test_what_the_user_left_out_stays_out(shared):
    last = shared[1].last()
    assert not BARRED.lines_in(last) and not LEGACY.lines_in(last)


def test_the_log_says_what_the_hosts_record_shows(shared):
    s, _ = shared
    for name in ("AGENTS.md", "docs/money.md", "read/AGENTS.md", "attached/AGENTS.md"):
        assert rows(s, name)[0]["detail"] == "Gemini CLI's own record has it"
    assert {row["detail"] for row in rows(s, "CLAUDE.md")} == {"Gemini CLI's own record has it"}
    assert all(row["detail"].startswith("assumed") for row in rows(s, "CLAUDE.local.md"))
    assert {row["status"] for row in rows(s, "legacy/CLAUDE.md")} == {"excluded"}
    for name in ("cut/AGENTS.md", "lost/GEMINI.md"):
        assert "native" not in [row["status"] for row in rows(s, name)]


def test_a_folders_file_comes_back_after_a_compression(stage):
    s = stage("gemini", {**SHARED, "GEMINI.md": AGENTS.text, "read/GEMINI.md": READ.text, "read/a.py": ""})
    s.box.write({"filler.txt": "filler line\n" * 1_900})
    s.install()

    run = s.run(Read("read/a.py"), *[Read("filler.txt")] * 2, Compact(), Read("read/a.py"))

    assert not faults(run.since_compaction()[-1], AGENTS, READ)
    assert rows(s, "read/GEMINI.md")[-1]["status"] in ("sent", "received")


SPELLINGS = {
    "GEMINI.md": (
        "@start.md\nSee @./dot.md and\t@tab.txt\r\n@sub/far.md @1.md @_u.md (@bracket.md)\n"
        "@stop.md. a@glued.md\n"
        "@~/home.md \u00a0@wide.md @joined.md\u00a0x @cycle.md @d1.md\n"
        "`@span.md` `a @within.md b` ``a ` @double.md b``\n```\n@fenced.md\n```\n~~~\n@tilde.md\n~~~\n"
        "<!-- @comment.md -->\n\n    @indented.md\n\n"
        "A stray ` @stray.md and `code @shifted.md ` @closed.md ` ``` @unclosed.md ` @after.md\n"
    ),
    "cycle.md": "@back.md\n",
    "back.md": "@cycle.md\n",
    "sub/far.md": "---\nsee: @head.md\n---\n@near.md\n",
    **{f"d{depth}.md": f"@d{depth + 1}.md\n" for depth in range(1, 7)},
}
PLAIN = (
    "start dot 1 _u bracket stop glued wide joined span within double fenced tilde comment indented stray "
    "shifted closed unclosed after near sub/near sub/head d7"
)


def test_imports_are_read_as_the_host_reads_them(stage):
    texts = dict.fromkeys([*(f"{name}.md" for name in PLAIN.split()), "tab.txt", "~/home.md"], "") | SPELLINGS
    s = stage("gemini", {name: f"{text}Text of [{name}].\n" for name, text in texts.items()})

    request = s.run().first()

    by_host = {name for name in texts if f"Text of [{name}]." in request.text}
    found = imports.followed(
        str(s.box.path("GEMINI.md")), "gemini", lambda path: s.box.path(path).read_text()
    )
    assert {each.path for each in found} == {str(s.box.path(name)) for name in by_host - {"GEMINI.md"}}
    assert {"d5.md", "tilde.md"} <= by_host and by_host.isdisjoint({"d6.md", "fenced.md"})
