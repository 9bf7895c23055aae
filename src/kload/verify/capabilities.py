"""The rows of the evidence table: key, title, and what a run must show."""

from typing import NamedTuple


class Capability(NamedTuple):
    title: str
    proof: str


CAPABILITIES = {
    "agent": Capability("Agent", "Three declared files, 100 KB in all, are in a subagent's first request."),
    "parallel": Capability(
        "Parallel subagents", "Each of two gets those files, and its own copy of a path rule."
    ),
    "skill": Capability("Skill", "50 KB follow the model's call of a skill."),
    "agent-compaction": Capability(
        "Agent after compaction", "The 100 KB return after the host has compacted the subagent."
    ),
    "skill-compaction": Capability(
        "Skill after compaction", "The 50 KB return after the host has compacted the main thread."
    ),
    "subfolder": Capability(
        "From a subfolder", "The project's agent and rules work in a session started in `src/`."
    ),
    "largest": Capability(
        "Largest whole delivery",
        "The largest of 100, 200, 500 and 1,000 KB that is in a subagent's first request, "
        "with `maxContextBytes` at its ceiling. What does not fit must be named.",
    ),
    "explicit-skill": Capability(
        "Explicit skill invocation", "50 KB arrive with a prompt that names the skill in the host's syntax."
    ),
    "implicit-skill": Capability(
        "Implicit skill selection", "A real model picks the skill by itself. No script can show that."
    ),
    "automatic-core": Capability("Automatic core loading", "An `always` rule is in the first request."),
    "directed-core": Capability(
        "Agent-directed core read",
        "The host loads the managed block, and a read of its locator returns the text. "
        "The read is scripted: a real model may not make it.",
    ),
    "path-rule": Capability(
        "Path rule",
        "A Cursor rule of 30,000 characters for `db/**/*.sql` follows a first act that creates `db/001.sql`.",
    ),
    "guarded-write": Capability(
        "Guarded write",
        "Under `guardWrites`, two writes in one reply are turned back with that rule; the retry succeeds.",
    ),
    "keyword-rule": Capability("Keyword rule", "It arrives with the prompt that holds its word."),
    "native-rule": Capability(
        "Native rule once",
        "A Claude rule, a Copilot rule and a nested `AGENTS.md` each appear once, whoever loads them.",
    ),
    "rule-compaction": Capability("Rules after compaction", "The `always`, keyword and path rules return."),
    "resume": Capability("Resume", "A resumed session holds no rule twice."),
    "map": Capability("Map", "The map of `knowledge.yaml` is in the first request."),
    "search": Capability("Annotated search", "A search result gains the intent of the file that it names."),
    "stable-prefix": Capability(
        "Stable system prompt", "It is byte-identical from request to request while rules arrive."
    ),
    "association": Capability("Association", "A prompt brings up the vault note that it is about."),
    "session-state": Capability(
        "Session state after compaction", "It is in the first request after the host's summary."
    ),
}
