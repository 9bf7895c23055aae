"""How much more a context may be given."""

from __future__ import annotations

from kload.store.text import tokens

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.delivery.context import ContextState


class Budget:
    __slots__ = ("context_bytes", "token_caps", "_spent", "_bytes", "_tokens")

    def __init__(self, state: ContextState, context_bytes: int, token_caps: dict[str, int]) -> None:
        self.context_bytes = context_bytes
        self.token_caps = token_caps
        self._spent: dict[str, tuple[str, int]] = {}
        self._bytes = 0
        self._tokens: dict[str, int] = {}
        for identity, held in state.has.items():
            if not held["native"]:
                self.spend(identity, held["source"], held["bytes"])

    def objection(self, identity: str, source: str, size: int) -> str:
        """Why there is no room, or nothing. A newer version of a file takes the place of the older."""
        replaced = self._spent.get(identity, (source, 0))[1]
        cap = self.token_caps.get(source)
        if cap and self._tokens.get(source, 0) - tokens(replaced) + tokens(size) > cap:
            return f"no room for ~{tokens(size):,} tokens under maxTokens ({cap:,})"
        if self._bytes - replaced + size > self.context_bytes:
            return f"no room for {size:,} bytes under maxContextBytes ({self.context_bytes:,})"
        return ""

    def spend(self, identity: str, source: str, size: int) -> None:
        old_source, replaced = self._spent.get(identity, (source, 0))
        self._spent[identity] = (source, size)
        self._bytes += size - replaced
        self._tokens[old_source] = self._tokens.get(old_source, 0) - tokens(replaced)
        self._tokens[source] = self._tokens.get(source, 0) + tokens(size)
