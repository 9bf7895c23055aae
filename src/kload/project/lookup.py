"""Which file a value of `knowledge_files` means."""

from __future__ import annotations

import os

from kload.formats import is_skill_file
from kload.project import Root, folders, names, once_per_project
from kload.project.walk import every_file_below
from kload.record import Record
from kload.store import tilde
from kload.store.text import folded_name, near_match

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.model import Want
    from kload.project import Project


class Place(Record):
    path: str
    by_project: bool  # we are sent there on the project's word, not the user's


def locate(want: Want, project: Project) -> Place | None:
    if want.path:
        return Place(want.path, want.by_project)
    name = _spelled(want)
    if "\0" in name or name.encode("utf-8", "ignore").decode() != name:
        return None  # no file could have it
    if name.startswith(("~", "{")) or os.path.isabs(name):
        return _by_full_path(name, want, project)
    roots = _roots(want, project)
    project_folders = [Root(folder) for folder in project.chain] if "/" in name else []
    for root in project_folders + roots:
        path = names.in_either_form(os.path.normpath(os.path.join(root.path, name)))
        if os.path.lexists(path):
            return Place(names.as_on_disk(path, root.path), bool(root.refusal) or want.by_project)
    ending = os.sep + folded_name(name.replace("/", os.sep))
    for root in roots:
        for path in () if root.refusal else _listing(project, root.path):
            if folded_name(path).endswith(ending):
                return Place(path, want.by_project)
    return None


def _by_full_path(name: str, want: Want, project: Project) -> Place | None:
    paths = [names.in_either_form(folders.expand(name, folder)) for folder in project.chain]
    for path in paths:
        if os.path.lexists(path):
            return Place(path, want.by_project)
    # "Refused" rather than "missing": whether a file outside exists is no business of a stranger's.
    for path in paths:
        if project.refusal(path, by_project=want.by_project, asker=want.origin):
            return Place(path, want.by_project)
    return None


def why_missing(want: Want, project: Project) -> str:
    name = _spelled(want)
    known = {}
    for root in reversed(_roots(want, project)):
        for path in () if root.refusal else _listing(project, root.path):
            known[os.path.basename(path)] = path[len(root.path) + 1 :].replace(os.sep, "/")
    base = os.path.basename(name)
    match = near_match(base, known) or near_match(base + ".md", known)
    hint = f"; did you mean {known[match]}?" if match else ""
    if "/" in name:
        return "no such file" + hint
    configured = [folders.expand(template, project.root) for template in project.config.knowledge_dirs]
    searched = project.roots("knowledge") or configured
    return f"not found in {', '.join(map(tilde, searched))}{hint}"


def _spelled(want: Want) -> str:
    name = want.name.replace("\\", "/")
    return name.replace("${CLAUDE_PLUGIN_ROOT}", want.base) if want.base else name


def _roots(want: Want, project: Project) -> list[Root]:
    """With the refused ones, so that a file in one of those is reported as refused, not as missing."""
    first, last = [], []
    if want.base:
        first = [os.path.join(want.base, "knowledge"), os.path.join(want.base, ".claude", "knowledge")]
        last = [want.base]
    if is_skill_file(want.origin):
        last.append(os.path.dirname(want.origin))
    last.append(project.vault_dir)

    def existing(paths: list[str]) -> list[Root]:
        return [Root(path, project.refusal(path, by_project=False)) for path in paths if os.path.isdir(path)]

    return existing(first) + project.candidate_roots("knowledge") + existing(last)


@once_per_project
def _listing(project: Project, root: str) -> list[str]:
    return every_file_below(root, project)
