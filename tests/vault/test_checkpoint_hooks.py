"""Whatever the user's git hooks do, a checkpoint leaves the work outside the vault as it was."""

import pytest

from kload.vault import checkpoint, git
from tests.vault.sample import TOKEN, chore, trust, vault_at
from tests.vault.test_checkpoint import commit_all, publish, tracked

BEFORE_COMMIT = ["pre-commit", "prepare-commit-msg", "commit-msg"]
OTHERS = ["post-commit", "reference-transaction", "post-index-change", "post-merge", "pre-auto-gc"]
MEDDLING = """
git() { command git -c core.hooksPath=/dev/null -c core.fsmonitor= "$@"; }
git add -u; git stash -q; git tag -f meddled; echo formatted > app.py; echo x > report.txt; git add -A
"""


def hook(world, name, script, folder=".git/hooks"):
    path = world.write(f"{folder}/{name}", f"#!/bin/sh\necho {name} >> {world.base}/ran\n{script}\n")
    path.chmod(0o755)
    return path


def ran(world):
    log = world.base / "ran"
    return log.read_text().split() if log.exists() else []


def work(world):
    """All that is the user's: files, index, stash and tags."""
    quiet = ("-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=")
    outside = ("--", ".", ":!.knowledge")
    questions = [("status", "--porcelain", *outside), ("diff", *outside), ("diff", "--cached", *outside)]
    return [world.git(*quiet, *question) for question in [*questions, ("stash", "list"), ("tag",)]]


def committed(world):
    return world.git("show", "--format=", "--name-only").split()


@pytest.fixture
def remote(world):
    """A trusted project with an unstaged edit, a staged one, and a note to commit."""
    for name in ("app.py", "staged.py", ".knowledge/a.md"):
        world.write(name, "one\n")
    commit_all(world)
    remote = publish(world, world.project)[0]
    world.write("staged.py", "two\n")
    world.git("add", "staged.py")
    world.write("app.py", "edit\n")
    world.write(".knowledge/b.md", "# B\n")
    trust(world.project)
    return remote


def allow_pushes(world):
    world.write("~/.claude/kload.json", {"pushCheckpoints": True})
    trust(world.project)


@pytest.mark.parametrize("folder", [".git/hooks", ".githooks"])
@pytest.mark.parametrize("automatic", [True, False])
def test_no_hook_touches_the_users_work(world, remote, automatic, folder):
    allow_pushes(world)
    for name in [*BEFORE_COMMIT, *OTHERS] + ([] if automatic else ["pre-push"]):
        hook(world, name, MEDDLING, folder)
    if folder == ".githooks":
        world.git("config", "core.hooksPath", folder)
    world.git("config", "core.fsmonitor", hook(world, "fsmonitor", "exit 1", folder))
    before = work(world)

    said = chore(world, "Stop") if automatic else world.kload("vault", "checkpoint", "--strict").stdout

    assert ran(world) == ([] if automatic else [*BEFORE_COMMIT, "pre-push"])
    assert work(world) == before and committed(world) == [".knowledge/b.md"]
    assert ".knowledge/b.md" in tracked(world, "main", remote)
    assert said == "" if automatic else "committed 1 file" in said


def test_an_automatic_commit_says_nothing(world, remote):
    assert chore(world, "Stop") == ""
    assert committed(world) == [".knowledge/b.md"]


def test_a_push_never_goes_round_a_pre_push_hook(world, remote):
    allow_pushes(world)
    tip = world.git("rev-parse", "HEAD").strip()
    hook(world, "pre-push", f'{{ echo "$@"; cat; }} > {world.base}/given; echo not today; exit 1')

    assert "; not pushed: your pre-push git hook" in chore(world, "Stop") and ran(world) == []
    assert "not today" in world.json("vault", "checkpoint")["push_failure"]

    head = world.git("rev-parse", "HEAD").strip()
    given = f"origin {remote}\nrefs/heads/main {head} refs/heads/main {tip}\n"
    assert (world.base / "given").read_text() == given
    assert world.git("rev-parse", "main", cwd=remote).strip() == tip


def test_a_hook_outlasts_gits_time_limit_and_a_save_made_meanwhile_stays(world, remote, monkeypatch):
    # As pre-commit does: set the unstaged edits aside, work, and put them back.
    script = f"""git diff > .git/patch; git checkout -- .
        echo saved > {world.project}/app.py; sleep 3
        git checkout -- .; git apply .git/patch; echo finished >> {world.base}/ran"""
    hook(world, "pre-commit", script)
    monkeypatch.setattr(git, "_SECONDS", 0)  # which leaves each command its two seconds

    assert checkpoint.make(vault_at(world.project), "Notes", push=False).files == ["b.md"]

    assert ran(world) == ["pre-commit", "finished"]
    assert (world.project / "app.py").read_text() == "saved\n"


