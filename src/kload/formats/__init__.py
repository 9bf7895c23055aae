"""Parsers of the text formats that kload reads. They know nothing of projects or hosts."""

import os


def is_skill_file(path: str) -> bool:
    return os.path.basename(path).lower() == "skill.md"
