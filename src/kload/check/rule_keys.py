"""Keys in a rule's frontmatter that do nothing, beyond those that `rules.headers` reports."""

from __future__ import annotations

import os
from collections.abc import Iterator

from kload.check.pages import Page
from kload.check.repository import Repository
from kload.model import Problem
from kload.rules import OPTION_KEYS, Rule, triggers
from kload.rules.headers import KEYS, OPTION_NEEDS, misspelt_option
from kload.rules.triggers import Always, FinishOfTurn, ShellCommand
from kload.store import is_inside
from kload.store.text import near_match

# What people and other tools commonly note about a file, as `frontmatter.normal_key` spells it.
METADATA = (
    *("name", "title", "description", "summary", "id", "slug", "aliases", "type", "kind", "status"),
    *("tags", "labels", "category", "categories", "topic", "topics", "audience", "language", "lang"),
    *("author", "authors", "owner", "owners", "maintainer", "maintainers", "team", "reviewers", "license"),
    *("version", "date", "created", "createdat", "updated", "updatedat", "modified", "lastupdated"),
    *("lastmodified", "reviewed", "lastreviewed", "source", "sources", "url", "links", "references"),
    *("related", "seealso", "note", "notes", "metadata"),
)
BANS = (
    *("deny", "denied", "block", "blocked", "forbid", "forbidden", "ban", "banned", "disallow", "prohibit"),
    *("reject", "allow", "allowed", "ask", "readonly", "protect", "protected", "permission", "permissions"),
    *("enforce", "allowedtools", "disallowedtools"),
)
_OWN_KEYS = (ShellCommand.key, FinishOfTurn.key, *OPTION_KEYS)  # which no other tool's rule has
_OTHER_TOOLS = ("claude-rules", "cursor-rules", "copilot-instructions")
_NO_BANS = "does nothing: a rule neither allows nor forbids; put that in the host's permissions"


def problems(repository: Repository) -> Iterator[Problem]:
    rules = {os.path.realpath(rule.path): rule for rule in repository.rules if rule.kind == "knowledge"}
    roots = {os.path.realpath(root) for view in repository.views for root in view.roots("knowledge")}
    for page in repository.focus:
        rule = rules.get(page.path)
        is_in_root = any(is_inside(page.path, root) for root in roots)
        is_knowledge = page.kind == "knowledge" and (is_in_root or page.home not in ("", repository.root))
        for key, spelled in page.head.spellings.items():
            fault = ""
            if rule:
                fault = _in_rule(key, page, rule)
            elif is_knowledge:
                fault = _without_trigger(key, page)
            elif page.kind in _OTHER_TOOLS and page.home:
                fault = _in_other_tools_rule(key)
            if fault:
                yield Problem(page.path, page.line_of(key), "rule-key", f"{spelled} {fault}")


def _in_rule(key: str, page: Page, rule: Rule) -> str:
    if key in _OWN_KEYS and page.head.fields[key] in (None, "", []):
        return "does nothing, as it has no value"
    # Such a rule is in the context from the start, so nothing is left to narrow or to wait for.
    is_moot = key in ("touches", "contains", "guard") and getattr(rule.options, key)
    if rule.values(Always) and (is_moot or (key == ShellCommand.key and not rule.options.requires)):
        return "does nothing, as the rule is always on"
    if key in KEYS["knowledge"] or key in OPTION_KEYS or _is_metadata(key, page):
        return ""
    if _is_misspelt_trigger(key, page) or misspelt_option(key):
        return ""  # reported where the rule is read
    if key in BANS:
        return _NO_BANS
    meant = near_match(key, (*triggers.BY_KEY, *OPTION_KEYS))
    if meant:
        return f"does nothing; did you mean {meant}?"
    # A line of prose can pass for a key, and a finding must not quote it.
    return "is no key of a rule, and does nothing; your own go under metadata" if key.isalnum() else ""


def _without_trigger(key: str, page: Page) -> str:
    if key in OPTION_NEEDS:
        return f"does nothing without {' or '.join(OPTION_NEEDS[key])}"
    if key in _OWN_KEYS and page.head.fields[key] in (None, "", []):
        return "does nothing, as it has no value"
    is_meant_as_rule = any(_is_misspelt_trigger(other, page) for other in page.head.fields)
    meant = near_match(key, OPTION_KEYS) if is_meant_as_rule and not _is_metadata(key, page) else ""
    return f"does nothing; did you mean {meant}?" if meant else ""


def _in_other_tools_rule(key: str) -> str:
    if key in _OWN_KEYS:
        return "does nothing in another tool's rule; move the file to .claude/knowledge"
    return _NO_BANS if key in BANS else ""


def _is_metadata(key: str, page: Page) -> bool:
    return key in METADATA or page.head.spellings[key].lower().startswith(("x-", "_", "$"))


def _is_misspelt_trigger(key: str, page: Page) -> bool:
    meant = "" if key in KEYS["knowledge"] else near_match(key, triggers.BY_KEY)
    return bool(meant) and meant not in page.head.fields
