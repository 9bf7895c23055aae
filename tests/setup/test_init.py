import json
import shutil

import pytest

from tests.setup.disk import agent, at_a_terminal, pretend, snapshot


def test_it_asks_first_and_ends_with_what_to_commit(world):
    pretend(world, "claude", "grok")
    world.write(".claude/agents/rev.md", agent("rev", "knowledge_files: [a.md]"))
    world.write(".codex/config.toml", "")
    world.write("knowledge.yaml", "units: []\n")
    world.write(".knowledge/note.md", "note")
    world.write("preload-skills.json", {})
    before = snapshot(world)
    for answer in ("", "n\n"):
        plan = world.kload("init", stdin=answer, code=1).stdout
    assert not world.json("init")["applied"] and snapshot(world) == before
    expected = (
        "create .claude/settings.json",
        "knowledge.yaml",
        ".knowledge",
        "preload-skills.json",
        "1 agent",
    )
    assert [text for text in expected if text not in plan] == []

    shown = world.kload("init", stdin="y\n").stdout
    add = ".claude/agents .claude/kload.json .claude/settings.json .codex/agents/rev.toml .codex/hooks.json"
    assert f"git add {add}\n" in shown and "kload install" in shown.partition("Teammates run")[2]
    assert json.loads((world.project / ".claude/kload.json").read_text()) == {"inject": True}
    assert (world.home / ".claude/settings.json").exists() and (world.home / ".grok/hooks").exists()
    assert not (world.project / ".grok").exists()
    assert "Nothing to change" in world.kload("init").stdout

    world.kload("uninstall", "--all")
    assert snapshot(world) == before


def test_it_lists_other_tools_rules_and_fills_the_settings(world):
    pretend(world, "claude")
    world.write(".cursor/rules/sql.mdc", "---\nglobs: db/**/*.sql\n---\n" + "Use uuid keys. " * 40)
    world.write(".cursor/rules/huge.mdc", "---\nalwaysApply: true\n---\n" + "word " * 40_000)
    world.write("db/001.sql", "")
    world.write("db/old/002.sql", "")
    path = world.write(".claude/kload.json", '{\n  // ours\n  "debug": false\n}\n')
    lines = world.kload("init", "--yes").stdout.splitlines()
    assert any("sql" in line and " tok " in line and "matches 2 files" in line for line in lines)
    said = "\n".join(lines)
    assert (
        "always on; excluded for its size" in said
        and "huge.mdc is always on, and takes 50,000 tokens" in said
    )
    assert "maxTokens: 16000\n    The most that rules may take in one context: kload's usual 16,000." in said
    assert "`kload replay`" in lines[-1]
    assert path.read_text().startswith('{\n  // ours\n  "debug": false,\n')
    written = json.loads(path.read_text().replace("// ours", ""))
    assert written["ruleSources"] == ["cursor"] and written["maxTokens"] > 0
    assert ["huge" in name for name in written["exclude"]] == [True]

    path.write_text('{"inject": true, "ruleSources": [], "exclude": [], "maxTokens": 5}')
    assert world.json("init", "--yes")["changes"] == []


@pytest.mark.parametrize(
    ("name", "content", "cure"),
    [
        (
            "~/.claude/settings.json",
            {"enabledPlugins": {"kload@nightlion": True}},
            "uninstall kload@nightlion",
        ),
        (
            "~/.codex/config.toml",
            '[plugins."knowledge@agiterra-knowledge"]\n',
            "codex plugin remove knowledge@",
        ),
        (
            "opencode.json",
            {"plugin": ["opencode-plugin-preload-skills@1.8"]},
            "delete opencode-plugin-preload",
        ),
        (".opencode/opencode.jsonc", {"plugin": ["opencode-kcp-plugin"]}, "delete opencode-kcp-plugin"),
        (".opencode/plugin/kload.js", "// the Node tool", "delete that file"),
        (
            "~/.claude/settings.json",
            {"enabledPlugins": {"kload@nightlion": False, "kload@kload": True}},
            None,
        ),
        ("opencode.jsonc", '{\n  // "plugin": ["opencode-kcp-plugin"]\n}', None),
    ],
)
def test_it_warns_of_a_tool_that_would_deliver_twice(world, name, content, cure):
    world.write(name, content)
    warnings = [note for note in world.json("init")["notes"] if "deliver twice" in note]
    assert [cure in warning for warning in warnings] == ([True] if cure else [])


