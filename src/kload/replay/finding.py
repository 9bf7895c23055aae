"""Which sessions there are to replay, and which files hold each."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterator
from dataclasses import dataclass, field

from kload.hosts import recordings
from kload.hosts.recordings import DamagedTranscript, Recording
from kload.project import folders
from kload.store import files, has_dot_git, is_inside


@dataclass(frozen=True)
class PassedOver:
    path: str
    cause: str


@dataclass
class PastSession:
    host: str
    id: str
    # By agent id, every copy of that thread's transcript, the longest first.
    copies: dict[str, list[Recording]] = field(default_factory=dict)
    size: int = 0  # of the longest copies together
    is_local: bool = False  # it ran in this project, on this machine

    @property
    def threads(self) -> list[Recording]:
        """The main thread first."""
        longest = [copies[0] for copies in self.copies.values() if copies]
        return sorted(longest, key=lambda recording: (bool(recording.agent_id), recording.started))

    @property
    def started(self) -> str:
        return self.threads[0].started

    def drop(self, path: str) -> None:
        """The next longest copy takes its place."""
        for agent_id, copies in self.copies.items():
            self.copies[agent_id] = [each for each in copies if each.path != path]


@dataclass
class Archive:
    sessions: list[PastSession]  # the oldest first
    passed_over: list[PassedOver]


def of_project(root: str) -> Archive:
    """What the hosts on this machine keep of the project and its worktrees."""
    worktrees = _worktrees(root)
    places = []
    for recorder in recordings.recorders().values():
        for worktree in worktrees:
            places += recorder.folders(worktree)
    archive = _read(list(dict.fromkeys(places)), root)
    archive.sessions = [session for session in archive.sessions if session.is_local]
    return archive


def in_folder(folder: str, root: str) -> Archive:
    return _read([folder], root)


def _read(places: list[str], root: str) -> Archive:
    recorders, worktrees = recordings.recorders(), _worktrees(root)
    sessions: dict[tuple[str, str], PastSession] = {}
    passed_over: list[PassedOver] = []
    sizes = {}
    for path in _transcripts(places, passed_over):
        try:
            sizes[path] = os.path.getsize(path)
            host, recording = _identified(path, recorders)
        except DamagedTranscript as damage:
            passed_over.append(PassedOver(path, damage.cause))
        except OSError as error:
            passed_over.append(PassedOver(path, files.cause(error)))
        else:
            if recording.session:
                session = sessions.setdefault((host, recording.session), PastSession(host, recording.session))
                session.copies.setdefault(recording.agent_id, []).append(recording)
    for session in sessions.values():
        for copies in session.copies.values():
            copies.sort(key=lambda recording: -sizes[recording.path])
        session.size = sum(sizes[recording.path] for recording in session.threads)
        session.is_local = _is_in(session.threads[0].cwd, worktrees)
    return Archive(
        sorted(sessions.values(), key=lambda session: (session.started, session.size)), passed_over
    )


def _transcripts(places: list[str], passed_over: list[PassedOver]) -> Iterator[str]:
    def note(error: OSError) -> None:
        passed_over.append(PassedOver(error.filename, files.cause(error)))

    for place in filter(os.path.isdir, places):
        for folder, below, names in os.walk(place, onerror=note):
            below.sort()
            for name in sorted(names):
                if name.endswith(".jsonl"):
                    yield os.path.join(folder, name)


def _identified(path: str, recorders: dict[str, recordings.Recorder]) -> tuple[str, Recording]:
    if not os.path.isfile(path):
        raise DamagedTranscript(path, "is not a regular file")
    opening = recordings.opening(path)
    if not opening:
        return "", Recording(path)
    for host, recorder in recorders.items():
        recording = recorder.identify(path, opening)
        if recording:
            return host, recording
    raise DamagedTranscript(path, f"is not a transcript of {recordings.titles()}")


def _worktrees(root: str) -> list[str]:
    """The project's root, and those of the other worktrees of its repository."""
    found = [root]
    shared = folders.repository(root)
    if os.path.basename(shared) == ".git":
        found.append(os.path.dirname(shared))
    for pointer in glob.glob(os.path.join(glob.escape(shared), "worktrees", "*", "gitdir")):
        try:
            named = os.path.join(os.path.dirname(pointer), files.read_text(pointer, 4096).strip())
            worktree = os.path.dirname(os.path.realpath(named))
        except (OSError, ValueError):
            continue
        if folders.repository(worktree) == shared:
            found.append(worktree)
    return list(dict.fromkeys(found))


def _is_in(cwd: str, worktrees: list[str]) -> bool:
    """A folder that has been deleted counts, and one in a repository of its own does not."""
    if not os.path.isabs(cwd) or not cwd.isprintable():
        return False
    real = os.path.realpath(cwd)
    if not any(is_inside(real, worktree) for worktree in worktrees):
        return False
    root = folders.project_chain(real)[-1]
    return root in worktrees or not has_dot_git(root)
