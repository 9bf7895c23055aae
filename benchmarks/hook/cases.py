"""The events that are timed, as Claude Code's payloads to the commands that `kload install` wrote."""

import json
import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

from benchmarks.hook import projects
from benchmarks.hook.projects import Size
from benchmarks.hook.timing import Case, Step

_ids = count()


class Session:
    """A session that has started, in a project of this size."""

    def __init__(self, work: Path, env: dict[str, str], size: Size, *, started: bool = True) -> None:
        self.root = projects.build(work / re.sub(r"\W+", "-", str(size)), size)
        self.id = f"session-{next(_ids)}"
        self.env = env | {"CLAUDE_CODE_SESSION_ID": self.id}
        self.hooks = json.loads(Path(env["HOME"], ".claude/settings.json").read_text())["hooks"]
        if started:
            self.step("SessionStart", source="startup").run()

    def step(self, event: str, *, whole: bool = False, **fields: object) -> Step:
        """The event's first command or, with `whole`, all that the host would start."""
        commands = [
            hook["command"]
            for group in self.hooks[event]
            if re.fullmatch(group.get("matcher", ".*"), str(fields.get("tool_name", "")))
            for hook in group["hooks"]
        ]
        payload = {"hook_event_name": event, "session_id": self.id, "cwd": str(self.root)}
        payload |= {"transcript_path": "", "prompt_id": str(next(_ids)), **fields}
        return Step(commands if whole else commands[:1], self.root, self.env, json.dumps(payload))

    def prompt(self, text: str, **options) -> Step:
        return self.step("UserPromptSubmit", prompt=text, **options)

    def read(self, path: str, **options) -> Step:
        return self.step("PreToolUse", tool_name="Read", tool_input={"file_path": path}, **options)

    def call(self, tool: str, arguments: dict[str, str]) -> list[Step]:
        """All the commands of a reply with one tool call."""
        call = {"tool_name": tool, "tool_input": arguments, "whole": True}
        steps = [self.step("PreToolUse", **call), self.step("PostToolUse", **call, tool_response={})]
        return [step for step in [*steps, self.step("PostToolBatch", whole=True)] if step.commands]

    def age(self, events: int, folders: int) -> None:
        """Reads in one folder after another, each of which has a rule."""

        def read(number: int) -> None:
            step = self.read(f"src/m{number % folders}/f{number}.py")
            options = {"cwd": step.cwd, "env": step.env, "stdout": subprocess.DEVNULL}
            subprocess.run(step.commands[0], shell=True, input=step.stdin.encode(), check=True, **options)

        with ThreadPoolExecutor(2) as pool:
            list(pool.map(read, range(events)))

    def launch(self, agent: str, **options) -> Step:
        return self.step("SubagentStart", agent_id=f"a{next(_ids)}", agent_type=agent, **options)

    def spawn(self, agent: str) -> list[Step]:
        arguments = {"subagent_type": agent, "prompt": "Do the task."}
        before = self.step("PreToolUse", whole=True, tool_name="Agent", tool_input=arguments)
        return [before, self.launch(agent, whole=True)]


def _question(sentences: int) -> str:
    """One sentence in the words of a note, among others that are about nothing in particular."""
    number = next(_ids) % 1000
    filler = [" ".join(projects.words((number, index), 10)) for index in range(sentences - 1)]
    return ". ".join([*filler, " ".join(projects.note_words(number)[:8])]) + "?"


