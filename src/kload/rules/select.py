"""From the rules that fired to wants: each text once, none that is excluded, and none that the host loads."""

from __future__ import annotations

import os

from kload.formats import frontmatter, globs, is_skill_file
from kload.model import Cause, Want
from kload.project import names, once_per_project
from kload.project.config import switch
from kload.record import Record
from kload.rules import native
from kload.rules.triggers import Description
from kload.store import files
from kload.store.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.declared.definitions import Definition
    from kload.model import Shaping, Situation
    from kload.project import Project
    from kload.rules import Hit, Rule

_INDEX_NAME = "index of rules"
POINTER_NAME = "rules of a search"
_POINTER_HEAD = "kload: some of these files have rules, which come when you read or write them"
_MOST_NAMED = 10
_INDEX_HEAD = "Read each of these rules before you do what it describes"


class _Candidate(Record):
    hit: Hit
    want: Want
    real: str  # its path, with links resolved
    skill: Definition | None

    def precedence(self) -> tuple[object, ...]:
        """Of several candidates for one file, the lowest wins."""
        want = self.want
        return not want.guards, not want.native, want.is_incidental, want.priority


def wants(
    hits: list[Hit], situation: Situation, project: Project, *, with_copies: bool = False
) -> list[Want]:
    """The rules of `hits` must have their paths."""
    whole, described, searched = [], [], []
    for hit in hits:
        if is_excluded(hit.rule, project):
            continue
        candidate = _candidate(hit, situation, project)
        if hit.is_only_named and not hit.rule.values(Description):
            searched.append(candidate)
        elif not hit.rule.values(Description):
            whole.append(candidate)
        elif not candidate.want.native:
            described.append(candidate)
    copies = set() if with_copies else _copies(whole, situation, project)
    chosen: dict[str, _Candidate] = {}
    for each in whole:
        if each.want.path in copies or (each.want.native and not _host_will_load(each, situation)):
            continue
        if each.real not in chosen or each.precedence() < chosen[each.real].precedence():
            chosen[each.real] = each
    found = [each.want for each in chosen.values()] + _indexes(described, project)
    found += _pointer([each for each in searched if each.real not in chosen], situation, project)
    for each in chosen.values():
        skills = [other.skill for other in whole if other.skill and other.real == each.real]
        if skills and skills[0].declared:
            from kload.rules import listed_files

            found += listed_files.declared_by(skills[0], each.want, project)
    return found


def _host_will_load(candidate: _Candidate, situation: Situation) -> bool:
    """Whether to leave a rule to the host, which loads none for a read of a file that does not exist.

    If we have sent the rule ourselves, it stays ours, so that we restore it after a compaction.
    """
    touch = candidate.hit.touch
    read_fails = touch is not None and touch.how == "read" and not os.path.exists(touch.path)
    return not read_fails and candidate.real not in situation.has


def _candidate(hit: Hit, situation: Situation, project: Project) -> _Candidate:
    rule, skill = hit.rule, None
    if rule.kind == "listed":
        from kload.rules import listed_files

        skill = listed_files.skill_of(rule, project)
    want = _want(hit, skill, project)
    load = native.loading(rule, hit.touch, situation, project) if rule.format.source else None
    # What the host attaches to a write comes after it, which is too late for a guard.
    if load and not (want.guards and load.tools):
        # We restore it only where the host will not load it again by itself.
        want = want.replace(
            native=True, guards=False, lifetime=want.lifetime if load.once else "until compaction"
        )
    return _Candidate(hit, want, os.path.realpath(rule.path), skill)


