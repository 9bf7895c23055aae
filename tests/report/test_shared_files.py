"""The report's sums, where files are copies, cut by a host or left out."""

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


def test_what_the_host_cuts_and_kload_may_not_send_is_no_delivery(world):
    world.write("AGENTS.md", TEXT * 100)
    world.write(CONFIG, {"ruleSources": ["agents-md"]})
    start = {
        "session_id": "s",
        "cwd": str(world.project),
        "hook_event_name": "SessionStart",
        "source": "startup",
    }
    world.hook("codex", start)
    assert ranked(world)["AGENTS.md"]["fired"] == 1

    world.write(".codex/kload.json", {"exclude": ["AGENTS.md"]})
    world.hook("codex", start | {"session_id": "t"})
    assert "cuts it after line 2048" in world.json("why", "AGENTS.md")["verdict"]
    assert ranked(world)["AGENTS.md"]["fired"] == 1
