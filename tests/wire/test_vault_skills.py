"""The vault's skills, played to their end by the stand-in with the commands that their own texts give."""

import json
import os
import shlex
import shutil
import subprocess
import time
from dataclasses import replace

import pytest

from kload.hosts.launching import DUMMY_KEY, Site
from kload.vault import skills
from kload.verify.protocols import APIS
from kload.verify.recording import RequestMessage, Run
from kload.verify.script import MAIN, EndTurn, Meanwhile, Read, Shell, Skill, SpawnAgent, Write, marker
from kload.verify.standin import StandIn, serve
from tests.vault.sample import STATE, STATE_FILE, commands

NOTE_FILE = ".knowledge/project-exports.md"
NOTE = "# Export schedule\n\nThe export job waits for the backup.\n"
IDENTITY = "[user]\nname = Dana\nemail = dana@example.invalid\n"
ASKING = ("--permission-mode", "default")


def quoted(name):
    return [Shell(line) for line in commands(skills.shipped()[f"knowledge-{name}"])]


def wired(stage, host, files=None):
    s = stage(host, files)
    s.box.write({"~/.profile": f"PATH={shlex.quote(s.box.env['PATH'])}\n"})  # Codex runs a login shell
    s.install()
    return s


def with_vault(stage, host, *options):
    s = wired(stage, host, {STATE_FILE: STATE, NOTE_FILE: NOTE, "~/.gitconfig": IDENTITY})
    s.box.write({".knowledge/config.json": {"auto_checkpoint": False}})
    done = s.box.kload("vault", "init", *options)
    assert done.exit_code == 0, done.output
    return s


def asking_claude(stage, *options):
    """Claude Code with none of the permissions that the other tests give it."""
    s = with_vault(stage, "claude", *options)
    s.launch = replace(s.launch, arguments=lambda site, start: [*ASKING, "-p", start.typed()])
    return s


def results(request):
    return [message.text for message in request.messages if message.role == "tool"]


def committed(s):
    return s.box.command(["git", "log", "--format=%s", "--name-only"]).stdout


def test_fork_runs_to_its_end_once_the_rules_are_allowed_and_they_allow_no_more(stage):
    s = asking_claude(stage)
    refused = s.run(quoted("fork")[0])
    assert "feed.py:88" not in refused.last().text and "approval" in results(refused.last())[0]

    assert s.box.kload("vault", "init", "--allow").exit_code == 0
    s.box.kload("journal", "add", "decision", "The backup goes first", "It locks the table.")
    fork = SpawnAgent("general-purpose", quoted("fork"), EndTurn("FINDING: exports wait."), thread="fork")
    beyond = [
        Shell("kload vault init --user --allow"),
        Shell("kload journal export -o exported.sql"),
        Write(".knowledge/config.json", "{}"),
        Write("README.md"),
    ]
    run = s.run(Skill("knowledge-fork"), fork, beyond)

    assert "Research without filling your context" in run.turn(1).text
    booted, notes, entries = results(run.last("fork"))
    assert "feed.py:88" in booted and NOTE_FILE in notes and "The backup goes first" in entries
    assert "FINDING: exports wait." in run.turn(2).text
    assert not any(s.box.path(name).exists() for name in ("~/.claude/skills", "exported.sql", "README.md"))
    assert "auto_checkpoint" in s.box.path(".knowledge/config.json").read_text()


def test_handoff_runs_to_its_end(stage):
    s = asking_claude(stage, "--allow")
    boot, grade, checkpoint = quoted("handoff")
    saved = STATE.replace("feed.py:88", "feed.py:120")
    successor = SpawnAgent("general-purpose", boot, EndTurn("We stopped at line 120."), thread="successor")

    run = s.run(
        Skill("knowledge-save"),
        Read(STATE_FILE),
        [Write(STATE_FILE, saved), Write(".knowledge/feedback-flags.md", "# Flags\n"), *quoted("save")],
        successor,
        [grade, Write(STATE_FILE, saved + "- Handed off.\n"), checkpoint],
        skill="knowledge:handoff",
    )

    assert "Hand the work to a successor" in run.first().text
    assert "feed.py:120" in run.last("successor").text and "feed.py:120" not in run.first("successor").text
    assert "We stopped at line 120." in run.last().text and "Handoff passed: 3.5/4" in run.last().text
    assert "committed 1 file" in results(run.last())[-1] and "feedback-flags.md" in committed(s)
    assert s.box.path(STATE_FILE).read_text().endswith("Handed off.\n")
    assert s.box.command(["git", "status", "--porcelain", ".knowledge"]).stdout == ""


