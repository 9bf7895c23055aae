"""Gemini runs four hooks for one tool call. Where the first finds nothing due, the others stop in the shell.

The marker is a script, which the hook before the next request runs. It empties itself, so it is good for one
request. It fails if meanwhile a file of the context's has changed, a hook has died, or the host's record
shows that the model may have lost text.
"""

from __future__ import annotations

import os
import time

from kload.engine import unfinished
from kload.engine.decide import decide
from kload.engine.multipart import COARSEST_CLOCK_SECONDS, STEP_NEEDS_NONE, quoted
from kload.hosts.gemini import callers, history
from kload.hosts.gemini.profile import REQUEST
from kload.model import AfterTool, BatchEnd, BeforeTool
from kload.store import files, session_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.engine.context import Context
    from kload.model import HookCall
    from kload.project import Project


def renew(call: HookCall, context: Context, project: Project) -> None:
    marker = session_path(project.profile.name, call.session, STEP_NEEDS_NONE)
    looked_at = time.time() - COARSEST_CLOCK_SECONDS
    if not _is_silent(call, context, project):
        files.remove(marker)
        return
    files.write_atomic(marker, os.fsencode(_script(marker, call, context, project)))
    os.utime(marker, (looked_at, looked_at))


def _script(marker: str, call: HookCall, context: Context, project: Project) -> str:
    paths = sorted({attempt.path for attempt in context.attempts.values() if attempt.path})
    unread = f"tail -c +{history.offset_seen(call) + 1} {quoted(call.transcript)}"
    signs = " ".join(f"-e {quoted(sign.decode())}" for sign in history.SIGNS_OF_LOSS)
    lines = [
        f"marker={quoted(marker)}; due=",
        *(f'[ "$marker" -nt {quoted(path)} ] || due=1' for path in paths),
        f"set -- {quoted(unfinished.start_of_paths(project.profile.name, call.session))}*",
        ': >"$marker"',
        '[ -z "$due" ] && [ ! -e "$1" ] || exit 1',
        f"{unread} | LC_ALL=C grep -aqF {signs}",
        "[ $? = 1 ]",  # only grep's 1 says "not there"
    ]
    return "\n".join(lines) + "\n"


def _is_silent(call: HookCall, context: Context, project: Project) -> bool:
    """Whether this call's result and the next request would carry nothing and change nothing."""
    if not (call.event(BeforeTool) or call.event(AfterTool)) or call.agent_id or project.off:
        return False
    if context.standing or context.awaits_batch_end or context.situation(call).unconfirmed:
        return False
    if any(path.lower().endswith(".md") for path in call.written):
        return False  # it may be knowledge that the model holds
    request = call.replace(events=(BatchEnd(),), channels=(REQUEST,), later=None)
    if decide(request, context, project).context != context:
        return False
    return not callers.has_subagents(call) and not history.is_full(call, project)
