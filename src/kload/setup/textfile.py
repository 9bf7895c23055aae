"""One of the user's text files in a draft, which goes back in the encoding that it came in."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from kload.setup.draft import Draft, Link
from kload.setup.errors import Refusal

_CODECS = {b"\xff\xfe": "utf-16-le", b"\xfe\xff": "utf-16-be"}


@dataclass
class TextFile:
    path: str
    text: str | None  # None where there is no file; a BOM stays in it
    codec: str


@contextmanager
def editing(draft: Draft, template: str) -> Iterator[TextFile]:
    """Stages whatever `text` is afterwards. A refusal inside learns the file's path."""
    path = draft.locate(template)
    try:
        content = draft.read(path)
        if isinstance(content, Link):
            raise Refusal("its links form a loop")
        codec = _CODECS.get((content or b"")[:2], "utf-8")
        if codec == "utf-8" and b"\0" in (content or b""):
            raise Refusal("it is not UTF-8 text; save it as UTF-8")
        try:
            before = None if content is None else content.decode(codec, "surrogateescape")
        except UnicodeError:
            raise Refusal("it is damaged UTF-16; save it as UTF-8") from None
        file = TextFile(path, before, codec)
        yield file
        if file.text != before:
            draft.write(path, None if file.text is None else file.text.encode(codec, "surrogateescape"))
    except Refusal as refusal:
        refusal.path = refusal.path or path
        raise
