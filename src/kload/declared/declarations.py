"""Reading `knowledge_files`, and spotting a definition that still tells the model to fetch those itself."""

from __future__ import annotations

import re
from collections.abc import Collection
from itertools import islice

from kload.formats import frontmatter
from kload.formats.frontmatter import Frontmatter
from kload.model import Problem
from kload.record import Record
from kload.store import jsontext

MAX_DECLARED = 500
_KEY = "knowledgefiles"

_CLAIMS = (
    (r"(?i)nothing\s+loads\s+(these|them|this)\s+for\s+you", "claims nothing loads its knowledge"),
    (r"(?i)there\s+is\s+no\s+mechanism\s+that\s+attaches", "claims no mechanism attaches it"),
    (r"KNOWLEDGE READ:", "demands a KNOWLEDGE READ receipt"),
)
_ORDER_TO_READ = r"(?<![^\s`])(?:cat|less|head|Read)\s+(\S+)"
_CONDITION = (
    r"(?i)\b(if|unless|absent|missing|not present|unavailable|could not|cannot|couldn't|can't|fails?|failed"
    r"|otherwise|were not|isn't|is not)\b"
)
_CONDITION_REACH = 320  # characters before an order, within which a condition makes it a fallback
_MAX_ORDERS = 500
_MAX_CHARACTERS = 500_000


class Declarations(Record):
    lines: dict[str, int]  # of each declared name
    problems: tuple[Problem, ...]


def read(head: Frontmatter, path: str) -> Declarations:
    problems = []
    if head.fault and not head.fields:
        problems.append(Problem(path, head.fault.line, "frontmatter", head.fault.message))
    key, value = _KEY, head.fields.get(_KEY)
    if not value and "config" in head.fields:
        key = "config"
        try:
            value = _from_config(head.fields["config"])
        except ValueError as error:
            message = f"config is {jsontext.describe(error).message}"
            problems.append(Problem(path, head.lines[("config",)], "declaration", message))
    line = head.lines.get((key,), 1)
    items = frontmatter.split_commas(value) if isinstance(value, str) else value or []
    if not isinstance(items, list):
        message = "knowledge_files must be a list of file names"
        return Declarations({}, (*problems, Problem(path, line, "declaration", message)))
    if len(items) > MAX_DECLARED:
        problems.append(
            Problem(path, line, "limit", f"only the first {MAX_DECLARED} knowledge_files are read")
        )
    declared: dict[str, int] = {}
    for index, item in enumerate(items[:MAX_DECLARED]):
        item_line = head.lines.get((key, index), line)
        name = (item.get("path") or item.get("name")) if isinstance(item, dict) else item
        if isinstance(name, str) and name.strip():
            declared.setdefault(frontmatter.unquote(name), item_line)
        elif item is not None:
            message = "this entry of knowledge_files is not a file name"
            problems.append(Problem(path, item_line, "declaration", message))
    return Declarations(declared, tuple(problems))


def _from_config(config: object) -> object:
    if isinstance(config, str) and "knowledge" in config:
        config = jsontext.loads_jsonc(config)
    if isinstance(config, dict):
        for key, value in config.items():
            if frontmatter.normal_key(key) == _KEY:
                return value
    return None


def stale_signs(body: str, declared: Collection[str]) -> list[str]:
    if not declared:
        return []
    body = body[:_MAX_CHARACTERS]
    signs = [sign for pattern, sign in _CLAIMS if re.search(pattern, body)]
    names = [name.rpartition("/")[2] for name in declared if name.lower().endswith((".md", ".json", ".txt"))]
    ordered: dict[str, None] = {}
    for order in islice(re.finditer(_ORDER_TO_READ, body), _MAX_ORDERS):
        named = [name for name in names if name in order[1]]
        before = body[max(0, order.start() - _CONDITION_REACH) : order.start()]
        if named and not re.search(_CONDITION, before):
            ordered.update(dict.fromkeys(named))
    if ordered:
        signs.append(f"tells the agent to read {', '.join(ordered)} itself")
    return signs
