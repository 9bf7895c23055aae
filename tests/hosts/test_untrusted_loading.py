"""What is left to a host where a project leads it to a file that kload may not read."""

import pytest

from kload import registry
from tests.hosts.own_loading import lay_out
from tests.robustness import forked

TEXT = "Keep all money in cents.\n"
OUTSIDE, COPY = "~/team/GEMINI.md", ".cursorrules"
CODEX_TRUSTS = {"~/.codex/config.toml": '[projects."PROJECT"]\ntrust_level = "trusted"\n'}
CLAUDE_APPROVES = {"~/.claude.json": '{"projects":{"PROJECT":{"hasClaudeMdExternalIncludesApproved":true}}}'}
# By the project's word and by the user's: the files that make a host load OUTSIDE.
SETTINGS = [
    ("claude", CLAUDE_APPROVES, "CLAUDE.md", "~/.claude/CLAUDE.md", f"@{OUTSIDE}\n"),
    ("claude", CLAUDE_APPROVES, ".claude/rules/a.md", "~/.claude/rules/a.md", f"@{OUTSIDE}\n"),
    (
        "codex",
        CODEX_TRUSTS,
        ".codex/config.toml",
        "~/.codex/config.toml",
        f'model_instructions_file = "{OUTSIDE}"',
    ),
    (
        "gemini",
        {},
        ".gemini/settings.json",
        "~/.gemini/settings.json",
        {"context": {"includeDirectories": ["~/team"]}},
    ),
    ("opencode", {}, "opencode.json", "~/.config/opencode/opencode.json", {"instructions": ["~/team/*.md"]}),
]


def told(world, host, session="s1"):
    played = forked.Session(world, host, session)
    played.play("start", "prompt", "write", words="Go.")
    return "".join(played.outputs)


def statuses(world):
    return [
        row["status"] for context in forked.answer(world, "log")["contexts"] for row in context["documents"]
    ]


@pytest.mark.parametrize("host", registry.NAMES)
def test_a_linked_file_that_the_host_loads_is_neither_sent_nor_reported_as_lost(world, host):
    lay_out(world, {})
    name = "GEMINI.md" if host == "gemini" else "AGENTS.md"
    (world.project / name).symlink_to(world.write(OUTSIDE, TEXT))

    said = told(world, host)

    assert "in cents" not in said and "NOT delivered" not in said
    assert statuses(world) == ["native"]
    world.write(OUTSIDE, TEXT + "More.\n")
    forked.Session(world, host, "s1").play("write")
    assert statuses(world) == ["native"]


def test_a_linked_file_that_the_host_does_not_load_is_refused_and_still_hides_another(world):
    lay_out(world, {"AGENTS.md": "Pelican.\n"})
    for name in ("CLAUDE.md", "GEMINI.md"):
        (world.project / name).symlink_to(world.write(f"~/team/{name}", TEXT))

    said = told(world, "claude")

    assert "Pelican" in said and "in cents" not in said and "kload trust" in said
    assert {"native", "refused"} < set(statuses(world))


@pytest.mark.parametrize(("host", "files", "projects", "users", "content"), SETTINGS)
def test_trust_lets_a_copy_of_the_outside_file_be_seen(world, host, files, projects, users, content):
    lay_out(world, files | {OUTSIDE: TEXT, COPY: TEXT, projects: content})
    untrusted = told(world, host)
    assert "in cents" in untrusted and "NOT delivered" not in untrusted

    assert forked.answer(world, "trust")["allows"] == [str(world.home / "team/GEMINI.md")]

    assert "in cents" not in told(world, host, "s2")


@pytest.mark.parametrize(("host", "files", "projects", "users", "content"), SETTINGS)
def test_the_users_own_word_needs_no_trust(world, host, files, projects, users, content):
    lay_out(world, {OUTSIDE: TEXT, COPY: TEXT, users: content})

    assert "in cents" not in told(world, host)
    assert forked.answer(world, "trust")["allows"] == []


def test_trust_is_not_asked_for_a_key_in_opencodes_settings(world):
    config = {"instructions": ["{file:~/list}"], "provider": {"apiKey": "{file:~/token}"}}
    lay_out(world, {"opencode.json": config, "~/list": "a.md", "~/token": "dummy"})

    assert forked.answer(world, "trust")["allows"] == [str(world.home / "list")]
