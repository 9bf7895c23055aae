"""The managed block in an instruction file, for editors where no hook of ours runs.

It says where the knowledge lies and when it applies, never what it says.
"""

import os
import posixpath
import re
from collections.abc import Collection, Sequence

from kload import registry
from kload.declared import definitions
from kload.engine import read
from kload.formats import imports
from kload.hosts import rule_copies
from kload.hosts.wiring import wiring_of
from kload.model import Problem, Situation, Want
from kload.project import Project
from kload.project.gitignore import GitIgnore
from kload.rules import FORMATS, RuleOptions, inventory, native, select, triggers
from kload.setup import presence
from kload.setup.draft import Draft, Refusal, newline
from kload.store import is_inside

BEGIN = "<!-- KLOAD:BEGIN project-context"
END = "<!-- KLOAD:END project-context -->"
MAX_WORDS = 250
CURE = "kload init --block"  # for a block that is out of date
_FORMAT = 1
_FIRST_LINE = f"{BEGIN} format={_FORMAT} -->"
_MARKER = re.compile(rf"(?:^|(?<=\ufeff))(?:{BEGIN}[^\r\n]*|{END})", re.MULTILINE)

_COMMON_FILE = "AGENTS.md"  # which most editors read
_EDITOR_FILES = (_COMMON_FILE, "CLAUDE.md")

_INTRODUCTION = (
    "## Project knowledge",
    "",
    "Read each file below when its condition holds, unless its text is already in your context. Paths start"
    " at the project's root. If you cannot read one, name it and stop the work that depends on it.",
    "",
)
# For each kind of trigger, and for a skill that declares the file.
_CONDITIONS = {kind.kind: kind.instruction for kind in triggers.BY_RANK if kind.instruction}
_CONDITIONS["skill"] = "with skill {}"
# What a rule's options add to a condition.
_TOUCHES = ", to {} it"
_CONTAINS = ", if it contains {}"
_CHANGED = ", once you have changed {}"
_REQUIRES = ", and first run {}"
_PLACES = {
    ".claude/knowledge/": "the other files here say in their frontmatter when they apply",
    "knowledge.yaml": "before exploring; it maps the codebase",
    ".knowledge/": "search these notes before deciding something anew",
}
_ONLY_PLACE = "- `.claude/knowledge/`: each file here says in its frontmatter when it applies"
_MOST_VALUES = 3


def instruction_files() -> list[str]:
    """Those that some host or editor reads by itself."""
    names = list(_EDITOR_FILES)
    for host in registry.NAMES:
        names += wiring_of(host).instruction_files
    return list(dict.fromkeys(names))


def holders(draft: Draft, marker: str = BEGIN) -> list[str]:
    """The instruction files that have a block."""
    return [name for name in instruction_files() if marker in presence.text_of(draft, name)]


def write(draft: Draft, hosts: Sequence[str], project: Project, bridged: Collection[str]) -> None:
    """Renew every block there is, and add one wherever an editor or one of these hosts would find none.

    `bridged` names the rules of other tools that are about to be switched on.
    """
    body = _body(project, bridged)
    earlier_errors = len(draft.errors)
    targets = list(dict.fromkeys(_home(draft, name) for name in _targets(draft, hosts)))
    for name in targets:
        with draft.all_or_nothing("The block was not written there."), draft.editing(name) as file:
            file.text, moved = _with_block(file.text or "", body)
            if moved:
                draft.notes.append(f"{name}: lines that kload did not write go below the block.")
            draft.nothing_to_undo.add(file.path)
    if len(draft.errors) > earlier_errors:
        return
    for name in _needless_holders(draft, targets):
        with draft.all_or_nothing("Its block was left."), draft.editing(name) as file:
            file.text = _without_block(file.text or "")
            draft.notes.append(f"{name} needs no block of its own, since it imports {_home(draft, name)}.")
            draft.nothing_to_undo.add(file.path)


