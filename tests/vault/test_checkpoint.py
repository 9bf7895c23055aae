import json
import shutil

import pytest

from kload.vault import checkpoint, journal
from tests.vault.sample import STATE, STATE_FILE, TOKEN, chore, copy_sample, needs_sample, trust, vault_at


def make(folder, push=False):
    return checkpoint.make(vault_at(folder), "Checkpoint", push=push)


def commit_all(world, message="Work", cwd=None):
    world.git("add", "-A", cwd=cwd)
    world.git("commit", "-qm", message, cwd=cwd)


def tracked(world, revision="HEAD", cwd=None):
    return world.git(
        "-c", "core.quotePath=false", "ls-tree", "-r", "--name-only", revision, cwd=cwd
    ).splitlines()


def publish(world, repository):
    """A bare remote for the repository, and a colleague's clone of it."""
    remote, other = world.base / "remote.git", world.base / "other"
    world.git("init", "-q", "--bare", "-b", "main", remote)
    world.git("remote", "add", "origin", remote, cwd=repository)
    world.git("push", "-qu", "origin", "main", cwd=repository)
    world.git("clone", "-q", remote, other)
    return remote, other


@pytest.fixture
def shared(world):
    world.write("app.py", "one\n")
    world.write(".knowledge/a.md", "# A\n")
    commit_all(world)
    return publish(world, world.project)


def test_only_the_vault_is_committed_and_staged_work_stays_staged(world):
    for name in ("app.py", ".knowledge/gone.md", ".knowledge/half.md", ".knowledge/edited.md"):
        world.write(name, "one\n")
    commit_all(world)
    for name in ("app.py", "new.py", ".knowledge/half.md"):
        world.write(name, "two\n")
        world.git("add", name)
        world.write(name, "three\n")
    for name in ("edited.md", "*[x] 時.md", "meta/session-state.md", "meta/precompact/t.jsonl", ".env"):
        world.write(f".knowledge/{name}", "two\n")
    (world.project / ".knowledge/gone.md").unlink()
    staged = world.git("diff", "--cached")

    outcome = world.json("vault", "checkpoint", "-m", "Notes", cwd=world.write("src/x", "").parent)

    assert (outcome["files"], outcome["left_staged"]) == (["*[x] 時.md", "edited.md", "gone.md"], ["half.md"])
    assert tracked(world) == [".knowledge/*[x] 時.md", ".knowledge/edited.md", ".knowledge/half.md", "app.py"]
    assert world.git("show", "HEAD:app.py") == "one\n" and world.git("diff", "--cached") == staged
    assert "nothing to commit" in world.kload("vault", "checkpoint").stdout


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_an_apparent_secret_is_refused_by_its_line(world, encoding):
    world.write(".knowledge/ci.md", f"# CI\n\nUse {TOKEN}\n".encode(encoding))

    said = world.kload("vault", "checkpoint", code=1).stderr

    assert ".knowledge/ci.md:3 (GitHub token)" in said and TOKEN not in said
    assert world.git("status", "--porcelain") == "?? .knowledge/\n"


def test_a_commit_that_a_git_hook_refuses_leaves_the_index_as_it_was(world):
    world.write(".git/hooks/pre-commit", "#!/bin/sh\necho no notes today; exit 1\n").chmod(0o755)
    world.write(".knowledge/a.md", "# A\n")

    assert "no notes today" in make(world.project).refusal
    assert world.git("status", "--porcelain") == "?? .knowledge/\n"


def test_nothing_is_committed_in_the_middle_of_other_git_work_or_outside_git(world, shared):
    world.write(".knowledge/b.md", "# B\n")
    marker = world.write(".git/MERGE_HEAD", world.git("rev-parse", "HEAD"))
    assert "under way" in make(world.project).refusal
    marker.unlink()
    world.git("checkout", "-q", "--detach")
    assert "detached" in make(world.project).refusal
    world.write(".gitignore", ".knowledge/\n")
    assert "ignore" in make(world.project).skipped
    shutil.rmtree(world.project / ".git")
    assert "no git repository" in world.kload("vault", "checkpoint", "--strict", code=1).stdout


@needs_sample
def test_rows_that_only_the_old_database_holds_reach_a_clone(world):
    dump = copy_sample(world) / "journal.sql"
    text = dump.read_text(encoding="utf-8")
    stale = "".join(
        line for line in text.splitlines(True) if "VALUES(9," not in line and "VALUES(10," not in line
    )
    dump.write_text(stale, encoding="utf-8")

    assert make(world.project).commit
    world.git("clone", "-q", world.project, world.base / "clone")

    assert journal.entries(vault_at(world.base / "clone")) == journal.entries(vault_at(world.project))
    assert sum("/journal/" in name for name in tracked(world)) == 2
    assert not any("precompact" in name or name.endswith(".db") for name in tracked(world))
    assert dump.read_text(encoding="utf-8") == stale


