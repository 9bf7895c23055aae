"""The one read that gives a want its text, its hash and its status."""

from __future__ import annotations

import os

from kload.formats import essence, frontmatter, is_skill_file
from kload.model import Document
from kload.project import lookup
from kload.project.config import switch
from kload.store import files, is_inside
from kload.store.text import holds_private_key, sha256

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.model import Status, Want
    from kload.project import Project


def document(want: Want, project: Project) -> Document:
    if want.text:
        return _with_text(Document(want, "ok"), want.text, want.text)
    if want.withheld:
        return Document(want, want.withheld, want.detail, want.path, os.path.realpath(want.path))
    place = lookup.locate(want, project)
    if place is None:
        return Document(want, "missing", lookup.why_missing(want, project))
    found = Document(want, "ok", path=place.path, real=os.path.realpath(place.path))

    def failed(status: Status, detail: str) -> Document:
        return found.replace(status=status, detail=detail)

    refusal = project.refusal(place.path, by_project=place.by_project, asker=want.origin)
    if refusal and want.native:
        # The host needs no trust of ours. Without a stamp, every event would try the file again.
        return failed("native", want.detail).replace(stamp=files.stamp(place.path))
    if refusal:
        return failed("refused", refusal)
    try:
        data, stamp = files.read_stamped(found.real, project.max_file_bytes)
        found = found.replace(stamp=stamp)
        whole = files.decode(data)
        if project.config.strict_utf8:
            data.decode("utf-8")
    except (FileNotFoundError, NotADirectoryError):
        if os.path.islink(place.path):
            return failed("broken symlink", f"broken symlink -> {os.readlink(place.path)}")
        return failed("missing", "no such file")
    except files.TooLarge as error:
        return failed("held", f"{error} (maxFileBytes)")
    except UnicodeError:
        return failed("unreadable", "is not UTF-8, and strictUtf8 is on")
    except OSError as error:
        return failed("unreadable", files.cause(error))
    if holds_private_key(whole):
        return failed("refused", "private keys are never sent")
    if want.hosts_lines:
        found = _rest(found, whole)
    elif want.shape:
        found = _shaped(found, whole, project)
    else:
        found = found.replace(
            text=_without_triggers(whole), is_also_rule=_is_also_rule(found, whole, project)
        )
    if not found.text.strip():
        return failed("empty", "0 bytes of content").replace(text="")
    found = found.replace(essence=essence.key_of(found.text if found.shortened else whole))
    return _with_text(found, found.text, whole)


def _with_text(found: Document, text: str, whole: str) -> Document:
    data = text.encode("utf-8", "replace")
    digest = sha256(data)
    file_digest = digest if text is whole else sha256(whole)
    return found.replace(text=text, size=len(data), sha256=digest, file_sha256=file_digest)


def _rest(found: Document, whole: str) -> Document:
    """Without the lines that the host loads by itself."""
    first, end = found.want.hosts_lines
    lines = whole.split("\n")
    text = frontmatter.split("\n".join(lines[:first] + lines[end:]))[1].strip("\r\n") + "\n"
    return found.replace(text=text, detail=f"You have lines {first + 1} to {end} already. This is the rest.")


def _is_also_rule(found: Document, text: str, project: Project) -> bool:
    """Of all triggers, `keywords` is the one that notes often have for another purpose."""
    lines = (frontmatter.split(text)[0] or "").lower().split("\n")
    if not (found.want.owner and any(line.startswith("keywords:") for line in lines)):
        return False
    return any(is_inside(found.path, root) for root in project.roots("knowledge"))


def _without_triggers(text: str) -> str:
    """For a declared file. Frontmatter that only says when it applies is for us; any other is its own."""
    head, body = frontmatter.split(text)
    if not head:
        return text
    from kload.rules import OPTION_KEYS, triggers

    fields = {}
    for line in head.split("\n"):
        is_top_level_key = line[:1].strip(" \t-#")
        if is_top_level_key:
            key, _, value = line.partition(":")
            fields[key.rstrip().lower()] = value.partition(" #")[0].strip(" \"'")
    keys = fields.keys() - {"description"}
    keys -= set(OPTION_KEYS)
    is_ours = keys and keys <= triggers.BY_KEY.keys() and switch(fields.get("always", True)) is not None
    return body if is_ours else text


def _shaped(found: Document, whole: str, project: Project) -> Document:
    """With the text that the steps of `Want.shape` give, and a label where that is not all of the file."""
    steps = found.want.shape
    body = frontmatter.split(whole)[1].lstrip("\r\n")
    has_links = "mdc links" in steps and "](mdc:" in body
    if has_links or set(steps) - {"body", "mdc links"}:
        from kload.formats import markdown

        if has_links:
            body = markdown.with_project_links(
                body, project.shown(found.path).rpartition(".cursor/rules/")[0]
            )
        if "summary" in steps:
            # Where the author left `summary` empty, or the file opens with a section, it goes whole.
            fields = frontmatter.parse(whole).fields
            summary = str(fields["summary"] or "").strip() if "summary" in fields else markdown.opening(body)
            if found.want.is_listed and "summary" in fields:
                summary = _with_rest_of_line(summary, whole)
            if summary:
                return found.replace(text=summary + "\n", shortened="summary")
        if body.strip() and "aggressive" in steps:
            return found.replace(
                text=markdown.flattened(body, _title(found.path)), shortened="minified aggressively"
            )
        if body.strip() and "standard" in steps:
            return found.replace(text=markdown.minified(body), shortened="minified")
    return found.replace(text=body if "body" in steps else whole)


def _with_rest_of_line(summary: str, whole: str) -> str:
    """preload-skills reads the line as it stands, so the end of `Fix bug #12 first` is no comment."""
    for line in (frontmatter.split(whole)[0] or "").split("\n"):
        key, _, value = line.partition(":")
        if key == "summary" and summary and value.strip().startswith(summary + " #"):
            return value.strip()
    return summary


def _title(path: str) -> str:
    folder, name = os.path.split(path)
    return os.path.basename(folder) if is_skill_file(path) else name.partition(".")[0]
