"""What a rule file's frontmatter says about when it applies, read as the file's own tool would."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from kload.formats import frontmatter, globs
from kload.formats.frontmatter import Frontmatter
from kload.model import Problem
from kload.project.config import switch
from kload.rules import FORMATS, Trigger, triggers
from kload.rules.triggers import Always, Description, PathGlob
from kload.store import cache, files
from kload.store.text import near_match, one_line

if TYPE_CHECKING:
    from kload.model import RuleKind

_CURSOR_KEYS: dict[str, type[Trigger]] = {"globs": PathGlob, "alwaysapply": Always}
_COPILOT_KEYS: dict[str, type[Trigger]] = {"applyto": PathGlob}
_KEYS: dict[RuleKind, dict[str, type[Trigger]]] = {
    # A rule that is moved here from another tool's folder keeps working.
    "knowledge": triggers.BY_KEY | _CURSOR_KEYS | _COPILOT_KEYS,
    "claude-rules": {"paths": PathGlob},
    "cursor-rules": _CURSOR_KEYS,
    "copilot-instructions": _COPILOT_KEYS,
}


@dataclass(frozen=True)
class Header:
    triggers: tuple[Trigger, ...]
    problems: tuple[Problem, ...]


def of_files(paths: list[str], kind: RuleKind, folder: str) -> dict[str, Header]:
    """Only the files that have changed are read again."""
    found = {}
    for path, stored in cache.parsed(
        f"{kind} headers {folder}", paths, lambda path: _stored(path, kind)
    ).items():
        found[path] = Header(
            tuple(triggers.BY_NAME[each["kind"]].from_fields(each) for each in stored["triggers"]),
            tuple(map(Problem.from_fields, stored["problems"])),
        )
    return found


def _stored(path: str, kind: RuleKind) -> dict[str, list[dict[str, Any]]]:
    reader = _Reader(path, kind)
    return {
        "triggers": [{"kind": trigger.kind, **trigger.as_fields()} for trigger in reader.read()],
        "problems": [problem.as_fields() for problem in reader.problems],
    }


class _Reader:
    def __init__(self, path: str, kind: RuleKind) -> None:
        self.path = path
        self.kind = kind
        self.problems: list[Problem] = []

    def report(self, line: int, code: str, message: str) -> None:
        self.problems.append(Problem(self.path, line, code, message))

    def read(self) -> list[Trigger]:
        data = b""
        try:
            data = files.read_stamped(self.path)[0]
            head = frontmatter.parse(files.decode(data))
        except OSError as error:
            # A knowledge file with no frontmatter is no rule, and whatever declares it will report it.
            if self.kind != "knowledge" or b"---" in data[:10]:
                self.report(1, "unreadable", files.cause(error))
            return []
        if head.fault and not head.fields:
            self.report(head.fault.line, "frontmatter", head.fault.message)
        found = []
        for key, trigger_kind in _KEYS[self.kind].items():
            if head.fields.get(key) is not None:
                found += self._under_key(head, key, trigger_kind)
        patterns = [trigger for trigger in found if isinstance(trigger, PathGlob)]
        if patterns and all(pattern.value.startswith("!") for pattern in patterns):
            message = 'globs with ! only take paths out; put "**" in front of them'
            self.report(patterns[0].line, "rule-value", message)
        if self.kind == "knowledge":
            self._report_misspelt_keys(head)
            return found
        return self._as_its_tool_reads(found, head)

    def _as_its_tool_reads(self, found: list[Trigger], head: Frontmatter) -> list[Trigger]:
        patterns = [trigger.value for trigger in found if isinstance(trigger, PathGlob)]
        if self.kind != "cursor-rules" and globs.means_everything(patterns, FORMATS[self.kind].dialect):
            return [Always("", found[0].line)]
        if found:
            return found
        description = " ".join(str(head.fields.get("description") or "").split())
        if description and self.kind != "claude-rules":
            return [Description(one_line(description, 300), head.lines[("description",)])]
        # With neither, Cursor waits for the user to name the rule; the other tools always load it.
        return [] if self.kind == "cursor-rules" else [Always("", 1)]

    def _under_key(self, head: Frontmatter, key: str, kind: type[Trigger]) -> list[Trigger]:
        value, line = head.fields[key], head.lines.get((key,), 1)
        if kind.written_as == "switch":
            if switch(value) is None:
                self.report(line, "rule-value", f"{head.spellings[key]} must be true or false")
            return [kind("", line)] if switch(value) else []
        found = []
        for index, item in enumerate(value if isinstance(value, list) else [value]):
            item_line = head.lines.get((key, index), line)
            if isinstance(item, (dict, list, bool)):
                self.report(item_line, "rule-value", f"{head.spellings[key]} must be a list of strings")
            elif kind.written_as == "globs":
                # Other tools join globs with commas even inside a list.
                found += [kind(_with_slashes(text), item_line) for text in frontmatter.strings(item)]
            else:
                texts = frontmatter.strings([item] if isinstance(value, list) else item)
                found += [kind(text, item_line) for text in texts]
        return found

    def _report_misspelt_keys(self, head: Frontmatter) -> None:
        for key in head.fields:
            meant = "" if key in _KEYS["knowledge"] else near_match(key, triggers.BY_KEY)
            if meant and meant not in head.fields:
                message = f"{head.spellings[key]} triggers nothing; did you mean {meant}?"
                self.report(head.lines[(key,)], "rule-key", message)


def _with_slashes(pattern: str) -> str:
    """For a pattern typed on Windows. In any other, a backslash takes the meaning from the next character."""
    is_windows = "/" not in pattern and not any(f"\\{special}" in pattern for special in "[]{}()!")
    return pattern.replace("\\", "/") if is_windows else pattern
