"""The nouns that hosts, sources and the engine share. ARCHITECTURE.md shows how they fit together."""

from __future__ import annotations

import codecs

from kload.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Mapping
    from typing import Any, ClassVar, Literal, TypeVar

    EventKind = Literal[
        "start",
        "prompt",
        "spawn",
        "skill",
        "before tool",
        "after tool",
        "batch end",
        "before compaction",
        "stop",
        "end",
    ]
    Access = Literal["read", "write", "search"]
    Source = Literal["declared", "rules", "map", "memory"]
    DefinitionKind = Literal["agent", "skill"]
    # "once" is about one moment: it is never deduplicated, restored or charged to the budget.
    Lifetime = Literal["restored", "until compaction", "once"]
    Shaping = Literal["body", "mdc links", "summary", "standard", "aggressive"]
    # "ok" is read and not yet sent; "native" is left to the host; "held" found no room; "excluded" is
    # kept out by a setting of the user's for some host.
    Status = Literal[
        "ok",
        "sent",
        "received",
        "already",
        "native",
        "excluded",
        "cut",
        "held",
        "missing",
        "broken symlink",
        "empty",
        "unreadable",
        "refused",
    ]
    E = TypeVar("E", bound="Event")

    # Add text to the conversation; put it before a subagent's task; turn a call back with it; or keep it
    # in the system prompt.
    ChannelKind = Literal["append", "rewrite", "deny", "standing"]
    # "cloned" is a subagent with all of its parent's history; of a "forked" one, only its transcript tells.
    # "pruned" means that the host has blanked or removed old messages, with no summary.
    StartCause = Literal["new", "resumed", "forked", "cloned", "cleared", "compacted", "pruned"]
    # "cat" is a shell call of just that program, and "mention" a file attached to a prompt. "other" is a tool
    # that we do not know, such as an MCP server's.
    Tool = Literal["read", "edit", "create", "patch", "search", "shell", "cat", "mention", "other"]
    # "listed" is a rule that the configuration lists by name. Those after it are other tools' files.
    RuleKind = Literal[
        "knowledge",
        "listed",
        "claude-rules",
        "claude-md",
        "cursor-rules",
        "cursorrules",
        "copilot-instructions",
        "copilot-md",
        "agents-md",
        "gemini-md",
    ]
    ImportStyle = Literal["claude", "gemini", "copilot"]  # whose reading of `@PATH` a file follows
    Dialect = Literal["rooted", "floating", "ignore", "preload"]  # explained in `formats.globs`


SOURCES: tuple[Source, ...] = (
    "declared",
    "rules",
    "map",
    "memory",
)  # in the order that they spend the budget
FAILURES: tuple[Status, ...] = ("cut", "held", "missing", "broken symlink", "empty", "unreadable", "refused")
MAX_EVENT_CHARACTERS = 400_000


# A host, as plain data. `hosts.wiring` has what installing it takes.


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
    drops_appended: bool = False  # no rule fits in this denial or arrives beside it, so they wait for a call
    attaches_from: tuple[str, ...] = ()  # the host adds each file that an `@PATH` names from these folders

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


class UserFolder(Record):
    """A folder of the user's that the placeholder `{name}` stands for in a path."""

    name: str  # a host's folders have its name, or its name and a suffix, as in "opencode-data"
    default: str  # from the home folder
    variables: tuple[str, ...] = ()  # that move it, strongest first; "VARIABLE/name" is a folder below one


