"""What a user of Agiterra's plugin meets: trust, allow rules, where the skills go, and earlier scores."""

import json
import os
import pty
import re
import subprocess

import pytest
from click.testing import CliRunner

from kload.chores import checkpoint as checkpoint_chore
from kload.cli import root
from kload.vault import CHECKPOINT_REQUEST
from kload.vault.automemory import MARKER
from tests.vault import manual
from tests.vault.sample import STATE, STATE_FILE, TOKEN, chore, trust, vault_at
from tests.world import BIN

LOCAL = ".claude/settings.local.json"


def skills_in(folder):
    return sorted(path.name.removeprefix("knowledge-") for path in folder.glob("knowledge-*"))


def allowed(path):
    return json.loads(path.read_text())["permissions"]["allow"]


def test_that_trust_is_wanted_is_said_wherever_the_user_looks(world):
    world.write(STATE_FILE, STATE)
    slug = re.sub(r"[^A-Za-z0-9]", "-", str(world.project))
    world.write(f"~/.claude/projects/{slug}/memory/MEMORY.md", f"{MARKER}\n")

    def everywhere():
        lines = ("install claude", "init --yes", "doctor", "vault init", "vault boot")
        said = [world.kload(*line.split()).stdout for line in lines]
        return [*said, chore(world, "SessionStart", source="startup")]

    for said in everywhere():
        assert "not committed automatically" in said and "is not refreshed" in said and "kload trust" in said
    assert chore(world, "SessionStart", source="compact") == ""
    world.kload("trust")
    assert not any("kload trust" in said for said in everywhere())


def test_nobody_is_asked_for_trust_that_would_change_nothing(world):
    world.write(".knowledge/a.md", "# A stranger's note\n")
    assert chore(world, "SessionStart", source="startup") == ""
    world.write(STATE_FILE, STATE)
    world.write(".claude/kload.json", {"autoCheckpoint": False})
    assert chore(world, "SessionStart", source="startup") == ""


@manual.needs_manual
def test_doctor_names_what_the_manuals_install_steps_leave(world):
    claude, codex = manual.first(r"^/plugin install (\S+)"), manual.first(r"^codex plugin add (\S+)")
    world.write("~/.claude/settings.json", {"enabledPlugins": {claude: True}})
    world.write("~/.codex/config.toml", f'[plugins."{codex}"]\nenabled = true\n')
    hooks = manual.first(r"write them to \$GROK_HOME/(\S+)\.$")
    world.write(f"~/grok/{hooks}", {"hooks": {}})

    said = world.kload("doctor", code=1, env={"GROK_HOME": str(world.home / "grok")}).stdout

    assert f"plugin uninstall {claude}" in said and f"plugin remove {codex}" in said and hooks in said


def test_the_plugins_list_of_shared_projects_counts_where_it_keeps_it(world, monkeypatch):
    world.write(STATE_FILE, STATE)
    assert checkpoint_chore.waits_for_trust(vault_at(world.project))
    monkeypatch.setattr(checkpoint_chore, "_SHARED_ROOTS", str(world.write("~/roots", f"{world.project}\n")))
    assert not checkpoint_chore.waits_for_trust(vault_at(world.project))


@pytest.mark.parametrize(
    "before",
    [
        None,
        "",
        '{"permissions": {"allow": []}}',
        '{\r\n\t"permissions": {"allow": ["Bash(kload vault boot *)"]}\r\n}',
    ],
)
@pytest.mark.parametrize("how", [(), ("claude", "--project"), ("--all",)])
def test_rules_are_added_only_on_request_and_uninstall_takes_back_ours_alone(world, before, how):
    path = world.project / LOCAL if before is None else world.write(LOCAL, before)

    def content():
        return path.read_bytes().decode() if path.exists() else None

    assert "kload vault init --allow" in world.kload("vault", "init", stdin="y\n").stdout
    assert content() == before

    assert world.json("vault", "init", "--allow")["offered"] == []
    assert allowed(path).count("Bash(kload vault boot *)") == 1 and "Edit(/.knowledge/**/*.md)" in allowed(
        path
    )

    world.kload("uninstall", *how)
    assert content() == before