@pytest.mark.parametrize(
    ("name", "wired"),
    [
        (".claude/agents/rev.md", {".claude/settings.json", ".codex/hooks.json"}),
        ("opencode.json", {".opencode/plugins/kload.js"}),
        (".github/instructions/a.instructions.md", {".github/hooks/kload.json"}),
        ("GEMINI.md", {".gemini/settings.json"}),
        ("README.md", {".codex/hooks.json"}),
    ],
)
def test_it_wires_every_host_that_the_project_has_or_gets_files_of_at_the_first_run(world, name, wired):
    pretend(world, "codex")
    world.write(name, agent("rev") if name.endswith(".md") else {})

    committed = world.json("init", "--yes")["commit"]

    assert set(committed) - {".claude/agents", ".claude/kload.json", ".codex/agents/rev.toml"} == wired
    assert world.json("init", "--yes")["changes"] == []


def test_it_prices_imports_counts_copies_once_and_keeps_the_main_text(world):
    text = "Use uuid keys.\n" * 2_400
    world.write("CLAUDE.md", "# CLAUDE.md\n@docs/all.md\n")
    world.write("docs/all.md", text)
    world.write("GEMINI.md", "<!-- generated -->\n" + text)
    world.write(".cursor/rules/all.mdc", "---\nalwaysApply: true\n---\n" + text)
    world.write(".cursorrules", "Be brief.\n")
    plan = world.json("init", "--yes")
    rules = {each["name"]: each for each in plan["rules"]}
    assert rules["CLAUDE.md"]["tokens"] == 9_000 and rules["GEMINI.md"]["copy_of"] == ".cursor/rules/all.mdc"
    assert plan["settings"] == {
        "inject": True,
        "ruleSources": ["claude", "cursor", "gemini"],
        "maxTokens": 26_000,
    }
    world.kload("why", "--host", "codex", *(f"--expect={name}" for name in rules))


def test_copies_are_excluded_together_and_nothing_that_is_delivered_already(world):
    text = "word\n" * 8_000
    world.write(".cursor/rules/a.mdc", "---\nalwaysApply: true\n---\n" + text)
    world.write(".claude/rules/a.md", text)
    assert world.json("init")["settings"]["exclude"] == [".claude/rules/a.md", ".cursor/rules/a.mdc"]
    world.write(".claude/kload.json", {"ruleSources": ["cursor"]})
    plan = world.json("init", "--yes")
    assert "exclude" not in plan["settings"] and any('not list "claude"' in note for note in plan["notes"])
    world.kload("why", "--host", "codex", "--expect", "a.mdc")


def test_no_committed_file_names_a_personal_file_or_what_a_setting_leaves_out(world):
    pretend(world, "claude")
    for name in ("CLAUDE.local.md", "web/CLAUDE.local.md", "web/CLAUDE.md", "legacy/CLAUDE.md"):
        world.write(name, f"{name}\n" * 4_000)
    world.write(".claude/settings.json", {"claudeMdExcludes": ["**/legacy/CLAUDE.md"]})
    world.write(".github/instructions/a.instructions.md", "---\nexcludeAgent: coding-agent\n---\nReview.")
    world.write("CLAUDE.md", "Ours.\n")
    lines = world.kload("init", "--yes", "--block").stdout.splitlines()
    assert any("legacy/CLAUDE.md" in line and "not sent: claudeMdExcludes" in line for line in lines)
    assert any(line.strip().startswith("web/CLAUDE.local.md") for line in lines)
    committed = "".join((world.project / name).read_text() for name in ("CLAUDE.md", ".claude/kload.json"))
    assert "web/CLAUDE.md" in committed
    assert [word for word in ("local", "legacy", "copilot", "a.instructions") if word in committed] == []