class Profile(Record):
    """A host. Its paths are templates for `project.folders.expand`; a relative one is the project's."""

    name: str
    title: str
    channels: tuple[Channel, ...]
    user_folders: tuple[UserFolder, ...] = ()
    project_folder: str = ""  # where a project keeps its files for this host
    instruction_names: tuple[str, ...] = ()  # the names of instruction files that began as this host's
    configs: tuple[str, ...] = ()  # its own kload.json files
    skill_dirs: tuple[str, ...] = ()  # its own skill folders, searched last
    overrides: Mapping[str, str] = {}  # by an instruction file's name, that of one which takes its place
    command_dirs: tuple[str, ...] = ()  # its own folders of command files
    own_skills: tuple[str, ...] = ()  # the skills and commands that are built into it, and have no file
    context_bytes: int = 196_608  # the default of `maxContextBytes`
    map_bytes: int = 65_536  # the most that `maxMapBytes` can give, as the map goes in one event
    needs_inject: bool = False  # declared files are only displayed until `inject` is on
    reads_mentions: bool = False  # prompts name agents and skills, so `trigger` and `announceOnPrompt` apply
    subagent_start: Channel | None = None  # set where a subagent's own start is preferred to a rewritten task
    framed: bool = False  # files go between KLOAD BEGIN and KLOAD END markers
    colour: bool = False  # it shows ANSI colour in a report
    has_quiet_line: bool = True  # it can show a report without calling it a warning
    forks_skills: bool = False  # it runs a `context: fork` skill in a subagent
    prefers_user_skills: bool = False  # the user's skill hides the project's of the same name
    finds_nested_skills: bool = False  # it also looks in the `.claude/skills` of subfolders
    ends_batches: bool = False  # it tells us when the tool calls of one reply are over
    holds_subagent_stops: bool = False  # a subagent's end can be turned back
    reaches_subagents: bool = True  # one of its channels does
    rule_copies: str = ""  # the project's folder for copies of path rules, where no tool call has a channel
    reloads_on_resume: bool = False  # a resume drops all the instruction files that it had loaded by itself


# What happens in a context, and what it is given


class Problem(Record):
    """A fault in one of the user's files, which costs that file or key alone."""

    file: str
    line: int
    code: str
    message: str


class Touch(Record):
    """An absolute path that a tool call reads, writes or searches."""

    path: str
    how: Access
    tool: Tool  # hosts load their own rules after some tools only
    text: str = ""  # that a write puts into it, as far as the call shows
    is_past: bool = False  # `text` stands for the whole file as it was, so today's is not read


class Step(Record):
    """One simple command of a shell script."""

    words: tuple[str, ...]  # as typed, with any variables and wrappers in front
    written: tuple[str, ...] = ()  # absolute paths
    in_background: bool = False  # so the script's exit status says nothing of it


class Mention(Record):
    """A name in a prompt that may be an agent's or a skill's."""

    name: str
    likely_kind: DefinitionKind


class Event(Record, nested={"touches": Touch}):
    """A moment in a context, in no host's words."""

    kind: ClassVar[EventKind]
    text: str = ""  # what it holds is said by each kind that has one
    touches: tuple[Touch, ...] = ()

    def __init__(self, *, text: str = "", **fields: Any) -> None:
        if len(text) > MAX_EVENT_CHARACTERS:
            half = MAX_EVENT_CHARACTERS // 2
            text = f"{text[:half]}\n{text[-half:]}"
        super().__init__(text=text, **fields)


class Start(Event):
    """A context begins, or goes on after the host has dropped some of it."""

    kind = "start"
    cause: StartCause = "new"


class Prompt(Event, nested={"mentions": Mention}):
    """`text` is the user's own words, and `touches` are the files attached to them."""

    kind = "prompt"
    mentions: tuple[Mention, ...] = ()


class Spawn(Event):
    """A subagent is about to be launched. `text` is its task."""

    kind = "spawn"
    agent: str = ""  # empty where the call launches agents that it does not name
    may_clone: bool = False  # it may start with all of its parent's history


class SkillLoad(Event):
    kind = "skill"
    name: str = ""  # or the absolute path of its SKILL.md
    typed: bool = False  # by the user, rather than chosen by the model
    guessed: bool = False  # from a word of the prompt, so it may be no skill at all


class BeforeTool(Event, nested={"steps": Step}):
    kind = "before tool"
    steps: tuple[Step, ...] = ()  # of a shell script
    searches: bool | None = None  # set where the host can skip our hook after a call that is no search


class AfterTool(Event, nested={"steps": Step}):
    """`text` is the output of a search, and `cwd` is what its relative paths start from."""

    kind = "after tool"
    cwd: str = ""
    steps: tuple[Step, ...] = ()  # of a shell script
    failed: bool = False  # by its exit status
    awaited: bool = False  # its `BeforeTool` may have set `searches`


class BatchEnd(Event):
    """The tool calls of one reply are over, and the next request is about to go."""

    kind = "batch end"


class BeforeCompaction(Event):
    kind = "before compaction"
    trigger: str = ""  # in the host's words, such as "auto"


