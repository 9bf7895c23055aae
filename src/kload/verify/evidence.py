"""The evidence table: its rows, what runs have shown of each host, and the file that holds that."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from importlib.resources import files
from typing import Literal

from kload import registry

FORMAT = 1

Label = Literal[
    "VERIFIED", "FAILED", "UNSUPPORTED", "NOT_TESTED", "UNKNOWN", "NOT_REVALIDATED", "DOCUMENTED_ONLY"
]

MEANINGS: dict[Label, str] = {
    "VERIFIED": "A recorded run of this version of the host showed it in the requests.",
    "FAILED": "A run did not show it, and no known limit of the host explains that.",
    "UNSUPPORTED": "A run fell short, by a known limit of the host. The note says what happens instead.",
    "NOT_TESTED": "No run has tried it.",
    "UNKNOWN": "A run gave no answer: the host hung or would not start.",
    "NOT_REVALIDATED": "It was recorded for another version than the one that is installed.",
    "DOCUMENTED_ONLY": "The host's documentation or its users say so, and no run of ours has tried it.",
}


@dataclass(frozen=True)
class Capability:
    title: str
    proof: str
    """What a run must show."""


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
    "content-rule": Capability(
        "Rule by content",
        "`contains` fires for a file that is read or written with its text, and not for its neighbour.",
    ),
    "command-rule": Capability(
        "Command held for its rule", "A command is turned back with its rule, and the retry runs."
    ),
    "required-command": Capability(
        "Required command",
        "A commit without its lint is turned back once, passes in silence after the lint, "
        "and is turned back after a lint that failed.",
    ),
    "finish-rule": Capability(
        "Finish rule",
        "A turn that wrote files gets the rule and one more step, once. A turn that only read gets nothing.",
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


@dataclass(frozen=True)
class Cell:
    label: Label
    note: str = ""


@dataclass(frozen=True)
class Evidence:
    host: str
    version: str | None
    date: str
    platform: str
    capabilities: Mapping[str, Cell] = field(default_factory=dict)
    problem: str | None = None
    """Why the host could not be run to the end."""

    @property
    def failed(self) -> bool:
        return any(cell.label in ("FAILED", "UNKNOWN") for cell in self.capabilities.values())

    def for_version(self, installed: str | None) -> "Evidence":
        """What this record says of the version that is installed now."""
        if installed in (None, self.version):
            return self
        cells = {}
        for key, cell in self.capabilities.items():
            if cell.label == "NOT_TESTED":
                cells[key] = cell
            else:
                cells[key] = Cell("NOT_REVALIDATED", f"{cell.label} on {self.version}")
        return replace(self, version=installed, capabilities=cells)


def dumps(records: Iterable[Evidence]) -> str:
    return json.dumps({"version": FORMAT, "hosts": [asdict(record) for record in records]}, indent=2) + "\n"


def loads(text: str) -> list[Evidence]:
    data = json.loads(text)
    if data["version"] != FORMAT:
        raise ValueError(f"evidence format {data['version']} is not known")
    records = []
    for item in data["hosts"]:
        cells = {}
        for key, cell in item["capabilities"].items():
            if cell["label"] not in MEANINGS:
                raise ValueError(f"the label {cell['label']!r} is not known")
            cells[key] = Cell(cell["label"], cell["note"])
        records.append(Evidence(**{**item, "capabilities": cells}))
    return records


def shipped() -> list[Evidence]:
    """The run that was recorded for this release, on the pinned hosts."""
    return loads(files("kload").joinpath("assets/evidence.json").read_text(encoding="utf-8"))


def documented(host: str) -> Evidence | None:
    """For a host that cannot be run, what its `documented.py` says. Its `version` is None."""
    facts = registry.optional_module(f"{host}.documented")
    if facts is None:
        return None
    cells = dict.fromkeys(CAPABILITIES, Cell("NOT_TESTED"))
    for key, note in facts.EXPECTED.items():
        cells[key] = Cell("DOCUMENTED_ONLY", note)
    for key, note in facts.NOT_EXPECTED.items():
        cells[key] = Cell("NOT_TESTED", note)
    return Evidence(host, None, facts.DATE, "any system", cells)
