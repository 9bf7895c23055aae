"""The instruction files that Grok loads by itself: all at a context's start, and none for a tool call."""

from __future__ import annotations

import os

from kload.formats import frontmatter
from kload.hosts import loading, mapping
from kload.hosts.grok import ignored, settings, transcript
from kload.model import Start
from kload.project import folders, guarded, once_per_project
from kload.rules.native import LoadedFile
from kload.store import has_dot_git, home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.model import Situation
    from kload.project import Project

_NAMES = ("Agents.md", "Claude.md", "CLAUDE.md", "CLAUDE.local.md", "AGENT.md", "AGENTS.md")
_CLAUDES_NAMES = ("CLAUDE.md", "CLAUDE.local.md")
_VENDORS = ("claude", "cursor")
_AGENT_FOLDERS = (".grok/agents", ".claude/agents")


def at_start(situation: Situation, project: Project) -> list[LoadedFile]:
    if _agents_refusal(project, situation):
        return []
    paths = _of_user(project)
    if not _is_distrusted(project):
        own = _of_project(project)
        skipped = ignored.among(own, project)
        paths += [path for path in own if path not in skipped]
    found = []
    for path in filter(os.path.isfile, paths):
        if not guarded.may_read(path, project):
            found.append(loading.refused(path))
            continue
        try:
            found.append(LoadedFile(path, guarded.read_bytes(path, project).decode("utf-8-sig")))
        except ValueError:
            continue  # Grok passes over a file that is not UTF-8
    return found


def evidence(touched: str, situation: Situation, project: Project) -> list[str] | None:
    """A resumed session reads its files anew, but the model keeps the old ones until a compaction."""
    call = situation.call
    if call is None or not call.transcript:
        return None
    read, start = transcript.files_read(call.transcript), call.event(Start)
    if read is None or (start and start.cause == "compacted"):
        return read
    opening = transcript.opening(call.transcript)
    if opening is None:
        return read
    unescaped = opening.replace("&lt;", "<")  # as Grok spells some tags
    return [opening, *(text for text in read if text.strip().replace("&lt;", "<") in unescaped)]


def switched_off(situation: Situation, project: Project) -> str:
    if _is_distrusted(project):
        return "trusted = false in trusted_folders.toml"
    return _agents_refusal(project, situation)


def exclusion(path: str, situation: Situation, project: Project) -> str:
    below = path.removeprefix(project.checkout_of(path) or home()).replace(os.sep, "/")
    for vendor in _VENDORS:
        if f"/.{vendor}/rules/" in below:
            return _turned_off_by(project, vendor, "rules")
    if any(below.endswith(f"/.claude/{name}") for name in _CLAUDES_NAMES):
        return _turned_off_by(project, "claude", "agents")
    return ""


def _of_user(project: Project) -> list[str]:
    own = folders.expand_own("{grok}", project.root)
    paths = _named_in(own, _NAMES) + _rules_in(os.path.join(own, "rules"))
    for vendor in _VENDORS:
        folder = os.path.join(home(), f".{vendor}")
        if not _turned_off_by(project, vendor, "agents"):
            paths += _named_in(folder, _NAMES)
        if not _turned_off_by(project, vendor, "rules"):
            paths += _rules_in(os.path.join(folder, "rules"))
    extra = settings.table("paths", project).get("extra_rule_dirs")
    for folder in extra if isinstance(extra, list) else ():
        if isinstance(folder, str) and (os.path.isabs(folder) or folder.startswith("~/")):
            paths += _rules_in(folders.expand(folder, project.root))
    return paths


def _of_project(project: Project) -> list[str]:
    """A subagent in a worktree of its own reads that worktree's files."""
    in_git = has_dot_git(project.root)
    paths = []
    for folder in project.chain if in_git else [project.cwd]:
        paths += _named_in(folder, _NAMES) + _rules_in(os.path.join(folder, ".grok", "rules"))
        if not _turned_off_by(project, "claude", "agents"):
            paths += _named_in(os.path.join(folder, ".claude"), _CLAUDES_NAMES)
        for vendor in _VENDORS:
            if not _turned_off_by(project, vendor, "rules"):
                paths += _rules_in(os.path.join(folder, f".{vendor}", "rules"))
    return paths


def _named_in(folder: str, names: tuple[str, ...]) -> list[str]:
    return list(filter(os.path.isfile, (os.path.join(folder, name) for name in names)))


def _rules_in(folder: str) -> list[str]:
    """None of a subfolder, and whatever their `paths` say."""
    return [os.path.join(folder, name) for name in loading.names_in(folder) if name.lower().endswith(".md")]


@once_per_project
def _turned_off_by(project: Project, vendor: str, kind: str) -> str:
    """The setting that keeps Grok from this kind of another tool's files, or nothing."""
    variable = f"GROK_{vendor}_{kind}_ENABLED".upper()
    configured = mapping(settings.table("compat", project), vendor).get(kind)
    if settings.is_on(variable, configured):
        return ""
    return f"Grok's compat.{vendor}.{kind} = false" if configured is False else variable


@once_per_project
def _is_distrusted(project: Project) -> bool:
    """Grok asks about a folder that has no decision yet. If it goes on untrusted, its record shows that."""
    return settings.trust(project, only_refusals=True) is False


@once_per_project
def _agents_refusal(project: Project, situation: Situation) -> str:
    if not situation.agent:
        return ""
    from kload.declared import definitions

    places = [os.path.join(folder, name) for folder in project.first_chain for name in _AGENT_FOLDERS]
    places += [folders.expand_own(name, project.root) for name in ("{grok}/agents", "~/.claude/agents")]
    agent = definitions.find("agent", situation.agent, project, list(filter(os.path.isdir, places)))
    text = guarded.read_text(agent.path, project) if agent else ""
    if "agentsMd" in text and frontmatter.parse(text).fields.get("agentsmd") is False:
        return f"agentsMd: false of agent {situation.agent}"
    return ""
