"""VS Code on the wire. It needs an editor and a browser, so it is no part of the suite or of `kload verify`.

python -m tests.wire.vscode    write its column, with `code-server` and `chromium` from PATH
"""

import os
import shlex
import shutil
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from kload.hosts.launching import Call, Launch, Tools, skill_file
from kload.verify import evidence, samples, survey
from kload.verify.samples import Sample
from kload.verify.scenarios import Scenario, arrives, arrives_at_once, expect
from kload.verify.script import Compact, Meanwhile, Read
from tests.wire import record

SECONDS = 600
_SAVE_SECONDS = 90
# `Launch.limits` covers only what comes late, not what is lost or doubled.
_KNOWN_LIMITS = {
    "agent-compaction": "no hook and no record shows that a subagent was compacted, so its knowledge is lost",
    "search": "hooks are not shown the result of its own search tool",
    "required-command": "its terminal gave no exit code, so a failed lint counted as passed; and kload takes "
    "a changed call within 3 seconds for one of the same reply",
    "finish-rule": "the turn gets the rule and its step, but the host repeats the text in that one request",
}


def _tools(site):
    def read(path):
        return Call("read_file", {"filePath": path, "startLine": 1, "endLine": 2000})

    def shell(command):
        return Call(
            "run_in_terminal", {"command": command, "explanation": "run", "goal": "run", "mode": "sync"}
        )

    return Tools(
        spawn=lambda agent, task: Call(
            "runSubagent", {"prompt": task, "description": "task", "agentName": agent}
        ),
        skill=lambda name: read(str(skill_file(site, name, [".claude/skills"]))),
        read=read,
        write=lambda path, text: Call("create_file", {"filePath": path, "content": text}),
        shell=shell,
        search=lambda pattern: Call("grep_search", {"query": pattern, "isRegexp": False}),
    )


LAUNCH = Launch(
    package="code-server",
    version="4.139.1",
    protocol="chat",
    environment=lambda site: {"NODE_COMPILE_CACHE": os.environ.get("NODE_COMPILE_CACHE", "")},
    arguments=lambda site, start: [*(["--continue"] if start.resume else []), site.url, start.typed()],
    tools=_tools,
    full_context=890_000,
    compaction_marks=("detailed summary of the entire conversation",),
    compacts_in_background=True,
    stays_full=True,
)


def _losses(stage):
    """What VS Code drops with no hook to say so: text beside a failed call, and all text at a compaction."""
    core, python = Sample("core"), Sample("python")
    rules = {**samples.rule(core, always=True), **samples.rule(python, paths=["*.py"])}
    stage.box.write({**rules, "app.py": "pass\n"})
    stage.install()
    stage.install("--project")
    stage.box.kload("install", "copilot", "--project")

    def saved(mark):
        deadline = time.monotonic() + _SAVE_SECONDS
        while time.monotonic() < deadline:
            if any(mark in chat.read_text() for chat in stage.box.home.glob("**/chatSessions/*.jsonl")):
                return
            time.sleep(1)

    run = stage.run(
        Read("gone.py"),
        Read("app.py"),
        Compact(),
        Meanwhile(lambda: saved("Compacted conversation")),
        Read("app.py"),
    )

    def failed_call():
        expect(not python.lines_in(run.turn(1)), "the host kept the text beside a failed call")
        arrives_at_once([run.turn(2)], core, python)

    def compaction():
        expect(not core.lines_in(run.after_compaction()), "the host kept the text through a compaction")
        arrives([run.last()], core, python)

    return {"failed-call": failed_call, "saved-compaction": compaction}


LOSSES = Scenario(("failed-call", "saved-compaction"), _losses)


@contextmanager
def launchable():
    """Puts a command `vscode` on PATH, and makes this module the host's `launch.py`."""
    programs = [
        shutil.which(name) or sys.exit(f"{name} is not on PATH") for name in ("code-server", "chromium")
    ]
    with tempfile.TemporaryDirectory() as folder:
        for program in programs:
            Path(folder, Path(program).name).symlink_to(program)
        command = Path(folder, "vscode")
        chat = shlex.join([sys.executable, "-P", str(Path(__file__).with_name("vscode_chat.py"))])
        command.write_text(f'#!/bin/sh\nexec {chat} "$@"\n')
        command.chmod(0o755)
        os.environ["PATH"] = folder + os.pathsep + os.environ["PATH"]
        sys.modules["kload.hosts.vscode.launch"] = sys.modules[__name__]
        yield command


def main():
    with launchable():
        losses = survey.survey("vscode", [LOSSES], SECONDS)
        column = with_known_limits(survey.survey("vscode", seconds=SECONDS))
    for run in (losses, column):
        for key, cell in run.capabilities.items():
            print(key, cell.label, cell.note or run.problem or "")
    write(column)
    return losses.failed or column.failed


def with_known_limits(column):
    cells = dict(column.capabilities)
    for key, cause in _KNOWN_LIMITS.items():
        if cells[key].label == "FAILED":
            cells[key] = evidence.Cell("UNSUPPORTED", f"{cause}; {cells[key].note}")
    return replace(column, capabilities=cells)


def write(column):
    others = [each for each in evidence.shipped() if each.host != column.host]
    (record.ROOT / "src/kload/assets/evidence.json").write_text(evidence.dumps([*others, column]))
    record.main(["--write"])


if __name__ == "__main__":
    sys.exit(main())
