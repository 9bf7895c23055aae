"""Files that are too large: for kload to send, for a host to keep whole, or by the authoring ceilings."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from kload import model
from kload.check.findings import titles
from kload.check.pages import LINT_FACTS, Page
from kload.check.repository import AS_THE_TEAM, Repository, unmuted
from kload.declared import definitions
from kload.engine import Budget, Cost, read, sources
from kload.engine.message import Offer
from kload.hosts.wiring import wiring_of
from kload.model import Document, Owner, Problem, Situation, Start
from kload.project import Project
from kload.project.config import switch
from kload.rules import inventory, native, select
from kload.rules.native import LoadedFile
from kload.rules.triggers import Extension, PathGlob
from kload.store import secrets
from kload.store.text import counted, one_line

# The kinds of channel that can carry documents on each occasion.
_CHANNELS = {
    "agent": ("append", "standing", "rewrite"),
    "skill": ("append", "deny"),
    "start": ("append", "standing"),
    "rule": ("append",),
}
_BLOCK = re.compile(
    r"^<!-- (KLOAD|KIYO):BEGIN project-context.*?^<!-- \1:END project-context -->", re.M | re.S
)


def problems(repository: Repository) -> Iterator[Problem]:
    yield from _over_capacity(repository)
    for view in repository.views:
        if LINT_FACTS[view.profile.name].cuts_instructions:
            for problem in _cut_instructions(view, repository):
                yield from repository.on_host(view.profile.name, problem)
    for page in repository.of_kind("skill"):
        yield from repository.on_hosts(partial(_cut_skill, page))
    for skills in _skills_listed_together(repository):
        yield from _long_listing(skills, repository)
    yield from _over_file_ceilings(repository)
    by_view = {view: always_on(view, repository) for view in repository.views}
    yield from repository.on_hosts(partial(_over_always_on_ceiling, by_view, repository.options.ceilings))


# What kload would have to hold back


@dataclass(frozen=True)
class _DueTogether:
    occasion: str  # a key of _CHANNELS
    documents: list[Document]


def _over_capacity(repository: Repository) -> Iterator[Problem]:
    reasons: dict[tuple[str, int, str], dict[str, str]] = {}  # by the file, line and name; then by host
    for view in repository.views:
        for due in _due_together(repository, view):
            if not _is_judged(due, view):
                continue
            for document in _held_back(due, view):
                want = document.want
                by_host = reasons.setdefault((want.origin, want.line, want.name), {})
                by_host[view.profile.name] = document.detail
    for (file, line, name), by_host in reasons.items():
        yield from repository.on_hosts(partial(_held_on, file, line, name, by_host))


def _held_on(
    file: str, line: int, name: str, reasons: dict[str, str], hosts: Sequence[str]
) -> Problem | None:
    concerned = [host for host in reasons if host in hosts]
    if not concerned:
        return None
    message = f"{name} is held back on {titles(concerned)}: {reasons[concerned[0]]}"
    return Problem(file, line, "over-capacity", message)


def _is_judged(due: _DueTogether, project: Project) -> bool:
    """A host that gets copies has narrow channels, which concern only a project that has those copies."""
    profile = project.profile
    if due.occasion == "agent" and not profile.reaches_subagents:
        return False
    if not profile.rule_copies:
        return True
    if not os.path.isdir(os.path.join(project.root, profile.rule_copies)):
        return False
    return due.occasion != "rule" or all(
        cause.trigger not in (PathGlob.kind, Extension.kind) for cause in due.documents[0].want.causes
    )


def at_start(project: Project) -> list[Document]:
    """What kload sends to every session of this host."""
    documents: dict[str, Document] = {}  # one of each text
    for want in sources.wants((Start(),), AS_THE_TEAM, project):
        if not (want.native or want.withheld) and want.source in ("rules", "map"):
            document = read.document(want, project)
            documents.setdefault(document.essence or want.key, document)
    return list(documents.values())


def _due_together(repository: Repository, project: Project) -> Iterator[_DueTogether]:
    yield _DueTogether("start", at_start(project))
    declared: dict[tuple[Owner, str], list[Document]] = {}
    for document in repository.documents[project]:
        want = document.want
        if want.owner:
            declared.setdefault((want.owner, want.origin), []).append(document)
        elif want.source == "rules" and not want.native:
            yield _DueTogether("rule", [document])
    for (owner, _), documents in declared.items():
        yield _DueTogether(owner.kind, documents)


def _held_back(due: _DueTogether, project: Project) -> list[Document]:
    """Spends the budget and the host's roomiest channel as delivery does."""
    budget = Budget.whole(project)
    documents = [document for document in due.documents if document.status == "ok"]
    documents.sort(key=lambda document: (model.SOURCES.index(document.want.source), document.want.priority))
    affordable, held = [], []
    for document in documents:
        objection = budget.objection(Cost.of(document))
        if objection:
            held.append(document.replace(status="held", detail=objection))
        else:
            budget.spend(Cost.of(document))
            affordable.append(document)
    return [*held, *_roomiest(due.occasion, project).filled(affordable, [], project).left_over]


