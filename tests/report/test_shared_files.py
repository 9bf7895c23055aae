"""The report's sums, where files are copies or are left out."""

import json
import re

from tests.rule_session import CONFIG, Session

TEXT = "Count in cents.\n" * 25


def ranked(world):
    world.kload("report", "--output", "report.html")
    page = (world.project / "report.html").read_text()
    rows = json.JSONDecoder().raw_decode(page, re.search(r'"ranked": ?', page).end())[0]
    return {row["name"]: row for row in rows}


def test_a_text_is_paid_for_once_and_an_excluded_file_never_fires(world):
    world.write("CLAUDE.md", TEXT)
    world.write("AGENTS.md", TEXT)
    world.write(".cursorrules", "Be brief.\n")
    world.write(".claude/settings.json", {"claudeMdExcludes": ["**/.cursorrules"]})
    world.write(CONFIG, {"ruleSources": ["claude", "agents-md", "cursor"]})
    Session(world).start()

    rows = ranked(world)

    assert sum(row["spent"] for row in rows.values()) == len(TEXT)
    assert (rows[".cursorrules"]["fired"], rows[".cursorrules"]["bytes"]) == (0, 10)
