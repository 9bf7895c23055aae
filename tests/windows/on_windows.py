"""The installed commands on Windows. `scripts/test-windows` runs this under Wine, which has no git."""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

SCRIPTS = Path(sys.executable).parent
LAUNCHER = ".local/share/kload/bin/kload-hook.exe"
SKILL = "---\nname: ship\ndescription: Ships.\n---\nShip it.\n"


class Machine:
    def __init__(self, base):
        self.home, self.project = base / "the home", base / "project"
        self.error_log = self.home / "AppData/Local/kload/errors.log"
        self.env = {name: os.environ[name] for name in ("SYSTEMROOT", "PATH", "PATHEXT", "TEMP")}
        self.env |= {name: value for name, value in os.environ.items() if name.startswith("WINE")}
        self.env |= {"USERPROFILE": str(self.home), "LOCALAPPDATA": str(self.home / "AppData/Local")}
        self.home.mkdir()
        (self.project / ".git").mkdir(parents=True)
        self.write(".claude/knowledge/sql.md", '---\npaths: ["db/**/*.sql", "app/**"]\n---\nPELICAN é\n')
        self.write("db/1.sql", "")
        self.write("app/(shop)/page.tsx", "")

    def write(self, name, text):
        path = self.project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")

    def run(self, *argv, stdin="", env=None, code=0):
        done = subprocess.run(
            argv,
            input=stdin,
            cwd=self.project,
            env=self.env | (env or {}),
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=120,
        )
        assert done.returncode == code and "Traceback" not in done.stderr, done.stdout + done.stderr
        return done.stdout

    def kload(self, *arguments, **options):
        return self.run(SCRIPTS / "kload.exe", *arguments, **options)

    def hook(self, host, *arguments, program=SCRIPTS / "kload-hook.exe", env=None, **fields):
        payload = {"session_id": "s", "cwd": str(self.project)} | fields
        return self.run(program, host, *arguments, stdin=json.dumps(payload), env=env)

    def tool(self, name, arguments, **more):
        return self.hook("claude", hook_event_name="PreToolUse", tool_name=name, tool_input=arguments, **more)


@pytest.fixture
def machine(tmp_path):
    machine = Machine(tmp_path)
    yield machine
    errors = machine.error_log.read_text().splitlines() if machine.error_log.exists() else []
    assert [line for line in errors if "gave up" not in line and "is locked" not in line] == []


def test_the_everyday_commands(machine):
    machine.kload("init", "--yes")
    machine.kload("install", "claude")
    assert "PELICAN" in machine.tool("Read", {"file_path": "db\\1.sql"}, program=machine.home / LAUNCHER)
    assert "sql.md" in machine.kload("why", "--path", "db\\1.sql")
    assert "sql.md" in machine.kload("log")
    machine.kload("check")
    # Wine's powershell.exe runs nothing.
    path = ";".join(folder for folder in os.get_exec_path() if "powershell" not in folder.lower())
    assert "no PowerShell" in machine.kload("doctor", env={"PATH": path})
    machine.kload("report", "-o", "report.html")
    assert "sql.md" in (machine.project / "report.html").read_text("utf-8")
    machine.kload("vault", "init")
    machine.write(".knowledge/herons.md", "# Herons\n\nA heron wades.\n")
    assert "herons.md" in machine.kload("vault", "search", "heron")
    assert not machine.error_log.exists()
    machine.kload("uninstall", "--project")
    machine.kload("uninstall")
    assert not (machine.home / LAUNCHER).exists()


def test_the_demo(machine):
    assert "release-order.md" in machine.kload("demo").partition("2. When it is launched")[2]


@pytest.mark.parametrize(
    ("host", "arguments", "fields"),
    [
        ("codex", (), {"hook_event_name": "PreToolUse", "tool_name": "Bash"}),
        ("copilot", ("--event", "preToolUse"), {"sessionId": "s", "toolName": "powershell"}),
    ],
)
def test_other_hosts_run_powershell(machine, host, arguments, fields):
    call = {"command": "Get-Content db\\1.sql"}
    assert "PELICAN" in machine.hook(host, *arguments, tool_input=call, toolArgs=call, **fields)


@pytest.mark.parametrize(
    ("tool", "typed"),
    [
        ("Bash", "cat {git_bash}/db/1.sql"),
        ("Bash", "cd {git_bash}/db && cat 1.sql"),
        ("Bash", "cat app/\\(shop\\)/page.tsx"),
        ("Bash", "cat \\\ndb/1.sql"),
        ("PowerShell", "code $PWD\\db\\new.sql"),
        ("Read", "DB\\1.sql"),
        ("Read", "{lower}\\db\\1.sql"),
        ("Read", "\\\\?\\{project}\\db\\1.sql"),
    ],
)
def test_every_spelling_of_a_path_fires_its_rule(machine, tool, typed):
    project = str(machine.project)
    git_bash = f"/{project[0].lower()}{machine.project.as_posix()[2:]}"
    typed = typed.format(project=project, lower=project.lower(), git_bash=git_bash)
    assert "PELICAN" in machine.tool(tool, {"file_path" if tool == "Read" else "command": typed})


def test_gemini_gets_a_rule_with_the_result(machine):
    call = {"tool_name": "read_file", "tool_input": {"file_path": "db\\1.sql"}}
    machine.hook("gemini", hook_event_name="BeforeTool", **call)
    result = {"llmContent": "select 1"}
    assert "PELICAN" in machine.hook("gemini", hook_event_name="AfterTool", tool_response=result, **call)


