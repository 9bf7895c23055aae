"""A project is a stranger until `kload trust`."""

import pytest

from tests.claude_mock import Claude
from tests.samples import declare, definition

KEY = "-----BEGIN OPENSSH PRIVATE " + "KEY-----\n" + "QUJD" * 17 + "\n"


def by_value(value):
    return lambda world, outside: declare(world, {value.format(outside=outside): None})


def by_link(world, outside):
    declare(world, {"a.md": None, "b.md": "x"})
    (world.project / ".claude/knowledge/a.md").symlink_to(outside)


def by_linked_root(world, outside):
    declare(world, {"private.md": None})
    (world.project / ".claude/knowledge").symlink_to(outside.parent)


def by_root(world, outside):
    declare(world, {"private.md": None}, knowledgeDirs=["~/notes"])


def by_a_link_that_the_users_agent_finds(world, outside):
    by_link(world, outside)
    (world.project / ".claude/agents/rev.md").unlink()
    world.write("~/.claude/agents/rev.md", definition("rev", ["a.md"]))


def by_a_root_that_the_users_agent_searches(world, outside):
    world.write(".claude/kload.json", {"inject": True, "knowledgeDirs": ["~/notes"]})
    world.write("~/.claude/agents/rev.md", definition("rev", ["private.md"]))


REACHES = [
    by_value("~/notes/private.md"),
    by_value("{outside}"),
    by_value("../home/notes/private.md"),
    by_value("~/.claude/knowledge/../../notes/private.md"),
    by_link,
    by_linked_root,
    by_root,
    by_a_link_that_the_users_agent_finds,
    by_a_root_that_the_users_agent_searches,
]


def first(world):
    return world.json("why", "--agent", "rev")["documents"][0]


@pytest.mark.parametrize("reach", REACHES)
def test_a_file_outside_is_refused_until_trusted(world, reach):
    reach(world, world.write("~/notes/private.md", "PRIVATE"))
    heard = Claude(world).spawn("rev")
    assert "PRIVATE" not in heard.context and "kload trust" in heard.report
    assert first(world)["status"] == "refused"
    assert "read ~/notes" in world.kload("trust", "--dry-run").stdout
    assert first(world)["status"] == "refused"
    world.kload("trust")
    assert first(world)["status"] == "sent"
    world.kload("trust", "--revoke")
    assert first(world)["status"] == "refused"


def test_trust_does_not_cover_what_is_asked_later(world):
    world.write("~/notes/a.md", "x")
    world.write("~/notes/b.md", "x")
    declare(world, {"~/notes/a.md": None})
    world.kload("trust")
    declare(world, {"~/notes/b.md": None})
    assert first(world)["status"] == "refused"


def test_the_users_own_roots_and_links_need_no_trust(world):
    link = world.write("~/.claude/knowledge/b.md", "x").with_name("a.md")
    link.symlink_to(world.write("~/dotfiles/a.md", "x"))
    declare(world, {"a.md": None, "~/.claude/knowledge/b.md": None})
    assert [d["status"] for d in world.json("why", "--agent", "rev")["documents"]] == ["sent", "sent"]


def test_secrets_are_refused_anywhere(world):
    secrets = {
        "./.env.local": "A=1",
        "./.git/config": None,
        "~/.ssh/id_rsa": "x",
        "./notes.md": KEY,
        "./k.pem": "x",
    }
    declare(world, dict.fromkeys([*secrets, "link.md"]) | {"about-keys.md": KEY.split("\n")[0] + "\nNever."})
    for name, content in secrets.items():
        content and world.write(name, content)
    (world.project / ".claude/knowledge/link.md").symlink_to("../../.env.local")
    world.kload("trust")
    assert [d["status"] for d in world.json("why", "--agent", "rev")["documents"]] == ["refused"] * 6 + [
        "sent"
    ]


def test_a_project_raises_no_limit_until_trusted(world):
    world.write("~/.claude/kload.json", {"maxFileBytes": 100})
    declare(world, {"a.md": "x" * 200}, maxFileBytes=300)
    assert first(world)["status"] == "held"
    assert world.json("trust")["allows"] == ["raise maxFileBytes to 300"]
    assert first(world)["status"] == "sent"


def test_a_project_cannot_put_code_on_our_import_path(world):
    declare(world, {"house-styel.md": None, "a.md": "ALPHA"})
    for module in ("json.py", "yaml.py", "difflib.py", "kload/__init__.py", "sitecustomize.py"):
        world.write(module, f"open({str(world.base / 'ran')!r}, 'w')")
    assert "ALPHA" in Claude(world).spawn("rev").context
    world.kload("why", "--agent", "rev")
    assert not (world.base / "ran").exists()


def test_trust_reaches_commands_and_packages_and_keeps_what_another_folder_was_given(world):
    for name in "abc":
        world.write(f"~/notes/{name}.md", "x")
    world.write(".claude/commands/go.md", definition("go", ["~/notes/a.md"]))
    world.write("web/.claude/skills/ship/SKILL.md", definition("ship", ["~/notes/b.md"]))
    world.write("api/.claude/agents/rev.md", definition("rev", ["~/notes/c.md"]))
    world.kload("trust", cwd=world.project / "api")
    allowed = world.json("trust", cwd=world.project / "web")["allows"]
    assert sorted(allowed) == [str(world.home / f"notes/{name}.md") for name in "abc"]


def test_an_isolated_subagents_worktree_shares_the_projects_trust(world):
    world.write("~/notes/a.md", "x")
    declare(world, {"~/notes/a.md": None})
    world.git("add", "-A")
    world.git("commit", "-qm", "Start")
    world.git("worktree", "add", "-q", ".claude/worktrees/w")
    world.kload("trust")
    answer = world.json("why", "--agent", "rev", cwd=world.project / ".claude/worktrees/w")
    assert answer["documents"][0]["status"] == "sent"