def stale(draft: Draft) -> dict[str, int]:
    """The files whose block does not say what `write` would, each with the block's line."""
    names = _team_holders(draft) if draft.has_project else []
    if not names:
        return {}
    project = Project(draft.root, registry.load(registry.NAMES[0]).PROFILE)
    wanted = _telling_lines(_body(project, ()))
    homes = [_home(draft, name) for name in names]
    doubled = [name for name in _needless_holders(draft, homes) if _home(draft, name) in names]
    found: dict[str, tuple[str, int]] = {}  # by real path, since one file may have two names
    for name in names:
        text = presence.text_of(draft, name)
        try:
            begin, end = _markers(text)
        except Refusal:
            continue  # not a block that this kload may judge
        if name in doubled or _telling_lines(text[begin.end() : end.start()].splitlines()) != wanted:
            found.setdefault(draft.locate(name), (name, text.count("\n", 0, begin.start()) + 1))
    return dict(found.values())


def drift(project: Project) -> list[Problem]:
    problems = []
    for name, line in stale(Draft(project.root)).items():
        path = os.path.join(project.root, *name.split("/"))
        problems.append(Problem(path, line, "block-drift", "the managed block is out of date"))
    return problems


def _telling_lines(lines: Sequence[str]) -> list[str]:
    """Without those that a formatter may add, or that depend on an empty folder, which a clone lacks."""
    ours = [line for line in lines if line and _is_our_line(line)]
    return [line for line in ours if not line.startswith("- `.claude/knowledge/`")]


# Which files get it


def _targets(draft: Draft, hosts: Sequence[str]) -> list[str]:
    def lacks_a_file(host: str) -> bool:
        return not any(_exists(draft, name) for name in wiring_of(host).instruction_files)

    targets = _team_holders(draft)
    # Hosts with a file of their own go first, since the block in it may serve the others too.
    for host in sorted(hosts, key=lacks_a_file):
        wiring = wiring_of(host)
        _add_target(draft, targets, presence.title(host), wiring.instruction_files, wiring.reads_first_only)
    if not targets or _exists(draft, ".cursor"):
        _add_target(draft, targets, "Cursor", _EDITOR_FILES, first_only=False)
    return targets


def _team_holders(draft: Draft) -> list[str]:
    names = [name for name in holders(draft) if _is_team_file(draft, name)]
    # A file that only mentions the marker, as in a sentence, has no block.
    return [name for name in names if _MARKER.search(presence.text_of(draft, name))]


def _needless_holders(draft: Draft, targets: Sequence[str]) -> list[str]:
    real = {draft.locate(name) for name in targets}
    return [name for name in _team_holders(draft) if draft.locate(name) not in real]


def _home(draft: Draft, name: str) -> str:
    """Where the block for this file's readers belongs: in a file that it imports, if they all see that."""
    passed = []
    while name not in passed:
        passed.append(name)
        name = _shared_import(draft, name) or name
    return name


def _shared_import(draft: Draft, name: str) -> str:
    own = next((each for each in FORMATS.values() if name in each.files), None)
    if own is None or own.imports is None:
        return ""
    # Only the file's own tool is sure to follow an import. Its other readers must read that file anyway.
    others = [wiring_of(host).instruction_files for host in registry.NAMES if host != own.source]
    for spelled in imports.named_in(presence.text_of(draft, name), own.imports):
        imported = posixpath.normpath(posixpath.join(posixpath.dirname(name), spelled))
        is_usable = imported in instruction_files() and _exists(draft, imported)
        is_read_by_all = all(imported in each for each in others if name in each)
        if is_usable and is_read_by_all and _is_team_file(draft, imported):
            return imported
    return ""


def _add_target(
    draft: Draft, targets: list[str], reader: str, candidates: Sequence[str], first_only: bool
) -> None:
    """Add to `targets` a file that this reader reads, unless one is there."""
    present = [name for name in candidates if name in targets or _exists(draft, name)]
    read = present[:1] if first_only else present
    if not candidates or set(read) & set(targets):
        return
    absent = [name for name in candidates if name not in present]
    absent.sort(key=lambda name: name != _COMMON_FILE)
    choices = list(read)
    if not (first_only and read):
        choices += [name for name in absent if not _would_hide_another(draft, name, targets)]
    for name in choices:
        if _is_team_file(draft, name):
            targets.append(name)
            return
    if read:
        draft.notes.append(f"{reader} gets no block: it reads {read[0]}, which is not the team's to edit.")
    else:
        draft.notes.append(f"{reader} gets no block: a new {absent[0]} would hide another instruction file.")


