"""The nouns of the pipeline. Plain slotted classes, because the hook cannot afford `dataclasses`."""

from __future__ import annotations

from kload.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection
    from typing import Any

    from kload.profile import Channel

# Event kinds
START = "start"
PROMPT = "prompt"
SPAWN = "spawn"
SKILL = "skill"
BEFORE_TOOL = "before tool"
AFTER_TOOL = "after tool"
BATCH_END = "batch end"
BEFORE_COMPACT = "before compaction"
STOP = "stop"
END = "end"

# Why a context starts
NEW = "new"
RESUMED = "resumed"
FORKED = "forked"
CLONED = "cloned"  # a subagent with all of its parent's history; of a FORKED one, only its transcript tells
CLEARED = "cleared"
COMPACTED = "compacted"
PRUNED = "pruned"  # the host has blanked or removed old messages, with no summary

# How a tool touches a path
READ = "read"
WRITE = "write"
SEARCH = "search"
NO_SEARCH = "no search"  # with SEARCH, the cause of a tool event on a host that can skip the one after a call

# Channel kinds
APPEND = "append"
REWRITE = "rewrite"
DENY = "deny"
STANDING = "standing"

# Sources, in the order in which they spend the budget
DECLARED = "declared"
RULES = "rules"
MAP = "map"
MEMORY = "memory"
SOURCES = (DECLARED, RULES, MAP, MEMORY)

# Statuses
OK = "ok"
SENT = "sent"
RECEIVED = "received"
CUT = "cut"
ALREADY = "already"
NATIVE = "native"
HELD = "held"
MISSING = "missing"
BROKEN_SYMLINK = "broken symlink"
EMPTY = "empty"
UNREADABLE = "unreadable"
REFUSED = "refused"
FAILURES = (CUT, HELD, MISSING, BROKEN_SYMLINK, EMPTY, UNREADABLE, REFUSED)

MAX_EVENT_CHARACTERS = 400_000  # of a longer prompt or result, only the two ends are looked at


class Problem(Record):
    """A fault in one of the user's files, which costs that file or key alone."""

    file: str
    line: int
    code: str
    message: str


class Touch:
    """An absolute path that a tool call reads, writes or searches.

    `tool` is the kind of tool: read, edit, create, patch, search, shell, cat (a shell call of just that), or
    mention for a file attached to a prompt. Hosts load their own rules for some kinds only.
    """

    __slots__ = ("path", "how", "tool")

    def __init__(self, path: str, how: str, tool: str) -> None:
        self.path = path
        self.how = how
        self.tool = tool


