"""`kload verify` and `kload demo` where the host is missing, broken or of another version."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from kload import registry
from kload.verify import evidence
from kload.verify.evidence import CAPABILITIES
from tests.wire import record
from tests.world import BIN

KLOAD = BIN / "kload"

# It answers --version, and otherwise starts a child in a session of its own, as hosts start hooks, and hangs.
HANGING = """
import os, subprocess, sys, time
if "--version" in sys.argv:
    sys.exit(print("9.9.9"))
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(300)"], start_new_session=True)
with open({pids!r}, "w") as file:
    print(os.getpid(), child.pid, file=file)
time.sleep(300)
"""


@pytest.fixture
def programs(world, tmp_path, monkeypatch):
    """The only folder on PATH. It holds git and no host."""
    folder = tmp_path / "programs"
    folder.mkdir()
    (folder / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(folder))
    return folder


def fake_claude(programs, code):
    (programs / "claude").write_text(f"#!{sys.executable}\n{code}")
    (programs / "claude").chmod(0o755)


def kload(*arguments):
    return subprocess.run([KLOAD, *arguments], capture_output=True, text=True, timeout=120)


def survivors(pids_file):
    def alive(pid):
        try:
            os.kill(pid, 0)
            return " Z " not in Path(f"/proc/{pid}/stat").read_text() if sys.platform == "linux" else True
        except OSError:
            return False

    pids = [int(pid) for pid in pids_file.read_text().split()]
    assert len(pids) == 2
    deadline = time.monotonic() + 5
    while any(map(alive, pids)) and time.monotonic() < deadline:
        time.sleep(0.05)
    return list(filter(alive, pids))


@pytest.mark.parametrize("named", [["codex"], []])
def test_a_missing_host_gets_one_line_with_the_cure(programs, named):
    result = kload("verify", *named)

    assert result.returncode == 1
    assert "NOT_TESTED  `codex` is not on PATH. To install it: npm install -g @openai/codex" in result.stdout
    assert "VERIFIED" not in result.stdout


def test_a_host_that_hangs_is_stopped_with_all_that_it_started(programs, tmp_path):
    fake_claude(programs, HANGING.format(pids=str(tmp_path / "pids")))

    result = kload("verify", "claude", "--timeout", "3")

    assert result.returncode == 1
    assert "UNKNOWN  `claude` did not finish in 3 s and was stopped" in result.stdout
    assert survivors(tmp_path / "pids") == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_no_process_and_no_folder(programs, tmp_path, monkeypatch, number):
    pids, scratch = tmp_path / "pids", tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    fake_claude(programs, HANGING.format(pids=str(pids)))

    with subprocess.Popen(
        [KLOAD, "verify", "claude"], preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as running:
        while not (pids.exists() and pids.read_text()):
            assert running.poll() is None
            time.sleep(0.05)
        running.send_signal(number)

    assert running.returncode != 0
    assert survivors(pids) == []
    assert list(scratch.iterdir()) == []


def test_a_host_that_will_not_start_is_quoted(programs):
    fake_claude(programs, "raise SystemExit('\\x1b[31mno such runtime')")

    [claude] = json.loads(kload("verify", "claude", "--json").stdout)["hosts"]

    assert claude["problem"].endswith("(exit 1): no such runtime")
    assert claude["capabilities"]["agent"]["label"] == "UNKNOWN"


def test_the_host_sees_nothing_of_the_users_environment(programs, world, tmp_path, monkeypatch):
    seen = tmp_path / "seen"
    fake_claude(programs, f"import os; open({str(seen)!r}, 'w').write(repr(os.environ))")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "the users own")

    kload("verify", "claude")

    assert "HOME" in seen.read_text()
    assert "the users own" not in seen.read_text()
    assert os.environ["HOME"] not in seen.read_text()


def test_recorded_evidence_holds_only_for_the_version_that_was_run(programs):
    def agent_cell(version):
        fake_claude(programs, f"print('{version} (Claude Code)')")
        [claude] = json.loads(kload("verify", "claude", "--recorded", "--json").stdout)["hosts"]
        return claude["version"], claude["capabilities"]["agent"]

    pinned = evidence.shipped()[0].version
    assert agent_cell(pinned) == (pinned, {"label": "VERIFIED", "note": ""})
    assert agent_cell("9.9.9") == ("9.9.9", {"label": "NOT_REVALIDATED", "note": f"VERIFIED on {pinned}"})


def test_a_users_own_run_outranks_the_shipped_one(programs):
    fake_claude(programs, f"print('{evidence.shipped()[0].version}')")  # and sends no request

    assert kload("verify", "claude").returncode == 1

    [claude] = json.loads(kload("verify", "claude", "--recorded", "--json").stdout)["hosts"]
    assert claude["capabilities"]["agent"]["label"] == "FAILED"


def test_an_unknown_definition_is_misuse_and_one_that_declares_nothing_a_finding(programs):
    Path(".claude/agents").mkdir(parents=True, exist_ok=True)
    Path(".claude/agents/reviewer.md").write_text("---\nname: reviewer\n---\n")

    unknown, empty = kload("verify", "--agent", "reviwer"), kload("verify", "--agent", "reviewer")

    assert (unknown.returncode, empty.returncode) == (2, 1)
    assert "did you mean reviewer?" in unknown.stderr
    assert "declares no knowledge_files" in empty.stderr


def test_the_shipped_evidence_is_complete_and_is_what_the_docs_show():
    records = evidence.shipped()

    assert [(r.host, list(r.capabilities)) for r in record.with_documented(records)] == [
        (h, list(CAPABILITIES)) for h in registry.NAMES
    ]
    for page in record.PAGES:
        assert page.read_text(encoding="utf-8") == record.filled(page, records)


def test_the_demo_shows_the_text_and_claims_no_proof_without_a_host(programs, tmp_path):
    before = sorted(tmp_path.rglob("*"))

    result = kload("demo")

    assert result.returncode == 0, result.stderr
    assert "2/2 loaded" in result.stdout
    assert "## Knowledge: release-order.md" in result.stdout
    assert "TEAL-CORMORANT-2093" in result.stdout
    assert "Not tested" in result.stdout
    assert sorted(tmp_path.rglob("*")) == before


def test_the_demo_is_kept_only_in_an_empty_folder(programs):
    assert kload("demo", "--keep", "sample").returncode == 0
    agent = Path("sample/.claude/agents/reviewer.md")
    agent.write_text("edited")

    assert kload("demo", "--keep", "sample").returncode == 2
    assert agent.read_text() == "edited"


def test_the_sandbox_reaches_a_kload_that_was_installed_with_pip_user(world):
    python = os.path.realpath(sys.executable)  # an environment would have no user folder
    folder = world.run(python, "-m", "site", "--user-site").stdout.strip()
    world.write(f"{folder}/kload.pth", "\n".join(filter(None, sys.path)))
    program = (
        "import pathlib, sys; from kload.verify.sandbox import Sandbox;"
        "sys.exit(Sandbox(pathlib.Path('box')).kload('install', 'grok').stderr or 0)"
    )

    done = world.run(python, "-c", program)

    assert (done.returncode, done.stderr) == (0, "")
    assert (world.project / "box/home/.grok/hooks/kload.json").exists()
