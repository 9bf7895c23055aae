"""What Codex loads by itself, by its settings and by its rollout."""

import json
import time

import pytest

from kload.hosts.codex import PROFILE, settings
from kload.project import Project
from tests.hosts.own_loading import lay_out, rows, sent, trust

USER, PROJECT = "~/.codex/config.toml", ".codex/config.toml"
TRUSTED = '[projects."PROJECT"]\ntrust_level = "trusted"\n'
UNTRUSTED = TRUSTED.replace('"trusted"', '"untrusted"')
FALLBACK = 'project_doc_fallback_filenames = ["CLAUDE.md"]\n'
AGENTS, CLAUDE = {"AGENTS.md": "<A>\n"}, {"CLAUDE.md": "<C>\n"}


def fire(world, event="SessionStart", cwd=".", **fields):
    rollout = str(world.base / "rollout.jsonl")
    payload = {"hook_event_name": event, "session_id": "s", "transcript_path": rollout, **fields}
    return sent(world.hook("codex", payload | {"cwd": str(world.project / cwd)}))


def record(world, *entries, unfinished=""):
    lines = [json.dumps(entry, separators=(",", ":")) + "\n" for entry in entries]
    world.write(world.base / "rollout.jsonl", "".join(lines) + unfinished)


def state(full=True, **agents_md):
    return {"type": "world_state", "payload": {"full": full, "state": {"agents_md": agents_md}}}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (AGENTS | CLAUDE, ["C"]),
        (CLAUDE | {USER: FALLBACK}, []),
        (AGENTS | CLAUDE | {USER: FALLBACK}, ["C"]),
        (CLAUDE | {USER: FALLBACK, "AGENTS.override.md": "\n"}, ["C"]),
        (CLAUDE | {PROJECT: FALLBACK}, ["C"]),
        (CLAUDE | {PROJECT: FALLBACK, USER: TRUSTED}, []),
        (CLAUDE | {PROJECT: "project_doc_fallback_filenames = []", USER: FALLBACK + TRUSTED}, ["C"]),
        ({".claude/CLAUDE.md": "<C>\n", USER: FALLBACK.replace("CL", ".claude/CL")}, ["C"]),
        (CLAUDE | {"~/.codex/AGENTS.md": "<C>\n", "~/.codex/AGENTS.override.md": " \n"}, []),
        (CLAUDE | {"~/.codex/AGENTS.md": "<C>\n", "~/.codex/AGENTS.override.md": "Mine.\n"}, ["C"]),
        (CLAUDE | {USER: 'model_instructions_file = "PROJECT/CLAUDE.md"'}, []),
        (CLAUDE | {USER: 'developer_instructions = "<C>"'}, []),
        ({"AGENTS.md": "<A>\n<B>\n<C>\n", USER: "project_doc_max_bytes = 6"}, ["B", "C"]),
        (AGENTS | CLAUDE | {USER: "project_doc_max_bytes = 0"}, []),
        (AGENTS | CLAUDE | {USER: UNTRUSTED}, []),
        (AGENTS | CLAUDE | {USER: "project_doc_max_bytes = ["}, ["C"]),
        (
            AGENTS | CLAUDE | {USER: 'project_doc_max_bytes = "x"\nproject_doc_fallback_filenames = [1]'},
            ["C"],
        ),
    ],
)
def test_its_settings_decide_what_is_sent(world, files, expected):
    lay_out(world, files)
    assert fire(world) == expected


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ("", []),
        ("project_root_markers = []", ["A"]),
        ('project_root_markers = ["go.mod"]', ["A"]),
        ("project_doc_max_bytes = 4", ["API"]),
    ],
)
def test_the_folders_on_the_way_start_at_its_root_and_share_a_budget(world, config, expected):
    lay_out(world, AGENTS | {"api/AGENTS.md": "<API>\n", "api/go.mod": "", USER: config})
    assert fire(world, cwd="api") == expected


