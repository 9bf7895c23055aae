"""Globs in each tool's dialect. `re` is too slow to import, and could be made to stall.

rooted    From the project's root, with braces and classes.
floating  The same, but a pattern with no slash matches at any depth. For our `paths`, Cursor and Copilot.
ignore    As floating, in any letter case, and a match on a folder covers all in it. For Claude Code's rules.
preload   For preload-skills.json: from the root; braces, brackets and `!` are literal; `**` crosses folders
          even within a name.

In all of them, a name matches in either Unicode form.
"""

from __future__ import annotations

from kload.store.text import composed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from kload.model import Dialect

    # Whether it is negated, and the ends of its ranges: "azAZ" for a-z and A-Z.
    CharacterClass = tuple[bool, str]
    # What lies between two stars: literal text, or one entry for each character.
    Run = str | list[str | CharacterClass]
    # The pattern for one name of a path: literal text, DEEP, or its runs, with a star between each two.
    Name = str | list[Run]
    Glob = list[Name]

MAX_CHARACTERS = 1_000
MAX_ALTERNATIVES = 256

DEEP = "/"  # any number of folders; no real name can hold a slash
_ANY_CHARACTER: CharacterClass = (True, "")
_ANY_NAME: Name = ["", ""]


_compiled: dict[tuple[str, Dialect], list[Glob]] = {}


def covers(pattern: str, dialect: Dialect, names: Sequence[str]) -> bool:
    """`names` is a path from the root, split at its slashes. Raises ValueError beyond the limits."""
    return covers_as_spelled(composed(pattern), dialect, [composed(name) for name in names])


def covers_as_spelled(pattern: str, dialect: Dialect, names: Sequence[str]) -> bool:
    """As a host matches, to which the two Unicode forms of a name are two names."""
    if dialect == "ignore":
        pattern = pattern.lower()
        names = [name.lower() for name in names]
    if (pattern, dialect) not in _compiled:
        _compiled[pattern, dialect] = _compile_as_spelled(pattern, dialect)
    return any(_matches_as_spelled(glob, names) for glob in _compiled[pattern, dialect])


def is_negative(pattern: str, dialect: Dialect) -> bool:
    return dialect != "preload" and pattern.startswith("!")


def unsigned(pattern: str, dialect: Dialect, root: str) -> str:
    """Without its `!`, or the root's own path, which preload-skills.json needed to match anything."""
    if dialect == "preload":
        return pattern.removeprefix(root.replace("\\", "/") + "/")
    return pattern.removeprefix("!")


def under(folder: str, pattern: str, dialect: Dialect, root: str) -> str:
    """The pattern as it reads from higher up, where its `root` is known as `folder`."""
    sign = "!" if is_negative(pattern, dialect) else ""
    rest = unsigned(pattern, dialect, root)
    if dialect in ("floating", "ignore") and "/" not in rest.rstrip("/") and rest.rstrip("/") != "**":
        rest = f"**/{rest}"
    return f"{sign}{folder}/{rest.removeprefix('./').lstrip('/')}"


def means_everything(patterns: list[str], dialect: Dialect) -> bool:
    """Whether the dialect's own tool takes a rule with these patterns for an always-on one."""
    if any(is_negative(pattern, dialect) for pattern in patterns):
        return False
    if dialect == "ignore":
        return "**" in patterns
    return "**" in patterns or "**/*" in patterns or "*" in patterns


def is_orthodox(pattern: str, dialect: Dialect) -> bool:
    """False for the spellings that we understand and the dialect's own tool silently matches with nothing."""
    if dialect == "ignore":
        return not pattern.startswith("./")
    return not (pattern.startswith("/") or pattern.endswith("/"))


# Parsing


def compile(pattern: str, dialect: Dialect) -> list[Glob]:
    """A path matches the pattern if it matches any of these. Raises ValueError beyond the limits."""
    return _compile_as_spelled(composed(pattern), dialect)


