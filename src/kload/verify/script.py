"""What the stand-in model does, whatever the host. A script is one step per reply."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from kload.hosts.launching import Call, Tools

MAIN = "main"
# Some hosts take a very short summary for a failed one.
SUMMARY = " ".join(["The work so far is summarised here, and nothing of it is still open."] * 12)


def marker(thread: str) -> str:
    """The tag in a prompt by which the stand-in knows whose request it has."""
    return f"[thread:{thread}]"


@dataclass(frozen=True)
class Read:
    path: str


@dataclass(frozen=True)
class Write:
    path: str
    text: str = "written\n"


@dataclass(frozen=True)
class Shell:
    command: str


@dataclass(frozen=True)
class Search:
    pattern: str


@dataclass(frozen=True)
class Skill:
    name: str


@dataclass(frozen=True)
class Compact:
    """Report a nearly full context, so that the host compacts before its next request."""


@dataclass(frozen=True)
class Finish:
    """End the turn, as a script does that has run out. Later steps are played if a hook turns that back."""

    text: str = "Done."


@dataclass(frozen=True)
class Meanwhile:
    """Look at or change the sandbox while the host waits for the next reply. It is no reply itself."""

    do: Callable[[], object]


class SpawnAgent:
    """Start a subagent that plays `steps`. Its requests are recorded under `thread`, by default its name."""

    def __init__(self, agent: str, *steps: Step, thread: str | None = None, task: str = "Go on.") -> None:
        self.agent = agent
        self.steps = steps
        self.thread = thread or agent
        self.prompt = f"{task} {marker(self.thread)}"


Action = Read | Write | Shell | Search | Skill | SpawnAgent | Compact | Call
Step = Action | Sequence[Action] | Finish | Meanwhile
"""A sequence of actions is several calls in one reply."""


def to_call(action: Action, tools: Tools, project: Path) -> Call:
    match action:
        case Read(path):
            return tools.read(str(project / path))
        case Write(path, text):
            return tools.write(str(project / path), text)
        case Shell(command):
            return tools.shell(command)
        case Search(pattern):
            return tools.search(pattern)
        case Skill(name):
            return tools.skill(name)
        case SpawnAgent():
            return tools.spawn(action.agent, action.prompt)
        case Compact():
            return tools.shell("echo full")  # a reply with no call would end the turn
        case Call():
            return action
