"""The kinds of trigger. To add one, write its class and put it in `KINDS`; `Trigger` says what it needs."""

from __future__ import annotations

import os

from kload import formats
from kload.model import BeforeTool, Prompt, Spawn, Start, Stop
from kload.project.names import as_on_disk, covers
from kload.rules import Subject, Trigger
from kload.store import files, is_inside
from kload.store.text import folded_name, near_match

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Mapping, Sized

    from kload.model import Dialect, Event, Situation, Touch
    from kload.project import Project
    from kload.rules import Rule


class Always(Trigger):
    """Any context starts."""

    kind = "always"
    key = "always"
    written_as = "switch"
    rank = 3

    @classmethod
    def subjects(cls, event: Event, situation: Situation, project: Project) -> list[Subject]:
        return [Subject()] if isinstance(event, Start) else []


class Description(Trigger):
    """Another tool's rule with only a description. The model is told of it, and reads it if it sees fit.

    One in a subfolder is told of when anything in that folder is touched.
    """

    kind = "description"
    rank = 4

    @classmethod
    def subjects(cls, event: Event, situation: Situation, project: Project) -> list[Subject]:
        return Always.subjects(event, situation, project) + _touched(event, project)

    def index_keys(self, rule: Rule, filed: Mapping[str, Sized]) -> list[str]:
        return [""]

    @classmethod
    def lookup_keys(cls, subject: Subject, filed: Collection[str], project: Project) -> Iterable[str]:
        return [] if subject.touch else [""]

    def matches(self, rule: Rule, subject: Subject) -> bool:
        return True

    @property
    def sample(self) -> str:
        return ""  # the value is the rule's own text, which neither state nor report should hold


class Agent(Trigger):
    """The context runs as this agent."""

    kind = "agent"
    key = "agents"
    rank = 2
    awaits = "the agent {}"
    instruction = "as agent {}"

    @classmethod
    def subjects(cls, event: Event, situation: Situation, project: Project) -> list[Subject]:
        # On some hosts the agent can change with any prompt.
        return [Subject(situation.agent)] if isinstance(event, (Start, Prompt)) else []

    def matches(self, rule: Rule, subject: Subject) -> bool:
        return self.value == subject.text if rule.kind == "listed" else super().matches(rule, subject)

    def near_miss(self, rule: Rule, event: Event, situation: Situation, project: Project) -> str:
        if situation.agent and near_match(situation.agent, [self.value]):
            return f"it is for the agent {self.value}, and this is {situation.agent}"
        return ""


class Keyword(Trigger):
    """A prompt, or a subagent's task, has this word or phrase. A listed rule's is any substring."""

    kind = "keyword"
    key = "keywords"
    rank = 1
    awaits = "a prompt with {}"
    instruction = "when the task mentions {}"

    @classmethod
    def subjects(cls, event: Event, situation: Situation, project: Project) -> list[Subject]:
        if not (isinstance(event, (Prompt, Spawn)) and event.text):
            return []
        tags = project.config.trigger_ignore_tags
        whole = formats.keywords.searchable(event.text, tags)
        typed = formats.keywords.typed_part(event.text, tags)
        if typed == event.text:
            return [Subject(whole)]
        return [Subject(formats.keywords.searchable(typed, tags)), Subject(whole, is_pasted=True)]

    def index_keys(self, rule: Rule, filed: Mapping[str, Sized]) -> list[str]:
        return [self.sample if rule.kind == "listed" else formats.keywords.index_key(self.sample)]

    @classmethod
    def lookup_keys(cls, subject: Subject, filed: Collection[str], project: Project) -> Iterable[str]:
        folded = formats.keywords.folded(subject.text)
        if folded == subject.text:
            return [key for key in filed if key in folded]
        return [key for key in filed if key in folded or key in subject.text]  # a listed rule's is not folded

    def matches(self, rule: Rule, subject: Subject) -> bool:
        if rule.kind == "listed":
            return self.sample in subject.text
        return formats.keywords.occurs(self.sample, subject.text)

    @property
    def sample(self) -> str:
        before = " " if self.value[:1].isspace() else ""
        after = " " if self.value[-1:].isspace() else ""
        return before + formats.keywords.searchable(self.value) + after

    def near_miss(self, rule: Rule, event: Event, situation: Situation, project: Project) -> str:
        if not isinstance(event, (Prompt, Spawn)):
            return ""
        if self.sample in formats.keywords.searchable(event.text, project.config.trigger_ignore_tags):
            return f'"{self.value}" occurs only inside a longer word'
        whole = formats.keywords.searchable(event.text)
        if self.sample in whole or self.matches(rule, Subject(whole)):
            return f'"{self.value}" occurs only inside an element of triggerIgnoreTags'
        word = formats.keywords.with_other_ending(self.sample, event.text)
        return f'the prompt has "{word}", but the keyword is "{self.value}"' if word else ""


