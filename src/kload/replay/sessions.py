"""Replaying the hosts' transcripts."""

from __future__ import annotations

import os
from collections.abc import Iterable

from kload import registry
from kload.hosts import recordings
from kload.hosts.recordings import DamagedTranscript, PastCall
from kload.model import AfterTool, BeforeTool, HookCall, SkillLoad, Spawn
from kload.project import Project
from kload.replay import relocation
from kload.replay.finding import PassedOver, PastSession
from kload.replay.habits import Observer
from kload.replay.outcome import Replayed
from kload.replay.player import Player, ReplayedProject
from kload.replay.relocation import AnotherProject, Relocation
from kload.replay.tally import Tally
from kload.store import is_inside


def replay(sessions: Iterable[PastSession], project: Project) -> Replayed:
    """`sessions` are in the order in which they began."""
    run = _Run(project)
    for session in sessions:
        run.add(session)
    run.result.rules = run.tally.rules
    return run.result


class _Run:
    def __init__(self, project: Project) -> None:
        self._root = project.root
        self._views: dict[tuple[str, str], Project] = {}
        self._counted: set[str] = set()  # the keys of earlier sessions' calls
        self.result = Replayed(self._view(project.profile.name, project.root))
        self.tally = Tally(self.result.project)

    def _view(self, host: str, cwd: str) -> Project:
        """The project as a session that starts in this folder has it."""
        if not (is_inside(cwd, self._root) and os.path.isdir(cwd)):
            cwd = self._root
        if (host, cwd) not in self._views:
            self._views[host, cwd] = ReplayedProject(cwd, registry.load(host).PROFILE)
        return self._views[host, cwd]

    def add(self, session: PastSession) -> None:
        calls = self._read(session)
        if not calls:
            return
        payloads = [call.payload for call in calls]
        host = registry.load(session.host)
        try:
            moved = relocation.of_session(payloads, host, self._root, is_local=session.is_local)
        except AnotherProject as error:
            self.result.passed_over.append(PassedOver(session.threads[0].path, str(error)))
            return
        self.result.sessions[session.host] += 1
        self.result.note_day(session.started)
        self._play(session, calls, moved)

    def _read(self, session: PastSession) -> list[PastCall]:
        """All of it first, so that a damaged file counts for nothing."""
        recorder = recordings.recorders()[session.host]
        while session.threads:
            calls: dict[object, PastCall] = {}
            try:
                for number, call in enumerate(recorder.calls(session.threads)):
                    calls.setdefault(call.key or number, call)  # a forked subagent repeats its parent
            except DamagedTranscript as damage:
                self.result.passed_over.append(PassedOver(damage.path, damage.cause))
                session.drop(damage.path)
            else:
                return list(calls.values())
        return []

    def _play(self, session: PastSession, calls: list[PastCall], moved: Relocation) -> None:
        """What a session has copied from an earlier one shapes its state, but is not counted again."""
        host = registry.load(session.host)
        player = Player(self._view(session.host, moved.text(session.threads[0].cwd)))
        observer = Observer(self.result.habits, self._root)
        contexts = set()
        for past in calls:
            call = host.decode(moved.payload(past.payload), "")
            if call is None:
                continue
            call = _with_outcome(call.replace(session=session.id), past)
            decisions = list(player.play(call))
            if past.key in self._counted:
                continue
            for decision in decisions:
                self.tally.count(decision, call)
            observer.see(call)
            contexts.add(call.agent_id)
            self.result.tool_calls += isinstance(call.events[0], (BeforeTool, Spawn, SkillLoad))
        self.result.contexts += len(contexts)
        self._counted.update(past.key for past in calls if past.key)


def _with_outcome(call: HookCall, past: PastCall) -> HookCall:
    result = call.event(AfterTool)
    return call.replace(events=(result.replace(failed=True),)) if result and past.failed else call
