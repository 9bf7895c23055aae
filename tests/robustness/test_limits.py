"""Past each limit of docs/limits.md comes a clear refusal, under a cap on memory and processor time."""

import json
import os
from pathlib import Path

import pytest

from kload import hook, vault
from kload.codemap import reading
from kload.declared import declarations
from kload.formats import frontmatter, globs, yamldata
from kload.project import walk
from kload.rules import index, listed
from kload.store import jsontext
from tests.robustness import conditions, forked
from tests.samples import definition

AGENT, RULE, CONFIG = ".claude/agents/rev.md", ".claude/knowledge/bad.md", "preload-skills.json"
CAP = conditions.capped(megabytes=256, seconds=3)
HUGE = object()  # a sparse file of 8 GB
PIPE = object()
ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))
TOWER = "a0: &a0 x\n" + "".join(f"a{n}: &a{n} {'[' * 40}*a{n - 1}{']' * 40}\n" for n in range(1, 60))


def front(text):
    return f"---\n{text}\n---\nBody.\n"


def includes(level):
    return f"project: p\ncomposition: {{includes: [{', '.join([f'{level + 1}.yaml'] * 30)}]}}\n"


CASES = {
    "knowledge": ({AGENT: definition("rev", ["big.txt"]), ".claude/knowledge/big.txt": HUGE}, "maxFileBytes"),
    "definition": ({AGENT: HUGE}, "too large"),
    "configuration": ({CONFIG: HUGE}, "too large"),
    "manifest": ({"knowledge.yaml": HUGE}, "too large"),
    "note": ({".knowledge/a.md": HUGE}, "too large"),
    "pipe": ({AGENT: PIPE}, "not a regular file"),
    "frontmatter": ({AGENT: front("a: 1\n" * 3_000_000)}, "within 131,072 characters"),
    "blank lines": ({AGENT: "---\na: 1" + "\n" * 16_000_000}, "no closing"),
    "declarations": ({AGENT: definition("rev", range(9_000), "cat 1.md " * 99_999)}, "first 500"),
    "missing files": (
        {AGENT: definition("rev", [f"rule-{n}.md" for n in range(500)])}
        | {f".claude/knowledge/rules-{n}.txt": "x" for n in range(500)},
        "not found",
    ),
    "aliases": ({AGENT: front(ALIASES + "context: *a59")}, "500,000 values"),
    "aliases in a map": ({"knowledge.yaml": ALIASES + "units: *a59"}, "500,000 values"),
    "nesting": ({RULE: front("paths: " + "[" * 400 + "]" * 400)}, "50 levels"),
    "nesting by aliases": ({AGENT: front(TOWER + "context: *a59")}, "50 levels"),
    "nesting in JSON": ({CONFIG: '{"debug": ' + "[" * 900 + "]" * 900 + "}"}, "100 levels"),
    "endless JSON": ({CONFIG: "[" * 1_000_000}, "nested"),
    "folders": ({".claude/knowledge/" + "d/" * 40 + "a.md": "x"}, "12 folders deep"),
    "folders of notes": ({".knowledge/" + "d/" * 40 + "a.md": "x"}, "24 folders deep"),
    "braces": ({RULE: front(f"paths: ['{'{a,b}' * 100}']")}, "256 alternatives"),
    "long glob": ({RULE: front(f"paths: ['{'*a' * 5_000}']")}, "1,000 characters"),
    "many wide globs": (
        {RULE: front("paths:" + "".join(f"\n- '{n}{'{a,b}' * 8}{'?' * 900}'" for n in range(130)))},
        "1,000 alternatives",
    ),
    "groups": ({CONFIG: {"groups": {f"g{n}": [f"@g{n + 1}"] * 2 for n in range(99)}}}, "20 deep"),
    "listed rules": ({CONFIG: {"contentTriggers": {f"k{n}": "good" for n in range(40_000)}}}, "first 10,000"),
    "faulty entries": ({CONFIG: json.dumps({"skills": [*range(120_000)]})}, "not a name"),
    "unknown groups": ({CONFIG: {"groups": {f"g{n}": f"@h{n}" for n in range(5_000)}}}, "no group"),
    "includes": (
        {"knowledge.yaml": includes(0)} | {f"{n}.yaml": includes(n) for n in range(1, 9)},
        "50 manifests",
    ),
    "units": (
        {"knowledge.yaml": "units:" + "".join(f"\n- path: u{n}" for n in range(10_001))},
        "first 10,000",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_past_a_limit_the_file_is_refused_and_the_rest_arrives(world, case):
    files, cause = CASES[case]
    world.write(".claude/kload.json", {"inject": True})
    world.write(".claude/knowledge/good.md", "---\nalways: true\n---\nGOOD\n")
    for name, content in files.items():
        path = world.write(name, "" if content in (HUGE, PIPE) else content)
        if content is HUGE:
            os.truncate(path, 8 << 30)
        elif content is PIPE:
            path.unlink()
            os.mkfifo(path)
    payload = {"hook_event_name": "UserPromptSubmit", "session_id": "s1", "agent_type": "rev"}

    reply = json.loads(
        forked.Session(world, "claude", prepare=CAP).run(payload | {"prompt": "pelican lease"})
    )

    assert cause in reply["systemMessage"]
    assert "GOOD" in reply["hookSpecificOutput"]["additionalContext"]


def test_the_page_states_the_limits_of_the_code():
    page = (Path(__file__).parents[2] / "docs/limits.md").read_text("utf-8")
    stated = {
        "frontmatter": [frontmatter.MAX_CHARACTERS],
        "`knowledge_files`": [declarations.MAX_DECLARED],
        "YAML": [yamldata.MAX_DEPTH, yamldata.MAX_VALUES],
        "JSON": [jsontext.MAX_DEPTH],
        "glob": [globs.MAX_CHARACTERS, globs.MAX_ALTERNATIVES, index.MAX_GLOBS],
        "folder": [walk.MAX_DEPTH, walk.MAX_ENTRIES, vault.MAX_DEPTH],
        "ules": [listed.MAX_RULES],
        "roups": [listed.MAX_GROUP_DEPTH],
        "map": [reading.MAX_UNITS, reading.MAX_MANIFESTS, reading.MAX_DEPTH],
        "hook": [hook.DEADLINE_SECONDS, hook.CHORE_DEADLINE_SECONDS],
    }
    for subject, numbers in stated.items():
        rows = "\n".join(row for row in page.splitlines() if subject in row)
        assert [number for number in numbers if f" {number:,} " not in rows] == [], subject