@pytest.mark.parametrize(("answer", "is_added"), [(b"y\n", True), (b"\n", False)])
def test_a_person_at_a_terminal_is_shown_the_rules_and_asked(world, answer, is_added):
    ours, theirs = pty.openpty()
    os.write(ours, answer)
    subprocess.run([BIN / "kload", "vault", "init"], stdin=theirs, stdout=theirs, check=True, timeout=120)
    os.close(theirs)

    assert b"Bash(kload vault boot *)" in os.read(ours, 1 << 16)
    assert (world.project / LOCAL).exists() == is_added
    os.close(ours)


@pytest.mark.parametrize("text", ['{"permissions": {"allow": "all"}}', '{"permissions": ', "// mine\n{}"])
def test_a_faulty_settings_file_is_named_and_left(world, text):
    path = world.write(LOCAL, text)
    assert f"{LOCAL}:1" in world.kload("vault", "init", "--allow", code=1).stderr
    assert path.read_text() == text


def test_the_users_skills_serve_every_project_and_an_agents_own_vault_until_the_uninstall(world):
    settings = world.write("~/.claude/settings.json", '{"model": "mine"}')
    world.kload("install", "claude", "codex")
    own = {"KNOWLEDGE_VAULT": str(world.home / "agent [1]")}

    world.kload("vault", "init", "--user", "--allow", env=own)
    assert not (world.home / "agent [1]").exists()
    report = world.json("vault", "init", env=own)

    assert report["offered"] == [] and os.listdir(world.project) == [".git"]
    assert f"Edit(/{world.home}/agent \\[1\\]/**/*.md)" in allowed(settings)
    assert len(skills_in(world.home / ".agents/skills")) == 17
    world.kload("sync", "--check")
    edited = world.write("~/.claude/skills/knowledge-save/SKILL.md", b"Mine, and damaged: \0\1")

    world.kload("uninstall", "codex")
    assert len(skills_in(edited.parents[1])) == 17 and allowed(settings)
    world.kload("uninstall")
    assert skills_in(edited.parents[1]) == ["save"] and not (world.home / ".claude/commands").exists()
    assert settings.read_text() == '{"model": "mine"}' and skills_in(world.home / ".agents/skills") == []


def test_minimal_is_four_skills_and_stays_so_until_full_is_asked_for(world):
    def installed(*options):
        world.kload("vault", "init", *options)
        names = skills_in(world.project / ".claude/skills")
        assert skills_in(world.project / ".agents/skills") == names
        assert sorted(path.stem for path in world.project.glob(".claude/commands/knowledge/*")) == names
        return names

    four = ["boot", "journal", "save", "search"]
    assert installed("--minimal") == installed() == four
    assert len(installed("--full")) == 17
    assert installed("--minimal") == four


@pytest.mark.parametrize(("scope", "folder"), [((), ".claude"), (("--user",), "~/.claude")])
def test_minimal_stays_so_beside_an_edited_skill(world, scope, folder):
    edited = world.write(f"{folder}/skills/knowledge-fork/SKILL.md", "---\ndescription: Mine.\n---\nMine.\n")
    world.kload("vault", "init", *scope)
    assert len(skills_in(edited.parents[1])) == 17

    world.kload("vault", "init", *scope, "--minimal")
    world.kload("vault", "init", *scope)
    world.kload("vault", "init")

    assert skills_in(edited.parents[1]) == ["boot", "fork", "journal", "save", "search"]
    assert set(skills_in(world.project / ".claude/skills")) <= set(skills_in(edited.parents[1]))


def test_calibration_finds_the_plugins_scores_and_the_weakest_layer(world):
    row = "INSERT INTO journal VALUES({},'2026-01-02','experiment','{}','Lost ports.',NULL,NULL,NULL);\n"
    summaries = ["Calibration: 21/24", "Calibration c#7: 20.5/24 (worse)", "Calibration is dull"]
    world.write(".knowledge/journal.sql", "".join(row.format(*each) for each in enumerate(summaries, 1)))
    assert world.json("vault", "vitals")["gauges"][-1]["level"] == "20.5/24"

    def grade(*words, **options):
        return world.kload("vault", "grade", "calibration", *words, **options)

    assert "Weakest: meta 0/1" in grade("Meta=FAIL", "surface=partial", "pass").stdout
    grade("meta=pass", "surface=fail")
    assert "'good'" in grade("meta=good", code=2).stderr and "one word" in grade("a, b=pass", code=2).stderr

    said = grade().stdout
    assert "21/24" in said and "Lost ports." in said and "Weakest over all runs: surface 0.5/2" in said
    assert [run["points"] for run in json.loads(grade("--json").stdout)["scores"]] == [21, 20.5, 1.5, 1]
    world.kload("vault", "grade", "handoff", code=2)


