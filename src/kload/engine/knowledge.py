"""The one read that gives a want its text, its hash and its status."""

from __future__ import annotations

import os

from kload.model import Document, Want
from kload.project.keys import switch
from kload.project.trust import holds_private_key
from kload.store import files
from kload.store.digest import sha256

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.project import Project

_TRIGGER_KEYS = ("paths", "keywords", "agents", "always")


def load(want: Want, project: Project) -> Document:
    if want.text:
        return _filled(Document(want, "ok"), want.text, want.text)
    from kload.project import lookup  # only now, since a prompt often brings generated text alone

    path, by_project = (want.path, want.by_project) if want.path else lookup.locate(want, project)
    if not path:
        return Document(want, "missing", lookup.why_missing(want, project))
    document = Document(want, "ok", path=path, real=os.path.realpath(path))
    if refusal := project.refusal(path, by_project=by_project, asker=want.origin):
        return _failed(document, "refused", refusal)
    try:
        data, document.stamp = files.read_stamped(document.real, project.limit("maxFileBytes"))
        whole = files.decode(data)
        if project["strictUtf8"]:
            data.decode("utf-8")
    except (FileNotFoundError, NotADirectoryError):
        if os.path.islink(path):
            return _failed(document, "broken symlink", f"broken symlink -> {os.readlink(path)}")
        return _failed(document, "missing", "no such file")
    except files.TooLarge as error:
        return _failed(document, "held", f"{error} (maxFileBytes)")
    except UnicodeError:
        return _failed(document, "unreadable", "is not UTF-8, and strictUtf8 is on")
    except OSError as error:
        return _failed(document, "unreadable", files.cause(error))
    if holds_private_key(whole):
        return _failed(document, "refused", "private keys are never sent")
    if want.shape:
        from kload.engine.shaping import shape

        text, document.shortened = shape(whole, want.shape, path, project)
    else:
        text = _without_triggers(whole)
    if not text.strip():
        return _failed(document, "empty", "0 bytes of content")
    return _filled(document, text, whole)


def _without_triggers(text: str) -> str:
    """Frontmatter that says when a file applies is meant for us. Any other is part of the file."""
    from kload.formats import frontmatter

    head, body = frontmatter.split(text)
    tops = [line.partition(":") for line in (head or "").split("\n") if line[:1].strip(" \t-#]")]
    fields = {key.rstrip().lower(): value.partition(" #")[0].strip(" \"'") for key, _, value in tops}
    is_ours = fields.keys() - {"description"} and fields.keys() <= {*_TRIGGER_KEYS, "description"}
    return body if is_ours and switch(fields.get("always", True)) is not None else text


def _failed(document: Document, status: str, detail: str) -> Document:
    document.status, document.detail = status, detail
    return document


def _filled(document: Document, text: str, whole: str) -> Document:
    data = text.encode("utf-8", "replace")
    document.text, document.size, document.sha256 = text, len(data), sha256(data)
    document.file_sha256 = document.sha256 if text is whole else sha256(whole)
    return document
