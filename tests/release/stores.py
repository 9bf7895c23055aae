"""What the release is made to store, and the user's own files that each snapshot goes on top of."""

import json

from tests.release import projects, recorded, snapshots
from tests.release.hosts import GROK_CHILD_HISTORY, HOSTS
from tests.release.player import Player, leaves
from tests.release.snapshots import STATE

_OWN_HOOK = {"hooks": [{"type": "command", "command": "true"}]}
_OWN_SETTINGS = json.dumps({"model": "mine", "hooks": {"Stop": [_OWN_HOOK]}}, indent=1)

BEFORE_INSTALL = projects.RULES | {
    ".claude/kload.json": '{"guardWrites": false}\n',
    "~/.claude/kload.json": '{\n  // mine\n  "inject": false\n}\n',
    "~/.claude/agents/helper.md": projects.agent("helper", ""),
    ".claude/skills/deploy/SKILL.md": projects.agent("deploy", "money.md"),
    "~/.claude/settings.json": _OWN_SETTINGS,
    ".claude/settings.json": _OWN_SETTINGS,
    "~/.codex/config.toml": '# mine\nmodel = "mine"\n',
    "~/.gemini/settings.json": '{ "hooks": {} }\n',
    ".gemini/settings.json": '{ "hooks": {} }\n',
    "~/.claude.json": "",
}

BEFORE_BLOCK = projects.RULES | {"AGENTS.md": "# Mine\n\nMy own words.\n", "~/.codex/config.toml": ""}

BEFORE_TRUST = projects.RULES | {
    ".claude/kload.json": {"inject": True, "skills": ["../home/outside/shared.md"]},
    "~/outside/shared.md": projects.markdown("shared"),
}

BEFORE_LEDGER = projects.RULES | {
    ".claude/agents/reviewer.md": projects.agent("reviewer", f"money.md, {projects.MISSING}")
}


def install(build):
    build.kload("install", *HOSTS, "--mcp", "--inject")
    build.kload("install", *HOSTS, "--project", "--mcp")


def write_block(build):
    build.kload("init", "--yes", "--block")


def trust_and_mute(build):
    build.kload("trust")
    build.kload("off", "core.md")
    build.kload("off", "declared")


def fill_ledger(build):
    """Deliveries, a compaction, a subagent's adoption of its task, and receipts from a transcript."""
    grok = Player(build, "grok")
    grok.host.session = "g1"
    grok.play(["start", "spawn reviewer Review."])
    build.path(GROK_CHILD_HISTORY).unlink()
    transcript = build.write("~/transcript.jsonl", "")
    claude = Player(build, "claude", chores=True)
    claude.play(["start", "prompt Add the invoice table.", "read db/001.sql"])
    with transcript.open("a") as lines:
        for _, reply in claude.replies:
            text = dict(leaves(json.loads(reply))).get("hookSpecificOutput.additionalContext", "")
            attachment = {"type": "hook_additional_context", "content": [text]}
            print(json.dumps({"type": "attachment", "attachment": attachment}), file=lines)
    claude.play(["stop"])
    transcript.unlink()
    claude.play(["spawn reviewer Review.", "compact"])


def fill_vault(build):
    build.kload("vault", "init")
    build.write_all(projects.NOTES)
    first = build.json("journal", "add", "decision", "Round once", "Per leg overcharged.", "--tags", "money")
    references = f"{first['id']},refunds.md"
    build.kload("journal", "add", "correction", "Round up", "By law.", "--refs", references, "--source", "me")
    entry = ("--summary", "When tickets are refunded", "--keywords", "storm", "--related", "berths.md")
    build.kload("vault", "index", "set", "refunds.md", *entry)
    build.kload("vault", "miss", "reimbursement", "refunds.md", "--reason", "the note says refund")
    build.kload("vault", "state", "lesson", "project", "Ask the harbour first.")
    build.kload("trust")


# By recording: the user's files, what the release does, and the beginnings of the names that are kept.
STORES = {
    "installed": (BEFORE_INSTALL, install, ("",)),
    "block": (BEFORE_BLOCK, write_block, ("AGENTS.md",)),
    "trust-and-mutes": (BEFORE_TRUST, trust_and_mute, (f"{STATE}projects/",)),
    "ledger": (BEFORE_LEDGER, fill_ledger, (f"{STATE}projects/",)),
    "vault": ({}, fill_vault, (".knowledge/", ".claude/skills/knowledge-scan/", f"{STATE}projects/")),
}


def restore(build, name):
    build.write_all(STORES[name][0])
    snapshots.restore(build, recorded.load(name))


def history(build):
    """What `log` and `why NAME` make of the ledger."""

    def listed(documents):
        return [
            f"{each['event']}: {each['name']} {each['status']}, {each['bytes']} bytes" for each in documents
        ]

    told = {}
    for context in build.json("log")["contexts"]:
        title = f"log of {context['host']} {context['session']} {context['agent'] or 'main'}"
        told[title] = {"documents": listed(context["documents"]), "compactions": len(context["compactions"])}
    told["why sql.md"] = listed(build.json("why", "sql.md")["documents"])
    return told