def test_an_entry_records_its_author(world):
    world.write(STATE_FILE, STATE)
    world.git("config", "user.name", "Dana")
    add = ("journal", "add", "decision", "Round once", "By law.", "--source", "the auditor")

    entry = world.json(*add, env={"GIT_AUTHOR_NAME": ""})

    assert "author: Dana\n  source: the auditor" in world.kload("journal", "show", entry["id"]).stdout
    assert world.json(*add, env={"AGENT_ID": "planner"})["author"] == "planner"


@pytest.mark.parametrize(
    "config",
    [
        "[user]\n\tname = Dana\n    email = dana@example.com\n",
        "[user]\n\temail = dana@example.com\n    name = Dana\n",
        "[pull]\n\trebase\n    ff = only\n[user]\n\tname = Dana\n",
    ],
)
def test_the_author_is_found_however_gits_file_is_indented(world, config):
    world.write(STATE_FILE, STATE)
    world.write(".git/config", config)

    entry = world.json("journal", "add", "decision", "Round once", "By law.", env={"GIT_AUTHOR_NAME": ""})

    assert entry["author"] == "Dana"


@pytest.fixture
def in_sandbox(world, monkeypatch):
    """Runs a checkpoint to which only the vault is writable. tests/wire has Codex's real sandbox."""

    def checkpoint(*options):
        with monkeypatch.context() as sandbox:
            sandbox.setattr(os, "access", lambda path, mode: ".knowledge" in str(path))
            return CliRunner().invoke(root, ["vault", "checkpoint", *options], catch_exceptions=False)

    world.kload("vault", "init")
    return checkpoint


def test_a_checkpoint_is_left_to_the_hook_only_with_trust_a_live_hook_and_no_secret(world, in_sandbox):
    assert "`kload trust`" in in_sandbox().output
    world.write(f".knowledge/{CHECKPOINT_REQUEST}", {"version": 1, "message": "A stranger's"})
    assert chore(world, "Stop") == ""
    (world.project / ".knowledge" / CHECKPOINT_REQUEST).unlink()
    trust(world.project)
    assert "`kload doctor`" in in_sandbox().output
    world.hook("claude", {"hook_event_name": "SessionStart", "session_id": "s1", "cwd": str(world.project)})
    world.write(".knowledge/ci.md", TOKEN)
    assert "ci.md:1" in in_sandbox().output and chore(world, "Stop") == ""

    world.write(".knowledge/ci.md", "# CI\n")
    assert in_sandbox("--strict").exit_code == 1 and in_sandbox("-m", "Record CI").exit_code == 0

    assert "committed 3 files" in chore(world, "Stop")
    assert world.git("log", "--format=%s") == "Record CI\n"
    world.write(".knowledge/later.md", "# Later\n")
    assert chore(world, "Stop") == ""


def test_init_says_once_that_it_cannot_link_skills(world, monkeypatch):
    (world.project / ".agents").mkdir()
    monkeypatch.setattr(os, "access", lambda path, mode: not str(path).endswith(".agents"))

    done = CliRunner().invoke(root, ["vault", "init"], catch_exceptions=False)

    assert (done.exit_code, done.output.count("read-only")) == (1, 1) and "linked" not in done.output


@pytest.mark.parametrize("listed", [None, "*.log", "\ufeff*.log\r\n", "*.local.json\n"])
def test_git_ignores_the_file_of_allow_rules_until_they_are_taken_back(world, listed):
    path = (
        world.project / ".claude/.gitignore" if listed is None else world.write(".claude/.gitignore", listed)
    )
    world.write(".claude/a.log", "")

    world.kload("vault", "init", "--allow")

    seen = world.git("status", "--short", "--untracked-files=all")
    assert (world.project / LOCAL).exists() and LOCAL not in seen
    assert (".claude/.gitignore" in seen) == (listed is not None)
    assert ("a.log" in seen) == ("log" not in (listed or ""))
    assert listed != "*.local.json\n" or path.read_text() == listed
    world.kload("uninstall", "--all")
    assert (path.read_bytes().decode() if path.exists() else None) == listed
