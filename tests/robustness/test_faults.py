"""When the machine fails, rules still arrive wherever they can, nothing is lost, and the host carries on."""

import json
import os
import random
import re
import shutil
import sys

import pytest

from kload import registry
from kload.store.files import Lock
from tests.robustness import conditions, forked
from tests.samples import declare
from tests.setup.disk import snapshot
from tests.world import BIN

NOTE = "# Pelican queue lease\n\nRenew the pelican queue lease before it ends.\n"
WORDS = "How is the pelican queue lease renewed?"


@pytest.fixture
def project(world):
    declare(world, {"a.md": "DECLARED"})
    world.write(".claude/knowledge/core.md", "---\nalways: true\n---\nALWAYS\n")
    world.write(".claude/knowledge/sql.md", "---\npaths: ['db/**']\n---\nSCOPED\n")
    world.write("knowledge.yaml", "project: p\nunits: [{id: a, path: a.md, intent: MAPPED}]\n")
    world.write(".knowledge/pelican.md", NOTE)
    world.expects_errors = True
    yield world
    errors = world.state / "errors.log"
    lines = errors.read_text("utf-8", "replace").splitlines() if errors.is_file() else []
    assert not [line for line in lines if re.search(r"(Key|Type|Value|Attribute|Index|Assertion)Error", line)]


def read_only_home(world):
    world.home.chmod(0o555)
    return conditions.unprivileged


def full_disk(world):
    return conditions.no_room


@pytest.mark.parametrize("fault", [read_only_home, full_disk])
@pytest.mark.parametrize(
    "host", [host for host in registry.NAMES if host != "cursor"]
)  # its tools need state
def test_with_nowhere_to_write_everything_still_arrives(project, host, fault):
    session = forked.Session(project, host, prepare=fault(project))

    told = session.run(*_first(session, "start" if host != "opencode" else "prompt", start="new"))
    told += "".join(session.run(*_first(session, moment)) for moment in ("prompt", "write"))
    told += session.play("write", "spawn")

    assert [word for word in ("ALWAYS", "SCOPED", "DECLARED", "MAPPED") if word not in told] == []
    assert "pelican.md" in told or host == "grok"  # whose prompts reach the model only through our state
    assert not [path for path in project.home.rglob("*") if path.is_file() and path.stat().st_size]


def _first(session, moment, **more):
    hook = session.hooks(moment, words=WORDS)[0]
    return hook.payload | more, hook.event


@pytest.mark.parametrize(
    ("fault", "line", "cause"),
    [
        (read_only_home, "install claude", "read-only"),
        (read_only_home, "trust", "permission denied"),
        (read_only_home, "off sql", "permission denied"),
        (full_disk, "install claude --project", "file too large"),
        (full_disk, "journal add learning Summary Context", "file too large"),
        (full_disk, "vault init", "file too large"),
    ],
)
def test_a_command_that_cannot_write_says_why_and_changes_no_file(project, fault, line, cause):
    project.write(".claude/settings.json", {"model": "mine"})
    prepare, before = fault(project), _files(project)

    done = forked.command(project, *line.split(), prepare=prepare)

    assert done.code == 1 and cause in done.output
    assert {name: entry for name, entry in _files(project).items() if "/bin/" not in name} == before
    assert forked.answer(project, "vault", "search", "pelican", prepare=prepare)["results"]


def _files(world):
    return {name: entry for name, entry in snapshot(world).items() if entry[1] is not None}


