"""Small inputs of each kind that once broke a parser."""

import pytest

from tests.robustness import forked

LONG_NUMBER = "9" * 5_000


def test_keys_that_come_by_a_yaml_merge_work_like_any_other(world):
    world.write(".claude/kload.json", {"ruleSources": ["cursor"]})
    world.write(".claude/knowledge/a.md", "---\n<<: {always: true, pathz: x}\n---\nALPHA\n")
    world.write(".cursor/rules/b.mdc", "---\n<<: {description: BETA}\n---\nBody.\n")

    answer = forked.answer(world, "why", "--show")

    assert "ALPHA" in answer["text"] and "BETA" in answer["text"]
    assert [(p["line"], p["code"]) for p in answer["problems"]] == [(2, "rule-key")]


@pytest.mark.parametrize("name", [r"/a\ud800", r"~/a\u0000"])
def test_a_name_that_no_file_could_have_is_missing(world, name):
    world.write(".claude/agents/rev.md", f'---\nconfig: \'{{"knowledge_files": ["{name}"]}}\'\n---\n')

    assert [d["status"] for d in forked.answer(world, "why", "--agent", "rev")["documents"]] == ["missing"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".codex/config.toml", f"a = {LONG_NUMBER}"),
        (".codex/config.toml", "a = " + "[" * 5_000),
        (".mcp.json", f'{{"mcpServers": {{"kload": {LONG_NUMBER}}}}}'),
    ],
    ids=["a number in TOML", "nesting in TOML", "a number in JSON"],
)
def test_a_hosts_file_that_python_gives_up_on_is_refused_by_name(world, name, text):
    path = world.write(name, text)
    world.write("AGENTS.md", "Rules.\n")

    done = forked.command(world, "install", "claude", "codex", "--project", "--mcp")

    assert done.code == 1 and name in done.output and path.read_text() == text
    assert forked.command(world, "check").code == 0