class Event:
    """A moment in a context, in no host's words."""

    __slots__ = ("kind", "cause", "name", "text", "touches", "cwd")

    def __init__(
        self,
        kind: str,
        *,
        cause: str = "",
        name: str = "",
        text: str = "",
        touches: tuple[Touch, ...] = (),
        cwd: str = "",
    ) -> None:
        self.kind = kind
        self.cause = cause  # START: NEW, RESUMED, ...; SKILL: PROMPT if typed; BEFORE_COMPACT: why
        self.name = name  # SPAWN: the agent; SKILL: the skill, or the absolute path of its SKILL.md
        if len(text) > MAX_EVENT_CHARACTERS:
            text = text[: MAX_EVENT_CHARACTERS // 2] + "\n" + text[-MAX_EVENT_CHARACTERS // 2 :]
        self.text = text  # PROMPT: the user's own words; SPAWN: the task; AFTER_TOOL: a search's output
        self.touches = touches
        self.cwd = cwd  # what relative paths in a search's output start from


class HookCall:
    """One decoded payload: what happened, in which context, and the channels that the reply may use.

    With a SPAWN event the firing speaks for the child to come: its channels reach the child.
    """

    __slots__ = (
        "events",
        "session",
        "agent_id",
        "agent",
        "cwd",
        "started_in",
        "channels",
        "later",
        "transcript",
        "family",
        "payload",
        "call",
        "issued",
        "intact",
    )

    def __init__(
        self,
        events: tuple[Event, ...],
        *,
        session: str,
        cwd: str,
        started_in: str = "",
        agent_id: str = "",
        agent: str = "",
        channels: tuple[Channel, ...] = (),
        later: Channel | None = None,
        transcript: str = "",
        family: str = "",
        payload: dict[str, Any] | None = None,
        call: object = None,
        issued: float = 0,
        intact: Collection[str] = (),
    ) -> None:
        self.events = events
        self.session = session
        self.agent_id = agent_id  # empty for the main thread
        self.agent = agent  # the agent that this context runs as, where the payload names it
        self.cwd = cwd  # where the agent works, which may follow its `cd`
        self.started_in = started_in  # the folder in which the host was started, where it says
        self.channels = channels  # at most one of each kind; with none, wants wait for a later event
        self.later = later  # comes before the next request, so a rewrite or denial is only its last resort
        self.transcript = transcript  # of this very context
        self.family = family or session  # what a spawn and its child's first firing have in common
        self.payload = payload or {}
        self.call = call  # a tool call's arguments, by which the retry of a write is known
        self.issued = issued  # when the model made that call, where the host says
        self.intact = intact  # hashes of the documents that the loss behind this start has left whole

    def event(self, kind: str) -> Event | None:
        return next((event for event in self.events if event.kind == kind), None)

    def channel(self, kind: str) -> Channel | None:
        return next((channel for channel in self.channels if channel.kind == kind), None)


class Want:
    """Something that a context should hold, and why.

    With `text` it is generated, and `name` is its key. With `path` it is that file. With neither, `name` is a
    value of `knowledge_files`, looked up each time that it is needed.
    """

    __slots__ = (
        "source",
        "name",
        "reason",
        "path",
        "text",
        "origin",
        "line",
        "by_project",
        "priority",
        "owner",
        "shape",
        "note",
        "native",
        "guards",
        "standing",
        "restore",
        "fleeting",
        "covers",
        "announce",
        "moment",
        "base",
        "cause",
    )

    def __init__(
        self,
        source: str,
        name: str,
        reason: str,
        path: str = "",
        text: str = "",
        origin: str = "",
        line: int = 0,
        by_project: bool = True,
        priority: tuple[int, ...] = (),
        owner: str = "",
        shape: tuple[str, ...] = (),
        note: str = "",
        native: bool = False,
        guards: bool = False,
        standing: bool = False,
        restore: bool = True,
        fleeting: bool = False,
        covers: tuple[str, ...] = (),
        announce: bool = False,
        moment: str = "",
        base: str = "",
        cause: tuple[str, ...] = (),
    ) -> None:
        self.source = source
        self.name = name
        self.reason = reason  # goes into the ledger, so it never quotes a prompt
        self.path = path
        self.text = text
        self.origin = origin  # the file and line that asked
        self.line = line
        self.by_project = by_project  # asked for by the project's files, not the user's own
        self.priority = tuple(priority)  # within its source; lower goes first
        self.owner = owner  # "agent NAME" or "skill NAME", for declared knowledge
        self.shape = tuple(shape)  # steps of `library.shaping` that turn the file into the text to send
        self.note = note  # one line for the model under the heading, such as where the rule applies
        self.native = native  # the host loads it by itself, so it counts as there and is never sent
        self.guards = guards  # due before the write that this event announces
        self.standing = standing  # the user asked for the system prompt
        self.restore = restore  # comes back after compaction
        self.fleeting = fleeting  # about this moment only: never deduplicated, restored or charged
        self.covers = tuple(covers)  # keys that join `Scene.has` once this is sent
        self.announce = announce  # the user is shown its arrival; failures and declared files always are
        self.moment = moment  # the kind of event that raised it; the pipeline fills it in
        self.base = base  # the root of the plugin or package that declares it
        self.cause = tuple(
            cause
        )  # for a rule: the kind of trigger, and the path, keyword or agent that fired

    @property
    def key(self) -> str:
        return f"{self.source}|{self.owner}|{self.base}|{self.path or self.name}"

    def fields(self) -> list[Any]:
        """The constructor's arguments, for storing."""
        return [getattr(self, name) for name in self.__slots__]


class Document:
    """What one read of a want gave: the text and its hash, or why there is none."""

    __slots__ = (
        "want",
        "status",
        "detail",
        "path",
        "real",
        "text",
        "sha256",
        "file_sha256",
        "size",
        "stamp",
        "shortened",
    )

    def __init__(self, want: Want, status: str, detail: str = "", path: str = "", real: str = "") -> None:
        self.want = want
        self.status = status
        self.detail = detail
        self.path = path
        self.real = real or path
        self.text = ""
        self.sha256 = ""
        self.file_sha256 = ""  # of the file's whole text, before any shaping
        self.size = 0  # of the text, in UTF-8 bytes
        self.stamp = ""  # of the file as it was read
        self.shortened = ""  # how the text differs from the file, such as "summary"

    @property
    def identity(self) -> str:
        """What makes two wants the same thing in a context."""
        return self.real or f"{self.want.source}:{self.want.name}"

    @property
    def lines(self) -> int:
        return self.text.count("\n") + (bool(self.text) and not self.text.endswith("\n"))


class Reply:
    """What one hook command has to say; the host's `encode` gives it the host's form."""

    __slots__ = ("append", "rewrite", "deny", "standing", "report", "loaded", "total")

    def __init__(self) -> None:
        self.append = ""
        self.rewrite = ""  # goes in front of the child's task, separator included
        self.deny = ""
        self.standing = ""  # all of the context's standing text, repeated in every reply
        self.report = ""  # for the user only
        self.loaded = 0  # of `total` declared files
        self.total = 0
