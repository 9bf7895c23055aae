"""Every key of kload.json and every variable that overrides one."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MIB = 1024 * 1024

# A key's kind is a type, a range, or a tuple of choices. `list` holds strings; `object` is any JSON value,
# which the source that reads it validates. A default of None leaves the choice to whoever reads the key.
KEYS: dict[str, tuple[Any, Any]] = {
    "knowledgeDirs": (list, ["{cwd}/.claude/knowledge", "{claude}/knowledge"]),
    "agentDirs": (list, ["{cwd}/.claude/agents", "{claude}/agents"]),
    "skillDirs": (list, ["{cwd}/.claude/skills", "{claude}/skills"]),
    "autoDiscover": (bool, True),
    "discoverDepth": (range(101), 12),
    "warnStale": (bool, True),
    "trigger": (("declared", "explicit"), "declared"),
    "inject": (bool, False),
    "announceOnPrompt": (bool, True),
    "injectVia": (("prompt", "context"), None),
    "showTokens": (bool, False),
    "color": (("auto", "always", "never"), "auto"),
    "maxFileBytes": (range(16 * MIB + 1), MIB),
    "maxContextBytes": (range(1024, MIB + 1), None),
    "strictUtf8": (bool, False),
    "agentDefaults": (dict, {}),
    "agentOverrides": (dict, {}),
    "debug": (bool, False),
    # Rules
    "ruleSources": (list, []),
    "exclude": (list, []),
    "guardWrites": (bool, False),
    "skills": (object, None),
    "fileTypeSkills": (object, None),
    "agentSkills": (object, None),
    "pathPatterns": (object, None),
    "contentTriggers": (object, None),
    "triggerIgnoreTags": (object, None),
    "groups": (object, None),
    "conditionalSkills": (object, None),
    "skillSettings": (object, None),
    "injectionMethod": (object, None),
    "maxTokens": (object, None),
    "useSummaries": (object, None),
    "useMinification": (object, None),
    "showToasts": (object, None),
    "enableTools": (object, None),
    "analytics": (object, None),
    "persistAfterCompaction": (object, None),
    # Memory
    "associations": (("off", "strict", "normal", "loose"), "normal"),
    "autoCheckpoint": (bool, True),
    "pushCheckpoints": (bool, False),
    # kload check
    "check": (dict, {}),
}

# An untrusted project may lower these, but not raise them.
LIMITS = ("maxFileBytes", "maxContextBytes")
# Consent that only the user's own file can give.
USER_ONLY = ("pushCheckpoints",)

VARIABLES = {
    "KLOAD_KNOWLEDGE_DIRS": "knowledgeDirs",
    "KLOAD_INJECT": "inject",
    "KLOAD_TRIGGER": "trigger",
    "KLOAD_ANNOUNCE": "announceOnPrompt",
    "KLOAD_INJECT_VIA": "injectVia",
    "KLOAD_AUTODISCOVER": "autoDiscover",
    "KLOAD_WARN_STALE": "warnStale",
}

_SWITCHES = {"1": True, "true": True, "yes": True, "on": True}
_SWITCHES |= {"0": False, "false": False, "no": False, "off": False}


def switch(value: object) -> bool | None:
    """True or false in any usual spelling; None for anything else."""
    return _SWITCHES.get(str(value).strip().lower())


def whole_number(value: object) -> int | None:
    """Also where it is written as a string, or as `12.0`; None for anything else."""
    digits = str(value).strip().removesuffix(".0")
    return int(digits) if digits.isascii() and digits.isdigit() and len(digits) < 12 else None


def coerce(key: str, value: Any) -> Any:
    """The value in its key's own type. Raises ValueError with what was expected."""
    kind = KEYS[key][0]
    if kind is bool:
        if switch(value) is None:
            raise ValueError("true or false")
        return switch(value)
    if kind is list:
        items = [value] if isinstance(value, str) else value
        if not isinstance(items, list) or not all(isinstance(i, str) and "\0" not in i for i in items):
            raise ValueError("a list of strings")
        return items
    if isinstance(kind, range):
        if (number := whole_number(value)) is None or number not in kind:
            raise ValueError(f"a whole number from {kind[0]:,} to {kind[-1]:,}")
        return number
    if isinstance(kind, tuple):
        if str(value).strip().lower() not in kind:
            raise ValueError("one of " + ", ".join(kind))
        return value.strip().lower()
    if not isinstance(value, kind):
        raise ValueError("an object")
    return value
