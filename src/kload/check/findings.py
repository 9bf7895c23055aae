"""A finding is a problem as people and CI see it. Here is every code, and codes are never renamed."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from kload import registry
from kload.model import Problem
from kload.project import Project
from kload.store.text import one_line

Severity = Literal["error", "warning"]


class Code(NamedTuple):
    severity: Severity
    cure: str


CODES: dict[str, Code] = {
    # Declarations and names
    "unresolved": Code("error", "Correct the name, or add the file."),
    "home-only": Code("error", "Move the file into the project, so that your team and CI have it too."),
    "unknown-skill": Code("error", "Correct the name, or add the skill."),
    "unknown-group": Code("error", "Correct the name, or add it to `groups`."),
    "group-cycle": Code("error", "Take one of the groups out of the other."),
    "declaration": Code("error", "List plain file names under `knowledge_files`."),
    "refused": Code("warning", "Move the file into the project, or have each user run `kload trust`."),
    "unreadable": Code("error", "Save it as UTF-8 text, or repair the link."),
    "limit": Code("warning", "Split it, or move what agents do not need."),
    "duplicate-name": Code("error", "Give each its own `name:`."),
    "shadowed": Code("warning", "Rename one, or delete the one that is not used."),
    "unused-knowledge": Code(
        "warning",
        "Name it in `knowledge_files`, give it a trigger such as `paths` or `commands`, or delete it.",
    ),
    "also-a-rule": Code("warning", "If that is not meant, move `keywords` under `metadata`."),
    "block-drift": Code("warning", "Run `kload init --block` and commit the result."),
    "sync-drift": Code("error", "Edit the original, run `kload sync` and commit the result."),
    # Frontmatter and configuration
    "frontmatter": Code("warning", "Put the value in quotes, or repair the YAML as the message says."),
    "misplaced-frontmatter": Code("warning", "Start the file with it, between two `---` lines."),
    "host-drops": Code("warning", "Change the file as the message says."),
    "stale-block": Code("warning", "Delete the instruction: kload delivers these files."),
    "rule-key": Code("warning", "Correct or delete the key."),
    "rule-value": Code("error", "Give the key a value of the kind that the message names."),
    "invalid": Code("error", "Repair this file of the vault."),
    "config-syntax": Code("error", "Repair the JSON."),
    "config-key": Code("error", "Correct or delete the key."),
    "config-value": Code("error", "Give the key a value of the kind that the message names."),
    "missing-path": Code("warning", "Correct the path, or take it out of the setting."),
    "kload-too-old": Code("error", "Upgrade kload first: other findings may come from its age."),
    # Globs, links and the checkout
    "glob-matches-nothing": Code("warning", "Correct the glob, or delete the rule."),
    "glob-matches-all": Code("warning", "Narrow the glob, or mark the rule as always on."),
    "package-rule": Code("warning", "Give it `paths`, or move it to the root's .claude/knowledge."),
    "relative-exclude": Code("warning", "Start the pattern with `**/`."),
    "broken-link": Code("warning", "Correct the link, or add the file."),
    "broken-path": Code("warning", "Correct the path, or delete the mention."),
    "manifest": Code("error", "Repair the manifest; `kload map show` prints what the map makes of it."),
    "manifest-warning": Code("warning", "Change the manifest as the message says."),
    "empty-submodule": Code("error", "Run `git submodule update --init`; in CI, check out with submodules."),
    "symlink-as-text": Code("error", "Run `git config core.symlinks true` and check the file out again."),
    # What a host cuts or hides
    "over-capacity": Code(
        "warning",
        "Split or shorten the files, or raise `maxContextBytes` where that is the limit.",
    ),
    "skill-cut": Code("warning", "Move detail into files beside SKILL.md, and link to them."),
    "agents-md-cut": Code(
        "error",
        "Have kload send the rest through `ruleSources`, move detail into rules with `paths`, or raise "
        "`project_doc_max_bytes` in .codex/config.toml.",
    ),
    "skill-listing": Code(
        "warning",
        "Shorten the descriptions, or load skills by `contentTriggers`, which needs no listing.",
    ),
    "hidden-instructions": Code(
        "warning",
        "Have kload send it through `ruleSources`, or keep one file and make the other a symlink to it or "
        "the one line `@AGENTS.md`.",
    ),
    # Authoring ceilings
    "always-on-size": Code(
        "warning", "Move what is not always needed into rules with `paths` or `keywords`."
    ),
    "skill-size": Code("warning", "Move detail into files beside SKILL.md, and link to them."),
    "block-size": Code("warning", "Keep only locators between the markers."),
    # Text that should not reach a model
    "conflict-marker": Code("warning", "Resolve the conflict; if it is a sample, indent it."),
    "secret": Code("error", "Remove and rotate it; if it is none, put `kload:allow-secret` on its line."),
    "hidden-text": Code("error", "Delete the characters, and find out who put them there."),
    "invisible-character": Code("warning", "Delete the characters."),
}

# Opinions, since no host cuts a file at these sizes.
SIZE_ADVICE = ("always-on-size", "skill-size", "block-size")


class HostProblem(Problem):
    """One that is judged and worded for every host, as `--json` has it."""

    for_team: Problem | None  # the same for the hosts in use, if it concerns any


@dataclass(frozen=True, order=True)
class Finding:
    file: str  # from the project's root
    line: int
    code: str
    severity: Severity
    message: str  # printable, on one line
    cure: str


def from_problem(problem: Problem, project: Project) -> Finding:
    code = CODES.get(problem.code, Code("warning", ""))
    return Finding(
        file="." if problem.file == project.root else project.shown(problem.file),
        line=max(problem.line, 1),
        code=problem.code,
        severity=code.severity,
        message=one_line(problem.message, 600),
        cure=code.cure,
    )


def titles(hosts: Iterable[str]) -> str:
    """For a message, such as "Codex, Copilot CLI and Grok"."""
    *others, last = [registry.load(host).PROFILE.title for host in hosts]
    if not others:
        return last
    return f"{', '.join(others)} and {last}"
