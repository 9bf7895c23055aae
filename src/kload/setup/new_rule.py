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


class NotWritten(Exception):
    """Says why. No file has changed."""


def path_of(name: str, root: str) -> str:
    parts = name.split("/")
    if not all(map(_NAME_PART.fullmatch, parts)):
        raise NotWritten(
            f'"{name}" is no name for a rule; use letters, digits and dashes, as in db/migrations'
        )
    suffix = "" if name.endswith(_FORMAT.suffixes) else _FORMAT.suffixes[0]
    return os.path.join(root, *_FORMAT.folder.split("/"), *parts) + suffix


def require_free(path: str, project: Project) -> None:
    if os.path.lexists(path):
        raise NotWritten(f"{project.shown(path)} exists already; edit it, or choose another name")
    refusal = project.write_refusal(path)
    if refusal:
        raise NotWritten(f"{project.shown(path)}: {refusal}")


def write(path: str, triggers: Triggers, body: str, project: Project) -> tuple[Rule, Project]:
    """Gives the rule, and the project that has it. A rule with a fault is taken away again."""
    require_free(path, project)
    try:
        data = _text(triggers, body).encode()
    except UnicodeEncodeError:
        raise NotWritten("the rule has bytes that are not UTF-8") from None
    new_folders = undo.missing_folders(path)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "xb") as file:
        file.write(data)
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
