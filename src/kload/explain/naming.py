"""What the user means by a name, and what to say where it means nothing."""

from __future__ import annotations

import os

from kload.declared import source as declared
from kload.hosts import touches
from kload.project import Project, mutes
from kload.store.text import near_match


class Unknown(Exception):
    """A name that means nothing here; the message says what may have been meant."""


def answers_to(asked: str, name: str, path: str, project: Project) -> bool:
    """Whether the thing with this name and path is what the user means."""
    spellings = mutes.spellings(name)
    if path:
        path = os.path.join(project.root, path)
        spellings |= mutes.spellings(project.shown(path)) - {"skill", "skill.md"}
    return asked.lower() in spellings or touches.absolute(asked, project.cwd) == path


def unknown(name: str, known: list[str], project: Project) -> Unknown:
    """For a name that is no rule, declared file or unit of the map."""
    for kind in ("agent", "skill"):
        if declared.resolve(kind, name, project)[0]:
            return Unknown(f"{name} is no rule; for what this {kind} gets, run `kload why --{kind} {name}`")
    roots = project.roots("knowledge")
    if any(os.path.isfile(os.path.join(root, name + end)) for root in roots for end in ("", ".md")):
        return Unknown(f"nothing declares {name}, and it has no paths, keywords, agents or always")
    if match := near_match(name, (spelling for each in known for spelling in sorted(mutes.spellings(each)))):
        hint = f"did you mean {match}?"
    elif "/" in name or os.path.exists(name):
        hint = f"for the rules of a path, run `kload why --path {name}`"
    else:
        hint = "`kload why` lists them"
    return Unknown(f"no rule or declared file is named {name}; {hint}")
