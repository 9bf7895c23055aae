"""What Claude Code loads by itself, by its settings and by its transcript."""

import json
import subprocess
import sys

import pytest

from kload.hosts.claude import PROFILE, settings
from kload.hosts.claude.install import WIRING
from kload.project import Project
from tests.rule_session import CONFIG, Session, rule, words
from tests.setup.disk import pretend

# tests/wire/test_claude_loading.py holds these against the host.
# fmt: off
READING = [
    "cat FILE", "cat -n FILE", 'cat "FILE"', "cat ./FILE # a note", "A=1 cat FILE", "nl FILE",
    "head FILE", "head -1 FILE", "head -n 1 FILE", "head --lines=1 FILE", "tail -n1 FILE",
    "sed -n '1,2p' FILE", "grep x FILE", "grep -in X FILE", "grep -C 2 x FILE", "egrep x FILE",
    "echo a && cat FILE", "cat other; cat FILE\nprintf a",
]
NOT_READING = [
    "cat FILE other", "cat -A FILE", "/bin/cat FILE", "cat < FILE", "cat FILE 2>&1", "cat FILE | head",
    "cat FILE; ls", "cat FILE || true", "cd . && cat FILE", "head -c 1 FILE", "tail -n +1 FILE",
    "nl -ba FILE", "sed -n '1,$p' FILE", "sed -n /x/p FILE", "wc -l FILE",
    "grep y FILE", "grep -c x FILE", "grep -rn x FILE", "grep x FILE; echo a",
]
# fmt: on
USER, PROJECT, LOCAL = "~/.claude/settings.json", ".claude/settings.json", ".claude/settings.local.json"
LONG = "<START>\nA first part, which is long enough to tell.\n<END>\n"


@pytest.fixture
def claude(world):
    world.write(CONFIG, {"ruleSources": ["claude", "agents-md"]})
    world.write("a/f", "x\n")
    return Session(world)


def logged(world):
    [context] = world.json("log")["contexts"]
    found = {}
    for row in context["documents"]:
        found[row["name"]] = "assumed" if (row["detail"] or "").startswith("assumed") else row["status"]
    return found


def mode(name, key="instructionFiles"):
    return {"pluginConfigs": {"agents-md@builtin": {"options": {key: name}}}}


@pytest.mark.parametrize(
    ("files", "status"),
    [
        ({}, "assumed"),
        ({"CLAUDE.md": "Text.\n"}, "sent"),
        ({"CLAUDE.local.md": "Text.\n"}, "sent"),
        ({"CLAUDE.md": "<!-- nothing -->\n", "~/.claude/CLAUDE.md": "Text.\n"}, "assumed"),
        ({"CLAUDE.md": "Text.\n", LOCAL: {"claudeMdExcludes": ["**/CLAUDE.md"]}}, "assumed"),
        ({".claude/CLAUDE.md": "See @../AGENTS.md.\n"}, "assumed"),
        ({"CLAUDE.md": "Text.\n", USER: mode("claude-md-and-agents-md")}, "assumed"),
        ({"CLAUDE.md": "Text.\n", USER: mode("both", "projectInstructions")}, "assumed"),
        ({"CLAUDE.md": "Text.\n", PROJECT: mode("claude-md-and-agents-md")}, "sent"),
        ({USER: mode("claude-md")}, "sent"),
        ({USER: {"enabledPlugins": {"cc-plugin-agents-md@builtin": False}}}, "sent"),
        ({USER: mode("managed-only")}, "excluded"),
        ({PROJECT: {"env": {"CLAUDE_CODE_DISABLE_CLAUDE_MDS": "true"}}}, "excluded"),
        ({PROJECT: {"env": {"CLAUDE_CODE_DISABLE_CLAUDE_MDS": "0"}}}, "assumed"),
        ({USER: {"claudeMdExcludes": ["**/@(AGENTS|B).md"]}}, "excluded"),
        ({USER: {"claudeMdExcludes": ["!**/CLAUDE.md"]}}, "excluded"),
        ({USER: {"claudeMdExcludes": ["AGENTS.md", "**/project", "**/agents.md", "[" * 2_000]}}, "assumed"),
        ({USER: {"claudeMdExcludes": "**/AGENTS.md"}, PROJECT: "[]", LOCAL: b"\0\1"}, "assumed"),
        ({USER: '// A note.\n{"claudeMdExcludes": ["**/AGENTS.md"]}'}, "assumed"),
        ({USER: {"pluginConfigs": {"agents-md@builtin": [1]}}, PROJECT: {"env": 1}}, "assumed"),
    ],
)
def test_agents_md_goes_by_the_settings(world, claude, files, status):
    for name, content in (files | {"AGENTS.md": "<AGENTS>\n"}).items():
        world.write(name, content)
    assert words(claude.start()) == (["AGENTS"] if status == "sent" else [])
    assert logged(world)["AGENTS.md"] == status


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_flags_are_read_from_the_hosts_process(world, claude):
    for name in ("CLAUDE.md", "CLAUDE.local.md", ".claude/rules/a.md"):
        world.write(name, f"The text of {name}\n")
    world.write("more.json", {"claudeMdExcludes": ["**/rules/**"]})
    argv = [sys.executable, "-c", "input()", "--setting-sources=user,project", "--settings", "more.json"]
    with subprocess.Popen(argv, stdin=subprocess.PIPE) as host:
        claude.env["CLAUDE_PID"] = str(host.pid)
        claude.start()
        host.communicate(b"\n")
    assert logged(world) == {
        "CLAUDE.md": "assumed",
        "CLAUDE.local.md": "excluded",
        ".claude/rules/a.md": "excluded",
    }


