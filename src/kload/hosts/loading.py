"""What the hosts' `loading.py` share: reading files as a host would, and the flags that it was run with.

These texts are only compared with rules, and never sent, so reading them needs no trust.
"""

from __future__ import annotations

import os

from kload.formats import frontmatter, imports
from kload.rules.native import LoadedFile
from kload.store import cache, files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence
    from typing import Any

    from kload.model import ImportStyle, Situation

_MOST_ANCESTORS = 6  # a shell or two, and a launcher, lie between a hook and its host
_MOST_FOLDERS = 2_000


def read(path: str) -> str:
    """Nothing where there is no such file, or it is no text."""
    try:
        return files.read_text(path)
    except (OSError, ValueError):
        return ""


def of_files(paths: Iterable[str]) -> list[LoadedFile]:
    """Those that exist and are not blank."""
    found = [LoadedFile(path, read(path)) for path in paths]
    return [file for file in found if file.text.strip()]


def with_imports(
    loaded: Iterable[LoadedFile], style: ImportStyle, may_import: Callable[[str], bool]
) -> list[LoadedFile]:
    """Each file, and then the files that it leads to."""
    found = []
    for file in loaded:
        found += [file, *of_files(_imported_by(file, style, may_import))]
    return found


def _imported_by(file: LoadedFile, style: ImportStyle, may_import: Callable[[str], bool]) -> list[str]:
    def text_of(path: str) -> str:
        if path == file.path:
            return file.text
        return read(path) if may_import(path) else ""

    followed = imports.followed(file.path, style, text_of) if "@" in file.text else []
    return [each.path for each in followed if may_import(each.path)]


def folders_between(top: str, bottom: str) -> list[str]:
    """From `top` down to `bottom`, with both. None where `bottom` lies elsewhere."""
    found = [bottom]
    while found[-1] != top:
        parent = os.path.dirname(found[-1])
        if parent == found[-1]:
            return []
        found.append(parent)
    return found[::-1]


def files_below(folder: str, ending: str) -> list[str]:
    """At any depth, hidden ones too, and through links."""
    found = []
    for count, (parent, _, names) in enumerate(os.walk(folder, followlinks=True)):
        if count > _MOST_FOLDERS:
            break
        found += [os.path.join(parent, name) for name in sorted(names) if name.endswith(ending)]
    return found


def headers_of(paths: Sequence[str], folder: str) -> dict[str, dict[str, Any]]:
    """The top-level frontmatter of the rules in a folder, from the cache, by each key as it is spelled.

    Only plain values and lists of them are kept. The key "" is there if the frontmatter is not valid YAML.
    """
    return cache.parsed(f"hosts' headers {folder}", paths, _header) if paths else {}


def _header(path: str) -> dict[str, Any]:
    head = frontmatter.parse(read(path))
    fields: dict[str, Any] = {"": True} if head.fault else {}
    for key, value in head.fields.items():
        if isinstance(value, list):
            fields[head.spellings[key]] = [str(item) for item in value]
        elif value is None or isinstance(value, (str, int, float)):
            fields[head.spellings[key]] = value
    return fields


def command_line(program: str, situation: Situation) -> list[str]:
    """The arguments of the host that runs this hook. None outside a session, or without Linux's /proc."""
    process = os.getppid()
    for _ in range(_MOST_ANCESTORS if situation.call else 0):
        try:
            words = os.fsdecode(files.read_bytes(f"/proc/{process}/cmdline")).split("\0")[:-1]
            status = files.read_bytes(f"/proc/{process}/stat")
        except OSError:
            break
        # A script's name follows its interpreter's, and that one's options.
        for position, word in enumerate(words[: 4 if words and "node" in words[0] else 1]):
            if os.path.basename(word).partition(".")[0] == program:
                return words[position + 1 :]
        process = int(status.rpartition(b")")[2].split()[1])
    return []


def values_of(arguments: Sequence[str], *flags: str) -> list[str]:
    """Each value of an option, given as `--flag VALUE` or `--flag=VALUE`."""
    found: list[str] = []
    for position, word in enumerate(arguments):
        name, equals_sign, value = word.partition("=")
        if word == "--":
            break
        if name in flags:
            found += [value] if equals_sign else arguments[position + 1 : position + 2]
    return found
