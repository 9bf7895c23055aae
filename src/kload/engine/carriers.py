"""Text that travels with a tool's result, under a host that drops it when the call fails."""

from __future__ import annotations

from kload import registry
from kload.engine import ledger

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.engine.context import Context
    from kload.engine.ledger import Entry
    from kload.model import HookCall

_DROPPED = "the tool call failed, and the host dropped the text that came with it"


def checked(call: HookCall, context: Context, host: str) -> tuple[Context, tuple[Entry, ...]]:
    """Without what the calls that have failed were carrying, and with the receipts that say so."""
    calls = {each.call for each in context.carried}
    succeeded = registry.module(f"{host}.transcript").outcomes(call.transcript, calls)
    receipts = []
    for each in context.carried:
        if succeeded.get(each.call) is False:
            verdicts = [["cut", _DROPPED]] * len(each.hashes)
            receipts.append(ledger.entry(host, call, "receipt").replace(of=each.entry, verdicts=verdicts))
            context = context.losing(
                [key for key, held in context.held.items() if held.sha256 in each.hashes]
            )
    return context.without_carriers(succeeded), tuple(receipts)
