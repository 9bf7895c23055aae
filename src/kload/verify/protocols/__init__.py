"""The model APIs that hosts speak. Each module reads a request and writes a reply."""

import importlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol, cast

from kload.hosts.launching import Call
from kload.verify.recording import Request

Json = dict[str, Any]


@dataclass(frozen=True)
class Reply:
    id: str
    text: str = ""
    calls: Mapping[str, Call] = field(default_factory=dict)
    """By call id."""
    input_tokens: int = 100


class Api(Protocol):
    def generates(self, path: str) -> bool: ...

    def parse(self, body: Json) -> Request: ...

    def stream(self, reply: Reply) -> list[Json | str]:
        """The reply as server-sent events."""

    def whole(self, reply: Reply) -> Json: ...


def load(name: str) -> Api:
    return cast(Api, importlib.import_module(f"{__name__}.{name}"))


def texts(content: object) -> list[str]:
    """The texts of content that is a string or a list of blocks."""
    if isinstance(content, str):
        return [content]
    if isinstance(content, list):
        return [block["text"] for block in content if isinstance(block.get("text"), str)]
    return []