def _want(hit: Hit, skill: Definition | None, project: Project) -> Want:
    rule, trigger, touch, config = hit.rule, hit.trigger, hit.touch, project.config
    standing = config.injection_method == "systemPrompt" and not trigger.turns_back
    with_prompt = config.injection_method == "chatMessage" and not touch and not trigger.turns_back
    # A rule that turns a call back comes again with the next such call.
    is_restored = (standing or config.persist_after_compaction) and not trigger.turns_back
    guards_writes = config.guard_writes or rule.options.guard
    return Want(
        "rules",
        rule.name,
        reason(hit, project),
        path=rule.path,
        origin=rule.origin,
        line=trigger.line,
        by_project=rule.by_project,
        causes=(_cause(hit, project),),
        moment="prompt" if with_prompt else None,
        priority=_priority(hit, project),
        lifetime="restored" if is_restored else "until compaction",
        shape=_shape(rule, skill, project),
        note=_note(hit, project),
        guards=trigger.turns_back or (guards_writes and touch is not None and touch.how == "write"),
        may_guard=guards_writes,
        standing=standing,
        announce=config.show_toasts,
    )


def _priority(hit: Hit, project: Project) -> tuple[int, ...]:
    if hit.rule.kind == "listed":
        return 0, hit.rule.order
    return (2 if hit.is_pasted else 1), *hit.trigger.priority(hit.rule, project)


def _cause(hit: Hit, project: Project) -> Cause:
    cause = Cause(
        hit.trigger.kind,
        hit.trigger.sample,
        is_conditional=bool(hit.rule.conditions),
        is_incidental=hit.is_incidental,
    )
    if hit.touch is None:
        return cause
    # From the root, so that it still holds when the session moves into another worktree.
    return cause.replace(path=hit.touch.path.removeprefix(project.root + os.sep), how=hit.touch.how)


def reason(hit: Hit, project: Project) -> str:
    if hit.rule.conditions:
        return "condition " + " and ".join(map(str, hit.rule.conditions))
    said = f"{hit.trigger.kind} {hit.trigger.shown(hit.rule, project)}".rstrip()
    if hit.touch:
        said += f": {hit.touch.how} of {project.shown(hit.touch.path)}"
    return one_line(said + (", in pasted text" if hit.is_pasted else ""))


def _note(hit: Hit, project: Project) -> str:
    sentences = [one_line(hit.trigger.scope_note(hit.rule, project))]
    if is_skill_file(hit.rule.path):
        sentences.append(one_line(f"Paths in this skill start from {os.path.dirname(hit.rule.path)}", 4_096))
    return "; ".join(filter(None, sentences))


def _shape(rule: Rule, skill: Definition | None, project: Project) -> tuple[Shaping, ...]:
    summarise = project.config.use_summaries
    for name in (rule.name, rule.name.removesuffix(".md"), skill.name if skill else rule.name):
        own = project.config.skill_settings.get(name)
        if isinstance(own, dict) and switch(own.get("useSummary")) is not None:
            summarise = bool(switch(own["useSummary"]))
    steps: list[Shaping] = []
    if not (rule.kind == "listed" and is_skill_file(rule.path)):
        steps.append("body")
    if rule.path.lower().endswith(".mdc"):
        steps.append("mdc links")
    if summarise:
        steps.append("summary")
    if project.config.use_minification:
        steps.append(project.config.use_minification)
    return tuple(steps)


# Rules that are switched off: for everybody by `exclude`, or for one user by `kload off`


def mute_on(rule: Rule, project: Project) -> str:
    return project.mute_on(Want("rules", rule.name, "", rule.path))


def is_excluded(rule: Rule, project: Project) -> bool:
    """By name, or by a path, folder or glob from the project's root."""
    if not project.config.exclude:
        return False
    parts = (project.shown(rule.path) if rule.path else rule.name).split("/")
    leading = [parts[:count] for count in range(1, len(parts) + 1)]
    known = {names.normal("/".join(each)) for each in leading}
    # `AGENTS.md` means the root's file, and not those of the same name in other folders.
    if not rule.format.file_name:
        known |= names.of_file(rule.name, rule.path, project.root)
    if not known.isdisjoint(_excluded_names(project)):
        return True
    if names.ignores_case(project.root):
        leading = [[name.lower() for name in each] for each in leading]
    return any(globs.matches(glob, each) for glob in _excluded_globs(project) for each in leading)


@once_per_project
def _excluded_names(project: Project) -> set[str]:
    return {names.normal(entry).rstrip("/") for entry in project.config.exclude}


