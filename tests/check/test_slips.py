"""Slips that delivery passes over in silence: conflict markers, misplaced frontmatter and missing paths."""

import pytest

from tests.check.helpers import definition, found

CONFLICT = "<<<<<<< HEAD\nUse cents.\n=======\nUse euros.\n>>>>>>> theirs\n"
RULE = ".claude/knowledge/a.md"


def test_conflict_markers_are_found_in_every_kind_of_file(world):
    files = {
        ".knowledge/money.md": f"# Money\n\n{CONFLICT}".replace("\n", "\r\n"),
        ".knowledge/meta/session-state.md": CONFLICT,
        RULE: f"---\nalways: true\n---\n```sh\n{CONFLICT}```\n",
        ".claude/skills/s/SKILL.md": definition("s", body="Half resolved.\n>>>>>>> 1a2b3c (Add it)\n"),
        ".knowledge/edits.md": "```\n<<<<<<< SEARCH\nold\n=======\nnew\n>>>>>>> REPLACE\n```\n",
        "AGENTS.md": f"On a conflict, stop.\n{CONFLICT}",
        "CLAUDE.md": f"Title\n=======\n\nA conflict looks so:\n\n```\n{CONFLICT}```\n\n    <<<<<<< HEAD\n",
    }
    assert list(found(world, files, "conflict-marker")) == [
        f"{RULE}:5 conflict-marker",
        ".claude/skills/s/SKILL.md:6 conflict-marker",
        ".knowledge/meta/session-state.md:1 conflict-marker",
        ".knowledge/money.md:3 conflict-marker",
        "AGENTS.md:2 conflict-marker",
    ]


def test_a_checkpoint_commits_no_conflict_that_git_has_forgotten(world):
    world.write(".knowledge/money.md", f"# Money\n\n{CONFLICT}")
    world.git("add", ".")

    assert "markers at .knowledge/money.md:3" in world.kload("vault", "checkpoint", code=1).stderr
    assert world.git("status", "--porcelain") == "A  .knowledge/money.md\n"

    world.write(".knowledge/money.md", f"# Money\n\nThe conflict was:\n\n```\n{CONFLICT}```\n")
    world.git("add", ".")
    world.kload("vault", "checkpoint")
    assert world.git("ls-tree", "-r", "--name-only", "HEAD") == ".knowledge/money.md\n"


@pytest.mark.parametrize(
    ("name", "text", "line", "words"),
    [
        (
            RULE,
            "# SQL\n\n---\npaths:\n  - db/**\n---\nText\n",
            3,
            "top of the file, so nothing reads its paths",
        ),
        (RULE, "<!-- ours -->\r\n---\r\nalways: true\r\n---\r\nText\r\n", 2, "its always"),
        (RULE, "keywords: [sql]\n---\nText\n", 1, "has no opening --- line"),
        (RULE, "---\ntitle: SQL\n---\n\n---\nkeywords: [sql]\n---\nText\n", 5, "its keywords"),
        (".cursor/rules/a.mdc", "# A\n---\nglobs: *.py\nalwaysApply: false\n---\n", 2, "globs, alwaysApply"),
        (".claude/agents/a.md", "# A\n" + definition("a"), 2, "its name, description"),
        (".knowledge/a.md", "# A\n\n---\nkeywords: [sql]\n---\n", 3, "its keywords"),
    ],
)
def test_frontmatter_that_is_not_at_the_top(world, name, text, line, words):
    findings = found(world, {name: text}, "misplaced-frontmatter")

    assert words in findings[f"{name}:{line} misplaced-frontmatter"]


def test_samples_and_prose_are_no_misplaced_frontmatter(world):
    texts = [
        "\n\n---\npaths: [db/**]\n---\nText\n",
        "# Rules\n\n```yaml\n---\npaths: [db/**]\n---\n```\n",
        "# Notes\n\n---\nDescription: of the harbour\n---\n",
        "# Notes\n\n---\nnote: mind the gap\n---\n",
        "---\nalways: true\n---\nWrite this:\n\n---\npaths: [db/**]\n---\n",
    ]
    files = {f".claude/knowledge/{number}.md": text for number, text in enumerate(texts)}

    assert found(world, files, "misplaced-frontmatter") == {}


def test_settings_that_name_a_missing_path(world):
    config = {
        "knowledgeDirs": [".claude/knowledge", "{claude}/mine", "docs", "{cwd}/docs/rulez", "dist/rules"],
        "agentDirs": ["docs/rules/a.md"],
        "exclude": ["docs/rules", "docs/rules/a", "rules/a.md", "mine.md", "x/*.md", "docs/gone.md"],
        "installFrom": "./tools/kload[vectors]",
    }
    files = {
        ".gitignore": "dist/\n",
        "docs/rules/a.md": "---\nalways: true\n---\nText\n",
        ".claude/kload.json": config,
        ".codex/kload.json": {"skillDirs": ["../nowhere"]},
        ".knowledge/config.json": {"extra_dirs": ["docs", "doc"]},
    }
    assert found(world, files, "missing-path") == {
        ".claude/kload.json:6 missing-path": (
            "knowledgeDirs: {cwd}/docs/rulez does not exist; did you mean docs/rules?"
        ),
        ".claude/kload.json:10 missing-path": "agentDirs: docs/rules/a.md is a file, not a folder",
        ".claude/kload.json:18 missing-path": "exclude: docs/gone.md does not exist",
        ".claude/kload.json:20 missing-path": "installFrom: ./tools/kload[vectors] does not exist",
        ".codex/kload.json:3 missing-path": "skillDirs: ../nowhere does not exist",
        ".knowledge/config.json:4 missing-path": "extra_dirs: doc does not exist; did you mean docs?",
    }
