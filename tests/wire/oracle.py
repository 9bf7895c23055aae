"""Which texts of a generated project belong in a context. It uses none of kload's code and parses no file."""

from collections import deque
from enum import IntEnum

from tests.wire.project_model import (
    GLOBS,
    IMPORT_DEPTHS,
    IMPORT_FORMS,
    IMPORT_READERS,
    KNOWLEDGE,
    NO_RULE,
    SOURCES,
    is_inside,
)


class Verdict(IntEnum):
    """Of the files that share a text, the one with the highest verdict decides."""

    IDLE = 0
    EXCLUDED = 1
    OPTIONAL = 2  # it may be there or not, but never twice
    DUE = 3


def verdicts(project, touches, instructions_off=False):
    """The verdict on each text that is not idle, in a context that has made these touches."""
    found = {}
    for rule in project.documents.values():
        for in_worktree in _checkouts_where_it_fires(project, rule, touches):
            verdict = _verdict_on_rule(project, rule, in_worktree, instructions_off)
            reached = [(rule, verdict), *_imported(project, rule, verdict, in_worktree)]
            for document, its_verdict in reached:
                text = document.text
                if in_worktree and document.worktree_text is not None:
                    text = document.worktree_text
                if text is not None:
                    found[text] = max(its_verdict, found.get(text, Verdict.IDLE))
    return found


def _checkouts_where_it_fires(project, rule, touches):
    """True stands for the worktree, False for the main checkout."""
    if rule.kind == NO_RULE or rule.folder in project.dependencies:
        return set()
    if rule.kind == "AGENTS.override.md" and project.host != "codex":
        return set()
    checkouts = set()
    if rule.always and is_inside(project.start_folder, rule.folder):
        checkouts.add(project.starts_in_worktree)
    for touch in touches:
        if is_inside(touch.path, rule.folder):
            path = touch.path.removeprefix(f"{rule.folder}/")
            if rule.always or any(GLOBS[glob](path) for glob in rule.globs):
                checkouts.add(touch.in_worktree)
    return checkouts


def _verdict_on_rule(project, rule, in_worktree, instructions_off):
    verdict = _left_by(project, "exclude", rule, in_worktree)
    if rule.kind == KNOWLEDGE:
        return verdict
    source = SOURCES[rule.kind]
    if source not in project.config.get("ruleSources", [source]):
        return Verdict.IDLE
    kind = "~" if rule.path.startswith("~") else rule.kind
    if (
        instructions_off
        or kind in project.kinds_off
        or rule.for_no_coding_agent
        or _overridden(project, rule)
    ):
        return Verdict.EXCLUDED
    if kind in project.kinds_in_doubt or (project.uses_init and not _shown_to_init(project, source)):
        verdict = min(verdict, Verdict.OPTIONAL)
    if _obeys_claudes_excludes(project, rule):
        verdict = min(verdict, _left_by(project, "claudeMdExcludes", rule, in_worktree))
    return verdict


def _shown_to_init(project, source):
    """Whether the project itself has a file of this source that git does not ignore."""
    for document in project.documents.values():
        hidden = document.path.startswith(
            ("~", "CLAUDE.local.md", *project.uncommitted, *project.dependencies)
        )
        if SOURCES.get(document.kind) == source and not hidden:
            return True
    return False


def _overridden(project, document):
    override = document.path.replace("AGENTS.md", "AGENTS.override.md")
    return project.host == "codex" and document.kind == "AGENTS.md" and override in project.documents


def _obeys_claudes_excludes(project, rule):
    return project.host == "claude" or SOURCES[rule.kind] == "claude"


def _left_by(project, setting, document, in_worktree):
    """The highest verdict that this setting leaves to a document."""
    verdict = Verdict.DUE
    for exclusion in project.exclusions:
        if exclusion.setting != setting:
            continue
        if document.path in exclusion.certain and (exclusion.covers_worktree or not in_worktree):
            return Verdict.EXCLUDED
        if {document.path, document.link_to} & {*exclusion.certain, *exclusion.doubtful}:
            verdict = Verdict.OPTIONAL
    return verdict


def _imported(project, rule, verdict, in_worktree):
    """Each document that the rule imports, with a verdict no higher than its importer's."""
    reader = IMPORT_READERS.get(rule.kind)
    if not reader:
        return
    waiting = deque([(rule, verdict, 0)])
    seen = {rule.path}
    while waiting:
        importer, inherited, depth = waiting.popleft()
        for form, path in importer.imports:
            if reader not in IMPORT_FORMS[form] or depth == IMPORT_DEPTHS[reader]:
                continue
            if path in seen or path.startswith(".."):  # no project here has had `kload trust`
                continue
            seen.add(path)
            document = project.documents[path]
            verdict = inherited
            if _obeys_claudes_excludes(project, rule):
                verdict = min(verdict, _left_by(project, "claudeMdExcludes", document, in_worktree))
            # One setting leaves it out as a rule, and another file asks for it by name.
            if (
                _overridden(project, document)
                or _left_by(project, "exclude", document, in_worktree) < Verdict.DUE
            ):
                verdict = min(verdict, Verdict.OPTIONAL)
            yield document, verdict
            waiting.append((document, verdict, depth + 1))
