"""From a decoded hook call to a reply, a new state and the ledger. ARCHITECTURE.md walks through it.

This module has what each step of the way adds to: the decision, and the budget that it spends.
"""

from __future__ import annotations

from kload.model import Reply
from kload.record import Record
from kload.store.text import counted, tokens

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


class Cost(Record):
    """What a text takes of the budget."""

    source: Source
    bytes: int
    characters: int

    @classmethod
    def of(cls, document: Document) -> Cost:
        return cls(document.want.source, document.size, len(document.text))


class Budget:
    """How much more a context may be given. An edited file's old text stays in it, and so counts too."""

    def __init__(self, context_bytes: int, rule_tokens: int, *, counts_characters: bool = False) -> None:
        """`rule_tokens` is 0 where rules have no limit of their own."""
        self._context_bytes = context_bytes
        self._rule_tokens = rule_tokens
        self._counts_characters = counts_characters
        self._bytes_spent = 0
        self._rule_tokens_spent = 0

    @classmethod
    def whole(cls, project: Project) -> Budget:
        """A maxTokens in preload-skills.json was chosen by that tool's count, so it is spent by that."""
        config = project.config
        is_preloads = config.layer_of("maxTokens") is config.preload
        return cls(project.max_context_bytes, config.max_tokens, counts_characters=is_preloads)

    @classmethod
    def left_in(cls, context: Context, project: Project) -> Budget:
        budget = cls.whole(project)
        for held in (*context.held.values(), *context.outdated):
            if not held.native:
                # A session that an earlier release began has only the bytes.
                budget.spend(Cost(held.source, held.bytes, held.characters or held.bytes))
        return budget

    def objection(self, cost: Cost, *, is_incidental: bool = False) -> str:
        """Why there is no room, or nothing."""
        for share in (1, INCIDENTAL_SHARE) if is_incidental else (1,):
            kept = "" if share == 1 else ", whose rest is kept for writes and commands"
            if self.exceeds_tokens(cost, share):
                limit = f"maxTokens ({self._rule_tokens:,})"
                return f"no room for ~{counted(self._tokens(cost), 'token')} under {limit}{kept}"
            if self._bytes_spent + cost.bytes > self._context_bytes * share:
                limit = f"maxContextBytes ({self._context_bytes:,})"
                return f"no room for {counted(cost.bytes, 'byte')} under {limit}{kept}"
        return ""

    def exceeds_tokens(self, cost: Cost, share: float = 1) -> bool:
        total = self._rule_tokens_spent + self._tokens(cost)
        return cost.source == "rules" and 0 < self._rule_tokens * share < total

    def spend(self, cost: Cost) -> None:
        self._bytes_spent += cost.bytes
        if cost.source == "rules":
            self._rule_tokens_spent += self._tokens(cost)

    def _tokens(self, cost: Cost) -> int:
        return (cost.characters + 3) // 4 if self._counts_characters else tokens(cost.bytes)
