"""Keys of a rule that do nothing, through `kload check`."""

import pytest

from tests.rule_session import rule


def findings(world):
    world.write("src/a.go", "")
    found = world.json("check")["findings"]
    return [f"{f['line']} {f['code']}: {f['message']}" for f in found if f["code"] != "unused-knowledge"]


@pytest.mark.parametrize(
    ("head", "said"),
    [
        ("paths: [src/**]\ndeny: true", "put that in the host's permissions"),
        ("commands: [git push]\nrequire: [make]", "require does nothing; did you mean requires?"),
        ("paths: [src/**]\ncontain: [x]", "contain does nothing; did you mean contains?"),
        ("paths: [src/**]\nfinnish: true", "did you mean finish?"),
        ("paths: [src/**]\npriority: high", "priority is no key of a rule"),
        ("paths: [src/**]\nrequires: [make]", "requires does nothing without commands or finish"),
        ("title: T\nrequires: [make]", "requires does nothing without commands or finish"),
        ("finish: false\nchanged: [src/**]", "changed does nothing without commands or finish"),
        ("title: T\nguard: true", "guard does nothing without paths"),
        ("finish: true\nrequires:", "requires does nothing, as it has no value"),
        ("title: T\ncommands: []", "commands does nothing, as it has no value"),
        ("always: true\ncommands: [git push]", "commands does nothing, as the rule is always on"),
    ],
)
def test_a_key_that_does_nothing_is_named_once_with_its_line(world, head, said):
    rule(world, "a.md", head)
    (only,) = findings(world)
    assert only.startswith("3 rule-key: ") and said in only


def test_sound_rules_and_ordinary_metadata_are_quiet(world):
    metadata = (
        "description: D\ntitle: T\ntags: [a]\nsummary: S\nlast_updated: 2026\nx-ours: 1\nmetadata: {a: 1}"
    )
    rule(world, "a.md", f"commands: [git push]\nchanged: ['*.go']\nrequires: [a, [b, c]]\n{metadata}")
    rule(world, "b.md", "paths: ['**']\ntouches: [write]\ncontains: [x]\nguard: true")
    rule(world, "c.md", "always: true\ncommands: [git push]\nrequires: [make]")
    rule(world, "d.md", "required: true\npriority: high")
    world.write("docs/page.md", "---\nrequires: [node]\n---\nText.\n")
    assert findings(world) == []


@pytest.mark.parametrize(
    ("name", "key"),
    [
        (".claude/rules/a.md", "paths"),
        (".cursor/rules/a.mdc", "globs"),
        (".github/instructions/a.instructions.md", "applyTo"),
    ],
)
def test_our_keys_in_another_tools_rule(world, name, key):
    world.write(name, f"---\n{key}: src/**\ncontains: [x]\ndeny: true\nexcludeAgent: x\n---\nText.\n")
    first, second = findings(world)
    assert first.startswith("3 rule-key: contains") and "move the file to .claude/knowledge" in first
    assert second.startswith("4 rule-key: deny") and "permissions" in second


def test_changed_globs_that_match_no_file(world):
    rule(world, "a.md", "finish: true\nchanged: ['*.rs']")
    rule(world, "b.md", "finish: true\nchanged:\n  - '*.go'\n  - '*.rs'\n  - '!gone/**'\n  - lib/**")
    assert findings(world) == [
        "3 glob-matches-nothing: no file matches *.rs",
        "7 glob-matches-nothing: no file matches lib/**",
    ]