def _compile_as_spelled(pattern: str, dialect: Dialect) -> list[Glob]:
    if len(pattern) > MAX_CHARACTERS:
        raise ValueError(f"is longer than {MAX_CHARACTERS:,} characters")
    if dialect == "preload":
        spellings = _expand_inner_double_stars(pattern, MAX_ALTERNATIVES)
    else:
        spellings = alternatives(pattern, MAX_ALTERNATIVES)
    if spellings is None:
        raise ValueError(f"has more than {MAX_ALTERNATIVES} alternatives")
    globs = []
    for spelling in spellings:
        globs += _compile_spelling(spelling, dialect)
    return globs


def _compile_spelling(text: str, dialect: Dialect) -> list[Glob]:
    glob: Glob = []
    for name in text.split("/"):
        if name not in ("", "."):
            glob.append(_parse_name(name, literal_brackets=dialect == "preload"))
    if glob and dialect in ("floating", "ignore") and "/" not in text.rstrip("/"):
        glob.insert(0, DEEP)
    if glob and glob[-1] == DEEP:
        return [[*glob, _ANY_NAME]]
    all_inside = [*glob, DEEP, _ANY_NAME]
    if text.endswith("/"):
        return [all_inside]
    if not glob:
        return []
    if dialect == "ignore":
        return [glob, all_inside]
    return [glob]


def from_root(pattern: str, dialect: Dialect) -> list[str]:
    """The same paths, spelled from the root and with no braces. Empty past the limits."""
    if dialect == "preload":
        spellings = _expand_inner_double_stars(pattern, MAX_ALTERNATIVES)
    else:
        spellings = alternatives(pattern, MAX_ALTERNATIVES)
    found = []
    for text in spellings or ():
        names = [name for name in text.split("/") if name not in ("", ".")]
        if names and names[0] != "**" and dialect in ("floating", "ignore") and "/" not in text.rstrip("/"):
            names.insert(0, "**")
        if text.endswith("/"):
            found.append("/".join([*names, "**"]))
        elif names:
            found.append("/".join(names))
            # Hardly any folder is named like `*.sql`.
            if dialect == "ignore" and names[-1] != "**" and "*." not in names[-1]:
                found.append("/".join([*names, "**"]))
    return found


def alternatives(pattern: str, limit: int) -> list[str] | None:
    """`a.{b,c}` as `a.b` and `a.c`; None where there are more than `limit`."""
    done: list[str] = []
    pending = [pattern]
    while pending:
        text = pending.pop()
        separators = _first_choice(text)
        if separators:
            before = text[: separators[0]]
            after = text[separators[-1] + 1 :]
            for index in reversed(range(len(separators) - 1)):
                choice = text[separators[index] + 1 : separators[index + 1]]
                pending.append(before + choice.strip() + after)
        else:
            done.append(text)
        if len(done) + len(pending) > limit:
            return None
    return list(dict.fromkeys(done))


def _first_choice(text: str) -> list[int]:
    """The positions of an outermost pair of braces that offers a choice, and of its commas."""
    if "{" not in text:
        return []
    opened: list[list[int]] = []
    found: list[int] = []
    escaped = False
    for index, character in enumerate(text):
        if escaped or character == "\\":
            escaped = not escaped
        elif character == "{":
            opened.append([index])
        elif character == "," and opened:
            opened[-1].append(index)
        elif character == "}" and opened:
            separators = opened.pop()
            if len(separators) > 1 and (not found or separators[0] < found[0]):
                found = [*separators, index]
    return found


def _expand_inner_double_stars(pattern: str, limit: int) -> list[str] | None:
    """Each `**` within a name, as in `src/**.ts`, becomes `*` and `*/**/*`, which together mean the same."""
    spellings = [""]
    for name in pattern.split("/"):
        pieces = [name] if name == "**" else name.split("**")
        spellings = [text + pieces[0] for text in spellings]
        for piece in pieces[1:]:
            rest = piece.lstrip("*")
            doubled = []
            for text in spellings:
                doubled += [f"{text}*{rest}", f"{text}*/**/*{rest}"]
            if len(doubled) > limit:
                return None
            spellings = doubled
        spellings = [text + "/" for text in spellings]
    return [text.removesuffix("/") for text in spellings]


