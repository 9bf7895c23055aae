import json
import os
import re

import pytest

from kload.check.findings import CODES, Finding
from kload.report import redaction
from tests.report import sample


def written(world):
    return world.kload("report", "-o", "-").stdout


def ranked(world):
    data = re.search(r'id="data">(.*?)</script>', written(world))[1]
    return json.loads(data)["ranked"]


def test_where_it_writes(world):
    assert "kload-report.html" in world.kload("report").stdout
    assert (world.project / "kload-report.html").read_text(encoding="utf-8").startswith("<!doctype html>")
    result = world.json("report", "-o", "out/new page.html")
    file = world.project / "out/new page.html"
    assert result == {"file": str(file), "bytes": file.stat().st_size}
    assert "cannot write" in world.kload("report", "-o", f"{file}/below.html", code=1).stderr
    world.kload("report", "-o", "out", code=2)
    world.kload("report", "-o", "-", "--json", code=2)


def test_it_does_not_write_through_a_link_that_the_project_brings(world):
    mine = world.write("~/mine.txt", "mine")
    (world.project / "kload-report.html").symlink_to(mine)
    assert "name another file" in world.kload("report", code=1).stderr
    assert mine.read_text() == "mine"


def test_it_holds_no_prompt_no_knowledge_and_no_path_of_this_machine(world):
    sample.write_project(world)
    world.write(".claude/kload.json", {"inject": True, "ruleSources": ["cursor"]})
    world.write(".cursor/rules/asked.mdc", f"---\ndescription: {sample.PROSE}\n---\n{sample.PROSE}\n")
    world.write(".claude/skills/bad/SKILL.md", f"---\n{sample.PROSE}: a: b\nname: bad\n---\n")
    world.write(".github/copilot-instructions.md", "Copilot is in use, and skips that skill.\n")
    world.write("AGENTS.md", f"{sample.PROSE}.\n" * 1_000)
    world.write("knowledge.yaml", f"units:\n  - {{id: a, path: db/1.sql, scope: {sample.PROSE}}}\n")
    world.write("~/.claude/knowledge/mine.md", sample.rule("always: true"))
    (world.project / ".claude/knowledge/lost.md").symlink_to(world.project / "db/gone.md")
    sample.write_history(world)
    quoting = {f["code"] for f in world.json("check", code=1)["findings"] if "Puffins" in f["message"]}
    assert {"agents-md-cut", "frontmatter"} <= quoting
    html = written(world)
    assert all(code in html for code in quoting) and "mine.md" in html and "db/gone.md" in html
    for private in ("Puffins", "Zebra", "Renew the", str(world.base)):
        assert private not in html


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("not found in ~/work/app/docs, ~/.claude/knowledge", "not found in docs, ~/.claude/knowledge"),
        ("read of /srv/ann/work/app/a.py", "read of a.py"),
        ("search of /srv/ann/work/app", "search of ."),
        ("/srv/ann/work/app-old/a.py", "~/work/app-old/a.py"),
        ("link -> /Users/bob/x.md or C:\\Users\\bob\\x.md", "link -> ~/x.md or ~\\x.md"),
        (
            "read of ~/.claude/projects/-srv-ann-work-app/memory/a.md",
            "read of ~/.claude/projects/…/memory/a.md",
        ),
        ("broken symlink -> ../../../srv/ann/x.md", "broken symlink -> ~/x.md"),
        ("file:///Users/bob/x.md", "~/x.md"),
        ("src/home/page.tsx", "src/home/page.tsx"),
        ("a\x1b[2J\udcff", "a\\x1b[2J\\udcff"),
    ],
)
def test_redaction(monkeypatch, text, shown):
    monkeypatch.setenv("HOME", "/srv/ann")
    assert redaction.for_project("/srv/ann/work/app")(text) == shown


def test_each_printed_command_mutes_its_own_rule_or_note_and_no_other(world):
    names = ["it's $HOME.md", "-v.md", "two\nlines.md", "twin.md", "deep/twin.md"]
    for number, name in enumerate(names):
        world.write(f".claude/knowledge/{name}", f"---\nalways: true\n---\nMARK{number}\n")
    world.write("~/.claude/knowledge/mine.md", "---\nalways: true\n---\nMARK5\n")
    world.write(".knowledge/notes/twin.md", "# Pelican queue lease MARK6\n\nRenew the pelican queue lease.\n")

    def marks(session):
        return set(re.findall(r"MARK\d", sample.fire(world, session, "UserPromptSubmit", prompt=prompt)))

    prompt = "How do I renew the pelican queue lease?"
    left = marks("first")
    commands = [each["command"] for each in ranked(world)]
    assert len(left) == len(commands) == 7
    for number, command in enumerate(commands):
        done = world.run("bash", "-c", command)
        assert (done.returncode, done.stderr) == (0, "")
        before, left = left, marks(f"after-{number}")
        assert len(before - left) == 1, command
    assert all(each["muted"] for each in ranked(world))


def test_a_mute_command_spares_a_declared_file_of_the_same_name(world):
    world.write(".claude/kload.json", {"ruleSources": ["cursor", "claude"]})
    world.write(".claude/rules/style.md", sample.PROSE)
    world.write(".claude/knowledge/style.md", sample.PROSE)
    world.write(".claude/agents/rev.md", "---\nname: rev\nknowledge_files: [style.md]\n---\n")
    (rule,) = ranked(world)
    assert (rule["command"], rule["native"]) == ("kload off .claude/rules/style.md", True)


def test_agents_that_are_given_the_same_share_a_row(world):
    world.write(".claude/knowledge/a.md", sample.rule("always: true"))
    for name in "xyz":
        world.write(f".claude/agents/{name}.md", f"---\nname: {name}\n---\n")
    html = written(world)
    assert "and 2 more agents" in html and "For x, y, z" in html


def test_a_rule_that_is_only_a_line_of_the_index_can_be_muted(world):
    world.write(".claude/kload.json", {"ruleSources": ["cursor"]})
    for name in ("kept", "dropped"):
        world.write(f".cursor/rules/{name}.mdc", f"---\ndescription: About {name}\n---\nText\n")
    world.kload("off", "dropped")
    text = sample.fire(world, "s", "SessionStart", source="startup")
    assert "About kept" in text and "dropped" not in text


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_written_to_and_not_replaced(world):
    os.mkfifo(world.project / "pipe")
    done = world.run("sh", "-c", "kload report -o pipe >/dev/null & cat pipe; wait")
    assert done.stdout.startswith("<!doctype html>") and (world.project / "pipe").is_fifo()


def test_each_kind_of_finding_has_been_judged_for_what_it_quotes():
    def shown(code):
        finding = Finding(file="a.md", line=1, code=code, severity="warning", message="plain", cure="")
        return redaction.shareable(finding, str).message

    assert [code for code in CODES if shown(code) != "plain"] == []
