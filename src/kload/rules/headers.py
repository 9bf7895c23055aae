"""What a rule file's frontmatter says about when it applies, read as the file's own tool would."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from kload.formats import commands, frontmatter, globs, is_rule_copy
from kload.formats.frontmatter import Frontmatter
from kload.model import Problem
from kload.project.config import switch
from kload.rules import FORMATS, OPTION_KEYS, RuleOptions, Trigger, triggers
from kload.rules.triggers import Always, Description, PathGlob, ShellCommand
from kload.store import cache, files
from kload.store.text import near_match, one_line

if TYPE_CHECKING:
    from kload.model import Access, RuleKind

_CURSOR_KEYS: dict[str, type[Trigger]] = {"globs": PathGlob, "alwaysapply": Always}
_COPILOT_KEYS: dict[str, type[Trigger]] = {"applyto": PathGlob}
KEYS: dict[RuleKind, dict[str, type[Trigger]]] = {
    # A rule that is moved here from another tool's folder keeps working.
    "knowledge": triggers.BY_KEY | _CURSOR_KEYS | _COPILOT_KEYS,
    "claude-rules": {"paths": PathGlob},
    "cursor-rules": _CURSOR_KEYS,
    "copilot-instructions": _COPILOT_KEYS,
}
_CODING_AGENTS = ("coding-agent", "cloud-agent")  # as `excludeAgent` has called them over time
_ONLY_NEGATIVE = 'globs with ! only take paths out; put "**" in front of them'
_ACCESSES: tuple[Access, ...] = ("read", "write", "search")
# An option does nothing without one of these triggers.
OPTION_NEEDS = {
    "changed": ("commands", "finish"),
    "requires": ("commands", "finish"),
    "touches": ("paths",),
    "contains": ("paths",),
    "guard": ("paths",),
}


@dataclass(frozen=True)
class Header:
    triggers: tuple[Trigger, ...]
    options: RuleOptions
    problems: tuple[Problem, ...]
    is_copy: bool  # that `kload sync` made of another rule


def of_files(paths: list[str], kind: RuleKind, folder: str) -> dict[str, Header]:
    """Only the files that have changed are read again."""
    found = {}
    for path, stored in cache.parsed(
        f"{kind} headers {folder}", paths, lambda path: _stored(path, kind)
    ).items():
        found[path] = Header(
            tuple(triggers.BY_NAME[each["kind"]].from_fields(each) for each in stored["triggers"]),
            RuleOptions.from_fields(stored["options"]),
            tuple(map(Problem.from_fields, stored["problems"])),
            stored.get("is_copy", False),
        )
    return found


def _stored(path: str, kind: RuleKind) -> dict[str, Any]:
    reader = _Reader(path, kind)
    return {
        "triggers": [{"kind": trigger.kind, **trigger.as_fields()} for trigger in reader.read()],
        "options": reader.options.as_fields(),
        "problems": [problem.as_fields() for problem in reader.problems],
        "is_copy": reader.is_copy,
    }


class _Reader:
    def __init__(self, path: str, kind: RuleKind) -> None:
        self.path = path
        self.kind = kind
        self.options = RuleOptions()
        self.problems: list[Problem] = []
        self.is_copy = False

    def report(self, line: int, code: str, message: str) -> None:
        self.problems.append(Problem(self.path, line, code, message))

    def read(self) -> list[Trigger]:
        data = b""
        try:
            data = files.read_stamped(self.path)[0]
            text = files.decode(data)
        except OSError as error:
            # A knowledge file with no frontmatter is no rule, and whatever declares it will report it.
            if self.kind != "knowledge" or b"---" in data[:10]:
                self.report(1, "unreadable", files.cause(error))
            return []
        if self.kind == "cursor-rules" and is_rule_copy(text):
            self.is_copy = True
            return []
        head = frontmatter.parse(text)
        if head.fault and not head.fields:
            self.report(head.fault.line, "frontmatter", head.fault.message)
        found = []
        for key, trigger_kind in KEYS[self.kind].items():
            if head.fields.get(key) is not None:
                found += self._under_key(head, key, trigger_kind)
        patterns = [trigger for trigger in found if isinstance(trigger, PathGlob)]
        if patterns and all(pattern.value.startswith("!") for pattern in patterns):
            self.report(patterns[0].line, "rule-value", _ONLY_NEGATIVE)
        if self.kind == "knowledge":
            self._report_misspelt_keys(head, is_rule=bool(found))
            self._read_options(head, found)
            return [each for each in found if not isinstance(each, ShellCommand) or self._is_command(each)]
        return self._as_its_tool_reads(found, head)

    def _as_its_tool_reads(self, found: list[Trigger], head: Frontmatter) -> list[Trigger]:
        not_for = {agent.lower() for agent in frontmatter.strings(head.fields.get("excludeagent"))}
        if not not_for.isdisjoint(_CODING_AGENTS):
            self.options = RuleOptions(is_for_no_agent=True)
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

    def _read_options(self, head: Frontmatter, found: list[Trigger]) -> None:
        """In a file with no trigger, such words are somebody else's."""
        present = {trigger.key for trigger in found}
        given = set()
        for key, needed in OPTION_NEEDS.items() if found else ():
            if head.fields.get(key) is None:
                continue
            if present.isdisjoint(needed):
                message = f"{head.spellings[key]} does nothing without {' or '.join(needed)}"
                self.report(head.lines[(key,)], "rule-key", message)
            else:
                given.add(key)
        if not given:
            return

        def under(key: str, written_like: type[Trigger]) -> list[Trigger]:
            return self._under_key(head, key, written_like) if key in given else []

        self.options = RuleOptions(
            changed=self._changed(under("changed", PathGlob)),
            requires=self._requires(head) if "requires" in given else (),
            touches=self._touches(under("touches", ShellCommand)),
            contains=self._literals(head) if "contains" in given else (),
            guard=bool(under("guard", Always)),
        )
        if self.options.guard and self.options.touches and "write" not in self.options.touches:
            self.report(head.lines[("guard",)], "rule-key", "guard does nothing, as touches leaves out write")

    def _changed(self, patterns: list[Trigger]) -> tuple[str, ...]:
        usable = []
        for pattern in patterns:
            try:
                globs.compile(pattern.value.removeprefix("!"), FORMATS[self.kind].dialect)
                usable.append(pattern.value)
            except ValueError as error:
                self.report(pattern.line, "limit", f"this glob {error}; ignored")
        if usable and all(pattern.startswith("!") for pattern in usable):
            self.report(patterns[0].line, "rule-value", _ONLY_NEGATIVE)
        return tuple(usable)

    def _requires(self, head: Frontmatter) -> tuple[tuple[str, ...], ...]:
        value, line = head.fields["requires"], head.lines[("requires",)]
        if not isinstance(value, list):
            value = frontmatter.strings(value) if isinstance(value, str) else [value]
        requirements = []
        for index, item in enumerate(value):
            item_line = head.lines.get(("requires", index), line)
            alternatives = item if isinstance(item, list) else [item]
            if not alternatives or not all(isinstance(each, str) for each in alternatives):
                message = f"{head.spellings['requires']} must be a list of commands, or of lists of them"
                self.report(item_line, "rule-value", message)
                continue
            named = [ShellCommand(each.strip(), item_line) for each in alternatives]
            requirements.append(tuple(each.value for each in named if self._is_command(each)))
        return tuple(dict.fromkeys(filter(None, requirements)))

    def _is_command(self, named: Trigger) -> bool:
        fault = commands.fault_in(named.value)
        if fault:
            self.report(named.line, "rule-value", f"the command `{one_line(named.value)}` {fault}; ignored")
        return not fault

    def _touches(self, words: list[Trigger]) -> tuple[Access, ...]:
        for word in words:
            if word.value.lower() not in _ACCESSES:
                message = f"touches takes read, write and search, not {one_line(word.value)}; ignored"
                self.report(word.line, "rule-value", message)
        given = {word.value.lower() for word in words}
        return tuple(access for access in _ACCESSES if access in given)

    def _literals(self, head: Frontmatter) -> tuple[str, ...]:
        """Each is taken whole, since code has commas and quotes of its own."""
        value, line = head.fields["contains"], head.lines[("contains",)]
        literals = []
        for index, item in enumerate(value if isinstance(value, list) else [value]):
            if isinstance(item, (dict, list, bool)) or item in (None, ""):
                message = f"{head.spellings['contains']} must be a list of strings; put each in quotes"
                self.report(head.lines.get(("contains", index), line), "rule-value", message)
            else:
                literals.append(str(item))
        return tuple(literals)

    def _report_misspelt_keys(self, head: Frontmatter, *, is_rule: bool) -> None:
        for key in head.fields:
            is_known = key in KEYS["knowledge"] or key in OPTION_KEYS
            meant = "" if is_known else near_match(key, triggers.BY_KEY)
            if meant and meant not in head.fields:
                message = f"{head.spellings[key]} triggers nothing; did you mean {meant}?"
                self.report(head.lines[(key,)], "rule-key", message)
            elif not is_known and is_rule and misspelt_option(key):
                message = f"{head.spellings[key]} does nothing; did you mean {misspelt_option(key)}?"
                self.report(head.lines[(key,)], "rule-key", message)


def misspelt_option(key: str) -> str:
    """The option that an unknown key is probably meant to be, or nothing."""
    return "" if key in OPTION_KEYS else near_match(key, OPTION_KEYS)


def _with_slashes(pattern: str) -> str:
    """For a pattern typed on Windows. In any other, a backslash takes the meaning from the next character."""
    is_windows = "/" not in pattern and not any(f"\\{special}" in pattern for special in "[]{}()!")
    return pattern.replace("\\", "/") if is_windows else pattern
