"""Files that are too large: for kload to send, for a host to keep whole, or by the authoring ceilings."""

from __future__ import annotations

import os
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass

from kload import model
from kload.check.findings import titles
from kload.check.pages import LINT_FACTS, Page
from kload.check.repository import Repository
from kload.declared import definitions
from kload.engine import Budget, Cost, read, sources
from kload.engine.message import Offer
from kload.hosts.lint import InstructionLimit
from kload.hosts.wiring import wiring_of
from kload.model import Document, Owner, Problem, Situation, Start
from kload.project import Project
from kload.project.config import switch
from kload.rules import native
from kload.store import files, secrets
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
    for host, facts in LINT_FACTS.items():
        if facts.instruction_limit:
            yield from _cut_instructions(host, facts.instruction_limit, repository)
    for page in repository.of_kind("skill"):
        yield from _cut_skill(page)
    for skills in _skills_listed_together(repository):
        yield from _long_listing(skills)
    yield from _over_file_ceilings(repository)
    yield from _over_always_on_ceiling(repository)


# What kload would have to hold back


@dataclass(frozen=True)
class _DueTogether:
    occasion: str  # a key of _CHANNELS
    documents: list[Document]


def _over_capacity(repository: Repository) -> Iterator[Problem]:
    reasons: dict[tuple[str, int, str], dict[str, str]] = {}  # by the file, line and name; then by host
    for view in repository.views:
        for due in _due_together(repository, view):
            for document in _held_back(due, view):
                want = document.want
                by_host = reasons.setdefault((want.origin, want.line, want.name), {})
                by_host[view.profile.name] = document.detail
    for (file, line, name), by_host in reasons.items():
        first_reason = next(iter(by_host.values()))
        yield Problem(
            file, line, "over-capacity", f"{name} is held back on {titles(by_host)}: {first_reason}"
        )


def at_start(project: Project) -> list[Document]:
    """What kload sends to every session of this host."""
    documents = []
    for want in sources.wants((Start(),), Situation(), project):
        if not want.native and want.source in ("rules", "map"):
            documents.append(read.document(want, project))
    return documents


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


def _cut_instructions(host: str, limit: InstructionLimit, repository: Repository) -> Iterator[Problem]:
    """The host spends its bytes from the root down, so what it loses is a folder's own file."""
    kept = _kept_bytes(limit, repository)
    folders = [page.home for page in repository.of_kind("instructions") if page.home]
    for folder in dict.fromkeys(folders):
        page = _instructions_in(folder, limit, repository)
        if page is None:
            continue
        spent = _bytes_above(folder, limit, repository)
        lost = page.data[max(kept - spent, 0) :].lstrip()
        if not lost:
            continue
        line = page.data.count(b"\n", 0, len(page.data) - len(lost)) + 1
        text = secrets.redact(page.line(line).strip())
        where = "at the root" if folder == repository.root else f"in {repository.project.shown(folder)}/"
        message = (
            f"a {titles([host])} session {where} has {spent + len(page.data):,} bytes of "
            f"{limit.file_names[-1]} and keeps {kept:,}; it loses all from line {line} on: "
            f"{one_line(text, 60)}"
        )
        yield Problem(page.path, line, "agents-md-cut", message)


def _kept_bytes(limit: InstructionLimit, repository: Repository) -> int:
    path = repository.path(limit.config_file)
    try:
        if repository.project.refusal(path):
            return limit.default_bytes
        configured = tomllib.loads(files.read_text(path)).get(limit.config_key)
    except (OSError, ValueError, RecursionError):
        return limit.default_bytes
    if isinstance(configured, int) and configured > 0:
        return configured
    return limit.default_bytes


def _instructions_in(folder: str, limit: InstructionLimit, repository: Repository) -> Page | None:
    for name in limit.file_names:
        page = repository.page(os.path.join(folder, name))
        if page:
            return page
    return None


def _bytes_above(folder: str, limit: InstructionLimit, repository: Repository) -> int:
    total = 0
    while folder != repository.root:
        folder = os.path.dirname(folder)
        page = _instructions_in(folder, limit, repository)
        if page:
            total += len(page.data)
    return total


def _cut_skill(page: Page) -> Iterator[Problem]:
    """Reported at the first line that any host loses."""
    lines = page.data.count(b"\n")
    lines_kept = {}  # by host; the message names the one with the fewest bytes first
    for host in sorted(LINT_FACTS, key=lambda host: LINT_FACTS[host].skill_bytes):
        most_bytes = LINT_FACTS[host].skill_bytes
        if 0 < most_bytes < len(page.data):
            lines_kept[host] = page.data.count(b"\n", 0, most_bytes)
    for host, facts in LINT_FACTS.items():
        if 0 < facts.skill_lines < lines:
            lines_kept[host] = min(lines_kept.get(host, lines), facts.skill_lines)
    if lines_kept:
        size = f"{len(page.data):,} bytes in {lines:,} lines"
        message = f"at {size}, it is cut on {titles(lines_kept)} when the model picks it"
        yield Problem(page.path, min(lines_kept.values()) + 1, "skill-cut", message)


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


def _long_listing(skills: list[Page]) -> Iterator[Problem]:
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
            yield Problem(longest.path, longest.line_of("description"), "skill-listing", message)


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


def _over_always_on_ceiling(repository: Repository) -> Iterator[Problem]:
    """For the host that starts with the most words."""
    ceilings = repository.options.ceilings
    by_view = {view: always_on(view, repository) for view in repository.views}
    view = max(by_view, key=lambda view: sum(map(_words, by_view[view])))
    pages = by_view[view]
    excess = _excess([page.text for page in pages], ceilings["alwaysOnLines"], ceilings["alwaysOnWords"])
    if not excess:
        return
    message = f"every session of {view.profile.title} starts with {excess}"
    if len(pages) > 1:
        message += f", in this and {counted(len(pages) - 1, 'smaller file')}"
    yield Problem(max(pages, key=_words).path, 1, "always-on-size", message)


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


def always_on(view: Project, repository: Repository) -> list[Page]:
    """The project's files that the host loads by itself, what they import, and what kload adds."""
    wiring = wiring_of(view.profile.name)
    paths = [repository.path(name) for name in wiring.instruction_files]
    paths = [path for path in paths if os.path.exists(path)]
    if wiring.reads_first_only:
        paths = paths[:1]
    for rule in repository.rules:
        if rule.path and native.loading(rule.path, None, Situation(), view):
            paths.append(rule.path)
    for document in at_start(view):
        if document.path and document.want.source == "rules":
            paths.append(document.path)
    found: dict[str, Page] = {}
    for path in paths:  # grows, as imports nest
        page = repository.page(path)
        if page and page.path not in found:
            found[page.path] = page
            if wiring.lint.importing_files:
                paths += page.imports
    return list(found.values())