def test_imports_from_above_the_folder_of_launch_are_sent_unless_the_host_may_follow_them(world, claude):
    world.write("CLAUDE.md", "Text. @doc.md\n")
    world.write("doc.md", "<DOC>\n")
    assert words(Session(world, cwd=world.project / "a").start()) == ["DOC"]
    approved = {str(world.project / "a"): {"hasClaudeMdExternalIncludesApproved": True}}
    world.write("~/.claude.json", {"projects": approved})
    assert words(Session(world, "s2", cwd=world.project / "a").start()) == []


def test_a_rule_is_left_to_the_host_only_where_its_own_matching_agrees(world, claude):
    for name, paths in {"plain": "a/*", "cased": "A/F", "folder": "a/**", "dotted": "./a/*"}.items():
        rule(world, f"{name}.md", f"paths: ['{paths}']", folder=".claude/rules")
    assert words(claude.read("a/f")) == ["DOTTED"]


@pytest.mark.parametrize(
    ("script", "sent"),
    [("head -n 1 a/f", []), ("echo a && cat a/f", []), ("cat a/f | head", ["A"]), ("cat -A a/f", ["A"])],
)
def test_some_shell_commands_count_as_a_read(world, claude, script, sent):
    world.write("a/CLAUDE.md", "<A>\n")
    assert words(claude.shell(script)) == sent


# The transcript

PROMPT = {"type": "user", "promptId": "p1"}
REQUEST = {"type": "api-request"}
COMPACTION = {"type": "system", "subtype": "compact_boundary"}


def attached(kind, **fields):
    return {"type": "attachment", "attachment": {"type": kind, **fields}}


def reading(path, **result):
    call = {"type": "tool_use", "id": "t", "name": "Read", "input": {"file_path": str(path)}}
    return [
        {"type": "assistant", "message": {"content": [call]}},
        {"type": "user", "message": {"content": [{"tool_use_id": "t", **result}]}},
    ]


def record(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(each, separators=(",", ":")) + "\n" for each in records))


def next_step(claude, *records, prompt="p1"):
    record(claude.transcript, *records)
    return words(claude.shell("true", transcript_path=str(claude.transcript), prompt_id=prompt))


def test_the_start_is_judged_only_by_a_complete_record(world, claude):
    world.write("CLAUDE.md", "<CLAUDE>\n")
    world.write("CLAUDE.local.md", "<LOCAL>\n")
    loaded = attached("instructions", files=[{"content": "<CLAUDE>"}])
    claude.start()
    assert next_step(claude, PROMPT, loaded) == []
    assert next_step(claude, PROMPT, loaded, REQUEST, prompt="p2") == []
    assert set(logged(world).values()) == {"assumed"}
    assert next_step(claude, PROMPT, loaded, REQUEST) == ["LOCAL"]
    assert logged(world)["CLAUDE.md"] == "native"


def test_a_record_from_before_a_compaction_does_not_count(world, claude):
    world.write("CLAUDE.md", "<CLAUDE>\n")
    earlier = PROMPT, attached("instructions", files=[{"content": "<CLAUDE>"}]), REQUEST
    claude.start()
    claude.start("compact")
    assert next_step(claude, *earlier) == []
    assert logged(world)["CLAUDE.md"] == "assumed"
    assert next_step(claude, *earlier, COMPACTION, PROMPT, REQUEST) == ["CLAUDE"]


def test_a_rule_that_the_host_has_loaded_too_waits_for_a_touch_after_a_compaction(world, claude):
    world.write("a/CLAUDE.md", "<BOTH>\n")
    world.write("b/CLAUDE.md", "<OURS>\n")
    world.write("b/f", "x\n")
    assert words(claude.shell("wc -l a/f b/f")) == ["BOTH", "OURS"]
    record(claude.transcript, attached("nested_memory", content={"content": "<BOTH>"}))
    assert words(claude.start("compact", transcript_path=str(claude.transcript))) == ["OURS"]
    assert words(claude.prompt("Go on.")) == []
    assert words(claude.shell("wc -l a/f")) == ["BOTH"]


@pytest.mark.parametrize(("is_restored", "sent"), [(True, []), (False, ["BOTH"])])
def test_a_touch_right_after_a_compaction_waits_for_the_record_of_what_came_back(
    world, claude, is_restored, sent
):
    world.write("a/CLAUDE.md", "<BOTH>\n")
    nested, path = attached("nested_memory", content={"content": "<BOTH>"}), str(claude.transcript)
    record(claude.transcript, nested)
    claude.start("compact", transcript_path=path)
    assert words(claude.shell("wc -l a/f", transcript_path=path, prompt_id="p1")) == []
    assert next_step(claude, nested, COMPACTION, *[nested] * is_restored, PROMPT, REQUEST) == sent


