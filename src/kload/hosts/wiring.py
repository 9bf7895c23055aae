"""How a host is wired, as data for `setup` to act on. Each host's `install.py` fills in a `Wiring`.

Paths are templates for `project.folders.expand`; a relative one lies in the project.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from kload import registry
from kload.declared.definitions import Definition
from kload.hosts.lint import LintFacts
from kload.project import Project, folders

Scope = Literal["user", "project", "plugin"]
Arrays = dict[tuple[str, ...], list[dict[str, Any]]]  # the items of each, by its keys


@dataclass(frozen=True)
class _FileEdit:
    path: str

    def __post_init__(self) -> None:
        folders.require_known(self.path)  # or an install would make a folder with braces in its name


@dataclass(frozen=True)
class JsonEntries(_FileEdit):
    """Items to append to arrays of a JSON file that others write too. `commands.is_ours` knows ours."""

    arrays: Arrays
    base: dict[str, Any] = field(default_factory=dict)  # what a new file starts with
    light: Arrays = field(default_factory=dict)  # what `init` commits instead, if anything


@dataclass(frozen=True)
class Member(_FileEdit):
    """One member to set in a JSON or TOML file that others write too, such as an MCP server."""

    keys: tuple[str, ...]
    value: Any
    earlier: Sequence[Any] = ()  # other values that an install may have written


@dataclass(frozen=True)
class OwnFile(_FileEdit):
    """A file that is wholly ours, for as long as nobody edits it."""

    text: str
    released: Sequence[str] = ()  # the SHA-256 of every version that an install may have written
    light: str = ""  # what `init` commits instead, if anything


Edit = JsonEntries | Member | OwnFile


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

    def of_scope(self, scope: str) -> str:
        return self.user if scope == "user" else self.project


@dataclass(frozen=True)
class TrustState:
    trusted: bool | None  # None where the host's files do not tell
    cure: str = ""


def _no_edits(scope: Scope) -> Sequence[Edit]:
    return ()


def _always_trusted(project: Project, scope: Scope) -> TrustState:
    return TrustState(True)


@dataclass(frozen=True)
class Wiring:
    program: str
    signs: Folders  # whose existence shows that the user, or the project, uses this host
    hooks: Callable[[Scope], Sequence[Edit]]
    probe: Callable[[str], tuple[str, str]]  # for a folder: an installed command, and a harmless payload
    mcp: Callable[[Scope], Sequence[Edit]] = _no_edits
    trust: Callable[[Project, Scope], TrustState] = _always_trusted
    earlier_commands: Sequence[str] = ()  # which an install renews, and an uninstall removes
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
    lint: LintFacts = field(default_factory=LintFacts)


@functools.cache
def wiring_of(host: str) -> Wiring:
    """Raises LookupError if one of the host's paths has a placeholder that no profile declares."""
    wiring: Wiring = registry.module(f"{host}.install").WIRING
    profile = registry.load(host).PROFILE
    templates = [*profile.configs, *profile.skill_dirs, *wiring.more_signs, wiring.plugin_list]
    for places in (wiring.signs, wiring.agent_dirs, wiring.skill_dirs):
        templates += [places.user, places.project]
    for template in templates:
        folders.require_known(template)
    return wiring
