"""Memory on the wire: across a real compaction, and from one host to another."""

import pytest

from kload.hosts.launching import Call
from kload.verify.script import Compact, EndTurn, Shell, Write
from tests.vault.sample import STATE, STATE_FILE
from tests.wire.hosts import HOSTS

NOTE = "# Ferry refunds\n\nA sailing cancelled for fog is refunded automatically, within two days.\n"


@pytest.mark.parametrize("host", HOSTS)
def test_the_session_state_is_in_the_first_request_after_a_compaction(stage, host):
    s = stage(host, {STATE_FILE: STATE})
    s.install()
    first = s.run(EndTurn("Next I handle midnight sailings."))

    run = s.run(Shell("echo one"), Compact(), Shell("echo two"), resume=True)

    assert run.exit_code == 0, run.output
    assert "feed.py:88" not in first.last().text + run.turn(1).text
    # Grok passes on a hook's text only beside the result of a tool call.
    after = run.last() if host == "grok" else run.after_compaction()
    assert after.text.count(STATE.strip()) == 1
    assert "> Next I handle midnight sailings." in after.text
    assert run.last().text.count("feed.py:88") == 1


def test_the_session_state_is_in_the_first_request_after_a_clear(stage):
    s = stage("claude", {STATE_FILE: STATE})
    s.install()
    s.run(EndTurn("Next I handle midnight sailings."), prompt="Count the lifeboats.")

    s.run(prompt="/clear", resume=True)
    after = s.run(resume=True).first().text

    assert "lifeboats" not in after
    assert after.count(STATE.strip()) == 1 and "> Next I handle midnight sailings." in after


def test_a_note_written_under_one_host_is_associated_under_another(stage):
    writer = stage("opencode")
    assert writer.box.kload("vault", "init").exit_code == 0
    reader = stage("codex", box=writer.box)
    writer.install()
    reader.install()
    question = "Is a sailing refunded when it is cancelled for fog?"

    written = writer.run(Write(".knowledge/project-refunds.md", NOTE), prompt=question)
    run = reader.run(prompt=question)

    assert "project-refunds.md" not in written.first().text
    assert ".knowledge/project-refunds.md" in run.first().text
    assert "knowledge-fast-save" in written.first().text and "knowledge-fast-save" in run.first().text


def test_claude_calls_the_mcp_server_and_finds_the_skills_and_the_bridged_index(stage):
    s = stage("claude")
    assert s.box.kload("vault", "init").exit_code == 0
    s.install("--mcp")
    s.box.write({STATE_FILE: STATE})
    s.box.merge({".claude/settings.json": {"permissions": {"allow": ["mcp__kload"]}}})
    assert s.box.kload("trust").exit_code == 0

    run = s.run(
        Call("mcp__kload__write_note", {"path": "refunds.md", "content": NOTE}),
        Call("mcp__kload__search", {"query": "fog"}),
    )

    assert s.box.path(".knowledge/refunds.md").read_text() == NOTE
    assert ".knowledge/refunds.md: Ferry refunds" in run.last().text
    assert "knowledge-fast-save" in run.first().text
    assert "No releases on Fridays" in s.run().first().text