def _parse_name(text: str, *, literal_brackets: bool) -> Name:
    """With `literal_brackets`, backslashes stand for themselves too."""
    if text == "**":
        return DEEP
    runs: list[list[str | CharacterClass]] = [[]]
    at = 0
    while at < len(text):
        character = text[at]
        at += 1
        if character == "*":
            runs.append([])
        elif character == "?":
            runs[-1].append(_ANY_CHARACTER)
        elif literal_brackets:
            runs[-1].append(character)
        elif character == "\\" and at < len(text):
            runs[-1].append(text[at])
            at += 1
        elif character == "[" and _class_end(text, at) > 0:
            end = _class_end(text, at)
            runs[-1].append(_parse_class(text[at:end]))
            at = end + 1
        else:
            runs[-1].append(character)
    name = [_joined_if_literal(run) for run in runs]
    if len(name) == 1 and isinstance(name[0], str):
        return name[0]
    return name


def _joined_if_literal(run: list[str | CharacterClass]) -> Run:
    text = ""
    for character in run:
        if not isinstance(character, str):
            return run
        text += character
    return text


def _class_end(text: str, start: int) -> int:
    """The position of its closing bracket, or -1. A `]` that comes first in a class is a member of it."""
    if text.startswith(("!", "^"), start):
        start += 1
    return text.find("]", start + 1)


def _parse_class(text: str) -> CharacterClass:
    negated = text[0] in "!^"
    if negated:
        text = text[1:]
    ranges = ""
    while text:
        if len(text) > 2 and text[1] == "-":
            ranges += text[0] + text[2]
            text = text[3:]
        else:
            ranges += text[0] + text[0]
            text = text[1:]
    return negated, ranges


# Matching, without backtracking: at most (pattern length × path length) steps


def matches(glob: Glob, names: Sequence[str]) -> bool:
    """`names` is a path from the root, split at its slashes."""
    return _matches_as_spelled(glob, [composed(name) for name in names])


def _matches_as_spelled(glob: Glob, names: Sequence[str]) -> bool:
    if not _name_matches(glob[-1], names[-1]):
        return False
    in_glob = in_path = 0
    # A later DEEP can absorb whatever an earlier one could, so only the latest is ever widened.
    after_deep = -1
    absorbed_to = 0
    while in_path < len(names):
        if in_glob < len(glob) and glob[in_glob] == DEEP:
            in_glob += 1
            after_deep = in_glob
            absorbed_to = in_path
        elif in_glob < len(glob) and _name_matches(glob[in_glob], names[in_path]):
            in_glob += 1
            in_path += 1
        elif after_deep < 0:
            return False
        else:
            absorbed_to += 1
            in_glob = after_deep
            in_path = absorbed_to
    return in_glob == len(glob)


def _name_matches(pattern: Name, name: str) -> bool:
    if isinstance(pattern, str):
        return pattern == name
    first, last = pattern[0], pattern[-1]
    if len(pattern) == 1:
        return len(first) == len(name) and _run_matches(first, name, 0)
    at = len(first)
    end = len(name) - len(last)
    if at > end or not _run_matches(last, name, end) or not _run_matches(first, name, 0):
        return False
    for run in pattern[1:-1]:
        while at + len(run) <= end and not _run_matches(run, name, at):
            at += 1
        at += len(run)
    return at <= end


def _run_matches(run: Run, name: str, at: int) -> bool:
    if isinstance(run, str):
        return name.startswith(run, at)
    for wanted, found in zip(run, name[at:], strict=False):
        if isinstance(wanted, str):
            if wanted != found:
                return False
        elif not _class_matches(wanted, found):
            return False
    return True


def _class_matches(character_class: CharacterClass, character: str) -> bool:
    negated, ranges = character_class
    for index in range(0, len(ranges), 2):
        if ranges[index] <= character <= ranges[index + 1]:
            return not negated
    return negated