@once_per_project
def _excluded_globs(project: Project) -> list[globs.Glob]:
    found = []
    for written in project.config.exclude:
        entry = written.lower() if names.ignores_case(project.root) else written
        if not set(entry).isdisjoint("*?[{"):
            try:
                found += globs.compile(entry.replace("\\", "/").rstrip("/"), "rooted")
            except ValueError:
                continue
    return found


# Teams keep a copy of one rule in each tool's folder. A context needs its text once.


def text_of(path: str, project: Project) -> str:
    """What copies have in common: the text below the frontmatter. Nothing where it may not be read."""
    if project.refusal(path, by_project=project.in_project(path)):
        return ""
    try:
        return frontmatter.split(files.read_text(path))[1].replace("\r\n", "\n").strip()
    except OSError:
        return ""


def _copies(candidates: list[_Candidate], situation: Situation, project: Project) -> set[str]:
    """The paths of those that repeat a rule which the context has, or is about to get."""
    candidates = [each for each in candidates if each.hit.rule.kind != "listed"]
    if len({each.hit.rule.kind for each in candidates}) < 2:
        return set()
    present = {
        each.real: each.want.path for each in candidates if each.want.native or each.real in situation.has
    }
    due = {}
    for each in sorted(candidates, key=_Candidate.precedence):
        if each.real not in present and not mute_on(each.hit.rule, project):
            due[each.real] = each.want.path
    seen = {text_of(path, project) for path in present.values()} if due else set()
    copies = set()
    for path in due.values():
        text = text_of(path, project)
        if text and text in seen:
            copies.add(path)
        seen.add(text)
    return copies


# A search only names the rules of the files that it passes


def _pointer(searched: list[_Candidate], situation: Situation, project: Project) -> list[Want]:
    """One line, which names each rule at most once in a context."""
    unnamed: dict[str, _Candidate] = {}
    for each in sorted(searched, key=_Candidate.precedence):
        is_known = each.real in situation.has or f"named:{each.real}" in situation.has
        if not is_known and not mute_on(each.hit.rule, project):
            unnamed.setdefault(each.real, each)
    if not unnamed:
        return []
    rules = [one_line(each.hit.rule.name, 100) for each in unnamed.values()]
    more = f", and {len(rules) - _MOST_NAMED} more" if len(rules) > _MOST_NAMED else ""
    first = next(iter(unnamed.values())).want
    text = f"{_POINTER_HEAD}: {', '.join(rules[:_MOST_NAMED])}{more}.\n"
    covers = tuple(f"named:{real}" for real in unnamed)
    return [
        Want("rules", POINTER_NAME, first.reason, text=text, priority=(3,), lifetime="once", covers=covers)
    ]


# Rules with only a description cost one line each, in an index


def index_name(rule: Rule, project: Project) -> str:
    """A folder below the session's has an index of its own, which comes when the folder is first touched."""
    return _INDEX_NAME if rule.base in project.chain else f"{_INDEX_NAME} in {project.shown(rule.base)}"


def _indexes(described: list[_Candidate], project: Project) -> list[Want]:
    indexes: dict[str, dict[str, Hit]] = {}
    for each in described:
        rule = each.hit.rule
        if not mute_on(rule, project):
            indexes.setdefault(index_name(rule, project), {}).setdefault(rule.identity, each.hit)
    return [_index(name, list(hits.values()), project) for name, hits in indexes.items()]


def _index(name: str, hits: list[Hit], project: Project) -> Want:
    start = "" if project.cwd == project.root else f" (paths start at {one_line(project.root)})"
    text = f"{_INDEX_HEAD}{start}:\n"
    for hit in hits:
        text += f"- {one_line(project.shown(hit.rule.path))}: {hit.rule.values(Description)[0]}\n"
    first = hits[0].rule
    causes = (_cause(hits[0], project).replace(how=None, is_incidental=False),)
    return Want(
        "rules",
        name,
        Description.kind,
        text=text,
        origin=first.origin,
        line=first.line,
        priority=(1, Description.rank),
        causes=causes,
    )
