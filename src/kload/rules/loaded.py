"""The answer of the `loaded_skills` tool."""

from __future__ import annotations

import os
from collections.abc import Collection

from kload.engine import knowledge
from kload.formats import frontmatter
from kload.project import Project
from kload.rules import choosing
from kload.store import files
from kload.store.text import one_line, tokens


def listing(project: Project, has: Collection[str]) -> str:
    rows, total = [], 0
    for want in sorted(choosing.of_every_rule(project), key=lambda want: want.priority):
        if want.path and os.path.realpath(want.path) in has:
            document = knowledge.load(want, project)
            if document.text:
                total += tokens(document.size)
                form = f", {document.shortened}" if document.shortened else ""
                row = f"- {want.name} ({tokens(document.size):,} tokens{form}){_description(want.path)}"
                rows.append(one_line(row))
    if not rows:
        return "No skills or rules are loaded in this context."
    return "\n".join([f"Loaded skills and rules: {len(rows)}, about {total:,} tokens", *rows])


def _description(path: str) -> str:
    try:
        description = frontmatter.parse(files.read_text(path)).fields.get("description")
    except OSError:
        return ""
    return ": " + " ".join(str(description).split()) if description else ""
