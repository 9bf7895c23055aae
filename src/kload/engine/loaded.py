"""The answer of the `loaded_skills` tool."""

from __future__ import annotations

import os

from kload.engine import read, sources
from kload.engine.context import Context
from kload.formats import frontmatter
from kload.project import Project
from kload.rules import inventory
from kload.store import files
from kload.store.text import counted, one_line, tokens


def is_offered(project: Project) -> bool:
    return sources.has_rules(project) and project.config.enable_tools


def listing(context: Context, project: Project) -> str:
    """With the sizes of what was sent, which a file may no longer have."""
    # A copy counts as held, but takes no room. Each text is listed once, with the size of its original.
    unlisted: dict[str, int] = {}
    for each in context.held.values():
        text = each.essence or each.sha256
        unlisted[text] = max(each.bytes, unlisted.get(text, 0))
    rows = []
    for want in sorted(inventory.every_want(project), key=lambda want: want.priority):
        held = context.held.get(os.path.realpath(want.path)) if want.path else None
        size = unlisted.pop(held.essence or held.sha256, 0) if held else 0
        if held and size:
            shortened = "" if held.whole else read.document(want, project).shortened
            form = f", {shortened}" if shortened else ""
            rows.append(
                one_line(f"- {want.name} ({counted(tokens(size), 'token')}{form}){_description(want.path)}")
            )
    if not rows:
        return "No skills or rules are loaded in this context."
    rules = [held for held in (*context.held.values(), *context.outdated) if held.source == "rules"]
    wrapping = sum(held.wrapping for held in rules)
    total = tokens(sum(held.bytes for held in rules) + wrapping)
    head = f"Loaded skills and rules: {len(rows)}, about {counted(total, 'token')}"
    if wrapping:
        head += f", of which {tokens(wrapping):,} are kload's headings"
    return "\n".join([head, *rows])


def _description(path: str) -> str:
    try:
        description = frontmatter.parse(files.read_text(path)).fields.get("description")
    except OSError:
        return ""
    return ": " + " ".join(str(description).split()) if description else ""
