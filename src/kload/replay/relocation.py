"""Moving a session's paths from where it ran, on any machine or in any worktree, into this project.

A transcript does not say where its project's root was. It is the working folder or one above it: whichever
makes the files that the session touched into files of this project.
"""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from kload.hosts import text
from kload.project import folders
from kload.store import is_inside

if TYPE_CHECKING:
    from kload.registry import Host

Payload = dict[str, Any]

_SAMPLED_FILES = 20
_SAMPLED_CALLS = 200
_MOST_FOLDERS = 50  # that one session worked in
_MOST_LEVELS = 8  # between a working folder and its root
_FILES_TO_JUDGE_BY = 5
_LEAST_SHARE = 0.25  # of them that must be here; a README is in every project
_HOME = re.compile(r"/(?:home|Users)/[^/]+(?=/)")
_SEPARATOR = re.compile(r"[/\\]")


class AnotherProject(Exception):
    """The session touched files that this project does not have."""


class Relocation:
    def __init__(self, old_roots: Sequence[str], root: str) -> None:
        self._root = root
        spellings = set(old_roots)
        for old in old_roots:
            spellings.add(old.replace("\\", "/"))
            if _HOME.match(old):
                spellings.add(_HOME.sub("~", old, count=1))
        self._is_needed = any(old != root for old in old_roots)
        any_root = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
        self._pattern = re.compile(rf"(?:{any_root})(?![\w.-])(?P<windows>(?:\\[\w.@-]+)*)")

    def payload(self, payload: Payload) -> Payload:
        if not self._is_needed:
            return payload
        moved: Payload = self._value(payload)
        script = payload["tool_input"].get("command") if payload.get("tool_name") == "Bash" else None
        if isinstance(script, str):
            moved["tool_input"]["command"] = self._pattern.sub(self._as_shell_word, script)
        return moved

    def text(self, text: str) -> str:
        return self._pattern.sub(self._as_path, text) if self._is_needed else text

    def _value(self, value: Any, depth: int = 0) -> Any:
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, dict) and depth < _MOST_LEVELS:
            return {key: self._value(each, depth + 1) for key, each in value.items()}
        if isinstance(value, list) and depth < _MOST_LEVELS:
            return [self._value(each, depth + 1) for each in value]
        return value

    def _as_path(self, match: re.Match[str]) -> str:
        return self._root + match["windows"].replace("\\", os.sep)

    def _as_shell_word(self, match: re.Match[str]) -> str:
        is_quoted = match.string[match.start() - 1 : match.start()] in ("'", '"')
        return self._as_path(match) if is_quoted else shlex.quote(self._as_path(match))


def of_session(payloads: Sequence[Payload], host: Host, root: str, *, is_local: bool) -> Relocation:
    """Raises AnotherProject, but not for a session that is known to have run in this one."""
    calls_by_folder: dict[str, list[Payload]] = {}
    for payload in payloads:
        calls = calls_by_folder.setdefault(text(payload, "cwd"), [])
        if payload["hook_event_name"] == "PreToolUse" and len(calls) < _SAMPLED_CALLS:
            calls.append(payload)

    old_roots: list[str] = []
    for cwd, calls in list(calls_by_folder.items())[:_MOST_FOLDERS]:
        if _is_folder_of(Relocation(old_roots, root).text(cwd), root):
            old_roots = old_roots or [root]
            continue
        best, known, touched = _likeliest_root(cwd, calls, host, root)
        is_ours = known > _LEAST_SHARE * touched
        if not old_roots and not (is_ours or is_local) and touched >= _FILES_TO_JUDGE_BY:
            raise AnotherProject(
                f"is of another project: {known} of {touched} files that it touched are here"
            )
        if is_ours:
            old_roots.append(best)
        elif not old_roots:
            old_roots.append(root if is_inside(cwd, root) else best)
    return Relocation(old_roots, root)


def _is_folder_of(folder: str, root: str) -> bool:
    return is_inside(folder, root) and os.path.isdir(folder) and folders.project_chain(folder)[-1] == root


def _likeliest_root(cwd: str, calls: list[Payload], host: Host, root: str) -> tuple[str, int, int]:
    """With how many of how many touched files it places in this project."""
    cuts = [match.start() for match in _SEPARATOR.finditer(cwd) if match.start()][-_MOST_LEVELS:]
    # With no files to go by, the longest ending that is a folder of this project decides.
    fitting = [cut for cut in cuts if os.path.isdir(os.path.join(root, *_SEPARATOR.split(cwd[cut:])))]
    best = None
    for cut in dict.fromkeys([*fitting, len(cwd), *reversed(cuts)]):
        touched = _touched(calls, Relocation([cwd[:cut]], root), host, root)
        known = sum(map(os.path.exists, touched))
        if best is None or known > best[1]:
            best = cwd[:cut], known, len(touched)
        if known == len(touched) > 0 or known > _SAMPLED_FILES // 2:
            break
    return best or (cwd, 0, 0)


def _touched(calls: list[Payload], relocation: Relocation, host: Host, root: str) -> set[str]:
    """Not those that a call creates, since they may never have been committed."""
    paths = set()
    for payload in calls:
        call = host.decode(relocation.payload(payload), "")
        for touch in call.events[0].touches if call else ():
            if touch.tool == "shell" and not os.path.exists(touch.path):
                continue  # a word that only looks like a path
            if touch.how != "search" and touch.tool != "create" and is_inside(touch.path, root):
                paths.add(touch.path)
        if len(paths) >= _SAMPLED_FILES:
            break
    return paths
