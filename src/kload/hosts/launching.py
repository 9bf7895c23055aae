"""How to run a host headless against a stand-in model. Each host's `launch.py` fills in a `Launch`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from kload import registry

DUMMY_KEY = "stand-in"

HomeFiles = Mapping[str, Mapping[str, Any]]
"""Values to merge into JSON or TOML files, by path relative to the throwaway HOME."""


@dataclass(frozen=True)
class Call:
    """A tool call in the host's own words. Arguments given as a string go to a free-form tool."""

    name: str
    arguments: Mapping[str, Any] | str = field(default_factory=dict)
    namespace: str | None = None


@dataclass(frozen=True)
class Site:
    """Where one run takes place."""

    home: Path
    project: Path
    url: str
    variant: str
    has_ripgrep: bool
    ask: Callable[[Sequence[str], Sequence[Mapping[str, Any]]], Mapping[str, Any]]
    """Start the host with these arguments, send it JSON-RPC messages, and return its last answer."""


@dataclass(frozen=True)
class UserInput:
    """What the user types."""

    prompt: str
    agent: str | None = None
    skill: str | None = None
    resume: bool = False

    def typed(self, sigil: str = "/") -> str:
        return f"{sigil}{self.skill} {self.prompt}" if self.skill else self.prompt


@dataclass(frozen=True)
class Tools:
    """The host's call for each thing that a script can do. Paths are absolute."""

    spawn: Callable[[str, str], Call]
    skill: Callable[[str], Call]
    read: Callable[[str], Call]
    write: Callable[[str, str], Call]
    shell: Callable[[str], Call]
    search: Callable[[str], Call]
    hand_back: Callable[[str], Call] | None = None
    """How a subagent ends, where plain text does not end it."""


def _no_settings(site: Site) -> HomeFiles:
    return {}


@dataclass(frozen=True)
class Launch:
    package: str
    version: str
    """The npm package, and the version that the tests pin."""
    protocol: str
    environment: Callable[[Site], Mapping[str, str]]
    arguments: Callable[[Site, UserInput], list[str]]
    tools: Callable[[Site], Tools]
    full_context: int
    """A token count that makes the host compact when the model reports it."""
    compaction_marks: tuple[str, ...]
    """Phrases of the host's request for a summary."""
    compacts_in_background: bool = False
    stays_full: bool = False
    """It throws a summary away unless the model still reports a full context when that is ready."""
    pause: str | None = None
    """For a host that compacts only between turns: words that end one, and that make it start another."""
    side_answers: Mapping[str, str] = field(default_factory=dict)
    """Replies to requests that belong to no conversation, by a phrase in the request."""
    project: Callable[[Site], HomeFiles] = _no_settings
    trust: Callable[[Site], HomeFiles] = _no_settings
    """The approvals that a user gives in the host's dialogs."""
    variants: tuple[str, ...] = ("default",)
    """Set-ups in which the host offers different tools. The first is the usual one."""
    spawns_in_background: bool = False
    instruction_file: str = "AGENTS.md"
    """The project file that the host loads by itself."""
    limits: Mapping[str, str] = field(default_factory=dict)
    """Why the host falls short of a row of `kload verify`, by the row's key."""


def load(host: str) -> Launch:
    launch: Launch = registry.module(f"{host}.launch").LAUNCH
    return launch


def can_launch(host: str) -> bool:
    """A host works without a `launch.py`, but `kload verify` cannot test it."""
    return registry.optional_module(f"{host}.launch") is not None


def skill_file(site: Site, name: str, folders: Sequence[str]) -> Path:
    """Where a host with no skill tool would have the model read the skill."""
    for root in (site.project, site.home):
        for folder in folders:
            path = root / folder / name / "SKILL.md"
            if path.exists():
                return path
    return site.project / folders[0] / name / "SKILL.md"


def add_file_patch(path: str, text: str) -> str:
    """The `apply_patch` text that creates a file."""
    lines = "".join(f"+{line}\n" for line in text.splitlines())
    return f"*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch\n"