def _roomiest(occasion: str, project: Project) -> Offer:
    usable = [channel for channel in project.profile.channels if channel.kind in _CHANNELS[occasion]]
    channel = max(usable, key=lambda channel: channel.capacity * channel.parts)
    return Offer(channel, channel.parts)


# What a host cuts


def _cut_instructions(view: Project, repository: Repository) -> Iterator[Problem]:
    """The host spends its bytes from the root down, so what it loses is a folder's own file."""
    bridged = {rule.path: rule for rule in inventory.every(view)}
    for folder in dict.fromkeys(page.home for page in repository.of_kind("instructions") if page.home):
        session = unmuted(folder, view.profile.name)
        loaded = [
            each for each in hosts_own(session, repository) if os.path.dirname(each.path) in session.chain
        ]
        own = next((each for each in loaded if os.path.dirname(each.path) == folder), None)
        if own is None and loaded:  # those above it may have taken all the bytes
            own = _first_instructions(folder, view)
            loaded += [own] if own else []
        page = repository.page(own.path) if own else None
        if own is None or page is None or not own.is_cut or not page.text[len(own.text) :].strip():
            continue
        rule = bridged.get(own.path)
        if rule and not select.is_excluded(rule, view):
            continue  # kload sends the rest
        line = page.line_at(len(page.text) - len(page.text[len(own.text) :].lstrip()))
        where = "at the root" if folder == repository.root else f"in {repository.project.shown(folder)}/"
        size = sum(os.path.getsize(each.path) for each in loaded)
        kept = sum(len(each.text.encode(errors="replace")) for each in loaded)
        but = ", which exclude keeps kload from sending" if rule else ""
        message = (
            f"a {view.profile.title} session {where} has {size:,} bytes of {os.path.basename(own.path)} "
            f"and keeps {kept:,}; it loses all from line {line} on{but}: "
            f"{one_line(secrets.redact(page.line(line).strip()), 60)}"
        )
        yield Problem(page.path, line, "agents-md-cut", message)


def _first_instructions(folder: str, view: Project) -> LoadedFile | None:
    """The file that the host would take from this folder, with none of its text."""
    for name in wiring_of(view.profile.name).instruction_files:
        if os.path.isfile(os.path.join(folder, name)):
            return LoadedFile(os.path.join(folder, name), "", is_cut=True)
    return None


def _cut_skill(page: Page, hosts: Sequence[str]) -> Problem | None:
    """Reported at the first line that any host loses."""
    lines = page.data.count(b"\n")
    lines_kept = {}  # by host; the message names the one with the fewest bytes first
    for host in sorted(hosts, key=lambda host: LINT_FACTS[host].skill_bytes):
        most_bytes = LINT_FACTS[host].skill_bytes
        if 0 < most_bytes < len(page.data):
            lines_kept[host] = page.data.count(b"\n", 0, most_bytes)
    for host in hosts:
        most_lines = LINT_FACTS[host].skill_lines
        if 0 < most_lines < lines:
            lines_kept[host] = min(lines_kept.get(host, lines), most_lines)
    if not lines_kept:
        return None
    size = f"{len(page.data):,} bytes in {counted(lines, 'line')}"
    message = f"at {size}, it is cut on {titles(lines_kept)} when the model picks it"
    return Problem(page.path, min(lines_kept.values()) + 1, "skill-cut", message)


