"""Claude Code's side of the hook protocol: it runs the installed commands as the host does."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import count

from kload.hosts.claude.install import WIRING

CAP = 10_000
_LABEL = re.compile(r"\[kload part (\d+)/\d+[^\n]*\]\n")
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_ids = count(1)


@dataclass
class Heard:
    """All that the commands of one or more events printed."""

    outputs: list = field(default_factory=list)

    def __add__(self, other):
        return Heard(self.outputs + other.outputs)

    def _specific(self, key):
        return [o["hookSpecificOutput"][key] for o in self.outputs if key in o.get("hookSpecificOutput", {})]

    @property
    def parts(self):
        return sorted(
            self._specific("additionalContext"), key=lambda p: int(m[1]) if (m := _LABEL.match(p)) else 0
        )

    @property
    def context(self):
        """The model's text, its parts put together again."""
        return "".join(_LABEL.sub("", part, count=1) for part in self.parts)

    @property
    def denial(self):
        return "".join(self._specific("permissionDecisionReason"))

    @property
    def rewritten(self):
        return next(iter(self._specific("updatedInput")), None)

    @property
    def coloured_report(self):
        return "\n".join(o["systemMessage"] for o in self.outputs if "systemMessage" in o)

    @property
    def report(self):
        return _COLOUR.sub("", self.coloured_report)


class Claude:
    """One session. `agent_id=` and `agent_type=` on any call put it inside a subagent."""

    def __init__(self, world, session="s1", cwd=None, env=None, scopes=("user",), settings=()):
        self.world, self.session, self.cwd = world, session, cwd or world.project
        self.env = {"CLAUDE_CODE_SESSION_ID": session} | (env or {})
        self.transcript = world.base / f"{session}.jsonl"
        self.wirings = [WIRING.hooks(scope)[0].arrays for scope in scopes]
        for path in settings:
            events = json.loads(path.read_text())["hooks"]
            self.wirings.append({("hooks", event): groups for event, groups in events.items()})

    def fire(self, event, **fields):
        payload = {"session_id": self.session, "transcript_path": str(self.transcript), "cwd": str(self.cwd)}
        stdin = json.dumps(payload | {"hook_event_name": event} | fields)
        commands = [
            hook["command"]
            for arrays in self.wirings
            for group in arrays.get(("hooks", event), [])
            if re.fullmatch(group.get("matcher", ".*"), fields.get("tool_name", ""))
            for hook in group["hooks"]
        ]

        def run(command):
            return self.world.run("sh", "-c", command, cwd=self.cwd, env=self.env, stdin=stdin)

        with ThreadPoolExecutor(len(commands) or 1) as pool:
            finished = list(pool.map(run, dict.fromkeys(commands)))
        assert all(done.returncode == 0 for done in finished)
        heard = Heard([json.loads(done.stdout) for done in finished if done.stdout])
        assert all(len(part.encode("utf-16-le")) // 2 <= CAP for part in heard.parts)
        return heard

    def start(self, source="startup", **fields):
        return self.fire("SessionStart", source=source, **fields)

    def prompt(self, text, **fields):
        return self.fire("UserPromptSubmit", prompt=text, prompt_id=f"p{next(_ids)}", **fields)

    def before(self, tool, arguments, **fields):
        return self.fire(
            "PreToolUse", tool_name=tool, tool_input=arguments, tool_use_id=f"t{next(_ids)}", **fields
        )

    def end_batch(self, **fields):
        return self.fire("PostToolBatch", tool_calls=[f"t{next(_ids)}"], **fields)

    def tool(self, tool, arguments, response=None, **fields):
        """A reply with one tool call, from before the call to the end of its batch."""
        heard = self.before(tool, arguments, **fields)
        if not heard.denial:
            call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": f"t{next(_ids)}"}
            heard += self.fire("PostToolUse", tool_response=response or {}, **call, **fields)
        return heard + self.end_batch(**fields)

    def spawn(self, agent, agent_id=None, task="Do the task."):
        heard = self.before("Agent", {"description": "d", "prompt": task, "subagent_type": agent})
        return heard + self.fire("SubagentStart", agent_id=agent_id or f"a{next(_ids)}", agent_type=agent)
