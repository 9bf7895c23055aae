"""What some host would drop, cut or hide."""

import pytest

from kload.check.repository import unmuted
from kload.engine import forecast
from kload.setup import block
from tests.check.helpers import definition, found, lines
from tests.rule_session import CONFIG

SKILL = ".claude/skills/s/SKILL.md"
BILLING = definition("s", "knowledge_files: [a.md]\n", description="Use for: billing")


@pytest.mark.parametrize(
    "text", [BILLING, "\ufeff" + BILLING, BILLING.replace("\n", "\r\n"), BILLING.partition("\nBody")[0]]
)
def test_a_colon_in_the_description_loads_and_is_warned_of(world, text):
    findings = found(world, {SKILL: text, ".claude/knowledge/a.md": "A"})

    assert "but Copilot CLI will skip it" in findings.pop(f"{SKILL}:3 frontmatter")
    assert list(findings) == [f"{SKILL}:1 host-drops"] * text.startswith("\ufeff")
    documents = forecast.of_name("skill", "s", unmuted(str(world.project), "codex")).documents
    assert [(d.want.name, d.status) for d in documents] == [("a.md", "sent")]


def test_a_bare_glob_still_matches_and_is_warned_of(world):
    findings = found(world, {".cursor/rules/py.mdc": "---\nglobs: **/*.py\n---\nText", "a/b.py": ""})

    assert list(findings) == [".cursor/rules/py.mdc:2 frontmatter"]
    assert "needs quotes" in findings[".cursor/rules/py.mdc:2 frontmatter"]


def test_other_broken_yaml_names_the_hosts_that_skip_it(world):
    (message,) = found(world, {SKILL: definition("s", "argument-hint: [a] [b]\n")}).values()

    assert "starts with [, and needs quotes" in message and "OpenCode and Copilot CLI will skip" in message


def test_imports_count_however_deep_and_only_on_hosts_that_follow_them(world):
    files = {
        "CLAUDE.md": "See @docs/a.md too.\n\n```\n@docs/sample.md\n```\n",
        ".claude/rules/py.md": "---\npaths: [docs/**]\n---\nGrok loads this one always.",
        "docs/a.md": "@b.md\n",
        "docs/b.md": "@a.md\n" + "word " * 700,
        "docs/sample.md": "word " * 900,
    }
    findings = found(world, files)

    assert list(findings) == ["docs/b.md:1 always-on-size"]
    assert "Grok" not in findings["docs/b.md:1 always-on-size"]


def test_a_nested_agents_md_that_the_roots_claude_md_hides_has_its_own_cure(world):
    files = {"CLAUDE.md": "Run the tests.", "web/AGENTS.md": "Use the router."}
    assert "a CLAUDE.md beside it" in found(world, files)["web/AGENTS.md:1 hidden-instructions"]
    assert found(world, {"web/CLAUDE.md": "@AGENTS.md\n"}) == {}


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        (SKILL, definition("s").encode("utf-16"), "UTF-16"),
        (SKILL, definition("s", body="café").encode("cp1252"), "cp1252, not UTF-8, so Codex"),
        (SKILL, "\n" + definition("s"), "blank space"),
        (SKILL, "Just text.", "no frontmatter"),
        (SKILL, "---\ndescription: d\n---\n", "no `name`, so OpenCode and Gemini CLI"),
        (SKILL, definition("s").replace("name", "Name"), "lower case"),
        (SKILL, definition("s", "name: t\n"), "twice"),
        ("skills/s/SKILL.md", definition("s", description="x" * 1025), "1,025 characters"),
        (".claude/skills/s/skill.md", definition("s"), "not SKILL.md"),
        (".claude/skills/s.md", definition("s"), "not s/SKILL.md, so Claude Code"),
        (".claude/skills/index.md", "A list of our skills.", None),
        (".claude/agents/a.md", "---\nname: a\n---\n", "no `description`, so Claude Code and Copilot"),
        (".gemini/agents/a.md", definition("a", "knowledge_files: []\n"), "Gemini CLI skips"),
        (".codex/agents/a.toml", 'name = "a"\nknowledge_files = []\n', "Codex skips"),
        (".github/agents/a.agent.md", "---\ndescription: d\n---\n", None),
    ],
    ids=lambda value: str(value)[:24],
)
def test_files_that_some_host_skips(world, name, content, words):
    assert [words in message for message in found(world, {name: content}).values()] == [True] * bool(words)


