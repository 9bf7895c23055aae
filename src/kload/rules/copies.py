"""Teams keep a copy of one rule in each tool's folder. A context needs its text once."""

from __future__ import annotations

from kload.formats import frontmatter
from kload.store import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.project import Project


def text_of(path: str, project: Project) -> str:
    """What copies have in common: the text below the frontmatter. Nothing where it may not be read."""
    try:
        whole = "" if project.refusal(path, by_project=project.in_project(path)) else files.read_text(path)
    except OSError:
        return ""
    return frontmatter.split(whole)[1].replace("\r\n", "\n").strip()


def needless(present: list[str], due: list[str], project: Project) -> set[str]:
    """The files among `due` that repeat one that is `present` in the context, or an earlier one."""
    seen = {text_of(path, project) for path in present}
    found = set()
    for path in due:
        if (text := text_of(path, project)) and text in seen:
            found.add(path)
        seen.add(text)
    return found