def test_options_beat_the_project_and_managed_settings_beat_options(world, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(world.home / ".codex"))
    monkeypatch.setattr(settings, "SYSTEM_FOLDER", str(world.base / "etc"))
    monkeypatch.setenv("XDG_STATE_HOME", str(world.base / "state"))
    lay_out(world, {USER: TRUSTED})

    def value(*arguments):
        project = Project(str(world.project), PROFILE)
        return settings.read(project, project.cwd, ["key"], arguments).value("key")

    world.write(world.base / "etc/config.toml", "key = 1")
    assert value() == 1
    world.write("~/.codex/team.config.toml", "key = 2")
    assert value("--profile=team") == 2
    world.write(PROJECT, "key = 3")
    assert (value("-p", "team"), value("--ignore-user-config"), value("-c", "key=a b")) == (3, 1, "a b")
    world.write(world.base / "etc/managed_config.toml", "key = 5")
    assert value("-c", "key=4") == 5


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        ([state(text="<C>\n")], ["A"]),
        ([state()], ["A", "C"]),
        ([state(), state(full=False, text="<A>\n\n<C>"), state(full=False, directory="/")], []),
        ([state(text="<A>"), state(full=False, text=None)], ["A", "C"]),
        ([state(text="<C>"), {"type": "compacted"}], ["C"]),
    ],
)
def test_its_rollout_has_the_last_word(world, entries, expected):
    lay_out(world, AGENTS | CLAUDE)
    record(world, *entries)
    assert fire(world) == expected


def test_an_assumption_is_confirmed_or_made_good_once_the_rollout_is_whole(world):
    lay_out(world, AGENTS | CLAUDE | {"~/.codex/AGENTS.md": "<C>\n"})
    record(world, state(), unfinished='{"type":"world_state","payl')
    assert fire(world) == []
    assert rows(world)["AGENTS.md"][1].startswith("assumed")

    record(world, state(text="<C>\n"))
    assert fire(world, "UserPromptSubmit", prompt="Go.") == ["A"]
    assert rows(world)["CLAUDE.md"] == ("native", "Codex's own record has it")


OFF, ON = "[features]\nhooks = false\n", "[features]\nhooks = true\n"


@pytest.mark.parametrize(
    ("files", "culprit"),
    [
        ({USER: OFF}, USER),
        ({USER: "[features]\ncodex_hooks = false"}, USER),
        ({USER: ON + TRUSTED, PROJECT: OFF}, "project/" + PROJECT),
        ({PROJECT: OFF}, None),
        ({USER: OFF + TRUSTED, PROJECT: ON}, None),
        ({"../etc/config.toml": OFF}, "etc/config.toml"),
        ({"../etc/config.toml": OFF, USER: ON}, None),
        ({"../etc/managed_config.toml": OFF, USER: ON}, "etc/managed_config.toml"),
        ({"../etc/requirements.toml": OFF, USER: ON}, "etc/requirements.toml"),
        ({"../etc/requirements.toml": "allow_managed_hooks_only = true"}, "etc/requirements.toml"),
        ({USER: "allow_managed_hooks_only = true"}, None),
    ],
)
def test_doctor_names_the_file_that_stops_hooks(world, monkeypatch, files, culprit):
    monkeypatch.setattr(settings, "SYSTEM_FOLDER", str(world.base / "etc"))
    lay_out(world, files)
    found = trust(world, monkeypatch, "codex")
    assert found.trusted is (culprit is None)
    assert found.cure.endswith(culprit or "")


def test_doctor_tells_a_disabled_entry_from_one_that_is_not_approved(world):
    world.kload("install", "codex")
    world.write(USER, f'[hooks.state."{world.home}/.codex/hooks.json:session_start:0:0"]\nenabled = false\n')
    assert f"which {USER} disables" in str(world.json("doctor")["findings"])


def test_a_file_that_the_host_cut_goes_whole_once_it_is_edited(world):
    lay_out(world, {"AGENTS.md": "<A>\n<B>\n", USER: "project_doc_max_bytes = 4"})
    time.sleep(0.05)  # a file that has only just been written has no stamp
    assert fire(world) == ["B"]
    world.write("AGENTS.md", "<NEW>\n<A>\n<B>\n")
    assert fire(world, "UserPromptSubmit", prompt="Go on.") == ["A", "B", "NEW"]
