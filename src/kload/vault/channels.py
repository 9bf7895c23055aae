"""Messages that other agents send over a channel, and whose of them KNOWLEDGE_ENRICH_RULES admits."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING, Any, NamedTuple

from kload.formats.frontmatter import strings
from kload.store import jsonc

if TYPE_CHECKING:
    from kload.vault.location import Vault

VARIABLE = "KNOWLEDGE_ENRICH_RULES"
_OPENING = re.compile(r'<channel((?:\s++[\w:-]++="[^"]*+")*+)\s*+>')
_ATTRIBUTE = re.compile(r'([\w:-]+)="([^"]*)"')
_SHORTEST = 10


class Message(NamedTuple):
    topic: str
    user: str
    text: str


def split(prompt: str) -> tuple[list[Message], str]:
    """The messages in a prompt, and the rest of it."""
    messages, rest = [], ""
    *closed, tail = prompt.split("</channel>")
    for piece in closed:
        if opening := _OPENING.search(piece):
            attributes = dict(_ATTRIBUTE.findall(opening[1]))
            text = _text(piece[opening.end() :].strip())
            messages.append(Message(attributes.get("topic", ""), attributes.get("user", ""), text))
            piece = piece[: opening.start()]
        rest += piece + "\n"
    return messages, rest + tail


def _text(body: str) -> str:
    try:
        data = jsonc.loads(body) if body.startswith("{") else {}
    except ValueError:
        return body
    text = (data["payload"] if isinstance(data.get("payload"), dict) else data).get("text")
    return text if isinstance(text, str) and text else body


def admits(vault: Vault, message: Message) -> bool:
    rules = _rules(vault)
    if not (message.user and message.topic in rules and len(message.text) >= _SHORTEST):
        return False
    senders = strings((rules[message.topic] or {}).get("from"))
    return not senders or message.user in senders


def _rules(vault: Vault) -> dict[str, Any]:
    try:
        rules = jsonc.loads(os.environ.get(VARIABLE) or "{}")
    except ValueError as error:
        vault.report(VARIABLE, "invalid", jsonc.describe(error)[1])
        return {}
    if isinstance(rules, dict) and all(isinstance(rule or {}, dict) for rule in rules.values()):
        return rules
    vault.report(VARIABLE, "invalid", 'should look like {"TOPIC": {"from": ["SENDER"]}}')
    return {}
