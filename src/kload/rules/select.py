"""From the rules that fired to wants: with their imports, and marked where the host has the text already."""

from __future__ import annotations

import os

from kload.formats import SKILL_FOLDER_NOTE, globs, is_skill_file
from kload.model import Cause, Problem, Want
from kload.project import names, once_per_project
from kload.project.config import switch
from kload.record import Record
from kload.rules.triggers import Agent, Always, Description
from kload.store.text import first_few, one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from kload.declared.definitions import Definition
    from kload.formats.imports import Import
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
        return not want.guards, not want.native, bool(want.withheld), want.is_incidental, want.priority

    @property
    def is_ours(self) -> bool:
        """Whether it falls to us to send it."""
        return not (self.want.native or self.want.withheld)


def wants(hits: list[Hit], situation: Situation, project: Project) -> list[Want]:
    """The rules of `hits` must have their paths."""
    whole, described, searched = [], [], []
    for hit in hits:
        if is_excluded(hit.rule, project):
            whole += _if_cut(hit, situation, project)
        elif hit.rule.values(Description):
            described.append(_candidate(hit, situation, project))
        elif hit.is_only_named:
            searched.append(_candidate(hit, situation, project))
        else:
            whole += _with_imports(hit, situation, project)
    # A host may load a rule for a search too.
    whole += [each for each in searched if each.want.native]
    chosen: dict[str, _Candidate] = {}
    for each in whole:
        if _waits_for_host(each) or _is_being_read(each):
            continue
        if each.real not in situation.has and _is_within_another(each, whole, project):
            continue
        if each.real not in chosen or each.precedence() < chosen[each.real].precedence():
            chosen[each.real] = each
    found = [each.want for each in chosen.values()]
    found += _indexes([each for each in described if each.is_ours], project)
    unread = [each for each in searched if each.is_ours and each.real not in chosen]
    found += _pointer(unread, situation, project)
    for each in chosen.values():
        skills = [other.skill for other in whole if other.skill and other.real == each.real]
        if skills and skills[0].declared:
            from kload.rules import listed_files

            found += listed_files.declared_by(skills[0], each.want, project)
    return found


def _with_imports(hit: Hit, situation: Situation, project: Project) -> list[_Candidate]:
    """Each file is a want of its own, so that the host's loading, trust and the budget apply to each."""
    first, style = _candidate(hit, situation, project), hit.rule.format.imports
    if style is None or first.want.withheld or mute_on(hit.rule, project):
        return [first]
    from kload.formats import imports
    from kload.rules import native

    def is_followed(rule: Rule) -> bool:
        if is_excluded(rule, project) or mute_on(rule, project):
            return False
        return not native.left_out(rule, situation, project)

    followed = imports_of(hit.rule, project, is_followed)
    if followed and native.left_out(hit.rule, situation, project):
        return [first]  # this host loads it regardless, but that does not make its imports ours to send
    if len(followed) > imports.MOST_IMPORTS:
        message = f"imports more than {imports.MOST_IMPORTS} files; the rest are not read"
        project.report(Problem(hit.rule.path, 1, "limit", message))
    found = [first]
    for rule in followed[: imports.MOST_IMPORTS]:
        if not is_excluded(rule, project) and os.path.getsize(rule.path):
            found.append(_candidate(hit.replace(rule=rule), situation, project))
    return [each for each in found if each.real in situation.has or not _says_nothing(each, project)]


def _says_nothing(candidate: _Candidate, project: Project) -> bool:
    """As a file that only imports others. One that cannot be read is kept, so that it is reported."""
    from kload.rules import native

    rule = candidate.hit.rule
    return bool(native.text_of(rule.path, project, rule.asker)) and not native.essence_of(rule, project)


def imports_of(rule: Rule, project: Project, is_followed: Callable[[Rule], bool] | None = None) -> list[Rule]:
    """The files that it leads to. One that we may not read is among them, but leads no further."""
    from kload.formats import imports
    from kload.rules import native

    askers = {rule.path: rule.asker}

    def goes_on(file: Import) -> bool:
        imported = _as_import(rule, file, project)
        askers[file.path] = imported.asker
        return is_followed is None or is_followed(imported)

    def text_of(path: str) -> str:
        return native.text_of(path, project, askers[path])

    style = rule.format.imports
    followed = imports.followed(rule.path, style, text_of, goes_on) if style else []
    return [_as_import(rule, file, project) for file in followed]


def _as_import(rule: Rule, file: Import, project: Project) -> Rule:
    return rule.replace(
        name=project.shown(file.path),
        path=file.path,
        origin=file.importer,
        # What a project's file leads to needs trust, even if the user's own rule led to that file.
        by_project=rule.by_project or any(map(project.in_project, file.importers)),
        is_import=True,
    )


def _waits_for_host(candidate: _Candidate) -> bool:
    """The read of a file that does not exist fails, and the host will load the rule for a later one."""
    touch = candidate.hit.touch if candidate.want.native else None
    return touch is not None and touch.how == "read" and not os.path.exists(touch.path)


def _is_being_read(candidate: _Candidate) -> bool:
    """A folder's instruction file covers itself, and the read brings its text."""
    touch = candidate.hit.touch
    is_opened = touch is not None and touch.tool in ("read", "cat") and touch.path == candidate.want.path
    return is_opened and candidate.is_ours


