"""Rules that are switched off: for everybody by `exclude`, or for one user by `kload off`."""

from __future__ import annotations

from kload.project.mutes import spellings
from kload.rules import AGENTS_MD, CLAUDE_MD, options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.formats.globs import Glob
    from kload.project import Project
    from kload.rules import Rule


def mute_on(rule: Rule, project: Project) -> str:
    """The name by which the user has muted it, or nothing."""
    if not project.muted:
        return ""
    names = {"rules", *spellings(rule.name), project.shown(rule.path).lower()}
    return next((name for name in project.muted if name in names), "")


def is_excluded(rule: Rule, project: Project) -> bool:
    """By name, or by a path, folder or glob from the project's root."""
    from kload.formats import globs

    if "exclude" not in project.memo:
        entries = {
            e.replace("\\", "/").removeprefix("./").rstrip("/") for e in options.of(project)["exclude"]
        }
        wild = [glob for entry in entries if not set(entry).isdisjoint("*?[{") for glob in _compiled(entry)]
        project.memo["exclude"] = {entry.lower() for entry in entries}, wild
    plain, wild = project.memo["exclude"]
    names = (project.shown(rule.path) if rule.path else rule.name).split("/")
    leading = [names[:count] for count in range(1, len(names) + 1)]
    spelled = {"/".join(each).lower() for each in leading}
    # `AGENTS.md` means the root's file, and not those of the same name in other folders.
    if rule.kind not in (CLAUDE_MD, AGENTS_MD):
        spelled |= spellings(rule.name)
    return not spelled.isdisjoint(plain) or any(
        globs.matches(glob, each) for glob in wild for each in leading
    )


def _compiled(entry: str) -> list[Glob]:
    from kload.formats import globs

    try:
        return globs.compile(entry, globs.ROOTED)
    except ValueError:
        return []