def test_cursor_gets_a_rule_for_a_path_that_is_spelled_as_in_a_uri(machine):
    machine.kload("install", "cursor")
    assert "ForEach-Object" in (machine.home / ".cursor/hooks.json").read_text()
    assert "globs: db/**/*.sql,app/**\n" in (machine.project / ".cursor/rules/kload/sql.mdc").read_text(
        "utf-8"
    )
    machine.kload("sync", "--check")
    root = "/" + machine.project.as_posix().replace("C:", "c:")

    def said_after(tool, name):
        chat = {"cursor_version": "3.20.17", "workspace_roots": [root], "cwd": ""}
        call = {"tool_name": tool, "tool_input": {"file_path": f"{root}/{name}"}}
        machine.hook("cursor", hook_event_name="preToolUse", session_id=tool, **chat, **call)
        return machine.hook(
            "cursor", hook_event_name="beforeSubmitPrompt", session_id=tool, prompt="Go on.", **chat
        )

    assert said_after("Read", "db/1.sql") == ""  # Cursor attaches the copy
    assert "PELICAN" in said_after("Write", "db/new.sql")


def test_under_cmd_no_committed_entry_blocks_a_call(machine):
    machine.kload("install", "claude", "codex", "--project")

    def under_cmd(name, key):
        entry = json.loads((machine.project / name).read_text())["hooks"]["PreToolUse"][0]["hooks"][0]
        done = subprocess.run(f'cmd.exe /C "{entry[key]}"', input=b"{}", env=machine.env, capture_output=True)
        return done.returncode

    assert under_cmd(".claude/settings.json", "command") == 0
    assert under_cmd(".codex/hooks.json", "commandWindows") not in (0, 2)  # only 2 blocks


def test_a_search_names_the_rule(machine):
    assert "sql.md" in machine.tool("PowerShell", {"command": "Select-String -Path db\\1.sql -Pattern x"})


def test_a_session_in_a_folder_with_the_long_prefix(machine):
    assert "PELICAN" in machine.tool("Read", {"file_path": "db\\1.sql"}, cwd=f"\\\\?\\{machine.project}")


def test_a_device_is_not_written():
    from kload.hosts import shell

    event = shell.before("make 2>/dev/null >NUL", "C:\\project", tool="Bash")
    assert not event.touches and not event.steps[0].written


def test_the_launcher_takes_no_module_from_the_project(machine):
    machine.kload("install", "claude")
    machine.write("kload/__init__.py", "")
    options = {"program": machine.home / LAUNCHER, "env": {"PYTHONPATH": "."}}
    assert "PELICAN" in machine.tool("Read", {"file_path": "db\\1.sql"}, **options)


def test_a_payload_that_never_ends_is_logged(machine):
    argv = [SCRIPTS / "kload-hook.exe", "claude"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(argv, env=machine.env, **pipes) as hook:
        assert hook.wait(60) == 0
    assert "gave up" in machine.error_log.read_text()


def test_an_event_that_overran_is_logged_and_made_good(machine):
    stalled = (
        "import time; from kload import hook; from kload.engine import respond;"
        "respond.respond = lambda *_: time.sleep(60); hook.main()"
    )
    call = {"session_id": "s", "cwd": str(machine.project), "hook_event_name": "PreToolUse"}
    call |= {"tool_name": "Read", "tool_input": {"file_path": "db\\1.sql"}}
    assert machine.run(sys.executable, "-c", stalled, "claude", stdin=json.dumps(call)) == ""
    assert "gave up" in machine.error_log.read_text()
    assert list(machine.error_log.parent.glob("sessions/claude/s/*.due"))
    assert "PELICAN" in machine.tool("Bash", {"command": "true"})


def test_twelve_parallel_commands_lose_no_line(machine):
    lines = [f"Line {number:04} of a text in several parts." for number in range(1500)]
    machine.write(".claude/knowledge/long.md", "---\nalwaysApply: true\n---\n" + "\n".join(lines))
    start = {"hook_event_name": "SessionStart", "source": "startup"}
    with ThreadPoolExecutor(12) as pool:
        replies = pool.map(lambda slot: machine.hook("claude", "--slot", str(slot), **start), range(1, 13))
    said = "".join(replies)
    for _ in range(12):  # on a busy machine some give up, and later events have what they left
        if machine.error_log.exists():
            said += machine.hook("claude", hook_event_name="UserPromptSubmit", prompt="Go on.")
    assert len(set(re.findall(r"Line \d{4}", said))) == len(lines)


def test_parallel_writers_and_readers_lose_nothing(machine):
    work = (
        "from kload.store import files\n"
        "for number in range(300):\n"
        "    files.append_line('.\\\\log', 'a line')\n"
        "    files.write_atomic('.\\\\state', b'whole')\n"
        "    try: files.read_bytes('state')\n"
        "    except PermissionError: pass\n"
    )
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: machine.run(sys.executable, "-c", work), range(3)))
    assert (machine.project / "log").read_text().split("\n") == ["a line"] * 900 + [""]


def test_a_skill_reaches_codex_with_or_without_links(machine):
    machine.write(".claude/skills/ship/SKILL.md", SKILL)
    machine.kload("install", "codex", "--project")
    places = [machine.project / folder / "skills/ship/SKILL.md" for folder in (".agents", ".codex")]
    assert [place.read_text() for place in places if place.exists()] == [SKILL]
    machine.kload("sync", "--check")
    machine.kload("uninstall", "--project")
    assert not any(place.exists() for place in places)
