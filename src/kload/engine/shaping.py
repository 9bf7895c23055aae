"""From a rule's file to the text that is sent, by the steps of `Want.shape`."""

from __future__ import annotations

import os

from kload.formats import frontmatter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.project import Project

BODY = "body"
MDC_LINKS = "mdc links"
SUMMARY = "summary"
STANDARD = "standard"
AGGRESSIVE = "aggressive"


def shape(text: str, steps: tuple[str, ...], path: str, project: Project) -> tuple[str, str]:
    """The text, and a label for it where that is less than the file says."""
    body = frontmatter.split(text)[1].lstrip("\r\n")
    if MDC_LINKS in steps and "](mdc:" in body:
        from kload.formats.markdown import with_project_links

        root = project.shown(path).rpartition(".cursor/rules/")[0]
        body = with_project_links(body, root)
    if SUMMARY in steps and (summary := _summary(text, body)):
        return summary + "\n", "summary"
    if body.strip() and (STANDARD in steps or AGGRESSIVE in steps):
        from kload.formats import markdown

        if AGGRESSIVE in steps:
            return markdown.flattened(body, _name(path)), "minified aggressively"
        return markdown.minified(body), "minified"
    return body if BODY in steps else text, ""


def _summary(text: str, body: str) -> str:
    """Nothing where the author left `summary` empty, or the file opens with a section: it then goes whole."""
    fields = frontmatter.parse(text).fields
    if "summary" in fields:
        return str(fields["summary"] or "").strip()
    from kload.formats.markdown import opening

    return opening(body)


def _name(path: str) -> str:
    folder, name = os.path.split(path)
    return os.path.basename(folder) if name.lower() == "skill.md" else name.partition(".")[0]
