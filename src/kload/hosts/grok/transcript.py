"""Grok's folder for a session, which a subagent has too."""

from __future__ import annotations

import os

from kload.hosts import jsonlines, mapping, text
from kload.model import Utterance
from kload.project import folders
from kload.record import Record
from kload.store import jsontext, safe_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_UNQUOTED = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.~"
_SUMMARY_BYTES = 64_000
_OPENING_BYTES = 2 << 20
_OPENING_LINES = 8
_DEEPEST_NESTING = 10
_PARENTS: dict[str, dict[str, str]] = {}  # by the place searched, then by subagent


def session_folder(transcript: str, session: str, cwd: str) -> str:
    if transcript:
        return os.path.dirname(transcript)
    return os.path.join(folders.expand_own("{grok}", cwd), "sessions", _url_quoted(cwd), safe_name(session))


def _url_quoted(path: str) -> str:
    """As `urllib.parse.quote(path, safe="")`, whose import is too slow for the hook."""
    quoted = ""
    for byte in path.encode("utf-8", "replace"):
        if byte in _UNQUOTED:
            quoted += chr(byte)
        else:
            quoted += f"%{byte:02X}"
    return quoted


def history(folder: str) -> str:
    return os.path.join(folder, "chat_history.jsonl")


def agent_of(folder: str) -> str:
    """The agent that a session runs as, unless it is Grok's own."""
    agent = text(_summary(folder), "agent_name")
    return "" if agent.startswith("grok-build") else agent


def is_subagent(folder: str) -> bool:
    return text(_summary(folder), "session_kind").startswith("subagent")


def _summary(folder: str) -> dict[str, Any]:
    data = jsonlines.head(os.path.join(folder, "summary.json"), _SUMMARY_BYTES)
    return next(iter(jsonlines.entries(data.replace(b"\n", b" "), b"agent_name")), {})


class MainThread(Record):
    session: str = ""
    cwd: str = ""
    root: str = ""  # of its checkout; empty outside git


def main_thread(folder: str) -> MainThread:
    """The one that the subagent with this folder descends from; empty where no parent is found."""
    found = ""
    for _ in range(_DEEPEST_NESTING):
        folder = _parent_folder(folder)
        if not folder:
            break
        found = folder
        if not is_subagent(folder):
            break
    summary = _summary(found) if found else {}
    cwd, root = text(mapping(summary, "info"), "cwd"), text(summary, "git_root_dir")
    return MainThread(os.path.basename(found), cwd, root and os.path.normpath(root))


def _parent_folder(folder: str) -> str:
    """Names sort by age, and a parent is nearly always a recent session of the same working folder."""
    own_place, child = os.path.split(folder)
    for place in (own_place, *_newest_first(os.path.dirname(own_place))):
        for session in _newest_first(place):
            if os.path.exists(os.path.join(session, "subagents", child)):
                return session
    return ""


def _newest_first(folder: str) -> list[str]:
    try:
        return [os.path.join(folder, name) for name in sorted(os.listdir(folder), reverse=True)]
    except (OSError, ValueError):
        return []


def parent(path: str) -> str:
    """The session that spawned the subagent with this history, if any. Only the parent's folder tells."""
    import glob  # it brings `re`, and the hook loads this module but never asks this

    folder, child = os.path.split(os.path.dirname(path))
    for place in (glob.escape(folder), os.path.join(glob.escape(os.path.dirname(folder)), "*")):
        if place not in _PARENTS:  # a search for each subagent would take the square of their number
            parents = {}
            for found in glob.iglob(os.path.join(place, "*", "subagents", "*")):
                session, _, subagent = found.split(os.sep)[-3:]
                parents[subagent] = session
            _PARENTS[place] = parents
        if child in _PARENTS[place]:
            return _PARENTS[place][child]
    return ""


def files_read(path: str) -> list[str] | None:
    """The instruction files that the process which keeps this history read when it started."""
    record = jsontext.read_object(os.path.join(os.path.dirname(path), "prompt_context.json"))
    listed = record.get("agents_md_files")
    if not isinstance(listed, list):
        return None
    return [text(each, "content") for each in listed if isinstance(each, dict)]


def opening(path: str) -> str | None:
    """The messages that give the model its instruction files. None until a prompt follows them."""
    lines = jsonlines.head(path, _OPENING_BYTES).split(b"\n", _OPENING_LINES)[:_OPENING_LINES]
    found: list[str] = []
    for entry in jsonlines.entries(b"\n".join(lines), b'"type":"user"'):
        said = "\n".join(jsonlines.texts_of(entry.get("content")))
        if "prompt_index" in entry or said.startswith("<user_query>"):
            return "\n".join(found)
        if said.startswith("<user_info>") or entry.get("synthetic_reason") == "project_instructions":
            found.append(said)
    return None


def texts(path: str) -> list[str] | None:
    """Grok writes its history some time after its hooks run, so only what a later entry closes is certain."""
    entries = jsonlines.read(path, b'"type":"user"', b'"type":"assistant"') or []
    while entries and entries[-1].get("type") == "user" and "prompt_index" not in entries[-1]:
        entries.pop()
    found = []
    for entry in entries:
        if entry.get("type") == "user":
            found += jsonlines.texts_of(entry.get("content"))
    return found or None


def messages(path: str) -> list[Utterance]:
    """The conversation. Grok's preamble and all hook text pass for the user's too."""
    found = []
    for entry in jsonlines.read(path, b'"type":"assistant"', b"<user_query>") or []:
        role = text(entry, "type")
        for said in jsonlines.texts_of(entry.get("content")):
            if said and (role == "assistant" or said.startswith("<user_query>")):
                found.append(
                    Utterance(role, said.removeprefix("<user_query>").removesuffix("</user_query>").strip())
                )
    return found