def test_the_agents_md_chain_names_the_first_lost_line(world):
    findings = found(
        world, {"AGENTS.md": lines("root", 32_000), "svc/AGENTS.md": lines("svc", 2_000)}, "agents-md-cut"
    )

    assert list(findings) == ["svc/AGENTS.md:8 agents-md-cut"]
    assert "from line 8 on: svc 8." in findings["svc/AGENTS.md:8 agents-md-cut"]
    assert "svc/AGENTS.md:8" in world.kload("check", cwd=world.project / "svc", code=1).stdout
    assert found(world, {".codex/config.toml": "project_doc_max_bytes = 34000"}, "agents-md-cut") == {}


def test_our_own_block_counts_toward_the_chain(world):
    root = lines("root", 32_000)
    assert found(world, {"AGENTS.md": root, "svc/AGENTS.md": lines("svc", 700)}, "agents-md-cut") == {}

    with_block = f"{root}{block.BEGIN} -->\n{'word ' * 30}\n{block.END}\n"
    assert list(found(world, {"AGENTS.md": with_block}, "agents-md-cut")) == ["svc/AGENTS.md:6 agents-md-cut"]


def test_the_skill_listing_total_is_reported_and_triggers_do_not_need_it(world):
    def skills(numbers):
        return {f".claude/skills/s{n}/SKILL.md": definition(f"s{n}", description="d" * 400) for n in numbers}

    assert found(world, skills(range(10, 29))) == {}
    (message,) = found(world, skills(range(29, 50))).values()
    assert "40 skills takes 16,320 characters" in message and "8,000" in message

    world.write(".claude/kload.json", {"contentTriggers": {"invoice": ["s49"]}})
    world.kload("why", "--prompt", "send the invoice", "--expect", "s49")


def test_a_skill_that_hosts_cut(world):
    findings = found(world, {SKILL: definition("s", body=lines("x", 45_000))}, "skill-cut")

    assert (
        list(findings) == [f"{SKILL}:404 skill-cut"]
        and "cut on Codex when" in findings[f"{SKILL}:404 skill-cut"]
    )


def test_what_outgrows_a_channel_or_a_budget(world):
    files = {
        ".claude/knowledge/big.md": "---\nkeywords: [x]\n---\n" + lines("x", 120_000),
        ".claude/knowledge/a.md": lines("a", 100_000),
        ".claude/knowledge/b.md": lines("b", 100_000),
        ".claude/agents/rev.md": definition("rev", "knowledge_files:\n- a.md\n- b.md\n"),
    }

    findings = found(world, files)

    assert list(findings) == [
        ".claude/agents/rev.md:6 over-capacity",
        ".claude/knowledge/big.md:2 over-capacity",
    ]
    budget, channel = findings.values()
    assert "maxContextBytes" in budget and "Claude" not in budget
    assert "on Claude Code and Grok" in channel and "110,000" in channel


def test_one_instruction_file_that_hides_another(world):
    findings = found(world, {"AGENTS.md": "Use tabs.", "CLAUDE.md": "Use spaces."})
    assert findings == {
        "AGENTS.md:1 hidden-instructions": "Claude Code never loads it, because CLAUDE.md is there",
        "CLAUDE.md:1 hidden-instructions": "OpenCode never loads it, because AGENTS.md is there",
    }

    assert list(found(world, {".claude/kload.json": {"ruleSources": ["claude"]}})) == [
        "AGENTS.md:1 hidden-instructions"
    ]
    copies = {"AGENTS.md": lines("x", 1_000), "CLAUDE.md": lines("x", 1_100)}
    assert found(world, copies) == {}
    (world.project / "CLAUDE.md").unlink()
    (world.project / "CLAUDE.md").symlink_to("AGENTS.md")
    assert found(world, {}) == {}
    assert list(found(world, {"web/AGENTS.md": "Use hooks."})) == ["web/AGENTS.md:1 hidden-instructions"]