def _skills_listed_together(repository: Repository) -> list[list[Page]]:
    """The project's own, and those of each plugin in it."""
    own = {}
    for skill in definitions.every("skill", repository.project):
        page = repository.page(skill.path)
        if page:
            own[page.path] = page
    by_plugin: dict[str, list[Page]] = {}
    for page in repository.of_kind("skill"):
        plugin = "" if page.home else repository.plugin_of(page)
        if plugin:
            by_plugin.setdefault(plugin, []).append(page)
    return [list(own.values()), *by_plugin.values()]


def _long_listing(skills: list[Page], repository: Repository) -> Iterator[Problem]:
    listed = [page for page in skills if not switch(page.field("disablemodelinvocation"))]
    total = 0
    for page in listed:
        total += len(f"- {os.path.basename(page.folder)}: {page.field('description')}\n")
    for host, facts in LINT_FACTS.items():
        if 0 < facts.skill_listing_characters < total:
            longest = max(listed, key=lambda page: len(page.field("description")))
            message = (
                f"the listing of {counted(len(listed), 'skill')} takes {total:,} characters; "
                f"{titles([host])} has about {facts.skill_listing_characters:,} in a 200K window, "
                "and drops descriptions to fit. This one is the longest"
            )
            problem = Problem(longest.path, longest.line_of("description"), "skill-listing", message)
            yield from repository.on_host(host, problem)


# The authoring ceilings


def _over_file_ceilings(repository: Repository) -> Iterator[Problem]:
    ceilings = repository.options.ceilings
    for page in repository.of_kind("skill"):
        excess = _excess([page.text], ceilings["skillLines"], ceilings["skillWords"])
        if excess:
            yield Problem(page.path, 1, "skill-size", excess)
    for page in repository.of_kind("instructions"):
        block = _BLOCK.search(page.text)
        if block is None:
            continue
        excess = _excess([block[0]], 0, ceilings["blockWords"])
        if excess:
            yield Problem(
                page.path, page.line_at(block.start()), "block-size", f"the managed block has {excess}"
            )


def _over_always_on_ceiling(
    by_view: dict[Project, list[Page]], ceilings: dict[str, int], hosts: Sequence[str]
) -> Problem | None:
    """For the host that starts with the most words."""
    views = [view for view in by_view if view.profile.name in hosts]
    view = max(views, key=lambda view: sum(map(_words, by_view[view])))
    pages = by_view[view]
    excess = _excess([page.text for page in pages], ceilings["alwaysOnLines"], ceilings["alwaysOnWords"])
    if not excess:
        return None
    message = f"every session of {view.profile.title} starts with {excess}"
    if len(pages) > 1:
        message += f", in this and {counted(len(pages) - 1, 'smaller file')}"
    return Problem(max(pages, key=_words).path, 1, "always-on-size", message)


def _words(page: Page) -> int:
    return len(page.text.split())


def _excess(texts: list[str], most_lines: int, most_words: int) -> str:
    """Every line counts, and a word is any run of non-blank characters. A ceiling of 0 is none."""
    lines = words = 0
    for text in texts:
        words += len(text.split())
        lines += text.count("\n")
        if text and not text.endswith("\n"):
            lines += 1
    over = []
    if 0 < most_lines < lines:
        over.append(f"{lines:,} lines (ceiling {most_lines:,})")
    if 0 < most_words < words:
        over.append(f"{words:,} words (ceiling {most_words:,})")
    return " and ".join(over)


def hosts_own(view: Project, repository: Repository, situation: Situation = AS_THE_TEAM) -> list[LoadedFile]:
    """The project's files that the host loads by itself at the start, imports included."""
    found = {}
    for file in native.files_at_start(situation, view):
        if os.path.isabs(file.path) and repository.holds(file.path):
            found[os.path.realpath(file.path)] = file
    return list(found.values())


def always_on(view: Project, repository: Repository) -> list[Page]:
    """Those, and what kload adds."""
    paths = [file.path for file in hosts_own(view, repository)]
    paths += [each.path for each in at_start(view) if each.path and each.want.source == "rules"]
    pages = filter(None, map(repository.page, paths))
    return list({page.path: page for page in pages}.values())
