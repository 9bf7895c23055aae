"""What Grok loads by itself, by its settings and by its session's folder."""

import json

import pytest

from kload.hosts.grok import install, settings
from tests.hosts.own_loading import lay_out, rows, sent, trust

USER = "~/.grok/config.toml"
FILES = {"AGENTS.md": "<A>\n", "CLAUDE.local.md": "<L>\n", ".claude/rules/r.md": "<R>\n"}
NESTED = {".claude/rules/more/n.md": "<N>\n"}
NO_RULES = "[compat.claude]\nrules = false\n"


def fire(world, event="PreToolUse", env=None, **fields):
    payload = {
        "hook_event_name": event,
        "session_id": "s",
        "cwd": str(world.project),
        "transcript_path": str(world.base / "session/updates.jsonl"),
        "tool_name": "list_dir",
        "tool_input": {},
    }
    return sent(world.hook("grok", payload | fields, "--slot", "0", env=env))


def record(world, *texts):
    listed = [{"content": text} for text in texts]
    world.write(world.base / "session/prompt_context.json", {"agents_md_files": listed})


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (NESTED, ["N"]),
        ({".cursor/rules/c.mdc": "---\nalwaysApply: true\n---\n<C>\n"}, ["C"]),
        ({"GEMINI.md": "<G>\n", "~/.cursor/AGENTS.md": "<G>\n"}, []),
        ({"GEMINI.md": "<G>\n", "~/.cursor/AGENTS.md": "<G>\n", USER: "compat.cursor.agents = false"}, ["G"]),
        (NESTED | {USER: '[paths]\nextra_rule_dirs = ["PROJECT/.claude/rules/more"]'}, []),
        (NESTED | {USER: '[paths]\nextra_rule_dirs = [".claude/rules/more", 1]'}, ["N"]),
        (NESTED | {USER: NO_RULES}, []),
        (NESTED | {USER: NO_RULES, "~/.grok/requirements.toml": "compat.claude.rules = true"}, ["N"]),
        (NESTED | {".grok/config.toml": NO_RULES}, ["N"]),
        (NESTED | {USER: "compat = ["}, ["N"]),
        (NESTED | {"~/.grok/trusted_folders.toml": '[folders."PROJECT"]\ntrusted = false'}, []),
        ({"AGENTS.md": "<A>\nCafé au lait\n".encode("cp1252")}, ["A"]),
        ({".gitignore": "*.local.md\r\n.claude/\r\n"}, ["L", "R"]),
        ({".gitignore": ".claude/\n!.claude/rules/r.md\n"}, []),
        ({".gitignore": ".claude/*\n!.claude/rules/\n"}, []),
        ({".gitignore": "/rules\nAGENTS.md/\nagents.md\n./AGENTS.md\n# *\n"}, []),
        ({".gitignore": "*/\n"}, ["A", "L", "R"]),
        ({".gitignore": "**/rules/**\n/AGENTS.md\n"}, ["A", "R"]),
        ({".gitignore": "!AGENTS.md\n", "~/.gitignore": "AGENTS.md\n"}, ["A"]),
        ({"~/.gitconfig": "[core]\n\texcludesFile = ~/x\n", "~/x": "r.md", "~/.gitignore": "*"}, ["R"]),
        ({".claude/.gitignore": "*\n", ".git/info/exclude": "*\n"}, []),
    ],
)
def test_its_settings_decide_what_is_sent(world, files, expected):
    lay_out(world, FILES | files)
    assert fire(world) == expected


def test_a_variable_beats_the_files(world):
    lay_out(world, FILES | NESTED | {USER: NO_RULES})
    assert fire(world, env={"GROK_CLAUDE_RULES_ENABLED": " On"}) == ["N"]


def test_an_agent_without_instruction_files_gets_none(world):
    lay_out(world, NESTED | {".grok/agents/bare.md": "---\nname: bare\nagentsMd: false\n---\nGo.\n"})
    assert fire(world, subagentType="bare") == []
    assert fire(world, subagentType="explore", session_id="other") == ["N"]


def test_an_assumption_is_confirmed_or_made_good_once_there_is_a_record(world):
    lay_out(world, FILES)
    assert fire(world) == []
    assert rows(world)["AGENTS.md"][1].startswith("assumed")

    record(world, "<A>\n", "<L>\n")
    assert fire(world) == ["R"]
    assert rows(world)["AGENTS.md"] == ("native", "Grok's own record has it")


def test_after_a_resume_the_history_tells_what_the_model_has(world):
    lay_out(world, FILES)
    record(world, "<A>\n", "<L>\n", "<R>\n")
    history = [
        {"type": "user", "content": "<user_info>\n</user_info>\n<rules>\n<A>\n</rules>"},
        {"type": "user", "content": "<user_query>\n<L>\n</user_query>", "prompt_index": 0},
    ]
    lines = [json.dumps(entry, separators=(",", ":")) + "\n" for entry in history]
    world.write(world.base / "session/chat_history.jsonl", "".join(lines))
    assert fire(world) == ["L", "R"]

    fire(world, "PostCompact")
    assert fire(world) == []


PIN = "allow_managed_hooks_only = true"


@pytest.mark.parametrize(
    ("name", "content", "stops"),
    [
        ("~/.grok/managed_config.toml", PIN, True),
        ("~/.grok/requirements.toml", 'allowManagedHooksOnly = "no"', True),
        ("~/.grok/requirements.toml", "allow_managed_hooks_only = false", False),
        (USER, PIN, False),
        ("../etc/requirements.toml", PIN, True),
        ("../etc/managed_config.toml", PIN, True),
        ("../etc/managed-settings.json", {"allowManagedHooksOnly": True}, True),
        ("~/.claude/settings.json", {"disableAllHooks": True}, False),
        ("~/.grok/disabled-hooks", "global/kload:pre_tool_use[0].hooks[0]\n", True),
        ("~/.grok/disabled-hooks", "# global/kload:stop[0].hooks[0]\nglobal/other:stop[0].hooks[0]\n", False),
    ],
)
def test_doctor_names_the_file_that_stops_hooks(world, monkeypatch, name, content, stops):
    monkeypatch.setattr(settings, "SYSTEM_FOLDER", str(world.base / "etc"))
    monkeypatch.setattr(install, "_CLAUDES_POLICY", str(world.base / "etc/managed-settings.json"))
    world.write(name, content)
    found = trust(world, monkeypatch, "grok")
    assert found.trusted is not stops
    assert found.cure.endswith(name.removeprefix("..")) is stops