def test_the_users_rules_reach_an_agents_own_vault_outside_the_project(stage):
    s = asking_claude(stage)
    s.box.write({"~/own vault/meta/session-state.md": STATE})
    state = s.box.path("~/own vault/meta/session-state.md")
    s.box.env["KNOWLEDGE_VAULT"] = str(state.parents[1])
    assert s.box.kload("vault", "init", "--user", "--allow").exit_code == 0

    s.run(Read(str(state)), Write(str(state), "Saved.\n"))

    assert state.read_text() == "Saved.\n"


@pytest.mark.skipif(not shutil.which("tmux", path=os.defpath), reason="tmux is not installed")
def test_recycle_runs_unattended_in_a_terminal(stage):
    s = with_vault(stage, "claude", "--user", "--allow")
    box = s.box
    first_run_answers = {
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": [DUMMY_KEY[-20:]]},
        "projects": {str(box.project): {"hasTrustDialogAccepted": True}},
    }
    box.merge({".claude.json": first_run_answers})
    saved = STATE.replace("feed.py:88", "feed.py:120")
    finished = []
    scripts = {
        MAIN: [
            Skill("knowledge-fast-save"),
            Read(STATE_FILE),
            [Write(STATE_FILE, saved), *quoted("fast-save")],
            *quoted("recycle"),
        ],
        "resumed": [Skill("knowledge-boot"), quoted("boot"), Meanwhile(lambda: finished.append(True))],
    }

    def answer(request):
        if "Use the knowledge-boot skill and carry on." in request.text:  # recycle types no marker
            request.messages.append(RequestMessage("user", marker("resumed")))
        return stand_in.answer(request)

    def tmux(*words):
        argv = ["tmux", "-S", str(box.root / "tmux"), *words]
        return subprocess.run(
            argv, cwd=box.project, env=env, capture_output=True, text=True, timeout=30
        ).stdout

    with serve(APIS[s.launch.protocol], answer) as url:
        site = Site(
            home=box.home, project=box.project, url=url, variant=s.variant, has_ripgrep=False, ask=None
        )
        stand_in = StandIn(s.launch, site, scripts)
        env = {**s.launch.environment(site), **box.env}
        tmux("new-session", "-d", str(s.executable), *ASKING, f"/knowledge:recycle lifeboats {marker(MAIN)}")
        try:
            deadline = time.monotonic() + s.seconds
            while not finished and time.monotonic() < deadline:
                time.sleep(0.2)
            screen = tmux("capture-pane", "-p")
        finally:
            tmux("kill-server")

    assert finished, screen
    run = Run(stand_in.requests, 0, screen)
    assert "Start a fresh context in place" in run.first().text and NOTE_FILE in committed(s)
    resumed = run.first("resumed").text
    assert (
        "lifeboats" not in resumed and "feed.py:120" in resumed and "Use the knowledge-boot skill" in resumed
    )
    assert "CONTRACT OK" in run.last("resumed").text and "Export schedule" in results(run.last("resumed"))[-1]


def test_save_and_handoff_get_their_commit_from_inside_the_sandbox_of_codex(stage):
    s = with_vault(stage, "codex")
    if s.command("sandbox", "--", "true").exit_code:
        pytest.skip("Codex's sandbox does not start on this machine")
    # This HOME lies in the temporary folder, which the sandbox would leave writable.
    settings = {
        "sandbox_mode": "workspace-write",
        "sandbox_workspace_write": {"exclude_slash_tmp": True, "exclude_tmpdir_env_var": True},
    }
    usual = s.launch.project

    def sandboxed(site):
        return {".codex/config.toml": {**usual(site)[".codex/config.toml"], **settings}}

    s.launch = replace(s.launch, project=sandboxed)
    boot, grade, checkpoint = quoted("handoff")

    untrusted = s.run(checkpoint)
    assert "read-only here" in untrusted.last().text and "`kload trust`" in untrusted.last().text
    assert committed(s) == ""

    assert s.box.kload("trust").exit_code == 0
    meanwhile = []
    look = Meanwhile(lambda: meanwhile.append(committed(s)))
    run = s.run(quoted("fast-save")[0], *quoted("save"), boot, grade, checkpoint, look)

    said = run.last().text
    assert "Cleared: " in said and "Handoff passed" in said and said.count("when this turn ends") == 2
    assert meanwhile == [""] and committed(s).startswith("Checkpoint vault") and NOTE_FILE in committed(s)
    assert s.box.command(["git", "status", "--porcelain", ".knowledge"]).stdout == ""
    entries = json.loads(s.box.kload("journal", "list", "--json").stdout)["entries"]
    assert [entry["author"] for entry in entries] == ["Dana"] * 3
