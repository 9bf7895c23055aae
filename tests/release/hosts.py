"""Each host's payloads for the same few moments. A moment is a list of `(event, payload)`."""

import json
import time

CHILD = "c1"
GROK_CHILD_HISTORY = "~/child/chat_history.jsonl"


class Host:
    hook_files = ()  # the user's, and the project's
    session_variable = ""

    def __init__(self, build):
        self.build = build
        self.session = "s1"
        self.agent = ""  # set while the moments are a subagent's
        self.transcript = build.home / "transcript.jsonl"

    def give_task(self, task):
        """A hook has rewritten the task of the subagent that is being launched."""


class Claude(Host):
    """Codex, Grok and Gemini CLI took their payloads from these."""

    hook_files = ("~/.claude/settings.json", ".claude/settings.json")
    session_variable = "CLAUDE_CODE_SESSION_ID"

    def hook(self, event, **fields):
        payload = {"hook_event_name": event, "session_id": self.session, "cwd": str(self.build.project)}
        if self.agent:
            payload |= {"agent_id": CHILD, "agent_type": self.agent}
        if self.transcript.exists():
            payload["transcript_path"] = str(self.transcript)
        return event, payload | fields

    def call(self, kind, target):
        """The tool's name and arguments."""
        return {
            "read": ("Read", {"file_path": target}),
            "write": ("Write", {"file_path": target}),
            "search": ("Grep", {"pattern": "x"}),
            "shell": ("Bash", {"command": target}),
            "skill": ("Skill", {"skill": target}),
        }[kind]

    def start(self):
        return [self.hook("SessionStart", source="startup")]

    def resume(self):
        return [self.hook("SessionStart", source="resume")]

    def clear(self):
        return [self.hook("SessionStart", source="clear")]

    def compact(self):
        return [self.hook("PreCompact", trigger="auto"), self.hook("SessionStart", source="compact")]

    def stop(self):
        return [self.hook("Stop")]

    def prompt(self, words):
        return [self.hook("UserPromptSubmit", prompt=words)]

    def before(self, tool, arguments):
        return [self.hook("PreToolUse", tool_name=tool, tool_input=arguments)]

    def after(self, tool, arguments, output):
        return [
            self.hook("PostToolUse", tool_name=tool, tool_input=arguments, tool_response=self.result(output))
        ]

    def result(self, output):
        return {"content": output}

    def end_batch(self):
        return [self.hook("PostToolBatch")]

    def launch(self, agent, task):
        return self.before("Agent", {"subagent_type": agent, "prompt": task})

    def start_child(self, task):
        return [self.hook("SubagentStart")]


class Codex(Claude):
    hook_files = ("~/.codex/hooks.json", ".codex/hooks.json")
    session_variable = ""

    def call(self, kind, target):
        patch = f"*** Begin Patch\n*** Add File: {target}\n+x\n*** End Patch\n"
        return {
            "read": ("Bash", {"command": f"cat {target}"}),
            "write": ("apply_patch", {"command": patch}),
            "search": ("Bash", {"command": "rg x"}),
            "shell": ("Bash", {"command": target}),
            "skill": ("Bash", {"command": f"cat .claude/skills/{target}/SKILL.md"}),
        }[kind]

    def result(self, output):
        return output

    def end_batch(self):
        return [self.hook("PreModelRequest", kind="sampling")]

    def launch(self, agent, task):
        return []

    def start_child(self, task):
        return [self.hook("SubagentStart"), *self.prompt(task)]


class Grok(Claude):
    hook_files = ("~/.grok/hooks/kload.json", ".grok/hooks/kload.json")
    session_variable = "GROK_SESSION_ID"

    def hook(self, event, **fields):
        project = str(self.build.project)
        payload = {"hook_event_name": event, "session_id": self.session, "cwd": project}
        if self.agent:
            history = str(self.build.path(GROK_CHILD_HISTORY))
            payload |= {"session_id": CHILD, "subagentType": self.agent, "transcript_path": history}
        return event, payload | {"workspaceRoot": project} | fields

    def give_task(self, task):
        message = {"type": "user", "prompt_index": 0, "content": [{"type": "text", "text": task}]}
        self.build.write(GROK_CHILD_HISTORY, json.dumps(message, separators=(",", ":")) + "\n")

    def call(self, kind, target):
        return {
            "read": ("read_file", {"target_file": target}),
            "write": ("write", {"file_path": target, "content": "x"}),
            "search": ("grep", {"pattern": "x"}),
            "shell": ("run_terminal_command", {"command": target}),
            "skill": ("read_file", {"target_file": f".claude/skills/{target}/SKILL.md"}),
        }[kind]

    def start(self):
        return [self.hook("SessionStart", source="new")]

    def compact(self):
        return [self.hook("PreCompact", source="auto"), self.hook("PostCompact", source="auto")]

    def prompt(self, words):
        """With a first tool call, since only those take text."""
        return [*super().prompt(words), *self.before("list_dir", {}), *self.after("list_dir", {}, "")]

    def result(self, output):
        return {"stdout": list(output.encode())}

    def end_batch(self):
        return []

    def launch(self, agent, task):
        return self.before("spawn_subagent", {"subagent_type": agent, "prompt": task})

    def start_child(self, task):
        return self.prompt(task)


