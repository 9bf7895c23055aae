"""Every key of kload.json and preload-skills.json, and how layers of them are read.

A bad key costs that key, and a bad file that file.
"""

from __future__ import annotations

import os

from kload.model import Problem
from kload.record import Record
from kload.store import files, jsontext
from kload.store.text import did_you_mean

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Mapping
    from typing import Any, Generic, Literal, TypeVar

    T = TypeVar("T")
    Minification = Literal["standard", "aggressive"]
else:
    T = None
    Generic = {None: object}  # so that `Generic[T]` needs no import of `typing`

MIB = 1024 * 1024
ENVIRONMENT = "environment"
RULE_SOURCES = ("claude", "cursor", "copilot", "agents-md", "gemini")
_SOURCE_PUNCTUATION = "@:/._+~=#%,[]-"
IGNORED_TAGS = (
    "session-history",
    "session-history-since",
    "compartment_examples_from_other_projects",
    "compartment",
    "project-memory",
    "user-profile",
    "draft",
)


def switch(value: object) -> bool | None:
    """True or false in any usual spelling; None for anything else."""
    word = str(value).strip().lower()
    if word in ("1", "true", "yes", "on"):
        return True
    return False if word in ("0", "false", "no", "off") else None


def whole_number(value: object) -> int | None:
    """Also where it is written as a string, or as `12.0`; None for anything else."""
    digits = str(value).strip().removesuffix(".0")
    return int(digits) if digits.isascii() and digits.isdigit() and len(digits) < 12 else None


# Each parser gives a value in its key's own type, or raises ValueError with what was expected.


def _expect(value: T | None, expected: str) -> T:
    if value is None:
        raise ValueError(expected)
    return value


def boolean(value: object) -> bool:
    return _expect(switch(value), "true or false")


def _strings(value: object) -> tuple[str, ...]:
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, list) or not all(isinstance(item, str) and "\0" not in item for item in items):
        raise ValueError("a list of strings")
    return tuple(items)


def _words(value: object) -> tuple[str, ...]:
    return tuple(word.strip().lower() for item in _strings(value) for word in item.split(","))


def _object(value: object) -> Mapping[str, object]:
    return _expect(value if isinstance(value, dict) else None, "an object")


def _list_of_rules(value: object) -> object:
    """`rules.listed` judges these entry by entry."""
    return value


def _token_count(value: object) -> int:
    return _expect(whole_number(str(value).replace(",", "")), "a whole number")


def _minification(value: object) -> Minification | None:
    word = str(value).strip().lower()
    if word == "aggressive":
        return "aggressive"
    if word == "standard" or _expect(switch(value), 'true, false, "standard" or "aggressive"'):
        return "standard"
    return None


def _version(value: object) -> str:
    parts = value.strip().split(".") if isinstance(value, str) else []
    if not 0 < len(parts) <= 3 or not all(
        part.isascii() and part.isdigit() and len(part) < 9 for part in parts
    ):
        raise ValueError('a version in quotes, such as "1.2.0"')
    return ".".join(parts)


def _package_source(value: object) -> str:
    """It is shown in a command that a user may paste, so it can be no option, second word or shell syntax."""
    text = value.strip() if isinstance(value, str) else ""
    is_plain = all(each.isascii() and (each.isalnum() or each in _SOURCE_PUNCTUATION) for each in text)
    if not is_plain or not 0 < len(text) <= 200 or not (text[0].isalnum() or text[0] in "./"):
        raise ValueError(
            f"a URL, path or package name, in at most 200 letters, digits and {_SOURCE_PUNCTUATION}"
        )
    return text


class Number:
    def __init__(self, least: int, most: int) -> None:
        self.least = least
        self.most = most

    def __call__(self, value: object) -> int:
        number = whole_number(value)
        if number is None or not self.least <= number <= self.most:
            raise ValueError(f"a whole number from {self.least:,} to {self.most:,}")
        return number


class Choice:
    """One of some words, in any letter case. The key's annotation has them as a `Literal`."""

    def __init__(self, *words: str, expected: str = "") -> None:
        self.words = words
        self.expected = expected or "one of " + ", ".join(words)

    def __call__(self, value: object) -> Any:
        for word in self.words:
            if word.lower() == str(value).strip().lower():
                return word
        raise ValueError(self.expected)


class Key(Generic[T]):
    """A key, and the attribute of `Config` that gives its value.

    A `shared` key may stand in preload-skills.json too. For those, as in that tool, any file of the project's
    outranks any of the user's.
    """

    def __init__(
        self,
        name: str,
        parse: Callable[[object], T],
        default: Any,
        variable: str = "",
        *,
        shared: bool = False,
    ) -> None:
        self.name = name
        self.parse = parse
        self.default = default
        self.variable = variable  # of the environment, which overrides the files
        self.shared = shared

    def __get__(self, config: Config, owner: object) -> T:
        layer = config.layer_of(self.name)
        value: T = layer.values[self.name] if layer else self.default
        return value


