"""A name in its other Unicode form is the same name, and so is one in other letter case on some disks."""

import json
import sys
from pathlib import Path

import pytest

from tests.claude_mock import Heard
from tests.rule_session import CONFIG, Session, rule, words

NFC, NFD = "caf\u00e9", "cafe\u0301"
both_ways = pytest.mark.parametrize(("typed", "stored"), [(NFC, NFD), (NFD, NFC)], ids=["NFC", "NFD"])


@both_ways
def test_globs(world, typed, stored):
    rule(world, "folder.md", f"paths: ['{typed}/**']")
    rule(world, "ending.md", f"paths: ['*.{typed}']")
    rule(world, "one.md", "paths: ['caf?/*']")
    rule(world, "but.md", f"paths: ['**/a.*', '!{typed}/**']")
    world.write(f"{stored}/a.{stored}", "")
    world.write("a.txt", "")
    assert sorted(words(Session(world).read(f"{stored}/a.{stored}"))) == ["ENDING", "FOLDER", "ONE"]
    assert "glob-matches-nothing" not in world.run("kload", "check", "--json").stdout


@both_ways
def test_a_rule_that_the_host_would_not_match_is_not_left_to_it(world, typed, stored):
    world.write(CONFIG, {"ruleSources": ["claude"]})
    rule(world, "other.md", f"paths: ['{typed}/**']", folder=".claude/rules")
    rule(world, "same.md", f"paths: ['{stored}/**']", folder=".claude/rules")
    world.write(f"{stored}/a.py", "")
    assert words(Session(world).read(f"{stored}/a.py")) == ["OTHER"]


@both_ways
def test_exclude_and_mutes(world, typed, stored):
    for name in (f"a-{stored}.md", f"b-{stored}.md", f"{stored}/c.md", f"d-{stored}.md", "kept.md"):
        rule(world, name, "always: true")
    world.write(CONFIG, {"exclude": [f"a-{typed}", f"**/b-{typed}.*", f".claude/knowledge/{typed}"]})
    world.kload("off", f"d-{typed}")
    assert words(Session(world).start()) == ["KEPT"]


@both_ways
def test_knowledge_files(world, typed, stored):
    world.write(CONFIG, {"inject": True})
    world.write(f".claude/knowledge/deep/{stored}.md", "<DEEP>\n")
    world.write(f"docs/{stored}/{stored}-1.md", "<RELATIVE>\n")
    world.write(f"docs/{stored}-2.md", "<FULL>\n")
    names = [f"{typed}.md", f"docs/{typed}/{typed}-1.md", f"{world.project}/docs/{typed}-2.md"]
    head = f"name: rev\ndescription: d\nknowledge_files: [{', '.join(names)}]"
    rule(world, "rev.md", head, folder=".claude/agents")
    assert words(Session(world).spawn("rev")) == ["DEEP", "RELATIVE", "FULL"]


class OnCaselessDisk(Session):
    def fire(self, event, **fields):
        payload = {"session_id": self.session, "cwd": str(self.cwd), "hook_event_name": event} | fields
        done = self.world.run(
            sys.executable, Path(__file__).with_name("caseless.py"), stdin=json.dumps(payload)
        )
        assert done.stderr == ""
        return Heard([json.loads(done.stdout)] if done.stdout else [])


@pytest.fixture
def cased(world):
    world.write(CONFIG, {"ruleSources": ["agents-md"], "exclude": ["**/OUT.*"]})
    rule(world, "sql.md", "paths: ['db/*.sql', '!db/SEED*']")
    rule(world, "ui.md", "paths: ['UI/**']")
    rule(world, "out.md", "paths: ['ui/**']")
    world.write("db/AGENTS.md", "<NESTED>\n")
    world.write("ui/a.ts", "")
    return world


def test_either_case_counts_where_the_disk_ignores_it(cased):
    session = OnCaselessDisk(cased)
    assert words(session.shell("touch DB/seed.sql")) == ["NESTED"]
    assert words(session.shell("touch Db/1.SQL")) == ["SQL"]  # and no second copy from another spelling
    assert words(session.read(cased.base / "PROJECT/ui/a.ts")) == ["UI"]


def test_case_counts_elsewhere_even_with_both_spellings_there(cased):
    if (cased.project / "UI").exists():
        pytest.skip("this disk ignores letter case")
    for entry in list(cased.project.iterdir()):
        if entry.name != ".git":
            (cased.project / entry.name.swapcase()).mkdir()
    session = Session(cased)
    assert words(session.shell("touch DB/1.sql")) == []
    assert words(session.shell("touch db/1.SQL")) == ["NESTED"]
    assert words(session.read("ui/a.ts")) == ["OUT"]