def every(work: Path, env: dict[str, str], scale: int, events: int) -> list[Case]:
    team, monorepo = Size(agents=200, rules=100).times(scale), Size(rules=1000, files=100_000).times(scale)
    small, large = Size(notes=1000).times(scale), Size(notes=10_000).times(scale)
    mixed = Size(agents=200, notes=1000).times(scale)

    def session(size: Size) -> Session:
        return Session(work, env, size)

    for size in (small, large):
        subprocess.run(
            ["kload", "vault", "index"], cwd=session(size).root, env=env, capture_output=True, check=True
        )
    steady, crowded, old = session(team), session(monorepo), session(team)
    old.age(events, team.rules)
    young = session(team)
    young.age(100, team.rules)

    def cold() -> list[Step]:
        state = work / "cold-state"
        shutil.rmtree(state, ignore_errors=True)
        fresh = Session(work, env | {"KLOAD_HOME": str(state)}, mixed, started=False)
        return [fresh.prompt(_question(1), agent_type="agent-0")]

    def command(line: str):
        return lambda: [Step([line], steady.root, env)]

    def whole(event: str, **fields: str):
        return lambda: [session(team).step(event, whole=True, **fields)]

    def mixed_spawns() -> list[Step]:
        used = session(team)
        for step in used.spawn("agent-190"):
            step.run()
        return used.spawn("agent-1")

    careful = Size(command_rules=20).times(scale)
    working = session(careful)
    for number in range(20):
        working.step("PreToolUse", tool_name="Write", tool_input={"file_path": f"src/{number}.py"}).run()

    def shell_call(event: str, line: str):
        return lambda: [working.step(event, tool_name="Bash", tool_input={"command": line}, tool_response={})]

    def required_result() -> list[Step]:
        shell_call("PreToolUse", "tox")()[0].run()  # or the command would stop in the shell
        return shell_call("PostToolUse", "tox")()

    shared = Size(bridged_rules=40).times(scale)
    sharing = session(shared)
    shell = {"command": "git status --short"}
    rows = [
        ("nothing to say: prompt", team, lambda: [steady.prompt("Go on with it.")], None, 0.8),
        ("nothing to say: tool call", team, lambda: [steady.read("README.md")], None, 0.8),
        ("nothing to say: event 100", team, lambda: [young.read("README.md")], None, None),
        (f"nothing to say: event {events:,}", team, lambda: [old.read("README.md")], None, None),
        ("nothing to say: tool call", monorepo, lambda: [crowded.read("README.md")], None, 1.3),
        ("nothing to say: shell call", careful, shell_call("PreToolUse", "cd src && git status"), None, 1.2),
        ("nothing to say: before a required command", careful, shell_call("PreToolUse", "tox"), None, 1.2),
        ("nothing to say: its result", careful, required_result, None, 1.2),
        ("nothing to say: tool call", shared, lambda: [sharing.read("src/app/a.py")], None, None),
        ("agent spawn, 3 files", team, lambda: [steady.launch("agent-190")], "declared-2.md", 1.0),
        ("path rule fires", monorepo, lambda: [session(monorepo).read("src/m8/f1.py")], "rule-8.md", 1.2),
        ("path rule fires", shared, lambda: [session(shared).read("src/m1/a.py")], "cursor-1.mdc", None),
        ("prompt with associations", small, lambda: [session(small).prompt(_question(1))], "note-", 1.2),
        ("prompt with associations", large, lambda: [session(large).prompt(_question(1))], "note-", 2.5),
        ("the same, 13 sentences", large, lambda: [session(large).prompt(_question(13))], "note-", 4.5),
        ("cold cache: agent and prompt", mixed, cold, "declared-2.md", 15),
        ("all commands: prompt", team, lambda: [steady.prompt("Go on with it.", whole=True)], None, 1.5),
        ("all commands: silent spawn", team, lambda: session(team).spawn("agent-1"), None, 1.5),
        ("all commands: spawn, 3 files", team, lambda: steady.spawn("agent-190"), "declared-2.md", 1.5),
        ("all commands: Read", team, lambda: steady.call("Read", {"file_path": "README.md"}), None, 1.5),
        ("all commands: Bash", team, lambda: steady.call("Bash", shell), None, 1.5),
        ("other actions: silent spawn after one with files", team, mixed_spawns, None, 1.5),
        ("other actions: Grep", team, lambda: steady.call("Grep", {"pattern": "x"}), None, 1.5),
        ("other actions: resumed session's start", team, whole("SessionStart", source="resume"), None, None),
        ("other actions: end of a turn", team, whole("Stop"), None, None),
        ("`kload --help`", team, command("kload --help"), "Usage", 8),
        ("`kload why`", team, command("kload why --agent agent-190"), "declared-2.md", 8),
    ]
    return [Case(name, str(size), prepare, expect, goal) for name, size, prepare, expect, goal in rows]


def by_processor_time(work: Path, env: dict[str, str], scale: int) -> list[Case]:
    """All the commands of an action, of which few or none should start Python."""
    team, bare = Size(agents=200, rules=100, always_rules=1).times(scale), Size(files=1000).times(scale)

    def start() -> list[Step]:
        return [Session(work, env, team, started=False).step("SessionStart", whole=True, source="startup")]

    def slash_command() -> list[Step]:
        return [Session(work, env, team).step("UserPromptExpansion", whole=True, command_name="x")]

    def tool_call() -> list[Step]:
        session = Session(work, env, bare, started=False)
        for folder, _, _ in os.walk(session.root):
            os.utime(folder, (0, 0))  # one that has only just changed is looked at again
        session.step("SessionStart", source="startup").run()
        return session.call("Read", {"file_path": "README.md"})

    def foreign_prompt(**variables: str):
        def prepare() -> list[Step]:
            session = Session(work, env, team, started=False)
            session.env = env | variables
            return [session.prompt("Go on with it.", whole=True, cursor_version="3", timestamp="now")]

        return prepare

    under_cursor = foreign_prompt(CURSOR_VERSION="3", CLAUDE_PROJECT_DIR=str(work))
    rows = [
        ("session start, one part", team, start, "always-0.md", 3),
        ("slash command that declares nothing", team, slash_command, None, 3),
        ("tool call with no kload files", bare, tool_call, None, 0.4),
        ("Claude's entries for a prompt under Cursor", team, under_cursor, None, None),
        ("the same under VS Code", team, foreign_prompt(VSCODE_CWD="/"), None, None),
    ]
    return [
        Case(f"processor time: {name}", str(size), prepare, expect, goal, by_processor_time=True)
        for name, size, prepare, expect, goal in rows
    ]


def peers(work: Path, env: dict[str, str], scale: int, commands: list[str]) -> list[Case]:
    """Each gets the project and the payload of the agent spawn."""
    size = Size(agents=200, rules=100).times(scale)
    session = Session(work, env, size)

    def prepare(command: str):
        return lambda: [Step([command], session.root, session.env, session.launch("agent-190").stdin)]

    return [Case(f"`{command}`", str(size), prepare(command)) for command in commands]
