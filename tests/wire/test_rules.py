"""Between the host's own loading and ours, every rule arrives exactly once."""

import re

import pytest

from kload.verify.script import Read, Shell, SpawnAgent, Write
from tests.wire.generated_projects import SUBAGENTS
from tests.wire.hosts import HOSTS

# Hosts disagree about all but the first of these, for one and the same file.
GLOBS = ["**/*.{py,ts}", "*.py", "api", "**/*.PY", "./src/api/*.py", "/src/api/a.py", "**/*", "**"]
RULES = {f".claude/rules/r{n}.md": f'---\npaths: ["{glob}"]\n---\n' for n, glob in enumerate(GLOBS)} | {
    ".claude/rules/plain.md": "",
    ".claude/knowledge/own.md": "---\npaths: src/**\n---\n",
    ".cursor/rules/py.mdc": "---\nglobs: **/*.py\n---\n",
    ".github/instructions/py.instructions.md": "---\napplyTo: '*.py'\n---\n",
    ".github/instructions/plain.instructions.md": "",
    ".github/copilot-instructions.md": "",
    "CLAUDE.md": "",
    "AGENTS.md": "",
    "src/CLAUDE.md": "",
    "src/api/AGENTS.md": "",
}


@pytest.mark.parametrize(
    ("host", "step"),
    [*((host, Read("src/api/a.py")) for host in HOSTS), ("claude", Shell("cat src/api/a.py"))],
)
def test_every_kind_of_rule_arrives_once(stage, host, step):
    codewords = {name: f"CODEWORD-{number}-END" for number, name in enumerate(RULES)}
    files = {name: f"{head}{codewords[name]}\n" for name, head in RULES.items()}
    config = {"ruleSources": ["claude", "cursor", "copilot", "agents-md"]}
    session = stage(host, files | {"src/api/a.py": "x = 1\n", ".claude/kload.json": config})
    session.install()
    run = session.run(step)
    text = run.last().text
    assert {name: text.count(word) for name, word in codewords.items()} == dict.fromkeys(RULES, 1)
    # The rules join the result that fired them, so a prompt cache still holds all that came before.
    before, after = run.first(), run.last()
    assert before.system == after.system and codewords[".cursor/rules/py.mdc"] not in before.text
    assert after.text.startswith(before.text)


@pytest.mark.parametrize("host", HOSTS)
def test_no_host_attaches_a_file_that_our_text_only_mentions(stage, host):
    mentions = "\n@docs/inside.txt\nSee @../outside.txt and @docs/inside.txt:1-2 now.\n"
    heads = {"START": "always: true", "READ": "paths: src/**", "FINISH": "finish: true"}
    files = {
        f".claude/knowledge/{n}.md": f"---\n{head}\n---\nRULE-{n}{mentions}" for n, head in heads.items()
    }
    files |= {"docs/inside.txt": "ATTACHED\n", "../outside.txt": "ATTACHED\n", "src/a.py": "x = 1\n"}
    files["~/.gemini/agents/helper.md"] = "---\nname: helper\ndescription: Helps\n---\nHelp.\n"
    session = stage(host, files | {".claude/kload.json": {"injectVia": "prompt"}})
    session.install()
    agent = SUBAGENTS[host][0]
    run = session.run(Read("src/a.py"), SpawnAgent(agent, Read("src/a.py")), Write("src/b.py"))
    for request in (run.last(), run.last(agent)):
        assert "RULE-START" in request.text and "RULE-READ" in request.text
        assert "ATTACHED" not in request.text
    assert "RULE-FINISH" in run.last().text
    # The line that names them is for the user alone, and these hosts print it even with no screen.
    assert not any(re.search(r"kload: \w+\.md", request.system + request.text) for request in run.requests)
    if host in ("copilot", "gemini", "opencode"):
        assert "kload: READ.md (src/a.py)" in run.output and "kload: FINISH.md (finish)" in run.output


def test_agent_skills_reach_opencodes_default_agent_when_nobody_names_it(stage):
    config = {"agentSkills": {"build": ["builder"], "plan": ["planner"]}}
    files = {f".opencode/skills/{name}/SKILL.md": f"CODEWORD-{name}\n" for name in ("builder", "planner")}
    session = stage("opencode", files | {"preload-skills.json": config})
    session.install()
    text = session.run().first().text
    assert (text.count("CODEWORD-builder"), text.count("CODEWORD-planner")) == (1, 0)