class PathGlob(Trigger):
    """The agent reads or writes a path that matches this glob.

    Of a rule's globs the last to match decides; `!` decides against.
    """

    kind = "path"
    key = "paths"
    written_as = "globs"
    rank = 0
    awaits = "a path that matches {}"
    instruction = "before touching {}"

    @classmethod
    def subjects(cls, event: Event, situation: Situation, project: Project) -> list[Subject]:
        return _touched(event, project)

    def index_keys(self, rule: Rule, filed: Mapping[str, Sized]) -> list[str]:
        """For each alternative, the least crowded of the names and endings that a match must have."""
        dialect = rule.format.dialect
        keys = []
        for glob in formats.globs.compile(formats.globs.unsigned(self.value, dialect, rule.base), dialect):
            keys.append(
                min(_keys_required_by(glob), key=lambda key: len(filed.get(key, ())), default=_ANY_PATH)
            )
        return keys

    @classmethod
    def lookup_keys(cls, subject: Subject, filed: Collection[str], project: Project) -> Iterable[str]:
        return keys_of_path(names_from(project.root, subject.text) or [os.path.basename(subject.text)])

    @classmethod
    def fired(cls, rule: Rule, subject: Subject) -> Trigger | None:
        trigger = cls.deciding(rule, subject.text, rule.format.dialect)
        return None if trigger and subject.touch and _narrowed_out(rule, subject.touch) else trigger

    @classmethod
    def deciding(cls, rule: Rule, path: str, dialect: Dialect) -> Trigger | None:
        names = names_from(rule.base, path)
        for trigger in reversed(rule.triggers) if names else ():
            if isinstance(trigger, cls):
                pattern = formats.globs.unsigned(trigger.value, dialect, rule.base)
                if covers(pattern, dialect, names, rule.base):
                    return None if formats.globs.is_negative(trigger.value, dialect) else trigger
        return None

    def shown(self, rule: Rule, project: Project) -> str:
        """A nested rule's glob starts from its own folder, and is spelled here from the project's root."""
        if rule.base == project.root:
            return self.value
        return formats.globs.under(project.shown(rule.base), self.value, rule.format.dialect, rule.base)

    def priority(self, rule: Rule, project: Project) -> tuple[int, int]:
        """The more of a path that a glob spells out, the more to the point its rule is."""
        spelled_out = sum(character.isalnum() for character in self.shown(rule, project))
        return (self.rank, -spelled_out) if spelled_out else (Always.rank, 0)

    def scope_note(self, rule: Rule, project: Project) -> str:
        patterns = [each.shown(rule, project) for each in rule.triggers if isinstance(each, PathGlob)]
        return "" if patterns == ["**"] else f"Applies to: {', '.join(patterns)}"

    def near_miss(self, rule: Rule, event: Event, situation: Situation, project: Project) -> str:
        for subject in _touched(event, project):
            slip = _slip_in_glob(self.value, rule, names_from(rule.base, subject.text))
            if subject.touch and self.deciding(rule, subject.text, rule.format.dialect) is self:
                reason = _narrowed_out(rule, subject.touch)
                slip = f"{self.value} matches {project.shown(subject.text)}, but {reason}" if reason else ""
            if slip:
                return slip
        return ""


class Extension(Trigger):
    """A touched file's name ends so. Only `fileTypeSkills` has these."""

    kind = "extension"
    rank = 0
    awaits = "a file that ends in {}"
    instruction = "before touching {} files"

    @classmethod
    def subjects(cls, event: Event, situation: Situation, project: Project) -> list[Subject]:
        return _touched(event, project)

    def index_keys(self, rule: Rule, filed: Mapping[str, Sized]) -> list[str]:
        return [self.value.rpartition(".")[2]]

    @classmethod
    def lookup_keys(cls, subject: Subject, filed: Collection[str], project: Project) -> Iterable[str]:
        return [os.path.basename(subject.text).lower().rpartition(".")[2]]

    def matches(self, rule: Rule, subject: Subject) -> bool:
        name = os.path.basename(subject.text).lower()
        return name == self.value or name.endswith("." + self.value.removeprefix("."))

    @classmethod
    def fired(cls, rule: Rule, subject: Subject) -> Trigger | None:
        """The last that matches, as with globs."""
        return super().fired(rule.replace(triggers=rule.triggers[::-1]), subject)

    def scope_note(self, rule: Rule, project: Project) -> str:
        folder = "" if rule.base == project.root else project.shown(rule.base) + "/"
        return "Applies to: " + ", ".join(folder + ending for ending in rule.values(Extension))


class ShellCommand(Trigger):
    """The agent is about to run this command."""

    kind = "command"
    key = "commands"
    rank = 0
    awaits = "the command {}"
    instruction = "before running {}"
    turns_back = True

    @classmethod
    def subjects(cls, event: Event, situation: Situation, project: Project) -> list[Subject]:
        return [Subject(words=step.words) for step in event.steps] if isinstance(event, BeforeTool) else []

    def index_keys(self, rule: Rule, filed: Mapping[str, Sized]) -> list[str]:
        return [formats.commands.index_key(self.value)]

    @classmethod
    def lookup_keys(cls, subject: Subject, filed: Collection[str], project: Project) -> Iterable[str]:
        return (
            [formats.commands.index_key(subject.text)]
            if subject.text
            else formats.commands.lookup_keys(subject.words)
        )

    def matches(self, rule: Rule, subject: Subject) -> bool:
        return self.value == subject.text or formats.commands.matches(self.value, subject.words)


