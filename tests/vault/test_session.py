"""`vault init`, and the commands around the session state."""

import os
import shutil
import tempfile

import pytest

from kload.vault import journal, session, skills
from tests.vault.sample import STATE, STATE_FILE, copy_sample, needs_sample, vault_at


def test_init_makes_a_plain_folder_with_an_ignored_state_and_skills_for_every_host(world):
    world.kload("vault", "init", cwd=world.write("src/a.py", "").parent)

    assert not (world.project / ".knowledge/.git").exists()
    assert world.git("ls-files", "-o", "--exclude-standard", ".knowledge").split() == [
        ".knowledge/.gitignore",
        ".knowledge/config.json",
    ]
    assert world.kload("vault", "state", "check").stdout == "CONTRACT OK\n"
    for folder in (".claude", ".agents"):
        assert len(list((world.project / folder).glob("skills/knowledge-*/SKILL.md"))) == 17
    world.kload("sync", "--check")
    assert world.json("vault", "init")["written"] == []


def test_init_updates_its_own_skills_and_keeps_what_the_user_wrote(world, monkeypatch):
    world.write(STATE_FILE, STATE)
    world.write(".knowledge/.gitignore", "drafts/\r\n!meta/session-state.md")
    with monkeypatch.context() as earlier:
        shipped = {"knowledge-boot": "old\n", "knowledge-save": "old\n"}
        earlier.setattr(skills, "shipped", lambda: shipped)
        skills.for_project(vault_at(world.project).project, None).apply()
    boot, save = (world.project / f".claude/skills/knowledge-{name}/SKILL.md" for name in ("boot", "save"))
    save.write_text("Mine.\n" + save.read_text())

    assert world.json("vault", "init")["kept"] == [str(save)]

    assert "kload vault boot" in boot.read_text() and save.read_text().startswith("Mine.")
    assert (world.project / STATE_FILE).read_text() == STATE
    ignore = (world.project / ".knowledge/.gitignore").read_bytes()
    assert ignore.startswith(b"drafts/\r\n") and ignore.count(b"session-state") == 1


@pytest.mark.parametrize("link", [".knowledge", ".claude"])
def test_init_writes_nothing_through_a_link_that_leads_out(world, link):
    outside = world.home / (".claude" if link == ".claude" else "elsewhere")
    outside.mkdir()
    (world.project / link).symlink_to(outside)

    assert "kload trust" in world.kload("vault", "init", code=1).stderr
    assert list(outside.iterdir()) == []


@pytest.mark.parametrize(
    ("text", "breach"),
    [
        ("## Notes\n" + STATE, "first section"),
        (STATE.replace("## HOLDS", "```\n## HOLDS\n```"), "`## HOLDS` is missing"),
        (STATE.replace("OPEN ASKS", "ASKS"), "OPEN ASKS"),
        (STATE.replace(" until: May.", ""), "lacks until"),
        (STATE + "é" * 7700, "limit is 15,360"),
    ],
    ids=range(5),
)
def test_each_breach_of_the_contract_is_named(world, text, breach):
    assert session.breaches(STATE) == []
    world.write(STATE_FILE, text)

    verdict, only = world.kload("vault", "state", "check", code=1).stdout.splitlines()

    assert verdict == "CONTRACT FAIL" and breach in only


def test_lessons_are_queued_and_cleared_without_touching_the_rest(world):
    original = STATE.replace("\n", "\r\n").encode()
    path = world.write(STATE_FILE, original)
    for lesson in ("One\n## HOLDS", "Two"):
        world.kload("vault", "state", "lesson", "project", lesson)

    lessons = world.json("vault", "boot")["lessons"]
    assert [text.partition(" — ")[2] for text in lessons] == [
        "[kind: project] One ## HOLDS",
        "[kind: project] Two",
    ]
    assert "Two" in world.kload("vault", "state", "clear-lessons").stdout
    assert path.read_bytes() == original


@needs_sample
def test_boot_reads_the_sample_vault(world):
    copy_sample(world)

    report = world.json("vault", "boot")

    assert report["breaches"] == [] and "Bicycles" in report["lessons"][0]
    assert report["recovery"]["messages"][-1]["text"] == "Next I will handle 24:15 style times."
    assert [entry["id"] for entry in report["entries"]] == ["10", "9", "8", "7", "6"]


