"""Whose hook call this is. A subagent's prompts and tool calls come with its parent's ids, so we replay the
transcript: while a thread's subagents run, it waits, and the model's replies are theirs.

Nothing says which of several running subagents a reply is for. We take the one that has waited longest.
"""

from __future__ import annotations

from kload.hosts import jsonlines, mapping, text
from kload.hosts.vscode import transcript
from kload.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Only the first tells hooks of its start. The others, which some models get, end with a plain `Stop`.
SPAWN_TOOLS = ("runSubagent", "search_subagent", "explore_subagent", "execution_subagent")


class Caller(Record):
    id: str = ""  # of the tool call that launched it; empty for the main thread
    agent: str = ""
    task: str = ""
    parent: str = ""


MAIN = Caller()


class _Replay:
    def __init__(self, path: str) -> None:
        self.running: list[Caller] = []  # the one that has waited longest is first
        self.callers: dict[str, Caller] = {}  # by tool call
        data = jsonlines.tail(path, transcript.RECENT_BYTES)
        if b'ubagent"' in data:  # as each of those names ends
            for entry in jsonlines.entries(data, b'.message"', b'"tool.execution_'):
                self._note(text(entry, "type"), mapping(entry, "data"))

    def next_to_ask(self) -> Caller:
        parents = {each.parent for each in self.running}
        return next((each for each in self.running if each.id not in parents), MAIN)

    def given(self, task: str) -> Caller:
        return next((each for each in self.running if each.task.strip() == task.strip()), MAIN)

    def _note(self, kind: str, data: dict[str, Any]) -> None:
        call = text(data, "toolCallId")
        if kind == "tool.execution_start" and text(data, "toolName") in SPAWN_TOOLS:
            arguments, parent = mapping(data, "arguments"), self.callers.get(call, MAIN)
            self.running.append(
                Caller(call, text(arguments, "agentName"), text(arguments, "prompt", "query"), parent.id)
            )
        elif kind == "tool.execution_complete":
            self.running = [each for each in self.running if each.id != call]
        elif kind == "user.message" and self.given(text(data, "content")) is MAIN:
            self.running = []  # the user speaks, so these were cut off, as by a closed window
        elif kind == "assistant.message":
            self._note_reply(data.get("toolRequests"))

    def _note_reply(self, requests: object) -> None:
        caller = self.next_to_ask()
        for request in requests if isinstance(requests, list) else []:
            if isinstance(request, dict):
                self.callers[text(request, "toolCallId")] = caller
        if caller is not MAIN:
            self.running.remove(caller)
            self.running.append(caller)


def of_prompt(path: str, prompt: str) -> Caller:
    return _Replay(path).given(prompt)


def of_tool_call(path: str, call: str) -> Caller:
    replay = _Replay(path)
    return replay.callers.get(call, replay.next_to_ask())


def of_request(path: str) -> Caller:
    """The thread that is about to ask the model."""
    return _Replay(path).next_to_ask()
