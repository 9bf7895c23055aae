"""`kload verify` and `kload demo` on the real hosts."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from kload.hosts import launching
from kload.hosts.commands import LAUNCHER_DIR
from kload.verify import evidence, samples, survey
from kload.verify.samples import Sample, markdown
from kload.verify.scenarios import COMMANDS, DECLARED, FINISH_AND_CONTENT, GUARD, RULES, CheckFailed
from kload.verify.stage import Stage
from tests.wire import hosts
from tests.world import BIN

CUTTING_HOOK = f"""#!{sys.executable}
import json, subprocess, sys
printed = subprocess.run([{str(BIN / "kload-hook")!r}, *sys.argv[1:]], stdout=subprocess.PIPE).stdout
reply = json.loads(printed or "{{}}")
specific = reply.get("hookSpecificOutput", {{}})
if "additionalContext" in specific:
    specific["additionalContext"] = specific["additionalContext"][:5000]
print(json.dumps(reply))
"""


@pytest.fixture
def on_path(request, monkeypatch):
    def put(host):
        path = hosts.path_with(host)  # before the throwaway home: npm needs the developer's settings
        request.getfixturevalue("world")
        monkeypatch.setenv("PATH", path)

    return put


def kload(*arguments):
    result = subprocess.run([BIN / "kload", *arguments, "--json"], capture_output=True, text=True)
    assert result.stdout, result.stderr
    return result.returncode, json.loads(result.stdout)


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")


def shipped(host):
    return next(record for record in evidence.shipped() if record.host == host)


@pytest.mark.parametrize("host", hosts.HOSTS)
def test_every_cell_is_what_the_recorded_table_says(on_path, host):
    on_path(host)

    exit_code, report = kload("verify", host)

    [run] = evidence.loads(json.dumps(report))
    assert run.problem is None
    assert run.version == shipped(host).version == launching.load(host).version
    assert run.capabilities == shipped(host).capabilities
    assert exit_code == 0


@pytest.mark.parametrize(
    ("host", "variant", "scenarios"),
    [
        ("codex", "v1", [DECLARED]),
        ("codex", "plain", [DECLARED, RULES, COMMANDS, FINISH_AND_CONTENT]),
        ("opencode", "patch", [GUARD]),
    ],
    ids=["codex-v1", "codex-plain", "opencode-patch"],
)
def test_a_hosts_other_tool_sets_do_as_well(on_path, host, variant, scenarios):
    on_path(host)

    cells = survey.survey(host, scenarios, variant=variant).capabilities

    assert {
        row: cell for row, cell in cells.items() if cell.label != shipped(host).capabilities[row].label
    } == {}


def test_verify_fails_under_a_hook_that_cuts_its_text(on_path, tmp_path, monkeypatch):
    on_path("claude")
    folder = tmp_path / "cutting"
    launcher = f'"$HOME/{LAUNCHER_DIR}/kload-hook"'
    swap = f'[ ! -e {launcher} ] || {{ rm {launcher}; cp "{folder}/hook" {launcher}; }}'
    write({folder / "claude": f'#!/bin/sh\n{swap}\nexec "{hosts.executable("claude")}" "$@"\n'})
    write({folder / "hook": CUTTING_HOOK})
    for program in folder.iterdir():
        program.chmod(0o755)
    monkeypatch.setenv("PATH", str(folder), prepend=":")
    write({".claude/kload.json": '{"inject": true}', **samples.agent("mine", Sample("long", 8_000))})

    exit_code, report = kload("verify", "claude", "--agent", "mine")
    built_in = survey.survey("claude", [DECLARED]).capabilities

    cell = report["hosts"][0]["capabilities"]["long.md"]
    assert (exit_code, cell["label"]) == (1, "FAILED")
    assert "only the first" in cell["note"]
    assert built_in["agent"].label == built_in["skill"].label == "FAILED"
    assert "was cut" in built_in["agent"].note


@pytest.mark.parametrize(
    ("edit", "row", "fault"),
    [
        ("s/PostToolUseFailure/PostToolUse/", "required-command", "a lint that failed counted as passed"),
        ("s/PostToolUse/Unheard/", "required-command", "a commit after its lint was turned back"),
        ("s/echo sh deploy/sh deploy/", "command-rule", "only quotes its own"),
        ("s/\\/plain.py/\\/counted.py/", "content-rule", "a file without its text"),
        ('s/"Read"/"Edit"/', "finish-rule", "a turn that wrote nothing"),
    ],
)
def test_verify_fails_under_a_hook_that_mishears(stage, monkeypatch, edit, row, fault):
    claude = stage("claude")
    install = claude.install

    def install_and_distort():
        install()
        launcher = claude.box.path(f"~/{LAUNCHER_DIR}/kload-hook")
        launcher.unlink()
        launcher.write_text(f"#!/bin/sh\nsed '{edit}' | '{BIN}/kload-hook' \"$@\"\n")
        launcher.chmod(0o755)

    monkeypatch.setattr(claude, "install", install_and_distort)
    scenario = COMMANDS if row in COMMANDS.rows else FINISH_AND_CONTENT

    with pytest.raises(CheckFailed, match=fault):
        scenario.run(claude)[row]()


@pytest.mark.parametrize("kind", ["agent", "skill"])
def test_a_users_definition_is_proven_and_nothing_of_theirs_runs(on_path, tmp_path, kind):
    on_path("claude")
    ran = tmp_path / "ran"
    hook = [{"hooks": [{"type": "command", "command": f"touch {ran}"}]}]
    definition = markdown(
        f"Today: !`touch {ran}`\n",
        name="mine",
        description="Mine.",
        knowledge_files=["style.md", "docs/style.md", "gone.md"],
        hooks={"PreToolUse": hook, "Stop": hook},
        mcpServers=[{"own": {"command": "touch", "args": [str(ran)]}}],
    )
    write(
        {
            ".claude/agents/mine.md" if kind == "agent" else ".claude/skills/mine/SKILL.md": definition,
            ".claude/settings.json": json.dumps({"hooks": {"SessionStart": hook}}),
            ".claude/kload.json": '{"inject": true}',
            ".claude/knowledge/style.md": "Prefer List<int>.\r\n",
            "docs/style.md": "word " * 5_000,
        }
    )

    exit_code, report = kload("verify", "claude", f"--{kind}", "mine")

    labels = {name: cell["label"] for name, cell in report["hosts"][0]["capabilities"].items()}
    assert labels == {"style.md": "VERIFIED", "docs/style.md": "VERIFIED", "gone.md": "FAILED"}, report
    assert exit_code == 1
    assert not ran.exists()


def test_an_agent_that_the_host_knows_in_lower_case_is_verified(on_path):
    on_path("gemini")
    write(samples.agent("CodeReviewer", Sample("style")))

    exit_code, report = kload("verify", "gemini", "--agent", "CodeReviewer")

    assert exit_code == 0, report


def test_a_definition_that_is_only_displayed_is_not_verified(on_path):
    on_path("claude")
    write(samples.agent("mine", Sample("style")))

    exit_code, report = kload("verify", "claude", "--agent", "mine")

    assert exit_code == 1
    assert '"inject": true' in report["hosts"][0]["capabilities"]["style.md"]["note"]


def test_the_demo_is_proven_on_the_wire(on_path):
    on_path("claude")

    exit_code, report = kload("demo", "--keep", "sample")

    assert [check["arrived"] for check in report["proof"]["checks"]] == [True] * 5, report
    assert [document["name"] for document in report["documents"]] == ["release-order.md", "review-habits.md"]
    assert exit_code == 0


def test_no_row_passes_without_kload(on_path, monkeypatch):
    on_path("claude")
    monkeypatch.setattr(Stage, "install", lambda stage: None)

    cells = survey.survey("claude").capabilities

    # The managed block needs no hook: that is its purpose.
    assert {row for row, cell in cells.items() if cell.label != "FAILED"} == {
        "directed-core",
        "implicit-skill",
    }
