"""The stand-in model's mind: it tells whose request it has, records it, and plays that thread's next step."""

import re
import threading
import uuid
from collections import deque
from collections.abc import Mapping, Sequence

from kload.hosts.launching import Call, Launch, Site
from kload.verify.protocols import Reply
from kload.verify.recording import Request
from kload.verify.script import MAIN, SUMMARY, Compact, Finish, Meanwhile, Spawn, Step, marker, to_call

# A marker before a quote is inside a tool call that a host has written out as text.
_MARKER = re.compile(r'\[thread:([^\]\s]+)\](?!\\?"[,}])')
_START_SECONDS = 20
_FINISH_SECONDS = 90
_COMPACTION_WAITS = 10


class Player:
    def __init__(self, launch: Launch, site: Site, scripts: Mapping[str, Sequence[Step]]) -> None:
        self.requests: list[Request] = []
        self._launch = launch
        self._site = site
        self._tools = launch.tools(site)
        self._scripts = {thread: deque(steps) for thread, steps in scripts.items()}
        self._children: dict[str, set[str]] = {}
        self._finished: set[str] = set()
        self._summaries: dict[str, str] = {}
        self._waits: dict[str, int] = {}
        self._changed = threading.Condition()

    def answer(self, request: Request) -> Reply:
        launch = self._launch
        request.thread = thread = _thread(request)
        asked = "\n".join([request.system, *(message.text for message in request.messages[-2:])])
        last = "\n".join([request.system, *(message.text for message in request.messages[-1:])])
        with self._changed:
            self.requests.append(request)
            if thread and any(mark in asked for mark in launch.compaction_marks):
                request.kind = "compaction"
                self._summaries[thread] = summary = f"{SUMMARY} ({len(self.requests)})"
                return _reply(f"<summary>{summary} {marker(thread)}</summary>")
            if not thread or not request.tools or any(mark in last for mark in launch.side_answers):
                request.kind = "side"
                answers = (text for mark, text in launch.side_answers.items() if mark in asked)
                return _reply(next(answers, "Nothing to add."))
            if self._waits.get(thread) and self._summaries.get(thread, SUMMARY) not in request.text:
                request.kind = "waiting"
                self._waits[thread] -= 1
                return _reply(calls=[self._tools.shell("echo wait")])
            self._waits.pop(thread, None)
            self._changed.notify_all()
            self._await_children(thread)
            return self._play(thread)

    def _await_children(self, thread: str) -> None:
        """Keep a parent waiting, or a host that spawns in the background would exit under its children."""
        children = self._children.pop(thread, set())
        if self._launch.spawns_in_background and self._changed.wait_for(
            lambda: children <= {request.thread for request in self.requests}, _START_SECONDS
        ):
            self._changed.wait_for(lambda: children <= self._finished, _FINISH_SECONDS)

    def _play(self, thread: str) -> Reply:
        script = self._scripts.get(thread)
        step = script.popleft() if script else Finish()
        if isinstance(step, Meanwhile):
            step.do()
            return self._play(thread)
        if isinstance(step, Finish):
            self._finished.add(thread)
            self._changed.notify_all()
            if thread != MAIN and self._tools.hand_back:
                return _reply(calls=[self._tools.hand_back(step.text)])
            return _reply(step.text)
        actions = step if isinstance(step, Sequence) else [step]
        for action in actions:
            if isinstance(action, Spawn):
                self._scripts[action.thread] = deque(action.steps)
                self._children.setdefault(thread, set()).add(action.thread)
        calls = [to_call(action, self._tools, self._site.project) for action in actions]
        if Compact() not in actions:
            return _reply(calls=calls)
        if self._launch.compacts_in_background:
            self._waits[thread] = _COMPACTION_WAITS
        if self._launch.pause and thread == MAIN:
            return _reply(self._launch.pause, tokens=self._launch.full_context)
        return _reply(calls=calls, tokens=self._launch.full_context)


def _thread(request: Request) -> str | None:
    # The last marker counts, as a forked child has its parent's too. Tool results only echo markers.
    said = "\n".join(message.text for message in request.messages if message.role != "tool")
    found = _MARKER.findall(said) or _MARKER.findall(request.system)
    return found[-1] if found else None


def _reply(text: str = "", calls: Sequence[Call] = (), tokens: int = 100) -> Reply:
    return Reply(uuid.uuid4().hex, text, {f"call_{uuid.uuid4().hex[:24]}": call for call in calls}, tokens)
