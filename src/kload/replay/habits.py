"""What agents did, whatever the rules say: where they wrote, and which checks they ran before a commit.

Only the commands listed here are recognised, so that nothing that was typed is ever shown.
"""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from kload.formats import commands
from kload.model import AfterTool, BeforeTool, HookCall, Step
from kload.rules.triggers import names_from

COMMIT = "git commit"
_RUNNERS = ("make", "just", "task", "mise run", "npm run", "pnpm run", "pnpm", "yarn", "bun run", "deno task")
_TASKS = ("test", "lint", "check", "typecheck", "fmt", "format")
_TOOLS = (
    *("pytest", "tox", "ruff check", "ruff format", "mypy", "pyright", "pre-commit run"),
    *("npm test", "bun test", "deno test", "vitest", "jest", "eslint", "tsc", "prettier"),
    *("go test", "go vet", "gofmt", "golangci-lint run", "cargo test", "cargo clippy", "cargo fmt"),
    *("mvn test", "mvn verify", "gradlew test", "gradlew check", "dotnet test", "swift test", "ctest"),
    *("rspec", "rubocop", "rails test", "phpunit", "mix test", "terraform validate"),
)


def _by_program() -> dict[str, list[str]]:
    checks = list(_TOOLS)
    for runner in _RUNNERS:
        checks += [f"{runner} {task}" for task in _TASKS]
    filed: dict[str, list[str]] = {}
    for check in checks:
        filed.setdefault(commands.index_key(check), []).append(check)
    return filed


_CHECKS = _by_program()


@dataclass
class Habits:
    commits: int = 0  # that followed a write
    unchecked: int = 0  # of those, with no check passed since the last write
    runs: Counter[str] = field(default_factory=Counter)  # by check
    before_commit: Counter[str] = field(default_factory=Counter)  # commits before which each had passed
    folders: Counter[str] = field(default_factory=Counter)  # the sessions or commits that wrote in each


class Observer:
    """Follows one session, or one commit."""

    def __init__(self, habits: Habits, root: str) -> None:
        self._habits = habits
        self._root = root
        self._folders: set[str] = set()
        self._has_written = False  # since the last commit
        self._passed: set[str] = set()  # since the last write

    def see(self, call: HookCall) -> None:
        before, after = call.event(BeforeTool), call.event(AfterTool)
        if before:
            self._before(before, call.written)
        elif after:
            for step in after.steps:
                if self._in_project(step.written):
                    self._passed.clear()
                checks = _checks_in(step)
                self._habits.runs.update(checks)
                self._passed = self._passed - checks if after.failed else self._passed | checks

    def see_writes(self, paths: Iterable[str]) -> None:
        for names in self._in_project(paths):
            self._passed.clear()
            folder = posixpath.join(*names[:-1]) if names[1:] else ""
            if folder and folder not in self._folders:
                self._folders.add(folder)
                self._habits.folders[folder] += 1

    def _before(self, event: BeforeTool, written: list[str]) -> None:
        """The earlier steps of the same script count as done."""
        passed = set(self._passed)
        if not event.steps and self._in_project(written):
            self._has_written = True
        for step in event.steps:
            if self._has_written and commands.matches(COMMIT, step.words):
                self._has_written = False
                self._habits.commits += 1
                self._habits.unchecked += not passed
                self._habits.before_commit.update(passed)
            if self._in_project(step.written):
                self._has_written, passed = True, set()
            passed |= _checks_in(step)
        self.see_writes(written)

    def _in_project(self, paths: Iterable[str]) -> list[list[str]]:
        found = [names_from(self._root, path) for path in paths]
        return [names for names in found if names and names[0] != ".git"]


def _checks_in(step: Step) -> set[str]:
    found: set[str] = set()
    for program in commands.lookup_keys(step.words):
        found.update(check for check in _CHECKS.get(program, ()) if commands.matches(check, step.words))
    return found
