"""What the user has switched off in one project."""

from __future__ import annotations

from kload.store import records
from kload.store.places import project_path

EVERYTHING = "*"


def read(root: str) -> list[str]:
    names = records.read(project_path(root, "muted.json")).get("names")
    return [str(name) for name in names] if isinstance(names, list) else []


def write(root: str, names: list[str]) -> None:
    records.write(project_path(root, "muted.json"), {"root": root, "names": names})


def spellings(name: str) -> set[str]:
    """The names by which a file answers: as written, without its folder, and without its extension."""
    name = name.lower().replace("\\", "/")
    whole = {name, name.rpartition("/")[2]}
    return whole | {n.removesuffix(end) for n in whole for end in (".md", ".mdc", ".instructions.md")}