def test_ceilings_count_blank_lines_and_frontmatter_and_can_be_moved(world):
    def sizes(files):
        return {place: text for place, text in found(world, files).items() if "block-drift" not in place}

    at_the_ceiling = {
        SKILL: definition("s", body="\n" * 246),
        "AGENTS.md": f"{block.BEGIN} -->\n{'word ' * 242}\n{block.END}\n",
        ".claude/knowledge/a.md": "---\nalways: true\n---\n" + "word " * 346,
    }
    assert sizes(at_the_ceiling) == {}

    over = {
        SKILL: at_the_ceiling[SKILL] + "x",
        "AGENTS.md": at_the_ceiling["AGENTS.md"].replace("word", "a b", 1),
    }
    findings = sizes(over)
    assert list(findings) == [
        ".claude/knowledge/a.md:1 always-on-size",
        f"{SKILL}:1 skill-size",
        "AGENTS.md:1 block-size",
    ]
    assert "601 words" in findings[".claude/knowledge/a.md:1 always-on-size"]

    ceilings = {"skillLines": 251, "blockWords": 0, "alwaysOnWords": 601}
    assert sizes({".claude/kload.json": {"check": {"ceilings": ceilings}}}) == {}
    ceilings |= {"skillWords": 2, "alwaysOnLines": 6}
    assert len(sizes({".claude/kload.json": {"check": {"ceilings": ceilings}}})) == 2


def test_a_cut_is_no_finding_while_kload_sends_the_rest(world):
    files = {"AGENTS.md": lines("root", 40_000), "svc/AGENTS.md": "All of this is lost.\n"}
    assert list(found(world, files, "agents-md-cut")) == [
        "AGENTS.md:328 agents-md-cut",
        "svc/AGENTS.md:1 agents-md-cut",
    ]
    assert found(world, {CONFIG: {"ruleSources": ["agents-md"]}}, "agents-md-cut") == {}
    excluding = {CONFIG: {"ruleSources": ["agents-md"], "exclude": ["AGENTS.md"]}}
    (message,) = found(world, excluding, "agents-md-cut").values()
    assert "exclude keeps kload from sending" in message


def test_a_file_that_codex_is_told_to_fall_back_on_is_cut_too(world):
    assert found(world, {"CLAUDE.md": lines("x", 40_000).replace("\n", "\r\n")}, "agents-md-cut") == {}
    fallback = {".codex/config.toml": 'project_doc_fallback_filenames = ["CLAUDE.md"]'}
    assert list(found(world, fallback, "agents-md-cut")) == ["CLAUDE.md:325 agents-md-cut"]


def test_a_file_is_hidden_by_the_hosts_real_settings(world):
    files = {"AGENTS.md": "Use tabs.", "CLAUDE.md": "Use spaces.", ".claude/CLAUDE.md": "Be brief."}
    files["opencode.json"] = {"instructions": ["CLAUDE.md"]}
    assert list(found(world, files)) == ["AGENTS.md:1 hidden-instructions"]
    assert found(world, {CONFIG: {"ruleSources": ["agents-md"]}}) == {}
    assert len(found(world, {CONFIG: {"ruleSources": ["agents-md"], "exclude": ["AGENTS.md"]}})) == 1
    assert found(world, {".claude/settings.json": {"claudeMdExcludes": ["**/AGENTS.md"]}}) == {}


def test_a_relative_exclusion_is_named_with_its_cure(world):
    settings = '{\n"claudeMdExcludes": [\n"**/old/**",\n"legacy/CLAUDE.md"\n]}'
    files = {".claude/settings.json": settings, CONFIG: {"ruleSources": ["claude"]}}
    files |= {"legacy/CLAUDE.md": "Old.", "CLAUDE.md": "New. @old/a.md\n", "old/a.md": "Older."}
    findings = found(world, files)
    assert list(findings) == [".claude/settings.json:4 relative-exclude"]
    assert findings[".claude/settings.json:4 relative-exclude"].endswith("write **/legacy/CLAUDE.md")


def test_a_packages_rules_are_rules(world):
    folder = "apps/web/.claude/knowledge"
    files = {
        "apps/web/src/a.ts": "",
        f"{folder}/ts.md": "---\npaths: [src/*.ts]\n---\nText",
        f"{folder}/all.md": "---\nalways: true\n---\nMore",
        f"{folder}/word.md": "---\nkeywords: [deploy]\n---\nOther",
        f"tests/fixtures/{folder}/word.md": "---\nkeywords: [deploy]\npaths: 3\n---\nBroken on purpose",
    }
    assert list(found(world, files)) == [f"{folder}/word.md:2 package-rule"]
    assert "starts inside apps/web" in world.kload("why", "word", "--prompt", "deploy").stdout


@pytest.mark.parametrize("name", ["GEMINI.md", "CLAUDE.local.md", ".claude/rules/a.md", "AGENTS.md"])
def test_imports_are_read_as_the_files_own_tool_reads_them(world, name):
    text = "See `@quoted.md` and\n@gone.md or mail a@b.md\n"
    assert list(found(world, {name: text, ".cursorrules": "@other.md\n"})) == [f"{name}:2 broken-link"]
