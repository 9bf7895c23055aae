"""Globs in each tool's dialect, matched without `re` and without backtracking.

A match takes at most (pattern length × path length) steps for each alternative of a pattern's braces, and a
pattern has at most `MAX_CHARACTERS` characters and `MAX_ALTERNATIVES` alternatives.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    # One character is itself, ANY, or a class: (negated, "azAZ" for the ranges a-z and A-Z).
    _Character = str | tuple[bool, str]
    # A name is literal, DEEP, or the runs of characters that lie between its stars.
    _Name = str | list[str | list[_Character]]
    Glob = list[_Name]

MAX_CHARACTERS = 1_000
MAX_ALTERNATIVES = 256

# From the project's root, with braces and classes.
ROOTED = "rooted"
# The same, but a pattern with no slash matches at any depth. For our own `paths`, Cursor and Copilot.
FLOATING = "floating"
# As FLOATING, in any letter case, and a match on a folder covers all that is in it. For Claude Code's rules.
IGNORE = "ignore"
# preload-skills.json: from the root; braces, brackets and `!` are literal; `**` crosses folders anywhere.
PRELOAD = "preload"

# By kind of rule
DIALECTS = {
    "knowledge": FLOATING,
    "listed": PRELOAD,
    "claude-rules": IGNORE,
    "cursor-rules": FLOATING,
    "copilot-instructions": FLOATING,
    "claude-md": ROOTED,
    "agents-md": ROOTED,
    "copilot-md": ROOTED,
}

DEEP = "/"  # any number of folders; no real name can hold a slash
_ANY: _Character = (True, "")
_compiled: dict[tuple[str, str], list[Glob]] = {}


def covers(pattern: str, dialect: str, names: Sequence[str]) -> bool:
    """`names` is a path from the root, split at its slashes. Raises ValueError beyond the limits."""
    if dialect == IGNORE:
        pattern, names = pattern.lower(), [name.lower() for name in names]
    if (pattern, dialect) not in _compiled:
        _compiled[pattern, dialect] = compile(pattern, dialect)
    return any(matches(glob, names) for glob in _compiled[pattern, dialect])


def is_negative(pattern: str, dialect: str) -> bool:
    return dialect != PRELOAD and pattern.startswith("!")


def unsigned(pattern: str, dialect: str, root: str) -> str:
    """Without its `!`, or the root's own path, which preload-skills.json needed to match anything."""
    if dialect == PRELOAD:
        return pattern.removeprefix(root.replace("\\", "/") + "/")
    return pattern.removeprefix("!")


def means_everything(patterns: list[str], dialect: str) -> bool:
    """Whether the dialect's own tool takes a rule with these patterns for an always-on one."""
    everything = ("**",) if dialect == IGNORE else ("**", "**/*", "*")
    return any(p in everything for p in patterns) and not any(is_negative(p, dialect) for p in patterns)


def is_orthodox(pattern: str, dialect: str) -> bool:
    """False for the spellings that we understand and the dialect's own tool silently matches with nothing."""
    if dialect == IGNORE:
        return not pattern.startswith("./")
    return not (pattern.startswith("/") or pattern.endswith("/"))


def compile(pattern: str, dialect: str) -> list[Glob]:
    """A path matches the pattern if it matches any of these. Raises ValueError beyond the limits."""
    if len(pattern) > MAX_CHARACTERS:
        raise ValueError(f"is longer than {MAX_CHARACTERS:,} characters")
    plain = dialect == PRELOAD
    spelled = _whole_name_stars(pattern) if plain else alternatives(pattern, MAX_ALTERNATIVES)
    if spelled is None:
        raise ValueError(f"has more than {MAX_ALTERNATIVES} alternatives")
    globs = []
    for text in spelled:
        names = [name for name in text.split("/") if name not in ("", ".")]
        if dialect in (FLOATING, IGNORE) and names and "/" not in text.rstrip("/"):
            names.insert(0, "**")
        glob = [_name(name, plain) for name in names]
        below: Glob = [DEEP, ["", ""]]
        if text.endswith("/") or glob[-1:] == [DEEP]:
            globs.append((glob[:-1] if glob[-1:] == [DEEP] else glob) + below)
        elif glob:
            globs += [glob, glob + below] if dialect == IGNORE else [glob]
    return globs


def matches(glob: Glob, names: Sequence[str]) -> bool:
    """`names` is a path from the root, split at its slashes."""
    if not _name_matches(glob[-1], names[-1]):
        return False
    # A later DEEP can absorb whatever an earlier one could, so only the latest is ever widened.
    at, position, deep_at, deep_position = 0, 0, -1, 0
    while position < len(names):
        if at < len(glob) and glob[at] == DEEP:
            at += 1
            deep_at, deep_position = at, position
        elif at < len(glob) and _name_matches(glob[at], names[position]):
            at, position = at + 1, position + 1
        elif deep_at < 0:
            return False
        else:
            deep_position += 1
            at, position = deep_at, deep_position
    return at == len(glob)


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


def _whole_name_stars(pattern: str) -> list[str] | None:
    """Each `**` within a name, as in `src/**.ts`, becomes `*` and `*/**/*`, which together mean the same."""
    spelled = [""]
    for name in pattern.split("/"):
        first, *others = [name] if name == "**" else name.split("**")
        spelled = [text + first for text in spelled]
        for other in others:
            spelled = [text + stars + other.lstrip("*") for text in spelled for stars in ("*", "*/**/*")]
            if len(spelled) > MAX_ALTERNATIVES:
                return None
        spelled = [text + "/" for text in spelled]
    return [text[:-1] for text in spelled]


def _name(text: str, plain: bool) -> _Name:
    if text == "**":
        return DEEP
    runs: list[list[_Character]] = [[]]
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


def _class(text: str) -> _Character:
    negated = text[0] in "!^"
    text, ranges = text[negated:], ""
    while text:
        is_range = text[1:2] == "-" and len(text) > 2
        ranges += text[0] + text[2 if is_range else 0]
        text = text[3 if is_range else 1 :]
    return negated, ranges


def _name_matches(pattern: _Name, name: str) -> bool:
    if isinstance(pattern, str):
        return pattern == name
    first, last = pattern[0], pattern[-1]
    if len(pattern) == 1:
        return len(first) == len(name) and _run_matches(first, name, 0)
    at, end = len(first), len(name) - len(last)
    if at > end or not (_run_matches(last, name, end) and _run_matches(first, name, 0)):
        return False
    for run in pattern[1:-1]:
        while at + len(run) <= end and not _run_matches(run, name, at):
            at += 1
        at += len(run)
    return at <= end


def _run_matches(run: str | list[_Character], name: str, at: int) -> bool:
    if isinstance(run, str):
        return name.startswith(run, at)
    for wanted, found in zip(run, name[at:], strict=False):
        if isinstance(wanted, str):
            if wanted != found:
                return False
        elif wanted[0] == any(wanted[1][i] <= found <= wanted[1][i + 1] for i in range(0, len(wanted[1]), 2)):
            return False
    return True
