"""Every example in the manual of preload-skills, as it is written, on the host that the manual names.

They share one run: kload reads the file anew for each context, so each example gets a subagent.
"""

import json
import re
from dataclasses import dataclass, field

import pytest

from kload.hosts.launching import Call
from kload.verify.script import Compact, Meanwhile, Read, SpawnAgent
from tests.manuals import Manual, skills_in

PRELOAD, CONFIG = ".opencode/preload-skills.json", ".claude/kload.json"
# For the examples that only say how skills are sent.
ONE_SKILL = {"skills": ["my-skill"]}
BY_WORD = {"contentTriggers": {"heron": ["heron"], "owl": ["owl"]}}
TAGGED = "<draft>heron</draft> <my-custom-plugin-context>owl</my-custom-plugin-context>"
FILES = ("a.py", "a.go", "src/api/a.ts", "src/components/ui/a.tsx", "tests/a.md", "prisma/schema.prisma")


@dataclass
class Example:
    heading: str
    expected: str  # the skills that arrive whole
    number: int = 0  # among the examples below the heading
    reads: tuple = ()
    task: str = "Go on."
    agent: str = "general"
    beside: dict = field(default_factory=dict)  # in kload.json


EXAMPLES = {
    "quick": Example(
        "Quick Start",
        "coding-standards flask python-patterns typescript-patterns",
        1,
        ("a.py", "src/api/a.ts"),
    ),
    "types": Example("File-Type Skills", "golang-patterns", reads=("a.go",)),
    "agents": Example("Agent-Specific Skills", "code-review-checklist", agent="review"),
    "paths": Example("Path Patterns", "react-component-patterns", reads=("src/components/ui/a.tsx",)),
    "content": Example("Content Triggers", "sql-patterns orm-usage", task="Two DATABASES."),
    "tags": Example("Trigger Ignore Tags", "owl", task=TAGGED, beside=BY_WORD),
    "more-tags": Example("Trigger Ignore Tags", "", 1, task=TAGGED, beside=BY_WORD),
    "no-tags": Example("Trigger Ignore Tags", "heron owl", 2, task=TAGGED, beside=BY_WORD),
    "groups": Example("Skill Groups", "react css accessibility"),
    "conditions": Example("Conditional Skills", "react-patterns prisma-guide"),
    "budget": Example("Token Budget", "skill-a skill-b"),
    "summaries": Example("Skill Summaries", "", beside=ONE_SKILL),
    "minified": Example("Content Minification", "my-skill", beside=ONE_SKILL),
    "aggressive": Example("Content Minification", "", 1, beside={"skills": ["api-patterns"]}),
    "toasts": Example(
        "Toast Notifications",
        "react typescript api-design",
        reads=("a.py",),
        beside={"skills": ["react", "typescript"], "fileTypeSkills": {".py": ["api-design"]}},
    ),
    "tool": Example("loaded_skills Tool", "my-skill", beside=ONE_SKILL),
    "settings": Example(
        "Per-Skill Settings",
        "critical-instructions",
        beside={"skills": ["large-reference", "critical-instructions"]},
    ),
    "message": Example("Injection Method", "my-skill", beside=ONE_SKILL),
    "analytics": Example("Usage Analytics", "my-skill", beside=ONE_SKILL),
}


def skill(name, padding=""):
    return f"---\nname: {name}\ndescription: About {name}.\n---\nIn brief.\n\n## More\n{padding}~{name}~\n"


def arrived(request):
    return re.findall(r"~([\w-]+)~", request.text)


def written(manual, example):
    return manual.json_examples(f"\n{example.heading}\n")[example.number]


def project(manual):
    names = ["heron", "owl", *(name for example in manual.json_examples() for name in skills_in(example))]
    skills = {name: skill(name) for name in names}
    skills |= {name: skill(name, "word " * 3_000) for name in ("skill-a", "skill-b", "skill-c")}
    frontmatter = manual.between("for compact loading:", "Enable with:")
    skills["my-skill"] = frontmatter + "<!-- aside -->\n\n\n\nWide    gap. ~my-skill~\n"
    skills["api-patterns"] = (
        "# API Rules\n\n**MANDATORY**: Use [REST](https://example.com) conventions\n\n"
        "Endpoints:\n- /users\n- /orders\n"
    )
    skills["always-loaded-skill"] = manual.between("Skill File Format", "Locations")
    files = {f".opencode/skills/{name}/SKILL.md": text for name, text in skills.items()}
    files[".opencode/agents/review.md"] = "---\nmode: subagent\ndescription: d\n---\nReview.\n"
    files["package.json"] = {"devDependencies": {"react": "19"}}
    return files | dict.fromkeys(FILES, "x\n")


@pytest.fixture(scope="module")
def manual():
    return Manual("preload-skills")


@pytest.fixture(scope="module")
def played(manual, module_stage):
    s = module_stage("opencode", project(manual) | {PRELOAD: manual.json_after("All Options")})
    s.install()
    steps = [Read("src/api/a.ts"), Compact(), Read("a.go")]
    for name, example in EXAMPLES.items():
        files = {PRELOAD: written(manual, example), CONFIG: example.beside}
        calls = [Call("loaded_skills", {})] if name == "tool" else [Read(path) for path in example.reads]
        steps.append(Meanwhile(lambda files=files: s.box.write(files)))
        steps.append(SpawnAgent(example.agent, *calls, thread=name, task=example.task))
    return s, s.run(*steps, prompt="Mind the authentication. <draft>database</draft>")


def test_no_example_is_left_out(manual):
    run = [manual.json_after("All Options"), *(written(manual, each) for each in EXAMPLES.values())]
    (rest,) = [example for example in manual.json_examples() if example not in run]
    assert list(json.loads(rest)) == ["plugin"]  # which tests/setup/test_manuals.py has


def test_all_options(manual, played):
    _, run = played
    assert sorted(arrived(run.first())) == ["auth-security", "prisma", "react"]
    assert manual.between("Skill File Format", "Locations").rpartition("\n---\n")[0] in run.first().system
    for request in (run.turn(1), run.after_compaction()):
        assert sorted(arrived(request)) == ["api-design", "auth-security", "prisma", "react", "typescript"]
        assert "~api-design~" in request.system


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_skills_of_an_example_arrive_once_and_no_others(played, name):
    request = played[1].last(name)
    assert arrived(request) == EXAMPLES[name].expected.split()
    assert "NOT delivered" not in request.text


def test_a_skipped_skill_is_named_to_nobody(played):
    _, run = played
    assert "no room" not in run.last("budget").text and "skill-c" not in run.output


def test_shortened_texts(manual, played):
    _, run = played
    summary = manual.between("description: Full description\nsummary: ", "\n")
    assert f"- my-skill: {summary}" in run.first("summaries").system + "\n"
    assert "- large-reference: In brief." in run.first("settings").system
    minified = run.first("minified").system
    assert "\nWide gap. ~my-skill~" in minified and "aside" not in minified and summary not in minified
    assert manual.between("Example output:", "Works with").strip() in run.first("aggressive").system


def test_toasts(manual, played):
    shown = [line for line in played[1].output.splitlines() if line.startswith(("Loaded ", "Triggered "))]
    assert set(shown) == set(manual.between("were loaded, e.g. ", ".\n").strip().split(" or "))


def test_the_tool_the_message_and_the_analytics(manual, played):
    s, run = played
    assert re.search(r"my-skill \(\d+ tokens\): Full description", run.last("tool").messages[-1].text)
    assert "~my-skill~" not in run.first("message").system
    assert "my-skill" in s.box.path(manual.between("Saves to ", ".\n").strip()).read_text()
