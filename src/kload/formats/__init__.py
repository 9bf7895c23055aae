"""Authored files: frontmatter, definitions, globs, resolving and reading."""

import os


def is_skill_file(path: str) -> bool:
    return os.path.basename(path).lower() == "skill.md"
