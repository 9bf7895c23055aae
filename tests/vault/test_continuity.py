import json
import sys

import pytest

from kload.vault import journal, session
from tests.vault.sample import STATE, STATE_FILE, TOKEN, chore, vault_at


def fire(world, event, session_id="s1", **fields):
    payload = {"hook_event_name": event, "session_id": session_id, "cwd": str(world.project)} | fields
    return json.loads(world.hook("claude", payload) or "{}").get("hookSpecificOutput", {})


def start(world, source, **fields):
    return fire(world, "SessionStart", source=source, **fields).get("additionalContext", "")


def edit(world, name, tool="Edit", **fields):
    arguments = {"file_path": str(world.project / name)}
    return fire(world, "PreToolUse", tool_name=tool, tool_input=arguments, **fields)


def transcript(world, *said):
    lines = [{"type": "user", "message": {"role": "user", "content": "Carry on."}}]
    lines += [
        {"type": "assistant", "message": {"content": [{"type": "text", "text": text}]}} for text in said
    ]
    return str(world.write("~/t.jsonl", "{torn\n" + "\n".join(map(json.dumps, lines))))


@pytest.mark.parametrize(
    ("source", "fields", "comes"),
    [
        ("compact", {}, True),
        ("clear", {}, True),
        ("startup", {}, False),
        ("resume", {}, False),
        ("compact", {"agent_id": "a1", "agent_type": "rev"}, False),
    ],
)
def test_the_session_state_comes_back_after_a_loss(world, source, fields, comes):
    world.write(STATE_FILE, STATE)

    assert (STATE.strip() in start(world, source, **fields)) == comes


def test_it_comes_as_it_is_now_and_not_for_each_edit(world):
    world.write(STATE_FILE, session.TEMPLATE)
    assert start(world, "compact") == ""
    world.write(STATE_FILE, STATE)
    assert "feed.py:88" in start(world, "compact", trigger="1")

    world.write(STATE_FILE, STATE.replace("feed.py:88", "feed.py:99"))

    assert "feed.py" not in str(fire(world, "UserPromptSubmit", prompt="ok"))
    again = start(world, "compact", trigger="2")
    assert again.count("feed.py:99") == 1 and "feed.py:88" not in again


def test_a_session_state_that_links_out_of_the_project_is_refused(world):
    (world.project / ".knowledge/meta").mkdir(parents=True)
    (world.project / STATE_FILE).symlink_to(world.write("~/diary.md", "DEAR DIARY\n"))

    told = start(world, "compact")

    assert "DEAR DIARY" not in told and "kload trust" in told
    world.kload("vault", "state", "lesson", "project", "x", code=1)


def test_a_session_state_over_the_file_limit_is_named_and_not_sent(world):
    world.write(".claude/kload.json", {"maxFileBytes": 100})
    world.write(STATE_FILE, STATE)

    told = start(world, "compact")

    assert "session-state.md" in told and "feed.py" not in told


def test_recovery_data_is_redacted_kept_outside_the_project_and_goes_to_its_own_session(world):
    world.write(STATE_FILE, STATE)
    path = transcript(world, "First.", "Second.", f"The key is {TOKEN}.", "Last. " + "x" * 900)

    assert chore(world, "PreCompact", trigger="auto", transcript_path=path) == ""

    told = start(world, "compact")
    assert "Second." in told and "<REDACTED:GITHUB_TOKEN>" in told and "Last." in told
    assert "Where work stood before a compaction, from .knowledge/meta/session-state.md" in told
    assert "Your last messages before a compaction" in told
    assert "Second." not in start(world, "clear", session_id="s3")
    assert "First." not in told and "x" * 501 not in told
    assert "Second." not in start(world, "compact", session_id="s2")
    assert not any(TOKEN.encode() in p.read_bytes() for p in world.state.rglob("*") if p.is_file())
    assert world.git("status", "--porcelain", "-uall") == f"?? {STATE_FILE}\n"
    assert "First." in world.kload("vault", "boot", "--full").stdout


def test_recovery_data_crosses_a_clear_but_not_an_exit(world):
    world.write(STATE_FILE, STATE)
    chore(world, "SessionEnd", reason="other", transcript_path=transcript(world, "Goodbye."))
    assert "Goodbye." not in start(world, "clear", session_id="s2")

    chore(world, "SessionEnd", reason="clear", transcript_path=transcript(world, "Next: midnight."))

    assert "Next: midnight." in start(world, "clear", session_id="s3")


def test_without_a_vault_nothing_is_saved(world):
    chore(world, "PreCompact", trigger="auto", transcript_path=transcript(world, "Private."))

    assert not list(world.state.rglob("recovery"))


def test_an_agent_about_to_change_a_note_is_told_of_its_entries_once(world):
    vault = vault_at(world.project)
    cited = journal.add(vault, "decision", "SUMMARY", "REASON")
    later = journal.add(vault, "correction", "SUMMARY", "REASON", refs=[cited.id])
    naming = journal.add(vault, "decision", "SUMMARY", "REASON", refs=["ops/named.md"])
    for name in (".knowledge/money.md", "elsewhere.md"):
        world.write(name, f"Round once [j:404, j:{cited.id}].\n")
    for name in ("ops/named.md", "plain.md"):
        world.write(f".knowledge/{name}", "No citation.\n")

    world.write(".claude/kload.json", {"guardWrites": True})
    read = edit(world, ".knowledge/money.md", tool="Read")
    assert f"show {cited.id} {later.id}`" in read["additionalContext"] and "permissionDecision" not in read
    assert edit(world, ".knowledge/money.md", tool="Read", tool_use_id="0") == {}
    world.write(".claude/kload.json", {})
    assert edit(world, ".knowledge/plain.md") == edit(world, "elsewhere.md") == {}
    told = edit(world, ".knowledge/money.md", tool_use_id="1")["additionalContext"]
    assert f"`kload journal show {cited.id} {later.id}`" in told
    assert "SUMMARY" not in told and "REASON" not in told
    assert edit(world, ".knowledge/money.md", tool_use_id="2") == {}

    world.write(".claude/kload.json", {"guardWrites": True})
    assert naming.id in edit(world, ".knowledge/ops/named.md")["permissionDecisionReason"]


def test_the_entries_of_a_note_in_a_linked_vault_are_found(world):
    (world.project / ".knowledge").symlink_to(world.write("notes/a.md", "# A\n").parent)
    entry = journal.add(vault_at(world.project), "decision", "Summary", "Reason", refs=[".knowledge/a.md"])

    assert entry.id in edit(world, ".knowledge/a.md")["additionalContext"]


def test_other_events_import_nothing_of_the_journal(world):
    world.write(".knowledge/a.md", "# A\n")
    write = {"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": {"file_path": "a.py"}}
    prompt = {"hook_event_name": "UserPromptSubmit", "prompt": "Hello"}
    for payload in (prompt, {"hook_event_name": "SessionStart"}, write):
        command = (sys.executable, "-X", "importtime", "-c", "from kload.hook import main; main()", "claude")
        imports = world.run(*command, stdin=json.dumps(payload | {"session_id": "s"})).stderr
        assert "kload.engine.sources" in imports
        assert "kload.vault.continuity" not in imports and "kload.vault.journal" not in imports
