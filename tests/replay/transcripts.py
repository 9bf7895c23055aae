"""Transcripts in the shapes that the hosts write. tests/wire/test_replay.py replays real ones."""

import itertools
import json
import re
from datetime import UTC, datetime, timedelta

_numbers = itertools.count()


def _now():
    return (datetime(2026, 3, 1, tzinfo=UTC) + timedelta(seconds=next(_numbers))).isoformat()


def _id():
    return f"id{next(_numbers)}"


class Transcript:
    def text(self):
        return "".join(json.dumps(row) + "\n" for row in self.rows)


class Claude(Transcript):
    def __init__(self, cwd, session=None, agent_id=""):
        self.cwd, self.session, self.agent_id = str(cwd), session or _id(), agent_id
        self.rows = []

    def row(self, kind, **fields):
        row = {"type": kind, "uuid": _id(), "timestamp": _now(), "sessionId": self.session, "cwd": self.cwd}
        if self.agent_id:
            row |= {"isSidechain": True, "agentId": self.agent_id}
        self.rows.append(row | fields)
        return self

    def prompt(self, words="Go on."):
        return self.row("user", message={"role": "user", "content": words})

    def answer(self):
        return self.row("assistant", message={"id": _id(), "content": [{"type": "text", "text": "Done."}]})

    def compact(self):
        return self.row("system", subtype="compact_boundary")

    def call(self, name, **arguments):
        self.call_id = _id()
        block = {"type": "tool_use", "id": self.call_id, "name": name, "input": arguments}
        return self.row("assistant", message={"id": _id(), "content": [block]})

    def result(self, error="", **details):
        block = {
            "type": "tool_result",
            "tool_use_id": self.call_id,
            "content": error,
            "is_error": bool(error),
        }
        return self.row("user", message={"content": [block]}, toolUseResult=details)

    def read(self, path):
        return self.call("Read", file_path=str(path)).result()

    def edit(self, path, error=""):
        return self.call("Edit", file_path=str(path), new_string="x").result(error)

    def shell(self, command, error="", **details):
        return self.call("Bash", command=command).result(error, **details)

    def save(self, world):
        folder = "~/.claude/projects/" + re.sub(r"[^A-Za-z0-9]", "-", self.rows[0]["cwd"])
        name = f"{self.session}/subagents/agent-{self.agent_id}" if self.agent_id else self.session
        return world.write(f"{folder}/{name}.jsonl", self.text())


class Codex(Transcript):
    def __init__(self, cwd, parent=None, agent=""):
        self.cwd, self.id, self.rows = str(cwd), _id(), []
        source = "exec"
        if parent:
            source = {"subagent": {"thread_spawn": {"parent_thread_id": parent.id, "agent_role": agent}}}
        self.row("session_meta", id=self.id, session_id=(parent or self).id, cwd=self.cwd, source=source)

    def row(self, kind, **payload):
        self.rows.append({"timestamp": _now(), "type": kind, "payload": payload})
        return self

    def item(self, kind, **fields):
        return self.row("event_msg", type="item_completed", item={"type": kind, "id": _id(), **fields})

    def prompt(self, words="Go on."):
        return self.item("UserMessage", content=[{"type": "text", "text": words}])

    def edit(self, path, status="completed"):
        changes = {str(path): {"type": "update", "unified_diff": "@@\n+x\n"}}
        return self.item("FileChange", changes=changes, status=status)

    def shell(self, script, status="completed"):
        command = ["/bin/bash", "-lc", script]
        return self.item("CommandExecution", command=command, cwd=f"file://{self.cwd}", status=status)

    def plain_shell(self, script, code=0):
        call_id, arguments = _id(), json.dumps({"cmd": script})
        self.row(
            "response_item", type="function_call", name="exec_command", arguments=arguments, call_id=call_id
        )
        output = f"Wall time: 0 seconds\nProcess exited with code {code}\nOutput:\n"
        return self.row("response_item", type="function_call_output", call_id=call_id, output=output)

    def answer(self):
        return self.row("event_msg", type="task_complete", turn_id=_id())

    def save(self, world):
        return world.write(f"~/.codex/sessions/2026/03/01/rollout-{self.id}.jsonl", self.text())
