"""Which folder is the project, and how far its files reach."""

import shutil

import pytest

from kload import registry
from tests.robustness import forked
from tests.rule_session import CONFIG, Session, rule, words
from tests.samples import definition

SECRET = "---\nname: pay\nalways: true\n---\n# Pelican PAYROLL\n"
ASKS = {
    "listed path": {CONFIG: {"skills": ["../client/pay.md"]}},
    "knowledge root": {CONFIG: {"knowledgeDirs": ["../client"]}},
    "both": {CONFIG: {"skills": ["../client/pay.md"], "knowledgeDirs": ["../client"]}},
    "path from the root": {CONFIG: {"skills": ["client/pay.md"]}},
    "declaration": {".claude/agents/rev.md": definition("rev", ["../client/pay.md"])},
    "vault": {".knowledge/config.json": {"extra_dirs": ["../client"]}},
    "map": {"knowledge.yaml": "project: p\ncomposition:\n  includes: [../client/map.yaml]\n"},
    "map pointer": {"llms.txt": "# P\n\n> knowledge: ../client/map.yaml\n"},
    "link": {".claude/knowledge/pay.md": "-> ../../../client/pay.md"},
    "linked instructions": {CONFIG: {"ruleSources": ["claude"]}, "CLAUDE.md": "-> ../client/pay.md"},
}


@pytest.fixture
def unpacked(world):
    """`~/work` has agent files and no git. The session is in `~/work/zip`, beside `~/work/client`."""
    world.write("~/work/.github/README.md", "")
    world.write("~/work/client/pay.md", SECRET)
    world.write("~/work/client/map.yaml", "project: p\nunits:\n  - {id: a, path: pay.md, intent: PAYROLL}\n")
    world.project = world.home / "work/zip"
    world.project.mkdir()
    return world


@pytest.mark.parametrize("ask", ASKS)
def test_an_unpacked_folder_reaches_its_neighbour_only_with_trust(unpacked, ask):
    for name, content in ASKS[ask].items():
        path = unpacked.write(name, content)
        if str(content).startswith("-> "):
            path.unlink()
            path.symlink_to(content[3:])
    session = forked.Session(unpacked, "codex")
    moments = ("start", "prompt", "spawn")
    assert "PAYROLL" not in session.play(*moments, words="pelican payroll")
    assert "kload trust" in "".join(session.outputs)
    unpacked.kload("trust")
    assert "PAYROLL" in forked.Session(unpacked, "codex", "s2").play(*moments, words="pelican payroll")


def test_the_outer_folder_keeps_its_own_reach_and_offers_its_knowledge(unpacked):
    unpacked.write("~/work/.claude/kload.json", {"skills": ["client/pay.md"]})
    unpacked.write("~/work/.claude/knowledge/style.md", "STYLE")
    unpacked.write(".claude/agents/rev.md", definition("rev", ["style.md"]))
    told = forked.Session(unpacked, "codex").play("spawn")
    assert "PAYROLL" in told and "STYLE" in told


def test_a_package_in_a_git_checkout_reaches_the_whole_checkout(world):
    world.write("docs/style.md", "<STYLE>\n")
    world.write(f"pkg/{CONFIG}", {"skills": ["../docs/style.md"]})
    assert words(Session(world, cwd=world.project / "pkg").start()) == ["STYLE"]


@pytest.mark.parametrize("host", registry.NAMES)
@pytest.mark.parametrize("in_git", [True, False])
def test_the_models_cd_does_not_change_the_project(world, host, in_git):
    if not in_git:
        shutil.rmtree(world.project / ".git")
    rule(world, "ours.md", "always: true", "OURS")
    world.write("knowledge.yaml", "project: p\nunits:\n  - {id: a, path: a.md, intent: ROOTMAP}\n")
    rule(world, "theirs.md", "always: true", "THEIRS", folder="node_modules/dep/.claude/knowledge")
    world.write(f"node_modules/dep/{CONFIG}", {"exclude": ["ours.md"]})
    world.write(
        "node_modules/dep/knowledge.yaml", "project: d\nunits:\n  - {id: b, path: b.md, intent: DEPMAP}\n"
    )
    session = forked.Session(world, host)
    session.play("start", "prompt")
    world.project = world.project / "node_modules/dep"
    told = session.play("compact", "prompt")
    assert [word for word in ("OURS", "ROOTMAP", "THEIRS", "DEPMAP") if word in told] == ["OURS", "ROOTMAP"]


def test_a_resume_in_another_folder_is_the_users_choice(world):
    rule(world, "pkg.md", "always: true", folder="pkg/.claude/knowledge")
    assert words(Session(world).start()) == []
    assert words(Session(world, cwd=world.project / "pkg").start("resume")) == ["PKG"]


def test_a_worktree_of_another_repository_is_not_followed(world):
    rule(world, "ours.md", "always: true")
    world.git("init", "-q", "other")
    world.git("commit", "-qm", "start", "--allow-empty", cwd=world.project / "other")
    world.git("worktree", "add", "-q", "../tree", cwd=world.project / "other")
    Session(world).start()
    assert words(Session(world, cwd=world.project / "tree").start("compact")) == ["OURS"]


@pytest.mark.parametrize("instructions", [".claude/CLAUDE.md", ".claude/knowledge/AGENTS.md"])
def test_instructions_inside_a_tools_folder_do_not_narrow_its_reach(world, instructions):
    shutil.rmtree(world.project / ".git")
    world.write(instructions, "Be brief.")
    world.write("docs/style.md", "<STYLE>\n")
    world.write(CONFIG, {"skills": ["docs/style.md"]})
    assert words(Session(world).start()) == ["STYLE"]
