"""How a host is wired, as data for `setup` to act on.

Paths are templates for `project.folders.expand`; a relative one lies in the project.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from kload.declared.definitions import Definition
from kload.hosts import commands
from kload.project import Project

Scope = Literal["user", "project", "plugin"]


@dataclass(frozen=True)
class JsonEntries:
    """Items to append to arrays of a JSON file that others write too. `recognition` knows ours."""

    path: str
    arrays: dict[tuple[str, ...], list[dict[str, Any]]]
    base: dict[str, Any] = field(default_factory=dict)  # what a new file starts with


@dataclass(frozen=True)
class Member:
    """One member to set in a JSON or TOML file that others write too, such as an MCP server."""

    path: str
    keys: tuple[str, ...]
    value: Any


@dataclass(frozen=True)
class OwnFile:
    """A file that is wholly ours, for as long as nobody edits it."""

    path: str
    text: str
    released: Sequence[str] = ()  # the SHA-256 of every version that an install may have written


Edit = JsonEntries | Member | OwnFile


def mcp_server(path: str, section: str, **more: str) -> list[Edit]:
    program, *arguments = commands.MCP
    return [Member(path, (section, "kload"), {**more, "command": program, "args": arguments})]


def session_start(cwd: str, **more: str) -> str:
    """A payload for a probe, in the shape that several hosts took from Claude Code."""
    payload = {"hook_event_name": "SessionStart", "source": "startup", "session_id": "doctor", "cwd": cwd}
    return json.dumps(payload | more)


@dataclass(frozen=True)
class Translation:
    """An agent in a host's own format, without knowledge. `text` is empty where it cannot be translated."""

    filename: str
    text: str
    notes: Sequence[str] = ()  # what has no equivalent


@dataclass(frozen=True)
class Folders:
    user: str = ""
    project: str = ""


@dataclass(frozen=True)
class TrustState:
    trusted: bool | None  # None where the host's files do not tell
    cure: str = ""


@dataclass(frozen=True)
class Wiring:
    program: str
    signs: Folders  # whose existence shows that the user, or the project, uses this host
    hooks: Callable[[Scope], Sequence[Edit]]
    mcp: Callable[[Scope], Sequence[Edit]]
    probe: Callable[[str], tuple[str, str]]  # for a folder: an installed command, and a harmless payload
    trust: Callable[[Project, Scope], TrustState]
    more_signs: Sequence[str] = ()  # in a project
    trust_step: str = ""  # what the user must still do after an install
    tolerates: Sequence[str] = ()  # what its JSON reader takes: "BOM", "comments", "trailing commas"
    plugin_list: str = ""  # the user's file that names the installed plugins
    agent_dirs: Folders = Folders()  # set for each scope whose Claude agents the host cannot read
    translate_agent: Callable[[Definition, Project], Translation] | None = None
    review_agent: Callable[[Definition, Project], list[str]] | None = None  # where no file is written
    skill_dirs: Folders = Folders()  # set for each scope whose Claude skills the host cannot read
    instruction_files: Sequence[str] = ()  # what it reads at the project's root
    reads_first_only: bool = False  # so that an earlier one of those hides the later ones