def test_vitals_and_quizzes(world):
    os.utime(world.write(STATE_FILE, STATE), (1, 1))
    for name in "abc":
        world.write(f".knowledge/{name}.md", "# Note\n")
    vault = vault_at(world.project)
    assert (
        "Calibration: 2.5/4"
        in world.kload("vault", "grade", "calibration", "pass", "pass", "partial", "fail").stdout
    )
    world.kload("vault", "grade", "handoff", "pass", "partial", "partial", code=1)
    world.kload("vault", "grade", "handoff", "pass", "partial")
    world.kload("vault", "grade", "handoff", "pass", "fail", code=1)

    report = world.json("vault", "vitals", "--context", "81")

    assert [gauge["level"] for gauge in report["gauges"]] == ["MODERATE", "ACTIVE", "HOT", "N/A", "2.5/4"]
    assert "recycle" in report["recommendation"] and len(journal.select(vault, tag="handoff")) == 3


@pytest.mark.parametrize(("program", "env"), [("tmux", {"TMUX_PANE": "%7"}), ("screen", {"STY": "1.s"})])
def test_recycle_types_only_once_the_state_is_fit(world, program, env):
    fake = world.write(f"~/bin/{program}", '#!/bin/sh\necho "$@" >> "$HOME/typed"\n')
    fake.chmod(0o755)
    env = env | {"PATH": str(fake.parent)}
    world.write(STATE_FILE, STATE.replace("## HOLDS", "## Other"))
    assert "CONTRACT FAIL" in world.kload("vault", "recycle", env=env, code=1).stderr
    assert not (world.home / "typed").exists()

    world.write(STATE_FILE, STATE)
    world.kload("vault", "recycle", env=env)

    first = (world.home / "typed").read_text().splitlines()[0]
    assert first.endswith(" /clear") and next(iter(env.values())) in first


@pytest.mark.skipif(not shutil.which("tmux", path=os.defpath), reason="tmux is not installed")
def test_recycle_types_into_its_own_tmux_pane(world):
    world.write(STATE_FILE, STATE)
    pane = "kload vault recycle; timeout --foreground 20 head -n 2 > typed; tmux wait-for -S done"

    with tempfile.TemporaryDirectory() as folder:  # a socket's path has to be short
        world.run("tmux", "-S", f"{folder}/s", "new-session", "-d", pane, ";", "wait-for", "done")

    assert (world.project / "typed").read_text() == "/clear\nUse the knowledge-boot skill and carry on.\n"


def test_clearing_the_lessons_prints_all_that_it_removes(world):
    world.write(STATE_FILE, STATE + "\n## Pending Lessons\nAsk Dana first.\n- Queued one.\n")

    said = world.kload("vault", "state", "clear-lessons").stdout

    assert said == "Cleared: Ask Dana first.\nCleared: Queued one.\n"


@pytest.mark.parametrize(
    "rest",
    [
        "# Appendix\nKeep this.\n",
        "  ## Appendix\nKeep this.\n",
        "Appendix\n========\nKeep this.\n",
        "---\nKeep this.\n",
        "## Pending Lessons Archive\n- Keep this.\n",
    ],
)
@pytest.mark.parametrize("lesson", ["- One.\n", "- One:\n```sh\n# a comment\n```\n", "- One:\n```\n"])
def test_clearing_the_lessons_leaves_what_follows_them(world, lesson, rest):
    path = world.write(STATE_FILE, f"{STATE}\n## Pending Lessons\n{lesson}\n{rest}")
    assert "Keep" not in world.kload("vault", "state", "clear-lessons").stdout
    assert path.read_text() == f"{STATE}\n{rest}"


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_queue_keeps_the_files_encoding_and_line_ends(world, codec):
    original = (STATE + "- Café\x0cmenu.\r\n\n# Appendix\nA hard break.  \n\n").encode(codec)
    path = world.write(STATE_FILE, original)
    world.kload("vault", "state", "lesson", "project", "One")
    assert path.read_bytes().startswith(original)
    world.kload("vault", "state", "clear-lessons")
    assert path.read_bytes() == original


def test_init_keeps_every_byte_of_the_vaults_gitignore(world):
    original = "café.md\nmine/\r\n".encode("cp1252")
    path = world.write(".knowledge/.gitignore", original)
    world.kload("vault", "init")
    assert path.read_bytes().startswith(original) and b"session-state.md" in path.read_bytes()
