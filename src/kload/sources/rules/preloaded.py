"""A listed name may be a skill, which has a name of its own and may declare knowledge."""

from __future__ import annotations

from kload.library import frontmatter
from kload.library.rules import options
from kload.store import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.library.definitions import Definition
    from kload.model import Want
    from kload.settings import Settings


def definition(path: str, settings: Settings) -> Definition | None:
    """Nothing where no part of it is needed, since the first parse of a skill doubles the hook's time."""
    if settings.refusal(path, by_project=False):
        return None
    try:
        head = frontmatter.split(files.read_text(path))[0] or ""
    except OSError:
        return None  # its delivery will say why
    if "knowledge" not in head.lower() and not options.of(settings)["skillSettings"]:
        return None
    from kload.library import definitions

    return definitions.at(definitions.SKILL, path)


def declared_by(skill: Definition, brought: Want, settings: Settings) -> list[Want]:
    """They come and go with the want that `brought` the skill."""
    from kload.sources.declared import of_definition

    found = of_definition(skill, settings, f"declared by preloaded skill {skill.name}")
    for want in found:
        want.restore, want.moment, want.cause = brought.restore, brought.moment, brought.cause
    return found