class Gemini(Claude):
    hook_files = ("~/.gemini/settings.json", ".gemini/settings.json")
    session_variable = ""

    def note(self, **message):
        """The host's own record, from which kload learns of a compression and of who made a call."""
        size = self.transcript.stat().st_size if self.transcript.exists() else 0
        with self.transcript.open("a") as record:
            print(json.dumps({"id": f"m{size}", **message}, separators=(",", ":")), file=record)

    def call(self, kind, target):
        return {
            "read": ("read_file", {"file_path": target}),
            "write": ("write_file", {"file_path": target, "content": "x"}),
            "search": ("grep_search", {"pattern": "x"}),
            "shell": ("run_shell_command", {"command": target}),
            "skill": ("activate_skill", {"name": target}),
        }[kind]

    def start(self):
        self.note(sessionId=self.session)
        return super().start()

    def compact(self):
        self.note(type="gemini", content=[{"text": "Got it. Thanks for the additional context!"}])
        return [self.hook("PreCompress", trigger="manual"), *self.end_batch()]

    def stop(self):
        return [self.hook("AfterAgent")]

    def prompt(self, words):
        return [self.hook("BeforeAgent", prompt=words), *self.end_batch()]

    def before(self, tool, arguments):
        self.note(type="gemini", toolCalls=[{"name": tool, "status": "scheduled"}])
        return [self.hook("BeforeTool", tool_name=tool, tool_input=arguments)]

    def after(self, tool, arguments, output):
        result = {"llmContent": output}
        return [self.hook("AfterTool", tool_name=tool, tool_input=arguments, tool_response=result)]

    def end_batch(self):
        opening = {"role": "user", "content": "<session_context></session_context>"}
        return [self.hook("BeforeModel", llm_request={"messages": [opening]})]

    def launch(self, agent, task):
        return self.before("invoke_agent", {"agent_name": agent, "prompt": task})

    def start_child(self, task):
        return []


class Copilot(Host):
    hook_files = ("~/.copilot/hooks/kload.json", ".github/hooks/kload.json")

    def hook(self, event, **fields):
        payload = {"sessionId": self.session, "cwd": str(self.build.project)}
        if self.agent:
            payload |= {"agentId": CHILD, "agentType": self.agent, "parentAgentId": self.session}
        return event, payload | {"timestamp": int(time.time() * 1000)} | fields

    def call(self, kind, target):
        return {
            "read": ("view", {"path": target}),
            "write": ("create", {"path": target}),
            "search": ("grep", {"pattern": "x"}),
            "shell": ("bash", {"command": target}),
            "skill": ("skill", {"skill": target}),
        }[kind]

    def start(self):
        return [self.hook("sessionStart", source="new")]

    def resume(self):
        return [self.hook("sessionStart", source="resume")]

    def clear(self):
        self.session = "s2"
        return self.start()

    def compact(self):
        return [self.hook("preCompact", trigger="auto")]

    def stop(self):
        return [self.hook("agentStop", stopReason="end_turn")]

    def prompt(self, words):
        return [self.hook("userPromptTransformed", prompt=words, transformedPrompt=words)]

    def before(self, tool, arguments):
        return [self.hook("preToolUse", toolName=tool, toolArgs=arguments)]

    def after(self, tool, arguments, output):
        result = {"textResultForLlm": output}
        return [self.hook("postToolUse", toolName=tool, toolArgs=arguments, toolResult=result)]

    def end_batch(self):
        return []

    def launch(self, agent, task):
        return []

    def start_child(self, task):
        return [self.hook("subagentStart", agentName=self.agent), *self.prompt(task)]


class OpenCode(Host):
    """What the shim sends."""

    pending_start = ""  # the shim tells of a start with the next prompt

    def hook(self, event, **fields):
        payload = {"protocol": 1, "event": event, "session": self.session, "cwd": str(self.build.project)}
        if self.agent:
            payload |= {"child": CHILD, "agent": self.agent}
        return event, payload | fields

    def call(self, kind, target):
        return {
            "read": ("read", {"filePath": target}),
            "write": ("write", {"filePath": target}),
            "search": ("grep", {"pattern": "x"}),
            "shell": ("bash", {"command": target}),
            "skill": ("skill", {"name": target}),
        }[kind]

    def start(self):
        self.pending_start = "new"
        return []

    def resume(self):
        self.pending_start = "resumed"
        return []

    def clear(self):
        self.session = "s2"
        return self.start()

    def compact(self):
        return [self.hook("compacting"), self.hook("request", start="compacted")]

    def stop(self):
        return [self.hook("idle")]

    def prompt(self, words):
        start, self.pending_start = self.pending_start, ""
        return [self.hook("prompt", start=start, text=words)]

    def before(self, tool, arguments):
        return [self.hook("before", tool=tool, args=arguments)] if tool in ("task", "write", "bash") else []

    def after(self, tool, arguments, output):
        return [self.hook("after", tool=tool, args=arguments, output=output)]

    def end_batch(self):
        return [self.hook("request")]

    def launch(self, agent, task):
        return self.before("task", {"subagent_type": agent, "prompt": task})

    def start_child(self, task):
        return [self.hook("prompt", start="new", text=task)]


HOSTS = {
    "claude": Claude,
    "opencode": OpenCode,
    "codex": Codex,
    "copilot": Copilot,
    "gemini": Gemini,
    "grok": Grok,
}