def test_a_push_survives_a_remote_that_has_moved_on_and_leaves_the_project_alone(world, shared):
    remote, other = shared
    for turn in ("b", "c"):
        world.git("pull", "-q", cwd=other)
        (other / "app.py").write_text(turn)
        commit_all(world, cwd=other)
        world.git("push", "-q", cwd=other)
        world.write(f".knowledge/{turn}.md", "# Note\n")

        assert make(world.project, push=True).pushed

    assert tracked(world, "main", remote) == [
        ".knowledge/a.md",
        ".knowledge/b.md",
        ".knowledge/c.md",
        "app.py",
    ]
    assert world.git("show", "main:app.py", cwd=remote) == "c"
    assert (world.project / "app.py").read_text() == "one\n"
    assert make(world.project, push=True) == checkpoint.CheckpointResult()
    world.git("pull", "-q", "--ff-only")


def test_a_conflict_with_the_remote_keeps_the_commit_and_says_so(world, shared):
    (shared[1] / ".knowledge/a.md").write_text("# Theirs\n")
    assert make(shared[1], push=True).pushed
    world.write(".knowledge/a.md", "# Ours\n")

    outcome = make(world.project, push=True)

    assert outcome.commit and "git pull" in outcome.push_failure
    assert world.git("status", "--porcelain") == ""


@pytest.mark.parametrize("amended", [False, True])
def test_the_users_own_commits_are_never_pushed(world, shared, amended):
    before = world.git("rev-parse", "main", cwd=shared[0])
    world.write(".knowledge/b.md", "# B\n")
    make(world.project)
    world.write("app.py", "private\n")
    world.git("commit", "-qa", *(("--amend", "--no-edit") if amended else ("-m", "Mine")))
    world.write(".knowledge/c.md", "# C\n")

    outcome = make(world.project, push=True)

    assert outcome.commit and "commits of your own" in outcome.push_failure
    assert world.git("rev-parse", "main", cwd=shared[0]) == before


def test_a_vault_that_is_its_own_repository_pushes_and_takes_the_others_notes(world):
    folder = world.write(".knowledge/a.md", "# A\n").parent
    world.git("init", "-q", "-b", "main", cwd=folder)
    assert make(world.project).files == ["a.md"]
    remote, other = publish(world, folder)
    (other / "theirs.md").write_text("# Theirs\n")
    commit_all(world, cwd=other)
    world.git("push", "-q", cwd=other)
    world.write(".knowledge/ours.md", "# Ours\n")

    assert make(world.project, push=True).pushed

    assert tracked(world, "main", remote) == ["a.md", "ours.md", "theirs.md"]
    assert (folder / "theirs.md").exists() and world.git("rev-list", "--all") == ""


def test_the_hook_commits_only_with_trust_and_pushes_only_on_the_users_own_word(world, shared):
    def stop(note):
        world.write(f".knowledge/{note}.md", "# Note\n")
        chore(world, "Stop")
        return [f".knowledge/{note}.md" in tracked(world, "main", at) for at in (world.project, shared[0])]

    assert stop("untrusted") == [False, False]
    world.write(".claude/kload.json", {"pushCheckpoints": True})
    trust(world.project)
    assert stop("the project's word") == [True, False]
    world.write("~/.claude/kload.json", {"pushCheckpoints": True})
    assert stop("not yet trusted to push") == [True, False]
    trust(world.project)
    assert stop("pushed") == [True, True]
    world.write(".claude/kload.json", {"autoCheckpoint": False})
    assert stop("switched off") == [False, False]


def test_the_hook_reports_a_refusal_once_and_skips_a_shared_project(world):
    world.write(STATE_FILE, STATE)
    world.write(".knowledge/ci.md", TOKEN)
    trust(world.project)
    listing = world.write("~/shared", f"# many agents\n{world.project}\n")

    assert chore(world, "Stop", env={"KNOWLEDGE_SHARED_ROOTS_FILE": str(listing)}) == ""
    assert "ci.md:1" in json.loads(chore(world, "Stop"))["systemMessage"]
    assert chore(world, "Stop") == ""


def test_two_clones_that_both_write_merge_with_no_conflict(world):
    world.write(".knowledge/a.md", "# A\n")
    commit_all(world)
    _, other = publish(world, world.project)
    for folder, word in ((world.project, "ours"), (other, "theirs")):
        world.kload("vault", "init", cwd=folder)
        (folder / f".knowledge/{word}.md").write_text(f"# {word}\n")
        (folder / STATE_FILE).write_text(STATE + word)
        journal.add(vault_at(folder), "k", word, "c")
        for note in ("a", word):
            arguments = ["set", f".knowledge/{note}.md", "--summary", word, "--keywords", f"{word}word"]
            world.kload("vault", "index", *arguments, cwd=folder)
        commit_all(world, cwd=folder)

    world.git("pull", "-q", "--no-rebase", other, "main")

    assert [entry.summary for entry in journal.entries(vault_at(world.project))] == ["ours", "theirs"]
    for word in ("ours", "theirs"):
        found = world.json("vault", "search", f"{word}word")["results"]
        assert f".knowledge/{word}.md" in [hit["path"] for hit in found]
    assert STATE_FILE not in tracked(world)


