"""Telling the user that generated agents or skill links are out of date. Only `kload sync` writes them."""

from __future__ import annotations

import os

from kload.chores import opens_session
from kload.declared import definitions
from kload.store import cache, files, home
from kload.store.text import first_few, one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.model import HookCall
    from kload.project import Project


def run(call: HookCall, project: Project) -> str:
    """The verdict is cached against the stamps of all that it depends on, since reaching it is slow."""
    if not opens_session(call):
        return ""
    name = f"drift {project.profile.name} {project.cwd}"
    watched, stamps, verdict = cache.load(name) or (None, None, "")
    if watched == []:
        return ""  # this host reads the originals
    if watched is None or stamps != _stamps(project, watched) or not all(stamps.values()):
        watched, verdict = _judge(project)
        cache.save(name, (watched, _stamps(project, watched) if watched else {}, verdict))
    return str(verdict)


def _stamps(project: Project, watched: list[str]) -> dict[str, str]:
    paths = [*watched, *(layer.file for layer in project.config.layers)]
    for kind in definitions.KINDS:
        paths += [definition.path for definition in definitions.every(kind, project)]
    return {path: files.stamp(path) for path in paths}


def _judge(project: Project) -> tuple[list[str], str]:
    from kload.hosts import generated

    host, root = project.profile.name, project.root
    user = generated.survey(host, "user", root)
    if not generated.serves_user(host):
        user.narrow_to_kinds_present()
    surveys = [user] if root == os.path.realpath(home()) else [user, generated.survey(host, "project", root)]
    stale = [one_line(project.shown(path)) for found in surveys for path in found.stale]
    verdict = f"kload: out of date: {first_few(stale, 3)}. Run `kload sync`, then start a new session."
    return [path for found in surveys for path in found.watched], verdict if stale else ""
