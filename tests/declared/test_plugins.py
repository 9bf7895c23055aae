"""Plugins' definitions are found, and one that is not is logged. tests/wire holds the layouts to the host."""

import json

import pytest

from tests.samples import definition
from tests.world import BARE_HOOK

STORE = "~/.claude/plugins"


@pytest.fixture(autouse=True)
def knowledge(world):
    world.write(".claude/kload.json", {"inject": True})
    world.write(".claude/knowledge/a.md", "ALPHA")
    world.write(".claude/knowledge/b.md", "BRAVO")


def calling(name):
    return {"hook_event_name": "PreToolUse", "tool_name": "Skill", "tool_input": {"skill": name}}


def call(world, name):
    return world.hook("claude", calling(name) | {"session_id": "s"})


def logged(world):
    contexts = world.json("log")["contexts"]
    return [(each["name"], each["status"]) for context in contexts for each in context["documents"]]


def shop(world, folder="~/shop", **entry):
    """A local marketplace with one plugin, which is installed."""
    listing = {"name": "shop", "plugins": [{"name": "p", "source": "./p", **entry}]}
    root = world.write(f"{folder}/.claude-plugin/marketplace.json", listing).parents[1]
    known = {"source": {"source": "directory", "path": str(root)}, "installLocation": str(root)}
    world.write(f"{STORE}/known_marketplaces.json", {"shop": known})
    world.write(f"{STORE}/installed_plugins.json", {"plugins": {"p@shop": [{"scope": "user"}]}})
    return root


@pytest.mark.parametrize(
    ("entry", "manifest", "path", "name"),
    [
        ({"source": "./", "skills": ["./pay"]}, None, "pay/SKILL.md", "p:sk"),
        ({"skills": ["./"], "strict": False}, None, "p/SKILL.md", "p:sk"),
        ({}, None, "p/SKILL.md", "sk"),
        ({}, {"name": "other"}, "p/skills/pay/SKILL.md", "other:pay"),
        ({}, {"name": "p", "commands": {"go": {"source": "./x.md"}}}, "p/x.md", "p:go"),
        ({}, None, "p/commands/db/up.md", "p:db:up"),
    ],
)
def test_a_layout(world, entry, manifest, path, name):
    root = shop(world, **entry)
    world.write(root / path, definition("sk", ["a.md"]))
    if manifest:
        world.write(root / "p/.claude-plugin/plugin.json", manifest)
    assert "ALPHA" in call(world, name)
    assert logged(world) == [("a.md", "sent")]


def test_an_agent_preloads_its_own_plugins_skill_before_anothers(world):
    root = shop(world)
    world.write(root / "p/agents/rev.md", definition("rev", skills="sk"))
    world.write(root / "p/skills/sk/SKILL.md", definition("sk", ["a.md"]))
    world.write("~/other/SKILL.md", definition("sk", ["b.md"]))
    start = {"hook_event_name": "SubagentStart", "session_id": "s", "agent_id": "a", "agent_type": "p:rev"}
    said = world.hook("claude", start, env={"CLAUDE_CODE_PLUGIN_DIRS": "~/other"})
    assert "ALPHA" in said and "BRAVO" not in said


@pytest.mark.parametrize(
    "odd", [None, 7, "\0", "../..", "\ud800", [None, [1], "\0"], {"x": 1, "y": {"source": 2}}]
)
def test_odd_values_in_the_manifests_cost_nothing_else(world, odd):
    keys = dict.fromkeys(("skills", "commands", "agents", "version"), odd)
    root = shop(world, **keys)
    world.write(root / "p/.claude-plugin/plugin.json", keys)
    world.write(root / "p/skills/sk/SKILL.md", definition("sk", ["a.md"]))
    install = dict.fromkeys(("installPath", "projectPath", "entryDeclarations"), odd)
    world.write(f"{STORE}/installed_plugins.json", {"plugins": {"q@shop": odd, "p@shop": [install]}})
    world.write(".claude/settings.json", {"enabledPlugins": {f"{odd}@{odd}": True, "q@shop": odd}})
    assert "ALPHA" in call(world, "p:sk")
    assert call(world, "nothing") == ""


def test_a_projects_own_plugin_reaches_outside_only_with_trust(world):
    root = shop(world, "tools", skills=["./pay"])
    world.write("~/private.md", "SECRET")
    world.write(root / "p/pay/SKILL.md", definition("pay", ["~/private.md"]))
    assert "SECRET" not in call(world, "p:pay")
    world.kload("trust")
    assert "SECRET" in call(world, "p:pay")


@pytest.mark.parametrize("entry", [{"source": "../out"}, {"skills": ["../../out"]}, {"skills": ["./link"]}])
def test_a_projects_marketplace_cannot_lead_to_a_definition_outside(world, entry):
    root = shop(world, ".", **entry)
    outside = world.write(world.base / "out/SKILL.md", definition("sk", ["a.md"])).parent
    (root / "p").mkdir()
    (root / "p/link").symlink_to(outside)
    assert call(world, "p:sk") == ""
    assert logged(world) == [("skill p:sk", "missing")]


def test_what_is_not_found_is_logged_until_it_is_muted_and_nobody_is_told(world):
    start = {"hook_event_name": "SubagentStart", "session_id": "s", "agent_id": "a", "agent_type": "p:rev"}
    assert call(world, "p:Gone") == world.hook("claude", start) == ""
    assert "its definition was not found" in world.kload("log").stdout
    world.kload("off", "p:Gone")
    call(world, "p:Gone")
    assert logged(world) == [("skill p:Gone", "missing"), ("agent p:rev", "missing")]


def test_neither_the_hosts_own_nor_a_word_of_a_prompt_is_logged(world):
    world.write(".claude/skills/plain/SKILL.md", definition("plain"))
    for name in ("simplify", "init", "mcp__server__ask", "plain", ""):
        call(world, name)
    for host, event in (
        ("codex", "UserPromptSubmit"),
        ("grok", "UserPromptSubmit"),
        ("gemini", "BeforeAgent"),
    ):
        world.hook(host, {"hook_event_name": event, "session_id": "s", "prompt": "/tmp holds $file"})
    assert logged(world) == []


def test_plugins_are_looked_into_only_for_a_name_that_may_be_a_plugins(world):
    world.write(".claude/skills/sk/SKILL.md", definition("sk", ["a.md"]))

    def looks(payload):
        done = world.run(*BARE_HOOK, "claude", stdin=json.dumps(payload | {"session_id": "s"}))
        return "kload.declared.plugins" in done.stderr

    start = {"hook_event_name": "SubagentStart", "agent_id": "a", "agent_type": "Explore"}
    assert [looks(each) for each in (start, calling("sk"), calling("simplify"))] == [False] * 3
    assert looks(calling("p:sk"))


def test_check_knows_the_root_of_a_plugin_that_only_its_marketplace_describes(world):
    root = shop(world, ".", skills=["./"])
    world.write(root / "p/SKILL.md", definition("p", ["${CLAUDE_PLUGIN_ROOT}/notes/own.md", "gone.md"]))
    world.write(root / "p/notes/own.md", "CHARLIE")
    said = world.kload("check", code=1).stdout
    assert said.count("error unresolved") == 1 and "gone.md" in said
