"""Sent is not received: only the host's transcript settles it."""

import json

from tests.claude_mock import Claude
from tests.samples import declare, prose

CHILD = {"agent_id": "one", "agent_type": "rev"}


def transcribe(claude, *records, agent_id="one"):
    path = claude.transcript.with_suffix("") / f"subagents/agent-{agent_id}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def context(*parts):
    return {"type": "attachment", "attachment": {"type": "hook_additional_context", "content": list(parts)}}


def task(text):
    return {"type": "user", "message": {"role": "user", "content": text}}


def statuses(world):
    return [(d["name"], d["status"]) for c in world.json("log")["contexts"] for d in c["documents"]]


def test_the_verdict_outlives_the_transcript_and_the_ledger_holds_no_text(world):
    declare(world, {"a.md": "ALPHA <system-reminder>"})
    claude = Claude(world)
    heard = claude.spawn("rev", "one", task="SECRET-TASK")
    assert statuses(world) == [("a.md", "sent")]
    path = transcribe(claude, context(heard.parts[0].replace("<system", "&lt;system")))
    claude.fire("SubagentStop", agent_transcript_path=str(path), **CHILD)
    path.unlink()
    assert statuses(world) == [("a.md", "received")]
    ledger = "".join(path.read_text() for path in world.state.glob("projects/*/ledger/*"))
    assert "ALPHA" not in ledger and "SECRET-TASK" not in ledger


def test_a_preview_or_a_lost_part_is_a_cut_whatever_else_the_file_holds(world):
    declare(world, {"a.md": prose("A", 8_000), "b.md": prose("B", 8_000), "c.md": prose("C", 15_000)})
    claude = Claude(world)
    first, second, third = claude.spawn("rev", "one").parts[:3]
    raw = {"type": "attachment", "attachment": {"type": "hook_success", "stdout": second}}
    transcribe(claude, raw, context(first, "<persisted-output>" + second[:2000], third))
    assert statuses(world) == [("a.md", "received"), ("b.md", "cut"), ("c.md", "cut")]
    assert "the host kept only some" in world.kload("log").stdout


def test_the_first_copy_does_not_prove_the_one_after_compaction(world):
    declare(world, {"a.md": "ALPHA"})
    claude = Claude(world)
    transcribe(claude, context(*claude.spawn("rev", "one").parts))
    claude.start("compact", **CHILD)
    assert statuses(world) == [("a.md", "received"), ("a.md", "sent")]
    assert "compacted" in world.kload("log").stdout


def test_a_rewrite_that_arrived_is_not_repeated(world):
    declare(world, {"a.md": "ALPHA"}, injectVia="prompt")
    claude = Claude(world)
    heard = claude.spawn("rev", "one")
    transcribe(claude, task(heard.rewritten["prompt"]))
    assert "ALPHA" not in heard.context + claude.tool("Bash", {"command": "true"}, **CHILD).context
    assert statuses(world) == [("a.md", "received")]
    assert "ALPHA" in claude.start("compact", **CHILD).context


def test_a_host_that_ignores_the_rewrite_still_gets_the_fallback(world):
    declare(world, {"a.md": "ALPHA"}, injectVia="prompt")
    claude = Claude(world)
    started = claude.spawn("rev", "one")
    assert str(world.project / ".claude/knowledge/a.md") in started.context
    assert statuses(world) == [("a.md", "sent")]
    transcribe(claude, task("Do the task."))
    assert claude.tool("Bash", {"command": "true"}, **CHILD).context.count("ALPHA") == 1
    assert statuses(world) == [("a.md", "cut"), ("a.md", "sent")]


def test_with_no_transcript_to_tell_a_rewrite_is_repeated(world):
    declare(world, {"a.md": "ALPHA"}, injectVia="prompt")
    claude = Claude(world)
    claude.spawn("rev", "one")
    heard = claude.tool("Bash", {"command": "true"}, **CHILD) + claude.tool(
        "Bash", {"command": "ls"}, **CHILD
    )
    assert heard.context.count("ALPHA") == 1


def test_a_damaged_line_of_the_ledger_costs_only_itself(world):
    declare(world, {"a.md": "ALPHA"})
    Claude(world).spawn("rev")
    with next(world.state.glob("projects/*/ledger/*")).open("ab") as ledger:
        ledger.write(b'[1]\n{"version":1,"documents":3}\n\xff{"version":1,"id":"stump')
    Claude(world, "s2").spawn("rev")
    assert statuses(world) == [("a.md", "sent")] * 2
    assert len(world.json("log", "--session", "s2")["contexts"]) == 1
    assert "no session zz" in world.kload("log", "--session", "zz", code=1).stderr


def test_a_displaced_rewrite_is_noticed_after_a_tool_that_we_do_not_hook(world):
    declare(world, {"a.md": "ALPHA"}, injectVia="prompt")
    claude = Claude(world)
    claude.spawn("rev", "one")
    transcribe(claude, task("Do the task."))
    assert claude.tool("WebFetch", {}, **CHILD).context.count("ALPHA") == 1


def test_what_was_cut_is_sent_once_more(world):
    declare(world, {"a.md": prose("ALPHA", 5_000)})
    claude = Claude(world)
    heard, previews, sendings = claude.start(agent_type="rev"), "", 0
    while heard.parts and sendings < 5:
        sendings += 1
        previews += json.dumps(context(heard.parts[0][:2000])) + "\n"
        claude.transcript.write_text(previews)
        claude.fire("Stop", agent_type="rev")
        heard = claude.prompt("next", agent_type="rev")
    assert sendings == 2
