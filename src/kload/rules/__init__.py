"""Rules: files that say, or of which a configuration says, when they apply."""

from __future__ import annotations

from kload.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Mapping, Sized
    from typing import ClassVar, Literal

    from kload.model import Access, Dialect, Event, ImportStyle, RuleKind, Situation, Touch
    from kload.project import Project

REMINDER_OF = "reminder of "  # begins the name of a text that repeats a rule, or says what it still requires


class RuleFormat(Record):
    """What a kind of rule has in common."""

    dialect: Dialect  # of its globs
    source: str = ""  # the value of `ruleSources` that bridges it, for another tool's files
    folder: str = ""  # where a project keeps them, if in a folder
    suffixes: tuple[str, ...] = ()  # of the files in that folder
    files: tuple[str, ...] = ()  # each holds for the whole folder that this path starts from
    imports: ImportStyle | None = None


FORMATS: dict[RuleKind, RuleFormat] = {
    "knowledge": RuleFormat("floating", folder=".claude/knowledge", suffixes=(".md", ".mdc")),
    "listed": RuleFormat("preload"),
    "claude-rules": RuleFormat("ignore", "claude", ".claude/rules", (".md",), imports="claude"),
    "claude-md": RuleFormat(
        "rooted", "claude", files=("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"), imports="claude"
    ),
    "cursor-rules": RuleFormat("floating", "cursor", ".cursor/rules", (".mdc",)),
    "cursorrules": RuleFormat("rooted", "cursor", files=(".cursorrules",)),
    "copilot-instructions": RuleFormat("floating", "copilot", ".github/instructions", (".instructions.md",)),
    "copilot-md": RuleFormat(
        "rooted", "copilot", files=(".github/copilot-instructions.md",), imports="copilot"
    ),
    # The format has no imports of its own, and those that teams write into it are meant for Claude Code.
    "agents-md": RuleFormat("rooted", "agents-md", files=("AGENTS.md",), imports="claude"),
    "gemini-md": RuleFormat("rooted", "gemini", files=("GEMINI.md",), imports="gemini"),
}


def bridged_kinds(sources: Collection[str]) -> tuple[RuleKind, ...]:
    """Those that these values of `ruleSources` switch on."""
    return tuple(kind for kind, each in FORMATS.items() if each.source and each.source in sources)


class Condition(Record):
    test: Literal["packageHasDependency", "fileExists", "envVar"]
    subject: str

    def __str__(self) -> str:
        return f"{self.test} {self.subject}"


class Subject(Record):
    """One thing in an event that a trigger can be tried against: text, a touched path, or a command."""

    text: str = ""
    touch: Touch | None = None
    words: tuple[str, ...] = ()  # of a shell command
    is_pasted: bool = False  # text that the user did not type


class RuleOptions(Record):
    """The frontmatter keys that narrow a trigger, or add to it."""

    changed: tuple[str, ...] = ()  # globs
    requires: tuple[tuple[str, ...], ...] = ()  # commands; each requirement has its alternatives
    touches: tuple[Access, ...] = ()
    contains: tuple[str, ...] = ()
    guard: bool = False
    is_for_no_agent: bool = False  # by Copilot's `excludeAgent`


OPTION_KEYS = ("changed", "requires", "touches", "contains", "guard")


class Trigger(Record):
    """One value under one of a rule's keys. Each kind is a subclass in `rules.triggers`.

    The defaults here compare the value with the subject's text, in any letter case. So a simple kind needs
    only its class variables and `subjects`.
    """

    value: str
    line: int

    kind: ClassVar[str]  # its name in reasons and in the ledger
    key: ClassVar[str] = ""  # in a knowledge file's frontmatter
    written_as: ClassVar[Literal["strings", "globs", "switch"]] = "strings"
    rank: ClassVar[int]  # when the budget is short, rules with a lower one go first
    awaits: ClassVar[str] = ""  # completes "it waits for", with {} for the values
    instruction: ClassVar[str] = ""  # completes "read it", for the managed block
    turns_back: ClassVar[bool] = False  # it holds up a call or a stop, as `rules.requirements` decides

    @classmethod
    def subjects(cls, event: Event, situation: Situation, project: Project) -> list[Subject]:
        """What there is in this event that could fire a trigger of this kind."""
        raise NotImplementedError

    def index_keys(self, rule: Rule, filed: Mapping[str, Sized]) -> list[str]:
        """Where to file the rule. Raises ValueError for a value that is past a limit."""
        return [self.value.lower()]

    @classmethod
    def lookup_keys(cls, subject: Subject, filed: Collection[str], project: Project) -> Iterable[str]:
        """Every key under which a rule that this subject fires could be filed."""
        return [subject.text.lower()]

    def matches(self, rule: Rule, subject: Subject) -> bool:
        return self.value.lower() == subject.text.lower()

    @classmethod
    def fired(cls, rule: Rule, subject: Subject) -> Trigger | None:
        """The rule's trigger of this kind that the subject fires."""
        for trigger in rule.triggers:
            if isinstance(trigger, cls) and trigger.matches(rule, subject):
                return trigger
        return None

    @property
    def sample(self) -> str:
        """A subject's text that fires it. A session keeps this, and never the prompt that really did."""
        return self.value

    def shown(self, rule: Rule, project: Project) -> str:
        """The value as reasons and reports give it."""
        return self.value

    def priority(self, rule: Rule, project: Project) -> tuple[int, int]:
        return self.rank, 0

    def scope_note(self, rule: Rule, project: Project) -> str:
        """For the model, under the rule's heading."""
        return ""

    def near_miss(self, rule: Rule, event: Event, situation: Situation, project: Project) -> str:
        """For `kload why`: the slip by which this event just fails to fire it, or nothing."""
        return ""


class Rule(Record, nested={"conditions": Condition, "options": RuleOptions}):
    """Any one of its triggers makes it due. A listed rule has no `path` until its name is looked up."""

    kind: RuleKind
    name: str
    path: str
    origin: str  # the file that holds its triggers
    triggers: tuple[Trigger, ...]
    base: str  # the folder that its globs and conditions start from
    by_project: bool = True
    order: int = 0  # among the listed rules
    conditions: tuple[Condition, ...] = ()
    options: RuleOptions = RuleOptions()
    is_import: bool = False  # of `origin`, and due whenever that is

    @property
    def format(self) -> RuleFormat:
        return FORMATS[self.kind]

    @property
    def asker(self) -> str:
        """As `project.guarded` takes it."""
        return (self.origin or self.path) if self.by_project else ""

    @property
    def identity(self) -> str:
        """A file that is listed twice makes two rules."""
        return f"{self.origin}|{self.name}|{self.order}"

    @property
    def line(self) -> int:
        return self.triggers[0].line if self.triggers else 1

    def values(self, kind: type[Trigger]) -> list[str]:
        return [trigger.value for trigger in self.triggers if isinstance(trigger, kind)]


class Hit(Record):
    """A rule that fired."""

    rule: Rule
    trigger: Trigger
    touch: Touch | None = None
    is_pasted: bool = False

    @property
    def is_incidental(self) -> bool:
        """Such a hit may spend only part of the budget. Listed rules keep to their own tool's manual."""
        is_passing_by = self.is_pasted or (self.touch is not None and self.touch.how != "write")
        return is_passing_by and self.rule.kind != "listed"

    @property
    def is_only_named(self) -> bool:
        """A search passes many files that the agent will never work on."""
        is_search = self.touch is not None and self.touch.how == "search"
        return is_search and self.rule.kind != "listed" and "search" not in self.rule.options.touches
