"""VS Code on the wire. It needs an editor and a browser, so it is no part of the suite or of `kload verify`.

python -m tests.wire.vscode    write its column, with `code-server` and `chromium` from PATH
"""

import json
import os
import re
import shlex
import shutil
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from unittest import mock

from kload.hosts.launching import Call, Launch, Tools, skill_file
from kload.verify import evidence, samples, survey
from kload.verify.samples import Sample
from kload.verify.scenarios import SCENARIOS, Scenario, arrives, arrives_at_once, expect
from kload.verify.script import (
    MAIN,
    Compact,
    EndTurn,
    Meanwhile,
    Read,
    Search,
    Shell,
    SpawnAgent,
    Write,
    marker,
)
from kload.verify.stage import Stage
from tests.wire import record

SECONDS = 600
_SAVE_SECONDS = 90
_SAVED_LATE = "VS Code shows a compaction only in its saved chat, which can lag by a minute"
# `Launch.limits` covers only what comes late. Each of these excuses one note of one row, and only if
# `_limits` has shown its cause in the same run, with no kload installed.
_LIMITS = {
    "agent-compaction": (
        "first.md did not arrive",
        "VS Code tells no hook that it compacted a subagent, nor does its transcript or saved chat show it",
    ),
    "search": ("the search result was not annotated", "VS Code shows hooks no result of its own search tool"),
    "required-command": (
        "a lint that failed counted as passed",
        "VS Code's terminal tool gives neither hooks nor the model an exit code",
    ),
    "finish-rule": (
        "finishing.md arrived more than once",
        "VS Code puts any hook's reason for going on twice into the next request, and once into later ones",
    ),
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
    limits={
        "subfolder": "VS Code looks for a project's agents only in the open folder",
        "session-state": _SAVED_LATE,
    },
)


def _stored(stage, folder):
    return "".join(path.read_text() for path in stage.box.home.glob(f"**/{folder}/*.jsonl"))


def _until_saved(stage, mark):
    def wait():
        deadline = time.monotonic() + _SAVE_SECONDS
        while time.monotonic() < deadline and mark not in _stored(stage, "chatSessions"):
            time.sleep(1)

    return Meanwhile(wait)


class _WaitingStage(Stage):
    """After a compaction the model waits for the chat to be saved, or the script would race that save."""

    def run(self, *steps, **options):
        waiting = []
        for step in steps:
            waiting.append(step)
            if isinstance(step, Compact):
                waiting.append(_until_saved(self, "Compacted conversation"))
        return super().run(*waiting, **options)


def _losses(stage):
    """What VS Code drops with no hook to say so: text beside a failed call, and all text at a compaction."""
    core, python, finishing = Sample("core"), Sample("python"), Sample("finishing")
    rules = {**samples.rule(core, always=True), **samples.rule(python, paths=["*.py"])}
    stage.box.write({**rules, **samples.rule(finishing, finish=True), "app.py": "pass\n"})
    stage.install()
    stage.install("--project")
    stage.box.kload("install", "copilot", "--project")

    run = stage.run(
        Read("gone.py"),
        Read("app.py"),
        Compact(),
        Read("app.py"),
        Write("first.txt"),
        EndTurn(),
        Write("afterthought.txt"),
    )

    def failed_call():
        expect(not python.lines_in(run.turn(1)), "the host kept the text beside a failed call")
        arrives_at_once([run.turn(2)], core, python)

    def compaction():
        expect(not core.lines_in(run.after_compaction()), "the host kept the text through a compaction")
        arrives([run.last()], core, python)

    def finish():
        """The rest of the row `finish-rule`, whose check ends at the host's second copy."""
        copies = [finishing.lines_in(each) / finishing.text.count("\n") for each in run.turns()[-3:]]
        expect(copies == [0, 2, 1], f"the last requests had the rule {copies} times")

    return {"failed-call": failed_call, "saved-compaction": compaction, "one-more-step": finish}


def _undone_turns(stage):
    """The user takes back the first turn, and later another. Claude's entries are switched on."""
    core, python, sql = Sample("core"), Sample("python"), Sample("sql")
    stage.box.write({**samples.rule(core, always=True), "app.py": "pass\n", "a.sql": "--\n"})
    stage.box.write({**samples.rule(python, paths=["*.py"]), **samples.rule(sql, paths=["*.sql"])})
    stage.box.write({".vscode/settings.json": {"chat.useClaudeHooks": True}})
    stage.install()
    stage.box.kload("install", "claude", "--project")
    starts = _counting_starts(stage)
    second, third, fourth = (f"Prompt {number}. {marker(MAIN)}" for number in (2, 3, 4))
    run = stage.run(
        EndTurn(),
        Read("app.py"),
        EndTurn(),
        Read("a.sql"),
        EndTurn(),
        _until_saved(stage, '"message":{"text":"Prompt 4.'),
        Read("a.sql"),
        arguments=["--undo", second, third, "--undo", fourth],
    )

    def first_turn():
        expect("Go on." not in run.turn(1).text, "the first turn was not undone")
        arrives_at_once([run.turn(1)], core)

    def later_turn():
        arrives([run.turn(4)], sql)
        expect("Prompt 3." not in run.last().text, "the turn was not undone")
        arrives([run.last()], core, python, sql)

    def claudes_entries():
        logs = stage.box.home.glob("**/GitHub Copilot Chat Hooks.log")
        # It takes their `bash` field, which no entry of another host has in this form.
        expect(any('{"command":"exit 0"' in log.read_text() for log in logs), "the host did not run them")
        expect(set(starts.read_text().split()) == {"vscode"}, "they started Python")

    return {"undone-first-turn": first_turn, "undone-turn": later_turn, "claudes-entries": claudes_entries}