class Stop(Event):
    """A turn ends. A denial gives the model one more step."""

    kind = "stop"
    continued: bool = False  # a hook has turned this stop back already


class End(Event):
    """The session ends."""

    kind = "end"
    cleared: bool = False  # another takes its place, with no history


class HostsCopy(Record):
    """What a host launches agents and skills from, where that is not the file as it stands."""

    agent: str = ""  # this agent's text
    agent_read_at: float = 0  # or else when the host read it
    skills_read_at: float = 0


class HookCall(Record):
    """One decoded payload: what happened, in which context, and the channels that the reply may use.

    With a `Spawn`, the channels reach the subagent to come.
    """

    events: tuple[Event, ...]
    session: str
    cwd: str  # where the agent works, which may follow its `cd`
    started_in: str = ""  # the folder in which the host was started, where it says
    agent_id: str = ""  # empty for the main thread
    agent: str = ""  # the agent that this context runs as, where the payload names it
    channels: tuple[Channel, ...] = ()  # at most one of each kind; with none, wants wait for a later event
    later: Channel | None = None  # on offer before the next request, so a rewrite or denial can often wait
    transcript: str = ""  # of this very context
    group: str = ""  # where a subagent has a session of its own: what it has in common with its parent
    main_session: str = ""  # and the session of the main thread that it descends from, where that is known
    payload: Mapping[str, Any] = {}  # for the host's own `encode`
    arguments: object = None  # of a tool call, by which its retry is known
    issued: float = 0  # when the model made that call, where the host says
    carrier: str = ""  # the id of that call, where the reply is dropped should the call fail
    intact: Collection[str] = ()  # hashes of the documents that the loss behind this start has left whole
    hosts_copy: HostsCopy | None = None

    @property
    def family(self) -> str:
        """What a launch and its subagent's first call have in common."""
        return self.group or self.session

    def event(self, kind: type[E]) -> E | None:
        for event in self.events:
            if isinstance(event, kind):
                return event
        return None

    def channel(self, kind: ChannelKind) -> Channel | None:
        for channel in self.channels:
            if channel.kind == kind:
                return channel
        return None

    @property
    def written(self) -> list[str]:
        """The paths that the call writes."""
        paths = []
        for event in self.events:
            paths += [touch.path for touch in event.touches if touch.how == "write"]
        return paths


class Utterance(Record):
    """One message of a conversation, as a host's transcript has it."""

    role: str  # "user" or "assistant"
    text: str


class Situation(Record):
    """What a source may know of the context that an event is about."""

    agent: str = ""
    is_subagent: bool = False
    has: Collection[str] = ()  # the `Document.identity` of all that it holds, and what those wants cover
    session: str = ""
    unread: Collection[str] = ()  # identities of the guarding rules that were sent since the last reply
    epoch: int = 0  # compactions so far
    call: HookCall | None = None  # of a running session; None in a forecast
    is_trusted: bool = False  # take it that the host trusts the project, as a team's would and CI's does not
    unconfirmed: tuple[str, ...] = ()  # touched paths for which no record shows yet what the host loaded

    def __hash__(self) -> int:
        return hash((self.agent, self.is_subagent, self.session))


class Owner(Record):
    """The agent or skill that declares a file."""

    kind: DefinitionKind
    name: str
    stale: tuple[str, ...] = ()  # signs that its text still tells the model to fetch the files itself

    @property
    def label(self) -> str:
        return f"{self.kind} {self.name}"


class Cause(Record):
    """What fired a rule, kept so that the rule can be tried against it again. It never holds a prompt."""

    trigger: str  # a `Trigger.kind`
    text: str = ""  # the trigger's `sample`
    path: str = ""  # that was touched; from the project's root, if it lies inside
    how: Access | None = None
    is_conditional: bool = False  # the rule has conditions besides its trigger
    is_incidental: bool = False  # a read, a search or pasted text


class Check(Record):
    """One requirement of a rule that came due, in the rule's own words."""

    rule: str
    path: str
    at: str  # such as "command git commit", or "finish"
    requirement: str
    outcome: Literal["followed", "skipped"]
    reminded: bool  # a call or stop was turned back for it first


