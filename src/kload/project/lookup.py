"""Which file a value of `knowledge_files` means."""

from __future__ import annotations

import os

from kload.formats import is_skill_file
from kload.project import folders
from kload.project.walk import files_below
from kload.store.places import tilde
from kload.store.text import near_match

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.model import Want
    from kload.project import Project

_ANY_FILE = ("",)


def locate(want: Want, project: Project) -> tuple[str, bool]:
    """The path, or nothing; and whether it is there on the project's word."""
    name = _spelled(want)
    if "\0" in name or name.encode("utf-8", "ignore").decode() != name:  # no file could have it
        return "", False
    if name.startswith(("~", "{")) or os.path.isabs(name):
        places = [(folders.expand(name, folder), want.by_project) for folder in project.chain]
        # Whether a file outside exists is no business of a stranger's either.
        refused = (
            place for place in places if project.refusal(place[0], by_project=place[1], asker=want.origin)
        )
        return next((place for place in places if os.path.lexists(place[0])), next(refused, ("", False)))
    roots = _roots(want, project)
    starts = [(folder, False) for folder in project.chain if "/" in name] + roots
    for start, by_project in starts:
        if os.path.lexists(path := os.path.normpath(os.path.join(start, name))):
            return path, by_project or want.by_project
    ending = os.sep + name.replace("/", os.sep).lower()
    below = (path for root, refused in roots if not refused for path in _listing(root, project))
    return next((path for path in below if path.lower().endswith(ending)), ""), want.by_project


def why_missing(want: Want, project: Project) -> str:
    name = _spelled(want)
    roots = [root for root, refused in _roots(want, project) if not refused]
    known = {os.path.basename(p): p[len(r) + 1 :] for r in reversed(roots) for p in _listing(r, project)}
    base = os.path.basename(name)
    match = near_match(base, known) or near_match(base + ".md", known)
    hint = f"; did you mean {known[match].replace(os.sep, '/')}?" if match else ""
    if "/" in name:
        return "no such file" + hint
    searched = project.roots("knowledge") or [
        folders.expand(t, project.root) for t in project["knowledgeDirs"]
    ]
    return f"not found in {', '.join(map(tilde, searched))}{hint}"


def _spelled(want: Want) -> str:
    name = want.name.replace("\\", "/")
    return name.replace("${CLAUDE_PLUGIN_ROOT}", want.base) if want.base else name


def _roots(want: Want, project: Project) -> list[tuple[str, bool]]:
    """Each with whether it is refused, so that a file in such a one is reported as that, not as missing."""
    first = [os.path.join(want.base, "knowledge"), os.path.join(want.base, ".claude", "knowledge")]
    last = [project.vault_dir]
    if is_skill_file(want.origin):
        last.insert(0, os.path.dirname(want.origin))

    def checked(roots: list[str]) -> list[tuple[str, bool]]:
        return [
            (root, bool(project.refusal(root, by_project=False))) for root in roots if os.path.isdir(root)
        ]

    configured = [(root, bool(refusal)) for root, refusal in project.candidate_roots("knowledge")]
    return (
        checked(first) + configured + checked([want.base, *last]) if want.base else configured + checked(last)
    )


def _listing(root: str, project: Project) -> list[str]:
    def walk() -> list[str]:
        noted = len(project.problems)
        found = files_below(root, project, _ANY_FILE)
        del project.problems[noted:]  # about files that nobody has asked for
        return found

    return project.once(f"listing {root}", walk)
