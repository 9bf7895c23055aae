"""Each host's words for the same few moments, and where its model's text is in a reply."""

import json
import time
from dataclasses import dataclass

from kload import registry
from kload.hosts.launching import add_file_patch


@dataclass(frozen=True)
class Hook:
    payload: dict
    event: str = ""


def _snake(event, **fields):
    return Hook({"hook_event_name": event, "session_id": "s1", **fields})


def _tool(event, name, arguments, **fields):
    return _snake(event, tool_name=name, tool_input=arguments, **fields)


def _claude(path, words):
    return {
        "start": [_snake("SessionStart", source="startup")],
        "prompt": [_snake("UserPromptSubmit", prompt=words)],
        "write": [_tool("PreToolUse", "Write", {"file_path": path}), _snake("PostToolBatch")],
        "skill": [_tool("PreToolUse", "Skill", {"skill": "sk"}), _snake("PostToolBatch")],
        "spawn": [
            _tool("PreToolUse", "Agent", {"subagent_type": "rev", "prompt": words}),
            _snake("SubagentStart", agent_id="c1", agent_type="rev"),
        ],
        "compact": [_snake("PreCompact", trigger="auto"), _snake("SessionStart", source="compact")],
    }


def _codex(path, words):
    return _claude(path, words) | {
        "write": [_tool("PreToolUse", "apply_patch", {"command": add_file_patch(path, "x")})],
        "skill": [_tool("PreToolUse", "Bash", {"command": "cat .claude/skills/sk/SKILL.md"})],
        "spawn": [_snake("SubagentStart", agent_id="c1", agent_type="rev")],
    }


def _grok(path, words):
    moments = {
        "start": [_snake("SessionStart", source="new")],
        "prompt": [_snake("UserPromptSubmit", prompt=words), _tool("PreToolUse", "list_dir", {})],
        "write": [_tool("PreToolUse", "write", {"file_path": path, "content": "x"})],
        "skill": [_tool("PreToolUse", "read_file", {"target_file": ".claude/skills/sk/SKILL.md"})],
        "spawn": [_tool("PreToolUse", "spawn_subagent", {"subagent_type": "rev", "prompt": words})],
        "compact": [_snake("PreCompact", source="auto"), _snake("PostCompact", source="auto")],
    }
    return {
        name: [Hook(h.payload | {"workspaceRoot": "."}) for h in hooks] for name, hooks in moments.items()
    }


def _copilot(path, words):
    def hook(event, **fields):
        return Hook({"sessionId": "s1", "timestamp": int(time.time() * 1000), **fields}, event)

    return {
        "start": [hook("sessionStart", source="new")],
        "prompt": [hook("userPromptTransformed", prompt=words, transformedPrompt=words)],
        "write": [hook("preToolUse", toolName="create", toolArgs={"path": path})],
        "skill": [hook("preToolUse", toolName="skill", toolArgs={"skill": "sk"})],
        "spawn": [hook("subagentStart", agentName="rev", agentType="rev", agentId="c1", parentAgentId="s1")],
        "compact": [hook("preCompact", trigger="auto")],
    }


def _vscode(path, words):
    moments = {
        "start": [_snake("SessionStart", source="new")],
        "prompt": [_snake("UserPromptSubmit", prompt=words)],
        "write": [_tool("PreToolUse", "create_file", {"filePath": path, "content": "x"})],
        "skill": [_tool("PreToolUse", "read_file", {"filePath": ".claude/skills/sk/SKILL.md"})],
        "spawn": [_snake("SubagentStart", agent_id="c1", agent_type="rev")],
        "compact": [_snake("PreCompact", trigger="auto")],
    }
    telling = {"transcript_path": "/storage/GitHub.copilot-chat/transcripts/s1.jsonl"}
    return {name: [Hook(h.payload | telling) for h in hooks] for name, hooks in moments.items()}


