"""From documents to a reply: context state, plan, rendering and the ledger."""