@pytest.mark.parametrize("author", ["we", "a colleague"])
def test_a_commit_that_was_purged_from_the_remote_is_never_pushed_back(world, shared, author):
    remote, other = shared
    clean = world.git("rev-parse", "HEAD").strip()
    world.write(".knowledge/private.md", "# Private\n")
    assert make(world.project, push=True).pushed
    folder = world.project if author == "we" else world.base / "later"
    world.git("clone", "-q", remote, world.base / "later")
    world.git("push", "-qf", "origin", clean + ":main", cwd=other)

    for turn in ("b", "c"):
        (folder / f".knowledge/{turn}.md").write_text("# Note\n")
        assert "was rewritten" in make(folder, push=True).push_failure

    assert world.git("rev-parse", "main", cwd=remote).strip() == clean


def test_a_push_goes_where_git_push_would(world, shared):
    fork = world.base / "fork.git"
    world.git("clone", "-q", "--bare", shared[0], fork)
    world.git("remote", "add", "fork", fork)
    world.git("config", "remote.pushDefault", "fork")
    world.write(".knowledge/b.md", "# B\n")

    assert make(world.project, push=True).pushed

    assert [".knowledge/b.md" in tracked(world, "main", at) for at in (fork, shared[0])] == [True, False]


def test_a_staged_move_across_the_vaults_border_stays_whole(world, shared):
    world.git("mv", ".knowledge/a.md", "a.md")
    world.git("mv", "app.py", ".knowledge/app.md")
    world.write(".knowledge/b.md", "# B\n")
    staged = world.git("diff", "--cached")

    outcome = make(world.project)

    assert (outcome.files, outcome.left_staged) == (["b.md"], ["a.md", "app.md"])
    assert world.git("diff", "--cached") == staged


def test_a_squash_merge_is_left_to_the_user(world, shared):
    (shared[1] / ".knowledge/b.md").write_text("# B\n")
    commit_all(world, cwd=shared[1])
    world.git("pull", "-q", "--squash", shared[1], "main")

    assert "under way" in make(world.project).refusal


def test_a_colleagues_committed_session_state_never_replaces_ours(world):
    folder = world.write(".knowledge/.gitignore", "meta/session-state.md\n").parent
    world.git("init", "-q", "-b", "main", cwd=folder)
    make(world.project)
    _, other = publish(world, folder)
    (other / "meta").mkdir()
    (other / "meta/session-state.md").write_text("Theirs.\n")
    world.git("add", "-f", "meta", cwd=other)
    commit_all(world, cwd=other)
    world.git("push", "-q", cwd=other)
    state = world.write(STATE_FILE, STATE)
    world.write(".knowledge/b.md", "# B\n")

    assert make(world.project, push=True).pushed

    assert state.read_text() == STATE


def test_a_vault_that_is_its_own_repository_is_found_from_inside(world):
    inside = world.write(".knowledge/ops/a.md", "# A\n").parent
    world.git("init", "-q", "-b", "main", cwd=inside.parent)

    assert world.json("vault", "checkpoint", cwd=inside)["files"] == ["ops/a.md"]


def commits_on_stop(world, folder):
    (folder / ".knowledge/note.md").write_text(world.git("rev-list", "--all", "--count", cwd=folder))
    world.kload("trust", cwd=folder)
    before = world.git("rev-list", "--all", cwd=folder)
    chore(world, "Stop", cwd=str(folder))
    return world.git("rev-list", "--all", cwd=folder) != before


def test_a_new_vault_has_automatic_checkpoints_off_in_every_clone_until_turned_on(world):
    assert '"autoCheckpoint": true' in world.kload("vault", "init").stdout
    commit_all(world)
    _, clone = publish(world, world.project)
    world.kload("vault", "init", cwd=clone)

    assert not commits_on_stop(world, world.project) and not commits_on_stop(world, clone)
    assert "commit the vault automatically" not in world.kload("trust", "--dry-run").stdout
    world.write(".claude/kload.json", {"autoCheckpoint": True})
    assert commits_on_stop(world, world.project)


@pytest.mark.parametrize("existing", ["config.json", "a.md"])
def test_an_existing_vault_keeps_its_automatic_checkpoints(world, existing):
    world.write(f".knowledge/{existing}", {"version": 1, "extra_dirs": []})
    world.kload("vault", "init")

    assert commits_on_stop(world, world.project)


@pytest.mark.parametrize(
    "config", ['<<<<<<< HEAD\n{"auto_checkpoint": false}', '{"auto_checkpoint": "never"}']
)
def test_a_faulty_vault_config_does_not_turn_automatic_checkpoints_on(world, config):
    world.write(".knowledge/a.md", "# A\n")
    trust(world.project)
    world.write(".knowledge/config.json", config)

    assert "nothing was committed: .knowledge/config.json:1" in chore(world, "Stop")
    assert chore(world, "Stop") == "" and world.git("rev-list", "--all") == ""