def test_a_rule_that_the_host_loads_after_a_compaction_is_not_restored(world, claude):
    world.write("a/CLAUDE.md", "<MOVED>\n")
    assert words(claude.shell("wc -l a/f")) == ["MOVED"]
    world.write("CLAUDE.md", "<MOVED>\nAnd more.\n")
    assert words(claude.start("compact")) == []


def test_the_rest_of_a_cut_file_is_sent_once_a_request_has_followed_the_touch(world, claude):
    world.write("a/CLAUDE.md", LONG)
    cut = attached("nested_memory", content={"content": LONG.replace("<END>", "> Only the start is shown.")})
    path = world.project / "a/f"
    assert words(claude.read("a/f")) == []
    assert next_step(claude, PROMPT, REQUEST) == []
    assert next_step(claude, PROMPT, REQUEST, *reading(path)) == []
    assert next_step(claude, PROMPT, REQUEST, *reading(path, is_error=True), REQUEST) == []
    assert next_step(claude, PROMPT, REQUEST, *reading(path), cut, REQUEST) == ["END"]


@pytest.mark.parametrize(("hook", "sent"), [("tool.call", []), ("PreToolUse:Read", ["A"])])
def test_only_the_hosts_own_hook_is_evidence_of_a_nested_agents_md(world, claude, hook, sent):
    world.write("a/AGENTS.md", "<A>\n")
    added = attached("hook_additional_context", hookName=hook, content=["Contents of AGENTS.md:\n\n<A>"])
    claude.read("a/f")
    assert next_step(claude, PROMPT, REQUEST, *reading(world.project / "a/f"), added, REQUEST) == sent


def test_a_file_that_the_model_has_opened_is_not_missed(world, claude):
    path = world.write("a/CLAUDE.md", "<A>\n")
    claude.read("a/CLAUDE.md")
    assert next_step(claude, PROMPT, REQUEST, *reading(path), REQUEST) == []
    assert logged(world) == {"a/CLAUDE.md": "native"}


def test_a_transcript_is_found_where_it_has_moved_to(world, claude):
    rule(world, "own.md", "always: true")
    projects = world.home / ".claude/projects"
    heard = claude.start(transcript_path=str(projects / "main/s1.jsonl"))
    record(projects / "worktree/s1.jsonl", attached("hook_additional_context", content=heard.parts))
    assert logged(world) == {"own.md": "received"}


# What stops its hooks

OFF, ON = {"disableAllHooks": True}, {"disableAllHooks": False}
MANAGED, DROP_IN = "~/etc/managed-settings.json", "~/etc/managed-settings.d/10.json"


@pytest.mark.parametrize(
    ("files", "scope", "culprit"),
    [
        ({USER: OFF, PROJECT: ON}, "user", USER),
        ({USER: OFF, LOCAL: ON}, "user", ""),
        ({PROJECT: OFF, USER: ON}, "plugin", PROJECT),
        ({LOCAL: OFF}, "project", LOCAL),
        ({LOCAL: "// A note.\n" + json.dumps(OFF)}, "user", ""),
        ({MANAGED: OFF, LOCAL: ON}, "user", MANAGED),
        ({MANAGED: OFF, DROP_IN: ON}, "user", ""),
        ({DROP_IN: {"allowManagedHooksOnly": True}}, "plugin", DROP_IN),
        ({USER: {"allowManagedHooksOnly": True}}, "user", ""),
        ({MANAGED: {"strictPluginOnlyCustomization": ["hooks"]}}, "user", MANAGED),
        ({MANAGED: {"strictPluginOnlyCustomization": ["skills"]}}, "user", ""),
        ({MANAGED: {"strictPluginOnlyCustomization": True}}, "plugin", ""),
        ({USER: {"env": {"CLAUDE_CODE_SAFE_MODE": "1"}}}, "project", USER),
        ({PROJECT: {"claudeMdExcludes": "a"}}, "project", PROJECT),
        ({PROJECT: {"claudeMdExcludes": "a"}}, "user", ""),
    ],
)
def test_the_cure_names_the_file_that_stops_the_hooks(world, monkeypatch, files, scope, culprit):
    monkeypatch.setattr(settings, "MANAGED_FOLDER", str(world.home / "etc"))
    for name, content in files.items():
        world.write(name, content)
    state = WIRING.trust(Project(str(world.project), PROFILE), scope)
    assert state.trusted == (not culprit)
    assert culprit.removeprefix("~") in state.cure


def test_doctor_sees_a_variable_that_stops_the_hooks(world):
    pretend(world, "claude")
    world.kload("install", "claude")
    findings = world.json("doctor", code=1, env={"CLAUDE_CODE_SIMPLE": "1"})["findings"]
    assert "remove CLAUDE_CODE_SIMPLE from your environment" in [each["cure"] for each in findings]
