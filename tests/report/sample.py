"""A project with a little of everything, and a history that the real hook writes."""

import json

from tests.claude_mock import Claude

PROSE = "Puffins nest beside the lighthouse"
MARKUP = "<img src=x onerror=alert(1)>"


def rule(trigger, repeats=1):
    return f"---\n{trigger}\n---\n" + f"{PROSE}.\n" * repeats


def write_project(world):
    for name, content in {
        ".claude/kload.json": {"inject": True},
        "CLAUDE.md": "x" * 399 + "\n",
        ".claude/knowledge/core.md": "---\nalways: true\n---\n" + "y" * 799 + "\n",
        ".claude/knowledge/<script>.md": rule("keywords: [harbour, '</script><!--']"),
        ".claude/knowledge/sql.md": rule("paths: ['db/**']", 30),
        ".claude/knowledge/it's idle.md": rule("paths: ['gone/**']", 90),
        ".claude/knowledge/style.md": "z" * 1999 + "\n",
        ".claude/agents/rev.md": "---\nname: rev\ndescription: d\n"
        "knowledge_files: [style.md, lost.md]\n---\n",
        ".claude/agents/odd.md": f"---\nname: '{MARKUP}'\ndescription: d\n---\n",
        ".claude/skills/ship/SKILL.md": "---\nname: ship\ndescription: d\nknowledge_files: [style.md]\n---\n",
        ".knowledge/notes/pelican.md": f"# Pelican queue lease\n\nRenew the pelican queue lease. {PROSE}.\n",
        ".knowledge/notes/walrus.md": f"# Walrus\n\n{PROSE}.\n",
        "db/1.sql": "",
        ".codex/config.toml": "",
    }.items():
        world.write(name, content)


def fire(world, session, event, host="claude", **fields):
    """One hook command; what it adds to the context."""
    transcript = world.base / f"{session}.jsonl"
    payload = {"session_id": session, "cwd": str(world.project), "transcript_path": str(transcript)}
    output = json.loads(world.hook(host, payload | {"hook_event_name": event} | fields) or "{}")
    return output.get("hookSpecificOutput", {}).get("additionalContext", "")


def write_history(world):
    """A Codex session; then one of Claude Code with a compaction, a subagent and one proven delivery."""
    fire(world, "older", "SessionStart", host="codex", source="startup")
    text = fire(world, "newer", "SessionStart", source="startup")
    attachment = {"type": "hook_additional_context", "content": [text]}
    world.write(
        world.base / "newer.jsonl", json.dumps({"type": "attachment", "attachment": attachment}) + "\n"
    )
    fire(world, "newer", "UserPromptSubmit", prompt="Zebra! In the harbour, renew the pelican queue lease")
    Claude(world, "newer").tool("Read", {"file_path": str(world.project / "db/1.sql")})
    fire(world, "newer", "SessionStart", source="compact")
    fire(world, "newer", "SubagentStart", agent_id="a1", agent_type="rev")
