"""The answer of the `loaded_skills` tool."""

from __future__ import annotations

import os

from kload.engine import read, sources
from kload.engine.context import Context
from kload.formats import frontmatter
from kload.project import Project
from kload.rules import inventory
from kload.store import files
from kload.store.text import one_line, tokens


def is_offered(project: Project) -> bool:
    return sources.has_rules(project) and project.config.enable_tools


def listing(context: Context, project: Project) -> str:
    rows, total = [], 0
    texts = set()  # a copy counts as held, but takes no room
    for want in sorted(inventory.every_want(project), key=lambda want: want.priority):
        if not want.path or os.path.realpath(want.path) not in context.held:
            continue
        document = read.document(want, project)
        if document.text and (document.essence or document.real) not in texts:
            texts.add(document.essence or document.real)
            total += tokens(document.size)
            form = f", {document.shortened}" if document.shortened else ""
            rows.append(
                one_line(f"- {want.name} ({tokens(document.size):,} tokens{form}){_description(want.path)}")
            )
    if not rows:
        return "No skills or rules are loaded in this context."
    return "\n".join([f"Loaded skills and rules: {len(rows)}, about {total:,} tokens", *rows])


def _description(path: str) -> str:
    try:
        description = frontmatter.parse(files.read_text(path)).fields.get("description")
    except OSError:
        return ""
    return ": " + " ".join(str(description).split()) if description else ""
