"""Past a walk's limit, which these tests lower."""

import pytest

from kload.check import linter
from kload.project import listing, walk
from tests.check.helpers import definition, found

PROJECT = {
    ".claude/rules/good.md": "---\npaths: ['zoo/**']\n---\nGood.\n",
    ".claude/rules/dead.md": "---\npaths: ['gone/**']\n---\nDead.\n",
    "zoo/a.py": "",
}


@pytest.fixture(autouse=True)
def low_limits(monkeypatch):
    monkeypatch.setattr(listing, "MAX_ENTRIES", 50)
    monkeypatch.setattr(walk, "MAX_ENTRIES", 50)


def many(pattern):
    return {pattern.format(number): "" for number in range(60)}


@pytest.mark.parametrize("ignored", ["out/", "*.o", "out/\n.claude/"])
def test_what_git_ignores_does_not_count(world, ignored):
    findings = found(world, PROJECT | many("out/{}.o") | {".gitignore": ignored})
    assert findings == {
        ".claude/rules/dead.md:2 glob-matches-nothing": "no file matches gone/**, unless git ignores it"
    }


def test_a_rule_for_ignored_files_is_still_good(world):
    files = {".gitignore": "*.o\n", ".claude/rules/built.md": "---\npaths: ['**/*.o']\n---\nBuilt.\n"}
    assert found(world, files | many("out/{}.o")) == {}


@pytest.mark.parametrize("crowd", ["out/{}.o", "out/{}/.keep"])
def test_a_walk_that_stops_early_says_so_and_judges_nothing(world, crowd):
    files = {
        ".claude/knowledge/used.md": "Used.\n",
        "zoo/.claude/agents/a.md": definition("a", body="Read used.md.\n"),
        "CLAUDE.md": "See `out/a.py`.\n",
        "zoo/out/a.py": "",
    }
    findings = found(world, PROJECT | files | many(crowd))
    assert list(findings) == [".:1 limit"] and "not judged" in findings[".:1 limit"]
    about_one_file = linter.run([str(world.project / ".claude/rules/good.md")])
    assert [finding.code for finding in about_one_file.findings] == ["limit"]


def test_a_name_is_not_called_missing_from_a_folder_that_was_read_in_part(world):
    files = {
        ".claude/agents/a.md": definition("a", "knowledge_files: [far.md]\n"),
        ".claude/knowledge/" + "deeper/" * walk.MAX_DEPTH + "far.md": "Far.\n",
    }
    findings = found(world, files)
    assert {place.split()[1] for place in findings} == {"limit"}
    assert "not judged" in findings[".:1 limit"]
