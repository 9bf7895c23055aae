"""Reading the host's transcript while it still exists, and keeping the verdicts in the ledger."""

from __future__ import annotations

import os

from kload import hosts
from kload.delivery import context, evidence, ledger, spares
from kload.store import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.model import Firing
    from kload.settings import Settings


def run(firing: Firing, settings: Settings) -> str:
    path = context.path_of(settings.profile.name, firing.session, firing.agent_id)
    if firing.agent_id:
        files.remove(
            path + spares.DUE
        )  # or its parts would wake the spare commands for the rest of the session
    if os.path.exists(path + context.UNPROVEN):
        files.remove(path + context.UNPROVEN)
        records = evidence.joined(ledger.read(settings.root, session=firing.session, days=2))
        own = [record for record in records if record["agent_id"] == firing.agent_id]
        for record in own:
            record["transcript"] = firing.transcript or record["transcript"]
        ledger.append(settings.root, evidence.settle(own, hosts.transcript_texts))
    return ""
