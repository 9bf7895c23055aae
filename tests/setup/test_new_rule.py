"""`kload new`."""

import os

import pytest
import yaml
from click.testing import CliRunner

from kload.cli import root
from tests.robustness import forked
from tests.setup.disk import agent, at_a_terminal, snapshot

RULE = ".claude/knowledge/sql.md"


def new(*arguments, code=0, stdin=None):
    done = CliRunner().invoke(root, ["new", *arguments], input=stdin, catch_exceptions=False)
    assert done.exit_code == code, done.output
    return done.output


def test_the_rule_arrives_at_each_of_its_triggers(world):
    for name in ("db/1.sql", "db/seed/2.sql", "web/3.sql"):
        world.write(name, "")
    world.write(".claude/agents/rev.md", agent("rev"))
    flags = ["--path", "db/**", "--path", "!db/seed/**", "--keyword", "migration", "--agent", "rev"]

    said = new("sql", *flags, "--command", "git commit", "--finish", "--text", "-", stdin="Nullable first.\n")

    assert "It matches 1 file today\n  db/1.sql\n" in said and "⚠" not in said and "`kload init`" in said
    for question in ("--path=db/1.sql", "--prompt=a migration", "--agent=rev", "--command=git commit -m x"):
        assert "Nullable first." in CliRunner().invoke(root, ["why", question, "--show"]).stdout, question
    assert "Nullable first." not in CliRunner().invoke(root, ["why", "--path=db/seed/2.sql", "--show"]).stdout


def test_it_warns_of_what_matches_nothing(world):
    world.write(".claude/agents/rev.md", agent("reviewer"))
    world.write(".claude/kload.json", {"exclude": ["sql.md"]})
    said = new("sql", "--path", "db/**", "--agent", "reviwer")
    wanted = (
        "db/** matches no file",
        "did you mean reviewer?",
        "`exclude`",
        "Write what the agent should know",
    )
    assert [text for text in wanted if text not in said] == []


def test_what_the_user_typed_stays_text(world):
    words = [
        "no",
        "1.10",
        "a: b #c",
        "x, y",
        "*a",
        '"quoted"',
        "a\\b",
        "\n---\nalways: true",
        "é\u2028\x85\x1b[2J😀",
    ]
    body = "---\nalways: true\n---\nText."

    result = world.json("new", "sql", *(f"--keyword={word}" for word in words), f"--text={body}")

    assert result["triggers"] == [{"kind": "keyword", "value": word.strip()} for word in words]
    head, _, rest = (world.project / RULE).read_text().removeprefix("---\n").partition("\n---\n")
    assert list(yaml.safe_load(head)) == ["keywords"] and rest == f"\n{body}\n"


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["taken", "--always"], 1, "taken.md exists already"),
        (["dangling.md", "--always"], 1, "dangling.md exists already"),
        (["outside/a", "--always"], 1, "outside this project"),
        (["Taken", "--always"], 1, "taken.md exists already"),
        (["taken.md/a", "--always"], 1, "taken.md is a file"),
        (["db/nul", "--always"], 1, "Windows keeps the name nul"),
        (["deep/" + "a" * 300, "--always"], 1, "name too long"),
        (["../a", "--always"], 1, "no name for a rule"),
        (["/a", "--always"], 1, "no name for a rule"),
        (["a"], 2, "--always, --agent, --keyword, --path, --command, --finish"),
        (["a", "--keyword", " "], 2, "--keyword is empty"),
        (["a", "--keyword", "\udcff"], 1, "not UTF-8"),
        (["deep/a", "--command", "make && make test"], 1, "the command `make && make test`"),
        (["a", "--path", "!db/**"], 1, "only take paths out"),
    ],
)
def test_it_overwrites_nothing_and_leaves_no_faulty_rule(world, arguments, code, message):
    folder = world.write(".claude/knowledge/taken.md", "Mine.").parent
    os.symlink("gone", folder / "dangling.md")
    os.symlink(world.home, folder / "outside")
    before = snapshot(world)
    assert message in new(*arguments, code=code)
    assert snapshot(world) == before


def test_at_a_terminal_it_asks_for_the_text(world):
    at_a_terminal(world, "new", "sql", "--always", typed="Use uuid keys.\n")
    assert (world.project / RULE).read_text() == "---\nalways: true\n---\n\nUse uuid keys.\n"


def test_it_tells_of_a_folder_as_a_glob_of_frontmatter_in_the_text_and_of_a_stale_block(world):
    world.write("db/1.sql", "")
    forked.command(world, "init", "--block", "--yes", "--hosts", "claude")
    said = new("sql", "--path", "db", "--text", "---\nkeywords: [sql]\n---\nText.")
    wanted = ("db is a folder; write db/**", "frontmatter of its own", "`kload init --block`")
    assert [text for text in wanted if text not in said] == []
