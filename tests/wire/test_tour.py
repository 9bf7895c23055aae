"""What the README and the tour show of a session is what a real one gives."""

import re

from kload.verify.script import Read
from tests.test_docs import CHECKOUT, parse


def fences(page, language):
    tokens = [token for token in parse(CHECKOUT / page) if token.type == "fence"]
    return [token.content for token in tokens if token.info.split()[0] == language]


def without_time_and_id(log):
    return re.sub(r"session \S+ · \S+|\d\d:\d\d:\d\d", "", log).split()


def test_the_line_and_the_log_are_as_shown(stage):
    [rule] = fences("README.md", "markdown")
    [line] = fences("README.md", "text")
    on_screen, log = fences("docs/tour.md", "text")
    short_rule = rule.partition(" Rewriting")[0] + "\n"  # the tour's has one sentence
    s = stage("claude", {"db/001.sql": "select 1;\n", ".claude/knowledge/migrations.md": short_rule})
    assert s.box.kload("init", "--yes").exit_code == 0

    run = s.run(Read("db/001.sql"))

    assert "Add a column as nullable first." in run.last().text
    [transcript] = s.box.path("~/.claude/projects").rglob("*.jsonl")
    assert on_screen.endswith(line) and line.strip() in transcript.read_text()
    assert without_time_and_id(s.box.kload("log", "--last").stdout) == without_time_and_id(log)
