from tests.check.helpers import definition, found

AGENT = ".claude/agents/rev.md"


def declaring(*names, name="rev", body="Body.\n"):
    return definition(name, "knowledge_files:\n" + "".join(f"  - {each}\n" for each in names), body)


def test_a_sound_project_has_no_findings(world):
    files = {
        AGENT: declaring("style.md"),
        ".claude/knowledge/style.md": "See also tone.md, and `src/app.py`.",
        ".claude/knowledge/tone.md": "Be brief.",
        ".claude/knowledge/README.md": "For people.",
        ".claude/knowledge/py.md": "---\npaths: ['**/*.py', '**/*.pyi']\n---\nType it.",
        ".claude/skills/s/SKILL.md": definition("s").replace("\n", "\r\n"),
        "AGENTS.md": "Run the tests.",
        "CLAUDE.md": "@AGENTS.md",
        "src/app.py": "",
        "tests/fixtures/skills/bad/SKILL.md": "no frontmatter",
    }

    assert found(world, files) == {}


def test_each_declaration_is_judged_on_its_line(world):
    world.write("../outside.md", "text")
    files = {
        AGENT: declaring("stlye.md", "mine.md", "empty.md", "../../../outside.md", "style.md"),
        ".claude/knowledge/style.md": "text",
        ".claude/knowledge/empty.md": "",
        ".claude/knowledge/idle.md": "text",
        "~/.claude/knowledge/mine.md": "text",
        "~/.claude/agents/own.md": declaring("not-the-projects-concern.md", name="own"),
    }

    findings = found(world, files)

    assert list(findings) == [
        f"{AGENT}:5 unresolved",
        f"{AGENT}:6 home-only",
        f"{AGENT}:7 unresolved",
        f"{AGENT}:8 refused",
        ".claude/knowledge/idle.md:1 unused-knowledge",
    ]
    assert "did you mean style.md?" in findings[f"{AGENT}:5 unresolved"]


def test_a_mute_hides_nothing_from_the_check(world):
    world.write(AGENT, declaring("gone.md"))
    world.kload("off", "declared")

    assert list(found(world, {})) == [f"{AGENT}:5 unresolved"]


def test_plugins_packages_and_commands_resolve_from_their_own_folders(world):
    files = {
        "plugins/p/.claude-plugin/plugin.json": {"name": "p"},
        "plugins/p/agents/a.md": declaring("here.md", "gone.md", name="a"),
        "plugins/p/knowledge/here.md": "text",
        "web/.claude/agents/b.md": declaring("web.md", "gone.md", name="b"),
        "web/.claude/knowledge/web.md": "text",
        ".claude/commands/go.md": declaring("gone.md", name="go"),
    }

    assert list(found(world, files)) == [
        ".claude/commands/go.md:5 unresolved",
        "plugins/p/agents/a.md:6 unresolved",
        "web/.claude/agents/b.md:6 unresolved",
    ]


def test_a_stale_block_is_reported_unless_switched_off(world):
    files = {AGENT: declaring("a.md", body="Nothing loads these for you.\n"), ".claude/knowledge/a.md": "a"}

    assert list(found(world, files)) == [f"{AGENT}:4 stale-block"]
    assert found(world, {".claude/kload.json": {"warnStale": False}}) == {}


def test_configuration_faults_are_reported_once_with_the_near_match(world):
    config = '{\n"injet": true,\n"skills": ["nope", "mine"],\n"check": {"ignore": ["secrte"]}\n}'
    files = {
        ".claude/kload.json": config,
        ".codex/kload.json": "{\n\noops",
        "~/.claude/skills/mine/SKILL.md": definition("mine"),
    }

    findings = found(world, files)

    assert list(findings) == [
        ".claude/kload.json:2 config-key",
        ".claude/kload.json:3 home-only",
        ".claude/kload.json:3 unknown-skill",
        ".claude/kload.json:4 config-value",
        ".codex/kload.json:3 config-syntax",
    ]
    assert "did you mean inject?" in findings[".claude/kload.json:2 config-key"]


def test_one_name_for_two_texts(world):
    files = {
        ".claude/agents/a.md": definition("rev", body="One."),
        ".claude/agents/b.md": definition("rev", body="Two."),
        ".claude/skills/s/SKILL.md": definition("s", body="One."),
        ".agents/skills/s/SKILL.md": definition("s", body="Two."),
        ".github/skills/s/SKILL.md": definition("s", body="One."),
        ".claude/kload.json": {"knowledgeDirs": ["team", ".claude/knowledge"], "skills": ["k.md"]},
        "team/k.md": "One.",
        ".claude/knowledge/k.md": "Two.",
        "pack/agents/a.md": definition("x", body="One."),
        "pack/agents/b.md": definition("x", body="Two."),
        "other/agents/a.md": definition("x", body="Three."),
    }

    assert list(found(world, files, "duplicate-name", "shadowed")) == [
        ".agents/skills/s/SKILL.md:2 shadowed",
        ".claude/agents/b.md:2 duplicate-name",
        ".claude/knowledge/k.md:1 shadowed",
        "pack/agents/b.md:2 duplicate-name",
    ]


def test_generated_files_that_have_drifted(world):
    world.write(AGENT, definition("rev"))
    world.kload("install", "codex", "--project")
    assert found(world, {}) == {}

    assert list(found(world, {AGENT: definition("rev", body="New.")})) == [
        ".codex/agents/rev.toml:1 sync-drift"
    ]


def test_a_misspelt_key_declares_nothing(world):
    files = {
        AGENT: definition("rev", "knowledge_file: [a.md]\n"),
        ".claude/agents/b.md": definition("b", "knowledge_base: wiki\nknowledge: wide\n"),
    }

    assert list(found(world, files)) == [f"{AGENT}:4 rule-key"]


def test_a_longer_name_is_no_mention(world):
    files = {".claude/knowledge/api.md": "Text.", "AGENTS.md": "We follow rest-api.md."}

    assert list(found(world, files)) == [".claude/knowledge/api.md:1 unused-knowledge"]


def test_a_personal_skill_hides_the_projects_on_claude_code(world):
    skill = ".claude/skills/s/SKILL.md"
    assert found(world, {skill: definition("s"), f"~/{skill}": definition("s")}) == {}

    findings = found(world, {f"~/{skill}": definition("s", body="Mine.")})

    assert findings == {f"{skill}:2 shadowed": f"on Claude Code, your own ~/{skill} hides this skill"}