def _counting_starts(stage):
    """A file that gets the host's name from each command that reaches kload's launcher."""
    launcher, starts = stage.box.path("~/.local/share/kload/bin/kload-hook"), stage.box.path("~/starts")
    real = launcher.rename(launcher.with_name("real"))
    launcher.write_text(
        f'#!/bin/sh\necho "$1" >> {shlex.quote(str(starts))}\nexec {shlex.quote(str(real))} "$@"\n'
    )
    launcher.chmod(0o755)
    return starts


def _limits(stage):
    """The causes in `_LIMITS`, shown by hooks that are not kload's."""
    heard = stage.box.path("~/payloads")
    listen = {"type": "command", "command": f"printf '%s\\n' \"$(cat)\" >> {shlex.quote(str(heard))}"}
    block = json.dumps(
        {"hookSpecificOutput": {"hookEventName": "Stop", "decision": "block", "reason": "~again~"}}
    )
    once = {"type": "command", "command": f"grep -q 'stop_hook_active.:true' || echo '{block}'"}
    hooks = {"PostToolUse": [listen], "PreCompact": [listen], "SubagentStart": [listen], "Stop": [once]}
    stage.box.write({".github/hooks/plain.json": {"hooks": hooks}, **samples.agent("reviewer")})
    stage.box.write({"needle.py": "haystack\n", "lint.sh": "echo unfinished; exit 3\n"})
    run = stage.run(
        Search("haystack"),
        Shell("sh lint.sh"),
        SpawnAgent("reviewer", Shell("echo one"), Shell("echo two"), Compact(), Shell("echo three")),
        EndTurn(),
        Write("afterthought.py"),
    )
    payloads = [json.loads(line) for line in heard.read_text().splitlines()] if heard.exists() else []

    def shown(tool):
        return next((each["tool_response"] for each in payloads if each.get("tool_name") == tool), None)

    def agent_compaction():
        run.after_compaction("reviewer")
        events = [each["hook_event_name"] for each in payloads if "tool_name" not in each]
        expect(events == ["SubagentStart"], f"hooks were told of {events}")
        records = _stored(stage, "chatSessions") + _stored(stage, "transcripts")
        expect(not re.search("(?i)compacted|summarised|toolCallRoundId", records), "a record shows it")

    def search():
        expect(run.turn(1).text.count("needle.py") > run.first().text.count("needle.py"), "it found nothing")
        expect(shown("grep_search") == "", "hooks are shown the result")

    def exit_code():
        expect(shown("run_in_terminal") == "unfinished", f"hooks are shown {shown('run_in_terminal')!r}")
        expect("exited with code" not in run.turn(2).text, "the model is told the exit code")

    def finish_rule():
        copies = [request.text.count("~again~") for request in run.turns()[3:]]
        expect(copies == [0, 2, 1], f"the requests had the reason {copies} times")

    return {
        "agent-compaction": agent_compaction,
        "search": search,
        "required-command": exit_code,
        "finish-rule": finish_rule,
    }


LOSSES = Scenario(("failed-call", "saved-compaction", "one-more-step"), _losses)
UNDONE_TURNS = Scenario(("undone-first-turn", "undone-turn", "claudes-entries"), _undone_turns)
LIMITS = Scenario(tuple(_LIMITS), _limits)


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
        with mock.patch.object(survey, "Stage", _WaitingStage):
            yield command


def main():
    with launchable():
        losses = _surveyed("Losses", [LOSSES, UNDONE_TURNS])
        limits = _surveyed("Causes of the host's limits", [LIMITS])
        column = with_known_limits(_surveyed("The column, before those limits", SCENARIOS), limits)
    if not column.problem:
        write(column)
    return any(run.failed or run.problem for run in (losses, limits, column))


def _surveyed(title, scenarios):
    run = survey.survey(
        "vscode", scenarios, SECONDS, progress=lambda number: print(title, number, flush=True)
    )
    for key, cell in run.capabilities.items():
        print(" ", key, cell.label, cell.note or run.problem or "", flush=True)
    return run


def with_known_limits(column, limits):
    cells = dict(column.capabilities)
    for key, (note, cause) in _LIMITS.items():
        if cells[key] == evidence.Cell("FAILED", note) and limits.capabilities[key].label == "VERIFIED":
            cells[key] = evidence.Cell("UNSUPPORTED", f"{cause}; {note}")
    for key in ("skill-compaction", "rule-compaction", "session-state"):
        if cells[key].label == "VERIFIED":
            notes = (_SAVED_LATE, "the run waits for that", cells[key].note)
            cells[key] = evidence.Cell("VERIFIED", "; ".join(filter(None, notes)))
    return replace(column, capabilities=cells)


def write(column):
    others = [each for each in evidence.shipped() if each.host != column.host]
    (record.ROOT / "src/kload/assets/evidence.json").write_text(evidence.dumps([*others, column]))
    record.main(["--write"])


if __name__ == "__main__":
    sys.exit(main())
