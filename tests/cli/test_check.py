import ast
import re
import shlex
from pathlib import Path

import yaml

import kload
from kload.check.findings import CODES
from tests.check.helpers import definition, lines

CHECKOUT = Path(__file__).parents[2]
BROKEN = definition("rev", "knowledge_files: [gone.md]\n")
LOOSE = definition("s", description="Use for: billing")


def test_errors_fail_it_and_warnings_only_when_strict(world):
    assert world.kload("check", "--strict").stdout == "✓ checked 0 files: no findings\n"

    world.write("skills/s/SKILL.md", LOOSE)
    assert world.kload("check").stdout.endswith("⚠ checked 1 file: 1 warning\n")
    world.kload("check", "--strict", code=1)

    world.write(".claude/agents/rev.md", BROKEN)
    shown = world.kload("check", code=1).stdout
    assert ".claude/agents/rev.md:4: error unresolved: gone.md" in shown and CODES["unresolved"][1] in shown
    assert world.git("status", "--porcelain") == "?? .claude/\n?? skills/\n"


def test_json_and_paths_from_outside_the_project(world):
    world.write(".claude/agents/rev.md", BROKEN)
    skill = world.write("skills/s/SKILL.md", LOOSE)

    (finding,) = world.json("check", skill, cwd=world.home)["findings"]

    assert list(finding) == ["file", "line", "code", "severity", "message", "cure"]
    assert list(finding.values())[:4] == ["skills/s/SKILL.md", 3, "frontmatter", "warning"]
    assert len(world.json("check", world.project, cwd=world.home, code=1)["findings"]) == 2
    assert "does not exist" in world.kload("check", "nowhere", code=2).stderr


def test_findings_are_ignored_by_code_path_or_both(world):
    world.write(".claude/agents/rev.md", BROKEN)
    for folder in ("a", "b", "vendor/c"):
        world.write(f"{folder}/s/SKILL.md", LOOSE)
    world.write(".claude/kload.json", {"check": {"ignore": ["vendor", "frontmatter:a/**", "secret:b/**"]}})

    data = world.json("check", "--ignore", "unresolved")

    assert ([finding["file"] for finding in data["findings"]], data["ignored"]) == (["b/s/SKILL.md"], 3)
    assert "did you mean unresolved?" in world.kload("check", "--ignore", "unresolvd", code=2).stderr


def test_advice_on_size_is_one_line_unless_it_is_asked_for(world):
    for name in "ab":
        world.write(f".claude/skills/{name}/SKILL.md", definition(name, body="word " * 1_300))

    assert world.kload("check").stdout.splitlines() == [
        "· advice on the size of 2 files is left out; `kload check --strict` lists it",
        "✓ checked 2 files: no findings",
    ]
    assert "::warning" not in world.kload("check", "--github").stdout
    assert [finding["code"] for finding in world.json("check")["findings"]] == ["skill-size"] * 2
    assert world.kload("check", "--strict", code=1).stdout.count("skill-size") == 2
    world.write(".claude/kload.json", {"check": {"ceilings": {}}})
    assert world.kload("check").stdout.count("skill-size") == 2


def test_people_are_told_only_of_their_own_hosts_and_json_of_all(world):
    world.write(".claude/skills/loose/SKILL.md", LOOSE)
    world.write(".claude/skills/flat.md", definition("flat"))
    world.write(".claude/skills/long/SKILL.md", definition("long", body=lines("step", 45_000)))
    world.write(".claude/rules/py.md", "---\npaths: ['.claude/**']\n---\n" + "word " * 700)
    world.write(".claude/knowledge/late.md", "# Late\n---\nalways: true\n---\n")
    world.write(".cursor/rules/md.mdc", "---\nglobs: **/*.md\n---\nText\n")
    everything = world.json("check")["findings"]

    shown = world.kload("check").stdout

    assert re.findall(r"warning ([a-z-]+):", shown) == ["host-drops", "misplaced-frontmatter"]
    assert "so Claude Code will skip it" in shown and "size of 1 file " in shown
    for title in ("Codex", "Copilot", "Grok"):
        assert title not in shown and title in str(everything)
    assert world.kload("check", "--strict", code=1).stdout.count(": warning ") == len(everything)

    world.write(".codex/config.toml", "")
    assert "cut on Codex" in world.kload("check").stdout
    assert world.json("check")["findings"] == everything


def test_annotations_keep_a_hostile_name_as_text(world):
    world.write(".claude/agents/a,b\n::stop-commands::%.md", BROKEN)
    env = {"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": str(world.base)}

    annotation, _summary = world.kload("check", env=env, code=1).stdout.splitlines()

    file = "project/.claude/agents/a%2Cb%0A%3A%3Astop-commands%3A%3A%25.md"
    assert annotation.startswith(f"::error file={file},line=4,title=kload unresolved::gone.md")
    assert world.kload("check", "--github", code=1).stdout.startswith("::error file=.claude/")
    assert "\n::" not in world.kload("check", code=1).stdout


def test_the_pre_commit_hook_runs_the_check(world):
    (hook,) = yaml.safe_load((CHECKOUT / ".pre-commit-hooks.yaml").read_text(encoding="utf-8"))
    world.write(".claude/agents/rev.md", BROKEN)

    done = world.run(*shlex.split(hook["entry"]))

    assert done.returncode == 1 and "unresolved" in done.stdout


def test_the_manual_has_every_code_with_its_severity_and_cure():
    page = (CHECKOUT / "docs/check.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `([a-z-]+)` \| (error|warning) \| .*? \| (.*?) \|$", page, re.MULTILINE)

    assert {code: (severity, cure) for code, severity, cure in rows} == CODES


def test_every_code_that_a_problem_is_given_has_a_cure():
    sources = (path.read_text(encoding="utf-8") for path in Path(kload.__file__).parent.rglob("*.py"))
    nodes = (node for source in sources if "Problem(" in source for node in ast.walk(ast.parse(source)))
    calls = (
        node for node in nodes if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Problem"
    )
    codes = {code.value for call in calls for code in call.args[2:3] if isinstance(code, ast.Constant)}

    assert "refused" in codes and codes <= CODES.keys()
