"""Before a compaction or a clear, keep the end of the conversation, redacted, outside the project."""

from __future__ import annotations

from kload import registry
from kload.model import BeforeCompaction, End
from kload.vault import open_vault, session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.model import HookCall
    from kload.project import Project

_MESSAGES = 60
_MESSAGE_CHARACTERS = 4000


def run(call: HookCall, project: Project) -> str:
    ending, compaction = call.event(End), call.event(BeforeCompaction)
    if not (compaction or (ending and ending.cleared)):
        return ""
    if call.agent_id or "memory" in project.muted or not open_vault(project):
        return ""
    from kload.store import secrets

    reader = registry.transcripts(project.profile.name)
    if reader is None:
        return ""
    # Redacting comes before cutting, since half a secret is no longer recognised.
    messages = [
        said.replace(text=secrets.redact(said.text, eager=True)[:_MESSAGE_CHARACTERS])
        for said in reader.messages(call.transcript)[-_MESSAGES:]
    ]
    if messages:
        session.save_recovery(
            project, call.session, compaction.trigger if compaction else "cleared", messages
        )
    return ""
