"""In a project with none of our files, a shell test that spares each tool call the start of Python.

A rule can appear at any moment and in any package, and must come with the very next call. So the test is a
script that succeeds only while every folder of the project, and each of the user's files, is as we found it.
"""

from __future__ import annotations

import os
import time

from kload.engine import sources
from kload.engine.multipart import COARSEST_CLOCK_SECONDS, HAS_FILES, NO_FILES, Markers, quoted
from kload.project import config, folders
from kload.store import files, session_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.project import Project

# Beyond these, looking costs about as much as starting Python.
_MOST_FOLDERS = 1_000
_MOST_NAMES = 10_000
_USERS_PLACES = ("{claude}/kload.json", "{claude}/knowledge", "{opencode}/preload-skills.json")
_OUR_FOLDERS = (".claude", ".opencode", ".knowledge", "knowledge")


def renew(session: str, project: Project) -> None:
    markers = Markers(project.profile.name, session)
    if markers.is_set(HAS_FILES):
        return
    path = session_path(project.profile.name, session, NO_FILES)
    looked_at = time.time() - COARSEST_CLOCK_SECONDS
    watched = _watched(project)
    # Asked again of a fresh project, for a file that came since the event began.
    if not watched or sources.may_concern_tools(project.afresh()):
        markers.has_files()
        return
    stamp = f"{path}.time"
    tests = [f"! -e {quoted(session_path(project.profile.name, session, HAS_FILES))}"]
    for each in watched:
        tests.append(f'"$stamp" -nt {quoted(each)}' if os.path.exists(each) else f"! -e {quoted(each)}")
    script = f"stamp={quoted(stamp)}\n" + "".join(f"[ {test} ] || exit 1\n" for test in tests)
    files.remove(path)
    files.set_marker(stamp, True)
    os.utime(stamp, (looked_at, looked_at))
    files.write_atomic(path, os.fsencode(script))


def _watched(project: Project) -> list[str]:
    """Nothing, where that cannot be listed in full."""
    is_redirected = project.config.layer_of("knowledgeDirs") or os.environ.get("KNOWLEDGE_VAULT")
    if is_redirected or project.first_root != project.root or folders.shared_repository(project.root):
        return []
    own = _folders_of(project.root)
    if not own:
        return []
    templates = [*_USERS_PLACES, *project.profile.configs, *config.KEYS["knowledgeDirs"].default]
    others = [folders.expand(template, project.root) for template in (*templates, ".git/worktrees")]
    return list(dict.fromkeys(own + others + [layer.file for layer in project.config.layers if layer.file]))


def _folders_of(root: str) -> list[str]:
    """Nothing, where there are too many, or a package has rules, or a link may lead to some."""
    found = [root]
    names = 0
    for folder in found:
        if len(found) > _MOST_FOLDERS or folder.endswith(os.path.join(os.sep + ".claude", "knowledge")):
            return []
        try:
            with os.scandir(folder) as entries:
                for entry in entries:
                    names += 1
                    if names > _MOST_NAMES or (entry.name in _OUR_FOLDERS and entry.is_symlink()):
                        return []
                    if entry.is_dir(follow_symlinks=False) and entry.name not in folders.DEPENDENCY_FOLDERS:
                        found.append(entry.path)
        except OSError:
            return []
    return found
