"""Commands read no more of a long ledger than they need, and lose nothing by it without saying so."""

import json
import re
import shutil

import pytest
from click.testing import CliRunner

from benchmarks.ledger import write_days, write_project
from kload import model
from kload.cli import root as kload
from kload.engine import ledger, ledger_reading
from kload.explain import sessions
from kload.report import page, timelines
from kload.store import files, jsontext, project_path


@pytest.fixture
def root(world, monkeypatch):
    write_project(world)
    monkeypatch.setenv("KLOAD_HOME", str(world.state))
    monkeypatch.chdir(world.project)
    return str(world.project)


def add(root, day, session, name="", host="claude", agent_id="", event="after tool", **more):
    documents = [ledger.item(model.Document(model.Want("rules", name, ""), "sent"))] if name else []
    call = model.HookCall((), session=session, agent_id=agent_id, cwd=root)
    entry = ledger.entry(host, call, event, documents).replace(**more)
    files.append_line(project_path(root, "ledger", f"{day}.jsonl"), jsontext.dumps(entry.as_fields()))
    return entry.id


def logged(result):
    return [(c["session"], d["name"], d["status"]) for c in result["contexts"] for d in c["documents"]]


def test_only_the_records_that_are_shown_are_parsed(root, monkeypatch):
    written = write_days(root, days=10, contexts=40)
    parsed, parse = [], ledger_reading.parse
    monkeypatch.setattr(ledger_reading, "parse", lambda line: parsed.append(line) or parse(line))
    for arguments, expected in (([], written[-5:]), (["--session", written[0][:8]], written[:1])):
        parsed.clear()
        result = json.loads(CliRunner().invoke(kload, ["log", *arguments, "--json"]).stdout)
        assert list(dict.fromkeys(session for session, _, _ in logged(result))) == expected
        assert {status for _, _, status in logged(result)} == {"received"}
        assert {json.loads(line)["session"] for line in parsed} == set(expected)


def test_a_session_that_is_resumed_after_a_long_pause(root, world, monkeypatch):
    resumed = write_days(root, days=10, contexts=40)[-1]
    add(root, "2001-01-01", resumed, "never.md")
    first = (resumed, "never.md", "sent")
    done = world.kload("log", "--json")
    assert first in logged(json.loads(done.stdout)) and not done.stderr

    monkeypatch.setattr(sessions, "LOOK_BACK_BYTES", 300_000)
    done = CliRunner().invoke(kload, ["log", "--json"])
    assert first not in logged(json.loads(done.stdout))
    assert re.match(r"Read back to \d{4}-\d\d-\d\d\. .*--session", done.stderr, re.DOTALL)
    assert first in logged(
        json.loads(CliRunner().invoke(kload, ["log", "--json", "--session", resumed]).stdout)
    )
    assert "never.md was sent" in world.kload("why", "never").stdout


def test_a_late_receipt_counts_but_makes_no_session_recent(root, world):
    sent = add(root, "2001-01-01", "old", "a.md")
    for number in range(5):
        add(root, "2001-01-02", f"new{number}", "b.md")
    add(root, "2001-03-01", "old", event="receipt", of=sent, verdicts=[["received", ""]])
    assert [session for session, _, _ in logged(world.json("log"))] == [f"new{n}" for n in range(5)]
    assert logged(world.json("log", "--session", "ol")) == [("old", "a.md", "received")]


def test_a_subagent_with_a_session_of_its_own_is_found_on_any_day(root, world):
    world.write("~/grok/here/parent/subagents/child/meta.json", "{}")
    child = {
        "host": "grok",
        "agent_id": "child",
        "transcript": str(world.home / "grok/here/child/chat.jsonl"),
    }
    spawn = add(root, "2001-01-01", "parent", "a.md", "grok", "spawn-1")
    add(root, "2001-01-02", "child", event="adoption", of=spawn, **child)
    sent = add(root, "2001-01-03", "child", "never.md", **child)
    add(root, "2001-01-04", "parent", event="receipt", of=sent, verdicts=[["received", ""]], **child)
    ledger.note_call(root, "grok", "parent")
    both = [("a.md", "sent"), ("never.md", "received")]
    assert logged(world.json("log", "--session", "parent")) == [("parent", *each) for each in both]
    assert "never.md arrived" in world.kload("why", "never").stdout
    shutil.rmtree(world.home / "grok")
    assert logged(world.json("log")) == [("child", *each) for each in both]


def test_an_empty_file_or_a_folder_among_the_days_is_passed_over(root, world):
    add(root, "2001-01-01", "old", "a.md")
    world.write(project_path(root, "ledger", "2001-01-02.jsonl"), "")
    world.write(project_path(root, "ledger", "2001-01-03.jsonl", "stray"), "")
    assert logged(world.json("log", "--session", "old")) == [("old", "a.md", "sent")]


def test_the_report_counts_all_of_the_ledger_and_says_what_it_does_not_list(root, monkeypatch):
    written = write_days(root, days=5, contexts=40)

    def parts():
        html = page.render(root)
        figures = re.search(r'<div class="figures">.*?</div>', html, re.DOTALL)[0]
        return html, figures, re.search(r'"ranked":\[.*?\]', html)[0]

    whole, *totals = parts()
    monkeypatch.setattr(timelines, "MAX_TIMELINE_ROWS", 100)
    shortened, *same = parts()
    assert same == totals
    assert all(each in totals[0] for each in ("<b>200</b>", "in 50 sessions", "1,200 received"))
    assert "Only the latest" not in whole and written[0] in whole
    assert "Only the latest 20 of 200 contexts" in shortened
    assert [session for session in written if session in shortened] == written[-5:]
