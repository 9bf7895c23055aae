"""The debug log: which hooks fired and what they said. Raw payloads hold prompts, so they are opt-in."""

from __future__ import annotations

import os

from kload import errorlog
from kload.model import Event, HookCall, Reply, SkillLoad, Spawn, Start
from kload.project import Project, folders
from kload.project.config import switch
from kload.store import files
from kload.store.text import one_line, timestamp

LOG = "{claude}/kload-debug.log"


def note(arguments: list[str], raw: bytes, call: HookCall, reply: Reply, project: Project) -> None:
    level = os.environ.get("KLOAD_DEBUG", "").lower()
    payload = raw.decode("utf-8", "replace").replace("\n", " ").strip()
    lines = [f"{timestamp()} {one_line(_summary(arguments, call, reply), 1000)}"]
    for problem in project.problems[:20]:
        lines.append("  " + one_line(f"{problem.file}:{problem.line}: {problem.message}"))
    if level == "payloads":
        lines.append(payload)
    probe = os.environ.get("KLOAD_PROBE_OUT")
    try:
        if level == "payloads" or switch(level) or project.config.debug:
            files.append_line(folders.expand(LOG, project.root), "\n".join(lines))
        if probe:
            files.append_line(os.path.abspath(probe), payload)
    except OSError as error:
        errorlog.note("debug log", error)


def _summary(arguments: list[str], call: HookCall, reply: Reply) -> str:
    said = []
    for field in ("append", "rewrite", "deny", "standing", "report"):
        if getattr(reply, field):
            said.append(f"{field}={len(getattr(reply, field))}")
    events = ", ".join(map(_described, call.events))
    context = f"session={call.session} agent={call.agent or '-'}"
    name = call.payload.get("hook_event_name", "")
    return f"{' '.join(arguments)} {name} [{events}] {context}: {' '.join(said) or 'silent'}"


def _described(event: Event) -> str:
    if isinstance(event, Start):
        return f"start {event.cause}"
    if isinstance(event, Spawn):
        return f"spawn {event.agent}"
    return f"skill {event.name}" if isinstance(event, SkillLoad) else event.kind
