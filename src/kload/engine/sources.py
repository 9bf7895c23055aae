"""Sources turn events into wants. Each is one module, imported only where it could have something to say."""

from __future__ import annotations

import os
import sys

from kload import errorlog
from kload.model import AfterTool, BeforeTool, Prompt, SkillLoad, Start, Stop
from kload.project import folders
from kload.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Protocol

    from kload.model import Document, Event, HookCall, Situation, Source, Want
    from kload.project import Project
    from kload.rules.requirements import Review
    from kload.rules.work import Work

    class SourceModule(Protocol):
        def wants(self, event: Event, situation: Situation, project: Project) -> list[Want]:
            """What this event calls for. It writes nothing but caches, and reports faults to the project.

            A start comes for every context, subagents too, and again on resume and after compaction.
            """

        def survey(self, project: Project) -> list[Want]:
            """Every lasting want that it could ever raise here, having asked for all the trust it needs."""


def has_rules(project: Project) -> bool:
    config = project.config
    configured = config.lists_rules or config.preload or config.layer_of("ruleSources")
    return bool(configured or project.candidate_roots("knowledge"))


def _may_have_rules(touched: str, project: Project) -> bool:
    path = os.path.realpath(touched)
    if project.checkout_of(path) not in ("", project.root):
        return True
    packages = folders.packages_along(path, project.root)
    return any(os.path.isdir(os.path.join(folder, ".claude", "knowledge")) for folder in packages)


def _has_map(project: Project) -> bool:
    for folder in project.chain:
        for name in ("knowledge.yaml", "llms.txt"):
            if os.path.lexists(os.path.join(folder, name)):
                return True
    return False


def _has_vault(project: Project) -> bool:
    return os.path.isdir(project.vault_dir)


def may_concern_tools(project: Project) -> bool:
    """Whether the session's own folders have anything that a tool call could draw."""
    return has_rules(project) or _has_map(project) or _has_vault(project)


def _calls_on_a_name(event: Event) -> bool:
    return isinstance(event, (Start, SkillLoad))


def _opens_markdown(event: Event) -> bool:
    opened = [touch.path for touch in event.touches if touch.how != "search"]
    return not isinstance(event, Prompt) and any(path.lower().endswith(".md") for path in opened)


def _concerns_continuity(event: Event) -> bool:
    return event.cause in ("compacted", "cleared") if isinstance(event, Start) else _opens_markdown(event)


def _concerns_notes(event: Event) -> bool:
    return isinstance(event, Prompt) or _opens_markdown(event)


def _concerns_citations(event: Event) -> bool:
    if isinstance(event, (BeforeTool, AfterTool)):
        return any(touch.how != "search" for touch in event.touches)
    return isinstance(event, Start)


class _Registered(Record):
    module: str
    source: Source
    is_present: Callable[[Project], bool] | None = None  # None for "in every project"
    concerns: Callable[[Event], bool] | None = None  # None for "any event"

    def applies(self, project: Project) -> bool:
        return self.source not in project.muted and (self.is_present is None or self.is_present(project))

    def applies_where_touched(self, events: tuple[Event, ...], project: Project) -> bool:
        """A package or another worktree may have rules although the session's own folders have none."""
        if self.source != "rules" or self.source in project.muted:
            return False
        return any(_may_have_rules(touch.path, project) for event in events for touch in event.touches)

    def load(self) -> SourceModule:
        __import__(self.module)
        return sys.modules[self.module]


_REGISTRY = (
    _Registered("kload.declared.source", "declared", concerns=_calls_on_a_name),
    _Registered("kload.rules.source", "rules", has_rules),
    _Registered("kload.codemap.source", "map", _has_map),
    _Registered("kload.vault.continuity", "memory", _has_vault, _concerns_continuity),
    _Registered("kload.vault.source", "memory", _has_vault, _concerns_notes),
    _Registered("kload.vault.cited", "memory", _has_vault, _concerns_citations),
)


def wants(events: tuple[Event, ...], situation: Situation, project: Project) -> list[Want]:
    found = []
    for each in _REGISTRY:
        concerning = [event for event in events if each.concerns is None or each.concerns(event)]
        if not concerning or not (each.applies(project) or each.applies_where_touched(events, project)):
            continue
        try:
            for event in concerning:
                for want in each.load().wants(event, situation, project):
                    found.append(want if want.moment else want.replace(moment=event.kind))
        except Exception as error:  # one source's failure must not cost the others
            errorlog.note(f"source {each.module.removeprefix('kload.')}", error)
    return found


def unfound(events: tuple[Event, ...], situation: Situation, project: Project) -> list[Document]:
    """The skills and agents that these events load, and whose definitions we cannot find."""
    found = []
    for event in filter(_calls_on_a_name, events):
        from kload.declared import source

        try:
            found += source.unfound(event, situation, project)
        except Exception as error:
            errorlog.note("source declared.source", error)
    return found


def survey(project: Project) -> list[Want]:
    found = []
    for each in _REGISTRY:
        if each.applies(project):
            found += each.load().survey(project)
    return found


def as_of_today(want: Want, situation: Situation, project: Project) -> list[Want]:
    """For a want that a rule raised: all that its cause calls for, by the rules as they are now."""
    from kload.rules import source

    return source.as_of_today(want, situation, project)


def needs_work(call: HookCall, project: Project) -> bool:
    """Whether the call could add to the session's `Work`, or depend on it."""
    tool = call.event(BeforeTool) or call.event(AfterTool)
    is_work = (tool and tool.steps) or call.written or call.event(Prompt) or call.event(Stop)
    if not is_work or "rules" in project.muted or not has_rules(project):
        return False
    try:
        from kload.rules import source

        return source.needs_work(project)
    except Exception as error:
        errorlog.note("source rules.source", error)
        return False


def review(call: HookCall, work: Work, situation: Situation, project: Project) -> Review | None:
    """By the rules that come at a command or at the finish."""
    try:
        from kload.rules import requirements

        return requirements.review(call, work, situation, project)
    except Exception as error:
        errorlog.note("source rules.requirements", error)
        return None


def likely_prompt_bytes(project: Project, *, at_start: bool) -> int:
    """The most that the next prompt is likely to draw. Only rules can be large."""
    if "rules" in project.muted or not has_rules(project):
        return 0
    from kload.rules import source

    return source.likely_prompt_bytes(project, at_start=at_start)
