"""What delivery needs to know of a host, as plain data."""

from __future__ import annotations

import codecs

from kload.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    # Add text to the conversation; put it before a subagent's task; turn a call back with it; or keep it
    # in the system prompt.
    ChannelKind = Literal["append", "rewrite", "deny", "standing"]
    # "cloned" is a subagent with all of its parent's history; of a "forked" one, only its transcript tells.
    # "pruned" means that the host has blanked or removed old messages, with no summary.
    StartCause = Literal["new", "resumed", "forked", "cloned", "cleared", "compacted", "pruned"]
    # "cat" is a shell call of just that program, and "mention" a file attached to a prompt.
    Tool = Literal["read", "edit", "create", "patch", "search", "shell", "cat", "mention"]
    # "listed" is a rule that the configuration lists by name. Those after it are other tools' files.
    RuleKind = Literal[
        "knowledge",
        "listed",
        "claude-rules",
        "claude-md",
        "cursor-rules",
        "copilot-instructions",
        "copilot-md",
        "agents-md",
    ]
    Dialect = Literal["rooted", "floating", "ignore", "preload"]  # explained in `formats.globs`


class Channel(Record):
    """One way into a context, with its measured capacity."""

    name: str
    kind: ChannelKind
    capacity: int  # of one part, after escaping
    unit: Literal["utf16", "bytes", "chars"] = "utf16"
    parts: int = 1  # each is printed by a hook command of its own
    relayed: bool = False  # a text of several parts is printed when the batch of tool calls ends
    escapes: tuple[tuple[str, str], ...] = ()  # replacements that the host makes in our text
    lost_on: tuple[StartCause, ...] = ()  # starts, besides a compaction, that drop what came this way
    kept: bool = False  # what came this way outlives a compaction

    def escaped(self, text: str) -> str:
        for plain, replacement in self.escapes:
            text = text.replace(plain, replacement)
        return text

    def measure(self, text: str) -> int:
        text = self.escaped(text)
        if self.unit == "chars" or text.isascii():
            return len(text)
        if self.unit == "bytes":
            return len(text.encode("utf-8", "replace"))
        # `text.encode("utf-16-le")` would import the codec's module.
        return len(codecs.utf_16_le_encode(text, "replace")[0]) // 2


class NativeRule(Record):
    """A kind of rule file that a host loads by itself, and when."""

    files: RuleKind | None  # None where the host has an instruction file of its own: `own_file`
    scoped: bool  # this is about files with globs or in subfolders, rather than always-on ones
    own_file: str = ""  # it counts where it carries the text of a CLAUDE.md or AGENTS.md beside it
    tools: tuple[Tool, ...] = ()  # after which the host loads it; none for "when the context starts"
    user: bool = False  # the user's own files of this kind load too
    unless: tuple[str, ...] = ()  # files that stop it: beside the rule or, unless spelt ./NAME, at the root
    not_for: tuple[str, ...] = ()  # agents that go without; "*" for every subagent, "!NAME" to except one
    flat: bool = False  # not the files in subfolders of a rules folder
    skips: tuple[str, ...] = ()  # endings of paths that it does not load
    once: bool = False  # never again after a compaction
    dialect: Dialect | None = None  # where it reads globs otherwise than the files' own tool


class Profile(Record):
    """A host. Its paths are templates for `project.folders.expand`; a relative one is the project's."""

    name: str
    title: str
    channels: tuple[Channel, ...]
    configs: tuple[str, ...] = ()  # its own kload.json files
    skill_dirs: tuple[str, ...] = ()  # its own skill folders, searched last
    loads: tuple[NativeRule, ...] = ()
    context_bytes: int = 196_608  # the default of `maxContextBytes`
    needs_inject: bool = False  # declared files are only displayed until `inject` is on
    reads_mentions: bool = False  # prompts name agents and skills, so `trigger` and `announceOnPrompt` apply
    subagent_start: Channel | None = None  # set where a subagent's own start is preferred to a rewritten task
    framed: bool = False  # files go between KLOAD BEGIN and KLOAD END markers
    colour: bool = False  # it shows ANSI colour in a report
    forks_skills: bool = False  # it runs a `context: fork` skill in a subagent
    prefers_user_skills: bool = False  # the user's skill hides the project's of the same name
    finds_nested_skills: bool = False  # it also looks in the `.claude/skills` of subfolders
    ends_batches: bool = False  # it tells us when the tool calls of one reply are over
