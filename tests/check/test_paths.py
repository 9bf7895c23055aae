"""Globs, links, cited paths, manifests and the checkout."""

from tests.check.helpers import definition, found


def rule(key, value):
    return f"---\n{key}: {value}\n---\nText.\n"


def test_globs_that_match_nothing_or_everything(world):
    files = {
        "src/a.py": "",
        ".claude/knowledge/none.md": rule("paths", "['**/*.rs']"),
        ".claude/knowledge/moved.md": rule("paths", "\n- src/**\n- lib/**"),
        ".claude/rules/dotted.md": rule("paths", "['./src/*.py']"),
        ".claude/rules/wrong-key.md": rule("globs", "['src/**']"),
        ".cursor/rules/all.mdc": rule("globs", "'**/*'"),
        ".cursor/rules/always.mdc": rule("alwaysApply: true\nglobs", "'**/*'"),
        ".github/instructions/idiom.instructions.md": rule("applyTo", "'**'"),
        ".github/instructions/mixed.instructions.md": rule("applyTo", "'**/*.py, **'"),
        "collection/for-others.mdc": rule("globs", "'**/*.rs'"),
    }

    assert list(found(world, files)) == [
        ".claude/knowledge/moved.md:4 glob-matches-nothing",
        ".claude/knowledge/none.md:2 glob-matches-nothing",
        ".claude/rules/dotted.md:2 glob-matches-nothing",
        ".claude/rules/wrong-key.md:2 glob-matches-all",
        ".cursor/rules/all.mdc:2 glob-matches-all",
        ".github/instructions/mixed.instructions.md:2 glob-matches-all",
    ]


SOUND = """
[a](references/a%20b.md#top), [root](src/deep/app.py), [web](https://example.invalid/x.md), [self](#top)
`[in code](gone.md)`, [placeholder](path/to/file.md), [built](dist/out.js), [outside](../../../../x.md)
`deep/app.py`, `other/project.py`, `src/example.py`, `src/<name>.py`

Create `src/new.py`, and then edit it:

Edit `src/new.py`. A `src/helper.py` would help.

```markdown
[sample](gone.md) `src/gone.py`
```
"""


def test_only_paths_that_are_surely_meant_count(world):
    skill = ".claude/skills/s/SKILL.md"
    files = {".claude/skills/s/references/a b.md": "A", "src/deep/app.py": "", ".gitignore": "dist/\n"}
    assert found(world, files | {skill: definition("s", body=SOUND)}) == {}

    body = "[b](references/b.md)\nSee `references/c.md`.\nSee `src/app.py:12`.\n[again](references/b.md)\n"
    findings = found(world, {skill: definition("s", body=body)})

    assert list(findings) == [f"{skill}:5 broken-link", f"{skill}:6 broken-path", f"{skill}:7 broken-path"]
    assert findings[f"{skill}:7 broken-path"].endswith("did you mean src/deep/app.py?")


def test_rules_imports_notes_and_the_map_are_searched_too(world):
    files = {
        "src/a.py": "",
        ".cursor/rules/r.mdc": "[a](mdc:src/a.py)\n[b](mdc:src/b.py)",
        "CLAUDE.md": "@docs/gone.md\n",
        ".knowledge/notes/n.md": "# N\n\nThe retry lives in src/retry.py, beside `src/a.py`.",
        "knowledge.yaml": "project: p\nunits:\n- id: a\n  path: gone.md\n  intent: i\n  audience: [agent]\n",
        "web/knowledge.yaml": "project: p\nunits: [\n",
        "bot/knowledge.yaml": "answers: []\n",
    }

    assert list(found(world, files)) == [
        ".cursor/rules/r.mdc:2 broken-link",
        ".knowledge/notes/n.md:3 broken-path",
        "CLAUDE.md:1 broken-link",
        "knowledge.yaml:3 manifest",
        "knowledge.yaml:4 broken-path",
        "web/knowledge.yaml:3 manifest",
    ]


def test_a_clone_without_submodules_or_symlinks(world):
    pack = world.base / "pack"
    world.write("../pack/rule.md", "---\nalways: true\n---\nText")
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Pack"]):
        world.git(*command, cwd=pack)
    for place in (".claude/knowledge/org", "vendor/lib"):
        world.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", pack, place)
    world.write("AGENTS.md", "Text")
    world.write("shared/s/SKILL.md", definition("s"))
    (world.project / "CLAUDE.md").symlink_to("AGENTS.md")
    (world.project / ".claude/skills").symlink_to("../shared")
    world.git("add", ".")
    world.git("commit", "-qm", "All")
    assert found(world, {}) == {}

    world.git("clone", "-q", "-c", "core.symlinks=false", ".", "../clone")
    world.project = world.base / "clone"

    assert list(found(world, {})) == [
        ".claude/skills:1 symlink-as-text",
        ".gitmodules:2 empty-submodule",
        "CLAUDE.md:1 symlink-as-text",
    ]


def test_links_that_break_or_leave_are_not_read(world):
    outside = world.write("../outside.md", "\u202e")
    world.write(".claude/agents/binary.md", b"\0\1\2\0\0\xff")
    (world.project / ".claude/agents/out.md").symlink_to(outside)
    (world.project / "AGENTS.md").symlink_to("gone.md")

    assert list(found(world, {})) == [
        ".claude/agents/binary.md:1 unreadable",
        ".claude/agents/out.md:1 refused",
        "AGENTS.md:1 unreadable",
    ]


def test_a_link_to_a_skills_folder_that_is_gone(world):
    world.write(".gitignore", "node_modules/\n")
    skills = world.project / ".claude/skills"
    skills.mkdir(parents=True)
    (skills / "gone").symlink_to("../../.agents/skills/gone")
    (skills / "installed").symlink_to("../../node_modules/tool/skill")

    assert list(found(world, {})) == [".claude/skills/gone:1 unreadable"]


def test_a_glob_for_what_is_built_or_installed_is_not_idle(world):
    files = {
        ".gitignore": "generated/\nnode_modules\n",
        ".claude/rules/built.md": rule("paths", "['src/generated/**', '**/node_modules/**']"),
        ".claude/rules/negated.md": rule("paths", "['lib/**', '!generated/**']"),
        ".claude/rules/singular.md": rule("path", "src/**"),
    }

    assert list(found(world, files)) == [
        ".claude/rules/negated.md:2 glob-matches-nothing",
        ".claude/rules/singular.md:2 glob-matches-all",
    ]


def test_paths_of_other_projects_and_of_tools_settings_do_not_count(world):
    files = {
        "src/a.py": "",
        ".cursor/rules/r.mdc": "Cursor reads `.cursor/mcp.json`. Put it in `src/MyWidget.py`, by `src/a.py`.",
        ".claude/commands/copied.md": "See `src/index.ts`, `lib/db.ts` and `app/page.tsx`.",
        ".claude/commands/own.md": "See `src/a.py` and `src/b.py`.",
    }

    assert list(found(world, files)) == [".claude/commands/own.md:1 broken-path"]


def test_link_definitions_and_imports_within_a_sentence(world):
    text = (
        "Follow @docs/style.md, not `@docs/x.md`.\n\nSee [the plan][1].\n\n[1]: docs/plan.md\n[^2]: note.md\n"
    )

    assert list(found(world, {"CLAUDE.md": text})) == ["CLAUDE.md:1 broken-link", "CLAUDE.md:5 broken-link"]
