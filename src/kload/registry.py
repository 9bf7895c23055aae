"""The hosts, by name. Each is a folder in `hosts/`, imported only when it is asked for.

The package itself meets `Host`, and its `install.py` has a `WIRING`. A `transcript.py` that meets
`Transcripts`, a `loading.py` that meets `rules.native.Loader`, a `replay.py` that meets
`hosts.recordings.Recorder`, a `launch.py` with a `LAUNCH` and a `documented.py` are optional.
"""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Protocol

    from kload.model import HookCall, Profile, Reply, Utterance

    class Host(Protocol):
        """A host may also have `answer(payload) -> str`, which, if not empty, is printed instead.

        And `leave_markers(call, payload_bytes, context, project)`, for its commands to test in the shell.
        That is called once the reply is stored, with no project in a command that did not plan.
        """

        PROFILE: Profile

        def decode(self, payload: dict[str, Any], event: str, /) -> HookCall | None:
            """`event` is the command's `--event`. None for another host's payload, or an idle one."""

        def encode(self, call: HookCall, reply: Reply, /) -> str:
            """The text for standard output; empty where there is nothing to say."""

    class Transcripts(Protocol):
        """It may also have `parent(path) -> str`, where a subagent has a session of its own.

        With `HookCall.carrier` goes `outcomes(path, ids)`: of each call that is over, whether it succeeded.
        """

        def texts(self, path: str) -> list[str] | None:
            """What the model was given from hooks and as its task, in order; None if there is no record."""

        def messages(self, path: str) -> list[Utterance]:
            """What was said, in order."""


NAMES: tuple[str, ...] = ("claude", "opencode", "codex", "copilot", "gemini", "grok", "vscode", "cursor")


def module(name: str) -> Any:
    """A module below `kload.hosts`, such as "codex.install". `importlib` would cost the hook an import."""
    __import__(f"kload.hosts.{name}")
    return sys.modules[f"kload.hosts.{name}"]


def optional_module(name: str) -> Any:
    """None where the host has no such file."""
    try:
        return module(name)
    except ModuleNotFoundError:
        return None


def load(name: str) -> Host:
    host: Host = module(name)
    return host


def profiles() -> list[Profile]:
    """This imports every host, which is too slow for the hook."""
    return [load(name).PROFILE for name in NAMES]


def transcripts(name: str) -> Transcripts | None:
    if name not in NAMES:  # a ledger may name a host of another release
        return None
    reader: Transcripts | None = optional_module(f"{name}.transcript")
    return reader


def transcript_texts(name: str, path: str) -> list[str] | None:
    reader = transcripts(name)
    return reader.texts(path) if reader else None