class Layer(Record):
    """One file of configuration, or the environment."""

    file: str
    folder: str = ""  # the project folder that it configures; empty for the user's own
    text: str = ""
    values: Mapping[str, Any] = {}  # by `Key.name`, parsed
    given: Collection[str] = ()  # the keys that it names, even where their values do not count
    faults: tuple[Problem, ...] = ()  # found in reading it

    def problem(self, key: str, code: str, message: str) -> Problem:
        return Problem(self.file, jsontext.line_of(self.text, key), code, message)

    def with_fault(self, line: int, code: str, message: str) -> Layer:
        return self.replace(faults=(*self.faults, Problem(self.file, line, code, message)))

    def without(self, key: str) -> Layer:
        return self.replace(values={name: value for name, value in self.values.items() if name != key})


class Config:
    """`layers` are the kload.json files and the environment, weakest first."""

    # Declared knowledge
    knowledge_dirs = Key(
        "knowledgeDirs", _strings, ("{cwd}/.claude/knowledge", "{claude}/knowledge"), "KLOAD_KNOWLEDGE_DIRS"
    )
    agent_dirs = Key("agentDirs", _strings, ("{cwd}/.claude/agents", "{claude}/agents"))
    skill_dirs = Key("skillDirs", _strings, ("{cwd}/.claude/skills", "{claude}/skills"))
    auto_discover = Key("autoDiscover", boolean, True, "KLOAD_AUTODISCOVER")
    discover_depth = Key("discoverDepth", Number(0, 100), 12)
    warn_stale = Key("warnStale", boolean, True, "KLOAD_WARN_STALE")
    trigger: Key[Literal["declared", "explicit"]] = Key(
        "trigger", Choice("declared", "explicit"), "declared", "KLOAD_TRIGGER"
    )
    inject = Key("inject", boolean, False, "KLOAD_INJECT")
    announce_on_prompt = Key("announceOnPrompt", boolean, True, "KLOAD_ANNOUNCE")
    inject_via: Key[Literal["prompt", "context"] | None] = Key(
        "injectVia", Choice("prompt", "context"), None, "KLOAD_INJECT_VIA"
    )
    show_tokens = Key("showTokens", boolean, False)
    color: Key[Literal["auto", "always", "never"]] = Key("color", Choice("auto", "always", "never"), "auto")
    max_file_bytes = Key("maxFileBytes", Number(0, 16 * MIB), MIB)
    max_context_bytes = Key("maxContextBytes", Number(1024, MIB), 0)  # by default, the host's own figure
    strict_utf8 = Key("strictUtf8", boolean, False)
    agent_defaults = Key("agentDefaults", _object, {})
    agent_overrides = Key("agentOverrides", _object, {})
    debug = Key("debug", boolean, False, shared=True)
    # Rules
    rule_sources = Key("ruleSources", _words, (), shared=True)
    exclude = Key("exclude", _strings, (), shared=True)
    guard_writes = Key("guardWrites", boolean, False, shared=True)
    skills = Key("skills", _list_of_rules, None, shared=True)
    file_type_skills = Key("fileTypeSkills", _list_of_rules, None, shared=True)
    agent_skills = Key("agentSkills", _list_of_rules, None, shared=True)
    path_patterns = Key("pathPatterns", _list_of_rules, None, shared=True)
    content_triggers = Key("contentTriggers", _list_of_rules, None, shared=True)
    groups = Key("groups", _list_of_rules, None, shared=True)
    conditional_skills = Key("conditionalSkills", _list_of_rules, None, shared=True)
    trigger_ignore_tags = Key("triggerIgnoreTags", _strings, IGNORED_TAGS, shared=True)
    skill_settings = Key("skillSettings", _object, {}, shared=True)
    injection_method: Key[Literal["systemPrompt", "chatMessage"] | None] = Key(
        "injectionMethod",
        Choice("systemPrompt", "chatMessage", expected="systemPrompt or chatMessage"),
        None,
        shared=True,
    )
    max_tokens = Key("maxTokens", _token_count, 0, shared=True)
    use_summaries = Key("useSummaries", boolean, False, shared=True)
    use_minification = Key("useMinification", _minification, None, shared=True)
    show_toasts = Key("showToasts", boolean, True, shared=True)
    enable_tools = Key("enableTools", boolean, True, shared=True)
    analytics = Key("analytics", boolean, False, shared=True)
    persist_after_compaction = Key("persistAfterCompaction", boolean, True, shared=True)
    # The map. At its largest it still fits what every host takes at one event.
    max_map_bytes = Key("maxMapBytes", Number(1024, 65_536), 12_000)
    # Memory
    associations: Key[Literal["off", "strict", "normal", "loose"]] = Key(
        "associations", Choice("off", "strict", "normal", "loose"), "normal"
    )
    auto_checkpoint = Key("autoCheckpoint", boolean, True)
    push_checkpoints = Key("pushCheckpoints", boolean, False)
    # A team's kload
    min_version = Key("minVersion", _version, "")
    install_from = Key("installFrom", _package_source, "")
    # kload check
    check = Key("check", _object, {})

    def __init__(self, layers: tuple[Layer, ...] = (), preload: Layer | None = None) -> None:
        self.layers = layers
        self.preload = preload  # the preload-skills.json that counts
        every = (preload, *layers) if preload else layers
        self.shared_layers = sorted(every, key=lambda layer: bool(layer.folder))

    @property
    def asks_for_toasts(self) -> bool:
        """Those of preload-skills are off unless the key is set."""
        return self.show_toasts and self.layer_of("showToasts") is not None

    def layer_of(self, name: str) -> Layer | None:
        """The layer whose value counts; None where the default does."""
        for layer in reversed(self.shared_layers if KEYS[name].shared else self.layers):
            if name in layer.values:
                return layer
        return None

    def value(self, name: str) -> object:
        return KEYS[name].__get__(self, Config)

    def is_given(self, name: str) -> bool:
        return any(name in layer.given for layer in self.shared_layers)

    @property
    def lists_rules(self) -> bool:
        return any(not layer.values.keys().isdisjoint(LIST_KEYS) for layer in self.shared_layers)


