"""Any value of any file may be of the wrong type, or no name that a file could have. It costs only itself."""

import json
import os
import random

import pytest

from tests.robustness import forked

SEEDS = range(int(os.environ.get("ROBUSTNESS_SEEDS", 2)))
ODD = (
    None,
    True,
    -1,
    1e308,
    "",
    "a\0b",
    "a\ud800",
    "x" * 5_000,
    "/",
    "~nobody",
    "{",
    "..",
    [],
    [[]],
    {},
    {"": 1},
)
UNIT = {
    "id": "a",
    "path": "a.md",
    "intent": "I",
    "triggers": ["pelican"],
    "depends_on": ["b"],
    "hints": {"a": 1},
}
DATES = {
    "validated": "2026-01-01",
    "temporal": {"valid_from": "2020-01-01"},
    "freshness_policy": {"max_age_days": 9},
}
FILES = {
    ".claude/kload.json": {
        "inject": True,
        "knowledgeDirs": [".claude/knowledge", "docs"],
        "ruleSources": ["cursor"],
        "exclude": ["x"],
        "agentDefaults": {"model": "a/b", "permission": {"bash": {"x": "deny"}}},
        "agentOverrides": {"rev": {"steps": 3}},
        "check": {"ignore": ["x"]},
    },
    "preload-skills.json": {
        "skills": ["sk", "@g"],
        "groups": {"g": ["a"]},
        "pathPatterns": {"db/**": ["sk"]},
        "fileTypeSkills": {".sql": ["sk"]},
        "conditionalSkills": [{"skill": "sk", "if": {"fileExists": "a", "envVar": "A"}}],
        "skillSettings": {"sk": {"useSummary": True}},
        "triggerIgnoreTags": ["x"],
    },
    ".claude/agents/rev.md": {
        "name": "rev",
        "description": "D",
        "knowledge_files": ["a.md", "docs/b.md", {"path": "~/c.md"}],
        "skills": ["sk", "p:sk"],
        "tools": ["Read"],
        "runtimes": {"codex": {"model": "m"}},
    },
    ".claude/skills/sk/SKILL.md": {
        "name": "sk",
        "description": "D",
        "summary": "S",
        "knowledge_files": ["a.md"],
    },
    ".claude/knowledge/a.md": {"paths": ["db/**"], "keywords": ["pelican"], "agents": ["rev"]},
    ".cursor/rules/a.mdc": {"globs": ["db/**"], "description": "D", "alwaysApply": False},
    "knowledge.yaml": {
        "project": "p",
        "units": [UNIT | DATES, {"id": "b", "path": "b.md", "supersedes": "a"}],
        "composition": {"includes": [{"source": "b.yaml", "as": "b"}], "overrides": [{"id": "a"}]},
        "manifests": [{"id": "m", "local_mirror": "m.yaml"}],
        "relationships": [{"from": "a", "to": "b", "type": "enables"}],
    },
    ".knowledge/config.json": {"extra_dirs": ["docs"]},
    ".knowledge/meta/semantic-index.json": {
        "entries": {".knowledge/a.md": {"summary": "S", "keywords": ["k"], "related": ["b.md"]}}
    },
    ".knowledge/meta/index/a.json": {"version": 1, "path": "a.md", "summary": "S", "keywords": ["pelican"]},
    ".knowledge/journal/a.json": {
        "version": 1,
        "id": "abcdefgh",
        "timestamp": "2026-01-01T00:00:00Z",
        "summary": "Pelican",
        "tags": ["t"],
        "refs": ["a.md"],
    },
}
COMMANDS = ("check", "trust", "report", "map check", "vault search pelican", "vault scan", "journal export")


def spoiled(value, dice):
    if dice.random() < (0.03 if isinstance(value, (dict, list)) else 0.25):
        return dice.choice(ODD[5:8] * 3 + ODD)
    if isinstance(value, dict):
        return {key + dice.choice(["\0", "\ud800", *[""] * 60]): spoiled(v, dice) for key, v in value.items()}
    return [spoiled(item, dice) for item in value] if isinstance(value, list) else value


@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_crashes_and_a_sound_rule_still_arrives(world, seed):
    dice = random.Random(seed)
    for name, data in FILES.items():
        text = json.dumps(spoiled(data, dice), indent=1)  # which is YAML too, but for a lone surrogate
        text = text if name.endswith(".json") else text.replace("\\ud800", "\\N")
        world.write(name, f"---\n{text}\n---\nBody.\n" if ".md" in name else text)
    world.write(".knowledge/a.md", "# Pelican queue\n\nSee [j:abcdefgh].\n")
    world.write("~/.claude/knowledge/good.md", "---\nalways: true\n---\nGOOD\n")
    session = forked.Session(world, dice.choice(["claude", "opencode", "codex"]))

    assert "GOOD" in session.play("start", "prompt", "write", "skill", "spawn", words="The pelican queue?")
    session.run({"event": "config"})
    for line in (*COMMANDS, "why --agent rev --path db/a.sql", "install codex gemini copilot --project"):
        forked.command(world, *line.split())
