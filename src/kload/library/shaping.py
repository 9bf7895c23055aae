"""From a rule's file to the text that is sent, by the steps of `Want.shape`."""

from __future__ import annotations

import os

from kload.library import frontmatter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.settings import Settings

BODY = "body"
MDC_LINKS = "mdc links"
SUMMARY = "summary"
STANDARD = "standard"
AGGRESSIVE = "aggressive"


def shape(text: str, steps: tuple[str, ...], path: str, settings: Settings) -> tuple[str, str]:
    """The text, and a label for it where that is less than the file says."""
    body = frontmatter.split(text)[1].lstrip("\r\n")
    if MDC_LINKS in steps and "](mdc:" in body:
        from kload.library.markdown import with_project_links

        root = settings.shown(path).rpartition(".cursor/rules/")[0]
        body = with_project_links(body, root)
    if SUMMARY in steps and (summary := _summary(text, body)):
        return summary + "\n", "summary"
    if body.strip() and (STANDARD in steps or AGGRESSIVE in steps):
        from kload.library import markdown

        if AGGRESSIVE in steps:
            return markdown.flattened(body, _name(path)), "minified aggressively"
        return markdown.minified(body), "minified"
    return body if BODY in steps else text, ""


def _summary(text: str, body: str) -> str:
    """Nothing where the author left `summary` empty, or the file opens with a section: it then goes whole."""
    fields = frontmatter.parse(text).fields
    if "summary" in fields:
        return str(fields["summary"] or "").strip()
    from kload.library.markdown import opening

    return opening(body)


def _name(path: str) -> str:
    folder, name = os.path.split(path)
    return os.path.basename(folder) if name.lower() == "skill.md" else name.partition(".")[0]