def test_hooks_see_the_branch_their_tools_and_only_the_checkpoint_staged(world, remote):
    world.write(".git/info/exclude", "node_modules/\nlocal.yaml\n")
    world.write("local.yaml", "")
    world.write("node_modules/lint", "#!/bin/sh\ngit diff --cached --name-status\n").chmod(0o755)
    (world.project / ".knowledge/a.md").unlink()
    world.git("config", "team.name", "blue")
    world.git("switch", "-qc", "topic")
    script = "ls local.yaml; git branch --show-current; git config team.name; node_modules/lint; exit 1"
    hook(world, "pre-commit", script)

    said = world.kload("vault", "checkpoint", code=1).stderr

    assert "hook failed: local.yaml topic blue D .knowledge/a.md A .knowledge/b.md" in said


@pytest.mark.parametrize("layout", ["worktree", "submodule", "shallow"])
def test_hooks_run_in_a_copy_in_every_kind_of_checkout(world, remote, layout):
    folder = world.base / 'the "other" 時'
    if layout == "worktree":
        world.git("worktree", "add", "-qb", "topic", folder)
    elif layout == "shallow":
        world.git("clone", "-q", "--depth=1", f"file://{remote}", folder)
    else:  # a submodule's configuration names its working tree
        world.git("clone", "-q", f"--separate-git-dir={world.base}/module", remote, folder)
        world.git("config", "core.worktree", folder, cwd=folder)
    world.git("config", "core.hooksPath", hook(world, "pre-commit", MEDDLING).parent, cwd=folder)
    (folder / "app.py").write_text("edit\n")
    (folder / ".knowledge/b.md").write_text("# B\n")

    assert world.json("vault", "checkpoint", cwd=folder)["files"] == ["b.md"]

    assert ran(world) == ["pre-commit"] and (folder / "app.py").read_text() == "edit\n"
    assert world.git("status", "--porcelain", cwd=folder) == " M app.py\n"


@pytest.mark.parametrize("code", [0, 1])
def test_a_hooks_fixes_to_a_note_and_to_the_message_are_kept(world, remote, code):
    hook(world, "pre-commit", f"echo '# Fixed' > .knowledge/b.md; exit {code}")
    hook(world, "commit-msg", 'echo "docs: notes" > "$1"')

    world.kload("vault", "checkpoint", code=code)

    assert (world.project / ".knowledge/b.md").read_text() == "# Fixed\n"
    message = world.git("log", "-1", "--format=%B").strip()
    assert message == ("Work" if code else "docs: notes\n\nKload-Checkpoint: 1")


@pytest.mark.parametrize(
    ("meanwhile", "cause"),
    [
        ("echo fixed > .knowledge/b.md; echo mine > {project}/.knowledge/b.md", "b.md changed while"),
        ("git -C {project} switch -qc other", "the branch or a staged note changed"),
        ("git -C {project} add .knowledge/b.md", "the branch or a staged note changed"),
        (f"echo {TOKEN} > .knowledge/b.md", "apparent secrets"),
    ],
    ids=["edit", "switch", "stage", "secret"],
)
def test_what_changed_while_the_hooks_ran_is_not_committed(world, remote, meanwhile, cause):
    hook(world, "pre-commit", meanwhile.format(project=world.project))

    assert cause in world.kload("vault", "checkpoint", code=1).stderr

    assert ".knowledge/b.md" not in tracked(world)
    assert (world.project / ".knowledge/b.md").read_text() != "fixed\n"


def test_a_commit_that_runs_out_of_time_leaves_no_lock_and_the_index_as_it_was(world, remote, monkeypatch):
    before = world.git("status", "--porcelain")
    world.write(".git/info/attributes", "b.md filter=stuck\n")
    stuck = f"test -e .git/index.lock && mkdir {world.base}/once && sleep 600; cat"
    world.git("config", "filter.stuck.clean", stuck)
    monkeypatch.setattr(git, "_SECONDS", 5)

    outcome = checkpoint.make(vault_at(world.project), "Notes", push=False, automatic=True)

    assert "git commit took too long" in outcome.refusal
    assert list((world.project / ".git").rglob("*.lock")) == []
    assert world.git("status", "--porcelain") == before
