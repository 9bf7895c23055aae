"""A project of the differential test as plain data: its files, its host's settings, and one session in it."""

from dataclasses import dataclass, field

# What each glob matches, for a path that starts from the rule's own folder. All tools agree on these.
GLOBS = {
    "**/*.ts": lambda path: path.endswith(".ts"),
    "**/*.{py,sql}": lambda path: path.endswith((".py", ".sql")),
    "**/*.rs": lambda path: path.endswith(".rs"),
    "db/**/*.sql": lambda path: path.startswith("db/") and path.endswith(".sql"),
    "src/*.ts": lambda path: path.rpartition("/")[0] == "src" and path.endswith(".ts"),
    "src/deep/**": lambda path: path.startswith("src/deep/"),
    "apps/web/**": lambda path: path.startswith("apps/web/"),
}

# Each kind of file, and the entry of `ruleSources` that makes it a rule.
SOURCES = {
    "CLAUDE.md": "claude",
    ".claude/CLAUDE.md": "claude",
    "CLAUDE.local.md": "claude",
    ".claude/rules": "claude",
    ".cursor/rules": "cursor",
    ".cursorrules": "cursor",
    ".github/copilot-instructions.md": "copilot",
    ".github/instructions": "copilot",
    "AGENTS.md": "agents-md",
    "AGENTS.override.md": "agents-md",
    "GEMINI.md": "gemini",
}
KNOWLEDGE = ".claude/knowledge"
NO_RULE = "no rule"  # a file that is only imported, or that only its own host reads

# The tool whose reading of imports counts for each kind, and how many hops that tool follows.
IMPORT_READERS = {
    "CLAUDE.md": "claude",
    ".claude/CLAUDE.md": "claude",
    "CLAUDE.local.md": "claude",
    ".claude/rules": "claude",
    "AGENTS.md": "claude",
    "GEMINI.md": "gemini",
    ".github/copilot-instructions.md": "copilot",
}
IMPORT_DEPTHS = {"claude": 4, "gemini": 5, "copilot": 8}

# Ways to write an import, and the tools that follow each.
IMPORT_FORMS = {
    "@{}": ("claude", "gemini", "copilot"),
    "See @{} for more.": ("claude", "gemini", "copilot"),
    "See @{}.": ("claude", "copilot"),
    "Details (@{}) are elsewhere.": ("copilot",),
    "```\n@{}\n```": (),
    "Type `@{}` to mention it.": (),
    "~~~\n@{}\n~~~": ("gemini",),
    "<!-- @{} -->": ("gemini", "copilot"),
}

PROJECT = "{project}"  # in settings, variables and arguments: the main checkout's absolute path


def codewords(text):
    """The words at the start and at the end of the text with this number."""
    return f"ZQ{text:03}START", f"ZQ{text:03}END"


def is_inside(path, folder):
    return not folder or path == folder or path.startswith(f"{folder}/")


@dataclass
class Document:
    path: str
    """From the checkout's root, or from HOME after `~/`."""
    kind: str
    folder: str
    """The package that it belongs to. The root and HOME are the empty string."""
    text: int | None
    """Files with the same text have the same number. A file that only imports has none."""
    header: str = ""
    always: bool = True
    globs: list[str] = field(default_factory=list)
    imports: list[tuple[str, str]] = field(default_factory=list)
    """Each a form and the path of a document."""
    disguise: str = ""
    """How this copy of a text differs from the others."""
    link_to: str | None = None
    filler_lines: int = 2
    for_no_coding_agent: bool = False
    worktree_text: int | None = None
    """The text that the worktree has in its place."""


@dataclass
class Exclusion:
    setting: str
    """`claudeMdExcludes`, or kload's own `exclude`."""
    certain: list[str]
    doubtful: list[str]
    """Documents that it may or may not name, as when the host does not read the file that it is in."""
    covers_worktree: bool


@dataclass
class Action:
    verb: str
    """`read`, `write`, `shell`, `idle`, `compact`, `spawn` or `enter`."""
    path: str | None = None
    """The file that it touches, from the root of its checkout."""
    in_worktree: bool = False
    command: str = ""


@dataclass
class Subagent:
    name: str
    script: list[Action]
    instructions_off: bool = False


@dataclass
class Project:
    host: str
    seed: int
    documents: dict[str, Document] = field(default_factory=dict)
    files: dict[str, str | dict] = field(default_factory=dict)
    """All other files. A mapping is written as JSON or TOML."""
    dependencies: list[str] = field(default_factory=list)
    uncommitted: list[str] = field(default_factory=list)
    worktree: str | None = None
    starts_in_worktree: bool = False
    start_folder: str = ""

    environment: dict[str, str] = field(default_factory=dict)
    arguments: list[str] = field(default_factory=list)
    untrusted: bool = False
    exclusions: list[Exclusion] = field(default_factory=list)
    kinds_off: list[str] = field(default_factory=list)
    """The kinds that the user has switched off in the running host. The user's own files are `~`."""
    kinds_in_doubt: list[str] = field(default_factory=list)

    uses_init: bool = True
    config: dict = field(default_factory=dict)
    script: list[Action] = field(default_factory=list)
    subagent: Subagent | None = None
