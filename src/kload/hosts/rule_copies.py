"""Path rules as `.mdc` files, for a host that attaches those by itself and has no channel at a tool call.

These are the only generated files that hold knowledge. They are committed, so they depend on the project's
shared files alone: never on the user's settings, mutes or trust.
"""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from kload.formats import essence, frontmatter, globs
from kload.project import Project, config
from kload.project.config import Config
from kload.project.gitignore import GitIgnore
from kload.rules import Rule, bridged_kinds, inventory, native, select, triggers
from kload.rules.triggers import Always, Extension, PathGlob
from kload.store import is_inside
from kload.store.text import holds_private_key, one_line, sha256

# Cursor loads these by itself, or may.
_ITS_OWN = ("cursor-rules", "cursorrules", "agents-md", "claude-md")
# Its reader of frontmatter is no YAML parser: it splits at these, even within quotes.
_UNWRITABLE = re.compile(r"""[,#"'\\\x00-\x1f]|---""")
README = "README.txt"  # in their folder, it says that the project wants copies
_LONGEST_STEM = 100


@dataclass
class RuleCopies:
    texts: dict[str, str] = field(default_factory=dict)  # by file name, without the generated header
    notes: list[str] = field(default_factory=list)


@dataclass
class _Copy:
    source: str  # from the project's root
    body: str
    patterns: list[str]


def of(project: Project, settings: Mapping[str, object]) -> RuleCopies:
    """`project` must be fresh. `settings` has the keys that are about to be added to its kload.json."""
    keep_to_the_teams_settings(project, settings)
    rules = inventory.every(project, every_source=True)
    # A team may keep a copy by hand already.
    known = {
        native.essence_of(rule, project) for rule in rules if rule.kind == "cursor-rules" and rule.triggers
    }
    gitignore = GitIgnore(project)
    result = RuleCopies()
    copies: dict[str, _Copy] = {}  # by essence
    for rule in rules:
        if not (_is_path_rule(rule, project) and _is_shared(rule, project, gitignore)):
            continue
        text = native.text_of(rule.path, project, rule.asker).replace("\r\n", "\n")
        said = essence.of(text)
        if not said or said in known or holds_private_key(text):
            continue
        try:
            patterns = _patterns(rule, project)
        except ValueError as error:
            result.notes.append(f"{project.shown(rule.path)} {error}, so it comes with the next prompt.")
            continue
        body = frontmatter.split(text)[1].strip("\n")
        copies.setdefault(said, _Copy(project.shown(rule.path), body, [])).patterns += patterns
    for copy in sorted(copies.values(), key=lambda each: each.source):
        result.texts[_file_name(copy.source, result.texts)] = _mdc(copy)
    folder = project.profile.rule_copies
    if copies and gitignore.names_folder(folder):
        result.notes.append(
            f"git ignores {folder}, so {project.profile.title} skips it and path rules come a prompt late; "
            f"add the line !{folder}/ to .gitignore."
        )
    return result


def keep_to_the_teams_settings(project: Project, settings: Mapping[str, object]) -> None:
    layers = [layer for layer in project.config.layers if layer.folder]
    if settings:
        layers.append(config.of_values(settings, project.root))
    project.is_teams_view = True
    preload = project.config.preload
    project.config = Config(tuple(layers), preload if preload and preload.folder else None)


def _is_path_rule(rule: Rule, project: Project) -> bool:
    if rule.kind in _ITS_OWN or rule.values(Always) or not (rule.values(PathGlob) or rule.values(Extension)):
        return False
    if rule.format.source and rule.kind not in bridged_kinds(project.config.rule_sources):
        return False
    return not (rule.options.is_for_no_agent or select.is_excluded(rule, project))


def _is_shared(rule: Rule, project: Project, gitignore: GitIgnore) -> bool:
    """A copy must not publish what its original does not."""
    if not (rule.by_project and rule.path):
        return False
    for path in (rule.path, os.path.realpath(rule.path), rule.origin):
        if not is_inside(path, project.root) or gitignore.covers(project.shown(path)):
            return False
    return project.in_project(rule.path)


def _patterns(rule: Rule, project: Project) -> list[str]:
    """From the project's root. Raises ValueError for a rule that globs alone cannot describe."""
    for key, value in (("contains", rule.options.contains), ("touches", rule.options.touches)):
        if value:
            raise ValueError(f"has {key}, which a .mdc rule cannot say")
    if rule.conditions:
        raise ValueError("has a condition, which a .mdc rule cannot say")
    dialect = rule.format.dialect
    folder = "".join(name + "/" for name in triggers.names_from(project.root, rule.base))
    found = []
    endings = []
    for ending in rule.values(Extension):  # which may be a whole name, such as `Makefile`
        endings += [f"**/*{ending}"] if ending.startswith(".") else [f"**/*.{ending}", f"**/{ending}"]
    for pattern in (*rule.values(PathGlob), *endings):
        is_literal = dialect == "preload" and not set(pattern).isdisjoint("[]{}!")
        spellings = globs.from_root(globs.unsigned(pattern, dialect, rule.base), dialect)
        spellings = [folder + each for each in spellings]
        is_misread = any(map(_UNWRITABLE.search, spellings)) or not set(folder).isdisjoint("[]{}")
        if globs.is_negative(pattern, dialect) or is_literal or is_misread:
            raise ValueError(f"has the glob {one_line(pattern)}, which a .mdc rule cannot say")
        found += spellings
    if not found:
        raise ValueError("has no glob that a .mdc rule can say")
    return found


def _file_name(source: str, taken: dict[str, str]) -> str:
    """In lower case, since some disks make no difference."""
    stem = source.removeprefix(".claude/knowledge/").rpartition(".")[0].lower()
    stem = re.sub(r"[\W_]+", "-", stem).strip("-")[:_LONGEST_STEM]
    if not stem or not stem.isascii() or f"{stem}.mdc" in taken:
        stem = f"{stem.encode('ascii', 'ignore').decode()}-{sha256(source)[:8]}".strip("-")
    return f"{stem}.mdc"


def _mdc(copy: _Copy) -> str:
    source = re.sub("-{3,}", "--", one_line(copy.source))
    patterns = ",".join(dict.fromkeys(copy.patterns))
    return f"---\n# The original is {source}\nglobs: {patterns}\nalwaysApply: false\n---\n{copy.body}\n"
