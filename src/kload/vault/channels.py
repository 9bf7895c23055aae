"""Messages that other agents send over a channel, and whose of them KNOWLEDGE_ENRICH_RULES admits."""

from __future__ import annotations

import os

from kload.formats.frontmatter import strings
from kload.record import Record
from kload.store import jsontext

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.vault import Vault

VARIABLE = "KNOWLEDGE_ENRICH_RULES"
_OPENING = r'<channel((?:\s++[\w:-]++="[^"]*+")*+)\s*+>'
_ATTRIBUTE = r'([\w:-]+)="([^"]*)"'
_SHORTEST = 10


class ChannelMessage(Record):
    topic: str
    user: str
    text: str


class SplitPrompt(Record):
    messages: list[ChannelMessage]
    rest: str  # what stands outside them


def split(prompt: str) -> SplitPrompt:
    import re  # few prompts hold a message

    messages = []
    rest = []
    *closed, tail = prompt.split("</channel>")
    for piece in closed:
        opening = re.search(_OPENING, piece)
        if opening:
            attributes = dict(re.findall(_ATTRIBUTE, opening[1]))
            text = _text(piece[opening.end() :].strip())
            messages.append(ChannelMessage(attributes.get("topic", ""), attributes.get("user", ""), text))
            piece = piece[: opening.start()]
        rest.append(piece)
    return SplitPrompt(messages, "\n".join([*rest, tail]))


def _text(body: str) -> str:
    """A body may be JSON, with the text at its top or in its `payload`."""
    if not body.startswith("{"):
        return body
    try:
        data = jsontext.loads_jsonc(body)
    except ValueError:
        return body
    if isinstance(data.get("payload"), dict):
        data = data["payload"]
    text = data.get("text")
    if isinstance(text, str) and text:
        return text
    return body


def admits(vault: Vault, message: ChannelMessage) -> bool:
    senders = _senders_by_topic(vault).get(message.topic)
    if senders is None or not message.user or len(message.text) < _SHORTEST:
        return False
    return not senders or message.user in senders


def _senders_by_topic(vault: Vault) -> dict[str, list[str]]:
    """An empty list admits anyone."""
    try:
        rules = jsontext.loads_jsonc(os.environ.get(VARIABLE) or "{}")
    except ValueError as error:
        vault.report(VARIABLE, "invalid", jsontext.describe(error).message)
        return {}
    if not isinstance(rules, dict) or not all(isinstance(rule or {}, dict) for rule in rules.values()):
        vault.report(VARIABLE, "invalid", 'should look like {"TOPIC": {"from": ["SENDER"]}}')
        return {}
    return {topic: strings((rule or {}).get("from")) for topic, rule in rules.items()}
