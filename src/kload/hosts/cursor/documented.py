"""Cursor's column of the evidence table, by row. No run of ours stands behind any of it."""

DATE = "2026-12-29"  # when its SDK, 1.5.3, and its users' reports were read

_AT_START = "a chat's start takes 10,000 characters; seen by users of the editor 3.20.17 and of the CLI"
_WITH_PROMPT = "a prompt takes 10,000 characters; seen by users of the editor 3.20.17"
_NO_SUBAGENT = "no channel is known to reach a subagent, so kload sends nothing"
_NO_DENIAL = "kload turns no call or stop back"
_SKILL = "only 10,000 characters go with a prompt; the other files are named"

EXPECTED = {
    "automatic-core": _AT_START,
    "map": _AT_START,
    "keyword-rule": _WITH_PROMPT,
    "association": _WITH_PROMPT,
    "directed-core": "Cursor loads AGENTS.md",
    "path-rule": "Cursor attaches its own rules, and the copies that `kload sync` makes of the others",
    "rule-compaction": "what came at the start stays; the rest returns with the next prompt",
    "session-state": "it comes with the next prompt, not the next request",
}
NOT_EXPECTED = {
    "agent": _NO_SUBAGENT,
    "parallel": _NO_SUBAGENT,
    "agent-compaction": _NO_SUBAGENT,
    "skill": _SKILL,
    "explicit-skill": _SKILL,
    "skill-compaction": _SKILL,
    "content-rule": "it comes with the next prompt",
    "guarded-write": _NO_DENIAL,
    "command-rule": _NO_DENIAL,
    "required-command": _NO_DENIAL,
    "finish-rule": _NO_DENIAL,
    "search": "Cursor tells hooks nothing of a search's matches",
}