class FinishOfTurn(Trigger):
    """The agent is about to end a turn in which it wrote files."""

    kind = "finish"
    key = "finish"
    written_as = "switch"
    rank = 0
    awaits = "the end of a turn with writes"
    instruction = "before you end a turn in which you wrote files"
    turns_back = True

    @classmethod
    def subjects(cls, event: Event, situation: Situation, project: Project) -> list[Subject]:
        return [Subject()] if isinstance(event, Stop) else []


KINDS: tuple[type[Trigger], ...] = (
    Always,
    Description,
    Agent,
    Keyword,
    PathGlob,
    Extension,
    ShellCommand,
    FinishOfTurn,
)
BY_NAME = {kind.kind: kind for kind in KINDS}
BY_RANK = sorted(KINDS, key=lambda kind: kind.rank)
BY_KEY = {kind.key: kind for kind in BY_RANK if kind.key}


# Paths

_ANY_PATH = "any"  # a key of the index, beside "/NAME" for a file or folder and "*EXTENSION"


MOST_SEARCHED_BYTES = 2_000_000  # of a file, for `contains`


def _touched(event: Event, project: Project) -> list[Subject]:
    touches = [touch.replace(path=by_real_root(touch.path, project)) for touch in event.touches]
    return [Subject(touch.path, touch) for touch in touches]


def by_real_root(path: str, project: Project) -> str:
    """A host may know the project by a link, as /tmp is one on macOS."""
    return as_on_disk(path if is_inside(path, project.root) else os.path.realpath(path), project.root)


def _narrowed_out(rule: Rule, touch: Touch) -> str:
    """Why `touches` or `contains` keeps a matching path from firing the rule, or nothing."""
    options = rule.options
    if options.touches and touch.how not in options.touches:
        return f"this is a {touch.how}, and touches has only {', '.join(options.touches)}"
    if not options.contains or any(literal in touch.text for literal in options.contains):
        return ""
    try:
        text = "" if touch.is_past else files.read_text(touch.path, MOST_SEARCHED_BYTES)
    except files.TooLarge:
        return ""  # a rule too many is better than one too few
    except OSError:
        text = ""
    if any(literal in text for literal in options.contains):
        return ""
    return f"the file contains none of {', '.join(options.contains)}"


def names_from(base: str, path: str) -> list[str]:
    """The names that lead from `base` to `path`; none if it lies elsewhere."""
    if path == base or not is_inside(path, base):
        return []
    return path[len(base.rstrip(os.sep)) + 1 :].split(os.sep)


def keys_of_path(names: list[str]) -> set[str]:
    keys = {_ANY_PATH, "*" + folded_name(names[-1]).rpartition(".")[2]}
    keys.update("/" + folded_name(name) for name in names)
    return keys


def _keys_required_by(glob: formats.globs.Glob) -> list[str]:
    keys = [
        "/" + name.lower() for name in reversed(glob) if isinstance(name, str) and name != formats.globs.DEEP
    ]
    last_name = glob[-1]
    if isinstance(last_name, list) and isinstance(last_name[-1], str) and "." in last_name[-1]:
        keys.append("*" + last_name[-1].lower().rpartition(".")[2])
    return keys


def _slip_in_glob(written: str, rule: Rule, names: list[str]) -> str:
    """Tries the usual slips, one at a time."""
    dialect = rule.format.dialect
    pattern, path = formats.globs.unsigned(written, dialect, rule.base), "/".join(names)

    def fits(changed: str, changed_path: str = path, read_as: Dialect = dialect) -> bool:
        try:
            return bool(names) and formats.globs.covers(changed, read_as, changed_path.split("/"))
        except ValueError:
            return False

    if formats.globs.is_negative(written, dialect):
        return f"{written} rules {path} out" if fits(pattern) else ""
    if fits(pattern):
        return ""  # so a later `!` glob decided, and will say so
    if names[-1:] == ["*"] and pattern.lstrip("./").startswith(path[:-1].lstrip(".")):
        return f"{written} covers only some of the files in {path[:-2]}; name one"
    if fits(pattern.lower(), path.lower()):
        return f"{written} differs from {path} in letter case"
    if dialect == "preload" and fits(pattern, read_as="rooted"):
        return f"pathPatterns takes the braces and brackets of {written} literally"
    folder, _, last = pattern.rpartition("/")
    for wider in (f"{folder}/**/{last}".lstrip("/"), f"**/{pattern}", f"{pattern}/**"):
        if fits(wider):
            return f"{written} does not match {path}; {wider} would"
    if any(character.isalnum() for character in folder) and fits(f"{folder}/*"):
        return f"{path} is in the right folder, but {os.path.basename(path)} does not match {last}"
    return ""
