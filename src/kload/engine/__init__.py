"""From a decoded hook call to a reply, a new state and the ledger. ARCHITECTURE.md walks through it.

This module has what each step of the way adds to: the decision, and the budget that it spends.
"""

from __future__ import annotations

from kload.model import Reply
from kload.record import Record
from kload.store.text import tokens

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.engine.context import Context
    from kload.engine.ledger import Entry
    from kload.model import Check, Document, Source
    from kload.project import Project
    from kload.rules.work import Work


# Of either budget. The rest is kept for the rules of writes, commands and typed words.
INCIDENTAL_SHARE = 0.75


class Decision(Record):
    context: Context  # as it will be; appended text waits in its outbox
    reply: Reply = Reply()  # all but that appended text
    entries: tuple[Entry, ...] = ()  # for the ledger
    documents: tuple[Document, ...] = ()  # all that the event settles, in the order of the budget
    news: tuple[Document, ...] = ()  # those of them to report and record
    text: str = ""  # all that the model gets, with the parts joined as hosts join them
    overflowed: bool = False  # a channel, not the budget, held something back
    work: Work | None = None  # the session's, as it will be, if it was given
    checks: tuple[Check, ...] = ()  # the requirements that came due, unless the call was turned back
    awaits_result: bool = False  # the call runs a required command


class Budget:
    """How much more a context may be given. An edited file's old text stays in it, and so counts too."""

    def __init__(self, context_bytes: int, rule_tokens: int) -> None:
        """`rule_tokens` is 0 where rules have no limit of their own."""
        self._context_bytes = context_bytes
        self._rule_tokens = rule_tokens
        self._bytes_spent = 0
        self._rule_tokens_spent = 0

    @classmethod
    def left_in(cls, context: Context, project: Project) -> Budget:
        budget = cls(project.max_context_bytes, project.config.max_tokens)
        for held in (*context.held.values(), *context.outdated):
            if not held.native:
                budget.spend(held.source, held.bytes)
        return budget

    def objection(self, source: Source, size: int, *, is_incidental: bool = False) -> str:
        """Why there is no room, or nothing."""
        for share in (1, INCIDENTAL_SHARE) if is_incidental else (1,):
            kept = "" if share == 1 else ", whose rest is kept for writes and commands"
            if source == "rules" and 0 < self._rule_tokens * share < self._rule_tokens_spent + tokens(size):
                return f"no room for ~{tokens(size):,} tokens under maxTokens ({self._rule_tokens:,}){kept}"
            if self._bytes_spent + size > self._context_bytes * share:
                return f"no room for {size:,} bytes under maxContextBytes ({self._context_bytes:,}){kept}"
        return ""

    def spend(self, source: Source, size: int) -> None:
        self._bytes_spent += size
        if source == "rules":
            self._rule_tokens_spent += tokens(size)