def _is_within_another(candidate: _Candidate, others: list[_Candidate], project: Project) -> bool:
    """As an AGENTS.md is within a CLAUDE.md that adds a few lines to it. The engine finds plain copies."""
    rule = candidate.hit.rule
    if not (rule.format.files and candidate.is_ours):
        return False
    from kload.rules import native

    own = native.essence_of(rule, project)
    for other in others if own else ():
        is_beside = other.hit.rule.format.files and other.hit.rule.base == rule.base
        if is_beside and other.is_ours:
            larger = native.essence_of(other.hit.rule, project)
            if len(own) < len(larger) and own in larger and not mute_on(other.hit.rule, project):
                return True
    return False


def _candidate(hit: Hit, situation: Situation, project: Project) -> _Candidate:
    rule, skill, real = hit.rule, None, os.path.realpath(hit.rule.path)
    if rule.kind == "listed":
        from kload.rules import listed_files

        skill = listed_files.skill_of(rule, project)
    want = _want(hit, skill, project)
    # Asking the host is slow, and needless for a text that is there. In a project that shares no files
    # between tools, it is done only when a context starts.
    may_be_the_hosts = project.config.rule_sources or rule.format.source or isinstance(hit.trigger, Always)
    if (may_be_the_hosts or project.profile.rule_copies) and real not in situation.has:
        want = _as_the_host_has_it(want, hit, situation, project)
    return _Candidate(hit, want, real, skill)


def _as_the_host_has_it(want: Want, hit: Hit, situation: Situation, project: Project) -> Want:
    from kload.rules import native

    loading = native.loading(hit.rule, hit.touch, situation, project)
    # What the host attaches to a write comes after it, which is too late for a guard.
    if loading and want.guards and loading.touched:
        loading = None
    if loading and not loading.lines:
        return want.replace(
            native=True,
            is_assumed=not loading.is_seen,
            assumed_for=loading.touched,
            detail=loading.detail(project.profile.title),
            guards=False,
            # We restore it only where the host will not load it again by itself.
            lifetime="until compaction" if loading.comes_back else want.lifetime,
        )
    reason_to_leave_out = native.left_out(hit.rule, situation, project)
    if reason_to_leave_out:
        return want.replace(withheld="excluded", detail=reason_to_leave_out, guards=False)
    if loading:
        return want.replace(hosts_lines=loading.lines, detail=loading.detail(project.profile.title))
    if hit.touch and native.may_put_back(hit.rule, situation, project):
        return want.replace(lifetime="until compaction")
    return want


def _if_cut(hit: Hit, situation: Situation, project: Project) -> list[_Candidate]:
    """A file in `exclude` is never sent, but the part that the host loads must not pass for all of it."""
    if not hit.rule.format.files or hit.is_only_named:
        return []
    from kload.rules import native

    loading = native.loading(hit.rule, hit.touch, situation, project)
    if not (loading and loading.is_cut):
        return []
    detail = f"{loading.detail(project.profile.title)}, and exclude keeps kload from sending the rest"
    want = _want(hit, None, project).replace(withheld="cut", detail=detail, guards=False)
    return [_Candidate(hit, want, os.path.realpath(hit.rule.path), None)]


def _want(hit: Hit, skill: Definition | None, project: Project) -> Want:
    rule, trigger, touch, config = hit.rule, hit.trigger, hit.touch, project.config
    standing = config.injection_method == "systemPrompt" and not trigger.turns_back
    with_prompt = config.injection_method == "chatMessage" and not touch and not trigger.turns_back
    # A rule that turns a call back comes again with the next such call.
    is_restored = (standing or config.persist_after_compaction) and not trigger.turns_back
    if rule.kind == "listed" and not config.injection_method and isinstance(trigger, (Always, Agent)):
        is_restored = True  # it belongs to the system prompt, which no compaction touches
    guards_writes = config.guard_writes or rule.options.guard
    return Want(
        "rules",
        rule.name,
        reason(hit, project),
        path=rule.path,
        origin=rule.origin,
        line=1 if rule.is_import else trigger.line,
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
        announce=config.asks_for_toasts,
        is_listed=rule.kind == "listed",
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
    # A folder's AGENTS.md holds there by itself, and most hosts never read the file that imports it.
    if hit.rule.is_import and hit.rule.path != os.path.join(hit.rule.base, "AGENTS.md"):
        said += f", imported by {project.shown(hit.rule.origin)}"
    return one_line(said + (", in pasted text" if hit.is_pasted else ""))


def _note(hit: Hit, project: Project) -> str:
    sentences = [one_line(hit.trigger.scope_note(hit.rule, project))]
    if is_skill_file(hit.rule.path):
        sentences.append(one_line(SKILL_FOLDER_NOTE + os.path.dirname(hit.rule.path), 4_096))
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
    parts = (project.shown(project.in_own_checkout(rule.path)) if rule.path else rule.name).split("/")
    leading = [parts[:count] for count in range(1, len(parts) + 1)]
    known = {names.normal("/".join(each)) for each in leading}
    # `AGENTS.md` means the root's file, and not those of the same name in other folders.
    if rule.is_import or os.path.basename(rule.path) not in rule.format.files:
        own_path = project.in_own_checkout(rule.path) if rule.path else ""
        known |= names.of_file(rule.name, own_path, project.root)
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
    first = next(iter(unnamed.values())).want
    text = f"{_POINTER_HEAD}: {first_few(rules, _MOST_NAMED)}.\n"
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