def test_at_a_terminal_it_asks_whose_rules_to_bridge_and_prices_only_those(world):
    pretend(world, "claude")
    world.write("CLAUDE.md", "word " * 2_000)
    world.write(".cursorrules", "other " * 8_000)

    lines = at_a_terminal(world, "init", "--block", typed="y\nn\ny\n", columns=60)

    written = json.loads((world.project / ".claude/kload.json").read_text())
    assert written == {"inject": True, "ruleSources": ["claude"], "maxTokens": 19_000}
    assert "16,000, plus 2,500 for what is always on (CLAUDE.md)" in " ".join(" ".join(lines).split())
    assert ".cursorrules" not in (world.project / "CLAUDE.md").read_text()
    commands = ("Project /", "  pipx")
    assert [line for line in lines if len(line) > 60 and not line.startswith(commands)] == []
    assert "Bridge" not in "".join(at_a_terminal(world, "init", typed=""))


def test_the_plan_says_what_is_never_sent_and_what_its_files_are_for(world):
    pretend(world, "claude")
    world.write(".cursor/rules/by-hand.mdc", "---\nalwaysApply: false\n---\nMention me.\n")
    world.write(".cursor/rules/stale.mdc", "---\nglobs: gone/**\n---\nOld.\n")
    world.write(".claude/agents/rev.md", agent("rev"))
    world.git("add", ".")
    world.git("commit", "-qm", "Start")
    world.write(".claude/skills/ship/SKILL.md", "---\nname: ship\ndescription: Ship\n---\nShip it.\n")

    shown = world.kload("init", "--yes", env={"COLUMNS": "60"}).stdout

    words = " ".join(shown.split())
    assert "for want of a trigger such as a glob: .cursor/rules/by-hand.mdc " in words
    assert words.count("matches 0 files") == 1
    assert "These add hooks" in words and ".cursor/rules/kload is for copies of path rules" in words
    assert "The hooks start kload through the files in ~/.local/share/kload/bin." in words
    commands = [line.split() for line in shown.splitlines() if line.startswith("  git add")]
    assert len(commands) > 1
    for command in commands:
        world.run(*command)
    assert "??" not in world.git("status", "--short")

    folded = world.kload("why", "--path", "a.py").stdout
    assert "Never sent, for want of a trigger: .cursor/rules/by-hand.mdc\n" in folded
    assert "Cursor takes path rules only as copies" in world.kload("new", "a", "--path", "a/**").stdout
    cursor = [line for line in world.kload("doctor").stdout.splitlines() if line.startswith("Cursor")]
    assert "not on PATH" in cursor[0] and "yes" not in cursor[0]


def test_vault_init_says_once_what_its_question_is_about(world):
    pretend(world, "claude")
    lines = at_a_terminal(world, "vault", "init", typed="n\n")
    words = " ".join(" ".join(lines).split())
    assert words.count("Claude Code asks") == 1 and words.index("The vault comes with") < words.index("Bash(")
    assert [line for line in lines if len(line) > 80] == []


def test_it_names_the_rule_that_the_budget_must_have_room_for(world):
    world.write(".cursor/rules/big.mdc", "---\nglobs: db/**\n---\n" + "word " * 24_000)
    plan = world.kload("init", code=1).stdout
    assert "maxTokens: 40000" in plan and "30,000 for .cursor/rules/big.mdc and all that comes" in plan


def test_it_speaks_of_the_teams_hosts_alone_and_of_steps_that_this_user_can_take(world):
    pretend(world, "codex")
    world.write("GEMINI.md", "Ours.\n")
    world.write(".github/instructions/a.instructions.md", "---\nexcludeAgent: coding-agent\n---\nReview.")

    said = world.kload("init", "--yes").stdout

    assert [name for name in ("Grok", "OpenCode", "Cursor", "Claude Code") if name in said] == []
    assert said.count("Trust all and continue") == 1 and "trust the folder" not in said

    shutil.rmtree(world.project / ".gemini")
    (world.project / "GEMINI.md").unlink()
    assert (world.home / ".gemini/settings.json").exists() and "gemini" not in world.json("init")["hosts"]