def _would_hide_another(draft: Draft, name: str, targets: Sequence[str]) -> bool:
    """Whether some host would read a new file of this name instead of the one that it reads now."""
    for host in registry.NAMES:
        wiring = wiring_of(host)
        order = list(wiring.instruction_files)
        present = [each for each in order if each in targets or _exists(draft, each)]
        if wiring.reads_first_only and present and name in order[: order.index(present[0])]:
            return True
    return False


def _exists(draft: Draft, name: str) -> bool:
    return os.path.lexists(os.path.join(draft.root, name))


def _is_team_file(draft: Draft, name: str) -> bool:
    """Neither somebody's personal file nor a link to one, or out of the project."""
    try:
        real = draft.locate(name)
    except Refusal:
        return False
    return not any(map(inventory.is_personal, (name, real)))


# Putting it into a text


def _with_block(text: str, body: Sequence[str]) -> tuple[str, list[str]]:
    """Also gives the lines of others that were in the block, and follow it."""
    line_end = newline(text)
    block = line_end.join([_FIRST_LINE, *body, END])
    if not _MARKER.search(text):
        if text.strip("\ufeff"):
            if not text.endswith("\n"):
                text += line_end
            text += line_end
        return text + block + line_end, []
    before, moved, after = _around_block(text)
    return before + line_end.join([block, *moved]) + after, moved


def _without_block(text: str) -> str:
    """The lines of others that were in the block stay."""
    line_end = newline(text)
    before, kept, after = _around_block(text)
    if kept:
        return before + line_end.join(kept) + after
    after = after.removeprefix(line_end)
    # The empty line above it stays where it alone parts two paragraphs.
    if before.endswith(line_end * 2) and (not after or after.startswith(line_end)):
        before = before.removesuffix(line_end)
    return before + after


def _around_block(text: str) -> tuple[str, list[str], str]:
    """What comes before the block, the lines of others in it, and what comes after."""
    begin, end = _markers(text)
    rest_of_first_line = begin[0].partition("-->")[2]
    inside = re.split(r"\r?\n", text[begin.end() : end.start()])
    others = [each for each in (rest_of_first_line, *inside) if not _is_our_line(each)]
    return text[: begin.start()], others, text[end.end() :]


def _markers(text: str) -> tuple[re.Match[str], re.Match[str]]:
    """Refuses a block that we cannot be sure of."""
    markers = list(_MARKER.finditer(text))
    line = text.count("\n", 0, markers[-1].start()) + 1 if markers else 0
    if len(markers) != 2 or markers[0][0] == END or markers[1][0] != END:
        raise Refusal(
            "the block needs one KLOAD:BEGIN line and then one KLOAD:END line; mend or delete them", line
        )
    begin, end = markers
    stated_format = re.search(r"format=(\d{1,9})", begin[0])
    if stated_format and int(stated_format[1]) > _FORMAT:
        raise Refusal("a newer kload wrote this block; upgrade kload", line)
    if "<!-- KIYO:" in text[begin.start() : end.end()]:
        raise Refusal("a KIYO block lies inside ours; move it out", line)
    return begin, end


def _is_our_line(line: str) -> bool:
    """Whether `_body` could have written it."""
    places = [f"- `{place}`: {when}" for place, when in _PLACES.items()]
    if line in (*_INTRODUCTION, *places, _ONLY_PLACE):
        return True
    values = "`[^`]*`(?:(?:,| or) `[^`]*`)*(?: and more)?"
    condition = "|".join(template.format(values) for template in _CONDITIONS.values())
    options = [template.format(values) for template in (_CONTAINS, _CHANGED, _REQUIRES)]
    options.append(_TOUCHES.format("(?:read|write|search| or )+"))
    phrase = f"(?:{condition})(?:{'|'.join(options)})*"
    return bool(re.fullmatch(f"- `[^`]+`: (?:always|(?:{phrase})(?:; (?:{phrase}))*)", line))


# What it says


