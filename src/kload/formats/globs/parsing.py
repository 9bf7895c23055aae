"""From a glob's text to the form that `matching` takes."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    # One character is itself, ANY, or a class: (negated, "azAZ" for the ranges a-z and A-Z).
    Character = str | tuple[bool, str]
    # A name is literal, DEEP, or the runs of characters that lie between its stars.
    Name = str | list[str | list[Character]]

DEEP = "/"  # any number of folders; no real name can hold a slash
_ANY: Character = (True, "")


def alternatives(pattern: str, limit: int) -> list[str] | None:
    """`a.{b,c}` as `a.b` and `a.c`; None where there are more than `limit`."""
    done: list[str] = []
    pending = [pattern]
    while pending:
        text = pending.pop()
        if marks := _braces(text):
            before, after = text[: marks[0]], text[marks[-1] + 1 :]
            choices = [text[marks[i] + 1 : marks[i + 1]].strip() for i in range(len(marks) - 1)]
            pending += [before + choice + after for choice in reversed(choices)]
        else:
            done.append(text)
        if len(done) + len(pending) > limit:
            return None
    return list(dict.fromkeys(done))


def _braces(text: str) -> list[int]:
    """The positions of an outermost pair of braces that offers a choice, and of its commas."""
    opened: list[list[int]] = []
    found: list[int] = []
    escaped = False
    for index, character in enumerate(text if "{" in text else ""):
        if escaped or character == "\\":
            escaped = not escaped
        elif character == "{":
            opened.append([index])
        elif character == "," and opened:
            opened[-1].append(index)
        elif character == "}" and opened:
            marks = opened.pop()
            if len(marks) > 1 and (not found or marks[0] < found[0]):
                found = [*marks, index]
    return found


def whole_name_stars(pattern: str, limit: int) -> list[str] | None:
    """Each `**` within a name, as in `src/**.ts`, becomes `*` and `*/**/*`, which together mean the same."""
    spelled = [""]
    for name in pattern.split("/"):
        first, *others = [name] if name == "**" else name.split("**")
        spelled = [text + first for text in spelled]
        for other in others:
            spelled = [text + stars + other.lstrip("*") for text in spelled for stars in ("*", "*/**/*")]
            if len(spelled) > limit:
                return None
        spelled = [text + "/" for text in spelled]
    return [text[:-1] for text in spelled]


def parse_name(text: str, plain: bool) -> Name:
    """One name of a path. With `plain`, brackets and backslashes stand for themselves."""
    if text == "**":
        return DEEP
    runs: list[list[Character]] = [[]]
    at = 0
    while at < len(text):
        character = text[at]
        at += 1
        if character == "*":
            runs.append([])
        elif character == "?":
            runs[-1].append(_ANY)
        elif character == "\\" and not plain and at < len(text):
            runs[-1].append(text[at])
            at += 1
        elif (
            character == "["
            and not plain
            and (end := text.find("]", at + 1 + (text[at : at + 1] in "!^"))) > 0
        ):
            runs[-1].append(_class(text[at:end]))
            at = end + 1
        else:
            runs[-1].append(character)
    joined = ["".join(map(str, run)) if all(isinstance(c, str) for c in run) else run for run in runs]
    return joined[0] if len(joined) == 1 and isinstance(joined[0], str) else joined


def _class(text: str) -> Character:
    negated = text[0] in "!^"
    text, ranges = text[1:] if negated else text, ""
    while text:
        is_range = text[1:2] == "-" and len(text) > 2
        ranges += text[0] + text[2 if is_range else 0]
        text = text[3 if is_range else 1 :]
    return negated, ranges