def _gemini(path, words):
    def call(name, arguments):
        result = {"llmContent": "Done."}
        return [
            _tool("BeforeTool", name, arguments),
            _tool("AfterTool", name, arguments, tool_response=result),
        ]

    return {
        "start": [_snake("SessionStart", source="startup")],
        "prompt": [_snake("BeforeAgent", prompt=words)],
        "write": call("write_file", {"file_path": path, "content": "x"}),
        "skill": call("activate_skill", {"name": "sk"}),
        "spawn": [_tool("BeforeTool", "invoke_agent", {"agent_name": "rev", "prompt": words})],
        "compact": [_snake("SessionStart", source="clear")],  # only its transcript shows a compression
    }


def _opencode(path, words):
    def hook(event, **fields):
        return Hook({"protocol": 1, "event": event, "session": "s1", **fields})

    def call(name, arguments):
        return [
            hook("before", tool=name, args=arguments),
            hook("after", tool=name, args=arguments, output=""),
        ]

    return {
        "start": [],
        "prompt": [hook("prompt", text=words)],
        "write": call("write", {"filePath": path}),
        "skill": call("skill", {"name": "sk"})[1:],
        "spawn": [
            hook("before", tool="task", args={"subagent_type": "rev", "prompt": words}),
            hook("prompt", start="new", child="c1", agent="rev", text=words),
        ],
        "compact": [hook("compacting"), hook("request", start="compacted")],
    }


def _cursor(path, words):
    """An editor that drops a start's text, so all comes with prompts. test_cursor.py has later ones."""

    def hook(event, **fields):
        common = {"conversation_id": "s1", "cursor_version": "3.12.17", "workspace_roots": ["."]}
        return Hook({"hook_event_name": event, **common, **fields})

    def call(name, **arguments):
        return [
            hook("preToolUse", tool_name=name, tool_input=arguments),
            hook("beforeSubmitPrompt", prompt=""),
        ]

    return {
        "start": [hook("sessionStart")],
        "prompt": [hook("beforeSubmitPrompt", prompt=words)],
        "write": call("Write", file_path=path, content="x"),
        "skill": call("Read", file_path=".claude/skills/sk/SKILL.md"),
        "compact": [hook("preCompact", trigger="auto")],
    }


MOMENTS = {
    "claude": _claude,
    "opencode": _opencode,
    "codex": _codex,
    "copilot": _copilot,
    "gemini": _gemini,
    "grok": _grok,
    "vscode": _vscode,
    "cursor": _cursor,
}
_FOR_THE_USER = ("systemMessage", "report", "message", "mark")


def _texts(data):
    for key, value in data.items():
        if isinstance(value, dict):
            yield from _texts(value)
        elif isinstance(value, str) and key not in _FOR_THE_USER:
            yield key, value


class Player:
    """Plays moments through the real `kload-hook`, with as many commands as an event has parts."""

    def __init__(self, world, host):
        self.world = world
        self.host = host
        self.profile = registry.load(host).PROFILE
        self.outputs = []
        self.standing = ""

    def hooks(self, moment, path="db/001.sql", words="Go on."):
        hooks = MOMENTS[self.host](str(self.world.project / path), words).get(moment, [])
        for hook in hooks:
            if "workspace_roots" in hook.payload:
                hook.payload["workspace_roots"] = [str(self.world.project)]
        return hooks

    def has(self, moment):
        """A host with no channel for a moment leaves it out."""
        return moment in MOMENTS[self.host]("", "")

    @property
    def denies(self):
        return any(channel.kind == "deny" for channel in self.profile.channels)

    @property
    def capacity(self):
        """The most that one event can carry."""
        return max(channel.capacity * channel.parts for channel in self.profile.channels)

    def play(self, *moments, **details):
        """The new text for the model."""
        told = []
        for hook in (hook for moment in moments for hook in self.hooks(moment, **details)):
            for slot in range(max(channel.parts for channel in self.profile.channels)):
                if not (output := self.run(hook.payload, hook.event, slot)):
                    break
                told += self._read(output)
        return "\n".join(told)

    def run(self, payload, event="", slot=0):
        payload = {"cwd": str(self.world.project)} | payload
        output = self.world.hook(self.host, payload, "--slot", str(slot), "--event", event)
        self.outputs.append(output)
        return output

    def _read(self, output):
        for line in output.splitlines():
            for key, text in _texts(json.loads(line)):
                if key != "standing" or text != self.standing:  # standing text is in every reply
                    yield text
                self.standing = text if key == "standing" else self.standing
