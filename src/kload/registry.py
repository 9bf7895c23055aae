"""One folder per host. Its package meets `Host`; `wiring`, `launch` and `transcript` sit beside that."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Protocol

    from kload.model import HookCall, Reply
    from kload.profile import Profile

    class Host(Protocol):
        """A host may also have `answer(payload) -> str`, which, if not empty, is printed instead."""

        PROFILE: Profile

        def decode(self, payload: dict[str, Any], event: str) -> HookCall | None:
            """`event` is the command's `--event`. None for another host's payload, or an idle one."""

        def encode(self, firing: HookCall, reply: Reply) -> str:
            """The text for standard output; empty where there is nothing to say."""

    class Transcripts(Protocol):
        def texts(self, path: str) -> list[str] | None:
            """What the model was given from hooks and as its task, in order; None if there is no record."""


NAMES = ("claude", "opencode", "codex", "copilot", "gemini", "grok")


def _module(name: str) -> Any:
    __import__(f"kload.hosts.{name}")
    return sys.modules[f"kload.hosts.{name}"]


def load(name: str) -> Host:
    host: Host = _module(name)
    return host


def transcripts(name: str) -> Transcripts | None:
    try:
        reader: Transcripts = _module(f"{name}.transcript")
    except ModuleNotFoundError:
        return None
    return reader


def transcript_texts(name: str, path: str) -> list[str] | None:
    reader = transcripts(name) if name in NAMES else None
    return reader.texts(path) if reader else None
