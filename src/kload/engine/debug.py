"""The debug log: which hooks fired and what they said. Raw payloads hold prompts, so they are opt-in."""

from __future__ import annotations

import os

from kload import errorlog
from kload.project import folders, keys
from kload.store import activity, files
from kload.store.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.model import HookCall, Reply
    from kload.project import Project

LOG = "{claude}/kload-debug.log"


def note(arguments: list[str], raw: bytes, firing: HookCall, reply: Reply, project: Project) -> None:
    level = os.environ.get("KLOAD_DEBUG", "").lower()
    payload = " ".join(raw.decode("utf-8", "replace").split("\n")).strip()
    events = ", ".join(" ".join(filter(None, (e.kind, e.cause, e.name))) for e in firing.events)
    said = {kind: len(getattr(reply, kind)) for kind in ("append", "rewrite", "deny", "standing", "report")}
    outcome = " ".join(f"{kind}={size}" for kind, size in said.items() if size) or "silent"
    context = f"session={firing.session} agent={firing.agent or '-'}"
    summary = (
        f"{' '.join(arguments)} {firing.payload.get('hook_event_name', '')} [{events}] {context}: {outcome}"
    )
    lines = [f"{activity.timestamp()} {one_line(summary, 1000)}"]
    lines += [f"  {one_line(f'{p.file}:{p.line}: {p.message}')}" for p in project.problems[:20]]
    if level == "payloads":
        lines.append(payload)
    try:
        if level == "payloads" or keys.switch(level) or project["debug"] or project.memo.get("debug"):
            files.append_line(folders.expand(LOG, project.root), "\n".join(lines))
        if probe := os.environ.get("KLOAD_PROBE_OUT"):
            files.append_line(os.path.abspath(probe), payload)
    except OSError as error:
        errorlog.note("debug log", error)