def _mutated(data, dice):
    for _ in range(len(data) // 400 + 1):
        at = dice.randrange(len(data) or 1)
        data = data[:at] + bytes([dice.choice(b"abe019")]) + data[at + 1 :]
    return data


DAMAGE = {
    "emptied": lambda data, dice: b"",
    "cut short": lambda data, dice: data[: len(data) // 2],
    "noise": lambda data, dice: dice.randbytes(len(data) + 9),
    "a few bytes": _mutated,
    "another shape": lambda data, dice: b'{"version":1,"files":7,"names":7,"grants":7,"session":[]}\n',
    "a folder": None,
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_state_costs_no_delivery_and_no_command(project, damage):
    dice, session = random.Random(damage), forked.Session(project, "claude")
    for line in ("install claude", "trust", "off other", "journal add learning Summary Context"):
        forked.command(project, *line.split())
    session.play("start", "prompt", "spawn", words=WORDS)
    for path in sorted(path for path in project.state.rglob("*") if path.is_file()):
        if DAMAGE[damage]:
            path.write_bytes(DAMAGE[damage](path.read_bytes(), dice))
        else:
            path.unlink()
            path.mkdir()

    assert "SCOPED" in session.run(*_first(session, "write"))
    told = forked.Session(project, "claude", "s2").play("start", "prompt", "spawn", words=WORDS)
    assert all(word in told for word in ("ALWAYS", "MAPPED", "pelican.md", "DECLARED"))
    session.chores({"hook_event_name": "Stop", "session_id": "s1"})
    for line in ("log", "why sql.md", "report", "uninstall"):
        assert forked.command(project, *line.split()).code == 0
    assert len(forked.answer(project, "journal", "list")["entries"]) == 1


def test_a_ledger_record_with_any_field_lost_or_of_another_type_costs_only_itself(project):
    session = forked.Session(project, "claude")
    transcript = project.write("~/s1.jsonl", "")
    told = json.loads(session.run(*_first(session, "start", transcript_path=str(transcript))))
    attachment = {"type": "hook_additional_context", "content": [*told["hookSpecificOutput"].values()]}
    transcript.write_text(json.dumps({"type": "attachment", "attachment": attachment}) + "\n")
    ledger = next(project.state.glob("projects/*/ledger/*"))
    record = json.loads(ledger.read_text())
    receipt = record | {"event": "receipt", "of": "0", "verdicts": [["cut", "x"]], "documents": []}
    spoiled = [each for sound in (record, receipt) for each in _spoiled(sound)]
    lines = [record | {"id": "0"}, *(each | {"id": str(n)} for n, each in enumerate(spoiled, 1))]
    ledger.write_text("".join(json.dumps(line) + "\n" for line in lines))

    assert "core.md" in forked.command(project, "log").output
    assert forked.command(project, "report").code == 0


def _spoiled(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        for other in (None, 1e300, [[]], *_spoiled(value[key])):
            yield (copy := value.copy()).__setitem__(key, other) or copy
        if isinstance(value, dict):
            yield {name: inner for name, inner in value.items() if name != key}


def test_a_held_lock_only_delays(project):
    forked.Session(project, "claude").play("start", "prompt", words=WORDS)
    project.write(".knowledge/heron.md", NOTE)
    locks = [Lock(str(path), 0).__enter__() for path in project.state.rglob("*.lock")]
    session = forked.Session(project, "claude")
    waits = [session.launch(*_first(session, moment)) for moment in ("write", "prompt")]
    write, prompt = (wait() for wait in waits)
    for lock in locks:
        lock.__exit__()

    assert len(locks) == 2 and (write.code, prompt.code) == (0, 0)
    assert "SCOPED" in write.output and "heron.md" in prompt.output


def test_fifty_hooks_at_once_on_an_empty_store(world):
    for number in range(25):
        world.write(f".claude/knowledge/{number}.md", f"---\npaths: [{number}.sql]\n---\nRULE{number}.\n")
    session = forked.Session(world, "codex")
    writes = [session.hooks("write", path=f"{number % 25}.sql")[0] for number in range(50)]

    finished = [wait() for wait in [session.launch(hook.payload) for hook in writes]]

    assert {done.code for done in finished} == {0}
    told = re.findall(r"RULE(\d+)\.", "".join(done.output for done in finished))
    assert set(map(int, told)) == set(range(25))
    # On a very busy machine a hook may give up on the lock, and then repeats rather than omits.
    errors = world.state / "errors.log"
    world.expects_errors = errors.exists()
    impatient = errors.read_text().splitlines() if errors.exists() else []
    assert all("is locked" in line for line in impatient) and len(told) <= 25 + len(impatient)
    assert len(forked.answer(world, "log")["contexts"][0]["documents"]) >= 25 - len(impatient)


@pytest.mark.parametrize("host", registry.NAMES)
def test_a_deleted_working_folder(project, host):
    gone = project.project / "gone"

    def prepare():
        gone.mkdir()
        os.chdir(gone)
        gone.rmdir()

    session = forked.Session(project, host, prepare=prepare)
    hooks = session.hooks("start") + session.hooks("prompt") + session.hooks("write")
    told = "".join(session.run(hook.payload | {"cwd": str(gone)}, hook.event) for hook in hooks)

    assert "ALWAYS" in told and "SCOPED" in told
    assert not (project.state / "errors.log").exists()
    done = forked.command(project, "check" if host == "claude" else "why", prepare=prepare)
    assert done.code and ("no longer exists" in done.output or "does not exist" in done.output)


NOT_UTF8 = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
SPAWN_OF_REV = {"hook_event_name": "SubagentStart", "session_id": "s", "agent_id": "a", "agent_type": "rev"}


@pytest.fixture
def latin1(world):
    """A real locale of that kind. In the C locale, the launcher's Python would choose UTF-8 by itself."""
    if not shutil.which("localedef"):
        pytest.skip("needs localedef")
    letters = "".join(f"<U{code:04X}> /x{code:02x}\n" for code in range(256))
    header = "<code_set_name> ISO-8859-1\n<escape_char> /\n"
    charmap = world.write("~/charmap", f"{header}CHARMAP\n{letters}END CHARMAP\n")
    source = world.write("~/source", "LC_CTYPE\nEND LC_CTYPE\n")
    world.run("localedef", "-c", "-f", charmap, "-i", source, world.home / "latin1")
    env = {"LOCPATH": str(world.home), "LC_CTYPE": "latin1"}
    asked = world.run(sys.executable, "-I", "-c", "import sys; print(sys.getfilesystemencoding())", env=env)
    if asked.stdout.strip() != "iso8859-1":
        pytest.skip("this Python takes UTF-8 there too")
    return env


@pytest.mark.parametrize("launcher", ["as installed", "for a Python with a space", "whose package is gone"])
def test_a_locale_that_is_not_utf8(world, latin1, launcher):
    declare(world, {"règles-規則.md": "Déjà vu ✓"})
    world.write(".claude/knowledge/b.md", "---\npaths: ['données/**']\n---\nÉcrit ✓\n")
    world.env |= latin1
    venv = BIN.parent
    if launcher == "for a Python with a space":
        venv = world.base / "my vénv"
        venv.symlink_to(BIN.parent)
    assert world.run(venv / "bin/python", BIN / "kload", "install", "claude").returncode == 0
    hook = world.home / ".local/share/kload/bin/kload-hook"
    if launcher == "whose package is gone":
        hook.write_text(hook.read_text().replace("'/", "'/gone/"))

    reply = world.run(hook, "claude", stdin=json.dumps(SPAWN_OF_REV)).stdout
    told = json.loads(reply)["hookSpecificOutput"]["additionalContext"]
    shown = world.kload(
        "why", "--agent", "rev", "--path", "données/a", "--show", env={"PYTHONUTF8": "1"}
    ).stdout

    assert "Déjà vu ✓" in told
    assert "Déjà vu ✓" in shown and "Écrit ✓" in shown
    if launcher != "whose package is gone":
        world.kload("uninstall")
        assert not hook.parent.exists()


def test_without_utf8_mode_any_text_arrives_and_a_file_that_cannot_be_spelt_is_named(world):
    declare(world, {"plain.md": "Déjà vu ✓", "règles.md": "ALPHA"})
    world.env |= NOT_UTF8

    told = json.loads(world.hook("claude", SPAWN_OF_REV))["hookSpecificOutput"]["additionalContext"]
    done = world.kload("why", "--agent", "rev", "--show")
    refused = world.kload("why", "--path", "données/a", code=1)

    assert "Déjà vu ✓" in told and "règles.md" in told
    assert "Déjà vu ✓" in done.stdout and "set PYTHONUTF8=1" in done.stderr
    assert "données; set PYTHONUTF8=1" in refused.stderr


def test_without_utf8_mode_nothing_is_stored_under_a_misread_path(world):
    folder = world.write("~/café/.claude/kload.json", {}).parents[1]
    done = world.kload("off", cwd=folder, env=NOT_UTF8, code=1)
    assert "café; set PYTHONUTF8=1" in done.stderr and not world.state.exists()


def _commands(data):
    if isinstance(data, (dict, list)):
        for key, value in data.items() if isinstance(data, dict) else enumerate(data):
            yield from [value] if key in ("command", "bash", "linux") else _commands(value)


@pytest.mark.parametrize("gone", ["the package", "its python", "the launcher too"])
def test_every_hook_that_outlives_kload_exits_0_with_at_most_a_hint(world, gone):
    world.kload("install", *registry.NAMES)
    files = [path for path in world.home.rglob("*.json") if ".local" not in path.parts]
    commands = sorted({line for path in files for line in _commands(json.loads(path.read_text()))})
    launcher = world.home / ".local/share/kload/bin/kload-hook"
    text = launcher.read_text()
    assert launcher.resolve().is_relative_to(world.home.resolve())
    launcher.write_text(text.replace("'/", "'/gone/") if gone == "the package" else "#!/gone/python\n")
    if gone == "the launcher too":
        launcher.unlink()

    assert len(files) == len(registry.NAMES) - 1  # OpenCode has a plugin instead
    for line in commands:
        done = world.run(shutil.which("sh"), "-c", line, stdin="{}", env={"PATH": str(world.base)})
        assert (done.returncode, done.stderr) == (0, "")
        assert not done.stdout or "kload" in json.dumps(json.loads(done.stdout))
