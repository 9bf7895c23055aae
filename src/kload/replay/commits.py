"""Replaying commits. Each is a context: its subject is the prompt, and its files are writes."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass, field

from kload.engine import forecast
from kload.model import BeforeTool, Prompt, Start, Touch
from kload.project import Project
from kload.replay.habits import Observer
from kload.replay.outcome import Replayed
from kload.replay.player import ReplayedProject
from kload.replay.tally import Tally
from kload.rules import inventory, triggers
from kload.store import files, has_dot_git
from kload.vault.git import Git, GitFailed

_BEYOND_COMMITS = {triggers.ShellCommand.kind, triggers.FinishOfTurn.kind, triggers.Agent.kind}
# Whatever the repository's configuration says, git then runs no other program and prints only this.
_LOG = (
    *("log", "-z", "--raw", "--root", "--no-merges", "--no-renames", "--no-abbrev", "--no-color"),
    *("--no-show-signature", "--no-ext-diff", "--no-textconv", "--no-notes", "--encoding=UTF-8"),
    "--format=%H %cs %s",
)


@dataclass
class Commit:
    id: str
    day: str
    subject: str
    blobs: dict[str, str] = field(default_factory=dict)  # by path; a deleted file's is its last


def latest(root: str, count: int) -> list[Commit]:
    """Merges are left out. Raises GitFailed."""
    if not has_dot_git(root):
        raise GitFailed("this project is not a git repository")
    git = Git(root)
    if not git.maybe("rev-parse", "--verify", "HEAD"):
        git("rev-parse", "--git-dir")  # which says what is wrong, unless there is just no commit yet
        return []
    commits: list[Commit] = []
    fields = iter(git(*_LOG, f"--max-count={count}", "HEAD", "--").split("\0"))
    for each in fields:
        each = each.lstrip("\n")
        if each.startswith(":"):
            _, _, old, new, status = each.split()
            commits[-1].blobs[next(fields)] = old if status == "D" else new
        elif each:
            commit_id, day, subject = each.split(" ", 2)
            commits.append(Commit(commit_id, day, subject))
    cut_off = _without_parents(git, root)
    return [commit for commit in commits if commit.id not in cut_off]


def _without_parents(git: Git, root: str) -> list[str]:
    """The oldest commits of a shallow clone, which seem to add every file."""
    try:
        return files.read_text(os.path.join(root, git("rev-parse", "--git-path", "shallow"))).split()
    except OSError:
        return []


def replay(commits: Iterable[Commit], project: Project) -> Replayed:
    project = ReplayedProject(project.root, project.profile)
    result, tally = Replayed(project), Tally(project)
    literals: set[str] = set()
    for rule in inventory.every(project):
        literals.update(rule.options.contains)
    with Git(project.root).converse("cat-file", "--batch") as process:
        blobs = _Blobs(process)
        for commit in commits:
            touches = []
            for name, blob in commit.blobs.items():
                path = os.path.normpath(os.path.join(project.root, name))
                # Only what `contains` looks for is kept, since a commit may have any number of files.
                found = blobs.holding(blob, literals) if literals else ()
                touches.append(Touch(path, "write", "edit", "\0".join(found), is_past=True))
            events = (Start(), Prompt(text=commit.subject), BeforeTool(touches=tuple(touches)))
            tally.count(forecast.of_events(events, project))
            Observer(result.habits, project.root).see_writes(touch.path for touch in touches)
            result.commits += 1
            result.contexts += 1
            result.note_day(commit.day)
    result.rules = [rule for rule in tally.rules if rule.kinds - _BEYOND_COMMITS]
    result.left_out = len(tally.rules) - len(result.rules)
    for row in result.rules:
        row.requirements = {}
    return result


class _Blobs:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdin and process.stdout
        self._questions, self._answers = process.stdin, process.stdout

    def holding(self, blob: str, literals: set[str]) -> list[str]:
        """Those that are in it. As in the hook, a file that is too large to search passes for having all."""
        self._questions.write(f"{blob}\n".encode())
        self._questions.flush()
        head = self._answers.readline().split()
        if len(head) < 3:
            return []  # a submodule, or a file that a partial clone lacks
        size = int(head[2])
        data = b""
        for start in range(0, size, triggers.MOST_SEARCHED_BYTES):
            data = self._answers.read(min(triggers.MOST_SEARCHED_BYTES, size - start))
        self._answers.readline()
        if size > triggers.MOST_SEARCHED_BYTES:
            return list(literals)
        try:
            text = files.decode(data)
        except OSError:
            return []
        return [literal for literal in literals if literal in text]