KEYS: dict[str, Key[Any]] = {key.name: key for key in vars(Config).values() if isinstance(key, Key)}
LIST_KEYS = tuple(name for name, key in KEYS.items() if key.parse is _list_of_rules)


def read_file(path: str, folder: str) -> Layer:
    layer = Layer(path, folder)
    try:
        layer = layer.replace(text=files.read_text(path, MIB))
        data = jsontext.loads_jsonc(layer.text)
    except OSError as error:
        return layer.with_fault(1, "config-syntax", f"{files.cause(error)}; the file is ignored")
    except ValueError as error:
        fault = jsontext.describe(error)
        return layer.with_fault(fault.line, "config-syntax", f"{fault.message}; the file is ignored")
    if not isinstance(data, dict):
        return layer.with_fault(1, "config-syntax", "must hold one JSON object; the file is ignored")
    by_lower_case = {name.lower(): key for name, key in KEYS.items()}
    given, unknown = [], []
    for spelling, value in data.items():
        key = by_lower_case.get(spelling.strip().lower())
        if key and value is not None:
            given.append((spelling, key, value))
        elif not key and not spelling.startswith(("$", "_", "//")):
            unknown.append(spelling)
    layer = _parsed(layer, given)
    problems = list(layer.faults)
    for spelling in unknown[:20]:
        hint = did_you_mean(spelling, KEYS)
        problems.append(layer.problem(spelling, "config-key", f"unknown key {spelling}{hint}"))
    for name in layer.values.get("ruleSources", ()):
        if name not in RULE_SOURCES:
            message = f"ruleSources has no {name}; choose from {', '.join(RULE_SOURCES)}"
            problems.append(layer.problem("ruleSources", "config-value", message))
    return layer.replace(faults=tuple(problems))


def of_values(values: Mapping[str, object], folder: str) -> Layer:
    """A project's layer that is in no file yet."""
    return _parsed(Layer("", folder), [(name, KEYS[name], value) for name, value in values.items()])


def read_environment() -> Layer:
    given: list[tuple[str, Key[Any], object]] = []
    for key in KEYS.values():
        text = os.environ.get(key.variable) if key.variable else None
        if text and key.parse is _strings:
            given.append((key.variable, key, [path for path in text.split(os.pathsep) if path]))
        elif text:
            given.append((key.variable, key, text))
    return _parsed(Layer(ENVIRONMENT), given)


def _parsed(layer: Layer, given: list[tuple[str, Key[Any], object]]) -> Layer:
    """`given` has each key as it was spelled, the key itself, and its value as written."""
    values, problems = {}, []
    for spelling, key, value in given:
        try:
            values[key.name] = key.parse(value)
        except ValueError as expected:
            problems.append(
                layer.problem(spelling, "config-value", f"{spelling} must be {expected}; ignored")
            )
    return layer.replace(values=values, given=[key.name for _, key, _ in given], faults=tuple(problems))