class Want(Record, nested={"owner": Owner, "causes": Cause}):
    """Something that a context should hold, and why.

    With `text` it is generated, and `name` is its key. With `path` it is that file. With neither, `name` is a
    value of `knowledge_files`, looked up each time that it is needed.
    """

    source: Source
    name: str
    reason: str  # for people; it goes into the ledger, so it never quotes a prompt
    path: str = ""
    text: str = ""
    origin: str = ""  # the file and line that asked
    line: int = 0
    by_project: bool = True  # asked for by the project's files, not the user's own
    base: str = ""  # the root of the plugin or package that declares it
    owner: Owner | None = None
    causes: tuple[Cause, ...] = ()  # for a rule: one for each of its triggers that has fired
    moment: EventKind | None = None  # the event that raised it; the engine fills it in
    priority: tuple[int, ...] = ()  # within its source; lower goes first
    lifetime: Lifetime = "restored"
    shape: tuple[Shaping, ...] = ()  # the steps that turn the file into the text to send
    note: str = ""  # one line for the model under the heading, such as where the rule applies
    covers: tuple[str, ...] = ()  # keys that join `Situation.has` once this is sent
    native: bool = False  # the host loads it by itself, so it counts as there and is never sent
    is_assumed: bool = False  # no record of the host's has confirmed that yet
    assumed_for: str = ""  # the path for whose touch the host should load it; none for "at the start"
    hosts_lines: tuple[int, ...] = ()  # if the host loads only some: the first, and the one after the last
    withheld: Literal["excluded", "cut"] | None = None  # it is only recorded, with this status
    detail: str = ""  # for people: what the host does with it, or why it is withheld
    guards: bool = False  # due before the call that this event announces
    may_guard: bool = False  # it would be, were the call a write
    standing: bool = False  # the user asked for the system prompt
    announce: bool = False  # the user has asked for toasts, which a listed rule gets only then
    is_listed: bool = False  # a rule that the configuration lists by name

    @property
    def key(self) -> str:
        owner = self.owner.label if self.owner else ""
        return f"{self.source}|{owner}|{self.base}|{self.path or self.name}"

    @property
    def group(self) -> str:
        """The heading under which it is sent and reported."""
        return self.owner.label if self.owner else self.source

    @property
    def is_incidental(self) -> bool:
        return bool(self.causes) and all(cause.is_incidental for cause in self.causes)

    @property
    def is_for_write(self) -> bool:
        return any(cause.how == "write" for cause in self.causes)


class Document(Record):
    """What one read of a want gave: the text and its hash, or why there is none."""

    want: Want
    status: Status
    detail: str = ""
    path: str = ""
    real: str = ""  # `path` with its links resolved
    text: str = ""
    sha256: str = ""
    file_sha256: str = ""  # of the file's whole text, before any shaping
    essence: str = ""  # equal for copies: see `formats.essence`
    is_copy: bool = False  # another document has its text, so at most a line that says so is sent
    original: str = ""  # the name of that one, where nothing at all is sent
    size: int = 0  # of the text, in UTF-8 bytes
    stamp: str = ""  # of the file as it was read
    shortened: str = ""  # how the text differs from the file, such as "summary"
    is_also_rule: bool = False  # it is declared, and its frontmatter has `keywords`
    is_skipped: bool = False  # "held" as the user wished, so nobody is warned
    wrapping: int = 0  # once it is sent: the bytes of our own headings and marks that went with it

    @property
    def identity(self) -> str:
        """What makes two wants the same thing in a context."""
        return self.real or f"{self.want.source}:{self.want.name}"

    @property
    def failed(self) -> bool:
        return self.status in FAILURES

    @property
    def lines(self) -> int:
        unended = bool(self.text) and not self.text.endswith("\n")
        return self.text.count("\n") + unended


class Reply(Record):
    """What one hook command has to say; the host's `encode` gives it the host's form."""

    append: str = ""
    rewrite: str = ""  # goes in front of the subagent's task, separator included
    deny: str = ""
    standing: str = ""  # all of the context's standing text, repeated in every reply
    report: str = ""  # for the user only
    loaded: int = 0  # of `total` declared files
    total: int = 0

    def with_report(self, *reports: str) -> Reply:
        """With these after its own, as paragraphs."""
        return self.replace(report="\n\n".join(filter(None, (self.report, *reports))))
