"""A listed name may be a skill, which has a name of its own and may declare knowledge."""

from __future__ import annotations

from kload.formats import frontmatter
from kload.rules import options
from kload.store import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.declared.definitions import Definition
    from kload.model import Want
    from kload.project import Project


def definition(path: str, project: Project) -> Definition | None:
    """Nothing where no part of it is needed, since the first parse of a skill doubles the hook's time."""
    if project.refusal(path, by_project=False):
        return None
    try:
        head = frontmatter.split(files.read_text(path))[0] or ""
    except OSError:
        return None  # its delivery will say why
    if "knowledge" not in head.lower() and not options.of(project)["skillSettings"]:
        return None
    from kload.declared import definitions

    return definitions.at(definitions.SKILL, path)


def declared_by(skill: Definition, brought: Want, project: Project) -> list[Want]:
    """They come and go with the want that `brought` the skill."""
    from kload.declared.source import of_definition

    found = of_definition(skill, project, f"declared by preloaded skill {skill.name}")
    for want in found:
        want.restore, want.moment, want.cause = brought.restore, brought.moment, brought.cause
    return found
