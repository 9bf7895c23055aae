"""Spotting a definition that still tells the model to fetch the knowledge that kload now delivers."""

from __future__ import annotations

import re
from itertools import islice

_CLAIMS = (
    (r"(?i)nothing\s+loads\s+(these|them|this)\s+for\s+you", "claims nothing loads its knowledge"),
    (r"(?i)there\s+is\s+no\s+mechanism\s+that\s+attaches", "claims no mechanism attaches it"),
    (r"KNOWLEDGE READ:", "demands a KNOWLEDGE READ receipt"),
)
_ORDER = r"(?<![^\s`])(?:cat|less|head|Read)\s+(\S+)"
_CONDITION = (
    r"(?i)\b(if|unless|absent|missing|not present|unavailable|could not|cannot|couldn't|can't|fails?|failed"
    r"|otherwise|were not|isn't|is not)\b"
)
_CONDITION_REACH = 320
_MAX_ORDERS = 500
_MAX_CHARACTERS = 500_000


def reasons(body: str, declared: list[str]) -> list[str]:
    body = body[:_MAX_CHARACTERS]
    found = [reason for pattern, reason in _CLAIMS if re.search(pattern, body)]
    bases = [name.rpartition("/")[2] for name in declared if name.lower().endswith((".md", ".json", ".txt"))]
    ordered: dict[str, None] = {}
    for order in islice(re.finditer(_ORDER, body), _MAX_ORDERS):
        named = [base for base in bases if base in order[1]]
        before = body[max(0, order.start() - _CONDITION_REACH) : order.start()]
        if named and not re.search(_CONDITION, before):
            ordered.update(dict.fromkeys(named))
    if ordered:
        found.append(f"tells the agent to read {', '.join(ordered)} itself")
    return found
