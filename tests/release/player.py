"""Plays steps through the hook commands that the release installed, and says what arrived.

Of a reply only the sample texts count, with their order and the key that they come under. kload's own words
around them, and where it cuts parts, are free to change.
"""

import json
import re
from itertools import groupby

from tests.release import projects, recorded
from tests.release.hosts import HOSTS

SCOPES = ("user", "project")
_MARKER = re.compile(rf"DOC-([\w-]+)|({re.escape(projects.MISSING)})")
# Grok has no denial that can carry a rule, so its write is given harmless arguments.
_TURNS_BACK = ("permissionDecision", "decision", "deny", "updatedInput.file_path", "updatedInput.command")


def hook_entries(text):
    """A hook file's groups by event. Copilot's entries have none, so each counts as a group."""
    events = json.loads(text)["hooks"]
    return {event: [{"hooks": [each]} | each for each in listed] for event, listed in events.items()}


def command_of(entry):
    return entry.get("command") or entry["bash"]


class Player:
    """With `every_command` it runs an event's spare commands even after one has found nothing to print."""

    def __init__(self, build, host, *, scope="user", every_command=False, chores=False):
        self.build = build
        self.name = host
        self.host = HOSTS[host](build)
        self.every_command = every_command
        self.chores = chores
        self.entries = {}
        if self.host.hook_files:
            hook_file = self.host.hook_files[SCOPES.index(scope)]
            self.entries = hook_entries(recorded.load("installed")[hook_file]["text"])
        self.replies = []  # each with its event

    def play(self, steps):
        return [{step: self.step(step)} for step in steps]

    def step(self, step):
        """What the replies held, then what the ledger gained."""
        replies, records = len(self.replies), len(self.build.ledger())
        self._act(step)
        return _arrivals(self.replies[replies:]) + _entries(self.build.ledger()[records:])

    def _act(self, step):
        verb, _, rest = step.partition(" ")
        if verb in ("start", "resume", "clear", "compact", "stop", "end_batch"):
            self._fire(getattr(self.host, verb)())
        elif verb == "prompt":
            self._fire(self.host.prompt(rest))
        elif verb == "edit":
            path = self.build.path(rest)
            path.write_text(path.read_text().replace("DOC-", "DOC-edited-"))
        elif verb == "launch":
            for _, key, text in self._fire(self.host.launch(*rest.split(" ", 1))):
                if key == "updatedInput.prompt":
                    self.host.give_task(text)
        elif verb == "start_child":
            self._fire(self.host.start_child(rest))
        elif verb == "as":
            self.host.agent, inner_step = rest.split(" ", 1)
            self._act(inner_step)
            self.host.agent = ""
        elif verb == "spawn":
            agent, task = rest.split(" ", 1)
            self._act(f"launch {agent} {task}")
            self._act(f"as {agent} start_child {task}")
        elif verb == "begin":
            self._fire(self.host.before(*self._call(*rest.split(" ", 1))))
        else:
            self._use_tool(verb, rest)

    def _call(self, kind, target):
        return self.host.call(kind, str(self.build.path(target)) if kind in ("read", "write") else target)

    def _use_tool(self, kind, target):
        """A search finds `target`."""
        call = self._call(kind, target)
        answers = self._fire(self.host.before(*call))
        if not any(key in _TURNS_BACK for _, key, _ in answers):
            self._fire(self.host.after(*call, f"{target}:1:x" if kind == "search" else ""))
        self._fire(self.host.end_batch())

    def _fire(self, hooks):
        """Each text in the replies, after its event and its key."""
        earlier = len(self.replies)
        for event, payload in hooks:
            env = {}
            if self.host.session_variable:
                env[self.host.session_variable] = payload["session_id"]
            for commands in self._command_groups(event, payload):
                for command in commands:
                    done = self.build.run("sh", "-c", command, stdin=json.dumps(payload), env=env)
                    assert (done.returncode, done.stderr) == (0, "")
                    self.replies += [(event, line) for line in done.stdout.splitlines()]
                    if not (done.stdout or self.every_command):
                        break
        return list(_texts(self.replies[earlier:]))

    def _command_groups(self, event, payload):
        if self.name == "opencode":
            return [["kload-hook opencode"]]
        tool = payload.get("tool_name") or payload.get("toolName", "")
        groups = []
        for group in self.entries.get(event, []):
            commands = [command_of(entry) for entry in group["hooks"]]
            if re.fullmatch(group.get("matcher", ".*"), tool):
                groups.append([each for each in commands if self.chores or "--chores" not in each])
        return groups


def leaves(data, path=""):
    """Every plain value or empty container, with a path such as `documents[].name`."""
    if data and isinstance(data, dict):
        for key, value in data.items():
            yield from leaves(value, f"{path}.{key}" if path else key)
    elif data and isinstance(data, list):
        for value in data:
            yield from leaves(value, f"{path}[]")
    else:
        yield path, data


def _texts(replies):
    for event, line in replies:
        reply = json.loads(line)
        specific = reply.pop("hookSpecificOutput", {})
        assert not specific or specific["hookEventName"] == event
        for key, text in leaves(reply | specific):
            yield event, key, str(text)


def _arrivals(replies):
    channels = {}
    for event, key, text in _texts(replies):
        if key == "standing":  # in each of OpenCode's replies, where it replaces the one before
            channels[key] = text
        else:
            channels[f"{event} {key}"] = channels.get(f"{event} {key}", "") + text
    lines = []
    for channel, text in channels.items():
        found = _markers(text)
        if channel.split()[-1] in _TURNS_BACK:
            found.insert(0, "TURNED BACK")
        if found:
            lines.append(f"{channel} = {', '.join(found)}")
    return sorted(lines)


def _markers(text):
    found = []
    for name, missing in _MARKER.findall(text):
        if missing and missing not in found:
            found.append(missing)
        elif name:
            lines = [line for line in text.splitlines() if line.startswith(f"{name} line ")]
            found.append(name if lines == projects.long_lines(name) else f"{name} (not whole)")
    return found


def _entries(records):
    lines = []
    for context, its_records in groupby(records, lambda r: r["agent"] if r["agent_id"] else "main"):
        found = [f"{each['name']} {each['status']}" for r in its_records for each in r["documents"]]
        if found:
            lines.append(f"ledger of {context} = {', '.join(found)}")
    return lines
