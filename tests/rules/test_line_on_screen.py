"""The one line that tells the user which rules an event sent."""

import pytest

from tests.claude_mock import Claude
from tests.rule_session import CONFIG, Session, rule, words


def test_each_kind_of_trigger_is_named_once_and_only_to_the_user(world):
    heads = {
        "style.md": "always: true",
        "deploy.md": "keywords: [deploy]",
        "migrations.md": "paths: db/**",
        "checks.md": "commands: [git commit]",
        "changeset.md": "finish: true",
    }
    for name, head in heads.items():
        rule(world, name, head)
    session = Session(world)

    heard = [
        session.start(),
        session.prompt("DEPLOY the secret plan"),
        session.touch("Write", "db/001.sql"),
        session.shell("git commit -m secret"),
        session.fire("Stop"),
    ]

    assert [each.coloured_report for each in heard] == [
        "kload: style.md (always)",
        "kload: deploy.md (keyword deploy)",
        "kload: migrations.md (db/001.sql)",
        "kload: checks.md (command git commit)",
        "kload: changeset.md (finish)",
    ]
    assert not any(each.report in each.context + each.denial for each in heard)
    assert (session.prompt("deploy") + session.read("db/002.sql") + session.read("a.py")).outputs == []


def test_many_rules_in_many_parts_are_one_line(world):
    for name in "abcde":
        rule(world, f"{name}.md", "always: true", f"<{name}>\n" + f"{name}\n" * 4000)
    heard = Claude(world).start()
    assert len(heard.outputs) > 3 and heard.report == "kload: a.md, b.md, c.md (always) and 2 more"


def test_a_rule_that_comes_again_says_why(world):
    rule(world, "a.md", "paths: db/**")
    session = Session(world)
    session.read("db/1.sql")
    rule(world, "a.md", "paths: db/**", "A longer text.")
    assert session.prompt("go").report == "kload: a.md (edited)"
    assert session.fire("SessionStart", source="compact").report == "kload: a.md (after compaction)"


def test_a_reminder_is_named_as_its_rule_and_a_search_says_nothing(world):
    rule(world, "checks.md", "paths: db/**\ncommands: [git commit]\nrequires: [make lint]")
    world.write("db/1.sql", "")
    session = Session(world)
    searched = session.before("Grep", {"pattern": "x", "path": str(world.project / "db/1.sql")})
    assert "checks.md" in searched.context and searched.report == ""
    session.read("db/1.sql")
    heard = session.shell("git commit")
    assert words(heard) == [] and heard.report == "kload: checks.md (command git commit)"


@pytest.mark.parametrize("via", ["prompt", "context"])
def test_a_subagents_rules_are_named_at_its_launch_alone(world, via):
    rule(world, "review.md", "agents: [rev]")
    world.write(CONFIG, {"injectVia": via})
    assert Claude(world).spawn("rev").report == "kload: review.md (agent rev), for the subagent"


def test_names_stay_text_and_a_long_path_keeps_its_end(world):
    rule(world, "a\x1b[2J.md", "paths: db/**")
    heard = Session(world).read(f"db/{'deep/' * 30}x\n\u202e.sql")
    assert heard.coloured_report.isprintable() and len(heard.report) < 100
    assert heard.report.startswith("kload: a\\x1b[2J.md (…") and heard.report.endswith("/x\\n\\u202e.sql)")


@pytest.mark.parametrize(("shown", "line"), [(True, ["kload: a.md (always)"]), (False, [])])
def test_the_setting_hides_the_line_but_not_what_was_left_unsent(world, shown, line):
    rule(world, "a.md", "always: true")
    for name in "bcd":
        rule(world, f"{name}.md", "always: true", name * 2000)
    world.write(CONFIG, {"showToasts": shown, "maxTokens": 100})
    heard = Session(world).start()
    assert words(heard) == ["A"]
    assert [row for row in heard.report.splitlines() if row] == [
        *line,
        "⚠ kload: b.md was not sent: no room for ~500 tokens under maxTokens (100)"
        " (and 2 more, which `kload log` lists)",
    ]
