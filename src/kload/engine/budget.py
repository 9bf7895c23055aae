"""How much more a context may be given. An edited file's old text stays in it, and so counts too."""

from __future__ import annotations

from kload.store.text import tokens

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.engine.context import ContextState


class Budget:
    __slots__ = ("context_bytes", "token_caps", "_bytes", "_tokens")

    def __init__(self, state: ContextState, context_bytes: int, token_caps: dict[str, int]) -> None:
        self.context_bytes = context_bytes
        self.token_caps = token_caps
        self._bytes = 0
        self._tokens: dict[str, int] = {}
        for held in (*state.has.values(), *state.outdated):
            if not held["native"]:
                self.spend(held["source"], held["bytes"])

    def objection(self, source: str, size: int) -> str:
        """Why there is no room, or nothing."""
        cap = self.token_caps.get(source)
        if cap and self._tokens.get(source, 0) + tokens(size) > cap:
            return f"no room for ~{tokens(size):,} tokens under maxTokens ({cap:,})"
        if self._bytes + size > self.context_bytes:
            return f"no room for {size:,} bytes under maxContextBytes ({self.context_bytes:,})"
        return ""

    def spend(self, source: str, size: int) -> None:
        self._bytes += size
        self._tokens[source] = self._tokens.get(source, 0) + tokens(size)
