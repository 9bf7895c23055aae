"""The page's share of `kload replay`: only the latest sessions, so that a long history does not slow it."""

from __future__ import annotations

from dataclasses import dataclass

from kload.project import Project
from kload.replay import finding, sessions
from kload.replay.outcome import Replayed

_MOST_SESSIONS = 50
_MOST_BYTES = 50_000_000


@dataclass(frozen=True)
class RecentReplay:
    result: Replayed
    left_out: int  # sessions


def of_project(project: Project) -> RecentReplay:
    archive = finding.of_project(project.root)
    chosen: list[finding.PastSession] = []
    room = _MOST_BYTES
    for session in reversed(archive.sessions):
        if session.size <= room and len(chosen) < _MOST_SESSIONS:
            chosen.append(session)
            room -= session.size
    result = sessions.replay(reversed(chosen), project)
    result.passed_over += archive.passed_over
    return RecentReplay(result, len(archive.sessions) - len(chosen))