def _body(project: Project, bridged: Collection[str]) -> list[str]:
    """Always-on files come first; the folders stand in for the files that do not fit in `MAX_WORDS`."""
    # It is committed, so it must come out the same for each teammate, and in any subfolder.
    project = Project(project.root, project.profile, mutes=False)
    rule_copies.keep_to_the_teams_settings(project, {})
    gitignore = GitIgnore(project)
    places = []
    for place, when in _PLACES.items():
        covers = gitignore.covers_folder if place.endswith("/") else gitignore.covers
        if os.path.exists(f"{project.root}/{place}") and not covers(place.rstrip("/")):
            places.append(f"- `{place}`: {when}")
    places = places or [_ONLY_PLACE]
    room = MAX_WORDS - _count_words(_FIRST_LINE, *_INTRODUCTION, *places, END)

    conditions = _conditions(project, bridged)
    chosen = []
    for name in sorted(conditions, key=lambda name: (conditions[name] != "always", name)):
        line = f"- `{name}`: {conditions[name]}"
        if _count_words(line) <= room and not gitignore.covers(name):
            room -= _count_words(line)
            chosen.append(line)
    return [*_INTRODUCTION, *chosen, *places]


def _count_words(*lines: str) -> int:
    return len(" ".join(lines).split())


def _conditions(project: Project, bridged: Collection[str]) -> dict[str, str]:
    """When each file applies, in words, by its path from the project's root."""
    conditions = {}
    options = {rule.path: rule.options for rule in inventory.every(project) if rule.kind == "knowledge"}
    for path, values in _triggers(project, bridged).items():
        name = project.shown(path)
        if _may_be_named(path, project) and name not in instruction_files():
            condition = _in_words(values, options.get(path, RuleOptions()))
            if condition:
                conditions[name] = condition
    return conditions


def _triggers(project: Project, bridged: Collection[str]) -> dict[str, dict[str, list[str]]]:
    """By path, the values of each kind of trigger."""
    found: dict[str, dict[str, list[str]]] = {}
    coming = [rule for rule in inventory.every(project, every_source=True) if rule.name in bridged]
    for rule in (*inventory.every(project), *coming):
        if select.is_excluded(rule, project) or native.left_out(rule, Situation(), project):
            continue
        for trigger in rule.triggers:
            found.setdefault(rule.path, {}).setdefault(trigger.kind, []).append(trigger.shown(rule, project))
    for kind in definitions.KINDS:
        for owner in definitions.every(kind, project):
            if not project.in_project(owner.path):
                continue
            for name in owner.declared:
                path = read.document(Want("declared", name, "", origin=owner.path), project).path
                found.setdefault(path, {}).setdefault(kind, []).append(owner.name)
    return found


def _may_be_named(path: str, project: Project) -> bool:
    """Whether it is a file that every clone has and may read."""
    if not is_inside(path, project.root) or not is_inside(os.path.realpath(path), project.root):
        return False
    if inventory.is_personal(path) or inventory.is_personal(os.path.realpath(path)):
        return False
    return os.path.isfile(path) and not project.refusal(path) and _is_plain(project.shown(path))


def _in_words(by_kind: dict[str, list[str]], options: RuleOptions) -> str:
    if "always" in by_kind:
        return "always"
    phrases = []
    for kind, template in _CONDITIONS.items():
        values = _quoted(by_kind.get(kind, ()))
        if values:
            phrases.append(template.format(_listed(values)) + _options_in_words(kind, options))
    return "; ".join(phrases)


def _options_in_words(kind: str, options: RuleOptions) -> str:
    """A narrowing that cannot be told in full is left out: a file read in vain beats one that is missed."""
    words = ""
    if kind == triggers.PathGlob.kind:
        if options.touches:
            words += _TOUCHES.format(" or ".join(options.touches))
        if _can_be_told(options.contains):
            words += _CONTAINS.format(" or ".join(_quoted(options.contains)))
    elif kind in triggers.BY_NAME and triggers.BY_NAME[kind].turns_back:
        if _can_be_told(options.changed):
            words += _CHANGED.format(_listed(_quoted(options.changed)))
        required = [" or ".join(_quoted(each)) for each in options.requires if _quoted(each)]
        if required:
            words += _REQUIRES.format(_listed(required))
    return words


def _can_be_told(values: Sequence[str]) -> bool:
    return 0 < len(values) <= _MOST_VALUES and all(map(_is_plain, values))


def _quoted(values: Sequence[str]) -> list[str]:
    return [f"`{value}`" for value in dict.fromkeys(values) if _is_plain(value)]


def _listed(values: Sequence[str]) -> str:
    listed = ", ".join(values[:_MOST_VALUES])
    return f"{listed} and more" if len(values) > _MOST_VALUES else listed


def _is_plain(text: str) -> bool:
    """Whether it stays text between backticks."""
    return text.isprintable() and len(text) <= 200 and "`" not in text and "<!--" not in text
