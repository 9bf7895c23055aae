"""Globs in each tool's dialect. `re` is too slow to import, and could be made to stall."""

from __future__ import annotations

from kload.formats.globs.matching import matches
from kload.formats.globs.parsing import DEEP, alternatives, parse_name, whole_name_stars

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from kload.formats.globs.parsing import Name

    Glob = list[Name]

__all__ = ["DEEP", "alternatives", "matches"]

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
    spelled = (whole_name_stars if plain else alternatives)(pattern, MAX_ALTERNATIVES)
    if spelled is None:
        raise ValueError(f"has more than {MAX_ALTERNATIVES} alternatives")
    globs = []
    for text in spelled:
        names = [name for name in text.split("/") if name not in ("", ".")]
        if dialect in (FLOATING, IGNORE) and names and "/" not in text.rstrip("/"):
            names.insert(0, "**")
        glob = [parse_name(name, plain) for name in names]
        below: Glob = [DEEP, ["", ""]]
        if text.endswith("/") or glob[-1:] == [DEEP]:
            globs.append((glob[:-1] if glob[-1:] == [DEEP] else glob) + below)
        elif glob:
            globs += [glob, glob + below] if dialect == IGNORE else [glob]
    return globs
