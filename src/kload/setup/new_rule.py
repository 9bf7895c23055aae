"""Writing a rule's file from its triggers, and reading it back as the hook will."""

import os
import re
from collections.abc import Mapping, Sequence

from kload.formats import frontmatter
from kload.project import Project
from kload.rules import FORMATS, Rule, Trigger, inventory
from kload.setup import undo
from kload.store import files

Triggers = Mapping[type[Trigger], Sequence[str]]  # a switch has no values

_FORMAT = FORMATS["knowledge"]
_NAME_PART = re.compile(r"\w([\w .-]*\w)?")  # which every system can check out
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\..*)?", re.IGNORECASE)


class NotWritten(Exception):
    """Says why. No file has changed."""


def path_of(name: str, root: str) -> str:
    parts = name.split("/")
    if not all(map(_NAME_PART.fullmatch, parts)):
        raise NotWritten(
            f'"{name}" is no name for a rule; use letters, digits and dashes, as in db/migrations'
        )
    for part in parts:
        device = _WINDOWS_DEVICE.fullmatch(part)
        if device:
            raise NotWritten(f"Windows keeps the name {device[1]} for a device; choose another")
    suffix = "" if name.endswith(_FORMAT.suffixes) else _FORMAT.suffixes[0]
    return os.path.join(root, *_FORMAT.folder.split("/"), *parts) + suffix


def require_free(path: str, project: Project) -> None:
    refusal = "" if os.path.lexists(path) else project.write_refusal(path)
    if refusal:
        raise NotWritten(f"{project.shown(path)}: {refusal}")
    folder, name = os.path.split(path)
    # Names that differ only in case are one file on macOS and Windows.
    for other in os.listdir(folder) if os.path.isdir(folder) else ():
        if other.casefold() == name.casefold():
            taken = project.shown(os.path.join(folder, other))
            raise NotWritten(f"{taken} exists already; edit it, or choose another name")
    while not os.path.lexists(folder):
        folder = os.path.dirname(folder)
    if os.path.isfile(folder):
        raise NotWritten(f"{project.shown(folder)} is a file, not a folder; choose another name")


def write(path: str, triggers: Triggers, body: str, project: Project) -> tuple[Rule, Project]:
    """Gives the rule, and the project that has it. A rule with a fault is taken away again."""
    require_free(path, project)
    try:
        data = _text(triggers, body).encode()
    except UnicodeEncodeError:
        raise NotWritten("the rule has bytes that are not UTF-8") from None
    new_folders = undo.missing_folders(path)
    try:
        _create(path, data)
    except OSError as error:
        files.remove_empty_folders(new_folders)
        raise NotWritten(f"{project.shown(path)}: {files.cause(error)}") from None
    project = project.afresh(project.profile)
    found = [rule for rule in inventory.every(project) if _is_same_file(rule.path, path)]
    faults = [problem.message for problem in project.problems if _is_same_file(problem.file, path)]
    if faults or not found:
        os.unlink(path)
        files.remove_empty_folders(new_folders)
        raise NotWritten(
            faults[0].removesuffix("; ignored") if faults else "kload would find no trigger in it"
        )
    return found[0], project


def _create(path: str, data: bytes) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "xb", buffering=0) as file:
        try:
            files.write_all(file.fileno(), data)
        except OSError:
            file.close()
            os.unlink(path)  # or a part of the rule would be sent
            raise


def _is_same_file(one: str, other: str) -> bool:
    return os.path.realpath(one) == os.path.realpath(other)


def _text(triggers: Triggers, body: str) -> str:
    lines = ["---"]
    for kind, values in triggers.items():
        if kind.written_as == "switch":
            lines.append(f"{kind.key}: true")
        else:
            lines.append(f"{kind.key}:")
            lines += [f"  - {_quoted(_as_item(value))}" for value in dict.fromkeys(values)]
    lines.append("---")
    if body.strip():
        lines += ["", body.strip("\r\n")]
    return "\n".join(lines) + "\n"


def _as_item(value: str) -> str:
    """The reader takes one pair of quotes off an item, so a value that has its own gets another."""
    if frontmatter.unquote(value) == value.strip():
        return value
    return f"'{value}'" if "'" not in value else f'"{value}"'


def _quoted(value: str) -> str:
    """A YAML string that can be nothing else, whatever it holds."""
    if '"' in value and "'" not in value and value.isprintable():
        return f"'{value}'"  # as formatters prefer it
    pieces = []
    for character in value:
        if character in '"\\':
            pieces.append("\\" + character)
        elif character.isprintable() or 0xD800 <= ord(character) <= 0xDFFF:  # which then fails to encode
            pieces.append(character)
        else:
            pieces.append(character.encode("unicode_escape").decode())
    return '"' + "".join(pieces) + '"'
