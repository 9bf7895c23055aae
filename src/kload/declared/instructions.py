"""The current text of an agent or skill, for a host that launches it from an older copy."""

from __future__ import annotations

import os

from kload.declared import frozen
from kload.formats import frontmatter, is_skill_file
from kload.model import Problem, Want
from kload.store import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.declared.definitions import Definition
    from kload.model import HostsCopy
    from kload.project import Project

_FROZEN = "is the original kload's link to a frozen copy of this skill; run `kload sync`"


def of_agent(agent: Definition, copy: HostsCopy, project: Project) -> list[Want]:
    if not (copy.agent or _changed_after(copy.agent_read_at, agent.path)):
        return []
    body = _body(agent)
    return [] if body == copy.agent else _current(agent, body, project)


def of_skill(skill: Definition, copy: HostsCopy | None, project: Project) -> list[Want]:
    if frozen.is_copy(os.path.dirname(os.path.realpath(skill.path))):
        return []  # it has no original
    link = frozen.link_named(skill.stem, project)
    if link:
        project.report(Problem(link, 1, "sync-drift", _FROZEN))
    elif not (copy and is_skill_file(skill.path) and _changed_after(copy.skills_read_at, skill.path)):
        return []
    return _current(skill, _body(skill), project)


def _changed_after(time: float, path: str) -> bool:
    try:
        info = os.stat(path)
    except OSError:
        return False
    return 0 < time < max(info.st_ctime, info.st_mtime)


def _body(definition: Definition) -> str:
    try:
        return frontmatter.split(files.read_text(definition.path))[1].replace("\r\n", "\n").strip()
    except OSError:
        return ""


def _current(definition: Definition, body: str, project: Project) -> list[Want]:
    if not body:
        return []
    label = f"{definition.kind} {definition.name}"
    text = (
        f"## {definition.kind.capitalize()} instructions\n\n"
        f"{project.profile.title} has an older copy of this {definition.kind}'s text. "
        f"Follow this one in its place.\n\n{body}\n"
    )
    want = Want(
        "declared",
        f"instructions of {label}",
        f"{project.profile.title} has an older copy of {label}",
        text=text,
        origin=definition.path,
        # An agent's text outlasts a compaction, and a skill's does not.
        lifetime="restored" if definition.kind == "agent" else "once",
    )
    return [want]
