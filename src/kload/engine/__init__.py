"""From a decoded hook call to a reply, a new state and the ledger. ARCHITECTURE.md walks through it."""
