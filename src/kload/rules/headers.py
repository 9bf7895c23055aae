"""What a rule file's frontmatter says about when it applies, read as the file's own tool would."""

from __future__ import annotations

from kload import rules
from kload.formats import frontmatter, globs
from kload.project.keys import switch
from kload.rules import AGENT, ALWAYS, DESCRIPTION, KEYWORD, PATH
from kload.store import files
from kload.store.text import near_match, one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.rules import Trigger

    Fault = tuple[int, str, str]

_OWN_KEYS = {"paths": PATH, "keywords": KEYWORD, "agents": AGENT, "always": ALWAYS}
_CURSOR_KEYS = {"globs": PATH, "alwaysapply": ALWAYS}
_KEYS = {
    # A rule that is moved here from another tool's folder keeps working.
    rules.KNOWLEDGE: _OWN_KEYS | _CURSOR_KEYS | {"applyto": PATH},
    rules.CLAUDE_RULES: {"paths": PATH},
    rules.CURSOR_RULES: _CURSOR_KEYS,
    rules.COPILOT_INSTRUCTIONS: {"applyto": PATH},
}


def read(path: str, kind: str) -> tuple[list[Trigger], list[Fault]]:
    data = b""
    try:
        data = files.read_stamped(path)[0]
        head = frontmatter.parse(files.decode(data))
    except OSError as error:
        # A knowledge file with no frontmatter is no rule, and whatever declares it will report it.
        is_rule = kind != rules.KNOWLEDGE or b"---" in data[:10]
        return [], [(1, "unreadable", files.cause(error))] if is_rule else []
    faults = [(head.fault[0], "frontmatter", head.fault[1])] if head.fault and not head.fields else []
    triggers = [
        trigger
        for key, trigger_kind in _KEYS[kind].items()
        if head.fields.get(key) is not None
        for trigger in _triggers(head, key, trigger_kind, faults)
    ]
    patterns = [value for each, value, _ in triggers if each == PATH]
    if patterns and all(pattern.startswith("!") for pattern in patterns):
        line = next(line for each, _, line in triggers if each == PATH)
        faults.append((line, "rule-value", 'globs with ! only take paths out; put "**" in front of them'))
    if kind == rules.KNOWLEDGE:
        return triggers, faults + _misspelt_keys(head)
    if kind != rules.CURSOR_RULES and globs.means_everything(patterns, globs.DIALECTS[kind]):
        return [(ALWAYS, "", triggers[0][2])], faults
    if triggers:
        return triggers, faults
    description = " ".join(str(head.fields.get("description") or "").split())
    if description and kind != rules.CLAUDE_RULES:
        return [(DESCRIPTION, one_line(description, 300), head.lines[("description",)])], faults
    # With neither, Cursor waits for the user to name the rule; the other tools always load it.
    return [] if kind == rules.CURSOR_RULES else [(ALWAYS, "", 1)], faults


def _triggers(head: frontmatter.Frontmatter, key: str, kind: str, faults: list[Fault]) -> list[Trigger]:
    value, line = head.fields[key], head.lines.get((key,), 1)
    if kind == ALWAYS:
        if switch(value) is None:
            faults.append((line, "rule-value", f"{head.spellings[key]} must be true or false"))
        return [(ALWAYS, "", line)] if switch(value) else []
    found = []
    for index, item in enumerate(value if isinstance(value, list) else [value]):
        item_line = head.lines.get((key, index), line)
        if isinstance(item, (dict, list, bool)):
            faults.append((item_line, "rule-value", f"{head.spellings[key]} must be a list of strings"))
            continue
        # Other tools join globs with commas even inside a list.
        texts = frontmatter.strings(item if kind == PATH or item is value else [item])
        found += [(kind, _forward_slashes(text) if kind == PATH else text, item_line) for text in texts]
    return found


def _forward_slashes(pattern: str) -> str:
    """A pattern typed on Windows; in any other, a backslash takes the meaning from the next character."""
    is_windows = "/" not in pattern and not any(f"\\{special}" in pattern for special in "[]{}()!")
    return pattern.replace("\\", "/") if is_windows else pattern


def _misspelt_keys(head: frontmatter.Frontmatter) -> list[Fault]:
    return [
        (head.lines[(key,)], "rule-key", f"{head.spellings[key]} triggers nothing; did you mean {meant}?")
        for key in head.fields
        if key not in _KEYS[rules.KNOWLEDGE] and (meant := near_match(key, _OWN_KEYS))
        if meant not in head.fields
    ]
